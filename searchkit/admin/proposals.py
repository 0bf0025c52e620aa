"""Visitors' proposals, the operator's verdicts on them, and crawling them."""

import time
from dataclasses import dataclass

from searchkit import urls
from searchkit.admin import lookup
from searchkit.crawl.run import Crawl, Options, Report
from searchkit.documents.dates import DAY
from searchkit.errors import NotFound
from searchkit.store import curation, sources
from searchkit.store.crawl_db import CrawlDb
from searchkit.store.sources import SourceRecord
from searchkit.store.visitors import Visitors

UNCONFIRMED, CONFIRMED, REJECTED = "unconfirmed", "confirmed", "rejected"
MOST_UNCONFIRMED_PAGES = 10_000


@dataclass
class Proposal:
    url: str
    status: str
    time: float
    source: SourceRecord | None


def proposals(db: CrawlDb) -> list[Proposal]:
    with Visitors(db.folder) as visitors:
        proposed = visitors.proposals()
    # The web server's user writes that file, so nothing in it is taken on trust.
    found = {
        url: Proposal(url, UNCONFIRMED, min(max(at or 0, 0), time.time()), None)
        for url, at in proposed.items()
        if url and url.startswith(urls.WEB_SCHEMES) and urls.normalise(url) == url
    }
    for url, (verdict, at) in curation.verdicts(db).items():
        found.setdefault(url, Proposal(url, verdict, at, None)).status = verdict
    for record in sources.stored(db):
        if record.kind == sources.PROPOSAL:
            unknown = Proposal(record.address, UNCONFIRMED, record.crawled or 0, None)
            found.setdefault(record.address, unknown).source = record
    return sorted(found.values(), key=lambda each: each.time)


def named(db: CrawlDb, typed: str) -> list[Proposal]:
    """`all` means those that wait for a verdict."""
    known = proposals(db)
    if typed.lower() == "all":
        return [each for each in known if each.status == UNCONFIRMED]
    by_url = {each.url: each for each in known}
    for url in urls.spellings(typed):
        if url in by_url:
            return [by_url[url]]
    nearest = lookup.nearest_of(lookup.meanings(typed)[0], by_url)
    raise NotFound(f"{typed} was not proposed" + (f"; the nearest is {nearest}" if nearest else ""))


def judge(db: CrawlDb, chosen: list[Proposal], verdict: str) -> None:
    """A rejected site's pages leave the search at once, and storage after the next crawl."""
    with curation.changing(db):
        for proposal in chosen:
            curation.set_verdict(db, proposal.url, verdict)
            if verdict == REJECTED and proposal.source:
                for url in sources.held_only_by(db, proposal.source):
                    curation.note_removal(db, url, prefix=False, block=False)
                sources.forget(db, proposal.source)
    if verdict == REJECTED:
        _withdraw(db, [proposal.url for proposal in chosen])


def _withdraw(db: CrawlDb, addresses: list[str]) -> None:
    with Visitors(db.folder) as visitors:
        visitors.withdraw(addresses)


def _record(proposal: Proposal, depth: int) -> SourceRecord:
    limits = {"untrusted": True, "max_pages": MOST_UNCONFIRMED_PAGES}
    options = {"depth": depth} | (limits if proposal.status == UNCONFIRMED else {})
    return SourceRecord(sources.PROPOSAL, proposal.url, options)


def crawl_proposals(
    crawl: Crawl, depth: int, confirmed_only: bool, options: Options
) -> list[Report]:
    """Those not crawled yet. One that cannot be read is tried again, until it is too old."""
    reports = []
    for proposal in proposals(crawl.db):
        url = proposal.url
        if options.should_stop():
            break
        if not _is_due(proposal, depth, confirmed_only):
            continue
        if REJECTED in curation.verdicts(crawl.db).get(url, ()):  # while the one before was crawled
            continue
        report = crawl.run([_record(proposal, depth)], options)
        reports.append(report)
        too_old = time.time() - proposal.time > crawl.config.keep_failing_days * DAY
        if report.finished and (too_old or not report.unread):
            _withdraw(crawl.db, [url])
    _withdraw(crawl.db, [each.url for each in proposals(crawl.db) if each.status == REJECTED])
    return reports


def _is_due(proposal: Proposal, depth: int, confirmed_only: bool) -> bool:
    if proposal.status == REJECTED or (confirmed_only and proposal.status != CONFIRMED):
        return False
    source = proposal.source
    if not source or source.unfinished:
        return True
    wanted = _record(proposal, depth).options
    return any(source.options.get(key) != wanted.get(key) for key in ("depth", "untrusted"))
