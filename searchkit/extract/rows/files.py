"""Tells what kind of file holds the rows, and reads them one at a time."""

import gzip
import io
import json
import os
import re
import shutil
import tempfile
import zlib
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from decimal import Decimal
from functools import partial
from itertools import chain
from typing import IO, Any, cast

from w3lib.encoding import read_bom

from searchkit.errors import UsageError
from searchkit.extract.rows.cells import ABSENT, MOST_COLUMNS, TOO_MANY_COLUMNS, bad_row, key_of
from searchkit.extract.rows.choosing import TableChoice
from searchkit.extract.rows.delimited import Delimited, Needed, has_address

Row = tuple[str, Any]  # where it stands, such as `line 7`, and its values by column

RawChunk = tuple[list[str], Mapping[Any, Sequence[Any]]]  # some rows' places, and their columns
CHUNK_ROWS = 1_000
CHUNK, LONGEST_VALUE = 1 << 20, 32 << 20  # characters
SNIFFED = 64  # bytes
_SPACE = re.compile(r"\s*")
_DECODER = json.JSONDecoder(parse_float=Decimal, parse_constant=lambda _: None)


@dataclass
class FileOptions:
    encoding: str | None = None
    table: TableChoice = field(default_factory=TableChoice)
    sql: str = ""


class RowFile:
    def __init__(
        self, file: IO[bytes], needed: Needed, largest_row: int, options: FileOptions
    ) -> None:
        """`needed` are the sets of columns that can make an address, by which a row is known."""
        self._needed, self._largest_row = needed, largest_row
        self.delimited: Delimited | None = None
        self._rows: Iterable[Row] = ()  # of any other kind of file
        with _naming_damage():
            self._open(file, options)

    def _open(self, file: IO[bytes], options: FileOptions) -> None:
        start = file.read(SNIFFED)
        whole = io.BufferedReader(_Rejoined(start, file))
        is_database, is_zip = start.startswith(b"SQLite format 3\0"), start.startswith(b"PK\3\4")
        if start.startswith(b"\x1f\x8b") and not isinstance(file, gzip.GzipFile):
            self._open(cast(IO[bytes], gzip.GzipFile(fileobj=whole)), options)
        elif options.sql and not is_database:
            raise UsageError("--sql is for a SQLite file, and this is none", "leave it out")
        elif is_database:
            self._rows = _of_database(file, whole, options)
        elif is_zip:
            from searchkit.extract.rows.workbooks import lines_in

            lines = lines_in(whole.read(), options.table, self._largest_row)
            self.delimited = Delimited(lines, self._needed, self._largest_row, ",")
        elif start.startswith(b"\xd0\xcf\x11\xe0"):
            cause = "the file is an old workbook, or needs a password"
            raise UsageError(cause, "save it as .xlsx, .ods or CSV")
        elif options.table.wanted:
            raise UsageError("--table is for a workbook or a SQLite file", "leave it out")
        elif re.match(rb"[^<\w,;]*<(?:\?xml|rss|feed)", start.replace(b"\0", b"")):
            from searchkit.extract.rows import feeds

            self._rows = feeds.rows_in(whole)
        else:
            self._open_text(start, file, options.encoding)

    def _open_text(self, start: bytes, file: IO[bytes], encoding: str | None) -> None:
        marked, mark = read_bom(start)
        rest = io.BufferedReader(_Rejoined(start.removeprefix(mark or b""), file))
        try:
            self._text = io.TextIOWrapper(
                rest, marked or encoding or "utf-8", "surrogateescape", ""
            )
        except LookupError:
            raise UsageError(f"{encoding!r} is no encoding", "try cp1252") from None
        self._text._CHUNK_SIZE = 1 << 17  # type: ignore[attr-defined]  # for fewer calls of Python
        self._start = self._text.read(CHUNK)
        if "\0" in self._start[:4]:
            raise UsageError("the file is not UTF-8 text", "give --encoding, such as utf-16-le")
        if re.match(r'\s*(?:\{\s*["}]|\[\s*[\[{\]])', self._start):
            self._rows = self._json_rows(self._start)
        elif self._start.strip():
            self.delimited = Delimited(self._lines(), self._needed, self._largest_row)

    def chunks(self) -> Iterator[RawChunk]:
        with _naming_damage():
            if self.delimited:
                yield from self.delimited.chunks(CHUNK_ROWS, CHUNK)
            else:
                yield from chunks_of(self._rows)

    def _lines(self) -> Iterator[str]:
        """A line that is cut short here is refused for its length."""
        most = self._largest_row + CHUNK
        first = re.findall(r"[^\r\n]*+(?:\r\n?|\n|\Z)", self._start + self._text.readline(most))
        return chain(filter(None, first), iter(partial(self._text.readline, most), ""))

    @property
    def ends_with_newline(self) -> bool:
        return not self.delimited or self.delimited.last_line.endswith(("\n", "\r"))

    def _json_rows(self, start: str) -> Iterator[Row]:
        stream = _JsonStream(start, self._text)
        if stream.take("["):
            while not stream.take("]"):
                yield stream.value()
                if not stream.take(",") and stream.peek() != "]":
                    raise bad_row(stream.place, "a comma or the array's end is missing")
            if stream.peek():
                raise bad_row(stream.place, "there is more after the array")
            return
        place, first = stream.value()
        lists = [
            value
            for value in first.values()
            if value and isinstance(value, list) and isinstance(value[0], dict)
        ]
        is_row = has_address(first, self._needed)
        is_row = is_row or not {"name", "title"}.isdisjoint(map(key_of, first))
        if len(lists) == 1 and not (is_row or stream.peek()):  # as in {"products": […]}
            yield from ((f"row {number}", row) for number, row in enumerate(lists[0], 1))
            return
        yield place, first
        while stream.peek():
            yield stream.value()


