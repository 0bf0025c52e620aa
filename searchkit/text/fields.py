"""Says what a page's fields, such as `brand` and `price`, may be named and may hold."""

from __future__ import annotations

import re
from datetime import UTC, datetime
from functools import lru_cache
from unicodedata import category, normalize

from searchkit.core.letters import fold, with_counted_digits

Values = list[str | float]
# What a name may look like. Beyond ASCII, `is_name` says which characters count.
NAME = r"[^\s\x00-\x60{-\x9f][^\s\x00-,./:-^`{-\x9f]{0,31}"
IMAGE, PRICE, CURRENCY, IN_STOCK = "image", "price", "currency", "in_stock"
SOURCE, CATEGORY, VERSION = "source", "category", "version"
FIRST_NAMES = ("first_name", "firstname", "given_name", "forename", "vorname", "prenom")
LAST_NAMES = ("last_name", "lastname", "surname", "family_name", "nachname", "nom")
LEVEL = " > "  # between those of a category
# Queries and sort orders have these names already.
RESERVED = frozenset(
    "title text heading keywords description url site lang filetype link cat after before under "
    "since until rate date readers http https".split()
)
BUILT_IN_FACETS = ("site", "lang", "filetype", "cat")
MOST_FIELDS = 100
MOST_VALUES = 100
MOST_IMAGES = MOST_LEVELS = 8
LONGEST_VALUE = 200
LONGEST_SORTED = 80  # characters that count in an order
LONGEST_ADDRESS = 2_000
CONTACTS = ("phone", "telephone", "tel", "mobile", "fax", "email", "e-mail", "mail")
_IDENTIFIERS = ("id", "sku", "ean", "gtin", "isbn", "upc", "mpn", "barcode", "slug", *CONTACTS)
SOLD_OUT = (  # web/static/drawing.js has these too, and a test holds it to them
    "false f no n 0 0.0 outofstock soldout discontinued unavailable notavailable oos nein".split()
)
_BETWEEN_LEVELS = r"\s+[>›»]\s+|(?<=[^\W\d])>(?=[^\W\d])"
# As Python and JSON write a very small or large number.
_POWER = r"-?[0-9](?:\.[0-9]{1,17})?[eE][-+][0-9]{1,2}"


@lru_cache(1_024)
def is_name(name: str) -> bool:
    is_plain = name.isascii() or (name[0].isalpha() and name == name_for(name))
    return is_plain and bool(re.fullmatch(NAME, name)) and name not in RESERVED


def is_identifier(name: str) -> bool:
    """Return True for a field such as `sku`, whose values are codes, and one for each page."""
    return name.rpartition("_")[2] in _IDENTIFIERS


def is_contact(name: str) -> bool:
    """Return True for a way to reach a person, such as `phone` or `work_email`."""
    return name.rpartition("_")[2] in CONTACTS


def is_facet(name: str) -> bool:
    """Return True for a field that is worth browsing by, unless a front end says otherwise."""
    return not is_identifier(name) and name not in (CURRENCY, *FIRST_NAMES, *LAST_NAMES)


@lru_cache(256)
def says_sold_out(value: str) -> bool:
    """Take a value of `in_stock`, or an availability as shops and schema.org write it."""
    return re.sub(r"[\s_-]", "", value.rpartition("/")[2].lower()) in SOLD_OUT


def paths_to(value: str) -> list[str]:
    """Return `Shoes` and `Shoes > Running` for the latter. Any other value is its only path."""
    if ">" not in value and value.isascii():
        return [value]
    levels = re.split(_BETWEEN_LEVELS, value, maxsplit=MOST_LEVELS)
    return [LEVEL.join(levels[:depth]) for depth in range(1, len(levels) + 1)]


def label_of(name: str) -> str:
    """Return `Unit price` for `unit_price`, and `Title` for `title_1`, which only avoids a name."""
    stem = name.removesuffix("_1")
    return (stem if stem in RESERVED else name).replace("_", " ").capitalize()


def name_for(label: str) -> str:
    """Return `unit_price` for `Unit Price (€)`, and `цвет` for `Цвет`. It may still be no name."""
    return "_".join(words_in(label)).strip("-_")[:32]


def words_in(label: str) -> list[str]:
    """Latin letters lose their accents. Other scripts keep theirs, as a name is also shown."""
    letters = (
        letter if category(letter)[0] in "LMN" or letter == "-" else " "
        for letter in normalize("NFKC", label).lower()
    )
    return [fold(word) if fold(word).isascii() else word for word in "".join(letters).split()]


def number_in(text: str) -> float | None:
    """Return the first number in a text, such as `$1,299.00` or `1.299,00 €`."""
    if re.fullmatch(_POWER, text):
        return float(text)
    found = re.search(
        r"-?\d{1,3}(?:([,. '’\xa0\u202f])\d{3})(?:\1\d{3})*(?:[.,]\d+)?(?!\d)|-?\d*[.,]?\d+",
        text[:LONGEST_VALUE],
    )
    if not found:
        return None
    written, separator = found[0], found[1]
    # One point alone marks decimals, as in structured data.
    is_decimal = re.fullmatch(r"-?(?:\d+\.|0,)\d+", written)
    if separator and not is_decimal:
        written = written.replace(separator, "")
    try:
        return float(written.replace(",", "."))
    except ValueError:
        return None


def plain_number(text: str) -> float | None:
    is_plain = re.fullmatch(r"-?(?:[0-9]{1,18}(?:\.[0-9]{1,18})?|\.[0-9]{1,18})", text)
    return float(text) if is_plain or re.fullmatch(_POWER, text) else None


@lru_cache(4_096)
def value_key(name: str, value: str) -> str:
    """Return what a filter finds a value by."""
    return f"{name}={' '.join(fold(paths_to(value)[-1]).split())}"


def number_key(name: str) -> str:
    return "#" + name


def date_key(name: str) -> str:
    return "@" + name


def seconds_in(text: str) -> float | None:
    """Return the time that a value such as `2026-01-31` or `2026-01-31T09:30Z` stands for."""
    if text[4:5] != "-" or text[7:8] != "-":
        return None
    try:
        moment = datetime.fromisoformat(text)
        return moment.replace(tzinfo=moment.tzinfo or UTC).timestamp()
    except (ValueError, OverflowError):
        return None


def sort_key(text: str) -> str:
    """Return what sorts texts without case or accents, and `8 GB` before `16 GB`."""
    return with_counted_digits(fold(text[:LONGEST_SORTED]))
