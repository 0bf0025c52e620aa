"""Checks all the rows that are handed over, and sets aside those that are not public."""

import marshal
import tempfile
from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from typing import NamedTuple

from searchkit.extract.format import Original
from searchkit.extract.html.metadata import readers_in
from searchkit.extract.record import KEYWORDS, Entry
from searchkit.records import privacy, record, shops
from searchkit.records.addresses import Pattern, pattern_for
from searchkit.records.cells import MOST_COLUMNS, READERS, Cells, Flattener, as_text, key_of
from searchkit.records.columns import KEPT_OUT, Column, outer_names
from searchkit.records.errors import bad_row, too_large
from searchkit.records.files import Row
from searchkit.records.survey import Survey
from searchkit.text.file_types import RECORD_TYPE


class Limits(NamedTuple):
    longest_url: int
    largest_row: int


class LeftOut(NamedTuple):
    """A row that is not public. Its readers are to hold once it is."""

    cause: str
    readers: list[str]


class _Waiting(NamedTuple):
    """A row whose address and state depend on the rows that follow."""

    place: str
    pattern: Pattern
    parts: list[str] | None  # of its address
    hidden: str  # why it is not public, if it says so
    readers: str | None
    parent: str
    start: int  # in the file where it waits


class Table:
    """Rows that wait on the disk, since what a column is shows only at their end."""

    def __init__(
        self, patterns: Sequence[Pattern], limits: Limits, typed: Collection[str], all_rows: bool
    ) -> None:
        """`typed` are the keys of the columns that have been numbers or dates."""
        self._patterns, self._limits = patterns, limits
        self._typed, self._all_rows = typed, all_rows
        self.places: dict[str, str] = {}  # of the public rows, by address
        self.left_out: dict[str, LeftOut] = {}  # the other rows, by address
        self.causes: Counter[str] = Counter()  # how many rows each of these reasons leaves out
        self.naming_readers = 0  # how many public rows do
        self.last = ""  # the address of the last row that has one
        self._flattener = Flattener(privacy.is_hidden)
        self.names = self._flattener.names  # of the columns, by key
        self.surveys: dict[str, Survey] = {}
        self.shop: shops.Shop | None = None
        self._starts: dict[str, int] = {}
        self._hidden_products: dict[str, str] = {}
        self._file = tempfile.TemporaryFile()  # noqa: SIM115

    def close(self) -> None:
        self._file.close()

    def read(self, rows: Iterable[Row], is_delimited: bool) -> None:
        waiting = []
        for place, row in rows:
            with _naming(place):
                if not isinstance(row, Mapping):
                    raise ValueError("the row is no object with columns")
                cells = self._flattener.cells_of(row, is_delimited)
                self._note_columns()
                if any(cells.values()):
                    waiting.append(self._take(place, cells))
        for found in waiting:
            with _naming(found.place):
                self._give_address(found)
        for url in self.places:  # an earlier draft may have the address of a public row
            self.left_out.pop(url, None)

    def _note_columns(self) -> None:
        if len(self.names) > MOST_COLUMNS:
            raise ValueError(f"there are more than {MOST_COLUMNS:,} columns")
        if len(self.names) > len(self.surveys):
            for key in [key for key in self.names if key not in self.surveys]:
                self.surveys[key] = Survey(self.names[key], key in self._typed)
            self.shop = shops.shop_of(self.names.values())

    def _take(self, place: str, cells: Cells) -> _Waiting:
        size = sum([len(str(value).encode()) for own in cells.values() for value in own])
        if size > self._limits.largest_row:
            raise too_large(place, self._limits.largest_row)
        pattern, parts, parent = pattern_for(cells, self._patterns), None, ""
        hidden = "" if self._all_rows else why_not_public(cells, self.names, self.shop)
        if self.shop:
            self.shop.hide_cells(cells)
            parent = as_text(cells.get(self.shop.parent, [""])[0])
            for key, prefix in self.shop.identities.items() if hidden else ():
                self._hidden_products |= {prefix + as_text(v): hidden for v in cells.get(key, ())}
        try:
            parts = pattern.parts_in(cells)
        except ValueError:  # a draft need not have an address yet
            if not (hidden or parent in self._hidden_products):
                raise
        start = self._file.tell()
        if not hidden:
            for key, own in cells.items():
                for value in own:
                    self.surveys[key].note(value, place)
        packed = marshal.dumps(cells)
        self._file.write(len(packed).to_bytes(4) + packed)
        return _Waiting(place, pattern, parts, hidden, self.readers_of(cells), parent, start)

    def _give_address(self, row: _Waiting) -> None:
        if hidden := row.hidden or self._hidden_products.get(row.parent):
            self.causes[hidden] += 1
            with suppress(ValueError):
                self.last = self._address_of(row)
                self.left_out[self.last] = LeftOut(hidden, readers_in(row.readers or ""))
                self._starts.setdefault(self.last, row.start)
            return
        self.last = url = self._address_of(row)
        self.naming_readers += bool(row.readers)
        if url in self.places:
            places = f"{self.places[url]} and {row.place}"
            raise bad_row(places, f"both have the address {url}", "keep one")
        self.places[url], self._starts[url] = row.place, row.start

    def _address_of(self, row: _Waiting) -> str:
        if row.parts is None:
            raise ValueError("the row has no address")
        named = zip(row.pattern.columns, row.parts, strict=True)
        url = row.pattern.filled({n: self.surveys[key_of(n)].text_of(part) for n, part in named})
        if len(url) > (longest := self._limits.longest_url):
            raise ValueError(f"the address is longer than MaxUrlLength, {longest:,}")
        return url

    def keys_under(self, names: Iterable[str]) -> list[str]:
        """Return the keys of these columns, and of those that are nested in them."""
        return keys_under(names, self.names)

    def cells_at(self, url: str) -> Cells:
        self._file.seek(self._starts[url])
        cells: Cells = marshal.loads(self._file.read(int.from_bytes(self._file.read(4))))
        return cells

    def forget_rows(self) -> None:
        self.places.clear()
        self._starts.clear()

    def readers_of(self, cells: Cells) -> str | None:
        """Return the list of a row's readers, or None if it does not mention them."""
        return " ".join(map(as_text, cells[READERS])) if READERS in cells else None

    def as_left_out(self, url: str) -> LeftOut | None:
        """Judge a row that was taken with `all_rows`."""
        cells = self.cells_at(url)
        cause = why_not_public(cells, self.names, self.shop)
        return LeftOut(cause, readers_in(self.readers_of(cells) or "")) if cause else None

    def state_keys(self) -> set[str]:
        """Return the keys of the columns that can say that a row is not public."""
        public = self.shop.public if self.shop else {}
        return {
            key for key, name in self.names.items() if key in public or privacy.hiding_test(name)
        }

    def entries_of(self, cells: Cells, decided: Mapping[str, Column]) -> list[Entry]:
        return record.entries_of(cells, decided, self.surveys)

    def file_of(self, url: str, cells: Cells, decided: Mapping[str, Column]) -> Original:
        body = record.dumps(self.entries_of(cells, decided))
        return Original(url, body, RECORD_TYPE, row_readers=self.readers_of(cells))

    def file_at(self, url: str, decided: Mapping[str, Column]) -> Original:
        return self.file_of(url, self.cells_at(url), decided)

    def columns_without_value(
        self, url: str, decided: Mapping[str, Column]
    ) -> tuple[list[str], list[str]]:
        """Return the names of a row's columns that are kept out, and of those that are unread."""
        cells = self.cells_at(url)
        odd = (entry.column for entry in self.entries_of(cells, decided) if entry.place == KEYWORDS)
        return [self.names[key] for key in cells if decided[key].role in KEPT_OUT], list(odd)


