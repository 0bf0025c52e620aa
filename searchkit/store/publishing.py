"""Brings the search index up to date with crawl.db."""

import time
from collections.abc import Callable
from contextlib import ExitStack, suppress
from dataclasses import dataclass
from functools import partial
from typing import Any
from zlib import crc32

from searchkit.config.access import read_access
from searchkit.errors import NotOwn
from searchkit.index.backends import is_published, open_writer
from searchkit.index.build.revision import revision
from searchkit.index.feed import (
    REFRESH_SHARE,
    Differences,
    IndexWriter,
    Job,
    Progress,
    Unsound,
    counts_in_summary,
)
from searchkit.logs import Log
from searchkit.storage import databases, formats, locks
from searchkit.storage.overlays import HIDING
from searchkit.store import changes, protections, reconcile, removals
from searchkit.store.accepted import AcceptedDocuments
from searchkit.store.database import CrawlDb, damaged_crawl
from searchkit.store.link_check import refresh_reports
from searchkit.store.overlay import sync_overlay
from searchkit.store.sources import scopes_of
from searchkit.text import money
from searchkit.workers import Workers, default_count

PUSHED_SHARE = 0.5
QUICKLY_BUILT = 200  # pages


@dataclass
class Publication:
    """The outcome of bringing the search index up to date.

    `documents` is how many the index now holds; `added`, `changed` and `removed` compare it with
    the index before. `published` is False if there was nothing to do. `refreshed` is True if the
    whole index was built anew, with its site-wide signals.
    """

    documents: int
    added: int = 0
    changed: int = 0
    removed: int = 0
    published: bool = False
    refreshed: bool = False
    embedded: int = 0  # passages that were given vectors


def publish(
    db: CrawlDb,
    rebuild: bool = False,
    jobs: int = 0,
    progress: Progress = lambda *_: None,
    take_over: bool = False,
    quickly: bool = False,
    always: bool = False,
) -> Publication:
    """Publish the accepted documents. Without `always`, that takes a change.

    `take_over` lets it replace what another folder has published under the same name. `quickly` is
    for a push: it leaves fetched pages to their crawl, and puts off learning the site anew.
    """
    with locks.publish_lock(db.folder):
        _finish_conversions(db)
        with suppress(NotOwn):  # that folder's removals hold for as long as its pages are shown
            sync_overlay(db)
        shown, erased = changes.last_serial(db, *HIDING), removals.erase_removed(db)
        if not quickly and _needs_reconciling(db):
            with db.writing():
                reconcile.Reconciliation(db).apply(defer_losses=True)
            refresh_reports(db)
        elif rebuild or erased:
            refresh_reports(db, anew=rebuild)
        applied = _apply_hiding(db)
        if applied != shown:
            with suppress(NotOwn):
                sync_overlay(db)
        accepted, jobs = AcceptedDocuments(db), jobs or default_count()
        accepted.repeats.refresh()
        with open_writer(db.folder, take_over) as writer:
            attempt = partial(_publish, accepted, applied, writer, always, quickly, jobs, progress)
            try:
                publication = attempt(rebuild)
            except Unsound:
                writer.summary = None
                publication = attempt(True)
        if publication.refreshed:
            sync_overlay(db)
    if publication.published:
        counts = f"{db.folder.name}: {publication.documents} documents"
        Log(db.folder.logs, "searchkit").write("published", counts)
    return publication


def _finish_conversions(db: CrawlDb) -> None:
    """An upgrade, a restore or a table's run may have left stored pages to be rewritten."""
    if any(map(db.setting, (*formats.UNCONVERTED, "withholding"))):
        from searchkit.store import upgrading, withholding  # which load all that reads tables

        upgrading.convert(db)
        withholding.enforce(db)


def _needs_reconciling(db: CrawlDb) -> bool:
    has_other_rules = db.setting("access") != read_access(db.folder).signature
    return has_other_rules or changes.is_due(db, changes.RECONCILE)


def _apply_hiding(db: CrawlDb) -> int:
    """Bring the documents in line with all removals and protections. Return the last one's number.

    Those are logged without the publish lock, so more may come at any moment.
    """
    while True:
        removals.erase_removed(db)
        with db.writing():
            if not changes.is_due(db, changes.ERASE):
                protections.reindex_changed(db)
                changes.note_published(db, db.next_id("pages") - 1)
                return changes.last_serial(db, *HIDING)


def _publish(
    accepted: AcceptedDocuments,
    applied: int,
    writer: IndexWriter,
    always: bool,
    quickly: bool,
    jobs: int,
    progress: Progress,
    rebuild: bool,
) -> Publication:
    live, folder = writer.summary, accepted.db.folder
    due = writer.differences(accepted) if live else Differences([], accepted.pages(), 0)
    added, removed = len(due.coming) - due.changed, len(due.gone) - due.changed
    result = Publication(accepted.count, added, due.changed, removed)
    basis: dict[str, object] = {"revision": revision()}
    rebuild = rebuild or writer.is_building or not live or live["basis"] != basis
    # What a listing keeps of its text depends on who may read the pages that it lists. That hides
    # nothing, so a push leaves it to the next crawl.
    listed_under = crc32(accepted.access.signature.encode())
    if live and not rebuild and live.get("listed_under") != listed_under:
        rebuild = not quickly
        listed_under = listed_under if rebuild else live["listed_under"]
    scopes = scopes_of(accepted.db)
    folded_under = crc32(accepted.db.setting("access").encode())
    is_current = live and live.get("scopes") == scopes and not (due.gone or due.coming)
    if is_current and not (rebuild or always or writer.is_amending):
        return result
    drift = (live["drift"] if live else 0) + len(due.coming) + removed
    share = PUSHED_SHARE if quickly and accepted.count > QUICKLY_BUILT else REFRESH_SHARE
    result.refreshed = rebuild or drift > share * accepted.count
    # What is published may be the last sound copy. A small change leaves that in place.
    may_lose = result.refreshed and is_published(folder)
    if may_lose and (fault := databases.fault_of(folder.crawl_db, formats.CRAWL)):
        raise damaged_crawl(folder, fault)

    def summarise(counts_by: Callable[[str], dict[str, int]]) -> dict[str, Any]:
        return {
            "documents": accepted.count,
            "published": time.time(),
            "basis": basis,
            "scopes": scopes,
            "applied": applied,
            "access": [folded_under],
            "listed_under": listed_under,
            "drift": 0 if result.refreshed else drift,
            "position": changes.position(accepted.db),
            **counts_in_summary(counts_by),
            "currencies": live["currencies"] if live and not rebuild else money.unusual_forms(),
        }

    with Workers(jobs) as workers, ExitStack() as stack:
        if result.refreshed and accepted.db.has_long_log():
            workers.start()
            stack.enter_context(accepted.db.checkpoint_beside())
        job = Job(accepted, workers, progress, summarise)
        if result.refreshed:
            writer.build(job)
        else:
            writer.amend(job, due)
    result.published = True
    return result
