"""Writes one file of a generation, which is not published yet: see `segment.py`."""

import json
import os
import sqlite3
import tempfile
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, closing
from dataclasses import dataclass, field
from typing import Any

from searchkit.core.buffers import pack_rising, sealed
from searchkit.core.merging import Merger
from searchkit.index import keys
from searchkit.index.build.analysing import analyse, take_run, worker_inverter
from searchkit.index.feed import NewDocument
from searchkit.index.sqlite import segment
from searchkit.storage import formats

# The columns whose values are counted, for the summary.
TALLIED = ("language", "type", "host")


@dataclass
class Batch:
    """What a worker makes of some documents."""

    blocks: list[tuple[int, bytes]] = field(default_factory=list)  # sealed
    tallied: list[list[str]] = field(default_factory=list)  # for each document
    run: list[bytes] = field(default_factory=list)


def batch_of(documents: list[NewDocument]) -> Batch:
    batch, inverter = Batch(), worker_inverter()
    for new in documents:
        page = analyse(new)
        header = page.header
        for name, values in (*page.keywords.items(), (keys.ADDRESS, [header.url])):
            if values:
                inverter.add_keywords(keys.value_key(name), values)
        for name, number in page.numbers:
            inverter.add_keywords(keys.value_key(name), [keys.sortable(number)])
        inverter.end()
        row = json.dumps(header.row()[1:], ensure_ascii=False, separators=(",", ":"))
        parts = [row.encode(errors="replace"), *page.parts]
        batch.blocks += _sealed(enumerate(parts, header.id << segment.PART_BITS))
        batch.tallied.append([vars(header)[column] for column in TALLIED])
    batch.run = take_run()
    return batch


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
            self.connection = stack.enter_context(closing(sqlite3.connect(path)))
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
        self.connection.executemany("INSERT INTO blocks VALUES (?, ?)", blocks)

    def add(self, batch: Batch) -> None:
        """Add documents whose ids follow those that it has. Their lists wait on the disk."""
        self._insert(batch.blocks)
        for tally, values in zip(
            self._tallies.values(), zip(*batch.tallied, strict=True), strict=True
        ):
            tally.update(values)
        self._runs.append(self._spilled(self._spill.tell(), list(map(len, batch.run))))
        self._spill.writelines(batch.run)

    def _spilled(self, start: int, sizes: list[int]) -> Iterator[bytes]:
        for size in sizes:
            yield os.pread(self._spill.fileno(), size, start)
            start += size

    def counts_by(self, column: str) -> dict[str, int]:
        return dict(sorted((+self._tallies[column]).items(), key=lambda pair: (-pair[1], pair[0])))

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
