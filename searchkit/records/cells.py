"""Turns a row into plain values, whichever way its database or spreadsheet wrote them."""

import ast
import json
import math
import re
from collections.abc import Iterator, Mapping
from contextlib import suppress
from decimal import Decimal
from functools import lru_cache
from typing import Any

from searchkit.extract.record import without_entities
from searchkit.text import fields
from searchkit.text.analysis import lower

Value = str | int | float
# A row's values, by its columns' keys. Only `readers` may be there with none, which opens the row.
Cells = dict[str, list[Value]]

MOST_COLUMNS, MOST_VALUES, DEEPEST = 1_000, 100_000, 8
READERS = "readers"
TITLES = ("title", "name")
TEXTS = ("text", "body", "content", "description", "summary", "body_html")
IMAGES = ("image", "image_url", "image_link", "images", "thumbnail", "picture", "photo")
_LISTS = re.compile(r"tags?|keywords|categories|brands|attribute_\d+_value_s")
# What databases and spreadsheets write for no value. JSON has a null of its own.
_NULLS = frozenset(r"\N NULL null (null) #N/A #DIV/0! #VALUE! #REF! #NAME? #NUM! #NULL!".split())
_ESCAPES = {"n": "\n", "r": "\r", "t": "\t", "\\": "\\", ",": ","}
_WINDOWS_PATH = re.compile(r"(?<!\w)[A-Za-z]:\\(?!\\)|^\\\\[\w.-]+\\(?!\\)")
_ELEMENT = r'"(?:[^"\\]|\\.)*+"|[^\s"{},\\]++'
_ARRAY = re.compile(rf"\{{++(?:(?:{_ELEMENT})(?:\}}*+, ?\{{*+(?:{_ELEMENT}))*+)?\}}++", re.S)
# A sign that keeps a spreadsheet from taking the cell for a number or a formula.
_GUARDED = re.compile(r"""'([-+=@\d][^']*)|="([^"]*)\"""")


@lru_cache(4 * MOST_COLUMNS)
def key_of(name: str) -> str:
    """Return what a column is known by, however its name is spelled."""
    return READERS if plain_name(name) == READERS else re.sub(r"[\s._]+", "_", lower(name).strip())


@lru_cache(4 * MOST_COLUMNS)
def plain_name(name: str) -> str:
    """Return `price` for `Price:` too."""
    return fields.name_for(name)


@lru_cache(4 * MOST_COLUMNS)
def words_of(name: str) -> str:
    """Return `unit cost` for `Unit-Cost`, `unit_cost` and `unitCost`."""
    parted = re.sub(r"(?<=[a-z])(?=[A-Z\d])|(?<=[A-Z])(?=[A-Z][a-z]{2})|-", " ", name)
    return " ".join(fields.words_in(parted))


def as_text(value: Value) -> str:
    return value if isinstance(value, str) else repr(value).removesuffix(".0")


def cells_of(row: Mapping[str, Any], names: dict[str, str], is_delimited: bool) -> Cells:
    """Return a row flat: `{"size": {"cm": 3}}` has the column `size.cm`. Note new `names`."""
    cells: Cells = {}
    for count, (name, value) in enumerate(_leaves(row, "", DEEPEST, is_delimited)):
        key = key_of(name)
        names.setdefault(key, name)
        if value is not None and value != "":
            cells.setdefault(key, []).append(value)
        elif value is not None and key == READERS:
            cells.setdefault(key, [])
        if count == MOST_VALUES:
            raise ValueError(f"the row has more than {MOST_VALUES:,} values")
    return cells


def _leaves(
    node: object, name: str, depth: int, is_delimited: bool
) -> Iterator[tuple[str, Value | None]]:
    if isinstance(node, str):
        text = node.strip()
        if is_delimited and text in _NULLS:
            yield name, None
        elif text[:1] in ("[", "{") and depth and (inner := _parsed(text, name)) is not None:
            yield from _leaves(inner, name, depth - 1, False)
        else:
            for part in _parts(text, name):
                yield name, _unescaped(part, name) if is_delimited else part
    elif isinstance(node, Mapping):
        if not depth or key_of(name) == READERS:
            raise ValueError(f"the column {name!r} is nested too deeply")
        for key, value in node.items():
            yield from _leaves(
                value, f"{name}.{key}" if name else str(key), depth - 1, is_delimited
            )
    elif isinstance(node, list | tuple | set):
        if not depth:
            raise ValueError(f"the column {name!r} is nested too deeply")
        if not node:
            yield name, ""
        for value in sorted(node) if isinstance(node, set) else node:
            if isinstance(value, str):
                yield name, _quoted(value.strip()) if key_of(name) == READERS else value.strip()
            else:
                yield from _leaves(value, name, depth - 1, False)
    else:
        yield name, _scalar(node)


def _scalar(node: object) -> Value | None:
    if isinstance(node, bool):
        return str(node).lower()
    if isinstance(node, float | Decimal):
        if not math.isfinite(node):
            return None
        return int(node) if isinstance(node, Decimal) and node == int(node) else float(node)
    return node if node is None or type(node) is int else str(node)


def _quoted(reader: str) -> str:
    """In a list, a name with a space is one name."""
    return f'"{reader}"' if " " in reader and '"' not in reader else reader


def _parts(text: str, name: str) -> list[str]:
    plain = plain_name(name)
    if plain == READERS:
        return [re.sub("[;|]", ",", text)]
    if _LISTS.fullmatch(plain):
        return [part.strip() for part in re.split(r"(?<!\\),|[;|]", without_entities(text))]
    if plain in IMAGES:
        return re.split(r"[,;|\s]+(?=https?://)", without_entities(text))
    return [text]


def _unescaped(text: str, name: str) -> str:
    """Undo the backslashes of PostgreSQL, MySQL and WooCommerce, if every one is of that kind."""
    if text[:1] in ("'", "=") and (guarded := _GUARDED.fullmatch(text)):
        text = guarded[1] or guarded[2]
    if "\\" not in text or _WINDOWS_PATH.search(text):
        return text
    if key_of(name) == READERS or re.search("path|folder|user|login|account", key_of(name)):
        return text.replace("\\\\", "\\")  # CORP\nina holds no line break
    if not set(re.findall(r"\\(.?)", text, re.S)) <= _ESCAPES.keys():
        return text
    return re.sub(r"\\(.)", lambda escape: _ESCAPES[escape[1]], text).strip()


def _parsed(text: str, name: str) -> object:
    """Return the list or the object that a text spells out, or None."""
    if key_of(name) in (*TITLES, *TEXTS) and not text.startswith('["'):
        return None
    for spelling in dict.fromkeys([text, text.replace("\\\\", "\\")]):  # COPY escapes it again
        if _ARRAY.fullmatch(spelling):  # PostgreSQL's
            return list(map(_element, re.findall(_ELEMENT, spelling, re.S)))
        with suppress(ValueError, RecursionError):
            return json.loads(spelling)
    if text.startswith(("['", "{'")) and len(text) < MOST_VALUES:  # as pandas writes one
        with suppress(ValueError, SyntaxError, TypeError, RecursionError, MemoryError):
            return ast.literal_eval(text)
    return None


def _element(written: str) -> str | None:
    if written.startswith('"'):
        return re.sub(r"\\(.)", r"\1", written[1:-1], flags=re.S)
    return None if written.upper() == "NULL" else written
