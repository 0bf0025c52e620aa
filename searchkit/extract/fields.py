"""Gives a document its fields, within the limits on their number and length."""

from collections.abc import Iterable
from typing import NamedTuple

from searchkit.extract.document import Document, one_line
from searchkit.text import fields, money


class FieldRule(NamedTuple):
    """A `Field` of pages.cnf."""

    name: str
    is_number: bool
    source: str  # css, meta, jsonld or url
    argument: str


def set_field(document: Document, name: str, texts: Iterable[str], is_number: bool = False) -> bool:
    """Return False, and change nothing, if the texts hold no value."""
    is_full = len(document.fields) >= fields.MOST_FIELDS and name not in document.fields
    values: dict[object, str | float] = {}
    for text in () if is_full or not fields.is_name(name) else texts:
        line = one_line(text[: fields.LONGEST_ADDRESS + 1])
        if is_number or name == fields.PRICE:
            if (number := fields.number_in(line)) is not None:
                values[number] = number
                if name == fields.PRICE and fields.CURRENCY not in document.fields:
                    set_field(document, fields.CURRENCY, [money.currency_in(line)])
        elif name == fields.IMAGE:
            if line.startswith(("http://", "https://")) and len(line) <= fields.LONGEST_ADDRESS:
                values[line] = line
        elif line := line[: fields.LONGEST_VALUE].rstrip():
            values.setdefault(fields.value_key(name, line), line)
        if len(values) >= fields.MOST_VALUES:
            break
    if values:
        document.fields[name] = list(values.values())
    return bool(values)


def set_prices(document: Document, offers: list[tuple[str, str]]) -> bool:
    """Take the prices that are in the first one's currency. Others could not be compared."""
    currency = next((currency for _, currency in offers if currency), "")
    prices = [price for price, stated in offers if stated in ("", currency)]
    had_currency = fields.CURRENCY in document.fields
    if (is_set := set_field(document, fields.PRICE, prices)) and not had_currency:
        set_field(document, fields.CURRENCY, [currency.upper()])
    return is_set
