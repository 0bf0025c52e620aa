"""Gives a backup what was said of the rows that came after it, for their next write to respect."""

import sqlite3
import time
from collections.abc import Mapping

from searchkit import urls
from searchkit.crawl.db import sources
from searchkit.crawl.db.database import CrawlDb
from searchkit.index.schema import ROW_READERS
from searchkit.readers import protection_in


def note_closed(backup: CrawlDb, protections: Mapping[str, str]) -> None:
    """Readers are kept with an address, so the backup has to know it."""
    for url, stored in protections.items():
        if ROW_READERS in protection_in(stored).readers:
            _add_address(backup, url, "row_gone")


def note_taken_out(backup: CrawlDb, today: sqlite3.Connection) -> None:
    """A row that a write took out stays its table's, so that an unchanged file leaves it out."""
    source_ids = {source.address: source.id for source in sources.stored(backup)}
    rows = today.execute(
        "SELECT url, outcome, address, k.* FROM sources s JOIN claims k ON k.source = s.id "
        "JOIN pages p ON p.id = k.page "
        "WHERE address GLOB ? AND outcome IN ('removed', 'not_public')",
        [sources.RECORDS + "*"],
    )
    columns = [column[0] for column in rows.description[3:]]
    for url, outcome, address, *values in rows:
        if address in source_ids:
            ids = {"page": _add_address(backup, url, outcome), "source": source_ids[address]}
            claim = dict(zip(columns, values, strict=True)) | ids
            backup.tables.table("claims").insert(claim, ignore=True)


def _add_address(db: CrawlDb, url: str, outcome: str) -> int:
    db.execute(
        "INSERT OR IGNORE INTO pages (url, host, outcome, checked) VALUES (?, ?, ?, ?)",
        [url, urls.host_of(url), outcome, time.time()],
    )
    return int(db.value("SELECT id FROM pages WHERE url = ?", [url]))
