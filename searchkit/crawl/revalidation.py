"""Decides whether a page's stored version can stand for it, and so how the page is asked for."""

from searchkit.config.spider import SpiderConfig
from searchkit.crawl import recording
from searchkit.crawl.db import originals, protections
from searchkit.crawl.db.database import CrawlDb
from searchkit.crawl.db.pages import Page
from searchkit.crawl.extraction import extractor_of
from searchkit.crawl.fetch.fetcher import FetchRequest, Response
from searchkit.crawl.policy.scope import Source
from searchkit.crawl.render.renderer import wants_rendering
from searchkit.readers import protection_in


class Revalidation:
    def __init__(self, db: CrawlDb, config: SpiderConfig) -> None:
        self.db = db
        self.config = config
        self.own_sites: list[Source] = []  # those with --ignore-noindex, crawled now or not
        self._size_rule = extractor_of(config).size_rule

    def _ignores_robots(self, page: Page) -> bool:
        return any(not source.judge(page.url).refusal for source in self.own_sites)

    def is_reusable(self, source: Source, page: Page) -> bool:
        """Return True if the stored version stands for the page as long as that is unchanged.

        The text of a rendered page can change while its shell does not.
        """
        is_scripted = page.is_rendered or wants_rendering(
            source, page.url, page.type, page.is_shell
        )
        is_read_alike = bool(page.ignores_robots) == self._ignores_robots(page)
        return is_read_alike and not is_scripted and recording.is_current(self.config, page)

    def needs_no_fetch(self, source: Source, page: Page, listed_date: int | None) -> bool:
        """Return True if a sitemap vouches for a version that was fetched with today's rights."""
        if not (
            recording.sitemap_vouches_for(page, listed_date) and self.is_reusable(source, page)
        ):
            return False
        stored = protection_in(protections.of_page(self.db, page.url))
        return stored.credentials == self.config.signs_in_to(page.url)

    def request(self, source: Source, page: Page, listed_date: int | None = None) -> FetchRequest:
        request = FetchRequest(page.url, self._size_rule, ignores_robots=self._ignores_robots(page))
        is_reusable = self.is_reusable(source, page)
        return recording.conditional(request, page, listed_date) if is_reusable else request

    def stored_digest(self, source: Source, page: Page) -> str | None:
        return page.digest if self.is_reusable(source, page) else None

    def has_new_headers(self, page: Page, response: Response) -> bool:
        """Return True if a 304 names other robots directives or readers than are stored."""
        if not response.restated or not (page.etag or page.last_modified):
            return False
        stored = originals.headers_of(self.db, page.content)
        return any(stored.get(name) != value for name, value in response.restated.items())
