"""Brings the search index up to date with crawl.db."""

import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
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
from searchkit.store import protections, reconcile, removals, upgrading, withholding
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
        upgrading.protect_earlier_pages(db)
        upgrading.convert(db)
        withholding.enforce(db)
        with suppress(NotOwn):  # that folder's removals hold for as long as its pages are shown
            sync_overlay(db)
        erased = removals.erase_removed(db)
        access = read_access(db.folder)
        if not quickly and (db.needs_reconciling() or db.setting("access") != access.signature()):
            with db.writing():
                reconcile.Reconciliation(db).apply(defer_losses=True)
            refresh_reports(db)
        elif rebuild or erased:
            refresh_reports(db, anew=rebuild)
        if protections.last_serial(db) != protections.taken_in(db):
            with suppress(NotOwn):
                sync_overlay(db)
        protections.take_in(db)
        accepted, jobs = AcceptedDocuments(db), jobs or default_count()
        accepted.repeats.refresh()
        with open_writer(db.folder, take_over) as writer:
            try:
                publication = _publish(accepted, writer, rebuild, always, quickly, jobs, progress)
            except Unsound:
                writer.summary = None
                publication = _publish(accepted, writer, True, always, quickly, jobs, progress)
        if publication.refreshed:
            sync_overlay(db)
    if publication.published:
        counts = f"{db.folder.name}: {publication.documents} documents"
        Log(db.folder.logs, "searchkit").write("published", counts)
    return publication


def _publish(
    accepted: AcceptedDocuments,
    writer: IndexWriter,
    rebuild: bool,
    always: bool,
    quickly: bool,
    jobs: int,
    progress: Progress,
) -> Publication:
    live, folder = writer.summary, accepted.db.folder
    due = writer.differences(accepted) if live else Differences([], accepted.pages(), 0)
    added, removed = len(due.coming) - due.changed, len(due.gone) - due.changed
    result = Publication(accepted.count, added, due.changed, removed)
    basis: dict[str, object] = {"revision": revision()}
    rebuild = rebuild or writer.is_building or not live or live["basis"] != basis
    # What a listing keeps of its text depends on who may read the pages that it lists. That hides
    # nothing, so a push leaves it to the next crawl.
    listed_under = crc32(accepted.access.signature().encode())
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
            "erased": removals.erased_through(accepted.db),
            "protected": protections.taken_in(accepted.db),
            "access": [folded_under],
            "listed_under": listed_under,
            "drift": 0 if result.refreshed else drift,
            "journal": accepted.journal_position(),
            **counts_in_summary(counts_by),
            "currencies": live["currencies"] if live and not rebuild else money.unusual_forms(),
        }

    with Workers(jobs) as workers:
        job = Job(accepted, workers, progress, summarise)
        if result.refreshed:
            writer.build(job)
        else:
            writer.amend(job, due)
    result.published = True
    return result
