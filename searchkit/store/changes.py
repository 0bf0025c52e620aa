"""Keeps the log of changes: for each address, the latest change of each kind, with a serial number.

A generation records how far it has got. A publish takes the `DOCUMENT` entries after that, and
searches apply the later removals and protections from overlay.db. So a page is hidden before
anything is published, and stays hidden after a rollback.
"""

import os
import sys
import time
from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING, Any

from searchkit.storage.overlays import HIDING

if TYPE_CHECKING:
    from searchkit.store.database import CrawlDb

DOCUMENT = "document"  # it came or went, or has to be indexed anew
# These three are of no one address.
FETCHED = "fetched"  # fetches or sources have changed
PUBLISHED = "published"  # its detail is the highest page id that any generation may show
START = "start"  # the log is whole from here on; its detail tells it from any other log
# What is still to be done about an entry. A removal is erased from crawl.db, then from the index.
ERASE, PURGE, REINDEX, RECONCILE = "erase", "purge", "reindex", "reconcile"
ANY_PAGE = sys.maxsize


def last_serial(db: "CrawlDb", *kinds: str) -> int:
    query = "SELECT max((SELECT max(serial) FROM changes WHERE kind = value)) FROM json_each(?1)"
    rows = db.among(query, kinds or (*HIDING, DOCUMENT, FETCHED, PUBLISHED, START))
    return int(rows.fetchone()[0] or 0)


def next_serial(db: "CrawlDb") -> int:
    """The clock only sets a floor for the numbers, for a crawl.db that has lost its history."""
    return max(last_serial(db) + 1, int(time.time() * 1e6))


def _note(db: "CrawlDb", kind: str, serial: int, detail: object, todo: str | None = None) -> None:
    row = [kind, serial, str(detail), todo]
    db.execute("INSERT OR REPLACE INTO changes VALUES (?, '', ?, ?, 0, ?)", row)


def _detail_of(db: "CrawlDb", kind: str) -> str | None:
    detail: str | None = db.value("SELECT detail FROM changes WHERE kind = ?", [kind])
    return detail


def is_due(db: "CrawlDb", todo: str) -> bool:
    return bool(db.value("SELECT 1 FROM changes WHERE todo = ?", [todo]))


def advance(db: "CrawlDb", done: str, todo: str | None = None, through: int = sys.maxsize) -> None:
    """Note that a step is done, for the entries up to a serial number, and what follows it."""
    db.execute("UPDATE changes SET todo = ? WHERE todo = ? AND serial <= ?", [todo, done, through])


def note_fetches(db: "CrawlDb") -> None:
    if not is_due(db, RECONCILE):
        _note(db, FETCHED, next_serial(db), "", RECONCILE)


def note_documents(db: "CrawlDb", pages: Iterable[int]) -> None:
    """Have the next publish look at these pages. The first one takes all anyway."""
    if _detail_of(db, PUBLISHED) is not None:
        # With no leap to the clock, an older copy of crawl.db stays behind what is published.
        serial = last_serial(db, DOCUMENT, START) + 1
        db.among(
            "INSERT OR REPLACE INTO changes (kind, url, serial, time) "
            f"SELECT '{DOCUMENT}', url, {serial}, {time.time()} FROM pages WHERE id IN ?",
            pages,
        )


def note_published(db: "CrawlDb", last_page: int) -> None:
    if _detail_of(db, PUBLISHED) != str(last_page):
        _note(db, PUBLISHED, next_serial(db), last_page)


def last_published_page(db: "CrawlDb") -> int:
    return int(_detail_of(db, PUBLISHED) or 0)


def position(db: "CrawlDb") -> list[Any]:
    """Return a mark of this moment, for `documents_since`."""
    return [_detail_of(db, START), last_serial(db, DOCUMENT, START)]


def documents_since(db: "CrawlDb", since: list[Any] | None) -> Iterator[str] | None:
    """Return the addresses whose document may have changed, or None if the log cannot tell."""
    log, last = position(db)
    if since is None or since[0] != log or not last_serial(db, START) <= since[1] <= last:
        return None
    query = "SELECT url FROM changes WHERE kind = ? AND serial > ? ORDER BY +url"
    return (row[0] for row in db.execute(query, [DOCUMENT, since[1]]))


def trim(db: "CrawlDb", age: float) -> None:
    """Drop the entries of addresses that have had no document for so many seconds."""
    dropped = db.execute(
        """
        DELETE FROM changes WHERE kind = ? AND time < ? AND NOT EXISTS (
            SELECT 1 FROM pages p JOIN documents ON page = id WHERE p.url = changes.url
        ) RETURNING serial
        """,
        [DOCUMENT, time.time() - age],
    ).fetchall()
    if dropped:
        start = max(last_serial(db, START), *(row[0] for row in dropped))
        _note(db, START, start, _detail_of(db, START))


def restart(db: "CrawlDb", after: int = 0) -> None:
    """Make the log no guide to what was published before, and number on from `after` at least."""
    _note(db, START, max(next_serial(db), after), os.urandom(8).hex())
    db.execute("DELETE FROM changes WHERE kind = ?", [DOCUMENT])
    note_published(db, ANY_PAGE)
