"""Turns a row into plain values, however its database or spreadsheet wrote them, or refuses it."""

import ast
import json
import math
import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from decimal import Decimal
from functools import lru_cache
from itertools import islice
from typing import Any

from searchkit.errors import UsageError
from searchkit.extract.record import without_entities
from searchkit.text import fields
from searchkit.text.analysis import lower

Value = str | int | float
# A row's values, by its columns' keys. Only `readers` may be there with none, which opens the row.
Cells = dict[str, list[Value]]
# In a chunk of rows, a cell with one text is that text, and one with no value is "".
Cell = str | list[Value]
Columns = dict[str, list[Cell]]  # by key
Leaf = tuple[str, Value | None]
Leaves = Iterator[Leaf]  # each with its column's name
ABSENT = object()

MOST_COLUMNS, MOST_VALUES, DEEPEST = 1_000, 100_000, 8
TOO_MANY_COLUMNS = f"there are more than {MOST_COLUMNS:,} columns"
READERS = "readers"
TITLES = ("title", "name")
TEXTS = ("text", "body", "content", "description", "summary", "body_html")
IMAGES = ("image", "image_url", "image_link", "images", "thumbnail", "picture", "photo")
_LISTS = re.compile(r"tags?|keywords|categories|brands|attribute_\d+_value_s")
# What databases and spreadsheets write for no value. JSON has a null of its own.
_NULLS = frozenset(r"\N NULL null (null) #N/A #DIV/0! #VALUE! #REF! #NAME? #NUM! <NA>".split())
_SURROGATE = re.compile(r"[\ud800-\udfff]")  # which stands for a byte that could not be decoded
_OPENINGS = frozenset("[{('=")  # of a cell that may be more than its text
_ESCAPES = {"n": "\n", "r": "\r", "t": "\t", "v": "\n", "\\": "\\", ",": ","}
_WINDOWS_PATH = re.compile(r"(?<!\w)[A-Za-z]:\\(?!\\)|(?<!\S)\\\\[\w.-]+\\(?!\\)")
_ELEMENT = r'"(?:[^"\\]|\\.)*+"|[^\s"{},\\]++'
_PYTHON_TEXT = r"""'((?:[^'\\]|\\.)*+)'|"((?:[^"\\]|\\.)*+)\""""
_PYTHON_LIST = re.compile(rf"[\[(]\s*(?:(?:{_PYTHON_TEXT})[,\s]*+)++[\])]")  # numpy has no commas
_ARRAY = re.compile(rf"\{{++(?:(?:{_ELEMENT})(?:\}}*+, ?\{{*+(?:{_ELEMENT}))*+)?\}}++", re.S)
# A sign that keeps a spreadsheet from taking the cell for a number or a formula.
_GUARDED = re.compile(r"""'([-+=@][^']*|\d[\d ./-]*)|="([^"]*)\"""")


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


def is_version(name: str) -> bool:
    return bool(re.search(r"\b(?:version|ver|release|revision|firmware)$", words_of(name)))


def as_text(value: Value) -> str:
    return value if isinstance(value, str) else repr(value).removesuffix(".0")


def cells_in(keys: Iterable[str], row: Iterable[Cell]) -> Cells:
    return {
        key: [cell] if type(cell) is str else cell  # type: ignore[misc]
        for key, cell in zip(keys, row, strict=True)
        if cell != ""
    }


def columns_of(rows: Sequence[Cells]) -> Columns:
    keys = dict.fromkeys(key for cells in rows for key in cells)
    return {key: [_as_cell(cells.get(key)) for cells in rows] for key in keys}


def _as_cell(values: list[Value] | None) -> Cell:
    if values is None:
        return ""
    return values[0] if len(values) == 1 and isinstance(values[0], str) else values


def texts_of(column: list[Cell]) -> list[str]:
    """Return a text for each cell, which is the same only for cells that say the same."""
    if list not in set(map(type, column)):
        return column  # type: ignore[return-value]
    return [
        cell if isinstance(cell, str) else "\x1f".join(map(as_text, cell)) or "\x1f"
        for cell in column
    ]


