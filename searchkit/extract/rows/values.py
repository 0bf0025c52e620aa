"""Reads numbers and dates as people write them. Only a whole column tells which way that is."""

import re
from collections.abc import Mapping
from contextlib import suppress
from datetime import UTC, date, datetime, timedelta
from functools import lru_cache
from typing import TypeVar
from unicodedata import category, normalize

from searchkit.extract.record import without_entities
from searchkit.text import money

# What stands in a column of numbers or dates where a row has none.
BLANKS = frozenset(r"- – — n/a na #n/a null none nan nat \n ? #div/0! #value! #ref!".split())
Reading = TypeVar("Reading")
POINT, COMMA = ".", ","
DAY_FIRST, MONTH_FIRST = "dmy", "mdy"
LONGEST_NUMBER = 15  # digits. A longer one would be rounded, and is a code.
LAST_DAY, LAST_SECOND = 73_051, 4_102_444_800  # the year 2100, to a spreadsheet and to Unix

_AMOUNT = re.compile(
    r"([-−]?)(\D{0,6}?)\s?([-−]?(?:\d|(?<![^\W\d])[.,])[\d.,'’\s]*?)\s?([^\d\s]{0,6})"
)
_DIGITS = {
    mark: re.compile(
        rf"([-−]?)(0|[1-9][0-9]*|[1-9][0-9]{{0,2}}(?:[{other}'’\s][0-9]{{3}})+|[1-9][0-9]?(?:,[0-9]{{2}})+,[0-9]{{3}}|)(?:[{mark}]([0-9]+))?"
    )
    for mark, other in ((POINT, COMMA), (COMMA, POINT))
}
_POWER = re.compile(r"-?[0-9](?:([.,])[0-9]+)?[eE][-+][0-9]{1,2}")
_DATE = re.compile(r"(\d{1,4})([-/.]) ?(\d\d?)\2 ?(\d{4}|\d\d?)(?:[T ,]+(\d\d?:\d\d.*))?")
_SPELLED = ("%d %b %Y", "%d %B %Y", "%b %d %Y", "%B %d %Y", "%d %b %y")


def is_blank(text: str) -> bool:
    """Databases write the first or the last of all days for no date."""
    return text.lower() in BLANKS or text.startswith(("0000-00-00", "0001-01-01", "9999-12-31"))


def reading(readings: Mapping[str, Reading], way: str) -> Reading | None:
    """Return the reading in this way, or else the only one that there is."""
    return readings[way] if way in readings else next(iter(readings.values()), None)


@lru_cache(4_096)
def numbers_in(text: str, is_money: bool) -> dict[str, float]:
    """Return what a text means with each decimal mark. With a leading zero it is a code."""
    if len(text) > 40:
        return {}
    if text.isascii() and text.isdigit() and text[0] != "0" and len(text) <= LONGEST_NUMBER:
        return {POINT: float(text), COMMA: float(text)}  # the short way for most
    if power := _POWER.fullmatch(text):
        return dict.fromkeys(power[1] or (POINT, COMMA), float(text.replace(COMMA, POINT)))
    amount, found = _amount_in(text), {}
    if not amount or not all(_is_currency(amount, side, is_money) for side in (2, 4)):
        return {}
    for mark, pattern in _DIGITS.items():
        if (parts := pattern.fullmatch(amount[1] + amount[3])) and (parts[2] or parts[3]):
            whole = re.sub(r"\D", "", parts[2])
            if len(whole) <= LONGEST_NUMBER:
                found[mark] = float(f"{'-' if parts[1] else ''}{whole}.{parts[3] or 0}")
    if len(set(found.values())) > 1 and money.has_thousandths(currency_of(text)):
        return dict.fromkeys(found, min(found.values(), key=abs))
    return found


def _amount_in(text: str) -> re.Match[str] | None:
    plain = normalize("NFKC", without_entities(text)).strip()
    return _AMOUNT.fullmatch(re.sub(r"(?<=\d[.,])[-–]+(?!\d)", "00", plain))  # as in 12,-


