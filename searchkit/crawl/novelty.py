"""Tells the scheduler which fetched pages were new, and which waiting addresses will not be."""

from itertools import islice

from searchkit.crawl.frontier import Frontier, FrontierEntry
from searchkit.crawl.policy import parameters, traps
from searchkit.crawl.policy.scope import Decision
from searchkit.store import links
from searchkit.store.pages import Page, Pages

MOST_REFERRERS = 100


class Novelty:
    """Joins the rules of `traps` and `parameters` to what crawl.db holds."""

    def __init__(self, pages: Pages, frontier: Frontier) -> None:
        self.pages = pages
        self.frontier = frontier
        self._gists = traps.Gists()
        self._parameters = parameters.Parameters()
        self._has_parameters = False

    def is_barren(self, page: Page) -> bool:
        return not self._gists.news_in(page.url, page.gist)[0] or self.pages.says_nothing_new(page)

    def learn(self, entry: FrontierEntry, page: Page, queued: list[str]) -> bool:
        """Note a page with the links that it added. Return True if refusals should be reviewed."""
        self._has_parameters |= "?" in page.url
        if entry.parent is None or not self._has_parameters:
            return False
        parent = self.pages.get(entry.parent)
        canonical = (
            self.pages.url_of(page.canonical) if page.canonical not in (None, page.id) else None
        )
        is_copy = (
            bool(canonical) or page.fingerprint == parent.fingerprint or self.pages.is_copy(page)
        )
        has_own_text = not is_copy and any(self._gists.news_in(page.url, page.gist))
        has_woken = False
        if has_own_text and not parameters.is_control(page.url, parent.url):
            has_woken = self._parameters.credit(parent.url)
        if "?" not in page.url:
            return has_woken
        items, twin = self._items_of(page), canonical
        if parameters.varies(page.url, parent.url):
            is_same = is_copy and _paths(items) <= _paths(self._items_of(parent))
            twin = (canonical or parent.url) if is_same else None
        outcome = parameters.Outcome(
            has_own_text,
            any(self.frontier.is_first_at_path(url, entry) for url in queued if url in items),
            items,
            twin if twin and parameters.varies(twin, page.url) else None,
        )
        return self._parameters.learn(page.url, parent.url, outcome) or has_woken

    def _items_of(self, page: Page) -> set[str]:
        shown = self.pages.shown_links(page.content)
        return {url for url in shown if not parameters.is_control(url, page.url)}

    def refusal(self, entry: FrontierEntry, page: Page) -> Decision | None:
        """A stored page is never refused, so that what is learned takes nothing from the index."""
        if "?" not in page.url or entry.parent is None or page.content is not None:
            return None
        parent = self.pages.url_of(entry.parent)
        plain, names = self._parameters.without_needless(page.url, parent)
        if not (names and self.frontier.has(plain, entry)):
            names = self._parameters.idle_in(page.url, parent)
            if names and self._is_named_elsewhere(page, parent):
                return None
        return Decision("parameter", " ".join(dict.fromkeys(names))) if names else None

    def _is_named_elsewhere(self, page: Page, parent: str) -> bool:
        """Return True if a sitemap lists the page, or if it is more than a variation."""
        referrers = (row for row, link in links.leading_to(self.pages.db, page.id) if link.follow)
        return any(
            row["unfit"] == "sitemap"
            or (parameters.varies(page.url, parent) and not parameters.varies(page.url, row["url"]))
            for row in islice(referrers, MOST_REFERRERS)
        )


def _paths(addresses: set[str]) -> set[str]:
    return set(map(parameters.without_query, addresses))
