"""Lists the sites that visitors have proposed, records the operator's verdicts, and crawls them."""

import time
from contextlib import suppress
from dataclasses import dataclass
from datetime import UTC, datetime

from searchkit import urls
from searchkit.admin import removal
from searchkit.crawl.run import Crawl, Options, Report
from searchkit.errors import IndexUnavailable, NotFound, UsageError
from searchkit.extract.dates import DAY
from searchkit.layout import IndexFolder
from searchkit.logs import as_datetime
from searchkit.reports import lookup
from searchkit.search.searcher import Searcher
from searchkit.storage import curation, databases
from searchkit.store import changes, crawl_status, overlay, rejections, sources
from searchkit.store.database import CrawlDb
from searchkit.store.sources import SourceRecord
from searchkit.visitors.proposals_db import (
    CONFIRMED,
    REJECTED,
    UNCONFIRMED,
    Verdicts,
    Visitors,
    place_of,
)

MOST_UNCONFIRMED_PAGES = 10_000
DEPTH = 5


@dataclass(frozen=True)
class Proposal:
    """A site that a visitor has proposed, with when it was proposed and when it was crawled."""

    url: str
    status: str  # "unconfirmed", "confirmed" or "rejected"
    time: datetime
    crawled: datetime | None


@dataclass
class _ProposalState:
    """A proposal, with the source that crawls it if it has one."""

    url: str
    status: str
    time: float
    source: SourceRecord | None


def _proposed(folder: IndexFolder) -> dict[str, float]:
    """The web's user can spoil that file, which `status` reports. It must stop no crawl."""
    with suppress(*databases.DAMAGE, PermissionError), Visitors(folder) as visitors:
        return visitors.proposals()
    return {}


def _all_proposals(db: CrawlDb) -> list[_ProposalState]:
    """Merge visitors.db, the verdicts and the crawled sources into one list, the oldest first."""
    proposed = _proposed(db.folder)
    # The web server's user writes that file, so nothing in it is taken on trust.
    found = {
        url: _ProposalState(url, UNCONFIRMED, min(max(at or 0, 0), time.time()), None)
        for url, at in proposed.items()
        if url and url.startswith(urls.WEB_SCHEMES) and urls.normalise(url) == url
    }
    for url, (verdict, at) in rejections.verdicts(db).items():
        found.setdefault(url, _ProposalState(url, verdict, at, None)).status = verdict
    for record in sources.stored(db):
        if record.kind == sources.PROPOSAL:
            fallback = _ProposalState(record.address, UNCONFIRMED, record.crawled or 0, None)
            found.setdefault(record.address, fallback).source = record
    rejects = rejections.verdicts_in_force(db).rejects
    for url in filter(rejects, found):
        found[url].status = REJECTED
    return sorted(found.values(), key=lambda proposal: proposal.time)


def listed(db: CrawlDb, rejected: bool) -> list[Proposal]:
    """Return the rejected proposals, or all the others, the oldest first."""
    return [
        Proposal(
            proposal.url,
            proposal.status,
            datetime.fromtimestamp(proposal.time, UTC),
            as_datetime(proposal.source.crawled) if proposal.source else None,
        )
        for proposal in _all_proposals(db)
        if (proposal.status == REJECTED) == rejected
    ]


def _select(db: CrawlDb, typed: str, verdict: str) -> list[_ProposalState]:
    """Return the proposals that a verdict on a typed address applies to.

    `all` means those that wait for a verdict. To reject a folder is to reject all under it, and to
    confirm a rejected folder is to confirm the rejected ones under it.
    """
    known = _all_proposals(db)
    if typed.lower() == "all":
        return [proposal for proposal in known if proposal.status == UNCONFIRMED]
    by_url = {proposal.url: proposal for proposal in known}
    spellings = urls.spellings(typed)
    url = next(filter(by_url.__contains__, spellings), spellings[0])
    earlier = by_url.get(url)
    under = [
        proposal for proposal in known if proposal is not earlier and _is_under(proposal.url, url)
    ]
    if verdict == REJECTED and under:
        return [earlier or _ProposalState(url, REJECTED, time.time(), None), *under]
    chosen = [earlier] if earlier else []
    if verdict == CONFIRMED and rejections.verdicts_in_force(db).rejects(url):
        chosen += [proposal for proposal in under if proposal.status == REJECTED]
    if chosen:
        return chosen
    nearest = lookup.nearest_of(lookup.meanings(typed)[0], by_url)
    cure = f"the nearest is {nearest}" if nearest else "`proposals` lists those that were"
    raise NotFound(f"{typed} was not proposed", cure)


def _is_under(url: str, folder: str) -> bool:
    return folder.endswith("/") and place_of(url).startswith(place_of(folder))


def judge(db: CrawlDb, typed: str, verdict: str) -> list[str]:
    """Confirm or reject, and return the addresses. Rejected pages leave the search at once."""
    chosen, now = _select(db, typed, verdict), time.time()
    waited = [proposal for proposal in _all_proposals(db) if proposal.status == UNCONFIRMED]
    with overlay.changing(db):
        for proposal in chosen:
            rejections.set_verdict(db, proposal.url, verdict, now)
        if verdict == REJECTED:
            # Others of the same site get a verdict too, or nothing would be left of them to reopen.
            rejects = rejections.verdicts_in_force(db).rejects
            for proposal in waited:
                if rejects(proposal.url) and proposal not in chosen:
                    rejections.set_verdict(db, proposal.url, verdict, now)
                    chosen.append(proposal)
            rejections.take_out_rejected(db)
        else:
            rejections.drop_lifted_refusals(db)
    if verdict == REJECTED:
        if changes.is_due(db, changes.ERASE):
            removal.erase(db)
        withdraw_finished(db)
    elif revived := {
        proposal.url: time.time() for proposal in chosen if proposal.status == REJECTED
    }:
        with Visitors(db.folder, create=True) as visitors:
            visitors.restore(revived)
    return [proposal.url for proposal in chosen]


