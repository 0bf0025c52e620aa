"""Lists, adds and removes pins: pages that come first for one query."""

from dataclasses import dataclass

from searchkit.crawl.db.database import CrawlDb
from searchkit.errors import NotFound, UsageError
from searchkit.reports import lookup
from searchkit.search.commercials import pin_key
from searchkit.search.searcher import Searcher
from searchkit.update.overlay import changing


@dataclass(frozen=True)
class Pin:
    """A page that comes first for one query."""

    query: str
    url: str


def _key(query: str) -> str:
    if key := pin_key(query):
        return key
    raise UsageError(
        "a pin needs a query", 'name it, as in: pin "opening hours" https://example.org/visit'
    )


def pins(db: CrawlDb, query: str | None) -> list[Pin]:
    """Return all pins, or those of one query."""
    # The column `request` holds the query as it was typed.
    statement = "SELECT request, url FROM pins WHERE key = coalesce(?, key) ORDER BY key, rowid"
    return [Pin(*row) for row in db.execute(statement, [None if query is None else _key(query)])]


def pin(db: CrawlDb, query: str, typed: str) -> Pin:
    key = _key(query)
    with Searcher(db.folder) as searcher:
        url = lookup.document(searcher, typed).url
    with changing(db):
        db.execute("INSERT OR IGNORE INTO pins VALUES (?, ?, ?)", [key, query, url])
    return Pin(query, url)


def unpin(db: CrawlDb, query: str, typed: str | None) -> int:
    """Drop one pin, or all of a query's, and return how many were dropped."""
    key, statement = _key(query), "DELETE FROM pins WHERE key = ? AND url = coalesce(?, url)"
    with changing(db):
        meant = lookup.meanings_in(db, typed) if typed else [None]
        count = sum(db.execute(statement, [key, url]).rowcount for url in meant)
    if not count:
        raise NotFound("there is no such pin", "`pin` lists them")
    return count
