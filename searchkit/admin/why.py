"""Why an address is, or is not, in the index."""

from dataclasses import dataclass, field

from searchkit import urls
from searchkit.admin import lookup
from searchkit.config.sets import read_sets
from searchkit.config.spider import read_spider_config
from searchkit.crawl import reasons, start_points
from searchkit.crawl.db import crawl_status, inventory, rejections, removals, sources
from searchkit.crawl.db.database import CrawlDb
from searchkit.crawl.policy.scope import Folder
from searchkit.crawl.policy.url_filter import screen
from searchkit.errors import ClusterUnavailable, IndexUnavailable
from searchkit.layout import IndexFolder
from searchkit.search.searcher import Searcher

MOST_REFERRERS = 10


@dataclass
class Explanation:
    url: str
    reason: str
    detail: str = ""
    indexed: bool = False  # a search can find it, if only in an older version
    found_as: str | None = None  # the document that stands for it
    status: int | None = None
    checked: float | None = None
    failing_since: float | None = None
    sources: list[str] = field(default_factory=list)
    path: list[str] = field(default_factory=list)
    linked_from: list[str] = field(default_factory=list)
    nearest: str | None = None

    @property
    def explanation(self) -> str:
        return reasons.explain(self.reason, self.detail)


def account_for(db: CrawlDb, typed: str) -> Explanation:
    addresses = lookup.meanings_in(db, typed)
    known = (crawl_status.status_of(db, url) for url in addresses)
    status = next(filter(None, known), None)
    account = _of_known(db, status) if status else Explanation(addresses[0], "never_linked")
    if account.reason in ("never_linked", "unlinked", "nofollow"):
        _judge_by_rules(db, account)
    if account.reason == "out_of_scope" and rejections.verdicts_in_force(db).rejects(account.url):
        account.reason, account.detail = "rejected", ""
    if removals.is_blocked(db, account.url):
        account.reason, account.detail = "blocked", ""
    if account.reason == "never_linked":
        account.nearest = lookup.nearest_of(account.url, inventory.known_addresses(db))
    if account.reason in ("never_linked", "unlinked"):
        account.detail = "; ".join(
            f"but the sitemap {url} was not read whole: {cause}"
            for url, host, _, cause in crawl_status.limited_sitemaps(db)
            if host == urls.host_of(account.url)
        )
    return account


def note_publication(folder: IndexFolder, account: Explanation) -> None:
    """Adds what a search would find."""
    try:
        with Searcher(folder) as searcher:
            header = searcher.find(account.url)
    except ClusterUnavailable:
        raise
    except IndexUnavailable:
        header = None
    if header:
        account.indexed = header.url == account.url
        account.found_as = None if account.indexed else header.url
    if account.reason == "indexed" and not account.indexed:
        account.reason = "unpublished"


def _of_known(db: CrawlDb, status: crawl_status.CrawlStatus) -> Explanation:
    account = Explanation(
        status.url, status.reason, status.detail, status=status.http_status, checked=status.checked
    )
    account.failing_since = status.failing_since
    for kind, address, rule in crawl_status.claimants(db, status.page):
        account.sources.append(rule if kind == sources.SETS else f"{kind} {address}")
    referrers = crawl_status.referrers(db, status.page, MOST_REFERRERS)
    account.linked_from = [url for url, _ in referrers]
    account.path = crawl_status.path_to(db, status) if status.source else []
    if status.reason == "redirect":
        end = crawl_status.final_status(db, status.url) or status
        if end.reason == "bad_redirect":
            account.reason, account.detail = end.reason, end.detail
        elif end.reason != "indexed":
            account.detail = f"to {end.url}, and {reasons.explain(end.reason, end.detail)}"
    elif status.reason == "unlinked":
        _blame_referrers(db, account, referrers, ever_queued=status.source is not None)
    return account


def _blame_referrers(
    db: CrawlDb, account: Explanation, referrers: list[tuple[str, bool]], ever_queued: bool
) -> None:
    for url, follow in referrers:
        referrer = crawl_status.status_of(db, url)
        if referrer and referrer.was_read and referrer.reason != "unlinked":
            cause = "by rel=nofollow or a robots tag" if not follow else "by a NoFollow rule"
            if not (follow and referrer.follow):
                account.reason, account.detail = "nofollow", f"on {url}, {cause}"
                account.path = [*crawl_status.path_to(db, referrer), account.url]
                return
    if not ever_queued and not referrers and account.checked is None:
        account.reason = "never_linked"


def _judge_by_rules(db: CrawlDb, account: Explanation) -> None:
    """For an address that no source claims: would any want it?"""
    url = account.url
    sets = read_sets(db.folder)
    records = [
        record for record in sources.stored(db) if record.kind not in (sources.SETS, sources.DAEMON)
    ]
    records += [start_points.sets_record(sets)] * bool(sets.servers)
    judged = [(source := start_points.source_of(each, sets), source.judge(url)) for each in records]
    wanting = [source for source, decision in judged if not decision.refusal]
    if wanting:
        decision = screen(read_spider_config(db.folder), url)
        if decision is None and all(isinstance(source, Folder) for source in wanting):
            account.reason, account.detail = "no_file", ""
    else:
        near = [decision for _, decision in judged if urls.host_of(url) in decision.detail]
        telling = [decision for _, decision in judged if decision.refusal != "out_of_scope"]
        decision = next(iter(telling + near + [decision for _, decision in judged]), None)
    if decision:
        account.reason, account.detail = decision.refusal, decision.detail
