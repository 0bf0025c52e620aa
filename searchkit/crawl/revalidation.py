"""Decides whether a page's stored version can stand for it, and so how the page is asked for."""

import time
from dataclasses import replace

from searchkit.crawl.fetch.fetcher import FetchRequest, Response
from searchkit.crawl.policy.scope import Source
from searchkit.crawl.render.renderer import wants_rendering
from searchkit.extract.dates import DAY
from searchkit.readers import protection_in
from searchkit.store import originals, protections
from searchkit.store.database import CrawlDb
from searchkit.store.extraction import Extraction
from searchkit.store.pages import Page

# A sitemap's lastmod can be stale, so it spares a page its fetch only for so long.
TRUST_LASTMOD = 7 * DAY


class Revalidation:
    def __init__(self, db: CrawlDb, extraction: Extraction) -> None:
        self.db = db
        self.extraction = extraction
        self.own_sites: list[Source] = []  # those with --ignore-noindex, crawled now or not
        self.trusts_sitemaps = True

    def _ignores_robots(self, page: Page) -> bool:
        return any(not source.judge(page.url).refusal for source in self.own_sites)

    def is_reusable(self, source: Source, page: Page) -> bool:
        """Return True if the stored version stands for the page as long as that is unchanged.

        The text of a rendered page can change while its shell does not.
        """
        if page.type is None:
            return False
        is_scripted = page.is_rendered or wants_rendering(
            source, page.url, page.type, page.is_shell
        )
        is_read_alike = bool(page.ignores_robots) == self._ignores_robots(page)
        return (
            is_read_alike and not is_scripted and self.extraction.is_current(page.type, page.reader)
        )

    def needs_no_fetch(self, source: Source, page: Page, listed_date: int | None) -> bool:
        """Return True if a sitemap vouches for a version that was fetched with today's rights."""
        is_vouched = self.trusts_sitemaps and sitemap_vouches_for(page, listed_date)
        if not (is_vouched and self.is_reusable(source, page)):
            return False
        stored = protection_in(protections.of_page(self.db, page.url))
        return stored.credentials == self.extraction.config.signs_in_to(page.url)

    def request(self, source: Source, page: Page, listed_date: int | None = None) -> FetchRequest:
        request = FetchRequest(
            page.url, self.extraction.size_rule, ignores_robots=self._ignores_robots(page)
        )
        is_reusable = self.is_reusable(source, page)
        return conditional(request, page, listed_date) if is_reusable else request

    def stored_digest(self, source: Source, page: Page) -> str | None:
        return page.digest if self.is_reusable(source, page) else None

    def has_new_headers(self, page: Page, response: Response) -> bool:
        """Return True if a 304 names other robots directives or readers than are stored."""
        if not response.restated or not (page.etag or page.last_modified):
            return False
        stored = originals.headers_of(self.db, page.content)
        return any(stored.get(name) != value for name, value in response.restated.items())


def conditional(request: FetchRequest, page: Page, listed_date: int | None) -> FetchRequest:
    """Return the request with the stored version's validators, unless a sitemap says it changed."""
    if listed_date is not None and page.listed_date not in (None, listed_date):
        return request
    return replace(request, etag=page.etag, last_modified=page.last_modified)


def sitemap_vouches_for(page: Page, listed_date: int | None) -> bool:
    """Return True if the sitemap's lastmod shows that the page needs no fetch.

    This applies only to pages whose server cannot answer a conditional request.
    """
    if page.etag or page.last_modified or page.failing_since:
        return False
    recent = 0 <= time.time() - (page.checked or 0) < TRUST_LASTMOD
    # A lastmod that is only a day cannot show a second change on that day.
    is_conclusive = listed_date is not None and listed_date + DAY < (page.checked or 0)
    return recent and is_conclusive and page.listed_date == listed_date
