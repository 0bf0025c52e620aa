"""Writes a row as the file that `extract/record.py` reads, and takes columns out of such a file."""

from collections.abc import Callable, Iterable, Mapping
from itertools import chain, starmap
from operator import itemgetter

import msgspec

from searchkit.extract import record
from searchkit.extract.format import Original
from searchkit.extract.record import Entry
from searchkit.extract.rows import columns, privacy, titles, values
from searchkit.extract.rows.cells import (
    READERS,
    Cell,
    Cells,
    Columns,
    Value,
    as_text,
    cells_in,
    plain_name,
    readers_of,
)
from searchkit.extract.rows.columns import Column
from searchkit.extract.rows.survey import Survey
from searchkit.extract.rows.variants import shared_title
from searchkit.text import fields
from searchkit.text.file_types import RECORD_TYPE

PLACES = {
    columns.TITLE: record.TITLE,
    columns.TEXT: record.TEXT,
    columns.DATE: record.DATE,
    columns.LANGUAGE: record.LANGUAGE,
    columns.IMAGE: record.IMAGE,
}
_TYPED = (columns.NUMBER, columns.DATE, columns.DATES)


class RowWriter:
    """Writes rows by what their columns have become, and by what those columns are like."""

    def __init__(self, decided: Mapping[str, Column], surveys: Mapping[str, Survey]) -> None:
        self.decided, self.surveys = decided, surveys

    def signature(self) -> str:
        """Return a text that changes whenever the same cells would be written differently."""
        ways: list[tuple[object, ...]] = []
        for key, survey in self.surveys.items():
            column = self.decided[key]
            ways.append((key, column.name, column.role, column.field, column.way, column.is_chosen))
            ways.append((bool(survey.secret), survey.is_whole, survey.is_too_long()))
        return repr(ways)

    def file_of(self, url: str, cells: Cells) -> Original:
        body = dumps(self.entries_of(cells))
        return Original(url, body, RECORD_TYPE, row_readers=readers_of(cells))

    def files_of(self, addresses: Iterable[str], chunk: Columns) -> list[Original]:
        """Do as `file_of` does for many rows. Column by column, a repeated cell is read once."""
        rows = zip(*starmap(self._column_entries, chunk.items()), strict=True)
        files = [
            Original(url, dumps(chain.from_iterable(row)), RECORD_TYPE)
            for row, url in zip(rows, addresses, strict=False)
        ]
        for file, cell in zip(files, chunk.get(READERS, ()), strict=False):
            file.row_readers = readers_of(cells_in([READERS], [cell]))
        return files

    def _column_entries(self, key: str, column: list[Cell]) -> list[list[Entry]]:
        texts = {cell for cell in column if isinstance(cell, str)}
        known = {text: self._cell_entries(key, [text]) if text else [] for text in texts}
        return [
            known[cell] if isinstance(cell, str) else self._cell_entries(key, cell)
            for cell in column
        ]

    def entries_of(self, cells: Cells) -> list[Entry]:
        return list(chain.from_iterable(starmap(self._cell_entries, cells.items())))

    def _cell_entries(self, key: str, cell: list[Value]) -> list[Entry]:
        column, survey = self.decided[key], self.surveys[key]
        if survey.secret and not column.is_chosen:
            cell = [value for value in cell if not privacy.secret_in(as_text(value))]
        if not cell:
            return []
        if column.field == fields.IN_STOCK and plain_name(column.name) != fields.IN_STOCK:
            return [(column.name, column.field, [_stock_in(cell)])]
        if column.role in _TYPED:
            return _typed_entries(cell, column, survey)
        if column.role == columns.TITLE and survey.is_grouped and len(cell) > 1:
            title, others = shared_title([*map(as_text, cell)])
            return [(column.name, record.TITLE, [title]), (column.name, record.KEYWORDS, [*others])]
        if column.role in PLACES:
            return [(column.name, PLACES[column.role], [*map(as_text, cell)])]
        if column.role != columns.FIELD:
            return []
        texts = list(map(survey.text_of, cell))
        is_too_long = survey.is_too_long() and max(map(len, texts)) > fields.LONGEST_VALUE
        return [(column.name, record.TEXT if is_too_long else column.field, [*texts])]

    def columns_without_value(self, cells: Cells) -> tuple[list[str], list[str]]:
        """Return the names of a row's columns that are kept out, and of those that are unread."""
        kept_out = (key for key in cells if self.decided[key].role in columns.KEPT_OUT)
        odd = (name for name, place, _ in self.entries_of(cells) if place == record.KEYWORDS)
        return [self.surveys[key].name for key in kept_out], list(odd)


def _stock_in(cell: list[Value]) -> str:
    """A column that --field names `in_stock` may hold words, or counts that are internal."""
    texts = map(as_text, cell)
    is_sold_out = all(fields.says_sold_out(text) or text[:1] == "-" for text in texts)
    return "false" if is_sold_out else "true"


def _typed_entries(cell: list[Value], column: Column, survey: Survey) -> list[Entry]:
    """A value that is not of its column's type is left out, but its words are still found."""
    entries: list[Entry] = []
    read: fields.Values = []
    odd = []
    for value in cell:
        found: str | float | None
        if column.role == columns.NUMBER:
            found = values.reading(survey.numbers_in(value), column.way)
        else:
            found = values.reading(survey.dates_in(as_text(value)), column.way)
        if found is None:
            odd.append(as_text(value))
        else:
            read.append(found)
    if read:
        entries.append((column.name, column.field or record.DATE, read))
    if odd:
        if words := [text for text in odd if not values.is_blank(text)]:
            entries.append((column.name, record.KEYWORDS, [*words]))
    elif column.field == fields.PRICE and (currency := values.currency_of(as_text(cell[0]))):
        entries.append((column.name, record.PRICE_CURRENCY, [currency]))
    return entries


def dumps(entries: Iterable[Entry]) -> bytes:
    """Only the order of its texts makes a row another one."""
    return msgspec.json.encode(sorted(entries, key=itemgetter(1)))


def without(body: bytes, is_kept_out: Callable[[str], bool]) -> bytes:
    """Return a record without some columns, which go by their names."""
    return dumps(
        entry
        for entry in record.entries_in(body)
        if not any(map(is_kept_out, titles.columns_in(entry[0]) or entry[0].split("\t")))
    )
