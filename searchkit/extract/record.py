"""Reads a record: one row of a table, as `records/record.py` writes it."""

import json
import re
from datetime import UTC, datetime
from html import unescape
from html.entities import html5
from typing import NamedTuple

from searchkit import urls
from searchkit.extract.document import Document, one_line
from searchkit.extract.fields import set_field
from searchkit.extract.format import Format, Original, ReadOptions
from searchkit.extract.office.building import Builder
from searchkit.text import fields
from searchkit.text.file_types import RECORD_TYPE
from searchkit.text.languages import language_code

LEAST_CODE = 10_000  # a whole number from here on may be what a visitor types
# The places that are no fields. None of these can be a field's name.
TITLE, TEXT, DATE, LANGUAGE, KEYWORDS = "title", "text", "date", "lang", "keywords"
IMAGE, PRICE_CURRENCY = "#image", "#currency"
_MARKUP = re.compile(r"</[a-z]+\d?>|<(?:br|hr|img|li|p)(?:[\s/][^<>]*)?>", re.I)
_INLINE_TAG = re.compile(r"</?(?:b|i|u|em|strong|sup|sub|small|span)(?:\s[^<>]*)?>")
_ENTITY = re.compile(r"&(?:#[xX]?[\da-fA-F]{1,7};|([a-zA-Z][a-zA-Z\d]{1,30};))")


class Entry(NamedTuple):
    """What one column gives a record. It names its column, which may be withheld later."""

    column: str  # its name; where an upgrade could not tell which, several with tabs between
    place: str  # one of those above, or a field's name
    values: fields.Values


def entries_in(body: bytes) -> list[Entry]:
    return [Entry(*entry) for entry in json.loads(body)]


def is_markup(text: str) -> bool:
    return bool(_MARKUP.search(text))


def without_entities(text: str) -> str:
    """`R&D;` and `&notes;` are no entities, though HTML would find one in the second."""
    if "&" not in text:
        return text
    return _ENTITY.sub(lambda e: html5.get(e[1], e[0]) if e[1] else unescape(e[0]), text)


def read_record(original: Original, options: ReadOptions) -> Document:
    given: dict[str, fields.Values] = {}
    for entry in entries_in(original.body):
        given.setdefault(entry.place, []).extend(entry.values)

    def take(place: str) -> list[str]:
        return [without_entities(str(value)) for value in given.pop(place, ())]

    with Builder(original, options) as builder:
        for text in map(str, given.pop(TEXT, ())):
            if is_markup(text):
                builder.add_html(text, has_links=False)
            else:
                for paragraph in re.split(r"\n\s*\n", text):
                    builder.add(without_entities(paragraph))
    document = builder.document
    document.anchors = [""] * len(document.blocks)  # its page need not have this text's sections
    title = " ".join(map(str, given.pop(TITLE, ())))
    title = _INLINE_TAG.sub("", title) if is_markup(title) else title
    document.title = one_line(without_entities(title))
    document.language = language_code("".join(take(LANGUAGE)[:1]))
    for written in take(DATE)[:1]:
        document.modified = int(datetime.fromisoformat(written).replace(tzinfo=UTC).timestamp())
    images, currency, words = take(IMAGE), take(PRICE_CURRENCY), take(KEYWORDS)
    for name in list(given):
        if numbers := [value for value in given[name] if isinstance(value, float)]:
            document.fields[name] = [*dict.fromkeys(numbers[: fields.MOST_VALUES])]
            words += [f"{own:.0f}" for own in numbers if own >= LEAST_CODE and own.is_integer()]
        else:
            set_field(document, name, texts := take(name))
            words += texts[fields.MOST_VALUES :]
    document.keywords = one_line(" ".join(words))
    if fields.CURRENCY not in document.fields:
        set_field(document, fields.CURRENCY, currency)
    set_field(document, fields.IMAGE, (urls.resolve(original.url, image) or "" for image in images))
    return document


FORMAT = Format((RECORD_TYPE,), read_record, revision=2)
