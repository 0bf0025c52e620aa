"""Reads a record: one row of a table, as `records/table.py` writes it."""

import json
import re
from datetime import UTC, datetime
from html import unescape

from searchkit import urls
from searchkit.extract.document import Document, one_line
from searchkit.extract.fields import set_field
from searchkit.extract.format import Format, Original, ReadOptions
from searchkit.extract.html.metadata import readers_in
from searchkit.extract.office.building import Builder
from searchkit.text import fields
from searchkit.text.file_types import RECORD_TYPE as RECORD_TYPE
from searchkit.text.languages import language_code

LEAST_CODE = 10_000  # a whole number from here on may be what a visitor types
_MARKUP = re.compile(r"</[a-z]+\d?>|<(?:br|hr|img|li|p)(?:[\s/][^<>]*)?>", re.I)
_ENTITY = re.compile(r"&(?:#x?[\da-f]{1,6}|[a-z]{2,8});", re.I)


def is_markup(text: str) -> bool:
    return bool(_MARKUP.search(text))


def _unescaped(text: str) -> str:
    return _ENTITY.sub(lambda entity: unescape(entity[0]), text)


def read_record(original: Original, options: ReadOptions) -> Document:
    record = json.loads(original.body)
    with Builder(original, options) as builder:
        for text in record["text"]:
            if is_markup(text):
                builder.add_html(text, has_links=False)
            else:
                for paragraph in re.split(r"\n\s*\n", text):
                    builder.add(_unescaped(paragraph))
    document = builder.document
    document.anchors = [""] * len(document.blocks)  # its page need not have this text's sections
    document.title = one_line(_unescaped(" ".join(record.get("title", ()))))
    document.language = language_code("".join(record.get("language", ())[:1]))
    for written in record.get("date", ())[:1]:
        document.modified = int(datetime.fromisoformat(written).replace(tzinfo=UTC).timestamp())
    if readers := readers_in(" ".join(record.get("readers", ()))):
        document.readers["meta"] = readers
    _take_fields(document, record["fields"])
    if fields.CURRENCY not in document.fields:
        set_field(document, fields.CURRENCY, [record.get(fields.CURRENCY, "")])
    images = (urls.resolve(original.url, image) or "" for image in record.get("image", ()))
    set_field(document, fields.IMAGE, images)
    return document


def _take_fields(document: Document, given: dict[str, fields.Values]) -> None:
    words = []
    for name, values in given.items():
        if numbers := [value for value in values if isinstance(value, float)]:
            document.fields[name] = [*dict.fromkeys(numbers[: fields.MOST_VALUES])]
            words += [f"{own:.0f}" for own in numbers if own >= LEAST_CODE and own.is_integer()]
        else:
            set_field(document, name, map(str, values))
            words += map(str, values[fields.MOST_VALUES :])
    document.keywords = one_line(" ".join(words))


FORMAT = Format((RECORD_TYPE,), read_record, revision=1)
