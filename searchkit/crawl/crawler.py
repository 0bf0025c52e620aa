"""Runs the crawl loop: take a frontier entry, fetch its page, record it, queue its links."""

import math
import time
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from itertools import islice

from searchkit import urls
from searchkit.config.spider import SpiderConfig
from searchkit.crawl import recording
from searchkit.crawl.fetch.fetcher import Permit, Response
from searchkit.crawl.fetch.folder import FolderFetcher
from searchkit.crawl.fetch.http import HttpFetcher
from searchkit.crawl.frontier import SITEMAP, START, FrontierEntry
from searchkit.crawl.hosts import Host, Hosts, look_up
from searchkit.crawl.policy.robots import Robots
from searchkit.crawl.policy.scope import Folder, Source
from searchkit.crawl.policy.traps import is_download
from searchkit.crawl.recording import Finished, Reading, Recorder, mark_if_unchanged, read_file
from searchkit.crawl.render.renderer import Renderer, ScriptRequests, wants_rendering
from searchkit.crawl.revalidation import Revalidation
from searchkit.crawl.scheduler import FOLDER_QUEUE, Scheduler
from searchkit.crawl.tasks import Tasks
from searchkit.extract import sitemap
from searchkit.extract.format import Original
from searchkit.logs import Log
from searchkit.store.database import CrawlDb
from searchkit.store.extraction import Extraction
from searchkit.store.pages import Page, Write

COMMIT_PERIOD = 0.5
# flock is not fair: without this pause, in seconds, a busy crawl would starve other writers.
TURN_OF_OTHERS = 0.002
POLL_PERIOD = 0.1
HOSTS_AT_ONCE = 256
FILES_AT_ONCE = PUT_AT_ONCE = 32

SchedulerFactory = Callable[..., Scheduler]


@dataclass(frozen=True)
class FetchedPage:
    """One address that a crawl has dealt with, and the crawl's progress so far.

    `title`, `type`, `size`, `characters` and `links` are set only if the fetch gave a new version
    that can be indexed.
    """

    url: str
    result: str  # "new", "changed", "unchanged" or a key of `reasons.REASONS`
    done: int  # how many the crawl has dealt with
    known: int  # how many it knows of
    title: str | None = None
    type: str = ""
    size: int = 0
    characters: int = 0
    links: int = 0


