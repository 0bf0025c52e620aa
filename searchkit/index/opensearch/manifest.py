"""Keeps a local manifest of each build in the cluster, from which `index` tells what to send.

A page is entered before it is sent, but gets its version only when the cluster has taken it. So
whatever stops a run, the next one sends or deletes the page again.
"""

import json
import sqlite3
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, NamedTuple

from searchkit.layout import IndexFolder
from searchkit.storage import databases, formats
from searchkit.storage.packing import unpack

_TABLES = """
    CREATE TABLE meta (key TEXT PRIMARY KEY, value TEXT NOT NULL);
    CREATE TABLE documents (
        id INTEGER PRIMARY KEY,
        url TEXT NOT NULL UNIQUE,
        version TEXT NOT NULL,  -- empty while it is in doubt what the cluster holds
        host TEXT NOT NULL,
        language TEXT NOT NULL,
        type TEXT NOT NULL,
        popularity INTEGER NOT NULL
    );
    CREATE INDEX doubted ON documents (id) WHERE version = '';
    CREATE TABLE vocabularies (id INTEGER PRIMARY KEY, words BLOB NOT NULL);
    CREATE TABLE words (
        word TEXT PRIMARY KEY, documents INTEGER NOT NULL, unsent INTEGER NOT NULL
    ) WITHOUT ROWID;
    CREATE INDEX unsent ON words (word) WHERE unsent
"""
_SCHEMA = formats.Schema("manifest", formats.MANIFEST, _TABLES)

AT_ONCE = 10_000


class ManifestRow(NamedTuple):
    url: str
    host: str
    language: str
    type: str
    popularity: int
    words: bytes  # packed, with spaces between
    version: str


def path_of(folder: IndexFolder, build: str) -> Path:
    return Path(folder.manifests, build + ".db")


class Manifest:
    """The pages and word counts of one build. A page with no version is "in doubt"."""

    def __init__(self, folder: IndexFolder, build: str) -> None:
        self.build = build
        self.path = path_of(folder, build)
        databases.create_empty(str(self.path), 0o600)
        self.connection = sqlite3.connect(self.path, isolation_level=None)
        try:
            self.connection.execute("PRAGMA cache_size = -48000")
            self.connection.execute("PRAGMA secure_delete = ON")
            formats.prepare(self.connection, str(self.path), _SCHEMA)
        except BaseException:
            self.close()
            raise

    def close(self) -> None:
        self.connection.close()

    @contextmanager
    def _writing(self) -> Iterator[sqlite3.Connection]:
        self.connection.execute("BEGIN")
        with self.connection:
            yield self.connection

    def get(self, key: str) -> Any:
        row = self.connection.execute("SELECT value FROM meta WHERE key = ?", [key]).fetchone()
        return json.loads(row[0]) if row else None

    def set(self, **values: object) -> None:
        with self._writing() as db:
            rows = ((key, json.dumps(value)) for key, value in values.items())
            db.executemany("INSERT OR REPLACE INTO meta VALUES (?, ?)", rows)

    def count(self) -> int:
        return int(self.connection.execute("SELECT count(*) FROM documents").fetchone()[0])

    def count_doubted(self) -> int:
        query = "SELECT count(*) FROM documents WHERE version = ''"
        return int(self.connection.execute(query).fetchone()[0])

    def counts_by(self, column: str) -> dict[str, int]:
        query = f"SELECT {column}, count(*) FROM documents GROUP BY 1 ORDER BY 2 DESC, 1"
        return dict(self.connection.execute(query))

    def popularity_of(self, url: str) -> int:
        query = "SELECT max(popularity) FROM documents WHERE url = ?"
        return int(self.connection.execute(query, [url]).fetchone()[0] or 0)

    def doubt(self, ids: Iterable[int]) -> None:
        """Clear these pages' versions, so that each is sent again or deleted."""
        with self._writing() as db:
            db.executemany("UPDATE documents SET version = '' WHERE id = ?", zip(ids))

    def enter(self, pages: list[ManifestRow], words: Counter[str]) -> None:
        """Record pages, still in doubt, that are about to be sent, and count their words."""
        with self._writing() as db:
            self._strike([row.url for row in pages], words)
            rows = [row[:5] for row in pages]
            db.executemany("INSERT INTO documents VALUES (NULL, ?, '', ?, ?, ?, ?)", rows)
            db.executemany(
                "INSERT INTO vocabularies SELECT id, ? FROM documents WHERE url = ?",
                [(row.words, row.url) for row in pages],
            )

    def confirm(self, pages: list[ManifestRow]) -> None:
        """Record the versions of pages that the cluster has taken."""
        with self._writing() as db:
            rows = [(row.version, row.url) for row in pages]
            db.executemany("UPDATE documents SET version = ? WHERE url = ?", rows)

    def doubted(self) -> list[str]:
        """Return a batch of URLs in doubt. Once all pages are sent, these must be deleted."""
        query = "SELECT url FROM documents WHERE version = '' LIMIT ?"
        return [row[0] for row in self.connection.execute(query, [AT_ONCE])]

    def strike(self, addresses: list[str]) -> None:
        """Forget these pages, and subtract their words from the counts."""
        with self._writing():
            self._strike(addresses, Counter())

    def _strike(self, addresses: list[str], added: Counter[str]) -> None:
        db, changes = self.connection, added.copy()
        for url in addresses:
            query = "SELECT id, words FROM documents JOIN vocabularies USING (id) WHERE url = ?"
            for number, words in db.execute(query, [url]).fetchall():
                changes.subtract(unpack(words).decode().split())
                db.execute("DELETE FROM documents WHERE id = ?", [number])
                db.execute("DELETE FROM vocabularies WHERE id = ?", [number])
        db.executemany(
            "INSERT INTO words VALUES (?, ?, 1) "
            "ON CONFLICT DO UPDATE SET documents = documents + excluded.documents, unsent = 1",
            sorted(pair for pair in changes.items() if pair[1]),
        )

    def unsent_words(self) -> list[tuple[str, int]]:
        """Return a batch of the words whose counts have yet to be sent, with those counts."""
        query = "SELECT word, documents FROM words INDEXED BY unsent WHERE unsent LIMIT ?"
        return self.connection.execute(query, [AT_ONCE]).fetchall()

    def confirm_words(self, words: list[tuple[str, int]]) -> None:
        with self._writing() as db:
            db.executemany("UPDATE words SET unsent = 0 WHERE word = ? AND documents = ?", words)
            db.executemany("DELETE FROM words WHERE word = ?", [(w,) for w, n in words if n <= 0])
