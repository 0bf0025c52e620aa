"""Opens crawl.db, and lets one writer in at a time."""

import os
import sqlite3
import threading
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import ExitStack, closing, contextmanager, suppress
from typing import Any

import msgspec

from searchkit.errors import Error, StorageError
from searchkit.layout import IndexFolder, make_folder
from searchkit.storage import databases, formats, locks
from searchkit.storage.databases import LONGEST_WAIT
from searchkit.storage.overlays import PROTECTED, open_overlay
from searchkit.store import changes, schema

Parameters = Sequence[Any] | Mapping[str, Any]
CACHE, LARGE_CACHE = 12_000, 48_000  # kB. A sort may take as much again.
LONG_LOG = 64 << 20  # bytes
# Whether the frontier entry `k` of the source `s` still keeps its page. While a round is
# unfinished, the entries that it has not reached yet stay live.
LIVE_ENTRY = "k.state != 'refused' AND (k.round = s.round OR s.unfinished)"


def as_json(values: list[Any]) -> str:
    return msgspec.json.encode(values).decode()


def damaged_crawl(folder: IndexFolder, fault: str) -> StorageError:
    return StorageError(
        f"{folder.crawl_db} is damaged ({fault})",
        "restore it with `stortool --restore`, or move it away and crawl again",
    )


