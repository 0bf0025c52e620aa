"""Runs the daemon's jobs, each in a process of its own, so that none holds up another.

`db` checks and mends the index, `check` fetches known pages again, `tables` reads tables again,
`search` crawls visitors' proposals, `cache` trims the response cache and the query log, and `queue`
fetches for IndexNow.
"""

import multiprocessing
import os
import time
from collections.abc import Callable
from contextlib import ExitStack
from dataclasses import dataclass
from functools import partial

from searchkit import processes
from searchkit.admin import health, proposals
from searchkit.config.searchd import read_search_config
from searchkit.crawl import single_pages
from searchkit.crawl.recheck import Reach, recheck
from searchkit.crawl.run import Crawl, Options, Report
from searchkit.errors import Busy, Error
from searchkit.index import pause
from searchkit.layout import IndexFolder
from searchkit.logs import Log
from searchkit.records import refreshing
from searchkit.storage import locks
from searchkit.store.database import CrawlDb
from searchkit.store.embedding import setting as semantic
from searchkit.store.indexing import unshown
from searchkit.store.losses import FORCE_A_CRAWL
from searchkit.store.publishing import publish
from searchkit.visitors import indexnow, query_log, response_cache
from searchkit.visitors.proposals_db import Visitors

JOBS = ("db", "check", "tables", "search", "cache", "queue")
QUEUE_PERIOD = 2
CRAWLING_JOBS = ("check", "tables", "search")
COMMAND = "vagabond_daemon"


@dataclass(frozen=True)
class Settings:
    """The daemon's options. `periods` gives each job's period in seconds."""

    periods: dict[str, float]
    publish_period: float
    reach: Reach
    search_depth: int
    confirmed_only: bool
    cache_max: int


def pause_after(period: float, worked: float) -> float:
    """Return the seconds to wait after a job: the rest of its period, and at least half of it."""
    return max(period - worked, period / 2)


