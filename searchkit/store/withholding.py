"""Takes the columns that are skipped or withheld out of the rows that are stored already."""

import os
from collections.abc import Callable
from functools import cache

from searchkit.config.spider import read_spider_config
from searchkit.extract.format import Original
from searchkit.extract.rows import record
from searchkit.extract.rows.columns import keeping_out
from searchkit.index.overlay import ROWS_UNDER
from searchkit.store import originals, removals, tables
from searchkit.store.changes import PURGE
from searchkit.store.database import CrawlDb
from searchkit.store.extraction import Extraction
from searchkit.store.pages import Pages
from searchkit.store.tables import Memory


def make_due(db: CrawlDb, are_published: bool = True) -> None:
    """Have the next publish enforce the choices, should this run end before it does.

    The rows of a backup are in no generation yet.
    """
    db.set("withholding", "published" if are_published else db.setting("withholding") or "stored")


def enforce(db: CrawlDb) -> bool:
    """Return True if any stored row had such a column. The caller must hold the publish lock.

    A removal then hides those rows in all that was published before, and has that erased.
    """
    if not db.setting("withholding"):
        return False
    memory = Memory(db)
    known_to = cache(memory.for_pushed)

    @cache
    def is_kept_out(table: str, name: str) -> bool:
        return bool(keeping_out(name, known_to(table)))

    def without_columns(row: Original) -> bool:
        table, before = memory.table_of(db, row.url), row.body
        row.body = record.without(before, lambda name: is_kept_out(table, name))
        return row.body != before

    removals.erase_removed(db)
    with db.writing():
        changed = rewrite_rows(db, without_columns)
        if changed and db.setting("withholding") == "published":
            hide_published(db, changed)
        db.set("withholding", "")
    return bool(changed)


def hide_published(db: CrawlDb, addresses: list[str]) -> None:
    rows = ROWS_UNDER + os.path.commonprefix(addresses)
    removals.note_removal(db, rows, prefix=True, block=False, todo=PURGE)


def rewrite_rows(db: CrawlDb, edit: Callable[[Original], bool]) -> list[str]:
    """Store anew each row for which `edit` returns True, and return their addresses."""
    extraction, pages, changed = Extraction(read_spider_config(db.folder)), Pages(db), []
    for content, url in tables.stored_rows(db):
        if (stored := originals.original_of(db, content)) and edit(stored[0]):
            pages.replace_version(content, extraction.version_of(stored[0]))
            changed.append(url)
    return changed
