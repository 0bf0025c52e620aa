"""Brings search.db up to date with crawl.db."""

import hashlib
import sqlite3
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any

from searchkit import packing
from searchkit.errors import IndexUnavailable
from searchkit.index import site as sites
from searchkit.index.analysing import Work, analyse
from searchkit.index.entries import Crawled
from searchkit.index.popularity import LinkGraph
from searchkit.logs import Log
from searchkit.store import generations, locks, maintenance, settling, sources, versions
from searchkit.store.batches import Batch, batch_of
from searchkit.store.crawl_db import CrawlDb, damaged_crawl
from searchkit.store.curation import sync_overlay
from searchkit.store.feed import Feed
from searchkit.store.reporting import refresh_reports
from searchkit.store.search_db import SearchDb
from searchkit.store.search_writer import SearchWriter
from searchkit.text import analysis
from searchkit.workers import Workers, core_count

# Site-wide signals are learned anew once this share of the documents has changed.
REFRESH_SHARE = 0.1
BATCH_DOCUMENTS = 400
BATCH_BYTES = 1 << 20
MOST_WORKERS = 8

Progress = Callable[[int, int], None]


@dataclass
class Publication:
    documents: int
    added: int = 0
    changed: int = 0
    removed: int = 0
    published: bool = False
    refreshed: bool = False


def publish(
    db: CrawlDb, rebuild: bool = False, jobs: int = 0, progress: Progress = lambda *_: None
) -> Publication:
    """Publishes nothing if nothing has changed."""
    with locks.publish_lock(db.folder):
        sync_overlay(db)
        if db.setting("unsettled"):
            with db.writing():
                settling.Settlement(db).apply(defer_losses=True)
            refresh_reports(db)
        elif rebuild:
            refresh_reports(db, anew=True)
        publisher = _Publisher(db, jobs or min(core_count(), MOST_WORKERS), progress)
        try:
            publication = publisher.run(rebuild)
        except (sqlite3.DatabaseError, packing.Damaged) as error:
            if not publisher.live or isinstance(error, sqlite3.OperationalError):
                raise
            publisher.live = None  # damaged further in than its opening showed
            publication = publisher.run(rebuild=True)
    if publication.published:
        counts = f"{db.folder.name}: {publication.documents} documents"
        Log(db.folder.logs, "searchkit").write("published", counts)
    return publication


def _live_summary(db: CrawlDb) -> dict[str, Any] | None:
    try:
        with SearchDb(db.folder) as live:
            return live.summary if generations.is_intact(db.folder) else None
    except versions.NewerFormat:
        raise
    except IndexUnavailable:
        return None


def _batch(work: Work) -> Batch:
    return batch_of(analyse(work))


class _Publisher:
    def __init__(self, db: CrawlDb, jobs: int, progress: Progress) -> None:
        self.db = db
        self.jobs = jobs
        self.progress = progress
        self.feed = Feed(db)
        self.live = _live_summary(db)
        self.roots = sources.file_roots(db)

    def run(self, rebuild: bool) -> Publication:
        feed, live, folder = self.feed, self.live, self.db.folder
        gone, coming, changed = (
            feed.differences(folder.search_db) if live else ([], feed.pages(), 0)
        )
        result = Publication(feed.count, len(coming) - changed, changed, len(gone) - changed)
        aliases = hashlib.sha1()
        for alias in feed.aliases():
            aliases.update(repr(alias).encode())
        basis = {"analyser": analysis.VERSION, "format": versions.SEARCH}
        rebuild = rebuild or not live or live["basis"] != basis
        if live and not (rebuild or gone or coming) and live["aliases"] == aliases.hexdigest():
            return result

        # What is published may be the last sound copy.
        if fault := maintenance.fault_of(folder.crawl_db, versions.CRAWL):
            raise damaged_crawl(folder, fault)
        drift = (live["drift"] if live else 0) + len(coming) + result.removed
        refresh = rebuild or drift > REFRESH_SHARE * feed.count
        with (
            Workers(self.jobs) as workers,
            generations.draft(folder, from_live=not refresh, keep_live=bool(live)) as path,
            SearchWriter(path) as writer,
        ):
            if refresh:
                self._build(writer, workers)
            else:
                self._amend(writer, workers, gone, coming)
            writer.set_aliases(feed.aliases())
            summary = {
                "documents": feed.count,
                "published": time.time(),
                "basis": basis,
                "drift": 0 if refresh else drift,
                "aliases": aliases.hexdigest(),
                "languages": writer.counts_by("language"),
                "types": writer.counts_by("type"),
                "hosts": len(writer.counts_by("host")),
            }
            writer.finish(summary, compact=refresh)
        result.published, result.refreshed = True, refresh
        return result

    def _build(self, writer: SearchWriter, workers: Workers) -> None:
        site = sites.survey(self.feed, self.roots, workers)
        ids = {page: number for number, page in enumerate(self.feed.pages(), 1)}
        graph = LinkGraph()

        def note_sources(pages: str) -> None:
            graph.add(ids[int(page)] for page in pages.split(",") if page)

        self._add(writer, workers, site, ids, note_sources)
        writer.set_meta(site=site.dumps(), popularity=graph.popularity())

    def _amend(
        self, writer: SearchWriter, workers: Workers, gone: list[int], coming: list[int]
    ) -> None:
        site = sites.Site.loads(writer.meta("site"))
        popularity = writer.meta("popularity")
        inherited = {}

        def leaving() -> Iterator[Work]:
            for start in range(0, len(gone), BATCH_DOCUMENTS):
                rows = [writer.stored(each) for each in gone[start : start + BATCH_DOCUMENTS]]
                inherited.update({row[1]: popularity[row[0]] for row in rows})
                yield Work(site.average_length, [], rows)

        for batch in workers.map(_batch, leaving()):
            writer.remove(batch)
        ids = {page: number for number, page in enumerate(coming, len(popularity))}
        self._add(writer, workers, site, ids, lambda _: None)
        added = bytes(inherited.get(self.feed.url_of(page), 0) for page in coming)
        writer.set_meta(popularity=popularity + added)

    def _add(
        self,
        writer: SearchWriter,
        workers: Workers,
        site: sites.Site,
        ids: dict[int, int],
        note_sources: Callable[[str], None],
    ) -> None:
        def coming() -> Iterator[Work]:
            crawled, size = [], 0
            for page, number in ids.items():
                row, inbound = dict(self.feed.document(page)), self.feed.inbound(page)
                note_sources(inbound["sources"] or "")
                texts = (inbound["texts"] or "", inbound["menu_texts"] or "")
                root = sites.root_of(row["url"], self.roots)
                repeated = site.repeated_at(row["url"], row["language"], self.roots)
                host_size = site.host_sizes.get(row["host"], 0)
                crawled.append(Crawled(number, row, *texts, root, repeated, host_size))
                size += len(row["document"])
                if len(crawled) >= BATCH_DOCUMENTS or size >= BATCH_BYTES:
                    yield Work(site.average_length, crawled, [])
                    crawled, size = [], 0
            yield Work(site.average_length, crawled, [])

        done = 0
        for batch in workers.map(_batch, coming()):
            writer.add(batch)
            done += len(batch.documents)
            self.progress(done, len(ids))