class Daemon:
    """The jobs of one index. `tell` gets each job's result, and `complain` each failure."""

    def __init__(
        self,
        folder: IndexFolder,
        settings: Settings,
        should_stop: Callable[[], bool],
        tell: Callable[[str], None],
        complain: Callable[[str], None],
    ) -> None:
        self.folder = folder
        self.settings = settings
        self.should_stop = should_stop
        self.tell = tell
        self.complain = complain
        self.log = Log(folder.logs, "searchkit")
        self._last_publish = multiprocessing.RawValue("d", float("-inf"))
        self._due = {job: multiprocessing.RawValue("d", 0) for job in JOBS}

    def once(self) -> bool:
        """Run each job once in this process, and return True if all went well."""
        went_well = [self._attempt(job) for job in (*JOBS, "publish") if not self.should_stop()]
        return all(went_well)

    def run(self) -> None:
        """Run the jobs until asked to stop, and start again any whose process dies."""
        names = {f"the job {job} of {self.folder.name}": job for job in JOBS}
        jobs = {name: partial(self._repeat, job, os.getpid()) for name, job in names.items()}
        processes.supervise(jobs, self.log, self.should_stop)

    def _repeat(self, job: str, parent: int) -> None:
        signalled = self.should_stop
        self.should_stop = lambda: signalled() or os.getppid() != parent
        period = self.settings.periods[job]
        while not self.should_stop():
            if (began := time.monotonic()) < self._due[job].value:
                time.sleep(processes.TICK)
                continue
            self._due[job].value = began + period / 2  # in case the job kills its process
            self._attempt(job)
            if job in CRAWLING_JOBS and not self.should_stop():
                self._attempt("publish")
            self._due[job].value = time.monotonic() + pause_after(period, time.monotonic() - began)

    def _attempt(self, job: str) -> bool:
        """Run one job, and return True if it went well."""
        work = {
            "db": self._db,
            "check": self._check,
            "tables": self._tables,
            "search": self._search,
            "cache": self._cache,
            "queue": self._queue,
            "publish": self._publish,
        }
        try:
            if result := work[job]():
                self.tell(f"{job}: {result}")
        except Exception as error:  # a failing job stops no other, and is tried again
            problem = str(error) if isinstance(error, Error) else repr(error)
            self.log.write("job_failed", f"{job} of {self.folder.name}: {problem}")
            self.complain(f"the job {job} failed: {problem}")
            return False
        return True

    def _db(self) -> str:
        found = health.examine(self.folder, is_unattended=True)
        if found.problems:
            raise Error("; ".join(map(str, found.problems)))
        return "; ".join(found.repairs) or "the index is sound"

    def _check(self) -> str:
        return self._crawl(
            "check", lambda crawl, options: [recheck(crawl, self.settings.reach, options)]
        )

    def _tables(self) -> str:
        done = refreshing.refresh(self.folder, unshown, self.should_stop)
        if done.problems:
            raise Error("; ".join(map(str, done.problems)))
        return ", ".join(f"read {table.name} again" for table in done.tables)

    def _search(self) -> str:
        depth, confirmed_only = self.settings.search_depth, self.settings.confirmed_only
        return self._crawl(
            "search",
            lambda crawl, options: proposals.crawl_proposals(crawl, depth, confirmed_only, options),
        )

    def _crawl(self, job: str, work: Callable[[Crawl, Options], list[Report]]) -> str:
        """Run a crawling job that gives way to any other crawl, and return its result in words."""
        with locks.shared_crawl_lock(self.folder) as is_wanted:

            def gives_way() -> bool:
                return self.should_stop() or is_wanted()

            if gives_way():
                return "gave way to another crawl"
            with CrawlDb(self.folder) as db:
                reports = work(Crawl(db), Options(should_stop=gives_way))
        if holds := [hold for report in reports for hold in report.holds]:
            raise holds[0].error(FORCE_A_CRAWL)
        results = [
            f"{count} {result}" for report in reports for result, count in report.results.items()
        ]
        results += [str(unread.error()) for report in reports for unread in report.unread]
        return ", ".join(results) or "nothing to do"

    def _publish(self) -> str:
        if pause.is_paused(self.folder):
            return "paused after a rollback"
        if locks.holder_of(self.folder.file(locks.CRAWL_LOCK)):
            return "left to the running crawl"
        with locks.publish_lock(self.folder):
            if time.monotonic() - self._last_publish.value < self.settings.publish_period:
                return "not due yet"
            with CrawlDb(self.folder) as db:
                published = publish(db).published
                proposals.withdraw_finished(db)
            if not published:
                return "nothing has changed"
            self._last_publish.value = time.monotonic()
        with CrawlDb(self.folder) as db:
            semantic.embed(db, should_stop=self.should_stop)
        return "published"

    def _queue(self) -> str:
        if not indexnow.queued(self.folder):
            return ""
        with CrawlDb(self.folder) as db:
            taken = single_pages.take_queued(Crawl(db), self.should_stop)
        return f"took {taken} from IndexNow"

    def _cache(self) -> str:
        removed = response_cache.trim(self.folder, self.settings.cache_max)
        query_log.keep_time(self.folder, read_search_config(self.folder).query_log_days)
        with Visitors(self.folder) as visitors:
            visitors.forget_old_proposers()
        return f"removed {removed} cached responses"


def run_daemon(
    folder: IndexFolder,
    settings: Settings,
    *,
    once: bool,
    detach: bool,
    on_start: Callable[[], None],
    tell: Callable[[str], None],
    complain: Callable[[str], None],
) -> bool:
    """Run the jobs until a signal comes, or each once. Return False if one of those failed."""
    processes.outlive_hangups()
    CrawlDb(folder).close()
    log, lock = Log(folder.logs, "searchkit"), folder.file(locks.DAEMON_LOCK)
    report_started = processes.detach(log.path) if detach else lambda: None
    with ExitStack() as stack, processes.stop_requests() as should_stop:
        if not locks.take(stack, lock, COMMAND):
            cause = f"{locks.holder_of(lock)} runs on this index already"
            raise Busy(cause, "`stop_daemon` stops it")
        log.write("started", f"{COMMAND} {folder.name}")
        on_start()
        report_started()
        daemon = Daemon(folder, settings, should_stop, tell, complain)
        went_well = True
        if once:
            went_well = daemon.once()
        else:
            daemon.run()
        log.write("stopped", f"{COMMAND} {folder.name}")
    return went_well
