"""Opens crawl.db, and keeps its transactions short and fair."""

import os
import sqlite3
from collections.abc import Iterator, Mapping, Sequence
from contextlib import closing, contextmanager
from typing import Any

from searchkit.errors import SearchkitError
from searchkit.layout import IndexFolder, make_folder
from searchkit.store import locks, schemas, versions

Parameters = Sequence[Any] | Mapping[str, Any]
LONGEST_WAIT = 600
# The tables that overlay.db repeats.
CURATED = ("removals", "bonuses", "pins", "commercials")


def damaged_crawl(folder: IndexFolder, fault: str) -> SearchkitError:
    return SearchkitError(
        f"{folder.crawl_db} is damaged ({fault}); restore it with `stortool --restore`, "
        "or move it away and crawl again"
    )


class CrawlDb:
    def __init__(self, folder: IndexFolder, create: bool = False) -> None:
        self.folder = folder
        path = folder.crawl_db
        if not create and not os.path.exists(path):
            raise folder.missing()
        make_folder(folder.path)
        is_new = not os.path.exists(path)
        if is_new:
            # It holds pages from behind logins, which the web server's user has no need to read.
            os.close(os.open(path, os.O_CREAT, 0o600))
        self.connection = sqlite3.connect(
            versions.file_uri(path, "mode=rw"), timeout=LONGEST_WAIT, isolation_level=None, uri=True
        )
        try:
            versions.check_version(self.connection, path, versions.CRAWL)
            with locks.held(folder.file("write.lock")):
                self.connection.execute("PRAGMA journal_mode = WAL")
            self.connection.execute("PRAGMA synchronous = NORMAL")
            self.connection.execute("PRAGMA secure_delete = ON")
            self.connection.execute("PRAGMA cache_size = -48000")
            self.tables = schemas.migrate(self.connection, path, schemas.crawl, versions.CRAWL)
        except sqlite3.DatabaseError as error:
            self.connection.close()
            if isinstance(error, sqlite3.OperationalError):
                raise
            raise damaged_crawl(folder, str(error)) from None
        self.connection.row_factory = sqlite3.Row
        if is_new and os.path.exists(folder.overlay_db):
            self._inherit_overlay()

    def _inherit_overlay(self) -> None:
        """The crawl.db before this one was lost. A page that it blocked must not come back."""
        overlay = versions.open_published(self.folder.overlay_db, versions.OVERLAY)
        with closing(overlay), self.writing():
            for name in CURATED:
                for row in overlay.execute(f"SELECT * FROM {name}"):
                    self.execute(
                        f"INSERT OR IGNORE INTO {name} VALUES ({', '.join('?' * len(row))})", row
                    )

    def __enter__(self) -> "CrawlDb":
        return self

    def __exit__(self, *_: object) -> None:
        self.connection.close()

    def execute(self, statement: str, parameters: Parameters = ()) -> sqlite3.Cursor:
        return self.connection.execute(statement, parameters)

    def row(self, query: str, parameters: Parameters = ()) -> sqlite3.Row | None:
        found: sqlite3.Row | None = self.connection.execute(query, parameters).fetchone()
        return found

    def value(self, query: str, parameters: Parameters = ()) -> Any:
        found = self.row(query, parameters)
        return found[0] if found else None

    def begin(self) -> None:
        """Writers queue at a lock file: SQLite alone would let a busy crawl starve the others."""
        if not self.connection.in_transaction:
            with locks.held(self.folder.file("write.lock")):
                self.connection.execute("BEGIN IMMEDIATE")

    def commit(self) -> None:
        self.connection.commit()

    def checkpoint(self) -> None:
        """Empties the write-ahead log, which may hold erased text, unless a crawl is using it."""
        self.execute("PRAGMA busy_timeout = 1000")
        self.execute("PRAGMA wal_checkpoint(TRUNCATE)")
        self.execute(f"PRAGMA busy_timeout = {LONGEST_WAIT * 1000}")

    @contextmanager
    def writing(self) -> Iterator[None]:
        self.begin()
        with self.connection:
            yield

    def has_documents(self) -> bool:
        return bool(self.value("SELECT 1 FROM documents"))

    def setting(self, key: str) -> str:
        return str(self.value("SELECT value FROM meta WHERE key = ?", [key]) or "")

    def set(self, key: str, value: object) -> None:
        self.execute("INSERT OR REPLACE INTO meta VALUES (?, ?)", [key, str(value)])
