"""Upgrades an index that an earlier release has left, at the first operation on it."""

from __future__ import annotations

from collections.abc import Callable

from searchkit.crawl.db import protections
from searchkit.crawl.db.database import CrawlDb
from searchkit.crawl.policy.protecting import protect_earlier_pages
from searchkit.index import backends, pause
from searchkit.layout import IndexFolder
from searchkit.update import closing, indexing
from searchkit.update.overlay import sync_overlay


def upgrade(folder: IndexFolder, tell: Callable[[str], None]) -> None:
    """Protect the stored pages, and build the search index anew."""
    with CrawlDb(folder) as db:
        protect_earlier_pages(db)
        with backends.open_store(folder) as store:
            is_outdated = store.fault() == "outdated"
        if is_outdated:
            tell("An earlier release made the search index. It is being built anew from crawl.db.")
            indexing.rebuild_alone(db)
            if pause.is_paused(folder):
                pause.resume(folder)
                tell("That publishes the newest pages, and ends the pause after the rollback.")
        with db.writing():
            db.set("outdated", "")
            if is_outdated:
                protections.forget_taken_in(db)
        sync_overlay(db)
        for closed in closing.closed_by_default(db):
            tell(f"The upgrade closed some pages. {closed}")
