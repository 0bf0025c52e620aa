"""Brings an index up to date: crawls, publishes, and tells how that went."""

import math
import os
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from functools import partial

from searchkit import urls
from searchkit.config.sets import read_sets
from searchkit.crawl import RENDER_MODES, textless
from searchkit.crawl.crawler import FetchedPage
from searchkit.crawl.dry_run import dry_run
from searchkit.crawl.run import Crawl, Options, Report
from searchkit.crawl.single_pages import take_queued
from searchkit.crawl.start_points import start_point
from searchkit.errors import CrawlError, Error, UsageError, check_choice, check_whole
from searchkit.index import backends, pause
from searchkit.layout import IndexFolder
from searchkit.logs import Log, counted
from searchkit.storage import locks
from searchkit.store import closing, crawl_status, labels, pushes, reasons, sources
from searchkit.store.crawl_status import LeftOut
from searchkit.store.database import CrawlDb
from searchkit.store.embedding import setting as semantic
from searchkit.store.indexing import PAUSED, Progress, unshown
from searchkit.store.losses import Hold
from searchkit.store.originals import reextract
from searchkit.store.publishing import Publication, publish
from searchkit.store.sources import SourceRecord
from searchkit.workers import default_count

MOST_LEFT_OUT = 50
# Nobody expected these in the index, so they are counted but not named.
_UNSURPRISING = (
    "indexed",
    "out_of_scope",
    "redirect",
    "type",
    "depth",
    "page_limit",
    "waiting",
    "parameter",
)


@dataclass
class CrawlReport:
    """How a crawl went: what it fetched, left out and published, and what went wrong.

    A crawl that goes partly wrong raises nothing. It is then not `ok`, and `problems` says why.
    """

    finished: bool
    stopped: bool = False  # it ended early because it was asked to
    resumed: bool = False
    fetched: dict[str, int] = field(default_factory=dict)  # new, changed and unchanged
    outcomes: dict[str, int] = field(default_factory=dict)  # how many addresses have each reason
    left_out: list[LeftOut] = field(default_factory=list)  # the first of those that may surprise
    more_left_out: bool = False
    held: list[Hold] = field(default_factory=list)
    dropped_by_rules: int = 0
    parameters: list[str] = field(default_factory=list)  # those of queries that gave nothing new
    closed: list[closing.Closed] = field(default_factory=list)  # by default, in the whole index
    publication: Publication | None = None
    tables: dict[str, dict[str, int]] = field(default_factory=dict)  # the changes in each, by name
    is_empty: bool = False  # it read its start points, and the index has no page
    problems: list[Error] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)

    @property
    def ok(self) -> bool:
        return not (self.problems or self.is_empty)


@dataclass
class Run:
    """The settings of one crawl. `command` is its name in locks and logs."""

    command: str
    options: Options
    progress: Progress
    publishes: bool = True
    publish_every: int | None = None
    pause_after: int | None = None  # pages
    model: str | bool | None = None  # see `semantic.choose`
    has_tables: bool = False  # whose rows have been read again, and are yet to be published
    more_sources: Callable[[CrawlDb], list[SourceRecord]] = lambda _: []  # if none is named


@contextmanager
def _crawling(folder: IndexFolder, command: str, create: bool) -> Iterator[Crawl]:
    with CrawlDb(folder, create) as db, locks.crawl_lock(folder, command):
        yield Crawl(db)


def crawl(folder: IndexFolder, named: list[SourceRecord], run: Run) -> CrawlReport:
    """Crawl these start points; with none, all that are remembered, and sets.cnf."""
    has_sets = os.path.exists(folder.file("sets.cnf"))
    with _crawling(folder, run.command, create=bool(named) or has_sets) as session:
        wanted = named or session.everything() + run.more_sources(session.db)
        if not (wanted or run.has_tables) and not (
            run.options.force and session.db.has_documents()
        ):
            raise UsageError(
                "there is nothing to crawl", "give a URL or a folder, or write sets.cnf"
            )
        run.options.is_whole = not named
        semantic.choose(session.db, run.model)
        report = _run(session, wanted, run)
    if report.publication:  # it is slow, and keeps no other crawl waiting
        try:
            with CrawlDb(folder) as db:
                report.publication.embedded = semantic.embed(
                    db, run.progress, run.options.should_stop
                )
        except Error as error:
            report.problems.append(error)
    return report