def _of_database(file: IO[bytes], whole: IO[bytes], options: FileOptions) -> Iterator[Row]:
    """A file on the disk is read where it lies, since its latest rows may be in a log beside it."""
    from searchkit.extract.rows.databases import rows_in

    path = getattr(file, "name", None)
    if isinstance(path, str) and os.path.isfile(path) and not isinstance(file, gzip.GzipFile):
        yield from rows_in(path, options.table, options.sql)
        return
    with tempfile.TemporaryDirectory() as folder:
        with open(os.path.join(folder, "rows.db"), "wb") as copy:
            shutil.copyfileobj(whole, copy)
        yield from rows_in(copy.name, options.table, options.sql)


def chunks_of(rows: Iterable[Row]) -> Iterator[RawChunk]:
    """Gather rows that name their own columns."""
    chunk: list[dict[Any, Any]] = []
    places: list[str] = []
    names: dict[Any, None] = {}
    size = 0
    for place, row in rows:
        if not isinstance(row, Mapping):
            raise bad_row(place, "the row is no object with columns")
        if not row.keys() <= names.keys():
            names |= dict.fromkeys(row)
            if len(names) > MOST_COLUMNS:
                raise bad_row(place, TOO_MANY_COLUMNS)
        places.append(place)
        chunk.append(dict(row))  # the caller may use its mapping again
        size += sum([len(cell) for cell in row.values() if isinstance(cell, str | list)])
        if len(chunk) == CHUNK_ROWS or size >= CHUNK:
            yield places, {name: [row.get(name, ABSENT) for row in chunk] for name in names}
            chunk, places, names, size = [], [], {}, 0
    if chunk:
        yield places, {name: [row.get(name, ABSENT) for row in chunk] for name in names}


@contextmanager
def _naming_damage() -> Iterator[None]:
    try:
        yield
    except (UnicodeError, EOFError, gzip.BadGzipFile, zlib.error) as error:
        raise UsageError(f"the file is cut off or damaged ({error})", "save it again") from None


class _Rejoined(io.RawIOBase):
    """A stream with its first bytes put back. A pipe cannot be rewound."""

    def __init__(self, start: bytes, rest: IO[bytes]) -> None:
        self._start, self._rest = start, rest

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        data, self._start = self._start or self._rest.read(len(buffer)), b""
        buffer[: len(data)] = data
        return len(data)


class _JsonStream:
    """Decodes one value after another. The standard library would hold a whole array."""

    def __init__(self, start: str, rest: IO[str]) -> None:
        self._text, self._at, self._rest, self._line = start, 0, rest, 1

    @property
    def place(self) -> str:
        return f"line {self._line}"

    def _move_to(self, at: int) -> None:
        self._line += self._text.count("\n", self._at, at) or self._text.count("\r", self._at, at)
        self._at = at

    def _read_more(self) -> bool:
        more = self._rest.read(max(CHUNK, len(self._text) - self._at))
        self._text, self._at = self._text[self._at :] + more, 0
        return bool(more)

    def peek(self) -> str:
        """Return the next sign; nothing at the end."""
        while True:
            self._move_to(_SPACE.match(self._text, self._at).end())  # type: ignore[union-attr]
            if self._at < len(self._text) or not self._read_more():
                return self._text[self._at : self._at + 1]

    def take(self, sign: str) -> bool:
        is_next = self.peek() == sign
        self._at += is_next
        return is_next

    def value(self) -> Row:
        self.peek()
        while True:
            try:
                place, (value, end) = self.place, _DECODER.raw_decode(self._text, self._at)
            except MemoryError:
                raise bad_row(self.place, "the row has too many values") from None
            except (ValueError, RecursionError, ArithmeticError) as error:
                # Only a value that runs to the end of what has been read may be whole after all.
                stopped = getattr(error, "pos", 0)
                may_go_on = stopped and "\n" not in self._text[stopped:]
                if may_go_on and len(self._text) - self._at > LONGEST_VALUE:
                    cause = f"the value is longer than {LONGEST_VALUE:,} characters"
                    raise bad_row(
                        self.place, cause, "give an array of rows, or a row a line"
                    ) from None
                if may_go_on and self._read_more():
                    continue
                cause = getattr(error, "msg", "it is too deep, or has too long a number")
                raise bad_row(self.place, f"the row is cut off, or is no JSON ({cause})") from None
            if not isinstance(value, dict):
                raise bad_row(place, "the row is no JSON object")
            self._move_to(end)
            return place, value
