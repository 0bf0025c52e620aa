"""Writes overlay.db, from which searches read the curation and the changes that hide pages."""

import os
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager

from searchkit import local_users
from searchkit.config.access import read_access
from searchkit.errors import IndexUnavailable
from searchkit.index import backends
from searchkit.layout import IndexFolder
from searchkit.readers import limits_on, protection_in
from searchkit.storage import files
from searchkit.storage.overlays import HIDING, OVERLAY, in_newest_format, open_overlay
from searchkit.store import protections
from searchkit.store.database import CrawlDb


def keep_local_users_out(db: CrawlDb) -> None:
    def has_closed_pages() -> bool:
        access, pages = read_access(db.folder), protections.guarded(db)
        return any(limits_on(url, protection_in(stored), access) for url, stored in pages)

    local_users.keep_out(db.folder, has_closed_pages)


def sync_overlay(db: CrawlDb) -> bool:
    """Bring the overlay up to date. Return True if this changed what searches see."""
    folder = db.folder
    keep_local_users_out(db)
    with db.sole_writer():
        curated = db.execute("SELECT * FROM curation ORDER BY rowid")
        query = "SELECT kind, url, serial, detail, time FROM changes WHERE kind IN ?"
        hiding = db.among(query + " ORDER BY kind, url", HIDING)
        tables = {"curation": list(map(tuple, curated)), "changes": list(map(tuple, hiding))}
        needed = any(tables.values()) or os.path.exists(folder.overlay_db)
        written = needed and files.replace_database(folder.overlay_db, OVERLAY, tables)
        with backends.open_store(folder) as store:
            return store.show_overlay() or written


@contextmanager
def curated_tables(folder: IndexFolder) -> Iterator[sqlite3.Connection]:
    """Open the curation and the log to read: in crawl.db, or for the web's user in the overlay."""
    if os.access(folder.crawl_db, os.W_OK) or not folder.exists():
        with CrawlDb(folder) as db:
            yield db.connection
        return
    if os.path.exists(folder.overlay_db):
        published = open_overlay(folder.overlay_db)
    else:
        published = in_newest_format(sqlite3.connect(":memory:"), "an empty overlay")
    with closing(published):
        yield published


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
