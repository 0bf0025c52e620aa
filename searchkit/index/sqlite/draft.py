"""Writes a generation that is not published yet."""

import json
import sqlite3
from collections import Counter, defaultdict
from collections.abc import Iterable
from typing import Any

from searchkit.index import analysed
from searchkit.index.documents import COLUMNS
from searchkit.index.postings import Postings
from searchkit.index.sqlite import schema
from searchkit.index.sqlite.batches import Batch, split_entries
from searchkit.storage import migrations, versions

MATCH_COLUMNS = ", ".join(analysed.MATCH_COLUMNS)
# Postings wait in memory up to about this many bytes, so that long lists are written in few pieces.
BUFFER_BYTES = 64 << 20
BYTES_PER_LIST = 180


class Draft:
    def __init__(self, path: str) -> None:
        self.connection = sqlite3.connect(path, isolation_level=None)
        # The file is thrown away after any failure, and synced before it is published.
        for pragma in ("journal_mode = OFF", "synchronous = OFF", "cache_size = -32000"):
            self.connection.execute(f"PRAGMA {pragma}")
        self.tables = migrations.migrate(self.connection, path, schema.search, versions.SEARCH)
        self.connection.execute("INSERT INTO matches (matches, rank) VALUES ('hashsize', 24000000)")
        self.connection.execute("BEGIN")
        self._lists: defaultdict[int, bytearray] = defaultdict(bytearray)
        self._words: Counter[str] = Counter()
        self._buffered = 0

    def __enter__(self) -> "Draft":
        return self

    def __exit__(self, *_: object) -> None:
        self.connection.close()

    def add(self, batch: Batch) -> None:
        """Add documents. Their ids must exceed all in the index, to keep each list sorted."""
        write = self.connection.executemany
        write(f"INSERT INTO documents ({COLUMNS}) VALUES ({_places(10)})", batch.documents)
        write(f"INSERT INTO texts VALUES ({_places(5)})", batch.texts)
        write(f"INSERT INTO matches (rowid, {MATCH_COLUMNS}) VALUES ({_places(10)})", batch.matches)
        lists = self._lists
        for key, entries in batch.postings.items():
            lists[key] += entries
        self._buffered += sum(map(len, batch.postings.values()))
        self._words.update(batch.words)
        if self._buffered + (len(lists) + len(self._words) // 2) * BYTES_PER_LIST > BUFFER_BYTES:
            self._flush()

    def remove(self, batch: Batch) -> None:
        """Remove documents. FTS5 keeps no copy of their terms, so it is given them again."""
        write = self.connection.executemany
        ids = [row[:1] for row in batch.documents]
        write("DELETE FROM documents WHERE id = ?", ids)
        write("DELETE FROM texts WHERE id = ?", ids)
        write(
            f"INSERT INTO matches (matches, rowid, {MATCH_COLUMNS}) "
            f"VALUES ('delete', {_places(10)})",
            batch.matches,
        )
        for key, entries in batch.postings.items():
            query = "SELECT documents, strengths FROM postings WHERE key = ?"
            stored = Postings(*self.connection.execute(query, [key]).fetchone())
            left = stored.without(Postings(*split_entries(entries)).documents.tolist())
            self.connection.execute("DELETE FROM postings WHERE key = ?", [key])
            if left[0]:
                self.connection.execute("INSERT INTO postings VALUES (?, ?, ?)", [key, *left])
        write("UPDATE words SET documents = documents - ?2 WHERE word = ?1", batch.words.items())
        write("DELETE FROM words WHERE word = ? AND documents <= 0", zip(batch.words))

    def stored(self, document: int) -> tuple[Any, ...]:
        """Return a `StoredDocument`'s row, followed by its packed labels."""
        row: tuple[Any, ...] = self.connection.execute(
            f"SELECT {COLUMNS}, terms, layout, text, labels FROM documents JOIN texts USING (id) "
            "WHERE id = ?",
            [document],
        ).fetchone()
        return row

    def _flush(self) -> None:
        self.connection.executemany(
            """
            INSERT INTO postings VALUES (?, ?, ?) ON CONFLICT DO UPDATE SET
                documents = CAST(documents || excluded.documents AS BLOB),
                strengths = CAST(strengths || excluded.strengths AS BLOB)
            """,
            ((key, *split_entries(self._lists[key])) for key in sorted(self._lists)),
        )
        self.connection.executemany(
            "INSERT INTO words VALUES (?, ?) "
            "ON CONFLICT DO UPDATE SET documents = documents + excluded.documents",
            sorted(self._words.items()),
        )
        self._lists.clear()
        self._words.clear()
        self._buffered = 0

    def set_aliases(self, aliases: Iterable[tuple[str, str]]) -> None:
        self.connection.execute("DELETE FROM aliases")
        self.connection.executemany("INSERT INTO aliases VALUES (?, ?)", aliases)

    def counts_by(self, column: str) -> dict[str, int]:
        query = f"SELECT {column}, count(*) FROM documents GROUP BY 1 ORDER BY 2 DESC, 1"
        return dict(self.connection.execute(query))

    def meta(self, key: str) -> Any:
        return self.tables.table("meta").get(key)["value"]

    def set_meta(self, **values: str | bytes) -> None:
        self.connection.executemany("INSERT OR REPLACE INTO meta VALUES (?, ?)", values.items())

    def finish(self, summary: dict[str, Any], compact: bool) -> None:
        if compact:  # first, so that the postings fill the pages that this frees
            self.connection.execute("INSERT INTO matches (matches) VALUES ('optimize')")
        self._flush()
        self.set_meta(summary=json.dumps(summary))
        self.connection.execute("COMMIT")


def _places(count: int) -> str:
    return ", ".join("?" * count)
