"""Reads a price's currency, and writes a price in that currency's usual form."""

import re

# By the codes of ISO 4217. Any other is shown by its code.
_SIGNS = {
    "USD": "$", "EUR": "€", "GBP": "£", "JPY": "¥", "CNY": "CN¥", "INR": "₹", "KRW": "₩",
    "ILS": "₪", "VND": "₫", "UAH": "₴", "RUB": "₽", "TRY": "₺", "THB": "฿", "PHP": "₱",
    "CAD": "CA$", "AUD": "A$", "NZD": "NZ$", "BRL": "R$", "MXN": "MX$", "HKD": "HK$",
}  # fmt: skip
_CODES = {sign: code for code, sign in _SIGNS.items()} | {"円": "JPY", "US$": "USD", "zł": "PLN"}
_OF_MANY_COUNTRIES = ("$", "¥", "￥")
_DECIMALS = dict.fromkeys("JPY KRW VND ISK CLP PYG UGX XAF XOF XPF ¥ ￥".split(), 0)
_DECIMALS |= dict.fromkeys("BHD IQD JOD KWD LYD OMR TND".split(), 3)
_WRITTEN_AS_CODES = "CHF SEK NOK DKK PLN CZK HUF RON ZAR SGD AED"
CODES = [*_SIGNS, *_WRITTEN_AS_CODES.split()]
_SIGN_LAST = ("de", "fr", "es")


def currency_in(price: str) -> str:
    """Return the code for a text such as `12,50 €`. A sign of many countries stays a sign."""
    names = [*sorted(_CODES, key=len, reverse=True), *CODES, "￥"]
    found = [name for name in names if name in price]
    return next((_CODES.get(n, n) for n in found if n not in _OF_MANY_COUNTRIES), "".join(found))


def decimals_of(amount: float, currency: str) -> int:
    usual = _DECIMALS.get(currency, 2)
    return usual if round(amount, usual) == amount else max(usual, 2)


def with_sign(amount: str, currency: str, language: str) -> str:
    sign = _SIGNS.get(currency, currency)
    if language in _SIGN_LAST:
        return f"{amount}\xa0{sign}".strip()
    return sign + "\xa0" * bool(re.search(r"\w$", sign)) + amount
