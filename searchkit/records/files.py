"""Reads the rows of a CSV, JSON Lines or JSON file, one at a time."""

import csv
import io
import json
import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, islice
from typing import IO, Any

from w3lib.encoding import read_bom

from searchkit.errors import UsageError
from searchkit.records.columns import key_of

Row = tuple[str, Any]  # where it stands, such as `line 7`, and its values by column

LINES_TO_HEADER = 30
CHUNK, LONGEST_ROW = 1 << 20, 32 << 20  # characters
_DELIMITERS = ",;\t|"
_TOTAL = re.compile(r"(?i)(?:(?:grand |sub)?totale?s?|sum(?:me)?|gesamt):?")
_SPACE = re.compile(r"\s*")
_DECODER = json.JSONDecoder(parse_constant=lambda _: None)


def bad_row(place: str, cause: str, cure: str = "correct it") -> UsageError:
    return UsageError(f"{place}: {cause}", f"{cure}; nothing was changed")


class RowFile:
    def __init__(self, file: IO[bytes], needed: Sequence[str], encoding: str | None = None) -> None:
        """`needed` are the columns that make an address, by which a header is known."""
        start = file.read(4)
        if start.startswith((b"PK\3\4", b"\xd0\xcf\x11\xe0", b"\x1f\x8b")):
            raise UsageError("the file is a workbook or an archive", "save it as CSV, or unpack it")
        marked, mark = read_bom(start)
        rest = io.BufferedReader(_Rejoined(start.removeprefix(mark or b""), file))
        try:
            self._text = io.TextIOWrapper(
                rest, marked or encoding or "utf-8", "surrogateescape", ""
            )
        except LookupError:
            raise UsageError(f"{encoding!r} is no encoding", "try cp1252") from None
        self._needed = needed
        self.delimiter = ""  # none for JSON
        self.ends_with_newline = True

    def __iter__(self) -> Iterator[Row]:
        try:
            start = self._text.read(CHUNK)
            if "\0" in start[:4]:
                raise UsageError("the file is not UTF-8 text", "give --encoding, such as utf-16-le")
            is_json = re.match(r'\s*(?:\{\s*["}]|\[\s*[\[{\]])', start)
            yield from self._json_rows(start) if is_json else self._csv_rows(start)
        except UnicodeError as error:
            raise UsageError(f"the file is cut off or damaged ({error})", "save it again") from None

    def _lines(self, start: str) -> Iterator[str]:
        first = io.StringIO(start + self._text.readline(LONGEST_ROW), newline="")
        for line in chain(first, iter(lambda: self._text.readline(LONGEST_ROW), "")):
            self.ends_with_newline = line.endswith(("\n", "\r"))
            yield line

    def _csv_rows(self, start: str) -> Iterator[Row]:
        if not start.strip():
            return
        csv.field_size_limit(max(LONGEST_ROW, csv.field_size_limit()))
        lines = self._lines(start)
        top = list(islice(lines, LINES_TO_HEADER))
        above, self.delimiter = self._find_header(top)
        reader = _reader(chain(top[above:], lines), self.delimiter, strict=True)
        header: list[str] = []
        while True:
            place = f"line {above + reader.line_num + 1}"
            try:
                cells = [cell.strip() for cell in next(reader)]
            except StopIteration:
                return
            except csv.Error as error:
                raise bad_row(place, f"a quote is not closed as it should be ({error})") from None
            if not header:
                header, width = cells, max(at for at, name in enumerate(cells, 1) if name)
                _check_names(place, header)
            elif any(cells) and cells != header:
                if len(cells) < width or any(cells[len(header) :]):
                    cause = f"the row has {len(cells)} cells, and the header {width}"
                    cure = f"see that the file is whole, and a cell with {self.delimiter!r} quoted"
                    raise bad_row(place, cause, cure)
                if _TOTAL.fullmatch(cells[0]) and not all(cells[:width]):
                    raise bad_row(place, "the row seems to be a total", "take it out")
                yield place, {name: cell for name, cell in zip(header, cells, strict=False) if name}

    def _find_header(self, lines: list[str]) -> tuple[int, str]:
        """Return how many lines stand above the header, such as a title, and its delimiter."""
        found = [
            (list(filter(str.strip, next(_reader([line], delimiter), []))), at, delimiter)
            for at, line in enumerate(lines)
            for delimiter in _DELIMITERS
        ]
        needed = set(map(key_of, self._needed))
        fit = [own for own in found if needed <= set(map(key_of, own[0]))]
        names, above, delimiter = max(fit or found, key=lambda own: len(own[0]))
        if not fit and any(
            line.lstrip().startswith(('{"', "[{", '"')) and '": ' in line for line in lines
        ):
            raise bad_row("line 1", "there is something before the JSON", "take it out")
        if not fit:
            raise lacks_column(
                min(self._needed, key=lambda own: key_of(own) in map(key_of, names)), names
            )
        return above, delimiter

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
            own
            for own in first.values()
            if own and isinstance(own, list) and isinstance(own[0], dict)
        ]
        is_row = set(map(key_of, self._needed)) <= set(map(key_of, first))
        is_row = is_row or not {"name", "title"}.isdisjoint(map(key_of, first))
        if len(lists) == 1 and not (is_row or stream.peek()):  # as in {"products": […]}
            yield from ((f"row {number}", row) for number, row in enumerate(lists[0], 1))
            return
        yield place, first
        while stream.peek():
            yield stream.value()


def lacks_column(name: str, names: Iterable[str]) -> UsageError:
    cure = f"the columns are: {', '.join(own[:40] for own in islice(names, 40))}"
    if name == "url":
        cure = f'give the addresses with --url, as in "https://example.org/p/{{id}}"; {cure}'
    return UsageError(f"there is no column {name!r}", cure)


def _reader(lines: Iterable[str], delimiter: str, strict: bool = False) -> Any:
    return csv.reader(lines, delimiter=delimiter, skipinitialspace=True, strict=strict)


def _check_names(place: str, header: list[str]) -> None:
    keys = [key_of(name) for name in header if name]
    if twice := [name for name in header if name and keys.count(key_of(name)) > 1]:
        raise bad_row(place, f"two columns are named {twice[0]!r}", "rename one")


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
            except (ValueError, RecursionError) as error:
                # Only a value that runs to the end of what has been read may be whole after all.
                stopped = getattr(error, "pos", 0)
                may_go_on = stopped and "\n" not in self._text[stopped:]
                if may_go_on and len(self._text) - self._at > LONGEST_ROW:
                    cause = f"the value is longer than {LONGEST_ROW:,} characters"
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
