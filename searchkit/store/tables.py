"""Stores what is known of the tables of records: their columns, and the state of their rows."""

import json
import os
import time
from collections.abc import Container, Iterable, Iterator, Mapping
from typing import NamedTuple

from searchkit import urls
from searchkit.extract.rows import columns, titles
from searchkit.extract.rows.addresses import OWN_URL, Pattern
from searchkit.extract.rows.columns import SKIPPED, TITLE, WITHHELD, Column
from searchkit.extract.rows.table import HiddenRow, Shaping
from searchkit.index.schema import ROW_READERS
from searchkit.layout import IndexFolder
from searchkit.readers import protection_in
from searchkit.storage import curation
from searchkit.store import protections, removals, sources, tables
from searchkit.store.changes import PURGE
from searchkit.store.database import CrawlDb
from searchkit.store.sources import SourceRecord
from searchkit.text.fields import PRICE
from searchkit.text.file_types import RECORD_TYPE
from searchkit.workers import in_groups

PUSHED = ""  # in the place of a table's name, for the rows that belong to none
ROWS_AT_ONCE = 20_000
_SILENT = (columns.UNUSED, columns.INPUT, *columns.KEPT_OUT)
_TYPED = (columns.NUMBER, columns.DATE, columns.DATES)

Known = dict[str, Column]  # by key


def stored(db: CrawlDb) -> dict[str, SourceRecord]:
    """Return each table's source, by the table's name."""
    return {
        source.address.removeprefix(sources.RECORDS): source
        for source in sources.stored(db)
        if source.address.startswith(sources.RECORDS)
    }


def last_holds(db: CrawlDb) -> list[str]:
    """Return a message, with its cure, for each hold of each table's last run."""
    return [hold for source in stored(db).values() for hold in source.options.get("holds", ())]


def note_hold(db: CrawlDb, name: str, message: str) -> None:
    if source := stored(db).get(name):
        source.options["holds"] = [message]
        sources.remember(db, source)


def stored_columns(db: CrawlDb) -> dict[str, dict[str, Column]]:
    """Return each table's columns by their keys, also those that its file no longer has."""
    found: dict[str, dict[str, Column]] = {}
    for name, key, facts in curation.entries(db.connection, curation.COLUMN):
        found.setdefault(name, {})[key] = Column(**facts)
    return found


def remember_columns(db: CrawlDb, name: str, decided: Mapping[str, Column]) -> None:
    """Only the reason for withholding is kept. Any other note quotes a cell."""
    for key, column in decided.items():
        facts = vars(column) | {"note": column.note if column.role == WITHHELD else ""}
        curation.put(db.connection, curation.COLUMN, name, facts, key)


def forget(db: CrawlDb, name: str | None = None) -> None:
    """Forget one table, or all. What --skip has named stays, as a block does."""
    db.execute("DELETE FROM fingerprints WHERE records = coalesce(?, records)", [name])
    for table, key, facts in curation.entries(db.connection, curation.COLUMN):
        if name in (None, table) and facts["role"] != SKIPPED:
            curation.delete(db.connection, curation.COLUMN, table, key)


class Fingerprints(NamedTuple):
    """What the rows of a table's last file said, in the columns with these keys."""

    keys: list[str]
    packed: bytes  # a hash of each, in any order
    reading: str  # the signature of how they were written, if each of them is stored so


def fingerprints(db: CrawlDb, name: str) -> Fingerprints | None:
    """Return None for a new table, and for one that an earlier release read last."""
    row = db.row("SELECT keys, packed, reading FROM fingerprints WHERE records = ?", [name])
    if row is None:
        return None
    keys, packed, reading = row
    return Fingerprints(json.loads(keys), packed, reading)


def remember_fingerprints(db: CrawlDb, name: str, known: Fingerprints) -> None:
    row = [name, json.dumps(known.keys), known.packed, known.reading]
    db.execute("INSERT OR REPLACE INTO fingerprints VALUES (?, ?, ?, ?)", row)


def held(db: CrawlDb, address: str) -> Iterable[tuple[str, bool]]:
    """Return each page that a pushing source keeps, and whether its document was handed over."""
    return db.execute(
        """
        SELECT p.url, p.content = c.id AND c.is_given FROM sources s
        JOIN claims k ON k.source = s.id JOIN pages p ON p.id = k.page
        LEFT JOIN documents d ON d.page = p.id LEFT JOIN contents c ON c.id = d.content
        WHERE s.kind = ? AND s.address = ?
        """,
        [sources.PUSH, address],
    )


def addresses_of(db: CrawlDb, address: str) -> Iterator[str]:
    return (url for url, _ in held(db, address))


def digest_at(db: CrawlDb, url: str) -> str:
    query = "SELECT digest FROM pages p JOIN contents c ON c.id = p.content WHERE url = ?"
    return str(db.value(query, [url]))


def table_holding(db: CrawlDb, url: str) -> str | None:
    address = db.value(
        "SELECT address FROM pages p JOIN claims k ON k.page = p.id "
        "JOIN sources s ON s.id = k.source WHERE url = ? AND kind = ? AND address GLOB ?",
        [url, sources.PUSH, sources.RECORDS + "*"],
    )
    return None if address is None else str(address).removeprefix(sources.RECORDS)