def _is_currency(amount: re.Match[str], side: int, is_money: bool) -> bool:
    """`PHP 8` and `TOP 10` are no sums, so letters count only where more speaks for one."""
    sign = amount[side].strip()
    if not sign:
        return True
    has_cents = re.search(r"[.,]\d\d$", amount[3]) and len(sign) == 3 and sign.isupper()
    has_symbol = any(category(letter) == "Sc" for letter in sign)
    return bool((is_money or has_cents or has_symbol) and money.currency_of(sign))


@lru_cache(4_096)
def currency_of(text: str) -> str:
    amount = None if text.isdigit() else _amount_in(text)
    return money.likeliest_currency(amount.group(2, 4)) if amount else ""


def dates_or_counts_in(text: str) -> dict[str, str]:
    """In a column that is named like a date, a number may count time: see `_counted`."""
    moment = _counted(text) if re.fullmatch(r"[0-9]{5,16}(?:[.,][0-9]+)?", text) else None
    return dict.fromkeys((DAY_FIRST, MONTH_FIRST), _in_iso(moment)) if moment else dates_in(text)


def _counted(text: str) -> datetime | None:
    """Read a spreadsheet's days, 20240325, or the seconds since 1970 and their thousandths."""
    count = float(text.replace(COMMA, POINT))
    if count < LAST_DAY:
        return datetime(1899, 12, 30) + timedelta(seconds=round(count * 86_400))
    if count < 1e8:
        with suppress(ValueError):
            return datetime.strptime(text, "%Y%m%d") if re.match(r"(?:19|20)\d{6}$", text) else None
    seconds = [count / unit for unit in (1, 1e3, 1e6) if 1e8 <= count / unit < LAST_SECOND]
    return datetime.fromtimestamp(seconds[0], UTC) if seconds else None


@lru_cache(4_096)
def dates_in(text: str) -> dict[str, str]:
    """Return what a text means in each order of day and month, in ISO 8601."""
    found = {}
    if (written := _DATE.fullmatch(text)) and not is_blank(text):
        first, mark, second, last, time = written.groups("")
        ways = {DAY_FIRST: (last, second, first), MONTH_FIRST: (last, first, second)}
        if len(first) == 4:
            ways = dict.fromkeys(ways, (first, second, last))
        elif mark != "/" and len(last) < 4:  # it may as well be a version, or sizes
            ways = {}
        elif mark == ".":
            ways = {DAY_FIRST: ways[DAY_FIRST]}
        for order, (year, month, day) in ways.items():
            with suppress(ValueError, OverflowError):
                full = datetime.strptime(year, "%Y" if len(year) == 4 else "%y").year
                if full > 1000:
                    found[order] = _with_time(date(full, int(month), int(day)), time)
    elif 6 < len(text) < 20 and text[-2:].isdigit():
        for form in _SPELLED:
            with suppress(ValueError):
                spelled = datetime.strptime(" ".join(re.split(r"[-., ]+", text)), form)
                found = dict.fromkeys((DAY_FIRST, MONTH_FIRST), spelled.date().isoformat())
    return found


def _with_time(day: date, time: str) -> str:
    if clock := re.fullmatch(r"(\d+):(\d\d)(?::(\d\d))? ?([AP])M", time, re.I):
        hour = int(clock[1]) % 12 + (12 if clock[4] in "Pp" else 0)
        time = f"{hour}:{clock[2]}:{clock[3] or '00'}"
    padded = re.sub(r"^(?=\d:)", "0", time.removesuffix(" UTC")) or "00:00"
    moment = datetime.fromisoformat(f"{day}T{padded.replace(' ', '')}")
    return _in_iso(moment.astimezone(UTC) if moment.tzinfo else moment)


def _in_iso(moment: datetime) -> str:
    return f"{moment:%Y-%m-%dT%H:%M:%SZ}".removesuffix("T00:00:00Z")
