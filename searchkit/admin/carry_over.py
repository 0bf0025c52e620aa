"""Keeps what was removed, blocked, rejected or closed since a backup so after its restore."""

import math
import os
import sqlite3
import time
from collections.abc import Callable
from contextlib import closing, suppress
from dataclasses import dataclass, field
from functools import partial
from typing import NamedTuple, TypeVar

from searchkit import urls
from searchkit.index.overlay import ROWS_UNDER
from searchkit.index.schema import ROW_READERS
from searchkit.readers import protection_in
from searchkit.storage import curation, databases
from searchkit.storage.overlays import BLOCKED, HIDING, PROTECTED, REMOVED_UNDER, open_overlay
from searchkit.store import (
    changes,
    protections,
    rejections,
    removals,
    sources,
    withholding,
)
from searchkit.store.database import CrawlDb
from searchkit.visitors.proposals_db import REJECTED

Found = TypeVar("Found")
_GARBLED = (*databases.DAMAGE, ValueError, TypeError)  # SQLite finds no damage inside a value


@dataclass
class Carried:
    """The URLs that were blocked, removed or rejected after a backup, and stay so once restored."""

    blocks: list[str] = field(default_factory=list)
    removals: list[str] = field(default_factory=list)
    rejections: list[str] = field(default_factory=list)


class Today(NamedTuple):
    """The index that is replaced. A restore often follows loss of, or damage to, its crawl.db."""

    crawl_db: sqlite3.Connection | None
    overlay_db: str

    def from_crawl(self, read: Callable[[sqlite3.Connection], Found]) -> Found | None:
        with suppress(*_GARBLED):
            return read(self.crawl_db) if self.crawl_db else None
        return None

    def in_force(self, read: Callable[[sqlite3.Connection], list[Found]]) -> list[Found]:
        """Read some of the log or of the curation from crawl.db, or else from overlay.db."""
        found = self.from_crawl(read)
        if not found and os.path.exists(self.overlay_db):
            with suppress(*databases.DAMAGE), closing(open_overlay(self.overlay_db)) as overlay:
                found = read(overlay)
        return found or []


class _Change(NamedTuple):
    kind: str
    url: str
    serial: int
    detail: str
    time: float


def _hiding_in(db: sqlite3.Connection) -> list[_Change]:
    query = "SELECT kind, url, serial, detail, time FROM changes WHERE kind IN (?, ?, ?)"
    found = list(map(_Change._make, db.execute(query + " ORDER BY serial", HIDING)))
    for change in found:
        if change.kind == PROTECTED:
            protection_in(change.detail)  # if that is garbled, the overlay is asked instead
    return found


def _keep(backup: CrawlDb, change: _Change, todo: str | None) -> None:
    backup.execute("INSERT OR REPLACE INTO changes VALUES (?, ?, ?, ?, ?, ?)", [*change, todo])


def carry_over(today: Today, backup: CrawlDb) -> Carried:
    """Take out of a backup's database what has been taken out of the index since."""
    carried, hiding = Carried(), today.in_force(_hiding_in)
    removals.erase_removed(backup)  # the backup's own removals spare nothing
    with backup.writing():
        changes.restart(backup, after=max((change.serial for change in hiding), default=0))
        _carry_removals(backup, [change for change in hiding if change.kind != PROTECTED], carried)
    _spare_returned_pages(today, backup, carried)
    _carry_rejections(today, backup, carried)
    _carry_protections(today, backup, [change for change in hiding if change.kind == PROTECTED])
    _carry_tables(today, backup)
    return carried


def _carry_removals(backup: CrawlDb, in_force: list[_Change], carried: Carried) -> None:
    known = {(change.kind, change.url): change for change in _hiding_in(backup.connection)}
    for removal in in_force:
        restored, is_block = known.get((removal.kind, removal.url)), removal.detail == BLOCKED
        if removal.url.startswith(ROWS_UNDER):  # which is to hide no later generation
            _keep(backup, removal, changes.PURGE)
        elif restored is None or _is_later(removal, restored):
            is_prefix = removal.kind == REMOVED_UNDER
            removals.note_removal(backup, removal.url, is_prefix, is_block, removal.time)
            (carried.blocks if is_block else carried.removals).append(removal.url)
        if restored and not is_block and removal.serial >= restored.serial:
            removals.unblock(backup, removal.url)


