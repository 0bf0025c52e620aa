"""Writes one file of a generation, which is not published yet."""

import json
import sqlite3
from array import array
from collections import Counter, defaultdict
from collections.abc import Iterator
from typing import Any

from searchkit.index.documents import COLUMNS
from searchkit.index.schema import POSITIONAL
from searchkit.index.sqlite import postings, schema
from searchkit.index.sqlite.batches import Affixes, Batch
from searchkit.storage import migrations, versions

# Lists wait in memory up to about this many bytes, so that a long one is written in few pieces.
BUFFER_BYTES = 128 << 20
BYTES_PER_LIST = 190
# The columns whose values are counted, for the summary.
TALLIED = ("language", "type", "host")


class Draft:
    def __init__(self, path: str, first: int, tallies: dict[str, dict[str, int]]) -> None:
        """`first` is the id of its first document, and `tallies` are those of the files before."""
        self.connection = sqlite3.connect(path, isolation_level=None)
        # The file is thrown away after any failure, and synced before it is published.
        for pragma in ("journal_mode = OFF", "synchronous = OFF", "cache_size = -32000"):
            self.connection.execute(f"PRAGMA {pragma}")
        self.connection.execute("PRAGMA page_size = 16384")  # parts leave less of it unused
        migrations.migrate(self.connection, path, schema.search, versions.SEARCH)
        self.connection.execute("INSERT INTO matches (matches, rank) VALUES ('hashsize', 24000000)")
        self.connection.execute("BEGIN")
        self._tallies = {column: Counter(tallies.get(column, {})) for column in TALLIED}
        self._first = self._end = first  # of the documents whose lists are waiting
        self._lists: defaultdict[Affixes, defaultdict[str, bytearray]]
        self._lists = defaultdict(lambda: defaultdict(bytearray))
        self._numbers: list[tuple[str, float, int]] = []
        self._buffered = 0

    def __enter__(self) -> "Draft":
        return self

    def __exit__(self, *_: object) -> None:
        self.connection.close()

    def add(self, batch: Batch) -> None:
        """Add documents whose ids follow those that it has."""
        self._insert("documents", COLUMNS, batch.documents)
        self._insert("parts", ["id", "data"], batch.parts)
        self._insert("matches", ["rowid", *POSITIONAL], batch.positions)
        for column, tally in self._tallies.items():
            tally.update(row[COLUMNS.index(column)] for row in batch.documents)
        for affixes, added in batch.lists.items():
            by_term = self._lists[affixes]
            for term, entries in added.items():
                by_term[term] += entries
            self._buffered += sum(map(len, added.values()))
        self._numbers += batch.numbers
        self._end += len(batch.documents)
        count = sum(map(len, self._lists.values())) + len(self._numbers)
        if self._buffered + count * BYTES_PER_LIST > BUFFER_BYTES:
            self._flush()

    def _insert(self, table: str, columns: list[str], rows: Any) -> None:
        places = ", ".join("?" * len(columns))
        statement = f"INSERT INTO {table} ({', '.join(columns)}) VALUES ({places})"
        self.connection.executemany(statement, rows)

    def _flush(self) -> None:
        self.connection.executemany("INSERT INTO postings VALUES (?, ?, ?, ?)", self._pieces())
        self._numbers.clear()
        self._first, self._buffered = self._end, 0

    def _pieces(self) -> Iterator[tuple[str, int, int, bytes | bytearray]]:
        first, end, waiting = self._first, self._end, {}
        while self._lists:
            (before, after), by_term = self._lists.popitem()
            waiting.update({before + term + after: own for term, own in by_term.items()})
        for key in sorted(waiting):
            yield key, first, *postings.encode(waiting.pop(key), first, end)
        for field in sorted({field for field, _, _ in self._numbers}):
            own = sorted((value, -number) for name, value, number in self._numbers if name == field)
            values, documents = array("d", (v for v, _ in own)), array("I", (-n for _, n in own))
            yield postings.value_key(field), first, len(own), values.tobytes() + documents.tobytes()

    def counts_by(self, column: str) -> dict[str, int]:
        return dict(sorted((+self._tallies[column]).items(), key=lambda pair: (-pair[1], pair[0])))

    def finish(self, summary: dict[str, Any], **meta: str | bytes | int) -> None:
        # This comes first, so that the postings fill the pages that it frees.
        self.connection.execute("INSERT INTO matches (matches) VALUES ('optimize')")
        self._flush()
        tallies = json.dumps({column: self.counts_by(column) for column in TALLIED})
        rows = (meta | {"summary": json.dumps(summary), "tallies": tallies}).items()
        self._insert("meta", ["key", "value"], rows)
        self.connection.execute("COMMIT")
