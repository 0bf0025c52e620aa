"""Writes a row as the file that `extract/record.py` reads, and takes columns out of such a file."""

import json
from collections.abc import Callable, Iterable, Iterator, Mapping

from searchkit.extract import record
from searchkit.extract.record import Entry
from searchkit.records import columns, privacy, values
from searchkit.records.cells import Cells, Value, as_text
from searchkit.records.columns import Column
from searchkit.records.survey import Survey
from searchkit.text import fields

PLACES = {
    columns.TITLE: record.TITLE,
    columns.TEXT: record.TEXT,
    columns.DATE: record.DATE,
    columns.LANGUAGE: record.LANGUAGE,
    columns.IMAGE: record.IMAGE,
}
_as_json = json.JSONEncoder(ensure_ascii=False, check_circular=False).encode


def entries_of(
    cells: Cells, decided: Mapping[str, Column], surveys: Mapping[str, Survey]
) -> list[Entry]:
    return [
        entry
        for key, own in cells.items()
        for entry in _entries(own, decided[key], surveys[key])
        if entry.values
    ]


def _entries(own: list[Value], column: Column, survey: Survey) -> Iterator[Entry]:
    """A cell that is not of its column's type has no value, but its words are still found."""
    name, role = column.name, column.role
    if survey.secret and not column.is_chosen:
        own = [value for value in own if not privacy.secret_in(as_text(value))]
    if not own:
        return
    if role in (columns.NUMBER, columns.DATE, columns.DATES):
        read: list[str | float | None] = [
            values.reading(survey.numbers_in(value), column.way)
            if role == columns.NUMBER
            else values.reading(survey.dates_in(as_text(value)), column.way)
            for value in own
        ]
        yield Entry(
            name, column.field or record.DATE, [value for value in read if value is not None]
        )
        if None in read:
            odd = (as_text(value) for value, found in zip(own, read, strict=True) if found is None)
            yield Entry(name, record.KEYWORDS, [text for text in odd if not values.is_blank(text)])
        elif column.field == fields.PRICE and (currency := values.currency_of(as_text(own[0]))):
            yield Entry(name, record.PRICE_CURRENCY, [currency])
    elif role == columns.FIELD:
        texts = list(map(survey.text_of, own))
        is_too_long = survey.is_too_long() and max(map(len, texts)) > fields.LONGEST_VALUE
        yield Entry(name, record.TEXT if is_too_long else column.field, [*texts])
    elif role in PLACES:
        yield Entry(name, PLACES[role], [*map(as_text, own)])


def dumps(entries: Iterable[Entry]) -> bytes:
    """Only the order of its texts makes a row another one."""
    ordered = sorted(entries, key=lambda entry: entry.place)
    return _as_json(ordered).encode()


def without(body: bytes, is_kept_out: Callable[[str], bool]) -> bytes:
    """Return a record without some columns, which go by their names."""
    entries = record.entries_in(body)
    return dumps(entry for entry in entries if not any(map(is_kept_out, entry.column.split("\t"))))
