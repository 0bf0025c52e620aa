"""Writes overlay.db, a copy for searches of the curated tables of crawl.db."""

import os
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from typing import TYPE_CHECKING

from searchkit import local_users
from searchkit.config.access import read_access
from searchkit.errors import IndexUnavailable
from searchkit.index import backends
from searchkit.layout import IndexFolder
from searchkit.readers import limits_on, protection_in
from searchkit.storage import databases, formats, locks, small_databases
from searchkit.storage.migrations import Schema
from searchkit.store import protections
from searchkit.store.database import CURATED, CrawlDb

if TYPE_CHECKING:
    from sqlite_utils import Database

overlay = Schema("overlay")


@overlay.migration
def overlay_1(database: "Database") -> None:
    database.table("removals").create({"url": str, "prefix": int, "time": float, "blocked": int})
    database.table("bonuses").create({"url": str, "bonus": int})
    # The column `request` holds the query.
    database.table("pins").create({"key": str, "request": str, "url": str}).create_index(["key"])
    columns = {"key": str, "word": str, "html": str, "price": float, "owner": str}
    database.table("commercials").create(columns).create_index(["key"])


@overlay.migration
def overlay_2(database: "Database") -> None:
    database.table("removals").add_column("serial", int)
    database.table("verdicts").create({"url": str, "verdict": str, "time": float})


@overlay.migration
def overlay_3(database: "Database") -> None:
    columns = {"url": str, "protection": str, "serial": int}
    database.table("protections").create(columns).create_index(["serial"])
    database.execute("ALTER TABLE pins ADD COLUMN contains INTEGER NOT NULL DEFAULT 0")
    for name in ("title", "text"):
        database.execute(f"ALTER TABLE pins ADD COLUMN {name} TEXT NOT NULL DEFAULT ''")
    database.table("synonyms").create({"key": str, "words": str})
    database.table("dismissals").create({"key": str, "query": str})


@overlay.migration
def overlay_4(database: "Database") -> None:
    database.table("columns").create({"records": str, "key": str, "facts": str})


def keep_local_users_out(db: CrawlDb) -> None:
    def has_closed_pages() -> bool:
        access, pages = read_access(db.folder), protections.guarded(db)
        return any(limits_on(url, protection_in(stored), access) for url, stored in pages)

    local_users.keep_out(db.folder, has_closed_pages)


def sync_overlay(db: CrawlDb) -> bool:
    """Bring the overlay up to date. Return True if this changed what searches see."""
    folder = db.folder
    keep_local_users_out(db)
    with locks.held(folder.file("overlay.lock")):
        tables = {
            name: list(map(tuple, db.execute(f"SELECT * FROM {name} ORDER BY rowid")))
            for name in CURATED
        }
        needed = any(tables.values()) or os.path.exists(folder.overlay_db)
        written = needed and small_databases.replace(folder.overlay_db, overlay, tables)
        with backends.open_store(folder) as store:
            return store.show_overlay() or written


@contextmanager
def curated_tables(folder: IndexFolder) -> Iterator[sqlite3.Connection]:
    """Open the curated tables to read them: in crawl.db, or for the web's user in the overlay."""
    if os.access(folder.crawl_db, os.W_OK) or not folder.exists():
        with CrawlDb(folder) as db:
            yield db.connection
        return
    with closing(sqlite3.connect(":memory:", isolation_level=None)) as copy:
        if os.path.exists(folder.overlay_db):
            with closing(databases.open_published(folder.overlay_db, formats.OVERLAY)) as published:
                published.backup(copy)
        overlay.migrate(copy, folder.overlay_db)
        copy.row_factory = sqlite3.Row
        yield copy


class NotShown(IndexUnavailable):
    """A change is stored, but has not reached the searches."""


@contextmanager
def changing(db: CrawlDb) -> Iterator[None]:
    """Run the block as one transaction, then update the overlay, so that searches see it."""
    with db.writing():
        yield
    try:
        sync_overlay(db)
    except IndexUnavailable as error:
        cure = "searches will see it only after `index` or `status`"
        raise NotShown(f"the change is saved, but {error.cause}", cure) from None
