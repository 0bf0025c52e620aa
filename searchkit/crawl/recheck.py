"""Runs the daemon's round: it checks the longest-unchecked documents and follows new links."""

import os
import sqlite3
import time
from dataclasses import dataclass
from functools import partial
from typing import Any

from searchkit import urls
from searchkit.crawl import start_points
from searchkit.crawl.crawler import Crawler
from searchkit.crawl.frontier import FrontierEntry
from searchkit.crawl.policy import scope
from searchkit.crawl.policy.scope import WANTED, Decision, Folder, Source
from searchkit.crawl.policy.server_sets import ServerSets
from searchkit.crawl.policy.traps import screen
from searchkit.crawl.run import Crawl, Options, Report
from searchkit.crawl.scheduler import FOLDER_QUEUE, Scheduler
from searchkit.extract.dates import DAY
from searchkit.store import changes, links, sources
from searchkit.store.database import LIVE_ENTRY, CrawlDb, as_json
from searchkit.store.pages import Page
from searchkit.store.sources import SourceRecord


@dataclass(frozen=True)
class Reach:
    """How many documents one round checks, and how far it follows their links."""

    count: int
    depth: int
    local: bool  # no other hosts
    below: bool  # no parent folders


class DaemonSource(Source):
    """The source of the pages that the daemon finds outside every other source's scope."""

    def __init__(
        self, record: SourceRecord, others: list[Source], rules: ServerSets | None, local: bool
    ) -> None:
        super().__init__(record)
        self.others = others
        self.rules = rules
        self.local = local

    def named_host(self, url: str) -> str:
        return next(filter(None, (source.named_host(url) for source in self.others)), "")

    def judge(self, url: str, referrer: str = "") -> Decision:
        crossing = referrer and urls.host_of(referrer) != urls.host_of(url)
        # A stranger's link must not open other parts of a host that the operator named.
        is_barred = crossing and (self.local or self.named_host(url))
        if is_barred or not url.startswith(urls.WEB_SCHEMES):
            return Decision("out_of_scope")
        return self.rules.judge(url, referrer) if self.rules else WANTED


class RecheckScheduler(Scheduler):
    """A scheduler that starts from stored documents and follows only their unreached links."""

    def __init__(self, reach: Reach, daemon: DaemonSource, *arguments: Any) -> None:
        super().__init__(*arguments)
        self.reach = reach
        self.daemon = daemon
        self.distances: dict[int, int] = {}  # in links from a document that is being checked

    def fill(self) -> None:
        """Queue the documents that have gone unchecked for longest."""
        for page, url, source in requeue_oldest(self.db, list(self.sources), self.reach.count):
            self.distances[page] = 0
            if source == self.daemon.record.id and (decision := self.daemon.judge(url)).refusal:
                self.frontier.refuse(FrontierEntry(page, source, 0, ""), "rule", decision.detail)
        self.resume()

    def _over_limit(self, entry: FrontierEntry) -> str:
        return super()._over_limit(entry) if self.distances.get(entry.page) else ""

    def expand(self, entry: FrontierEntry, page: Page, named_sitemaps: list[str]) -> None:
        self.frontier.finish(entry)
        source = self.sources[entry.source]
        distance = self.distances.get(page.id, self.reach.depth)
        if page.target is not None and not isinstance(source, Folder):
            self.distances.setdefault(page.target, distance)
            self._follow_redirect(source, entry, page, page.target)
        elif page.content is not None and entry.follow and distance < self.reach.depth:
            barren = self.novelty.is_barren(page)
            if not (barren and entry.barren):  # a calendar would grow by a page a round
                self._follow_new_links(entry, page, page.content, distance + 1, barren)

    def _follow_new_links(
        self, entry: FrontierEntry, page: Page, content: int, distance: int, barren: bool
    ) -> None:
        """Queue a page's links that no source reaches, and those that are due another try."""
        for absent, queue in requeue_absent(self.db, content, entry.source, time.time() - DAY):
            self.distances[absent] = distance
            self.on_queued(queue, 1)
        for url in unreached_links(self.db, content):
            if self._within_reach(url, page.url) and not screen(self.config, url):
                source, decision = self._source_for(entry, url, page.url)
                route: dict[str, Any] = {
                    "depth": entry.depth + 1,
                    "parent": page.id,
                    "barren": barren,
                }
                route |= {"queue": FOLDER_QUEUE} if isinstance(source, Folder) else {}
                if not decision.refusal and self._offer(source, url, decision, **route):
                    self.distances[self.pages.id_of(url)] = distance

    def _within_reach(self, url: str, referrer: str) -> bool:
        if urls.host_of(url) != urls.host_of(referrer):
            return not self.reach.local
        return not self.reach.below or urls.path_of(url).startswith(
            urls.path_of(urls.folder_of(referrer))
        )

    def _source_for(self, entry: FrontierEntry, url: str, referrer: str) -> tuple[Source, Decision]:
        """Return the source that a new link belongs to, and its decision on the link.

        The referrer's own source comes before the daemon's, so that the page leaves with it.
        """
        source, by_daemon = self.sources[entry.source], self.daemon.judge(url, referrer)
        decision = source.judge(url, referrer)
        if isinstance(source, Folder):
            path = source.file_of(url)
            exists = not decision.refusal and os.path.isfile(path)
            inside = exists and scope.is_inside(path, os.path.realpath(source.path))
            return source, decision if inside else Decision("no_file")
        # Rejecting a proposal must remove all that it led to.
        if by_daemon.refusal == "rule" or source.record.kind == sources.PROPOSAL:
            return source, by_daemon if by_daemon.refusal == "rule" else decision
        within = not decision.refusal and (source.depth is None or entry.depth < source.depth)
        return (source, decision) if within else (self.daemon, by_daemon)

    def _offer(self, source: Source, url: str, decision: Decision, **route: Any) -> bool:
        queued = super()._offer(source, url, decision, **route)
        if queued:
            mark_unfetched(self.db, self.pages.id_of(url))
        return queued


