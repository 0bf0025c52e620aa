"""Reads the rows of CSV, and of its kin with semicolons, tabs or bars."""

import csv
import re
from collections import deque
from collections.abc import Collection, Iterable, Iterator, Sequence
from itertools import islice
from typing import Any

from searchkit.extract.rows.cells import bad_row, key_of, lacks_column, too_large
from searchkit.extract.rows.shops import MERCHANT_COLUMNS, shop_of
from searchkit.extract.rows.values import is_blank, numbers_in

LINES_TO_HEADER = 30
LONGEST_HEADER = 100_000  # characters
_DELIMITERS = ",;\t|"
_TOTAL = re.compile(r"(?i)(?:(?:grand |sub)?totale?s?|sum(?:me)?|gesamt):?")
_QUOTED = re.compile(r'"((?:[^"]++|"")*+)"')

Needed = Sequence[Sequence[str]]  # each set of columns that can make an address


def has_address(names: Collection[str], needed: Needed) -> bool:
    keys = set(map(key_of, names))
    if "url_handle" in keys and shop_of(names):  # which also goes by its older name
        keys.add("handle")
    return any(keys.issuperset(map(key_of, columns)) for columns in needed)


class _Lines:
    """Counts lines, looks ahead, and refuses a row as soon as it is too long."""

    def __init__(self, lines: Iterator[str], largest_row: int) -> None:
        self._lines, self._largest_row = lines, largest_row
        self._ahead: deque[str] = deque()
        self.number = self.size = 0  # of the last line, and of the row so far
        self.first = 0  # the row's first line
        self.last = "\n"
        self.taken = self._take()

    def _take(self) -> Iterator[str]:
        most = self._largest_row + LONGEST_HEADER  # with room for quotes and delimiters
        while line := self._ahead.popleft() if self._ahead else next(self._lines, ""):
            self.number, self.size, self.last = self.number + 1, self.size + len(line), line
            if self.size > most:
                raise too_large(self.place, self._largest_row)
            yield line

    @property
    def place(self) -> str:
        return f"line {self.first}"

    def peek(self, at: int = 0) -> str:
        """Return a line that is yet to be taken; nothing past the end."""
        while len(self._ahead) <= at and (line := next(self._lines, "")):
            self._ahead.append(line)
        return self._ahead[at] if at < len(self._ahead) else ""

    def upcoming(self, most: int, size: int) -> list[str]:
        """Return so many of the lines that are yet to be taken, or some with so many letters."""
        for line in islice(self._lines, max(most - len(self._ahead), 0)):
            self._ahead.append(line)
            if (size := size - len(line)) <= 0:
                break
        return list(self._ahead)

    def take_upcoming(self) -> range:
        """Take all the lines that were looked at, and return their numbers."""
        first, self.last = self.number + 1, self._ahead[-1]
        self.number += len(self._ahead)
        self._ahead.clear()
        return range(first, self.number + 1)

    def begin_row(self) -> None:
        self.first, self.size = self.number + 1, 0


