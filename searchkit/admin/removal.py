"""Takes pages out of the search at once, and out of storage."""

import sqlite3
import time
from contextlib import suppress
from dataclasses import dataclass
from datetime import UTC, datetime

from searchkit import urls
from searchkit.errors import IndexUnavailable, NotFound
from searchkit.index.conditions import AllOf, Under
from searchkit.reports import lookup
from searchkit.search.searcher import Searcher
from searchkit.storage import locks
from searchkit.store import inventory, overlay, removals, sources, tables
from searchkit.store.database import CrawlDb
from searchkit.store.link_check import refresh_reports
from searchkit.visitors import response_cache


@dataclass(frozen=True)
class Removal:
    """The result of a removal: the URLs of the pages that went, and whether `url` was blocked."""

    url: str  # the address that was meant
    removed: list[str]
    blocked: bool


@dataclass(frozen=True)
class Block:
    """A URL that crawls may not fetch. With `prefix`, it covers every URL that starts so."""

    url: str
    prefix: bool
    since: datetime
    copy_of: str | None = None  # the address with which it was blocked, and will be unblocked


def blocks(tables: sqlite3.Connection) -> list[Block]:
    found, originals = [], dict[float, str]()
    for url, prefix, at in removals.blocks(tables):
        found.append(Block(url, prefix, datetime.fromtimestamp(at, UTC), originals.get(at)))
        originals.setdefault(at, url)
    return sorted(found, key=lambda block: block.url)


def covered(db: CrawlDb, typed: str, prefix: bool, block: bool) -> Removal:
    """Return what removing a typed address would take out, without changing anything.

    An address may be blocked before it has a page.
    """
    meanings = lookup.meanings_in(db, typed)
    for url in meanings:
        pages = set(removals.stored_under(db, url, prefix))
        with suppress(IndexUnavailable), Searcher(db.folder) as searcher:
            index = searcher.index
            if prefix:
                published_here = index.documents(
                    index.select(AllOf([Under(url), index.published_here()]))
                )
                pages |= {start.url for start in published_here}
                if not pages and (header := next(index.documents(index.select(Under(url))), None)):
                    lookup.check_is_own(searcher, header)
            elif header := index.find([url]).get(url):
                if index.is_own(header):
                    url = header.url
                    pages |= {url, *removals.stored_under(db, url, False)}
                elif not pages:
                    lookup.check_is_own(searcher, header)
        if pages:
            return Removal(url, sorted(pages), block)
    # On a host that no crawl has met, the address is more likely a typo than a precaution.
    in_folder = meanings[0].startswith(tuple(sources.file_roots(db)))
    if block and (in_folder or inventory.knows_host(db, urls.host_of(meanings[0]) or "?")):
        return Removal(meanings[0], [], block)
    nearest = lookup.nearest_of(meanings[0], inventory.document_addresses(db))
    cure = f"the nearest is {nearest}" if nearest else "`why` tells why"
    raise NotFound(f"{typed} is not in the index", cure)


def remove(db: CrawlDb, removal: Removal, prefix: bool) -> None:
    """Carry out a removal that `covered` returned."""
    url, block, now = removal.url, removal.blocked, time.time()
    try:
        with overlay.changing(db):
            removals.note_removal(db, url, prefix, block, now)
            for copy in removal.removed:
                if not (copy == url or (prefix and copy.startswith(url))):
                    removals.note_removal(db, copy, False, block, now)
    except overlay.NotShown:
        erase(db)
        raise
    erase(db)


def erase(db: CrawlDb) -> None:
    """Take what has been removed out of the response cache and out of storage."""
    response_cache.trim(db.folder, 0)
    # Searches no longer show the pages, however long this has to wait for a running `index`.
    with locks.publish_lock(db.folder):
        removals.erase_removed(db)
        refresh_reports(db)
    db.checkpoint()


def unblock(db: CrawlDb, typed: str) -> str:
    """Lift the block on a typed address, and return its URL."""
    meanings = lookup.meanings_in(db, typed)
    with overlay.changing(db):
        for url in meanings:
            if lifted := removals.unblock(db, url):
                for address, is_prefix in lifted:
                    tables.release_removed(db, address, is_prefix)
                return url
    in_force = removals.blocks(db.connection)
    for url, prefix, _ in in_force:
        if prefix and any(meaning.startswith(url) for meaning in meanings):
            raise NotFound(f"{typed} is blocked with all under {url}", "unblock that")
    nearest = lookup.nearest_of(meanings[0], [url for url, _, _ in in_force])
    cure = f"the nearest block is {nearest}" if nearest else "`remove --blocked` lists the blocks"
    raise NotFound(f"{typed} is not blocked", cure)