class CrawlDb:
    """A connection to crawl.db. Write only between `begin` and `commit`, or inside `writing`.

    It serves one thread at a time. That need not be the one that opened it, since any thread may
    continue a generator that holds it.
    """

    def __init__(self, folder: IndexFolder, create: bool = False) -> None:
        self.folder = folder
        is_new = not os.path.exists(folder.crawl_db)
        if is_new and not create:
            raise folder.missing()
        make_folder(folder.path, folder.data)
        self._write_lock = ExitStack()
        with ExitStack() as stack:
            # It holds pages from behind logins, which the web server's user has no need to read.
            databases.create_empty(folder.crawl_db, 0o600)
            uri = databases.file_uri(folder.crawl_db, "mode=rw")
            self.connection = sqlite3.connect(
                uri, timeout=LONGEST_WAIT, isolation_level=None, uri=True, check_same_thread=False
            )
            stack.push(self._write_lock)
            stack.callback(self.connection.close)
            self._prepare()
            if is_new and os.path.exists(folder.overlay_db):
                self._inherit_overlay()
            if is_new and any(map(os.path.lexists, (folder.search_db, folder.manifests))):
                with self.writing():  # any page may be in what a lost crawl.db had published
                    changes.restart(self)
            self.close = stack.pop_all().close

    def _prepare(self) -> None:
        path = self.folder.crawl_db
        try:
            version = formats.check_version(self.connection, path, formats.CRAWL)
            self.execute("PRAGMA synchronous = NORMAL")
            self.execute("PRAGMA secure_delete = ON")
            self.execute("PRAGMA wal_autocheckpoint = 4000")
            if version < formats.CRAWL or self.value("PRAGMA journal_mode") != "wal":
                with self.sole_writer():
                    self.execute("PRAGMA page_size = 16384")  # which only a new file takes
                    self.execute("PRAGMA journal_mode = WAL")
                    formats.prepare(self.connection, path, schema.CRAWL)
            self.execute(f"PRAGMA cache_size = -{CACHE}")  # once the pages' size is known
        except sqlite3.OperationalError:
            raise
        except databases.DAMAGE as error:
            raise damaged_crawl(self.folder, str(error)) from None
        self.connection.row_factory = sqlite3.Row

    def _inherit_overlay(self) -> None:
        """Copy what overlay.db has into a new crawl.db.

        The earlier crawl.db was lost, and a page that it blocked must not come back.
        """
        with closing(open_overlay(self.folder.overlay_db)) as overlay, self.writing():
            self.connection.executemany(
                "INSERT OR IGNORE INTO curation VALUES (?, ?, ?, ?)",
                overlay.execute("SELECT * FROM curation ORDER BY rowid"),
            )
            self.connection.executemany(
                "INSERT OR IGNORE INTO changes VALUES (?, ?, ?, ?, ?, ?)",
                overlay.execute(
                    "SELECT *, iif(kind = ?, ?, ?) FROM changes",
                    [PROTECTED, changes.REINDEX, changes.PURGE],
                ),
            )

    def __enter__(self) -> "CrawlDb":
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def execute(self, statement: str, parameters: Parameters = ()) -> sqlite3.Cursor:
        return self.connection.execute(statement, parameters)

    def among(self, statement: str, values: Iterable[object]) -> sqlite3.Cursor:
        """Run a statement in which each `IN ?` stands for these values."""
        statement = statement.replace("IN ?", "IN (SELECT value FROM json_each(?1))")
        return self.connection.execute(statement, [as_json(list(values))])

    def next_id(self, table: str) -> int:
        """Return the first id that no row of a table has ever had."""
        return 1 + int(self.value("SELECT seq FROM sqlite_sequence WHERE name = ?", [table]) or 0)

    def row(self, query: str, parameters: Parameters = ()) -> sqlite3.Row | None:
        found: sqlite3.Row | None = self.connection.execute(query, parameters).fetchone()
        return found

    def value(self, query: str, parameters: Parameters = ()) -> Any:
        """Return the first column of the first row, or None."""
        found = self.row(query, parameters)
        return found[0] if found else None

    @contextmanager
    def sole_writer(self) -> Iterator[None]:
        """Keep other writers and checkpoints out, also those that follow a commit.

        In SQLite up to 3.51.2 a checkpoint beside another connection's commit can lose that commit.
        """
        with locks.held(self.folder.file(locks.WRITE_LOCK)):
            yield

    def begin(self) -> None:
        if not self.connection.in_transaction:
            self._write_lock.close()  # SQLite itself may have rolled back, as on a full disk
            self._write_lock.enter_context(self.sole_writer())
            self.execute("BEGIN IMMEDIATE")

    def commit(self) -> None:
        self.connection.commit()
        self._write_lock.close()

    def rollback(self) -> None:
        self.connection.rollback()
        self._write_lock.close()

    def checkpoint(self) -> None:
        """Empty the write-ahead log, which may hold erased text, unless a reader is using it."""
        with self.sole_writer():
            self.execute("PRAGMA busy_timeout = 1000")
            self.execute("PRAGMA wal_checkpoint(TRUNCATE)")
            self.execute(f"PRAGMA busy_timeout = {LONGEST_WAIT * 1000}")

    def put_off_checkpoints(self) -> None:
        """Leave the log to `checkpoint_beside`, or to the end of this connection."""
        self.execute("PRAGMA wal_autocheckpoint = 0")

    def has_long_log(self) -> bool:
        log = f"{self.folder.crawl_db}-wal"
        return os.path.exists(log) and os.path.getsize(log) > LONG_LOG

    @contextmanager
    def checkpoint_beside(self) -> Iterator[None]:
        """Empty the log in a thread, while the block only reads."""

        def checkpoint() -> None:
            with suppress(Error, OSError, sqlite3.Error), CrawlDb(self.folder) as other:
                other.checkpoint()  # after a failure the log stays whole

        thread = threading.Thread(target=checkpoint)
        thread.start()
        try:
            yield
        finally:
            thread.join()

    @contextmanager
    def writing(self) -> Iterator[None]:
        try:
            self.begin()
            yield
            self.commit()
        finally:
            self.rollback()

    @contextmanager
    def large_cache(self) -> Iterator[None]:
        """Give a block that stores many pages room for the indexes that it writes all over."""
        self.execute(f"PRAGMA cache_size = -{LARGE_CACHE}")
        try:
            yield
        finally:
            self.execute(f"PRAGMA cache_size = -{CACHE}")

    def has_documents(self) -> bool:
        return bool(self.value("SELECT 1 FROM documents"))

    def setting(self, key: str) -> str:
        """Return a value from the table `meta`, or the empty string."""
        return str(self.value("SELECT value FROM meta WHERE key = ?", [key]) or "")

    def set(self, key: str, value: object) -> None:
        self.execute("INSERT OR REPLACE INTO meta VALUES (?, ?)", [key, str(value)])
