"""Runs a whole crawl: it chooses the sources, crawls them, and reconciles the documents."""

import math
import os
import time
from collections import Counter
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field
from functools import partial

from searchkit import urls
from searchkit.config.sets import read_sets
from searchkit.config.spider import read_spider_config
from searchkit.core.row_sets import AddressSet
from searchkit.crawl import DEFAULT_THREADS, start_points
from searchkit.crawl.crawler import Crawler, FetchedPage, SchedulerFactory
from searchkit.crawl.dry_run import dry_run
from searchkit.crawl.policy.scope import Folder, Source
from searchkit.crawl.scheduler import Scheduler
from searchkit.crawl.tasks import Tasks
from searchkit.errors import CrawlError, IndexUnavailable, UsageError
from searchkit.logs import Log
from searchkit.storage import locks
from searchkit.storage.overlays import PROTECTED
from searchkit.store import (
    changes,
    crawl_status,
    losses,
    maintenance,
    reasons,
    removals,
    sources,
    tables,
)
from searchkit.store.database import CrawlDb
from searchkit.store.link_check import refresh_reports
from searchkit.store.overlay import sync_overlay
from searchkit.store.protecting import Protector
from searchkit.store.sources import SourceRecord
from searchkit.workers import Workers, default_count


@dataclass
class Options:
    """The settings and callbacks of one run."""

    threads: int = DEFAULT_THREADS
    delay: float | None = None
    force: bool = False
    is_whole: bool = False  # no start point was named, so `force` covers every source
    should_stop: Callable[[], bool] = lambda: False
    on_page: Callable[[FetchedPage], None] = lambda _: None
    room: Callable[[], float] = lambda: math.inf  # for more pages, before `on_page` has to act


@dataclass(frozen=True)
class Unread:
    """A start point that could not be read."""

    address: str
    reason: str
    detail: str
    http_status: int | None = None
    is_remembered: bool = False  # it is tried at each crawl until it is forgotten

    @property
    def was_answered(self) -> bool:
        """True if the server did answer, if only about its robots.txt."""
        return self.http_status is not None or self.reason in ("robots", "robots_unavailable")

    def error(self, pages_are_kept: bool = False) -> CrawlError:
        error = reasons.cannot_read(self.address, self.reason, self.detail, self.http_status)
        cure = error.cure
        if self.reason == "unknown_host" and "." not in urls.host_of(self.address):
            cure += ", or of the folder if you meant one"
        if pages_are_kept:
            cure += "; the old pages are kept (--force drops them)"
        elif self.is_remembered:
            cure += f"; if it is gone for good, run `crawl --forget {self.address}`"
        return CrawlError(error.cause, cure)


@dataclass
class Report:
    """What one run did, and what went wrong in it."""

    source_ids: list[int]
    finished: bool = True
    resumed: bool = False
    results: Counter[str] = field(default_factory=Counter)
    start_count: int = 0
    unread: list[Unread] = field(default_factory=list)
    holds: list[losses.Hold] = field(default_factory=list)
    abandoned: dict[str, str] = field(default_factory=dict)  # origins, and why
    dropped: int = 0  # the pages that a changed rule removed
    undo: list[str] = field(default_factory=list)  # what would bring them back
    overlaps: int = 0
    no_browser: CrawlError | None = None  # why pages that needed rendering went without