def reopen(db: CrawlDb, typed: str) -> list[str]:
    """Take back the verdict on a proposal, which then waits again. What it let in leaves."""
    chosen = _reopened_with(db, _select(db, typed, CONFIRMED))
    with overlay.changing(db):
        for proposal in chosen:
            curation.delete(db.connection, curation.VERDICT, proposal.url)
        rejections.drop_lifted_refusals(db)
        for source in (proposal.source for proposal in chosen):
            if source and not source.options.get("untrusted"):
                rejections.take_out(db, source)
    if changes.is_due(db, changes.ERASE):
        removal.erase(db)
    with Visitors(db.folder, create=True) as visitors:
        visitors.restore({proposal.url: proposal.time for proposal in chosen})
    return [proposal.url for proposal in chosen]


def _reopened_with(db: CrawlDb, named: list[_ProposalState]) -> list[_ProposalState]:
    """Add those of the first one's site that were rejected at the same moment."""
    if not named:
        return []
    first, verdicts = named[0].url, rejections.verdicts(db)
    chosen = {proposal.url: proposal for proposal in named}
    if first in verdicts:
        alike, covers = (REJECTED, verdicts[first][1]), Verdicts({first: REJECTED}).rejects
        for proposal in _all_proposals(db):
            if verdicts.get(proposal.url) == alike and covers(proposal.url):
                chosen[proposal.url] = proposal
    left = {url: verdict for url, (verdict, _) in verdicts.items() if url not in chosen}
    if Verdicts(left).rejects(first):
        cause = f"{first} cannot wait again, as a rejection covers its folder"
        raise UsageError(cause, "reopen that one first, or reject this one too")
    return list(chosen.values())


def waiting(folder: IndexFolder) -> list[str]:
    """Return the proposals that have no verdict. The web's user can read that too."""
    with overlay.curated_tables(folder) as tables:
        judged = {url for url, _, _ in curation.entries(tables, curation.VERDICT)}
    return [url for url in _proposed(folder) if url and url not in judged]


def confirmed_sources(db: CrawlDb) -> list[SourceRecord]:
    """Return a source for each confirmed proposal."""
    return [
        _source_for(proposal, proposal.source.options["depth"] if proposal.source else DEPTH)
        for proposal in _all_proposals(db)
        if proposal.status == CONFIRMED
    ]


def withdraw_finished(db: CrawlDb) -> None:
    """Drop from visitors.db the proposals that no longer wait.

    Those are the rejected ones, and the crawled ones that searches show or never will.
    """
    if not (proposed := _proposed(db.folder)):
        return
    pending = [proposal for proposal in _all_proposals(db) if proposal.url in proposed]
    finished = [proposal.url for proposal in pending if proposal.status == REJECTED]
    if crawled := [
        proposal.url for proposal in pending if proposal.source and not proposal.source.unfinished
    ]:
        with suppress(IndexUnavailable), Searcher(db.folder) as searcher:
            finished += [url for url in crawled if searcher.find(url) or _is_left_out(db, url)]
    _withdraw(db, finished)


def _is_left_out(db: CrawlDb, url: str) -> bool:
    """Return True if no publish will bring this page, and no further try is due."""
    status = crawl_status.final_status(db, url)
    return bool(status and status.was_read and not status.indexed)


def _withdraw(db: CrawlDb, addresses: list[str]) -> None:
    with Visitors(db.folder) as visitors:
        visitors.withdraw(addresses)


def _source_for(proposal: _ProposalState, depth: int) -> SourceRecord:
    """Return the source that crawls a proposal. An unconfirmed one is untrusted and limited."""
    limits = {"untrusted": True, "max_pages": MOST_UNCONFIRMED_PAGES}
    options = {"depth": depth} | (limits if proposal.status == UNCONFIRMED else {})
    return SourceRecord(sources.PROPOSAL, proposal.url, options)


def crawl_proposals(
    crawl: Crawl, depth: int, confirmed_only: bool, options: Options
) -> list[Report]:
    """Crawl the proposals that are due, and return a report for each.

    One that cannot be read is tried again, until it is too old.
    """
    reports = []
    for proposal in _all_proposals(crawl.db):
        url = proposal.url
        if options.should_stop():
            break
        if not _is_due(proposal, depth, confirmed_only):
            continue
        # It may have been rejected while the one before it was crawled.
        if rejections.verdicts_in_force(crawl.db).rejects(url):
            continue
        report = crawl.run([_source_for(proposal, depth)], options)
        reports.append(report)
        too_old = time.time() - proposal.time > crawl.config.keep_failing_days * DAY
        if report.finished and any(
            too_old or unread.reason == "rejected" for unread in report.unread
        ):
            _withdraw(crawl.db, [url])
    withdraw_finished(crawl.db)
    return reports


def _is_due(proposal: _ProposalState, depth: int, confirmed_only: bool) -> bool:
    """Return True if a proposal may be crawled, and has no finished crawl with these options."""
    if proposal.status == REJECTED or (confirmed_only and proposal.status != CONFIRMED):
        return False
    source = proposal.source
    if not source or source.unfinished:
        return True
    wanted = _source_for(proposal, depth).options
    return any(source.options.get(key) != wanted.get(key) for key in ("depth", "untrusted"))
