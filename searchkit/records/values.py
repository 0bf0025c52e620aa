"""Reads numbers and dates as people write them. Only a whole column tells which way that is."""

import re
from collections.abc import Mapping
from contextlib import suppress
from datetime import UTC, date, datetime
from functools import lru_cache
from typing import TypeVar
from unicodedata import normalize

from searchkit.text import money

# What stands in a column of numbers or dates where a row has none.
BLANKS = frozenset(
    [
        "-",
        "–",
        "—",
        "n/a",
        "na",
        "#n/a",
        "null",
        "none",
        "nan",
        "\\n",
        "?",
        "#div/0!",
        "#value!",
        "#ref!",
        "#name?",
        "#num!",
    ]
)
Value = TypeVar("Value")
POINT, COMMA = ".", ","
DAY_FIRST, MONTH_FIRST = "dmy", "mdy"
LONGEST_NUMBER = 15  # digits. A longer one would be rounded, and is a code.

_CURRENCY = rf"(?:[A-Z]{{0,2}}[$€£¥￥₹₩₪₫₴₽₺฿₱]|円|zł|kr\.?|{'|'.join(money.CODES)})"
_AMOUNT = re.compile(rf"([-−]?)(?:{_CURRENCY}\s?)?([-−]?[\d.,'’\s]+?)(?:\s?{_CURRENCY})?")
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


def reading(readings: Mapping[str, Value], way: str) -> Value | None:
    """With no `way`, all readings agree."""
    return readings.get(way) if way else next(iter(readings.values()), None)


@lru_cache(4_096)
def numbers_in(text: str) -> dict[str, float]:
    """Return what a text means with each decimal mark. With a leading zero it is a code."""
    if len(text) > 40:
        return {}
    if text.isascii() and text.isdigit() and text[0] != "0" and len(text) <= LONGEST_NUMBER:
        return dict.fromkeys((POINT, COMMA), float(text))  # the short way for most
    text = re.sub(r"(?<=\d[.,])[-–]+(?!\d)", "00", normalize("NFKC", text))  # as in 12,-
    if power := _POWER.fullmatch(text):
        return dict.fromkeys(power[1] or (POINT, COMMA), float(text.replace(COMMA, POINT)))
    amount, found = _AMOUNT.fullmatch(text), {}
    for mark, pattern in _DIGITS.items() if amount else ():
        if (
            amount
            and (parts := pattern.fullmatch(amount[1] + amount[2]))
            and (parts[2] or parts[3])
        ):
            whole = re.sub(r"\D", "", parts[2])
            if len(whole) <= LONGEST_NUMBER:
                found[mark] = float(f"{'-' * len(parts[1])}{whole}.{parts[3] or 0}")
    return found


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
        time = f"{int(clock[1]) % 12 + 12 * (clock[4] in 'Pp')}:{clock[2]}:{clock[3] or '00'}"
    padded = re.sub(r"^(?=\d:)", "0", time.removesuffix(" UTC")) or "00:00"
    moment = datetime.fromisoformat(f"{day}T{padded.replace(' ', '')}")
    moment = moment.astimezone(UTC) if moment.tzinfo else moment
    return f"{moment:%Y-%m-%dT%H:%M:%SZ}".removesuffix("T00:00:00Z")
