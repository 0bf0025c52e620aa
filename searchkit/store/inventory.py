"""Lists the documents of crawl.db and their links, for `dump` and `view`."""

import sqlite3
from collections.abc import Iterable, Iterator, Mapping

from searchkit.store import links
from searchkit.store.database import CrawlDb


def documents(db: CrawlDb) -> sqlite3.Cursor:
    return db.execute(
        """
        SELECT p.url, b.document, b.original,
            (SELECT min(depth) FROM claims WHERE page = p.id) AS depth
        FROM pages p CROSS JOIN documents d ON d.page = p.id JOIN bodies b ON b.content = d.content
        ORDER BY p.url
        """
    )


def links_out(db: CrawlDb, url: str) -> list[str]:
    query = "SELECT d.content FROM pages JOIN documents d ON page = id WHERE url = ?"
    targets, _ = links.packed_of(db, db.value(query, [url]))
    return _others(db, url, links.targets_in(targets))


def links_in(db: CrawlDb, url: str) -> list[str]:
    page_id = db.value("SELECT id FROM pages WHERE url = ?", [url])
    aliases = db.execute("SELECT page FROM aliases WHERE document = ?", [page_id])
    known_as = {page_id or 0, *(row[0] for row in aliases)}
    linking = (
        page
        for page, targets, _ in links.of_documents(db, known_as)
        if not known_as.isdisjoint(links.targets_in(targets))
    )
    return _others(db, url, linking)


def _others(db: CrawlDb, url: str, pages: Iterable[int]) -> list[str]:
    rows = db.among("SELECT url FROM pages WHERE id IN ?", pages)
    return sorted(row[0] for row in rows if row[0] != url)


def known_addresses(db: CrawlDb) -> Iterator[str]:
    return (row[0] for row in db.execute("SELECT url FROM pages"))


def knows_host(db: CrawlDb, host: str) -> bool:
    return bool(db.value("SELECT 1 FROM pages WHERE host = ?", [host]))


def document_addresses(db: CrawlDb) -> Iterator[str]:
    return (row[0] for row in db.execute("SELECT url FROM documents JOIN pages ON id = page"))


def inverted(counts: Iterable[Mapping[str, int]]) -> Iterator[tuple[str, int, int]]:
    """Yield (word, document number, count) in order, from each document's word counts.

    SQLite sorts on disk what memory cannot hold.
    """
    connection = sqlite3.connect("", check_same_thread=False)  # any thread may continue this
    try:
        connection.execute("CREATE TABLE counts (word, document, count)")
        for number, count in enumerate(counts, 1):
            connection.executemany(f"INSERT INTO counts VALUES (?, {number}, ?)", count.items())
        yield from connection.execute("SELECT * FROM counts ORDER BY word, document")
    finally:
        connection.close()


def fetched_at(db: CrawlDb, url: str) -> float | None:
    """Return when the latest version at an address was stored, if it has one."""
    query = "SELECT fetched FROM pages p JOIN contents c ON c.id = p.content WHERE url = ?"
    fetched: float | None = db.value(query, [url])
    return fetched