class Crawl:
    """The crawls of one index, under its configuration. The caller must hold the crawl lock."""

    def __init__(self, db: CrawlDb) -> None:
        self.db = db
        self._shown = changes.last_serial(db, PROTECTED)
        self._next_showing = 0.0
        self.sets = read_sets(db.folder)
        self.config = read_spider_config(db.folder)
        self.log = Log(db.folder.logs, f"{db.folder.name}_spider")

    def show_closings(self, may_wait: bool = False) -> None:
        """Tell searches of the pages that have closed.

        With `may_wait`, a long run of changes spends a tenth of its time on this at most.
        """
        began, last = time.monotonic(), changes.last_serial(self.db, PROTECTED)
        if last != self._shown and not (may_wait and began < self._next_showing):
            with suppress(IndexUnavailable):  # the next publish or `status` reports it
                sync_overlay(self.db)
                self._shown = last
            self._next_showing = began + 10 * (time.monotonic() - began)

    def everything(self) -> list[SourceRecord]:
        """Return the sources of a crawl that names none: remembered start points and sets.cnf."""
        stored = sources.stored(self.db)
        kinds = (sources.START, sources.ROBOT, sources.FOLDER)
        named = [
            source
            for source in stored
            if source.kind.startswith(kinds) or source.address == sources.FETCHED
        ]
        return named + self.server_sets()

    def server_sets(self) -> list[SourceRecord]:
        """Return the source for sets.cnf, if there is one.

        An emptied sets.cnf still counts, so that its pages leave the index.
        """
        known = any(record.kind == sources.SETS for record in sources.stored(self.db))
        return [start_points.sets_record(self.sets)] if self.sets.servers or known else []

    def start_points(self, typed: list[str]) -> list[SourceRecord]:
        """Return the remembered sources that these addresses or paths name, or raise UsageError."""
        stored = [record for record in sources.stored(self.db) if record.kind != sources.SETS]
        named = {start: start_points.named_by(start, stored) for start in typed}
        for start in typed:
            if not named[start]:
                known = ", ".join(record.address for record in stored) or "none"
                raise UsageError(f"{start} is not a start point", f"those remembered are: {known}")
        return [record for records in named.values() for record in records]

    def forget(self, typed: list[str]) -> None:
        """Forget these start points, and drop the documents that only they reached."""
        with locks.publish_lock(self.db.folder), self.db.writing():
            for record in self.start_points(typed):
                if record.address.startswith(sources.RECORDS):  # also where a crawl reaches them
                    # All are read first, since dropping them changes what the query finds.
                    rows = AddressSet().relative(tables.addresses_of(self.db, record.address))
                    tables.drop(self.db, rows)
                    tables.forget(self.db, record.address.removeprefix(sources.RECORDS))
                elif record.address == sources.GIVEN:
                    tables.forget(self.db, tables.PUSHED)
                sources.forget(self.db, record)
        self.reconcile(Report([]), [], force=False)

    def run(self, wanted: list[SourceRecord], options: Options) -> Report:
        """Remember and crawl these sources, then reconcile unless the crawl was stopped."""
        wanted = [start_points.with_limits(source, self.config) for source in wanted]
        known = {
            (source.kind, source.address): source.options for source in sources.stored(self.db)
        }
        changed = [r for r in wanted if known.get((r.kind, r.address), r.options) != r.options]
        # Only what the changed options drop is excused, so they cannot hide a site's outage.
        dropped = dry_run(self.db, self.config, self.sets, changed, []) if changed else []
        with self.db.writing():
            sources.release(self.db, [status.url for status in dropped])
            records = {(r := sources.remember(self.db, source)).id: r for source in wanted}
        chosen = [start_points.source_of(record, self.sets) for record in records.values()]
        report = Report(list(records), resumed=any(r.unfinished for r in records.values()))
        chosen = [source for source in chosen if self._is_available(source, report)]
        self.fetch(chosen, options, report, self.begin_rounds)
        if report.finished:
            with self.db.writing():
                for source in chosen:
                    sources.finish_round(self.db, source.record)
                Protector(self.db, self.config).note_unwalked([source.record for source in chosen])
            reconciled = report.source_ids
            if options.force and options.is_whole:
                reconciled = [source.id for source in sources.stored(self.db)]
            self.reconcile(report, reconciled, options.force)
            undo = (start_points.undo_of(new, known[new.kind, new.address]) for new in changed)
            report.undo = list(dict.fromkeys(undo))
            if report.dropped:
                self.log.write("dropped_by_rules", f"{report.dropped} {' '.join(report.undo)}")
            for source in chosen:
                self._check_starts(source, report, options.is_whole)
            self._forget_mistakes(list(records.values()), report)
        return report

    def fetch(
        self,
        chosen: list[Source],
        options: Options,
        report: Report,
        fill_frontier: Callable[[Crawler], None],
        make_scheduler: SchedulerFactory = Scheduler,
    ) -> None:
        """Run the crawl loop over the entries that `fill_frontier` queues, and fill the report."""
        if changes.is_due(self.db, changes.ERASE):  # a cut-off `remove` must not hit new fetches
            with locks.publish_lock(self.db.folder):
                removals.erase_removed(self.db)
        with Workers(default_count()) as workers, self.db.large_cache():
            tasks = Tasks(options.threads, workers)
            crawler = Crawler(self.db, self.config, chosen, tasks, self.log, make_scheduler)
            crawler.delay, crawler.on_page = options.delay, options.on_page
            crawler.room = options.room
            crawler.revalidation.trusts_sitemaps = not options.force
            crawler.revalidation.own_sites = self._own_sites(chosen)
            with self.db.writing():
                crawler.round = sources.next_round(self.db)
                fill_frontier(crawler)
            crawler.on_commit = partial(self.show_closings, may_wait=True)
            try:
                with self.db.writing():
                    report.finished = crawler.run(options.should_stop)
            finally:
                self.show_closings()
        report.results = crawler.results
        report.abandoned = {o: h.pace.down.detail for o, h in crawler.hosts.items() if h.pace.down}
        report.no_browser = crawler.renderer.lack
        report.overlaps = crawler.scheduler.overlaps

    def _own_sites(self, chosen: list[Source]) -> list[Source]:
        """Return the sources with --ignore-noindex. Those being crawled know where they moved."""
        known = {
            source.id: start_points.source_of(source, self.sets)
            for source in sources.stored(self.db)
            if source.options.get("ignore_noindex")
        }
        return list(
            (
                known | {source.record.id: source for source in chosen if source.ignores_robots}
            ).values()
        )

    def begin_rounds(self, crawler: Crawler) -> None:
        chosen = crawler.scheduler.sources.values()
        fresh = [source for source in chosen if not source.record.unfinished]
        for source in fresh:
            sources.begin_round(self.db, source.record, crawler.round)
        crawler.scheduler.resume()
        for source in fresh:
            crawler.scheduler.seed(source)

    def reconcile(self, report: Report, source_ids: list[int], force: bool) -> None:
        """Update the documents from the fetched pages, and rewrite reports.db.

        The report gets the holds on these sources' hosts. `force` accepts those hosts' losses.
        """
        with locks.publish_lock(self.db.folder):
            with self.db.writing():
                hosts = sources.hosts_of(self.db, source_ids)
                forced = hosts if force else set()
                holds, report.dropped = losses.accept_or_hold(self.db, self.config, forced)
                maintenance.discard_unused(self.db)
            self.show_closings()
            refresh_reports(self.db)
        report.holds = [hold for hold in holds if hold.host in hosts]
        for hold in report.holds:
            self.log.write("mass_loss", str(hold.error()))

    def _is_available(self, source: Source, report: Report) -> bool:
        """Return False for a folder that cannot be opened, and report it as unread.

        Such a folder may only be unmounted, so it is not crawled and keeps its pages.
        """
        if not isinstance(source, Folder):
            return True
        report.start_count += 1
        try:
            os.scandir(source.path).close()
        except OSError as error:
            report.unread.append(Unread(source.path, "unreadable_file", str(error.strerror)))
            return False
        return True

    def _check_starts(self, source: Source, report: Report, is_refresh: bool) -> None:
        """Count the source's start URLs in the report, and list those that were not read."""
        record = source.record
        # A page that was added by itself leaves as any other page does, and may come back.
        is_single = record.kind.startswith(sources.ROBOT) or source.depth == 0
        has_left = is_single and not sources.holds_documents(self.db, record)
        for url in dict.fromkeys(source.seeds() if record.kind != sources.PUSH else ()):
            status = crawl_status.final_status(self.db, url)
            if status is None or status.reason in ("rule", "page_limit"):
                continue
            if is_refresh and not status.was_read and (has_left or status.reason == "blocked"):
                continue
            report.start_count += 1
            if not status.was_read:
                is_kept = is_refresh and record.kind != sources.SETS
                report.unread.append(
                    Unread(url, status.reason, status.detail, status.http_status, is_kept)
                )

    def _forget_mistakes(self, records: list[SourceRecord], report: Report) -> None:
        """Forget new start points that gave no page, as likely typos, and an emptied sets.cnf."""
        unread = {unread.address for unread in report.unread}
        with self.db.writing():
            for record in records:
                useless = record.address in unread and not sources.holds_documents(self.db, record)
                emptied = record.kind == sources.SETS and not self.sets.servers
                if (useless and record.crawled is None) or emptied:
                    sources.forget(self.db, record)