def readers_of(cells: Cells) -> str | None:
    """Return the list of a row's readers, or None if it does not mention them."""
    return " ".join(map(as_text, cells[READERS])) if READERS in cells else None


class BadRow(Exception):
    def __init__(self, at: int, cause: str) -> None:
        self.at, self.cause = at, cause


def bad_row(place: str, cause: str, cure: str = "correct it") -> UsageError:
    return UsageError(f"{place}: {cause}", f"{cure}; nothing was changed")


def not_utf_8(place: str) -> UsageError:
    cure = "save the file as UTF-8, or give --encoding, such as cp1252"
    return bad_row(place, "the text is not UTF-8", cure)


def too_large(place: str, largest_row: int) -> UsageError:
    return bad_row(place, f"the row is larger than MaxDocSize, {largest_row:,} bytes")


def lacks_column(name: str, names: Iterable[str], path: str = "") -> UsageError:
    cure = f"the columns are: {', '.join(column[:40] for column in islice(names, 40))}"
    if name == "url":
        example = f"https://example.org/{path or 'p/{id}'}"
        cure = f'give the addresses with --url, as in "{example}"; {cure}'
    return UsageError(f"there is no column {name!r}", cure)


def _with_value(cell: Cell, value: Value | None, key: str) -> Cell:
    if value is None or value == "":
        return [] if cell == "" and value == "" and key == READERS else cell
    if isinstance(cell, list):
        cell.append(value)
        return cell
    if cell:
        return [cell, value]
    return value if isinstance(value, str) else [value]


def _special_among(cells: Sequence[Any], is_delimited: bool) -> list[int]:
    """Return where the cells stand that are more than a plain text. CSV's are stripped texts."""
    if is_delimited and _NULLS.isdisjoint(cells):
        return [at for at, cell in enumerate(cells) if "\\" in cell or cell[:1] in _OPENINGS]
    return [
        at
        for at, cell in enumerate(cells)
        if type(cell) is not str
        or cell[:1] in _OPENINGS
        or cell in _NULLS
        or "\\" in cell
        or cell.strip() != cell
    ]


