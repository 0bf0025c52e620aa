"""Reads what a page has marked up for Pagefind. Its zones are in `parsing.py`."""

import re
from collections.abc import Iterator
from itertools import islice
from typing import Any
from zlib import crc32

from lxml import etree

from searchkit.extract.dates import parse_date
from searchkit.extract.document import LONGEST_DESCRIPTION, Document, one_line
from searchkit.text.fields import is_name, name_for, plain_number

PREFIX = "data-pagefind-"
BODY, IGNORE = PREFIX + "body", PREFIX + "ignore"
WEIGHT, INDEXED = PREFIX + "weight", PREFIX + "index-attrs"
MOST_MARKED, MOST_WEIGHTED = 200, 5_000
GREATEST_WEIGHT = 10
_HEADING_WEIGHTS = {f"h{level}": 8 - level for level in range(1, 7)}  # that they have unmarked
# `name`, `name[attribute]`, or `name:value`, which runs to the end.
_CAPTURE = re.compile(r"([^,:\[]+)(?:\[([^\]]*)\]|:(.*))?", re.S)
_UNSEEN = ("script", "style", "template", "noscript")
_INDEXED_TEXT = "searchkit-attributes"
Values = dict[str, list[str]]  # by field


def show_attributes(root: Any) -> None:
    """Put the attributes that are to be indexed into the text, beside their elements."""
    for element in root.xpath(f"//body//*[@{INDEXED}][not(@{IGNORE})]"):
        values = (element.get(name, "") for name in re.findall(r"[\w-]+", element.get(INDEXED)))
        holder = etree.Element(_INDEXED_TEXT)
        holder.text = f" {one_line(' '.join(values))} "
        if element.get(BODY) is None:
            element.addprevious(holder)
        else:
            element.append(holder)


def weighted_texts(root: Any) -> list[tuple[str, float]]:
    """Return the texts that have a weight of their own, each with its ratio to the usual one."""
    found = []
    for text in islice(root.xpath(f"//*[@{WEIGHT}]//text()"), MOST_WEIGHTED):
        holder = text.getparent().getparent() if text.is_tail else text.getparent()
        around = [holder, *holder.iterancestors()]
        weight = plain_number(next(filter(None, (e.get(WEIGHT) for e in around)), "").strip())
        usual = max(_HEADING_WEIGHTS.get(element.tag, 1) for element in around)
        if weight not in (None, usual) and holder.tag not in _UNSEEN and one_line(str(text)):
            found.append((one_line(str(text)), min(max(weight or 0, 0), GREATEST_WEIGHT) / usual))
    return found


def marked_values(root: Any, *attributes: str) -> Values:
    """Return the values that these attributes give. A later one's go before an earlier one's."""
    found: Values = {}
    for attribute in attributes:
        values: Values = {}
        for name, value in _captures(root, PREFIX + attribute):
            values.setdefault(name, []).append(value)
        found |= values
    found.pop("image_alt", None)
    return found


def _captures(root: Any, attribute: str) -> Iterator[tuple[str, str]]:
    path = f"//*[@{attribute}][not(ancestor-or-self::*[@{IGNORE}='all'])]"
    for element in root.xpath(path)[:MOST_MARKED]:
        for name, source, stated in _CAPTURE.findall(element.get(attribute)):
            text = element.get(source, "") if source else stated or seen_text(element)
            if value := one_line(text):
                yield _field_for(name), value


def seen_text(element: Any) -> str:
    """Return an element's text without that of its scripts and the like."""
    unseen = " or ".join(f"self::{tag}" for tag in (*_UNSEEN, _INDEXED_TEXT))
    return "".join(element.xpath(f".//text()[not(ancestor::*[{unseen}])]"))


def _field_for(label: str) -> str:
    """A label that cannot be a field's name, such as `lang`, gets one that can."""
    name = name_for(label)
    if is_name(name) or name in ("title", "description", "date", "url"):
        return name
    return f"{name}_1" if is_name(f"{name}_1") else f"field_{crc32(label.strip().encode()) >> 16:x}"


def describe(document: Document, values: Values, defaults: Values) -> None:
    """Take the values that are no fields. The `defaults` only fill what the page lacks."""

    def first(found: Values, name: str) -> str:
        return found.get(name, [""])[0]

    document.title = first(values, "title") or document.title or first(defaults, "title")
    description = first(values, "description") or document.description
    document.description = (description or first(defaults, "description"))[:LONGEST_DESCRIPTION]
    stated, default = (parse_date(first(found, "date")) for found in (values, defaults))
    document.modified = stated or document.modified or default
