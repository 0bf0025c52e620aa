"""Closes the pages that an earlier release had left open, at the first operation after it."""

import os
import sqlite3
from contextlib import closing, suppress

from searchkit.layout import IndexFolder
from searchkit.storage import databases, versions


def is_due(folder: IndexFolder) -> bool:
    """Return True if this user can upgrade the index. A search asks too, so this imports little."""
    if not os.access(folder.crawl_db, os.W_OK):
        return False
    uri = databases.file_uri(folder.crawl_db, "mode=rw")
    with suppress(*databases.DAMAGE), closing(sqlite3.connect(uri, uri=True)) as connection:
        version = connection.execute("PRAGMA user_version").fetchone()[0]
        query = "SELECT 1 FROM meta WHERE key = 'unprotected' AND value != ''"
        return 0 < version < versions.CRAWL or bool(connection.execute(query).fetchone())
    return False


def upgrade(folder: IndexFolder) -> list[str]:
    """Protect the stored pages, and return what there is to tell of it."""
    from searchkit.admin import closing, erasing
    from searchkit.config.access import read_access
    from searchkit.crawl.db import protections
    from searchkit.crawl.db.database import CrawlDb
    from searchkit.crawl.policy.protecting import protect_earlier_pages
    from searchkit.index import backends, pause
    from searchkit.index.overlay_writer import sync_overlay

    with CrawlDb(folder) as db:
        if not protect_earlier_pages(db):
            return []
        sync_overlay(db)
        # What was published before does not know which text a listing quotes.
        is_guarded = read_access(folder).rules or any(protections.closable(db))
        if is_guarded and backends.is_published(folder) and not pause.is_paused(folder):
            erasing.rebuild_alone(db)
            with db.writing():
                protections.forget_taken_in(db)
            sync_overlay(db)
        return [f"The upgrade closed some pages. {each}" for each in closing.closed_by_default(db)]