def check_was_fetched(db: CrawlDb, url: str) -> None:
    if pushes.is_given(db, url):
        cause = f"{url} was handed over as a row or a file, and not fetched"
        raise UsageError(cause, "load its table again, or push the file")


def folders_with(db: CrawlDb, url: str) -> list[SourceRecord]:
    """Return the crawled folders that have a file at this address."""
    return [
        record
        for record in sources.folders(db)
        if url.startswith(record.base)
        and os.path.isfile(urls.file_of(record.address, record.base, url))
    ]


def crawl_server_sets(folder: IndexFolder, run: Run) -> CrawlReport:
    """Crawl the servers that sets.cnf names, and no other start point."""
    with _crawling(folder, run.command, create=bool(read_sets(folder).servers)) as session:
        if not (wanted := session.server_sets()):
            raise UsageError(f"{folder.file('sets.cnf')} names no Server", "add one")
        return _run(session, wanted, run)


def forget(folder: IndexFolder, typed: list[str], progress: Progress) -> Publication | None:
    """Drop start points with their pages, and publish that unless publishing is paused."""
    with _crawling(folder, "crawl", create=False) as session:
        session.forget(typed)
        if pause.is_paused(folder):
            return None
        return publish(session.db, progress=partial(progress, "indexing"))


def would_drop(
    folder: IndexFolder, named: list[SourceRecord], forgotten: list[str]
) -> list[LeftOut]:
    """Return the stored pages that a crawl under today's rules would drop."""
    if not os.path.exists(folder.crawl_db):
        return []
    with _crawling(folder, "crawl", create=False) as session:
        wanted = named or ([] if forgotten else session.everything())
        gone = session.start_points(forgotten)
        return list(
            map(LeftOut.of, dry_run(session.db, session.config, session.sets, wanted, gone))
        )


def _run(session: Crawl, wanted: list[SourceRecord], run: Run) -> CrawlReport:
    """Crawl the wanted sources, publish, and return the report. Raise if none could be read."""
    db, folder = session.db, session.db.folder
    log, pacer = Log(folder.logs, "searchkit"), _Pacer(db, run)
    log.write("started", f"{run.command} {folder.name}")
    reextract(
        db,
        session.config,
        default_count(),
        partial(run.progress, "reading"),
        run.options.should_stop,
    )
    options = replace(
        run.options, on_page=pacer.note, should_stop=pacer.should_stop, room=pacer.room
    )
    take_queued(session, run.options.should_stop, publishes=False)
    report = session.run(wanted, options)
    log.write("stopped", f"{run.command} {folder.name} {'' if report.finished else 'un'}finished")

    result = CrawlReport(report.finished, resumed=report.resumed, held=report.holds)
    result.stopped = not (report.finished or pacer.has_enough())
    is_outage = bool(report.holds) and any(unread.was_answered for unread in report.unread)
    failed = bool(report.unread) and len(report.unread) == report.start_count and not is_outage
    has_news = db.has_documents() or backends.is_published(folder)
    if run.publishes and not result.stopped and (has_news or not failed):
        if pause.is_paused(folder):
            result.warnings.append(PAUSED)
        else:
            run.progress("indexing", 0, 0)
            result.publication = publish(db, progress=partial(run.progress, "indexing"))
    if failed:
        raise report.unread[0].error(pages_are_kept=bool(report.holds))
    _count(db, report, result)
    result.problems = list(_problems(report))
    if report.finished:
        result.problems += textless.problems(db, report.source_ids, report.no_browser)
    result.closed = closing.closed_by_default(db)
    result.warnings += _advice(report, result)
    result.warnings += _warnings(session, report)
    return result


class _Pacer:
    """A crawl's observer, which publishes on the way and pauses the crawl after so many pages."""

    def __init__(self, db: CrawlDb, run: Run) -> None:
        self.db = db
        self.run = run
        self.every = None if pause.is_paused(db.folder) else run.publish_every
        self.done = self.unpublished = 0

    def has_enough(self) -> bool:
        return self.run.pause_after is not None and self.done >= self.run.pause_after

    def room(self) -> float:
        until_pause = (self.run.pause_after or math.inf) - self.done
        return min(until_pause, (self.every or math.inf) - self.unpublished)

    def should_stop(self) -> bool:
        return self.run.options.should_stop() or self.has_enough()

    def note(self, page: FetchedPage) -> None:
        self.run.progress("crawling", page.done, page.known)
        self.run.options.on_page(page)
        self.done = page.done
        self.unpublished += page.result in ("new", "changed")
        if self.every and self.unpublished >= self.every:
            self.unpublished = 0
            self.db.commit()
            publish(self.db)


