"""Tells which table a row belongs to, and which choices hold for its columns."""

import os
from collections.abc import Iterable

from searchkit.extract.rows import columns
from searchkit.extract.rows.addresses import OWN_URL, Pattern
from searchkit.extract.rows.columns import Column
from searchkit.layout import IndexFolder
from searchkit.store import tables
from searchkit.store.database import CrawlDb

Known = dict[str, Column]  # by key


class Memory:
    """What earlier runs and pushes have left. An index that is not made yet has none."""

    def __init__(self, db: CrawlDb | None) -> None:
        self.sources = tables.stored(db) if db else {}
        self.columns = tables.columns(db) if db else {}
        urls = {name: source.options.get("url", OWN_URL) for name, source in self.sources.items()}
        self.patterns = {name: Pattern(url) for name, url in urls.items() if url != OWN_URL}

    @classmethod
    def of(cls, folder: IndexFolder) -> "Memory":
        if not os.path.exists(folder.crawl_db):
            return cls(None)
        with CrawlDb(folder) as db:
            return cls(db)

    def table_of(self, db: CrawlDb, url: str) -> str:
        """Return the table that has this address, or the only one whose --url would make it."""
        fitting = [name for name, pattern in self.patterns.items() if pattern.fits(url)]
        return tables.table_holding(db, url) or (fitting[0] if len(fitting) == 1 else tables.PUSHED)

    def for_table(self, db: CrawlDb, name: str, addresses: Iterable[str]) -> Known:
        """A new table keeps out what those did whose rows it takes over, as under a dated name."""
        of_table, inherited = self.columns.get(name, {}), Known()
        for other, source in self.sources.items() if name not in self.sources else ():
            if not tables.held_digests(db, source.address).keys().isdisjoint(addresses):
                theirs = self.columns.get(other, {}).items()
                inherited |= {key: c for key, c in theirs if c.role in columns.KEPT_OUT}
        return inherited | of_table

    def for_pushed(self, name: str) -> Known:
        """Return the columns for a row that is sent by itself.

        Its own table's choices go first, and then what any table skips. A column that pushed rows
        have always shown is not withheld for another table's sake.
        """
        pushed = self.columns.get(tables.PUSHED, {})
        of_tables = [
            pair for table, of_table in self.columns.items() if table for pair in of_table.items()
        ]
        known = pushed | {key: c for key, c in of_tables if c.role not in _SILENT}
        known |= {k: c for k, c in of_tables if c.role == columns.WITHHELD and k not in pushed}
        known |= {key: column for key, column in of_tables if column.role == columns.SKIPPED}
        return known | (self.columns.get(name, {}) if name else {})

    def typed(self) -> set[str]:
        """Return the keys of the columns that have held numbers or dates."""
        every = (pair for of_table in self.columns.values() for pair in of_table.items())
        return {key for key, column in every if column.role in _TYPED}


_SILENT = (columns.UNUSED, *columns.KEPT_OUT)
_TYPED = (columns.NUMBER, columns.DATE, columns.DATES)