class Flattener:
    """Makes rows flat: `{"size": {"cm": 3}}` has the column `size.cm`."""

    def __init__(self, is_hidden: Callable[[Mapping[Any, Any]], bool]) -> None:
        """An object in a list, such as a review or a variant, is left out if it `is_hidden`."""
        self.names: dict[str, str] = {}  # of the columns so far, by key
        self._is_hidden = is_hidden

    def flatten(self, raw: Mapping[Any, Sequence[Any]], is_delimited: bool) -> Columns:
        """Take each column's cells by its name, with `ABSENT` where a row lacks it."""
        columns: Columns = {}
        counts: Counter[int] = Counter()  # of each row's values
        for written, cells in raw.items():
            name = str(written)
            special: Sequence[int] = range(len(cells))
            if key_of(name) not in columns and not _has_parts(name):
                special = _special_among(cells, is_delimited)
            if len(special) < len(cells):
                self.note_name(name)
                column = columns[key_of(name)] = list(cells)
                for at in special:
                    column[at] = ""
            known: dict[str, list[Leaf]] = {}
            for at in special:
                cell = cells[at]
                leaves = known.get(cell) if type(cell) is str else None
                if leaves is None:
                    leaves = self._leaves_of(cell, name, is_delimited, at)
                    if type(cell) is str:
                        known[cell] = leaves
                if len(leaves) > 1:
                    counts[at] += len(leaves)
                    if counts[at] > MOST_VALUES:
                        raise BadRow(at, f"the row has more than {MOST_VALUES:,} values")
                for key, value in leaves:
                    if key not in columns:
                        columns[key] = [""] * len(cells)
                    columns[key][at] = _with_value(columns[key][at], value, key)
        return {key: columns[key] for key in self.names if key in columns}

    def note_name(self, name: str, at: int = 0) -> str:
        if (key := key_of(name)) not in self.names:
            if len(self.names) == MOST_COLUMNS:
                raise BadRow(at, TOO_MANY_COLUMNS)
            if _SURROGATE.search(name):
                raise not_utf_8(f"the column {name.encode(errors='replace').decode()!r}")
            self.names[key] = name
        return key

    def _leaves_of(self, cell: object, name: str, is_delimited: bool, at: int) -> list[Leaf]:
        """Return a cell's values, each with its column's key."""
        if cell is ABSENT:
            return []
        try:
            leaves = islice(self._leaves(cell, name, DEEPEST - 1, is_delimited), MOST_VALUES + 1)
            return [(self.note_name(inner, at), value) for inner, value in leaves]
        except ValueError as error:
            raise BadRow(at, str(error)) from None

    def _leaves(self, node: object, name: str, depth: int, is_delimited: bool) -> Leaves:
        if isinstance(node, str):
            yield from self._of_text(node.strip(), name, depth, is_delimited)
        elif not isinstance(node, Mapping | list | tuple | set):
            yield name, _scalar(node, name)
        elif not depth or (isinstance(node, Mapping) and key_of(name) == READERS):
            raise ValueError(f"the column {name!r} is nested too deeply")
        elif isinstance(node, Mapping):
            for key, value in node.items():
                inner = f"{name}.{key}" if name else str(key)
                yield from self._leaves(value, inner, depth - 1, is_delimited)
        else:
            values = sorted(node, key=str) if isinstance(node, set) else node
            yield from self._of_list(values or [""], name, depth)

    def _of_text(self, text: str, name: str, depth: int, is_delimited: bool) -> Leaves:
        if text in _NULLS and (is_delimited or key_of(name) == READERS):
            yield name, None
        elif text[:1] in ("[", "{", "(") and depth and (inner := _parsed(text, name)) is not None:
            yield from self._leaves(inner, name, depth - 1, False)
        else:
            for part in _parts(text, name):
                yield name, _unescaped(part, name) if is_delimited else part

    def _of_list(self, values: Iterable[object], name: str, depth: int) -> Leaves:
        for value in values:
            if isinstance(value, str):
                yield name, _quoted(value.strip()) if key_of(name) == READERS else value.strip()
            elif not (isinstance(value, Mapping) and self._is_hidden(value)):
                yield from self._leaves(value, name, depth - 1, False)


def _scalar(node: object, name: str) -> Value | None:
    if isinstance(node, bool):
        return str(node).lower()
    if isinstance(node, Decimal) and is_version(name):  # 1.10 is not 1.1
        return str(node)
    if isinstance(node, float | Decimal):
        if not math.isfinite(node):
            return None
        if isinstance(node, float) or node != int(node):
            return float(node)
        node = int(node)
    return node if node is None or (type(node) is int and abs(node) < 1 << 63) else str(node)


def _quoted(reader: str) -> str:
    """In a list, a name with a space is one name. COPY doubles the backslash of `CORP\\nina`."""
    reader = reader.replace("\\\\", "\\")
    return f'"{reader}"' if " " in reader and '"' not in reader else reader


def _has_parts(name: str) -> bool:
    plain = plain_name(name)
    return plain == READERS or plain in IMAGES or bool(_LISTS.fullmatch(plain))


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
    if "'" in text and _PYTHON_LIST.fullmatch(text):  # as pandas writes one
        quoted = map("".join, re.findall(_PYTHON_TEXT, text))
        return [_element(f'"{value}"') for value in quoted]
    if text.startswith(("[{'", "['", "{'")) and len(text) < MOST_VALUES:
        with suppress(ValueError, SyntaxError, TypeError, RecursionError, MemoryError):
            return ast.literal_eval(text)
    return None


def _element(written: str) -> str | None:
    if written.startswith('"'):
        return re.sub(r"\\(.)", r"\1", written[1:-1], flags=re.S)
    return None if written.upper() == "NULL" else written
