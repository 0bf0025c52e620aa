"""Keeps what was removed, blocked, rejected or closed since a backup so after its restore."""

import math
import os
import sqlite3
import time
from collections.abc import Callable
from contextlib import closing, suppress
from dataclasses import dataclass, field
from functools import partial
from operator import itemgetter
from typing import NamedTuple, TypeVar

from searchkit import urls
from searchkit.index.overlay import ROWS_UNDER
from searchkit.index.schema import ROW_READERS
from searchkit.layout import IndexFolder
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
from searchkit.visitors.verdicts import REJECTED

Found = TypeVar("Found")


@dataclass
class Carried:
    """The URLs that were blocked, removed or rejected after a backup, and stay so once restored."""

    blocks: list[str] = field(default_factory=list)
    removals: list[str] = field(default_factory=list)
    rejections: list[str] = field(default_factory=list)


def _from_crawl(folder: IndexFolder, read: Callable[[sqlite3.Connection], Found]) -> Found | None:
    """Read today's crawl.db, if possible. A restore often follows its loss, or damage to it."""
    uri = databases.file_uri(folder.crawl_db, "mode=rw")
    with suppress(*databases.DAMAGE), closing(sqlite3.connect(uri, uri=True)) as db:
        return read(db)
    return None


def _in_force(
    folder: IndexFolder, read: Callable[[sqlite3.Connection], list[Found]]
) -> list[Found]:
    """Read some of the log or of the curation from crawl.db, or else from overlay.db."""
    found = _from_crawl(folder, read)
    if not found and os.path.exists(folder.overlay_db):
        with suppress(*databases.DAMAGE), closing(open_overlay(folder.overlay_db)) as overlay:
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
    return list(map(_Change._make, db.execute(query + " ORDER BY serial", HIDING)))


def _keep(backup: CrawlDb, change: _Change, todo: str | None) -> None:
    backup.execute("INSERT OR REPLACE INTO changes VALUES (?, ?, ?, ?, ?, ?)", [*change, todo])


def carry_over(folder: IndexFolder, backup: CrawlDb) -> Carried:
    """Take out of a backup's database what has been taken out of the index in `folder` since."""
    carried, hiding = Carried(), _in_force(folder, _hiding_in)
    removals.erase_removed(backup)  # the backup's own removals spare nothing
    with backup.writing():
        changes.restart(backup, after=max((change.serial for change in hiding), default=0))
        _carry_removals(backup, [change for change in hiding if change.kind != PROTECTED], carried)
    _spare_returned_pages(folder, backup, carried)
    _carry_rejections(folder, backup, carried)
    _carry_protections(folder, backup, [change for change in hiding if change.kind == PROTECTED])
    _carry_tables(folder, backup)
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


def _spare_returned_pages(folder: IndexFolder, backup: CrawlDb, carried: Carried) -> None:
    """Erase what the carried removals cover, except the pages that have come back unchanged.

    One that came back changed may have been removed for what it said then.
    """
    returned = removals.stored_as(backup, _from_crawl(folder, removals.returned_pages) or {})
    undone = {url for url, pages in removals.stored_by_removal(backup).items() if pages <= returned}
    carried.removals = [url for url in carried.removals if url not in undone]
    removals.erase_removed(backup, spared=returned)


def _carry_rejections(folder: IndexFolder, backup: CrawlDb, carried: Carried) -> None:
    verdicts = rejections.verdicts(backup)
    with backup.writing():
        in_force = _in_force(folder, partial(curation.entries, kind=curation.VERDICT))
        for url, _, (verdict, since) in in_force:
            if verdict == REJECTED and REJECTED not in verdicts.get(url, ()):
                rejections.set_verdict(backup, url, REJECTED, since)
                carried.rejections.append(url)
            elif since > verdicts.get(url, ("", math.inf))[1]:
                rejections.set_verdict(backup, url, verdict, since)
        rejections.drop_lifted_refusals(backup)
        if carried.rejections:
            rejections.take_out_rejected(backup)


def _carry_protections(folder: IndexFolder, backup: CrawlDb, in_force: list[_Change]) -> None:
    """Give each page the protection that it was last seen with, besides that of its version."""
    latest = {change.url: change.detail for change in in_force}
    query = "SELECT url, protection FROM pages WHERE protection != ''"
    latest.update(_from_crawl(folder, lambda db: db.execute(query).fetchall()) or ())
    with backup.writing():
        for change in in_force:  # the index that is replaced is kept for a rollback
            _keep(backup, change, None)
        for url, stored in filter(itemgetter(1), latest.items()):
            protection = protection_in(stored)
            if ROW_READERS in protection.readers:  # which are kept with an address
                _add_address(backup, url, "row_gone")
            if page := backup.row("SELECT id, protection FROM pages WHERE url = ?", [url]):
                protections.change(backup, page["id"], page["protection"], protection)


def _carry_tables(folder: IndexFolder, backup: CrawlDb) -> None:
    """Today's columns hold. So does today's last file, whose rows undo no removal or closing."""
    columns = _in_force(folder, partial(curation.entries, kind=curation.COLUMN))
    hashed = _from_crawl(folder, lambda db: db.execute("SELECT * FROM fingerprints").fetchall())
    with backup.writing():
        for table, key, facts in columns:
            curation.put(backup.connection, curation.COLUMN, table, facts, key)
        if columns:
            withholding.make_due(backup, are_published=False)
        for row in hashed or ():
            backup.execute("INSERT OR REPLACE INTO fingerprints VALUES (?, ?, ?, ?)", row)
        backup.execute("UPDATE fingerprints SET reading = ''")  # the stored rows are older
        _from_crawl(folder, partial(_note_taken_out, backup))


def _note_taken_out(backup: CrawlDb, today: sqlite3.Connection) -> None:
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
            entry = dict(zip(columns, values, strict=True)) | ids
            backup.execute(f"INSERT OR IGNORE INTO claims VALUES (:{', :'.join(columns)})", entry)


def _add_address(db: CrawlDb, url: str, outcome: str) -> int:
    db.execute(
        "INSERT OR IGNORE INTO pages (url, host, outcome, checked) VALUES (?, ?, ?, ?)",
        [url, urls.host_of(url), outcome, time.time()],
    )
    return int(db.value("SELECT id FROM pages WHERE url = ?", [url]))
