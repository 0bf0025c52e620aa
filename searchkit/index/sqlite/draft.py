"""Writes one file of a generation, which is not published yet: see `segment.py`."""

import json
import os
import sqlite3
import tempfile
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, closing
from operator import attrgetter
from typing import Any, NamedTuple

import msgspec

from searchkit.core.buffers import pack_rising, sealed
from searchkit.core.merging import Merger
from searchkit.index.build.analysing import invert
from searchkit.index.build.entries import new_entries
from searchkit.index.build.site import Order
from searchkit.index.feed import counts_in_summary
from searchkit.index.sqlite import segment
from searchkit.storage import databases, formats
from searchkit.workers import in_groups

# The columns whose values are counted, for the summary.
TALLIED = ("language", "type", "host")
GROUP_BYTES = 40_000  # of packed documents, whose text then fits in the processor's cache
OBJECT_BYTES = 1_500  # that a document takes of that beside its text


class Batch(NamedTuple):
    """What a worker makes of some documents."""

    blocks: list[tuple[int, bytes]]  # sealed
    tallied: Counter[tuple[str, ...]]  # by their columns' values
    run: list[bytes]


def batch_of(orders: list[Order]) -> Batch:
    groups = in_groups(orders, GROUP_BYTES, lambda order: len(order[1].packed) + OBJECT_BYTES)
    run, stored = invert(map(new_entries, groups))
    blocks = []
    for header, parts in stored:
        parts.insert(0, msgspec.json.encode(header.row()[1:]))
        for number, data in enumerate(parts, header.id << segment.PART_BITS):
            blocks.append((number, sealed(number, data)))
    tallied = attrgetter(*TALLIED)
    return Batch(blocks, Counter(tallied(header) for header, _ in stored), run)


def _sealed(blocks: Iterable[tuple[int, bytes]]) -> Iterator[tuple[int, bytes]]:
    return ((number, sealed(number, data)) for number, data in blocks)


class Draft:
    def __init__(self, path: str, first: int, tallies: dict[str, dict[str, int]]) -> None:
        """`first` is its first id, and `tallies` are those of the files before."""
        self.first = first
        self._tallies = {column: Counter(tallies.get(column, {})) for column in TALLIED}
        self._runs: list[Iterator[bytes]] = []
        with ExitStack() as stack:
            self._spill = stack.enter_context(tempfile.TemporaryFile(dir=os.path.dirname(path)))
            self.connection = stack.enter_context(
                closing(sqlite3.connect(databases.file_uri(path), uri=True))
            )
            # The file is thrown away after any failure, and synced before it is published.
            self.connection.executescript(
                f"""
                PRAGMA page_size = 16384;
                PRAGMA journal_mode = OFF;
                PRAGMA synchronous = OFF;
                PRAGMA user_version = {formats.SEARCH};
                CREATE TABLE blocks (id INTEGER PRIMARY KEY, data BLOB NOT NULL);
                """
            )
            self.close = stack.pop_all().close

    def _insert(self, blocks: Iterable[tuple[int, bytes]]) -> None:
        databases.insert_rows(self.connection, "blocks", blocks)

    def add(self, batch: Batch) -> None:
        """Add documents whose ids follow those that it has. Their lists wait on the disk."""
        self._insert(batch.blocks)
        for values, count in batch.tallied.items():
            for tally, value in zip(self._tallies.values(), values, strict=True):
                tally[value] += count
        self._runs.append(self._spilled(self._spill.tell(), list(map(len, batch.run))))
        self._spill.writelines(batch.run)

    def add_run(self, chunks: Iterator[bytes]) -> None:
        self._runs.append(chunks)

    def copy_documents(self, path: str, end: int, but: list[int], extras: dict[int, bytes]) -> None:
        """Copy another file's documents, whose ids are below `end`. Some get another first part."""
        replaced = {(number << segment.PART_BITS) + 1: data for number, data in extras.items()}
        gaps = [
            (number << segment.PART_BITS, number + 1 << segment.PART_BITS) for number in (*but, end)
        ]
        start = max(self.first, 1) << segment.PART_BITS
        self.connection.execute("ATTACH ? AS source", [databases.file_uri(path, "immutable=1")])
        for stop, following in sorted([*gaps, *((number, number + 1) for number in replaced)]):
            statement = "INSERT INTO blocks SELECT * FROM source.blocks WHERE id >= ? AND id < ?"
            self.connection.execute(statement, (start, stop))
            if stop in replaced:
                self._insert(_sealed([(stop, replaced[stop])]))
            start = following

    def _spilled(self, start: int, sizes: list[int]) -> Iterator[bytes]:
        for size in sizes:
            yield os.pread(self._spill.fileno(), size, start)
            start += size

    def counts_by(self, column: str) -> dict[str, int]:
        return dict(sorted((+self._tallies[column]).items(), key=lambda pair: (-pair[1], pair[0])))

    def counts(self) -> dict[str, Any]:
        return counts_in_summary(self.counts_by)

    def finish(
        self,
        summary: dict[str, Any],
        popularity: bytes,
        site: str = "",
        earlier: Iterable[str] = (),
        replaced: Iterable[int] = (),
    ) -> None:
        self._spill.flush()
        merger = Merger(self._runs, (self.first + len(popularity)) << segment.PART_BITS)
        self._insert(_sealed(merger))
        outline = {"summary": summary, "first": self.first, "earlier": list(earlier)}
        tallies = {column: self.counts_by(column) for column in TALLIED}
        described = {
            segment.OUTLINE: json.dumps(outline).encode(),
            segment.ROOT: merger.root(),
            segment.POPULARITY: popularity,
            segment.REPLACED: pack_rising(sorted(replaced)),
            segment.TALLIES: json.dumps(tallies).encode(),
            segment.SITE: site.encode(),
        }
        self._insert(_sealed(described.items()))
        self.connection.commit()
