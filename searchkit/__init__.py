"""A search engine for a site or an intranet.

Programs use `searchkit.Index`, which docs/library.md describes. The names in `__all__`, and
`searchkit.wsgi:application`, are the whole Python interface. To find your way in the source, read
docs/architecture.md.
"""

__version__ = "0.1.0"

TYPE_CHECKING = False
if TYPE_CHECKING:
    from searchkit.admin.backup.carry_over import Carried
    from searchkit.admin.backup.restoring import Restoration
    from searchkit.admin.closing import Closed
    from searchkit.admin.curation.bonuses import Bonus
    from searchkit.admin.curation.commercials import Commercial
    from searchkit.admin.curation.pins import Pin
    from searchkit.admin.curation.proposals import Proposal
    from searchkit.admin.curation.removal import Block, Removal
    from searchkit.admin.damage import FileCheck
    from searchkit.admin.export import DumpedPage
    from searchkit.admin.health import Health
    from searchkit.admin.page_text import TextBlock
    from searchkit.admin.pages import PageDetails, PageInfo
    from searchkit.admin.pushing import Pushed
    from searchkit.admin.reports.crawls import SiteReport
    from searchkit.admin.reports.queries import QueryReport, Tally, Trend
    from searchkit.admin.reports.storage import Statistics
    from searchkit.admin.updating import CrawlReport
    from searchkit.admin.why import Explanation, LeftOut
    from searchkit.crawl.crawler import FetchedPage
    from searchkit.crawl.policy.losses import Hold
    from searchkit.crawl.reports_db import BrokenLink, SiteOutcome
    from searchkit.crawl.single_page import PageLink
    from searchkit.errors import (
        Busy,
        ConfigError,
        CrawlError,
        Error,
        IndexUnavailable,
        NotFound,
        QueryError,
        StorageError,
        UsageError,
    )
    from searchkit.index.publish import Publication
    from searchkit.library.index import Index
    from searchkit.search.evaluation import Evaluation, Regression, Scores
    from searchkit.search.page_reading import PageText
    from searchkit.search.results import Answer, FacetValue, Result, Section
    from searchkit.storage.locks import Holder

__all__ = [
    "Answer",
    "Block",
    "Bonus",
    "BrokenLink",
    "Busy",
    "Carried",
    "Closed",
    "Commercial",
    "ConfigError",
    "CrawlError",
    "CrawlReport",
    "DumpedPage",
    "Error",
    "Evaluation",
    "Explanation",
    "FacetValue",
    "FetchedPage",
    "FileCheck",
    "Health",
    "Hold",
    "Holder",
    "Index",
    "IndexUnavailable",
    "LeftOut",
    "NotFound",
    "PageDetails",
    "PageInfo",
    "PageLink",
    "PageText",
    "Pin",
    "Proposal",
    "Publication",
    "Pushed",
    "QueryError",
    "QueryReport",
    "Regression",
    "Removal",
    "Restoration",
    "Result",
    "Scores",
    "Section",
    "SiteOutcome",
    "SiteReport",
    "Statistics",
    "StorageError",
    "Tally",
    "TextBlock",
    "Trend",
    "UsageError",
]

# Every CGI search imports this file, so a name's module is imported only when the name is used.
_OFFERED_BY = {
    "admin.backup.carry_over": "Carried",
    "admin.backup.restoring": "Restoration",
    "admin.closing": "Closed",
    "admin.curation.bonuses": "Bonus",
    "admin.curation.commercials": "Commercial",
    "admin.curation.pins": "Pin",
    "admin.curation.proposals": "Proposal",
    "admin.curation.removal": "Block Removal",
    "admin.damage": "FileCheck",
    "admin.export": "DumpedPage",
    "admin.health": "Health",
    "admin.page_text": "TextBlock",
    "admin.pages": "PageDetails PageInfo",
    "admin.pushing": "Pushed",
    "admin.reports.crawls": "SiteReport",
    "admin.reports.queries": "QueryReport Tally Trend",
    "admin.reports.storage": "Statistics",
    "admin.updating": "CrawlReport",
    "admin.why": "Explanation LeftOut",
    "crawl.crawler": "FetchedPage",
    "crawl.policy.losses": "Hold",
    "crawl.reports_db": "BrokenLink SiteOutcome",
    "crawl.single_page": "PageLink",
    "errors": "Error Busy ConfigError CrawlError IndexUnavailable NotFound QueryError "
    "StorageError UsageError",
    "index.publish": "Publication",
    "library.index": "Index",
    "search.evaluation": "Evaluation Regression Scores",
    "search.page_reading": "PageText",
    "search.results": "Answer FacetValue Result Section",
    "storage.locks": "Holder",
}

if not TYPE_CHECKING:  # a type checker would otherwise accept any name

    def __getattr__(name: str) -> object:
        from importlib import import_module

        for module, names in _OFFERED_BY.items():
            if name in names.split():
                return getattr(import_module(f"searchkit.{module}"), name)
        raise AttributeError(f"module 'searchkit' has no attribute {name!r}")


def __dir__() -> list[str]:
    return [*__all__, "__version__"]
