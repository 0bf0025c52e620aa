"""Checks all the rows that are handed over, and sets aside those that are not public.

It takes them a chunk at a time and column by column, since a step for each cell is too slow.
"""

import tempfile
from array import array
from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from functools import lru_cache
from itertools import chain, compress, filterfalse, groupby, islice, repeat
from typing import Any, NamedTuple

from msgspec import msgpack
from xxhash import xxh3_64_digest

from searchkit.core.row_sets import AddressMap, AddressSet
from searchkit.extract.html.metadata import readers_in
from searchkit.extract.rows import privacy, titles
from searchkit.extract.rows.addresses import Pattern, pattern_for
from searchkit.extract.rows.cells import (
    READERS,
    BadRow,
    Cell,
    Cells,
    Columns,
    Flattener,
    as_text,
    bad_row,
    cells_in,
    columns_of,
    key_of,
    lacks_column,
    not_utf_8,
    readers_of,
    texts_of,
    too_large,
)
from searchkit.extract.rows.columns import outer_names
from searchkit.extract.rows.files import CHUNK_ROWS, RawChunk
from searchkit.extract.rows.shops import Shop, shop_of
from searchkit.extract.rows.survey import Survey
from searchkit.extract.rows.variants import Products
from searchkit.workers import in_groups

_ONE_ADDRESS = "keep one, or give --group COLUMN if they are variants"


class Limits(NamedTuple):
    longest_url: int
    largest_row: int


class Shaping(NamedTuple):
    """What must be known of the columns before the rows are read. They go by their keys."""

    typed: Collection[str]  # those that have been numbers or dates
    prices: Collection[str]
    skipped: Collection[str]
    templates: Collection[str]  # of titles
    group: str = ""  # the name of the column that variants share


class HiddenRow(NamedTuple):
    """A row that is not public. Its readers are to hold once it is."""

    cause: str
    readers: list[str]


@lru_cache(1024)  # so that like rows share one
def _hidden_row(cause: str, readers: str | None) -> HiddenRow:
    return HiddenRow(cause, readers_in(readers or ""))


class Chunk(NamedTuple):
    places: list[str]  # where each row stands, such as `line 7`
    columns: Columns

    def cells_at(self, at: int) -> Cells:
        return cells_in(self.columns, [column[at] for column in self.columns.values()])

    def column(self, key: str) -> Iterable[Cell]:
        return self.columns.get(key) or repeat("", len(self.places))


def _chunk_of(row: int) -> int:
    return row // CHUNK_ROWS


class _Spill:
    """A list of plain values that is kept in a temporary file."""

    def __init__(self) -> None:
        self.file = tempfile.TemporaryFile()  # noqa: SIM115
        self.starts = [0]

    def append(self, value: Any) -> None:
        self.starts.append(self.starts[-1] + self.file.write(msgpack.encode(value)))

    def __getitem__(self, number: int) -> Any:
        """Nothing may be appended after this."""
        start, end = self.starts[number : number + 2]
        self.file.seek(start)
        return msgpack.decode(self.file.read(end - start))

    def __iter__(self) -> Iterator[Any]:
        return map(self.__getitem__, range(len(self.starts) - 1))


