"""Checks all the rows that are handed over, and then gives each as a file with its address."""

import json
import marshal
import re
import tempfile
from collections.abc import Iterable, Iterator, Mapping
from typing import Any
from urllib.parse import quote

from searchkit import urls
from searchkit.errors import UsageError
from searchkit.extract import record
from searchkit.extract.format import Original
from searchkit.records import columns, values
from searchkit.records.columns import Cells, Choices, Column, Survey, as_text, key_of
from searchkit.records.files import Row, bad_row, lacks_column
from searchkit.text import fields, money

_as_json = json.JSONEncoder(ensure_ascii=False, sort_keys=True, check_circular=False).encode
_COLUMN = re.compile(r"\{([^{}]+)\}")


class Addresses:
    """Makes a row's address, from a pattern with columns in braces or else from its `url`."""

    def __init__(self, pattern: str | None, is_literal: bool = False) -> None:
        self.pattern, self.is_literal = pattern, is_literal
        self.columns: list[str] = [] if is_literal else _COLUMN.findall(pattern or "{url}")
        example = "https://example.org/p/{id}"
        if pattern and not is_literal:
            if not self.columns:
                raise UsageError("--url names no column", f"put one in braces, as in {example}")
            if not re.match(r"(?i)https?://[^/\\?#{}\s]+[/?]", pattern):
                cure = f"write it like {example}, or name the column of whole addresses `url`"
                raise UsageError("--url must have its scheme and host before any column", cure)

    def of(self, cells: Cells) -> str:
        """Raise ValueError if the row has none."""

        def value_of(name: str) -> str:
            found = cells.get(key_of(name), ())
            if len(found) != 1 or not (text := as_text(found[0])).strip("."):
                raise ValueError(f"the column {name!r} must hold one value, for the address")
            return text

        written = self.pattern or value_of("url")
        if self.pattern and not self.is_literal:
            written = _COLUMN.sub(lambda found: quote(value_of(found[1]), safe=""), written)
        has_login = "@" in written and urls.has_login(written)
        is_whole = written.lower().startswith(urls.WEB_SCHEMES) and not has_login
        if not (is_whole and (url := urls.resolve_route(written, written))):
            raise ValueError(f"{written[:200]!r} is no web address, such as https://example.org/a")
        return url


class Table:
    """Rows that wait on the disk, since what a column is shows only at their end."""

    def __init__(self, addresses: Addresses, longest_url: int, largest_row: int) -> None:
        self.addresses, self._limits = addresses, (longest_url, largest_row)
        self.places: dict[str, str] = {}  # of the rows, by address
        self.names: dict[str, str] = {}  # of the columns, by key
        self.columns: dict[str, Column] = {}
        self._surveys: dict[str, Survey] = {}
        self._waiting = tempfile.TemporaryFile()  # noqa: SIM115

    def close(self) -> None:
        self._waiting.close()

    def read(self, rows: Iterable[Row]) -> None:
        for place, row in rows:
            try:
                if not isinstance(row, Mapping):
                    raise ValueError("the row is no object with columns")
                if cells := columns.cells_of(row, self.names):
                    self._add(place, cells)
            except UnicodeEncodeError:
                cure = "save the file as UTF-8, or give --encoding, such as cp1252"
                raise bad_row(place, "the text is not UTF-8", cure) from None
            except ValueError as error:
                raise bad_row(place, str(error)) from None

    def _add(self, place: str, cells: Cells) -> None:
        size = sum([len(str(value).encode()) for own in cells.values() for value in own])
        url, (longest_url, largest_row) = self.addresses.of(cells), self._limits
        if url in self.places:
            raise bad_row(
                f"{self.places[url]} and {place}", f"both have the address {url}", "keep one"
            )
        if len(url) > longest_url:
            raise ValueError(f"the address is longer than MaxUrlLength, {longest_url:,}")
        if size > largest_row:
            raise ValueError(f"the row is larger than MaxDocSize, {largest_row:,} bytes")
        if len(self.names) > columns.MOST_COLUMNS:
            raise ValueError(f"there are more than {columns.MOST_COLUMNS:,} columns")
        self.places[url] = place
        for key, own in cells.items():
            survey = self._surveys.get(key) or self._surveys.setdefault(key, Survey(key))
            for value in own:
                survey.note(value, place)
        packed = marshal.dumps(cells)
        self._waiting.write(len(packed).to_bytes(4) + packed)

    def check_named(self, names: Iterable[str]) -> None:
        """A column that is misspelt in --skip would be published."""
        for name in names:
            if self.places and not self.keys_under([name]):
                raise lacks_column(name, self.names.values())

    def keys_under(self, names: Iterable[str]) -> list[str]:
        """Return the keys of these columns, and of those that are nested in them."""
        wanted = set(map(key_of, names)) - {""}
        return [
            key
            for key, name in self.names.items()
            if any(key_of(name[: dot.start()]) in wanted for dot in re.finditer(r"\.|$", name))
        ]

    def decide(self, choices: Choices, usual_mark: str) -> None:
        if columns.READERS in map(
            columns.plain_name, (*choices.skip, *choices.text, choices.title)
        ):
            raise UsageError("the column `readers` says who may find a row", "leave it at that")
        surveys = {key: self._surveys.get(key) or Survey(key) for key in self.names}
        self.columns = columns.decide(surveys, self.names, choices, usual_mark)
        if "url" in self.columns and self.addresses.pattern:
            self.columns["url"].role = columns.SKIPPED

    def files(self) -> Iterator[Original]:
        self._waiting.seek(0)
        for url in self.places:
            cells = marshal.loads(self._waiting.read(int.from_bytes(self._waiting.read(4))))
            yield Original(url, _as_json(self._record_of(cells)).encode(), record.RECORD_TYPE)

    def _record_of(self, cells: Cells) -> dict[str, Any]:
        """Return what `extract/record.py` reads."""
        found: dict[str, Any] = {"fields": {}, columns.TEXT: []}
        for key, own in cells.items():
            column = self.columns[key]
            if column.role == columns.NUMBER:
                found["fields"][column.field] = _numbers(own, column.way)
                if column.field == fields.PRICE and (sign := str(own[0]).strip("0123456789.,")):
                    found[fields.CURRENCY] = money.currency_in(sign)
            elif column.role in (columns.DATE, columns.DATES):
                dates = filter(
                    None, (values.reading(values.dates_in(str(one)), column.way) for one in own)
                )
                (found["fields"] if column.field else found)[column.field or column.role] = [*dates]
            elif column.role == columns.FIELD:
                found["fields"][column.field] = list(map(as_text, own))
            elif column.role not in (columns.SKIPPED, columns.ADDRESS):
                found.setdefault(column.role, []).extend(map(as_text, own))
        return found


def _numbers(cells: list[str | float], mark: str) -> list[float]:
    read = (
        values.reading(values.numbers_in(own), mark) if isinstance(own, str) else own
        for own in cells
    )
    return [number for number in read if number is not None]
