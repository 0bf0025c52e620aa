"""Upgrades an index that an earlier release has left, at the first operation on it."""

from __future__ import annotations

from collections.abc import Callable

from searchkit.crawl.db import protections, removals, tables
from searchkit.crawl.db.database import CrawlDb
from searchkit.crawl.policy.protecting import protect_earlier_pages
from searchkit.index import backends, pause
from searchkit.layout import IndexFolder
from searchkit.logs import counted
from searchkit.records.columns import WITHHELD
from searchkit.records.privacy import is_like_readers
from searchkit.storage import locks
from searchkit.update import closing, indexing, pushing
from searchkit.update.overlay import sync_overlay
from searchkit.update.rows import upgrading, withholding


def upgrade(folder: IndexFolder, tell: Callable[[str], None]) -> None:
    """Protect the stored pages, and build the search index anew."""
    with CrawlDb(folder) as db:
        was_unprotected = protect_earlier_pages(db)
        has_rows = bool(db.setting("old_rows"))
        with locks.publish_lock(folder):
            upgrading.convert(db)
            withholding.enforce(db)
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
        if has_rows:
            _publish_rows(db, tell)
        for closed in closing.closed_by_default(db) if was_unprotected else ():
            tell(f"The upgrade closed some pages. {closed}")


def _publish_rows(db: CrawlDb, tell: Callable[[str], None]) -> None:
    if removals.has_unpurged(db):
        indexing.purge(db)
    if not pushing.publish_pushed(db):
        tell("After the rollback, searches show the upgraded rows only once you run `index`.")
    every = [column for own in tables.columns(db).values() for column in own.values()]
    for name in sorted(filter(is_like_readers, {column.name for column in every})):
        tell(f"The column {name!r} closes no row. If it is meant to, rename it to `readers`.")
    if withheld := sorted({column.name for column in every if column.role == WITHHELD}):
        names = ", ".join(withheld)
        tell(f"The upgrade withholds these columns: {names}. `records --field` publishes one.")
    if hidden := len(tables.with_outcome(db, "not_public")):
        left_out = f"{counted(hidden, 'row')} that are not public"
        tell(f"The upgrade left out {left_out}. `records --all-rows` takes them.")
