"""Keeps what was removed, blocked, rejected or closed since a backup so after its restore."""

import json
import math
import os
import sqlite3
import time
from collections.abc import Mapping
from contextlib import closing, suppress
from dataclasses import dataclass, field
from typing import Any

from searchkit import urls
from searchkit.extract.rows.columns import Column
from searchkit.index.overlay import ROWS_UNDER
from searchkit.index.schema import ROW_READERS
from searchkit.layout import IndexFolder
from searchkit.readers import protection_in
from searchkit.storage import databases
from searchkit.storage.databases import rows_of
from searchkit.store import (
    maintenance,
    protections,
    rejections,
    removals,
    sources,
    tables,
    withholding,
)
from searchkit.store.database import CrawlDb
from searchkit.visitors.verdicts import REJECTED


@dataclass
class Carried:
    """The URLs that were blocked, removed or rejected after a backup, and stay so once restored."""

    blocks: list[str] = field(default_factory=list)
    removals: list[str] = field(default_factory=list)
    rejections: list[str] = field(default_factory=list)


def _rows_in_force(folder: IndexFolder, table: str) -> list[dict[str, Any]]:
    """Return a table's rows from crawl.db, or else from overlay.db.

    A restore often follows the loss of crawl.db, or damage to it.
    """
    for path, options in ((folder.crawl_db, "mode=rw"), (folder.overlay_db, "immutable=1")):
        if os.path.exists(path):
            uri = databases.file_uri(path, options)
            with suppress(*databases.DAMAGE), closing(sqlite3.connect(uri, uri=True)) as db:
                if rows := rows_of(db, table):
                    return rows
    return []


def _returned_pages(folder: IndexFolder) -> dict[str, str]:
    """Return the removed pages that a crawl has brought back; none if crawl.db cannot be read."""
    uri = databases.file_uri(folder.crawl_db, "mode=rw")
    with suppress(*databases.DAMAGE), closing(sqlite3.connect(uri, uri=True)) as db:
        return removals.returned_pages(db)
    return {}


def carry_over(folder: IndexFolder, backup: CrawlDb) -> Carried:
    """Take out of a backup's database what has been taken out of the index in `folder` since."""
    carried = Carried()
    removals.erase_removed(backup)  # the backup's own removals spare nothing
    _carry_removals(folder, backup, carried)
    _spare_returned_pages(folder, backup, carried)
    _carry_rejections(folder, backup, carried)
    _carry_protections(folder, backup)
    _carry_tables(folder, backup)
    return carried


def _carry_removals(folder: IndexFolder, backup: CrawlDb, carried: Carried) -> None:
    in_force = _rows_in_force(folder, "removals")
    known = {(row["url"], row["prefix"]): row for row in rows_of(backup.connection, "removals")}
    with backup.writing():
        maintenance.restart_journal(backup)
        removals.continue_serials(backup, max((r.get("serial", 0) for r in in_force), default=0))
        for row in in_force:
            restored = known.get((row["url"], row["prefix"]))
            if row["url"].startswith(ROWS_UNDER):  # which is to hide no later generation
                backup.insert("removals", [row], "REPLACE")
            elif (
                restored is None
                or row.get("serial", 0) > restored["serial"]
                or _is_later(row, restored)
            ):
                removals.note_removal(
                    backup, row["url"], row["prefix"], row["blocked"], row["time"]
                )
                (carried.blocks if row["blocked"] else carried.removals).append(row["url"])
            if restored and not row["blocked"] and row.get("serial", 0) >= restored["serial"]:
                removals.unblock(backup, row["url"])


def _spare_returned_pages(folder: IndexFolder, backup: CrawlDb, carried: Carried) -> None:
    """Erase what the carried removals cover, except the pages that have come back unchanged.

    One that came back changed may have been removed for what it said then.
    """
    returned = removals.stored_as(backup, _returned_pages(folder))
    undone = {url for url, pages in removals.stored_by_removal(backup).items() if pages <= returned}
    carried.removals = [url for url in carried.removals if url not in undone]
    removals.erase_removed(backup, spared=returned)


def _carry_rejections(folder: IndexFolder, backup: CrawlDb, carried: Carried) -> None:
    verdicts = rejections.verdicts(backup)
    with backup.writing():
        for row in _rows_in_force(folder, "verdicts"):
            if row["verdict"] == REJECTED and REJECTED not in verdicts.get(row["url"], ()):
                rejections.set_verdict(backup, row["url"], REJECTED, row["time"])
                carried.rejections.append(row["url"])
            elif row["time"] > verdicts.get(row["url"], ("", math.inf))[1]:
                rejections.set_verdict(backup, row["url"], row["verdict"], row["time"])
        rejections.drop_lifted_refusals(backup)
        if carried.rejections:
            rejections.take_out_rejected(backup)


def _carry_protections(folder: IndexFolder, backup: CrawlDb) -> None:
    """Give each page the protection that it was last seen with, besides that of its version."""
    changes = _rows_in_force(folder, "protections")
    latest = {row["url"]: row["protection"] for row in changes}
    uri = databases.file_uri(folder.crawl_db, "mode=rw")
    with suppress(*databases.DAMAGE), closing(sqlite3.connect(uri, uri=True)) as db:
        latest.update(db.execute("SELECT url, protection FROM pages WHERE protection != ''"))
    with backup.writing():
        note_closed(backup, latest)
        protections.continue_from(backup, changes, latest)


def _carry_tables(folder: IndexFolder, backup: CrawlDb) -> None:
    """Today's columns hold. So does today's last file, whose rows undo no removal or closing."""
    columns = _rows_in_force(folder, "columns")
    with backup.writing():
        for row in columns:
            column = Column(**json.loads(row["facts"]))
            tables.remember_columns(backup, row["records"], {row["key"]: column})
        if columns:
            withholding.make_due(backup, are_published=False)
        backup.insert("fingerprints", _rows_in_force(folder, "fingerprints"), "REPLACE")
        backup.execute("UPDATE fingerprints SET reading = ''")  # the stored rows are older
        uri = databases.file_uri(folder.crawl_db, "mode=rw")
        with suppress(*databases.DAMAGE), closing(sqlite3.connect(uri, uri=True)) as db:
            note_taken_out(backup, db)


def _is_later(row: dict[str, Any], restored: dict[str, Any]) -> bool:
    """Return True if a removal is later than the backup's own, where that is of format 1.

    Such removals have no serial number, and only their times tell two apart.
    """
    return not restored["serial"] and row["time"] != restored["time"]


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
            backup.insert("claims", [claim], "IGNORE")


def _add_address(db: CrawlDb, url: str, outcome: str) -> int:
    db.execute(
        "INSERT OR IGNORE INTO pages (url, host, outcome, checked) VALUES (?, ?, ?, ?)",
        [url, urls.host_of(url), outcome, time.time()],
    )
    return int(db.value("SELECT id FROM pages WHERE url = ?", [url]))
