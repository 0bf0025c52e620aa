"""Turns start points, links, redirects and sitemaps into frontier entries.

An address that is not to be fetched gets a refused entry, which keeps the reason.
"""

from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import replace
from typing import Any

from searchkit import urls
from searchkit.config.spider import SpiderConfig
from searchkit.crawl.frontier import PAGE, SITEMAP, START, Frontier, FrontierEntry
from searchkit.crawl.novelty import Novelty
from searchkit.crawl.policy import built_site, scope, traps
from searchkit.crawl.policy.scope import Decision, Folder, Source
from searchkit.crawl.policy.traps import is_download, screen
from searchkit.extract import sitemap
from searchkit.logs import Log
from searchkit.store import rejections
from searchkit.store import sources as stored_sources
from searchkit.store.database import CrawlDb
from searchkit.store.pages import Page, Pages
from searchkit.store.removals import Blocks
from searchkit.store.versions import FEED_ENTRY, NESTED_SITEMAP
from searchkit.urls import without_www
from searchkit.workers import in_groups

FOLDER_QUEUE = "folder"  # for files, which need no host
MOST_SITEMAP_NESTING = 3
SEEDED_AT_ONCE = 2_000
_LINKS_ONLY = Decision(index=False)


class Scheduler:
    """The part of a crawl that decides what enters the frontier. It fetches nothing."""

    def __init__(
        self,
        db: CrawlDb,
        config: SpiderConfig,
        sources: list[Source],
        log: Log | None,
        on_queued: Callable[[str, int], None],
    ) -> None:
        self.db = db
        self.config = config
        self.sources = {source.record.id: source for source in sources}
        self.frontier = Frontier(db, list(self.sources))
        self.pages = Pages(db)
        self.novelty = Novelty(self.pages, self.frontier)
        self.log = log
        self.on_queued = on_queued
        self.overlaps = 0
        self._seeded_origins: set[tuple[int, str]] = set()
        self._sitemaps_offered: set[tuple[int, str]] = set()
        self._retried: set[int] = set()
        self._budgets: dict[str, traps.Budget] = {}
        self._page_counts: Counter[int | str] = Counter()  # by source id, and by queue
        self._data_version = None
        self.look_for_changes()

    def look_for_changes(self) -> None:
        """Blocks and rejections take effect at once, also in a running crawl."""
        if (version := self.db.value("PRAGMA data_version")) != self._data_version:
            self._data_version, self.blocks = version, Blocks(self.db)
            self._verdicts = rejections.verdicts_in_force(self.db)

    def _is_rejected(self, source: Source, url: str) -> bool:
        """Return True if a proposal or the daemon brings this URL, and the operator rejected it."""
        return source.record.kind in stored_sources.UNINVITED and self._verdicts.rejects(url)

    def resume(self) -> None:
        """Take up the entries and page counts that an unfinished round left."""
        for queue, count in self.frontier.resume().items():
            self.on_queued(queue, count)
        for source, queue, count in self.frontier.fetched_so_far():
            self._page_counts.update({source: count, queue: count})

    def seed(self, source: Source) -> None:
        """Queue a source's start URLs, or the files of its folder."""
        if isinstance(source, Folder):
            self._seed_folder(source)
        for url in source.seeds():
            if sitemap.is_named_like_one(url):
                self._offer(source, url, _LINKS_ONLY, role=SITEMAP)
            else:
                self._offer(source, url, source.judge_start(url), role=START)

    def _seed_folder(self, folder: Folder) -> None:
        for some in in_groups(self._files_of(folder), SEEDED_AT_ONCE):
            ids = self.pages.ids_of([url for url, _, _ in some])
            entries = [
                _entry(folder, page, decision, queue=FOLDER_QUEUE, **route)
                for page, (_, decision, route) in zip(ids, some, strict=True)
            ]
            self.frontier.offer_all([entry for entry in entries if entry.reason])
            count = self.frontier.offer_all([entry for entry in entries if not entry.reason])
            self.on_queued(FOLDER_QUEUE, count)

    def _files_of(self, folder: Folder) -> Iterator[tuple[str, Decision, dict[str, Any]]]:
        """Yield each file's address, with the decision on it and what a sitemap says of it."""
        listings = dict(built_site.listed_files(self.config, folder.path, folder.base))
        for url, decision in scope.walk(folder):
            above, route = url.removesuffix("index.html"), {}
            if listed := next(filter(listings.__contains__, (url, above, above.rstrip("/"))), ""):
                if listed != url:
                    self.pages.id_of(above)  # so the site is known to call the file by its folder
                if decision.refusal in ("error_page", "site_file"):
                    decision = scope.WANTED
                listing = listings[listed]
                route = {"listed_date": listing.modified, "alternates": listing.alternates}
            yield url, screen(self.config, url, linked=False) or decision, route

    def late_refusal(self, entry: FrontierEntry, page: Page) -> Decision | None:
        """Return a refusal that can only be known once the entry is taken, or None.

        An entry that passes is counted against the page limits.
        """
        if self.blocks.cover(page.url):
            return Decision("blocked")
        source = self.sources[entry.source]
        if self._is_rejected(source, page.url):
            return Decision("rejected")
        if entry.role == PAGE and not entry.hops and (refusal := self.novelty.refusal(entry, page)):
            return refusal
        if not source.trusted and self.config.has_credentials(entry.queue + "/"):
            return Decision("unconfirmed")
        limit = self._over_limit(entry)
        return Decision("page_limit", limit) if limit else None

    def _over_limit(self, entry: FrontierEntry) -> str:
        """Return the page limit that the entry would exceed, or else count it and return ''."""
        if entry.role == SITEMAP:
            return ""
        most = self.sources[entry.source].max_pages
        if most is not None and self._page_counts[entry.source] >= most:
            return f"--max-pages {most}"
        per_server = self.config.max_docs_per_server
        if entry.queue != FOLDER_QUEUE and self._page_counts[entry.queue] >= per_server:
            return f"MaxDocsPerServer {per_server}"
        self._page_counts[entry.source] += 1
        self._page_counts[entry.queue] += 1
        return ""

    def uncount(self, entry: FrontierEntry) -> None:
        """Take an entry off the page counts, when it is requeued or turns out to be no page."""
        if entry.role != SITEMAP:
            self._page_counts.subtract([entry.source, entry.queue])

    def expand(self, entry: FrontierEntry, page: Page, named_sitemaps: list[str]) -> None:
        """Finish an entry, and offer the redirect, sitemaps or links that its page leads to.

        After a transient failure, those of the stored version are used.
        """
        source = self.sources[entry.source]
        self.frontier.finish(entry)
        if page.target is not None or page.outcome == "robots":
            self.uncount(entry)
        if entry.queue == FOLDER_QUEUE:
            return
        if page.target is not None:
            self._follow_redirect(source, entry, page, page.target)
            return
        if entry.role != SITEMAP:
            self._offer_sitemaps(source, page.url, named_sitemaps)
        if page.content is None or not entry.follow:
            return
        if entry.role == SITEMAP:
            self._follow_sitemap(source, entry, page, page.content)
        else:
            self._follow_links(source, entry, page)

    def _follow_redirect(
        self, source: Source, entry: FrontierEntry, page: Page, target: int
    ) -> None:
        url = self.pages.url_of(target)
        role = entry.role
        if entry.hops >= self.config.max_redirects:
            decision = Decision("bad_redirect", f"over MaxRedirects, {self.config.max_redirects}")
        elif role == SITEMAP:
            decision = self._judge_sitemap(url, page.url)
        elif role == START and source.move(page.url, url):
            stored_sources.save_moves(self.db, source.record)
            decision = source.judge_start(url)
        else:
            role, decision = PAGE, self._judge(source, url, page.url)
        route = {"depth": entry.depth, "hops": entry.hops + 1, "barren": entry.barren}
        self._offer(source, url, decision, role=role, parent=page.id, **route)

    def retry_after_detour(self, entry: FrontierEntry, page: Page) -> None:
        """Ask once more for the page that a redirect leads back to. It may have wanted a cookie."""
        at: int | None = page.target
        for _ in range(self.config.max_redirects):
            at = at and self.pages.get(at).target
            if at == page.id and page.target and page.target not in self._retried:
                self._retried |= {page.target, page.id}
                if self.frontier.requeue(page.target, entry):
                    self.on_queued(urls.origin_of(self.pages.url_of(page.target)), 1)

    def _offer_sitemaps(self, source: Source, url: str, named: list[str]) -> None:
        origin = urls.origin_of(url)
        if (source.record.id, origin) in self._sitemaps_offered:
            return
        self._sitemaps_offered.add((source.record.id, origin))
        if source.wants_sitemaps(url):
            references = list(named or [origin + "/sitemap.xml"])
            if urls.folder_of(url) != origin + "/":
                references.append("sitemap.xml")
            for reference in references:
                if target := urls.resolve(url, reference):
                    self._offer(source, target, self._judge_sitemap(target, url), role=SITEMAP)

    def _judge_sitemap(self, url: str, referrer: str) -> Decision:
        if without_www(urls.host_of(url)) == without_www(urls.host_of(referrer)):
            return _LINKS_ONLY
        return Decision("out_of_scope", "a sitemap on another host")

    def _follow_sitemap(
        self, source: Source, entry: FrontierEntry, page: Page, content: int
    ) -> None:
        for url, link in self.frontier.open_links(page, entry, 1):
            if link.menu_text != NESTED_SITEMAP:
                decision = self._judge(source, url, page.url)
                if link.menu_text == FEED_ENTRY and source.takes_entry(page.url, url):
                    decision = screen(self.config, url) or scope.WANTED
                self._offer(source, url, decision, depth=1, parent=page.id)
            elif entry.hops < MOST_SITEMAP_NESTING:
                decision = self._judge_sitemap(url, page.url)
                self._offer(
                    source, url, decision, role=SITEMAP, parent=page.id, hops=entry.hops + 1
                )
        self.frontier.note_listings(content, entry)

    def _follow_links(self, source: Source, entry: FrontierEntry, page: Page) -> None:
        barren = self.novelty.is_barren(page)
        budget = self._budgets.setdefault(entry.queue, traps.Budget(self.config.max_barren_pages))
        if entry.barren and not barren:
            if budget.exhausted:
                self.on_queued(entry.queue, self.frontier.revive("barren", entry))
            budget.spent = 0
        fruitless = barren and entry.barren
        depth = entry.depth + 1
        queued = []
        for url, link in self.frontier.open_links(page, entry, depth):
            decision = self._judge(source, url, page.url, link.menu_text or "\n".join(link.texts))
            too_deep = source.depth is not None and depth > source.depth
            if not decision.refusal and too_deep:
                decision = Decision("depth", f"depth {source.depth}")
            elif decision.refusal == "type" and not (too_deep or fruitless or source.max_pages):
                is_checked = is_download(self.config, url) and source.named_host(url)
                decision = Decision(index=False, follow=False) if is_checked else decision
            elif not decision.refusal and fruitless and budget.exhausted:
                decision = replace(
                    decision, refusal="barren", detail=f"MaxBarrenPages {budget.limit}"
                )
            route = {"depth": depth, "parent": page.id, "barren": barren}
            if self._offer(source, url, decision, **route):
                queued.append(url)
            if not too_deep:
                self._seed_new_origin(source, url, page.id, depth)
        if self.novelty.learn(entry, page, queued):
            self.on_queued(entry.queue, self.frontier.revive("parameter", entry))
        if fruitless and not budget.exhausted and entry.parent:
            parent = self.pages.get(entry.parent)
            echo = traps.is_echo(page.url, page.shape, parent.url, parent.shape)
            budget.spend(page.url, len(queued), echo)
            if budget.exhausted and self.log:
                self.log.write("trap", page.url)

    def _seed_new_origin(self, source: Source, url: str, parent: int, depth: int) -> None:
        """Offer the source's start URLs for an origin, the first time that a link leads there."""
        key = (source.record.id, urls.origin_of(url))
        if key not in self._seeded_origins:
            self._seeded_origins.add(key)
            for seed in source.seeds_on_meeting(url):
                self._offer(source, seed, source.judge_start(seed), depth=depth, parent=parent)

    def _judge(self, source: Source, url: str, referrer: str, text: str = "") -> Decision:
        decision = source.judge(url, referrer)
        return decision if decision.refusal else screen(self.config, url, text=text) or decision

    def _offer(self, source: Source, url: str, decision: Decision, **route: Any) -> bool:
        """Add a queued or refused entry for a URL, and return True if that queued the page.

        `route` says how the URL was reached, as fields of `FrontierEntry`.
        """
        if not decision.refusal and self._is_rejected(source, url):
            decision = Decision("rejected")
        route.setdefault("queue", urls.origin_of(url))
        entry = _entry(source, self.pages.id_of(url), decision, **route)
        if not self.frontier.offer(entry) or decision.refusal:
            return False
        if decision.warning and self.log:
            self.overlaps += 1
            self.log.write("two_server_sets", f"{url} {decision.warning}")
        self.on_queued(entry.queue, 1)
        return True


def _entry(source: Source, page: int, decision: Decision, **route: Any) -> FrontierEntry:
    return FrontierEntry(
        page,
        source.record.id,
        source.record.round,
        state="refused" if decision.refusal else "queued",
        indexable=decision.index,
        follow=decision.follow,
        docsets=decision.docsets,
        reason=decision.refusal,
        detail=decision.detail,
        **route,
    )