class Crawler:
    """The loop that empties the frontier. Only the thread that calls `run` uses the database."""

    def __init__(
        self,
        db: CrawlDb,
        config: SpiderConfig,
        sources: list[Source],
        tasks: Tasks,
        log: Log,
        make_scheduler: SchedulerFactory,
    ) -> None:
        self.db = db
        self.config = config
        self.tasks = tasks
        self.log = log
        self.fetcher = HttpFetcher(config)
        self.extraction = Extraction(config)
        self._file_extraction = Extraction(config, makes_gists=False)
        self.revalidation = Revalidation(db, self.extraction)
        self.hosts = Hosts(config)
        self.renderer = Renderer(
            self.extraction, tasks, ScriptRequests(config, self.fetcher, self.hosts, tasks)
        )
        self.scheduler = make_scheduler(db, config, sources, log, self._note_queued)
        self.frontier, self.pages = self.scheduler.frontier, self.scheduler.pages
        self.round = 0
        self.delay: float | None = None  # for this run; it overrides each source's own
        self.room: Callable[[], float] = lambda: math.inf  # for pages in the next batch
        self.on_page: Callable[[FetchedPage], None] = lambda _: None
        self.on_commit: Callable[[], None] = lambda: None
        self.recorder = Recorder(self.pages, config, log)
        self.results: Counter[str] = Counter()
        self._known = 0
        self._queues: dict[str, None] = {}  # those that may hold entries, longest idle first
        self._in_flight: dict[int, list[FrontierEntry]] = {}
        self._tries: Counter[int] = Counter()
        self._finished: list[Finished] = []

    def run(self, should_stop: Callable[[], bool]) -> bool:
        """Crawl until the frontier is empty, and return False if stopped before that.

        Pages that were in flight at a stop are fetched again by the next crawl.
        """
        committed = time.monotonic()
        try:
            while self._queues or self._finished or not self.tasks.idle:
                if should_stop():
                    return False
                self._begin()
                soonest = min(self.renderer.requests.dispatch(), self._dispatch())
                wait = min(soonest - time.monotonic(), POLL_PERIOD)
                is_busy = self._is_put_due() or (self.tasks.idle and not self._queues)
                finish = self.tasks.next_result(0 if is_busy else wait)
                if finish:
                    finish()
                while len(self._finished) < PUT_AT_ONCE and (another := self.tasks.next_result(0)):
                    another()
                if self._is_put_due() or not finish:
                    self._put_finished()
                is_idle = not (finish or is_busy) and wait > 0
                if is_idle or time.monotonic() - committed > COMMIT_PERIOD:
                    self.db.commit()
                    time.sleep(TURN_OF_OTHERS)
                    self.on_commit()
                    committed = time.monotonic()
            return True
        finally:
            self.fetcher.close()
            self.renderer.close()
            self.tasks.close()

    def _begin(self) -> None:
        if not self.db.connection.in_transaction:
            self.pages.begin()
            self.scheduler.look_for_changes()

    def _note_queued(self, queue: str, count: int) -> None:
        self._queues[queue] = None
        self._known += count

    def _dispatch(self) -> float:
        """Give each queue one turn, and return the time at which the next turn is possible."""
        soonest = math.inf
        share = max(self.tasks.threads // max(len(self._queues), 1), 1)
        for queue in list(islice(self._queues, HOSTS_AT_ONCE)):
            if self.tasks.full:
                return math.inf
            # The last threads are kept for hosts that have no connection yet.
            if len(self.hosts) > 1 and self.tasks.fetching >= self.tasks.threads * 3 // 4:
                share = 1
            ready = 0 if queue == FOLDER_QUEUE else self._ready_at(self.hosts[queue], share)
            if ready <= time.monotonic():
                del self._queues[queue]
                most = FILES_AT_ONCE if queue == FOLDER_QUEUE else 1
                if entries := self.frontier.take(queue, most):
                    self._queues[queue] = None
                    pages = self.pages.get_all(entry.page for entry in entries)
                    for entry in entries:
                        self._start(entry, pages[entry.page])
            soonest = min(soonest, ready)
        return soonest

    def _ready_at(self, host: Host, share: int) -> float:
        if host.preparing:
            return math.inf
        if host.pace.down or (host.robots and host.robots.failure):
            return 0
        return host.pace.ready_at(share)

    def _permit(self, entry: FrontierEntry) -> Permit:
        return self.fetcher.permit(
            self.scheduler.sources[entry.source].named_host(entry.queue + "/")
        )

    def _refuse(self, entry: FrontierEntry, reason: str, detail: str) -> None:
        self.frontier.refuse(entry, reason, detail)
        self._known -= 1

    def _may_visit(self, host: Host, entry: FrontierEntry) -> bool:
        """Return True if robots.txt is loaded and the address rule lets this source in.

        If robots.txt is missing or stale, fetch it and requeue the entry. If the host is closed,
        refuse the entry but leave the page alone, because another source may be allowed there.
        """
        permit = self._permit(entry)
        if closed := host.closed.get(permit.named):
            self._refuse(entry, "private_address", closed)
            return False
        if closed is None or host.robots is None or host.robots.expires < time.monotonic():
            self.frontier.set_state(entry, "queued")
            host.preparing = True
            job = partial(look_up, self.fetcher, host.origin, permit)
            self.tasks.fetch(job, lambda found: self._finish_lookup(host, entry, *found))
            return False
        return True

    def _start(self, entry: FrontierEntry, page: Page) -> None:
        source = self.scheduler.sources[entry.source]
        host = None if entry.queue == FOLDER_QUEUE else self.hosts[entry.queue]
        if host and not self._may_visit(host, entry):
            return
        if refusal := self.scheduler.late_refusal(entry, page):
            self._refuse(entry, refusal.refusal, refusal.detail)
            return
        if host and page.content and self._is_feed(entry, page.type):
            self.scheduler.uncount(entry)
            self.frontier.make_sitemap(entry)
        if page.id in self._in_flight:
            self._in_flight[page.id].append(entry)
        elif page.round >= entry.round or page.is_given:
            self._known -= 1
            self._expand(entry, page)
        else:
            self._in_flight[page.id] = [entry]
            if host:
                self._fetch(host, entry, page)
            elif isinstance(source, Folder):
                self._read_file(source, page, entry.listed_date)

    def _is_feed(self, entry: FrontierEntry, kind: str | None) -> bool:
        """Return True for a start address that is a feed or a sitemap, though not named so."""
        is_page = (kind or "") in self.config.converters
        return entry.role == START and sitemap.is_typed_like_one(kind) and not is_page

    def _finish_lookup(
        self, host: Host, entry: FrontierEntry, robots: Robots, address: str
    ) -> None:
        """Take in a host's robots.txt and address, unless the lookup is to be tried again."""
        host.preparing = False
        host.robots_tries += 1
        failure = robots.failure
        if failure and host.robots_tries < host.pace.tries_for(failure):
            if failure.retry_after is not None:
                host.pace.back_off(failure)
            return
        if failure:
            recording.log_response(self.log, host.origin + "/robots.txt", failure)
        closed = failure.detail if failure and failure.outcome == "private_address" else ""
        host.closed[self._permit(entry).named] = closed
        if not closed:
            delay = self.scheduler.sources[entry.source].delay if self.delay is None else self.delay
            self.hosts.introduce(host, robots, address, delay)

    def _read_file(self, folder: Folder, page: Page, listed_date: int | None) -> None:
        fetcher = FolderFetcher(folder.path, folder.base, listed_date)
        request = self.revalidation.request(folder, page)
        etag, size = fetcher.look_at(request)
        is_redated = listed_date != page.listed_date
        if etag and etag == request.etag and not is_redated:
            self._finish(page, Response("unchanged"))
            return
        fetcher.read_ahead(request)
        digest = None if is_redated else self.revalidation.stored_digest(folder, page)
        job = Reading(self._file_extraction, partial(read_file, fetcher, request, digest))
        self.tasks.extract(job, partial(self._finish, page), size)

    def _fetch(self, host: Host, entry: FrontierEntry, page: Page) -> None:
        robots, source = host.robots or Robots(), self.scheduler.sources[entry.source]
        if failure := robots.failure or host.pace.down:
            self._finish(page, failure, is_logged=not robots.failure)
        elif not robots.allows(page.url):
            self._finish(page, Response("robots", host.origin + "/robots.txt"))
        elif self.revalidation.needs_no_fetch(source, page, entry.listed_date):
            self._finish(page, Response("unchanged", status=200), was_asked=False)
        else:
            host.pace.start()
            host.preparing = entry.role == SITEMAP
            request = replace(
                self.revalidation.request(source, page, entry.listed_date),
                permit=self._permit(entry),
                only_checks=not (entry.indexable or entry.follow)
                and is_download(self.config, page.url),
            )
            if entry.role == SITEMAP:
                request = replace(request, sizes=lambda _: (self.config.max_sitemap_size, False))
            job = partial(self.fetcher.fetch, request)
            self.tasks.fetch(job, partial(self._fetched, host, entry, page))

    def _fetched(self, host: Host, entry: FrontierEntry, page: Page, response: Response) -> None:
        host.pace.finish(response, page.id)
        if response.outcome == "private_address":  # the name now resolves to another address
            for waiting in self._end_flight(page):
                self._refuse(waiting, response.outcome, response.detail)
            return
        self._tries[page.id] += 1
        if self.revalidation.has_new_headers(page, response):
            page.etag = page.last_modified = None
            self.pages.put([Write(page)])
            self._tries[page.id] = 0
        is_feed = response.outcome == "type" and self._is_feed(entry, response.detail)
        if is_feed or self._tries[page.id] < host.pace.tries_for(response):
            for waiting in self._end_flight(page):
                self.scheduler.uncount(waiting)
                if is_feed and waiting is entry:
                    self.frontier.make_sitemap(entry)
                self.frontier.set_state(waiting, "queued")
                self._note_queued(waiting.queue, 0)
            return
        del self._tries[page.id]
        mark_if_unchanged(
            response, self.revalidation.stored_digest(self.scheduler.sources[entry.source], page)
        )
        if original := response.original:
            original.modified = entry.listed_date or original.modified
            job = Reading(self.extraction, response, entry.role == SITEMAP)
            self.tasks.extract(
                job, partial(self._extracted, entry, page, original), len(original.body)
            )
        else:
            self._finish(page, response)

    def _extracted(
        self, entry: FrontierEntry, page: Page, original: Original, response: Response
    ) -> None:
        source, version = self.scheduler.sources[entry.source], response.version
        if version and wants_rendering(source, page.url, version.type, version.is_shell):
            self.renderer.render(source, page, original, response, partial(self._finish, page))
        else:
            self._finish(page, response)

    def _end_flight(self, page: Page) -> list[FrontierEntry]:
        """Take a page out of flight, and return the entries that were waiting for it."""
        entries = self._in_flight.pop(page.id)
        if entries[0].role == SITEMAP:
            self.hosts[entries[0].queue].preparing = False
        return entries

    def _finish(
        self, page: Page, response: Response, is_logged: bool = True, was_asked: bool = True
    ) -> None:
        entry = self._in_flight[page.id][0]
        # Most sites have no sitemap at the usual address, and that is no fault of theirs.
        exists = page.content or response.version or response.outcome == "too_large"
        if entry.role == SITEMAP and not (exists or self._is_named_sitemap(entry, page)):
            is_logged = False
        self._finished.append(Finished(entry, page, response, is_logged, was_asked))

    def _is_put_due(self) -> bool:
        """Storing a batch costs little more than storing a page, so wait while much is queued."""
        waiting, queued = len(self._finished), self._known - self.results.total()
        return waiting > 0 and (self.tasks.idle or waiting >= min(queued // 8, PUT_AT_ONCE // 8))

    def _put_finished(self) -> None:
        """Store the responses that have come, queue what they lead to, and report the progress."""
        room = int(min(self.room(), len(self._finished)))
        batch, self._finished = self._finished[:room], self._finished[room:]
        for finished in batch:
            if self.scheduler.blocks.cover(finished.page.url):  # since its fetch began
                for entry in self._end_flight(finished.page):
                    self._refuse(entry, "blocked", "")
        batch = [finished for finished in batch if finished.page.id in self._in_flight]
        for finished, result in self.recorder.put(batch, self.round) if batch else ():
            self._begin()  # an observer may have published
            self._follow_up(finished, result)

    def _follow_up(self, finished: Finished, result: str) -> None:
        page, version = finished.page, finished.response.version
        entries = self._end_flight(page)
        for entry in entries:
            self._expand(entry, page)
        if page.target is not None and self.fetcher.cookies.of(page.url):
            self.scheduler.retry_after_detour(entries[0], page)
        if entries[0].role == SITEMAP:
            self._known -= 1
            return
        self.results[result] += 1
        told = (page.url, result, self.results.total(), self._known)
        if version and not version.unfit:
            links = version.targets.count("\n") + 1 if version.targets else 0
            self.on_page(
                FetchedPage(*told, version.title, version.type, version.size, version.length, links)
            )
        else:
            self.on_page(FetchedPage(*told))

    def _named_sitemaps(self, entry: FrontierEntry) -> list[str]:
        robots = None if entry.queue == FOLDER_QUEUE else self.hosts[entry.queue].robots
        return robots.sitemaps if robots else []

    def _is_named_sitemap(self, entry: FrontierEntry, page: Page) -> bool:
        named = (urls.resolve(page.url, sitemap) for sitemap in self._named_sitemaps(entry))
        return entry.parent is not None or page.url in named

    def _expand(self, entry: FrontierEntry, page: Page) -> None:
        self.scheduler.expand(entry, page, self._named_sitemaps(entry))
