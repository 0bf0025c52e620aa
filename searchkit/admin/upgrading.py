"""Upgrades an index that an earlier release has left, at the first operation on it."""

from __future__ import annotations

import os
import sqlite3
from collections.abc import Callable
from contextlib import closing, suppress

from searchkit.layout import IndexFolder
from searchkit.storage import databases, versions


def is_due(folder: IndexFolder) -> bool:
    """Return True if this user can upgrade the index. A search asks too, so this imports little."""
    if not os.access(folder.crawl_db, os.W_OK):
        return False
    uri = databases.file_uri(folder.crawl_db, "mode=rw")
    with suppress(*databases.DAMAGE), closing(sqlite3.connect(uri, uri=True)) as connection:
        query = "SELECT 1 FROM meta WHERE key IN ('unprotected', 'outdated') AND value != ''"
        is_older = 0 < versions.of(connection) < versions.CRAWL
        return is_older or bool(connection.execute(query).fetchone())
    return False


def upgrade(folder: IndexFolder, tell: Callable[[str], None]) -> None:
    """Protect the stored pages, and build the search index anew."""
    from searchkit.admin import closing, erasing
    from searchkit.crawl.db import protections
    from searchkit.crawl.db.database import CrawlDb
    from searchkit.crawl.policy.protecting import protect_earlier_pages
    from searchkit.index import backends, pause
    from searchkit.index.overlay_writer import sync_overlay

    with CrawlDb(folder) as db:
        protect_earlier_pages(db)
        with backends.open_store(folder) as store:
            is_outdated = store.fault() == "outdated"
        if is_outdated:
            tell("An earlier release made the search index. It is being built anew from crawl.db.")
            erasing.rebuild_alone(db)
            if pause.is_paused(folder):
                pause.resume(folder)
                tell("That publishes the newest pages, and ends the pause after the rollback.")
        with db.writing():
            db.set("outdated", "")
            if is_outdated:
                protections.forget_taken_in(db)
        sync_overlay(db)
        for each in closing.closed_by_default(db):
            tell(f"The upgrade closed some pages. {each}")
