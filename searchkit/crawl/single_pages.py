"""Fetches single pages: those that are pushed or queued by IndexNow, and one for its links."""

import os
from collections.abc import Callable, Sequence
from contextlib import closing
from dataclasses import dataclass
from functools import partial
from typing import Any

from searchkit import urls
from searchkit.config.spider import SpiderConfig
from searchkit.crawl import start_points
from searchkit.crawl.crawler import Crawler
from searchkit.crawl.fetch.fetcher import FetchRequest, Response, SizeRule
from searchkit.crawl.fetch.folder import FolderFetcher
from searchkit.crawl.fetch.http import HttpFetcher
from searchkit.crawl.frontier import SITEMAP, FrontierEntry, PushFrontier
from searchkit.crawl.policy.scope import Folder, Source
from searchkit.crawl.policy.traps import screen
from searchkit.crawl.run import Crawl, Options, Report
from searchkit.crawl.scheduler import Scheduler
from searchkit.extract.document import Unreadable
from searchkit.storage import locks
from searchkit.store import (
    crawl_status,
    indexing,
    maintenance,
    protections,
    pushes,
    reasons,
    removals,
    sources,
)
from searchkit.store.extraction import Extraction
from searchkit.store.pages import Page, Pages
from searchkit.store.pushes import Outcome
from searchkit.store.sources import SourceRecord
from searchkit.visitors import indexnow, web_folder

# When more pages would leave, the guard against mass loss decides.
MOST_LEAVING = 4


class Fetching:
    """Fetches pages as a crawl would, and accepts them at once. It takes no crawl lock."""

    def __init__(self, crawl: Crawl) -> None:
        self.crawl, self.db, self.config = crawl, crawl.db, crawl.config
        self.pages = Pages(crawl.db)
        kinds = (sources.START, sources.ROBOT, sources.FOLDER)
        records = [source for source in sources.stored(self.db) if source.kind.startswith(kinds)]
        if crawl.sets.servers:
            records.append(start_points.sets_record(crawl.sets))
        self._sources = [start_points.source_of(record, crawl.sets) for record in records]

    def _source_of(self, url: str) -> Source | None:
        """Return a source of the operator's that would index this address, if there is one."""
        for source in self._sources:
            decision = source.judge(url)
            is_named = isinstance(source, Folder) or source.named_host(url)
            is_within = source.depth != 0 or url in source.seeds()
            if is_named and is_within and decision.index and not decision.refusal:
                return source
        return None

    def may_be_queued(self, url: str) -> bool:
        """The queue is the web server's word, so it gets only what a crawl could have fetched."""
        is_wanted = url.startswith(urls.WEB_SCHEMES) and self._source_of(url)
        return bool(is_wanted and not (pushes.is_given(self.db, url) or screen(self.config, url)))

    def _docsets(self, url: str) -> str:
        return max((source.judge(url).docsets for source in self._sources), default="")

    def fetch(
        self, addresses: Sequence[str], should_stop: Callable[[], bool] = lambda: False
    ) -> dict[str, Outcome]:
        """A page that fails for the moment stays as it was."""
        outcomes: dict[str, Outcome] = {}
        by_mode: dict[str, list[str]] = {}
        blocks = removals.Blocks(self.db)
        for url in dict.fromkeys(addresses):
            if refusal := pushes.refusal_of(url, blocks, self.config.max_url_length):
                outcomes[url] = refusal
            else:
                source = self._source_of(url)
                by_mode.setdefault(source.render if source else "auto", []).append(url)
        for mode, wanted in by_mode.items():
            outcomes |= self._crawl(wanted, mode, Options(should_stop=should_stop))
        return outcomes

    def _crawl(self, addresses: list[str], render: str, options: Options) -> dict[str, Outcome]:
        db, frontier = self.db, PushFrontier(self.db)
        self.pages.begin()
        with db.writing():
            pages = self.pages.ids_of(addresses)
            pushes.release_given(db, pages)
            for page in self.pages.get_all(pages).values():
                maintenance.spare_address(db, page.id)
                self._keep(page)
        record = SourceRecord(sources.PUSH, sources.FETCHED, {"render": render}, pushed=addresses)
        source = start_points.source_of(record, self.crawl.sets)

        def seed(crawler: Crawler) -> None:
            record.round = crawler.round
            crawler.scheduler.seed(source)

        scheduler = partial(_PushScheduler, frontier, self._keep)
        self.crawl.fetch([source], options, Report([]), seed, scheduler)
        with locks.publish_lock(db.folder), db.writing():
            fetched = [page for page, entry in frontier.entries.items() if entry.state == "done"]
            is_accepted = self._accept(fetched)
            found = {url: self._outcome(url, frontier) for url in addresses}
        self.crawl.show_closings()
        if not is_accepted:
            self.crawl.reconcile(Report([]), [], force=False)
        return found

    def _keep(self, page: Page) -> None:
        """A stored page needs a source, or a crawl that ends meanwhile would discard it."""
        is_stored = pushes.is_fit(page) or pushes.documents_among(self.db, [page])
        if is_stored and not pushes.is_crawled(self.db, page.id):
            pushes.hold(self.db, [page], sources.FETCHED, self._docsets)

    def _outcome(self, url: str, frontier: PushFrontier) -> Outcome:
        status = crawl_status.final_status(self.db, url, frontier.entries)
        return (status.reason, status.detail) if status else ("waiting", "")

    def _accept(self, fetched: list[int]) -> bool:
        """Return False if so many would leave that they were left to reconciling."""
        db = self.db
        protections.note_redirects(db, fetched)
        pages = list(self.pages.get_all(fetched).values())
        indexed, fit = pushes.documents_among(db, pages), list(filter(pushes.is_fit, pages))
        leaving = [page for page in pages if page.id in indexed and not pushes.is_fit(page)]
        may_leave = len(leaving) <= MOST_LEAVING
        pushes.accept(db, pages if may_leave else fit, self._docsets)
        return may_leave


