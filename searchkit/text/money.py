"""Knows the world's currencies, their signs and their decimals, from CLDR's data in Babel.

A search cannot afford to import Babel, so it writes prices by the `forms` in the index's summary.
"""

import re
from collections.abc import Iterable
from contextlib import suppress
from functools import cache
from unicodedata import category

USUAL_DECIMALS = 2
_OF_MANY_COUNTRIES = ("$", "¥", "￥")
_WORDS = {
    "円": "JPY",
    "元": "CNY",
    "원": "KRW",
    "руб": "RUB",
    "грн": "UAH",
    "lei": "RON",
    "TL": "TRY",
}
_AFFIXES = re.compile(r"([^\s\d(]*)[\s-]*\d(?:[\d.,'’\s]*\d)?(?:[.,][-–]+)?\s*([^\s\d,;)/]*)")


@cache
def forms() -> dict[str, tuple[str, int]]:
    """Return each currency's sign and decimals, by its code."""
    from babel import Locale, numbers

    signs = Locale("en").currency_symbols
    found = {
        code: (signs.get(code, code), numbers.get_currency_precision(code))
        for code in sorted(numbers.list_currencies())
    }
    return found | {sign: (sign, found["JPY"][1]) for sign in ("¥", "￥")}


def unusual_forms() -> dict[str, tuple[str, int]]:
    return {code: form for code, form in forms().items() if form != (code, USUAL_DECIMALS)}


@cache
def _by_sign() -> dict[str, str]:
    signs = {sign: code for code, (sign, _) in forms().items()} | _WORDS
    return {code: code for code in forms()} | signs | {sign: sign for sign in _OF_MANY_COUNTRIES}


@cache
def _by_local_sign() -> dict[str, str]:
    """Return the signs that countries use at home, such as `Kč`. That reads every one's locale."""
    from babel import Locale, UnknownLocaleError, core, numbers

    found: dict[str, str] = {}
    for country in core.get_global("territory_currencies"):
        with suppress(UnknownLocaleError, ValueError):
            signs = Locale.parse(f"und_{country}").currency_symbols
            for code in numbers.get_territory_currencies(country):
                sign = signs.get(code, code).strip(".\u200b\u200f")
                found[sign] = code if found.get(sign, code) == code else sign
    return found


def currency_of(sign: str) -> str:
    """Return the code for a sign or a code, or "" if it is neither.

    A sign of several countries, such as `$` or `kr`, stays a sign.
    """
    sign = sign.strip(".\u200e\u200f ")
    if not sign or len(sign) > 5:
        return ""
    is_symbol = len(sign) == 1 and category(sign) == "Sc"
    return _by_sign().get(sign) or _by_local_sign().get(sign, sign if is_symbol else "")


def currency_in(price: str) -> str:
    """Return the currency beside the first number of a text, such as `12,50 €` or `$5 CAD`."""
    found = _AFFIXES.search(price)
    # In running text, a lone letter is more likely a word or a unit.
    return likeliest_currency(s for s in found.groups() if not _is_letter(s)) if found else ""


def likeliest_currency(signs: Iterable[str]) -> str:
    named = filter(None, map(currency_of, signs))
    return min(named, key=_OF_MANY_COUNTRIES.__contains__, default="")


def _is_letter(sign: str) -> bool:
    return len(sign) == 1 and sign.isascii() and sign.isalpha()


def has_thousandths(currency: str) -> bool:
    return bool(currency) and forms().get(currency, ("", USUAL_DECIMALS))[1] == 3


def decimals_of(amount: float, usual: int) -> int:
    """Return how many decimals to show. A resistor may cost 0.00005."""
    if round(amount, usual) == amount:
        return usual
    needed = len(f"{amount:.8f}".rstrip("0").partition(".")[2]) if abs(amount) < 1 else 0
    return max(usual, USUAL_DECIMALS, needed)


def with_sign(amount: str, sign: str, language: str) -> str:
    if language in ("de", "fr", "es"):
        return f"{amount}\xa0{sign}".strip()
    return f"{sign}\xa0{amount}" if re.search(r"\w$", sign) else sign + amount
