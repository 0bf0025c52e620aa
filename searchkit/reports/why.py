"""Explains why an address is, or is not, in the index."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import datetime

from searchkit import urls
from searchkit.config.access import read_access
from searchkit.config.sets import read_sets
from searchkit.config.spider import read_spider_config
from searchkit.crawl import start_points
from searchkit.crawl.policy.scope import Folder
from searchkit.crawl.policy.traps import screen
from searchkit.crawl.revalidation import sitemap_vouches_for
from searchkit.errors import ClusterUnavailable, IndexUnavailable, NotFound
from searchkit.extract.document import Document
from searchkit.index.build import listings, old_editions
from searchkit.layout import IndexFolder
from searchkit.logs import as_datetime, counted
from searchkit.readers import limits_on, protection_in
from searchkit.reports import lookup
from searchkit.search.searcher import Searcher
from searchkit.store import (
    crawl_status,
    inventory,
    protections,
    reasons,
    rejections,
    removals,
    sources,
)
from searchkit.store.accepted import AcceptedDocuments
from searchkit.store.crawl_status import LeftOut
from searchkit.store.database import CrawlDb
from searchkit.store.pages import Pages
from searchkit.store.repeats import Repeats
from searchkit.text import editions

MOST_REFERRERS = 10


@dataclass
class Explanation:
    """Why a URL is, or is not, in the index, and what the crawl knows of it.

    `reason` is a code for programs. `why` gives it in words, and `cure` says what to do.
    """

    url: str
    reason: str
    detail: str = ""
    indexed: bool = False  # a search can find it, if only in an older version
    found_as: str | None = None  # the document that stands for it
    status: int | None = None  # HTTP's
    checked: datetime | None = None
    failing_since: datetime | None = None
    sources: list[str] = field(default_factory=list)
    path: list[str] = field(default_factory=list)  # the chain of links from a start point
    linked_from: list[str] = field(default_factory=list)
    nearest: str | None = None  # the most similar known URL, if this one was never linked
    # Lists of users and @groups, each with where it is set. A user must be in every one of them.
    readers: list[str] = field(default_factory=list)

    @property
    def why(self) -> str:
        """The reason in words."""
        return reasons.explain(self.reason, self.detail)

    @property
    def cure(self) -> str:
        return reasons.CURES.get(self.reason, "")


def left_out(folder: IndexFolder) -> Iterator[LeftOut]:
    """Yield every address within the crawl's scope that is not indexed."""
    with CrawlDb(folder) as db:
        for status in crawl_status.statuses(db):
            if status.reason not in ("indexed", "out_of_scope"):
                yield LeftOut.of(status)


def explain(folder: IndexFolder, typed: str) -> Explanation:
    """Return the explanation for a typed address, from crawl.db and the published index."""
    with CrawlDb(folder) as db:
        explanation = _from_crawl(db, typed)
        explanation.readers = _readers(db, explanation.url)
        if explanation.reason == "indexed":
            remarks = (
                explanation.detail,
                _ranking_remark(db, explanation.url),
                _sitemap_remark(db, explanation.url),
            )
            explanation.detail = "; ".join(filter(None, remarks))
    _note_publication(folder, explanation)
    return explanation


def stored_at(folder: IndexFolder, typed: str) -> datetime | None:
    with CrawlDb(folder) as db:
        times = (inventory.fetched_at(db, url) for url in lookup.meanings_in(db, typed))
        return as_datetime(next(filter(None, times), None))


def path_to(folder: IndexFolder, typed: str) -> list[str]:
    """Return the chain of links from a start point to an address."""
    with CrawlDb(folder) as db:
        explanation = _from_crawl(db, typed)
    if not explanation.path:
        nearest = (
            f"the nearest known is {explanation.nearest}"
            if explanation.nearest
            else explanation.cure
        )
        raise NotFound(f"no path leads to {explanation.url}: {explanation.why}", nearest)
    return explanation.path


def _sitemap_remark(db: CrawlDb, url: str) -> str:
    pages = Pages(db)
    page = pages.get(pages.id_of(url))
    if not sitemap_vouches_for(page, page.listed_date):
        return ""
    return (
        "crawls do not fetch it while its date in the sitemap stays the same, "
        "for up to 7 days; `crawl --force` does"
    )


def _readers(db: CrawlDb, url: str) -> list[str]:
    """Return the page's own limits, and then those of the pages whose text it has."""
    access, guards = read_access(db.folder), protections.guarding(db, url)
    places = [(url, guards, "")]
    status = crawl_status.status_of(db, url)
    if status and status.indexed and protection_in(guards[-1]).credentials:
        wholes = (
            source for source in Repeats(db, access).sources_of(status.page) if source.is_whole
        )
        places += (
            (whole.url, whole.protections, f", as it is a form of {whole.url}") for whole in wholes
        )
        with suppress(IndexUnavailable), Searcher(db.folder) as searcher:
            for quote in document.quotes() if (document := searcher.find(url)) else ():
                cause = f", for what it repeats from {quote.url}"
                places.append((quote.url, quote.protections, cause))
    found: dict[str, str] = {}
    for address, stored, cause in places:
        for protection in map(protection_in, stored):
            for limit in limits_on(address, protection, access):
                found.setdefault(str(limit), cause)
    return [limit + cause for limit, cause in found.items()]