def _count(db: CrawlDb, report: Report, result: CrawlReport) -> None:
    """Fill in the result's counts, and its list of what was left out."""
    outcomes: Counter[str] = Counter()
    for status in crawl_status.statuses(db, report.source_ids):
        outcomes[status.reason] += status.pages
        if status.reason in _UNSURPRISING:
            continue
        if len(result.left_out) < MOST_LEFT_OUT:
            result.left_out.append(LeftOut.of(status, "; kept as it was" if status.indexed else ""))
        else:
            result.more_left_out = True
    result.outcomes = dict(outcomes.most_common())
    result.fetched = {name: report.results[name] for name in ("new", "changed", "unchanged")}
    result.dropped_by_rules = report.dropped
    result.parameters = crawl_status.idle_parameters(db, report.source_ids)
    result.is_empty = bool(report.finished and report.start_count and not db.has_documents())


def _problems(report: Report) -> Iterator[Error]:
    yield from (unread.error() for unread in report.unread)
    # A login that fails is one problem, however many pages it costs.
    yield from (hold.error() for hold in report.holds if hold.cause != "login_failed")
    if report.results["login_failed"] and all(
        unread.reason != "login_failed" for unread in report.unread
    ):
        pages = counted(report.results["login_failed"], "page")
        yield CrawlError(
            f"signing in failed, so {pages} stay as they were", reasons.CURES["login_failed"]
        )
    for origin, detail in report.abandoned.items():
        yield CrawlError(f"{origin} stopped answering ({detail})", "crawl again for the rest")


def _advice(report: Report, result: CrawlReport) -> Iterator[str]:
    is_said = any(problem.code == "no_text" for problem in result.problems)
    if report.no_browser and not is_said:
        yield f"some pages were read without their scripts: {report.no_browser}"
    # After a crawl that was stopped or did not publish, good pages are not yet "indexed".
    indexable = {"indexed", "waiting", "changed", *reasons.TEXTLESS}
    if "noindex" in result.outcomes and indexable.isdisjoint(result.outcomes):
        yield f"every page says noindex; {reasons.CURES['noindex']}"


def _warnings(session: Crawl, report: Report) -> Iterator[str]:
    if report.dropped:
        undo = ", and ".join(report.undo) or "crawl again with the earlier options and files"
        yield (
            f"the changed rules removed {counted(report.dropped, 'page')}, and `why URL` names "
            f"the rule; to get them back, {undo}"
        )
    for url, _, source, cause in crawl_status.limited_sitemaps(session.db):
        if source in report.source_ids:
            yield f"the sitemap {url} was not read whole ({cause})"
    if report.overlaps:
        yield f"{counted(report.overlaps, 'page')} in two server sets; see {session.log.path}"
    yield from map(str, closing.idle_rules(session.db))


def run_of(
    command: str,
    threads: int,
    force: bool,
    progress: Progress | None,
    should_stop: Callable[[], bool] | None,
) -> Run:
    check_whole("threads", threads, 1, 256)
    options = Options(threads=threads, force=force, should_stop=should_stop or (lambda: False))
    return Run(command, options, progress or unshown)


def named_sources(
    starts: Sequence[str | os.PathLike[str]],
    depth: int | None,
    max_pages: int | None,
    delay: float | None,
    subdomains: bool,
    base_url: str | None,
    render: str | None,
    ignore_noindex: bool,
    label: str | None,
) -> list[SourceRecord]:
    check_whole("depth", depth, 0)
    check_whole("max_pages", max_pages, 1)
    if delay is not None and not 0 <= delay < 1e9:
        raise UsageError(f"delay cannot be {delay!r}", "give a number of seconds, such as 0.5")
    if not starts and (depth is not None or subdomains or base_url is not None):
        raise UsageError("--depth, --subdomains and --base-url belong to a start point", "name one")
    check_choice("render", "auto" if render is None else render, RENDER_MODES)
    if not starts and (render or ignore_noindex or label):
        raise UsageError(
            "--render, --ignore-noindex and --label belong to a start point", "name one"
        )
    return [
        start_point(
            os.fspath(start),
            depth=depth,
            subdomains=subdomains or None,
            base_url=base_url,
            render=None if render == "auto" else render,
            ignore_noindex=ignore_noindex or None,
            label=labels.checked(label),
            max_pages=max_pages,
            delay=None if delay is None else float(delay),
        )
        for start in starts
    ]