class _PushScheduler(Scheduler):
    """Follows no links, and has each page kept as soon as it is stored."""

    def __init__(
        self, frontier: PushFrontier, keep: Callable[[Page], None], *arguments: Any
    ) -> None:
        super().__init__(*arguments)
        self.frontier, self.keep = frontier, keep

    def expand(self, entry: FrontierEntry, page: Page, named_sitemaps: list[str]) -> None:
        entry.follow = entry.role == SITEMAP
        super().expand(entry, page, named_sitemaps)
        self.keep(page)


def take_queued(crawl: Crawl, should_stop: Callable[[], bool], publishes: bool = True) -> int:
    """Fetch what IndexNow has queued, and return how many addresses were the operator's."""
    batches = indexnow.queued(crawl.db.folder)
    if not batches:
        return 0
    fetching = Fetching(crawl)
    named = {urls.resolve(push, push) for batch in batches.values() for push in batch}
    wanted = [url for url in sorted(filter(None, named)) if fetching.may_be_queued(url)]
    fetching.fetch(wanted, should_stop)
    if not should_stop():
        for path in batches:
            web_folder.discard(path)
    if publishes:
        indexing.publish_pushed(crawl.db)
    return len(wanted)


@dataclass(frozen=True)
class PageLink:
    """An address that a page links to, with the link's text and whether it may be followed."""

    url: str
    text: str
    follow: bool


def links_on(config: SpiderConfig, typed: str) -> list[PageLink]:
    """Return the links of the page at a web address, or of a file."""
    extraction = Extraction(config)
    url, response = _fetch(config, typed, extraction.size_rule)
    if response.original is None:
        is_endless = response.outcome in ("redirect", "unchanged")
        reason = "bad_redirect" if is_endless else response.outcome
        raise reasons.cannot_read(url, reason, response.detail, response.status)
    try:
        links = extraction.read(response.original).links
    except Unreadable as error:
        raise reasons.cannot_read(url, "unreadable", str(error)) from None
    return [
        PageLink(target, link.texts[0] if link.texts else link.menu_text, link.follow)
        for target, link in links.items()
    ]


def _fetch(config: SpiderConfig, typed: str, sizes: SizeRule) -> tuple[str, Response]:
    if os.path.isfile(typed):
        url = urls.of_file("file://", os.fsencode(os.path.abspath(typed)))
        return url, FolderFetcher("/", "file:///").fetch(FetchRequest(url, sizes))
    url = start_points.web_address(typed)
    with closing(HttpFetcher(config)) as fetcher:
        request = FetchRequest(url, sizes, fetcher.permit(urls.name_of(url)))
        return fetcher.follow(request, config.max_redirects)