class Delimited:
    def __init__(
        self, lines: Iterator[str], needed: Needed, largest_row: int, delimiters: str = _DELIMITERS
    ) -> None:
        csv.field_size_limit(max(2 * largest_row + LONGEST_HEADER, csv.field_size_limit()))
        self._lines, self._needed = _Lines(lines, largest_row), needed
        above, self.delimiter = self._find_header(delimiters)
        for _ in range(above):
            self._lines.begin_row()
            next(self._lines.taken)
        self._reader = _reader(self._lines.taken, self.delimiter, strict=True)
        self._has_quoting = False

    @property
    def last_line(self) -> str:
        return self._lines.last

    def chunks(self, most: int, size: int) -> Iterator[tuple[list[str], dict[str, Sequence[str]]]]:
        """Yield the places and the columns of so many rows, or of some with so many letters."""
        header = self._cells(0) or []
        _check_names(self._lines.place, header)
        while plain := self._plain_columns(header, most, size):
            places = [f"line {number}" for number in self._lines.take_upcoming()]
            yield places, {name: cells for name, cells in zip(header, plain, strict=True) if name}
        rows = self._rows(header)
        while True:
            places, chunk, taken = [], [], 0
            for cells in islice(rows, most):
                places.append(f"line {self._lines.first}")
                chunk.append(cells)
                taken += self._lines.size
                if taken >= size:
                    break
            if not chunk:
                return
            columns = zip(header, zip(*chunk, strict=False), strict=False)
            yield places, {name: column for name, column in columns if name}

    def _plain_columns(self, header: list[str], most: int, size: int) -> list[list[str]]:
        """Return the next lines' columns if each is a whole and usual row. That is much quicker."""
        lines = self._lines.upcoming(most, size)
        if self.delimiter in "\t|" or not 0 < len(lines) <= most or max(map(len, lines)) > size:
            return []
        try:
            rows = list(_reader(lines, self.delimiter, strict=True))
        except csv.Error:
            return []
        if len(rows) != len(lines) or set(map(len, rows)) != {len(header)}:
            return []
        columns = [list(map(str.strip, column)) for column in zip(*rows, strict=True)]
        first = columns[0]
        is_usual = all(first) and header[0] not in first and not any(map(_TOTAL.fullmatch, first))
        return columns if is_usual else []

    def _rows(self, header: list[str]) -> Iterator[list[str]]:
        width, total = max((at for at, name in enumerate(header, 1) if name), default=0), ""
        while (cells := self._cells(len(header))) is not None:
            if not any(cells) or cells == header:
                continue
            if len(cells) != width and (len(cells) < width or any(cells[len(header) :])):
                cause = f"the row has {len(cells)} cells, and the header {width}"
                cure = f"see that the file is whole, and a cell with {self.delimiter!r} quoted"
                raise bad_row(self._lines.place, cause, cure)
            is_total = _TOTAL.fullmatch(cells[0]) and self._is_like_a_total(
                header[0], cells[:width]
            )
            total = self._lines.place if is_total else ""
            if total and cells[0].lower().startswith("sub"):
                break
            yield cells
        if total:
            raise bad_row(total, "the row seems to be a total", "take it out")

    def _is_like_a_total(self, first_column: str, cells: list[str]) -> bool:
        """A total has no address but that word, and only sums. A brand named Total has more."""
        needed = (key_of(name) for names in self._needed for name in names)
        if key_of(first_column) not in needed:
            return False
        sums = (numbers_in(cell, True) or is_blank(cell) for cell in cells[1:] if cell)
        return not all(cells) and all(sums)

    def _cells(self, width: int) -> list[str] | None:
        """Return the next row; None at the end."""
        lines, may_lack_quoting = self._lines, self.delimiter in "\t|"
        lines.begin_row()
        if may_lack_quoting and '"' in lines.peek() and self._is_whole_line(width):
            return list(map(_unquoted, next(lines.taken).split(self.delimiter)))
        try:
            cells: list[str] | None = next(self._reader, None)
        except csv.Error as error:
            raise bad_row(lines.place, f"a quote is not closed as it should be ({error})") from None
        if cells is None:
            return None
        for cell in cells if may_lack_quoting else ():
            if "\n" in cell or self.delimiter in cell:
                self._check_swallows_no_row(cell, width)
                self._has_quoting = True
        return list(map(str.strip, cells))

    def _check_swallows_no_row(self, cell: str, width: int) -> None:
        if any(line.count(self.delimiter) == width - 1 > 0 for line in cell.splitlines()[1:]):
            cure = "export the table with quoting, as CSV"
            raise bad_row(self._lines.place, "a quote seems to take in the rows that follow", cure)

    def _is_whole_line(self, width: int) -> bool:
        """Databases write tabs and bars with no quoting, so there a quote may be a mere letter.

        It opens a cell of several lines only if those lines are not rows by themselves.
        """
        line, following = self._lines.peek(), self._lines.peek(1)
        if self._has_quoting or line.count(self.delimiter) != width - 1:
            return False
        if not following.strip():  # the last line, unless a cell has paragraphs
            following = self._lines.peek(2)
        return not following.strip() or following.count(self.delimiter) == width - 1

    def _find_header(self, delimiters: str) -> tuple[int, str]:
        """Return how many lines stand above the header, such as a title, and its delimiter."""
        lines: list[str] = []
        while len(lines) < LINES_TO_HEADER and (line := self._lines.peek(len(lines))):
            lines.append(line[:LONGEST_HEADER])
            if len(line) > LONGEST_HEADER:
                break
        found = [
            (list(filter(str.strip, next(_reader([line], delimiter), []))), at, delimiter)
            for at, line in enumerate(lines)
            for delimiter in delimiters
        ]
        fit = [candidate for candidate in found if has_address(candidate[0], self._needed)]
        fit += [candidate for candidate in found if has_address(candidate[0], [MERCHANT_COLUMNS])]
        names, above, delimiter = max(
            fit or found, key=lambda candidate: len(candidate[0]), default=([], 0, ",")
        )
        if fit or not lines:
            return above, delimiter
        if any(line.lstrip().startswith(('{"', "[{", '"')) and '": ' in line for line in lines):
            raise bad_row("line 1", "there is something before the JSON", "take it out")
        lacking = min(self._needed[0], key=lambda column: key_of(column) in map(key_of, names))
        shop = shop_of(names)
        raise lacks_column(lacking, names, shop.path if shop else "")


def _reader(lines: Iterable[str], delimiter: str, strict: bool = False) -> Any:
    return csv.reader(lines, delimiter=delimiter, skipinitialspace=True, strict=strict)


def _unquoted(cell: str) -> str:
    quoted = _QUOTED.fullmatch(cell.strip())
    return (quoted[1].replace('""', '"') if quoted else cell).strip()


def _check_names(place: str, header: list[str]) -> None:
    keys = [key_of(name) for name in header if name]
    if twice := [name for name in header if name and keys.count(key_of(name)) > 1]:
        raise bad_row(place, f"two columns are named {twice[0]!r}", "rename one")
