"""Stores the operator's verdicts on proposals, and removes the pages of rejected sites."""

import time

from searchkit.storage import curation
from searchkit.store import sources
from searchkit.store.database import CrawlDb
from searchkit.store.removals import note_removal
from searchkit.visitors.proposals_db import Verdicts


def verdicts(db: CrawlDb) -> dict[str, tuple[str, float]]:
    """Return the verdict on each address, with the time when it was given."""
    found = curation.entries(db.connection, curation.VERDICT)
    return {url: (verdict, since) for url, _, (verdict, since) in found}


def verdicts_in_force(db: CrawlDb) -> Verdicts:
    return Verdicts({url: verdict for url, (verdict, _) in verdicts(db).items()})


def set_verdict(db: CrawlDb, url: str, verdict: str, when: float = 0) -> None:
    curation.put(db.connection, curation.VERDICT, url, [verdict, when or time.time()])


def take_out_rejected(db: CrawlDb) -> None:
    """Remove the pages of rejected sites that only visitors or the daemon have brought."""
    rejects = verdicts_in_force(db).rejects
    brought: set[str] = set()
    for source in sources.stored(db):
        if source.kind not in sources.UNINVITED:
            continue
        is_rejected = source.kind == sources.PROPOSAL and rejects(source.address)
        pages = [url for url in sources.addresses_of(db, source) if is_rejected or rejects(url)]
        brought.update(pages)
        if is_rejected:
            sources.forget(db, source)
        else:
            sources.refuse(db, source, pages, "rejected")
    _remove_orphans(db, brought)


def take_out(db: CrawlDb, source: sources.SourceRecord) -> None:
    """Forget a proposal's source, and remove the pages that nothing else has brought."""
    brought = set(sources.addresses_of(db, source))
    sources.forget(db, source)
    _remove_orphans(db, brought)


def _remove_orphans(db: CrawlDb, brought: set[str]) -> None:
    for url in sorted(brought.intersection(sources.orphaned_documents(db))):
        note_removal(db, url, prefix=False, block=False)


def drop_lifted_refusals(db: CrawlDb) -> None:
    """Delete the frontier entries that were refused for a rejection which no longer holds."""
    rejects = verdicts_in_force(db).rejects
    refused = "state = 'refused' AND reason = 'rejected'"
    rows = db.execute(
        f"SELECT DISTINCT id, url FROM claims JOIN pages ON id = page WHERE {refused}"
    )
    lifted = [page for page, url in rows if not rejects(url)]
    db.connection.executemany(f"DELETE FROM claims WHERE page = ? AND {refused}", zip(lifted))
