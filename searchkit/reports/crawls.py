"""Makes the reports on a crawl: broken links, and outcomes by site."""

from dataclasses import dataclass, field, replace

from searchkit.layout import IndexFolder
from searchkit.store import reports_db
from searchkit.store.reasons import PASSING, REASONS, TEXTLESS
from searchkit.store.reports_db import BrokenLink, SiteOutcome

LINK_COLUMNS = ("page", "link", "problem", "status", "detail")
SITE_COLUMNS = ("site", "outcome", "status", "pages", "indexed")
SERIES = ("indexed", "left_out", "failed")
_FAILED = PASSING | {"not_found", "denied", "http_error", "bad_redirect", "too_large"}


@dataclass
class SiteReport:
    """One site's number of documents, and how the fetches of its addresses went."""

    site: str
    documents: int = 0
    # Addresses, by how their last fetch went:
    indexed: int = 0
    left_out: int = 0
    failed: int = 0
    outcomes: list[SiteOutcome] = field(default_factory=list)


def crawl_time(folder: IndexFolder) -> float:
    """Return when the crawl ended that the reports are of; 0 if none has."""
    return reports_db.crawl_time(folder)


def broken_links(folder: IndexFolder, redirects: bool) -> list[BrokenLink]:
    """Return the broken links, with each reason in words, and the redirected ones if asked."""
    return [
        link
        if link.problem == "redirect"
        else replace(link, detail=REASONS.get(link.detail, "the page has no such anchor"))
        for link in reports_db.links(folder, redirects)
    ]


def sites(folder: IndexFolder) -> list[SiteReport]:
    """Return each site with its totals and its outcomes, the largest first."""
    found: dict[str, SiteReport] = {}
    for row in reports_db.sites(folder):
        name = row.site or "(files)"
        site = found.setdefault(name, SiteReport(name))
        site.documents += row.indexed
        site.outcomes.append(replace(row, site=name))
        if row.outcome == "indexed" or row.outcome in TEXTLESS:
            site.indexed += row.pages
        elif row.outcome in _FAILED:
            site.failed += row.pages
        else:
            site.left_out += row.pages
    return sorted(found.values(), key=lambda site: -site.documents)
