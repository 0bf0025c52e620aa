"""Reads a record: one row of a table, as `extract/rows/record.py` writes it."""

import re
from collections.abc import Sequence
from datetime import UTC, datetime
from functools import lru_cache
from html import unescape
from html.entities import html5

import msgspec

from searchkit import urls
from searchkit.extract.document import Document, one_line, set_field
from searchkit.extract.format import Format, Original, ReadOptions
from searchkit.extract.office.building import Builder
from searchkit.text import fields
from searchkit.text.file_types import RECORD_TYPE
from searchkit.text.languages import language_code

LEAST_CODE = 10_000  # a whole number from here on may be what a visitor types
# The places that are no fields. None of these can be a field's name.
TITLE, TEXT, DATE, LANGUAGE, KEYWORDS = "title", "text", "date", "lang", "keywords"
IMAGE, PRICE_CURRENCY = "#image", "#currency"
_MARKUP = re.compile(r"</[a-z]+\d?>|<(?:br|hr|img|li|p)(?:[\s/][^<>]*)?>|<!-- /?wp:", re.I)
_BLANK_LINE = re.compile(r"\n\s*\n")
_INLINE_TAG = re.compile(r"</?(?:b|i|u|em|strong|sup|sub|small|span)(?:\s[^<>]*)?>")
_ENTITY = re.compile(r"&(?:#[xX]?[\da-fA-F]{1,7};|([a-zA-Z][a-zA-Z\d]{1,30};))")


# What one column gives a record: the column's name, by which it may be withheld later; one of the
# places above, or a field's name; and the values. Where an upgrade could not tell the column, there
# are several names, with tabs between.
Entry = tuple[str, str, fields.Values]


def entries_in(body: bytes) -> list[Entry]:
    entries: list[Entry] = msgspec.json.decode(body)
    return entries


def is_markup(text: str) -> bool:
    return "<" in text and bool(_MARKUP.search(text))


def without_entities(text: str) -> str:
    """`R&D;` and `&notes;` are no entities, though HTML would find one in the second."""
    if "&" not in text:
        return text
    return _ENTITY.sub(lambda e: html5.get(e[1], e[0]) if e[1] else unescape(e[0]), text)


def read_record(original: Original, options: ReadOptions) -> Document:
    given: dict[str, fields.Values] = {}
    published = None
    for column, place, values in entries_in(original.body):
        given[place] = given[place] + values if place in given else values
        if _is_of_publishing(column) and values:
            published = fields.seconds_in(str(values[0]))
    with Builder(original, options) as builder:
        for text in map(str, given.pop(TEXT, ())):
            if is_markup(text):
                builder.add_html(text, has_links=False)
            else:
                for paragraph in _BLANK_LINE.split(text) if "\n" in text else [text]:
                    builder.add(without_entities(paragraph))
    document = builder.document
    document.published = None if published is None else int(published)
    document.anchors = [""] * len(document.blocks)  # its page need not have this text's sections
    title = " ".join(map(str, given.pop(TITLE, ())))
    title = _INLINE_TAG.sub("", title) if is_markup(title) else title
    document.title = one_line(without_entities(title))
    if LANGUAGE in given:
        document.language = language_code("".join(_texts(given.pop(LANGUAGE))[:1]))
    for written in _texts(given.pop(DATE))[:1] if DATE in given else ():
        document.modified = int(datetime.fromisoformat(written).replace(tzinfo=UTC).timestamp())
    images, currency = given.pop(IMAGE, None), given.pop(PRICE_CURRENCY, None)
    words = _texts(given.pop(KEYWORDS)) if KEYWORDS in given else []
    for name, values in given.items():
        words += _set_field(document, name, values)
    document.keywords = one_line(" ".join(words))
    if currency and fields.CURRENCY not in document.fields:
        set_field(document, fields.CURRENCY, _texts(currency))
    if images:
        addresses = (urls.resolve(original.url, image) or "" for image in _texts(images))
        set_field(document, fields.IMAGE, addresses)
    return document


@lru_cache(1_024)
def _is_of_publishing(column: str) -> bool:
    """A column such as `updated_at` gives a row its date, and yet makes it no dated article."""
    names = (
        r"(?:(?:post|publish|publication|pub)_?)?date|(?:date_?)?(?:published|posted)(?:_at|_on)?"
    )
    return bool(re.fullmatch(names, fields.name_for(column)))


def _texts(values: fields.Values) -> list[str]:
    return list(map(without_entities, map(str, values)))


def _set_field(document: Document, name: str, values: fields.Values) -> Sequence[str]:
    """Return the words that the field does not make searchable by itself."""
    if len(values) == 1 and isinstance(only := values[0], float):  # the short way for most numbers
        document.fields[name] = values
        return [f"{only:.0f}"] if _is_like_a_code(only) else ()
    if float in map(type, values):
        numbers = [value for value in values if isinstance(value, float)]
        if len(numbers) > fields.MOST_VALUES:  # its range is to stay right
            numbers = [max(numbers), *sorted(set(numbers))]
        document.fields[name] = [*dict.fromkeys(numbers[: fields.MOST_VALUES])]
        return [f"{number:.0f}" for number in filter(_is_like_a_code, numbers)]
    if len(values) == 1 and len(document.fields) < fields.MOST_FIELDS and name != fields.PRICE:
        if taken := _as_taken(name, values[0]):
            document.fields[name] = [taken]
        return ()
    set_field(document, name, texts := _texts(values))
    return texts[fields.MOST_VALUES :]


def _is_like_a_code(number: float) -> bool:
    return number >= LEAST_CODE and number.is_integer()


@lru_cache(4_096)
def _as_taken(name: str, value: str) -> str | float:
    """Return what a field keeps of a text. A table repeats its values."""
    set_field(document := Document(), name, _texts([value]))
    return document.fields.get(name, [""])[0]


FORMAT = Format((RECORD_TYPE,), read_record, revision=3)