def recheck(crawl: Crawl, reach: Reach, options: Options) -> Report:
    """Run one round of the daemon, and reconcile if anything changed."""
    db = crawl.db
    was_reconciled = not changes.is_due(db, changes.RECONCILE)
    with db.writing():
        record = sources.remember(db, SourceRecord(sources.DAEMON, sources.DAEMON, {}))
        if not record.round:  # its one round never ends, so its frontier entries never expire
            sources.begin_round(db, record, sources.next_round(db))
            sources.finish_round(db, record)
    # A proposal that has never been crawled is about to be, by the daemon's other job.
    stored = [
        source
        for source in sources.stored(db)
        if source.id != record.id and not source.unfinished
        if source.crawled or source.kind != sources.PROPOSAL
    ]
    others = [start_points.source_of(source, crawl.sets) for source in stored]
    others = [
        other for other in others if not isinstance(other, Folder) or os.path.isdir(other.path)
    ]
    rules = (
        ServerSets(start_points.sets_record(crawl.sets), crawl.sets) if crawl.sets.servers else None
    )
    daemon = DaemonSource(record, others, rules, reach.local)
    report = Report([source.record.id for source in (*others, daemon)])
    crawl.fetch([*others, daemon], options, report, _fill, partial(RecheckScheduler, reach, daemon))
    if report.results.keys() - {"unchanged"} or not was_reconciled:
        crawl.reconcile(report, report.source_ids, force=False)
    return report


def _fill(crawler: Crawler) -> None:
    assert isinstance(crawler.scheduler, RecheckScheduler)
    crawler.scheduler.fill()


def requeue_oldest(db: CrawlDb, source_ids: list[int], count: int) -> list[sqlite3.Row]:
    """Requeue the longest-unchecked documents, and return (page, address, source) for each.

    A document is queued for only one of its sources.
    """
    rows = db.execute(
        f"""
        SELECT p.id, p.url, min(k.source) FROM documents d JOIN pages p ON p.id = d.page
        JOIN claims k ON k.page = p.id JOIN sources s ON s.id = k.source
        WHERE {LIVE_ENTRY} AND k.source IN ({", ".join(map(str, source_ids))})
        AND NOT EXISTS (SELECT 1 FROM contents WHERE id = p.content AND is_given)
        GROUP BY p.id ORDER BY p.round, p.checked LIMIT ?
        """,
        [count],
    ).fetchall()
    for page, _, source in rows:
        _requeue(db, page, source)
    return rows


def _requeue(db: CrawlDb, page: int, source: int) -> None:
    db.execute("UPDATE claims SET state = 'queued' WHERE page = ? AND source = ?", [page, source])
    mark_unfetched(db, page)


def mark_unfetched(db: CrawlDb, page: int) -> None:
    """Make a page count as not yet fetched in any round."""
    db.execute("UPDATE pages SET round = 0 WHERE id = ?", [page])


def _followed(db: CrawlDb, content: int) -> str:
    return as_json(sorted(page for page, link in links.of(db, content).items() if link.follow))


def unreached_links(db: CrawlDb, content: int) -> list[str]:
    """Return the addresses that a version links to and that have no live frontier entry."""
    rows = db.execute(
        f"""
        SELECT p.url FROM json_each(?) l CROSS JOIN pages p ON p.id = l.value
        WHERE NOT EXISTS (
            SELECT 1 FROM claims k JOIN sources s ON s.id = k.source
            WHERE k.page = p.id AND {LIVE_ENTRY}
        )
        """,
        [_followed(db, content)],
    )
    return [row[0] for row in rows]


def requeue_absent(db: CrawlDb, content: int, source: int, before: float) -> list[tuple[int, str]]:
    """Requeue a version's links that gave no page, and return (page, queue) for each.

    Links that were tried since the time `before` are left alone.
    """
    rows = db.execute(
        """
        SELECT k.page, k.queue FROM json_each(?) l CROSS JOIN pages p ON p.id = l.value
        JOIN claims k ON k.page = p.id AND k.source = ? AND k.state = 'done'
        WHERE p.content IS NULL AND p.target IS NULL
        AND p.outcome != 'type' AND p.checked NOT BETWEEN ? AND ?
        """,
        [_followed(db, content), source, before, time.time()],
    ).fetchall()
    for page, _ in rows:
        _requeue(db, page, source)
    return list(map(tuple, rows))