def _from_crawl(db: CrawlDb, typed: str) -> Explanation:
    """Return what crawl.db and the rules say about a typed address."""
    addresses = lookup.meanings_in(db, typed)
    known = (crawl_status.status_of(db, url) for url in addresses)
    status = next(filter(None, known), None)
    is_folder = status and status.reason == "duplicate" and status.checked is None
    if status and is_folder:  # which stands for its index.html
        status = crawl_status.status_of(db, status.detail)
    explanation = _of_known(db, status) if status else Explanation(addresses[0], "never_linked")
    if explanation.reason in ("never_linked", "unlinked", "nofollow"):
        _judge_by_rules(db, explanation)
    if explanation.reason == "out_of_scope" and rejections.verdicts_in_force(db).rejects(
        explanation.url
    ):
        explanation.reason, explanation.detail = "rejected", ""
    if removals.Blocks(db).cover(explanation.url):
        explanation.reason, explanation.detail = "blocked", ""
    if explanation.reason == "never_linked":
        explanation.nearest = lookup.nearest_of(explanation.url, inventory.known_addresses(db))
    if explanation.reason in ("never_linked", "unlinked"):
        explanation.detail = "; ".join(
            f"but the sitemap {url} was not read whole: {cause}"
            for url, host, _, cause in crawl_status.limited_sitemaps(db)
            if host == urls.host_of(explanation.url)
        )
    return explanation


def _note_publication(folder: IndexFolder, explanation: Explanation) -> None:
    """Add to the explanation what a search would find."""
    try:
        with Searcher(folder) as searcher:
            header = searcher.find(explanation.url)
    except ClusterUnavailable:
        raise
    except IndexUnavailable:
        header = None
    if header:
        explanation.indexed = header.url == explanation.url
        explanation.found_as = None if explanation.indexed else header.url
    if explanation.reason == "indexed" and not explanation.indexed:
        explanation.reason = "unpublished"


def _of_known(db: CrawlDb, status: crawl_status.CrawlStatus) -> Explanation:
    """Return the explanation for an address that has a crawl status."""
    explanation = Explanation(
        status.url,
        status.reason,
        status.detail,
        status=status.http_status,
        checked=as_datetime(status.checked),
    )
    explanation.failing_since = as_datetime(status.failing_since)
    for kind, address, rule in crawl_status.live_sources(db, status.page):
        named = address.replace(":", " ", 1) if address.startswith(sources.RECORDS) else ""
        explanation.sources.append(rule if kind == sources.SETS else named or f"{kind} {address}")
    referrers = crawl_status.referrers(db, status.page, MOST_REFERRERS)
    explanation.linked_from = [url for url, _ in referrers]
    explanation.path = crawl_status.path_to(db, status) if status.source else []
    if status.reason == "redirect":
        end = crawl_status.final_status(db, status.url) or status
        if end.reason == "bad_redirect":
            explanation.reason, explanation.detail = end.reason, end.detail
        elif end.reason != "indexed":
            explanation.detail = f"to {end.url}, and {reasons.explain(end.reason, end.detail)}"
    elif status.reason == "unlinked":
        _blame_referrers(db, explanation, referrers, ever_queued=status.source is not None)
    return explanation


def _blame_referrers(
    db: CrawlDb, explanation: Explanation, referrers: list[tuple[str, bool]], ever_queued: bool
) -> None:
    """Refine the reason "unlinked" to "nofollow" or "never_linked", where one fits."""
    for url, follow in referrers:
        referrer = crawl_status.status_of(db, url)
        if referrer and referrer.was_read and referrer.reason != "unlinked":
            cause = "by rel=nofollow or a robots tag" if not follow else "by a NoFollow rule"
            if not (follow and referrer.follow):
                explanation.reason, explanation.detail = "nofollow", f"on {url}, {cause}"
                explanation.path = [*crawl_status.path_to(db, referrer), explanation.url]
                return
    if not ever_queued and not referrers and explanation.checked is None:
        explanation.reason = "never_linked"


def _judge_by_rules(db: CrawlDb, explanation: Explanation) -> None:
    """For an address with no frontier entry, name the rule that would refuse it, if any."""
    url = explanation.url
    sets = read_sets(db.folder)
    records = [
        record for record in sources.stored(db) if record.kind not in (sources.SETS, sources.DAEMON)
    ]
    if sets.servers:
        records.append(start_points.sets_record(sets))
    judged = [
        (source := start_points.source_of(record, sets), source.judge(url)) for record in records
    ]
    wanting = [source for source, decision in judged if not decision.refusal]
    if wanting:
        decision = screen(read_spider_config(db.folder), url)
        if decision is None and all(isinstance(source, Folder) for source in wanting):
            explanation.reason, explanation.detail = "no_file", ""
    else:
        near = [decision for source, decision in judged if source.is_at(urls.host_of(url))]
        specific = [decision for _, decision in judged if decision.refusal != "out_of_scope"]
        decision = next(iter(specific + near + [decision for _, decision in judged]), None)
    if decision:
        explanation.reason, explanation.detail = decision.refusal, decision.detail


def _ranking_remark(db: CrawlDb, url: str) -> str:
    """Return, in words, whether an indexed page is a listing or of an old version."""
    accepted = AcceptedDocuments(db)
    found = accepted.version_at(url)
    if found is None:
        return ""
    stored = accepted.document(found[0])
    document, remarks = Document.unpack(stored.packed), []
    repeats = listings.repeats_in(document, range(len(document.blocks)), stored.listed)
    if repeats and repeats.is_listing:
        remarks.append(
            f"it is a listing of {counted(repeats.pages, 'page')}, "
            "and the text that it repeats counts for those"
        )
    has_edition = bool(editions.folders_in(url))
    folders = old_editions.folders_of(accepted.addresses_with_copies()) if has_edition else {}
    twin = old_editions.twin_of(accepted, stored, folders)
    if twin and old_editions.is_superseded(document, twin):
        remarks.append(f"it is of an old version, and ranks below {twin.url}")
    return "; ".join(remarks)