def keys_under(wanted: Iterable[str], names: Mapping[str, str]) -> list[str]:
    """Return the keys of those `names` that are wanted, or are nested in one that is."""
    keys = set(map(key_of, wanted)) - {""}
    return [key for key, name in names.items() if keys & set(map(key_of, outer_names(name)))]


def why_not_public(cells: Cells, names: Mapping[str, str], shop: shops.Shop | None) -> str:
    """Return the cell by which a row says that it is not public, such as `status is draft`."""
    for key, own in cells.items():
        hides, public = privacy.hiding_test(names[key]), shop.public.get(key) if shop else None
        for value in map(as_text, own) if hides or public else ():
            said = privacy.as_said(value)
            if said not in public if public else hides and hides(said):
                is_word = len(value) < 30 and not privacy.internal_by_name(names[key])
                is_date = value[:1].isdigit() and len(value) > 3
                return f"{names[key]} is {value if is_word and not is_date else 'set'}"
    return ""


@contextmanager
def _naming(place: str) -> Iterator[None]:
    try:
        yield
    except UnicodeEncodeError:
        cure = "save the file as UTF-8, or give --encoding, such as cp1252"
        raise bad_row(place, "the text is not UTF-8", cure) from None
    except ValueError as error:
        raise bad_row(place, str(error)) from None
