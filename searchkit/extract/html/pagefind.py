"""Reads the fields that a page has marked up for Pagefind. Its zones are in `rules.py`."""

import re
from collections.abc import Iterator
from typing import Any
from zlib import crc32

from searchkit.extract.dates import parse_date
from searchkit.extract.document import LONGEST_DESCRIPTION, Document, one_line
from searchkit.text.fields import is_name, name_for

PREFIX = "data-pagefind-"
BODY, IGNORE = PREFIX + "body", PREFIX + "ignore"
MOST_MARKED = 200
# `name`, `name[attribute]`, or `name:value`, which runs to the end.
_CAPTURE = re.compile(r"([^,:\[]+)(?:\[([^\]]*)\]|:(.*))?", re.S)


def marked_values(root: Any) -> dict[str, list[str]]:
    """Return the values by field. Those of a filter go before those that are only shown."""
    found: dict[str, list[str]] = {}
    for attribute in ("default-meta", "meta", "sort", "filter"):
        values: dict[str, list[str]] = {}
        for name, value in _captures(root, PREFIX + attribute):
            values.setdefault(name, []).append(value)
        found |= values
    found.pop("image_alt", None)
    return found


def _captures(root: Any, attribute: str) -> Iterator[tuple[str, str]]:
    path = f"//*[@{attribute}][not(ancestor-or-self::*[@{IGNORE}='all'])]"
    for element in root.xpath(path)[:MOST_MARKED]:
        for name, source, stated in _CAPTURE.findall(element.get(attribute)):
            text = element.get(source, "") if source else stated or "".join(element.itertext())
            if value := one_line(text):
                yield _field_for(name), value


def _field_for(label: str) -> str:
    """A label that cannot be a field's name, such as `Цвет` or `lang`, gets one that can."""
    name = name_for(label)
    if is_name(name) or name in ("title", "description", "date", "url"):
        return name
    return f"{name}_1" if is_name(f"{name}_1") else f"field_{crc32(label.strip().encode()) >> 16:x}"


def describe(document: Document, values: dict[str, list[str]]) -> None:
    """Take the values that are no fields."""
    first = {name: texts[0] for name, texts in values.items()}
    document.title = first.get("title", document.title)
    document.description = first.get("description", document.description)[:LONGEST_DESCRIPTION]
    document.modified = parse_date(first.get("date", "")) or document.modified