def with_outcome(db: CrawlDb, outcome: str) -> Iterator[str]:
    return (row[0] for row in db.execute("SELECT url FROM pages WHERE outcome = ?", [outcome]))


def closed_rows(db: CrawlDb) -> Iterator[str]:
    """Yield the address of each row that named readers when it was last seen."""
    guarded = protections.guarded(db)
    return (url for url, stored in guarded if ROW_READERS in protection_in(stored).readers)


def readers_at(db: CrawlDb, url: str) -> list[str]:
    return list(protection_in(protections.of_page(db, url)).readers.get(ROW_READERS, ()))


def stored_rows(db: CrawlDb) -> list[tuple[int, str]]:
    """Return each stored version of a row, with its address."""
    query = "SELECT c.id, url FROM contents c JOIN pages p ON p.id = c.page WHERE type = ?"
    return list(map(tuple, db.execute(query, [RECORD_TYPE])))


def stored_row(db: CrawlDb, url: str) -> int | None:
    """Return the version at an address, if that is a row."""
    query = (
        "SELECT c.id FROM pages p JOIN contents c ON c.id = p.content WHERE url = ? AND type = ?"
    )
    content: int | None = db.value(query, [url, RECORD_TYPE])
    return content


def drop(db: CrawlDb, addresses: Iterable[str], reason: str = "row_gone") -> None:
    """Erase the pages of rows that are gone. A crawl that reaches one may fetch it again."""
    for some in in_groups(addresses, ROWS_AT_ONCE):
        removals.erase(db, some, reason)
        db.connection.executemany(
            "DELETE FROM claims WHERE page = (SELECT id FROM pages WHERE url = ?) "
            "AND source IN (SELECT id FROM sources WHERE kind = 'push')",
            zip(some),
        )


def unpublish(db: CrawlDb, addresses: Iterable[str]) -> None:
    """Remove rows that are no longer public, so that no rollback or restore brings them back.

    The caller must hold the publish lock.
    """
    for some in in_groups(addresses, ROWS_AT_ONCE):
        for url in some:
            removals.note_removal(db, url, prefix=False, block=False, todo=PURGE)
        removals.erase(db, some, "not_public")


def note_left_out(db: CrawlDb, rows: Iterable[tuple[str, HiddenRow]]) -> None:
    """Record why rows are not public, and their readers. A crawled page is left alone."""
    statement = """
        INSERT INTO pages (url, host, outcome, detail, checked) VALUES (?, ?, 'not_public', ?, ?)
        ON CONFLICT DO UPDATE SET detail = excluded.detail, checked = excluded.checked
        WHERE outcome = 'not_public'
    """
    query = "SELECT id, protection FROM pages WHERE url = ? AND outcome = 'not_public'"
    for url, row in rows:
        db.execute(statement, (url, urls.host_of(url), row.cause, time.time()))
        if row.readers and (page := db.row(query, [url])):
            before = protection_in(page["protection"])
            after = before.changed(readers={**before.readers, ROW_READERS: row.readers})
            protections.change(db, page["id"], page["protection"], after)


def release_removed(db: CrawlDb, url: str, prefix: bool) -> None:
    """Let removed rows come back with their table's next run, changed or not."""
    db.execute(
        "DELETE FROM claims WHERE source IN (SELECT id FROM sources WHERE kind = 'push') "
        "AND page IN (SELECT id FROM pages WHERE outcome = 'removed' AND url BETWEEN ? AND ?)",
        [url, url + chr(127) if prefix else url],
    )


def was_stored(db: CrawlDb, url: str) -> bool:
    """Return True if an address has a page, or had one that a rollback could bring back."""
    query = "SELECT content OR outcome = 'row_gone' FROM pages WHERE url = ?"
    return bool(db.value(query, [url]))


class Memory:
    """What earlier runs and pushes have left. An index that is not made yet has none."""

    def __init__(self, db: CrawlDb | None) -> None:
        self.sources = tables.stored(db) if db else {}
        self.columns = tables.stored_columns(db) if db else {}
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

    def for_table(self, db: CrawlDb, name: str, addresses: Container[str]) -> Known:
        """A new table keeps out what those did whose rows it takes over, as under a dated name."""
        of_table, inherited = self.columns.get(name, {}), Known()
        for other, source in self.sources.items() if name not in self.sources else ():
            if any(url in addresses for url in addresses_of(db, source.address)):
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

    def shaping(self, name: str) -> Shaping:
        """Return what is known of a table's columns. For any other rows, all tables' counts."""
        every = [pair for of_table in self.columns.values() for pair in of_table.items()]
        own = list(self.columns[name].items()) if name in self.sources else every
        return Shaping(
            typed={key for key, column in every if column.role in _TYPED},
            prices={key for key, column in own if column.field == PRICE},
            skipped={key for key, column in own if column.role == SKIPPED},
            templates=[c.name for _, c in own if c.role == TITLE and titles.columns_in(c.name)],
        )