class Table:
    """Rows that wait on the disk, since what a column is shows only at their end.

    A row's number is CHUNK_ROWS times that of its chunk, plus its place there.
    """

    def __init__(
        self, patterns: Sequence[Pattern], limits: Limits, shaping: Shaping, all_rows: bool
    ) -> None:
        self._patterns, self._limits = patterns, limits
        self._shaping, self._all_rows = shaping, all_rows
        self._forget_rows()
        self.causes: Counter[str] = Counter()  # how many rows each of these reasons leaves out
        self.naming_readers = 0  # how many public rows do
        self.last = ""  # the address of the last row that has one
        self._flattener = Flattener(privacy.is_hidden)
        self.names = self._flattener.names  # of the columns, by key
        self.surveys: dict[str, Survey] = {}
        self.shop: Shop | None = None
        self.products: Products | None = None  # if its rows are grouped
        self._chunks = _Spill()
        self._addresses = _Spill()  # by chunk; empty for a row that has none
        self._loaded = (-1, Chunk([], {}))

    def _forget_rows(self) -> None:
        """Start with no rows, or give their memory back."""
        self.public = AddressSet()
        self.left_out = self.public.relative()  # the addresses of the other rows
        self._numbers = AddressMap(self.public, array("I"))  # of their rows
        self._hidden = AddressMap(self.public, list[HiddenRow]())

    def close(self) -> None:
        self._forget_rows()
        self._chunks.file.close()
        self._addresses.file.close()

    def read(self, chunks: Iterable[RawChunk], is_delimited: bool) -> None:
        waiting = _Spill()
        with waiting.file:
            for chunk in self._grouped(self._flattened(chunks, is_delimited)):
                waiting.append(self._take(self._with_titles(chunk)))
            self._note_columns()
            for number, (columns, causes) in enumerate(waiting):
                self._give_addresses(number, Chunk([], columns), causes)
        self.left_out = self._hidden.addresses - self.public  # an earlier draft may have had it

    def _flattened(self, chunks: Iterable[RawChunk], is_delimited: bool) -> Iterator[Chunk]:
        for places, raw in chunks:
            try:
                chunk = _without_blanks(Chunk(places, self._flattener.flatten(raw, is_delimited)))
            except BadRow as error:
                raise bad_row(places[error.at], error.cause) from None
            if chunk.places:
                yield chunk

    def _grouped(self, chunks: Iterator[Chunk]) -> Iterator[Chunk]:
        chunks, group = chain(list(islice(chunks, 1)), chunks), self._shaping.group
        self.shop = shop_of(self.names.values())
        if not (self.shop or group):
            yield from chunks
            return
        products = self.products = Products(
            self.shop,
            key_of(group),
            self._shaping.skipped,
            self._why_hidden,
            self._flattener.note_name,
        )
        rows = ((place, c.cells_at(at)) for c in chunks for at, place in enumerate(c.places))
        for some in in_groups(products.of(rows), CHUNK_ROWS):
            if group and key_of(group) not in self.names:
                raise lacks_column(group, self.names.values())
            yield Chunk([place for place, _ in some], columns_of([cells for _, cells in some]))
        self.causes += products.causes

    def _why_hidden(self, cells: Cells) -> str:
        return "" if self._all_rows else why_not_public(cells, self.names, self.shop)

    def _with_titles(self, chunk: Chunk) -> Chunk:
        for template in (*self._shaping.templates, *titles.of_people(self.names.values())):
            if column := titles.column_by(template, chunk.columns, self._shaping.skipped):
                chunk.columns[self._flattener.note_name(template)] = column
        return chunk

    def _note_columns(self) -> None:
        typed, prices = self._shaping.typed, self._shaping.prices
        for key in [key for key in self.names if key not in self.surveys]:
            self.surveys[key] = Survey(self.names[key], key in typed, key in prices)
            self.surveys[key].is_grouped = bool(self.products)

    def _take(self, chunk: Chunk) -> tuple[Columns, list[str]]:
        """Survey and store a chunk. Return what its addresses need, and why rows are hidden."""
        self._note_columns()
        self._check_sizes(chunk)
        causes = self._causes_in(chunk)
        shown = [not cause for cause in causes]
        places = list(compress(chunk.places, shown))
        for key, column in chunk.columns.items():
            self.surveys[key].note(list(compress(column, shown)), places)
        self._chunks.append(tuple(chunk))
        keys = {READERS, *(key for pattern in self._patterns for key in pattern.keys)}
        needed = {key: chunk.columns[key] for key in keys & chunk.columns.keys()}
        for key in needed.keys() - {READERS} if self.products else ():  # the first variant's
            needed[key] = [cell if isinstance(cell, str) else cell[:1] for cell in needed[key]]
        return needed, causes

    def _check_sizes(self, chunk: Chunk) -> None:
        texts = list(map(texts_of, chunk.columns.values()))
        largest = self._limits.largest_row
        try:
            beyond_ascii = map(str.encode, filterfalse(str.isascii, chain.from_iterable(texts)))
            if sum(map(len, chain(beyond_ascii, *texts))) <= largest:
                return
        except UnicodeEncodeError:
            pass  # the row is found below
        for place, row in zip(chunk.places, zip(*texts, strict=True), strict=True):
            try:
                if len("".join(row).encode()) > largest:
                    raise too_large(place, largest)
            except UnicodeEncodeError:
                raise not_utf_8(place) from None

    def _causes_in(self, chunk: Chunk) -> list[str]:
        """Return why each row is not public, or nothing if it does not say so."""
        states = set() if self._all_rows else self.state_keys()
        columns = {key: column for key, column in chunk.columns.items() if key in states}
        if not columns:
            return [""] * len(chunk.places)
        said = list(zip(*map(texts_of, columns.values()), strict=True))
        examples = dict(zip(said, zip(*columns.values(), strict=True), strict=True))
        causes = {
            texts: why_not_public(cells_in(columns, row), self.names, self.shop)
            for texts, row in examples.items()
        }
        return list(map(causes.__getitem__, said))

    def _give_addresses(self, number: int, chunk: Chunk, causes: list[str]) -> None:
        """A row's address may depend on the rows that follow it."""
        first, addresses = number * CHUNK_ROWS, self._addresses_in(chunk, len(causes))
        readers = chunk.columns.get(READERS)
        self._addresses.append([url if isinstance(url, str) else "" for url in addresses])
        for at, (url, cause) in enumerate(zip(addresses, causes, strict=True)):
            if cause:
                self.causes[cause] += 1
                if isinstance(url, str):  # a draft need not have an address yet
                    self.last = url
                    self._hidden[url] = _hidden_row(cause, readers_of(chunk.cells_at(at)))
                    if url not in self._numbers.addresses:
                        self._numbers[url] = first + at
            elif not isinstance(url, str):
                raise bad_row(self._place_of(first + at), str(url))
            elif url in self.public:
                places = f"{self.place_at(url)} and {self._place_of(first + at)}"
                raise bad_row(places, f"both have the address {url}", _ONE_ADDRESS)
            else:
                self.public.add(url)
                self.last, self._numbers[url] = url, first + at
                if readers and readers[at]:
                    self.naming_readers += 1

    def _addresses_in(self, chunk: Chunk, count: int) -> list[str | ValueError]:
        longest, first = self._limits.longest_url, self._patterns[0]
        if not any(set(pattern.keys) <= chunk.columns.keys() for pattern in self._patterns[1:]):
            columns = [chunk.columns.get(key) or [""] * count for key in first.keys]
            if len(columns) == 1 and (plain := first.plain_addresses(columns[0], longest)):
                return [*plain]
            rows = zip(*columns, strict=True) if columns else repeat((), count)
            return [first.address_of(row, self.surveys, longest) for row in rows]
        addresses: list[str | ValueError] = []
        for cells in map(chunk.cells_at, range(count)):
            try:
                pattern = pattern_for(cells, self._patterns)
                row = [cells.get(key, "") for key in pattern.keys]
                addresses.append(pattern.address_of(row, self.surveys, longest))
            except ValueError as error:
                addresses.append(error)
        return addresses

    def _chunk(self, number: int) -> Chunk:
        if self._loaded[0] != number:
            self._loaded = (number, Chunk(*self._chunks[number]))
        return self._loaded[1]

    def _place_of(self, number: int) -> str:
        return self._chunk(number // CHUNK_ROWS).places[number % CHUNK_ROWS]

    def place_at(self, url: str) -> str:
        return self._place_of(self._numbers[url])

    def cells_at(self, url: str) -> Cells:
        """It is quickest to ask for rows in their order."""
        number = self._numbers[url]
        return self._chunk(number // CHUNK_ROWS).cells_at(number % CHUNK_ROWS)

    def chunks_with(self, addresses: list[str]) -> list[Columns]:
        """Return some public rows, in order, as columns. That is the quickest form to hand over."""
        found = []
        for chunk, numbers in groupby(map(self._numbers.__getitem__, addresses), _chunk_of):
            places = [number % CHUNK_ROWS for number in numbers]
            columns = self._chunk(chunk).columns.items()
            found.append({key: [column[at] for at in places] for key, column in columns})
        return found

    def fingerprints(self, keys: Sequence[str]) -> Iterator[tuple[str, bytes]]:
        """Yield each row's address, with a hash of that and of its cells in these columns.

        Each chunk is at hand while its rows are yielded. A row that is not public has another hash.
        """
        for number, addresses in enumerate(self._addresses):
            chunk = self._chunk(number)
            texts = (texts_of(list(chunk.column(key))) for key in keys)
            rows = map("\0".join, zip(addresses, *texts, strict=True))
            if not self.causes:  # every row is public, and has an address of its own
                yield from zip(addresses, map(xxh3_64_digest, map(str.encode, rows)), strict=True)
                continue
            for at, (url, row) in enumerate(zip(addresses, rows, strict=True), number * CHUNK_ROWS):
                if url and self._numbers[url] == at:
                    yield url, xxh3_64_digest((row if url in self.public else "\0" + row).encode())

    def hidden_rows(self) -> Iterator[tuple[str, HiddenRow]]:
        return ((url, self._hidden[url]) for url in self.left_out)

    @property
    def usual_size(self) -> int:
        """Roughly how many bytes a row has."""
        return self._chunks.starts[-1] // max(len(self.public) + self.causes.total(), 1)

    def keys_under(self, names: Iterable[str]) -> list[str]:
        """Return the keys of these columns, and of those that are nested in them."""
        return keys_under(names, self.names)

    def as_left_out(self, url: str) -> HiddenRow | None:
        """Judge a row that was taken with `all_rows`."""
        cells = self.cells_at(url)
        cause = why_not_public(cells, self.names, self.shop)
        return _hidden_row(cause, readers_of(cells)) if cause else None

    def state_keys(self) -> set[str]:
        """Return the keys of the columns that can say that a row is not public."""
        public = self.shop.public if self.shop else {}
        return {
            key for key, name in self.names.items() if key in public or privacy.hiding_test(name)
        }


def _without_blanks(chunk: Chunk) -> Chunk:
    filled = list(map(any, zip(*chunk.columns.values(), strict=True)))
    if filled and all(filled):
        return chunk
    columns = {key: list(compress(column, filled)) for key, column in chunk.columns.items()}
    return Chunk(list(compress(chunk.places, filled)), columns)


def keys_under(wanted: Iterable[str], names: Mapping[str, str]) -> list[str]:
    """Return the keys of those `names` that are wanted, or are nested in one that is."""
    keys = set(map(key_of, wanted)) - {""}
    return [key for key, name in names.items() if keys & set(map(key_of, outer_names(name)))]


def why_not_public(cells: Cells, names: Mapping[str, str], shop: Shop | None) -> str:
    """Return the cell by which a row says that it is not public, such as `status is draft`."""
    for key, cell in cells.items():
        hides, public = privacy.hiding_test(names[key]), shop.public.get(key) if shop else None
        for value in map(as_text, cell) if hides or public else ():
            said = privacy.as_said(value)
            if said not in public if public else hides and hides(said):
                is_word = len(value) < 30 and not privacy.internal_by_name(names[key])
                is_date = value[:1].isdigit() and len(value) > 3
                return f"{names[key]} is {value if is_word and not is_date else 'set'}"
    return ""