def _is_later(removal: _Change, restored: _Change) -> bool:
    """A removal of format 1 has no serial number, and only its time tells it from another."""
    return removal.serial > restored.serial or (
        not restored.serial and removal.time != restored.time
    )


def _spare_returned_pages(today: Today, backup: CrawlDb, carried: Carried) -> None:
    """Erase what the carried removals cover, except the pages that have come back unchanged.

    One that came back changed may have been removed for what it said then.
    """
    returned = removals.stored_as(backup, today.from_crawl(removals.returned_pages) or {})
    undone = {url for url, pages in removals.stored_by_removal(backup).items() if pages <= returned}
    carried.removals = [url for url in carried.removals if url not in undone]
    removals.erase_removed(backup, spared=returned)


def _carry_rejections(today: Today, backup: CrawlDb, carried: Carried) -> None:
    verdicts = rejections.verdicts(backup)
    with backup.writing():
        in_force = today.in_force(partial(curation.entries, kind=curation.VERDICT))
        for url, _, (verdict, since) in in_force:
            if verdict == REJECTED and REJECTED not in verdicts.get(url, ()):
                rejections.set_verdict(backup, url, REJECTED, since)
                carried.rejections.append(url)
            elif since > verdicts.get(url, ("", math.inf))[1]:
                rejections.set_verdict(backup, url, verdict, since)
        rejections.drop_lifted_refusals(backup)
        if carried.rejections:
            rejections.take_out_rejected(backup)


def _carry_protections(today: Today, backup: CrawlDb, in_force: list[_Change]) -> None:
    """Give each page the protection that it was last seen with, besides that of its version."""
    latest = {change.url: protection_in(change.detail) for change in in_force if change.detail}
    query = "SELECT url, protection FROM pages WHERE protection != ''"
    for url, stored in today.from_crawl(lambda db: db.execute(query).fetchall()) or ():
        with suppress(*_GARBLED):
            latest[url] = protection_in(stored)
    with backup.writing():
        for change in in_force:  # the index that is replaced is kept for a rollback
            _keep(backup, change, None)
        for url, protection in latest.items():
            if ROW_READERS in protection.readers:  # which are kept with an address
                _add_address(backup, url, "row_gone")
            if page := backup.row("SELECT id, protection FROM pages WHERE url = ?", [url]):
                protections.change(backup, page["id"], page["protection"], protection)


def _carry_tables(today: Today, backup: CrawlDb) -> None:
    """Today's columns hold. So does today's last file, whose rows undo no removal or closing."""
    columns = today.in_force(partial(curation.entries, kind=curation.COLUMN))
    hashed = today.from_crawl(lambda db: db.execute("SELECT * FROM fingerprints").fetchall())
    with backup.writing():
        for table, key, facts in columns:
            curation.put(backup.connection, curation.COLUMN, table, facts, key)
        if columns:
            withholding.make_due(backup, are_published=False)
        for row in hashed or ():
            backup.execute("INSERT OR REPLACE INTO fingerprints VALUES (?, ?, ?, ?)", row)
        backup.execute("UPDATE fingerprints SET reading = ''")  # the stored rows are older
        today.from_crawl(partial(_note_taken_out, backup))


def _note_taken_out(backup: CrawlDb, db: sqlite3.Connection) -> None:
    """A row that a write took out stays its table's, so that an unchanged file leaves it out."""
    source_ids = {source.address: source.id for source in sources.stored(backup)}
    rows = db.execute(
        "SELECT url, outcome, address, k.* FROM sources s JOIN claims k ON k.source = s.id "
        "JOIN pages p ON p.id = k.page "
        "WHERE address GLOB ? AND outcome IN ('removed', 'not_public')",
        [sources.RECORDS + "*"],
    )
    columns = [column[0] for column in rows.description[3:]]
    for url, outcome, address, *values in rows:
        if address in source_ids:
            ids = {"page": _add_address(backup, url, outcome), "source": source_ids[address]}
            entry = dict(zip(columns, values, strict=True)) | ids
            backup.execute(f"INSERT OR IGNORE INTO claims VALUES (:{', :'.join(columns)})", entry)


def _add_address(db: CrawlDb, url: str, outcome: str) -> int:
    db.execute(
        "INSERT OR IGNORE INTO pages (url, host, outcome, checked) VALUES (?, ?, ?, ?)",
        [url, urls.host_of(url), outcome, time.time()],
    )
    return int(db.value("SELECT id FROM pages WHERE url = ?", [url]))
