"""Records removed and blocked addresses, and erases their stored pages."""

import sqlite3
import time
from collections.abc import Collection

from searchkit.crawl.db import sources
from searchkit.crawl.db.database import COVERS, CrawlDb

# Each removal `r` with the pages `p` that it covers, and their stored versions `c`.
_COVERED_VERSIONS = """
    removals r
    CROSS JOIN pages p ON p.url BETWEEN r.url AND iif(r.prefix, r.url || char(127), r.url)
    JOIN contents c ON c.page = p.id
"""


def note_removal(db: CrawlDb, url: str, prefix: bool, block: bool, when: float = 0) -> None:
    """Record a removal under the next serial number.

    The clock only sets a floor for the numbers, for a crawl.db that has lost its history.
    """
    serial = max(last_serial(db) + 1, int(time.time()))
    db.set("last_removal", serial)
    db.execute(
        "INSERT INTO removals VALUES (?, ?, ?, ?, ?) ON CONFLICT DO UPDATE SET "
        "time = excluded.time, serial = excluded.serial, blocked = blocked OR excluded.blocked",
        [url, prefix, when or time.time(), block, serial],
    )


def continue_serials(db: CrawlDb, after: int) -> None:
    """Number later removals above those of the index whose place this database takes."""
    db.set("last_removal", max(last_serial(db), after))


def last_serial(db: CrawlDb) -> int:
    return int(db.setting("last_removal") or db.setting("erased") or 0)


def erased_through(db: CrawlDb) -> int:
    """Return the serial number of the last removal whose pages are erased."""
    return int(db.setting("erased") or 0)


def has_unerased(db: CrawlDb) -> bool:
    return db.setting("erased") != str(last_serial(db))


def has_unpurged(db: CrawlDb) -> bool:
    """Return True if a search index, live or kept, may still hold the text of a removed page."""
    query = "SELECT 1 FROM removals WHERE serial > ?"
    return bool(db.value(query, [int(db.setting("purged") or -1)]))


def erase_removed(db: CrawlDb, spared: Collection[str] = ()) -> bool:
    """Erase what the latest removals cover, but for `spared`. Return True if there was anything.

    The caller must hold the publish lock. A removal of format 1 has the number 0, and covers what
    is older than it.
    """
    if not has_unerased(db):
        return False
    with db.writing():
        rows = db.execute(
            f"""
            SELECT DISTINCT p.url FROM {_COVERED_VERSIONS}
            WHERE r.serial > ? AND (r.serial OR c.fetched <= r.time)
            """,
            [int(db.setting("erased") or -1)],
        )
        addresses = [row[0] for row in rows if row[0] not in spared]
        erase(db, addresses, "removed")
        note_erased(db)
    return bool(addresses)


def note_erased(db: CrawlDb) -> None:
    db.set("erased", last_serial(db))


def returned_pages(connection: sqlite3.Connection) -> dict[str, str]:
    """Return the addresses that were removed and erased, and are indexed again, with digests."""
    rows = connection.execute(
        f"""
        SELECT p.url, max(c.digest) FROM {_COVERED_VERSIONS}
        WHERE p.id IN (SELECT page FROM documents UNION SELECT page FROM aliases)
        GROUP BY p.id HAVING NOT max(r.blocked)
        AND max(r.serial) <= (SELECT CAST(value AS INTEGER) FROM meta WHERE key = 'erased')
        """
    )
    return {row[0]: row[1] for row in rows}


def stored_as(db: CrawlDb, digests: dict[str, str]) -> set[str]:
    """Return those of the addresses whose every stored version has the given digest."""
    query = "SELECT 1 FROM contents c JOIN pages p ON p.id = c.page WHERE url = ? AND digest != ?"
    return {pair[0] for pair in digests.items() if not db.row(query, pair)}


def stored_by_removal(db: CrawlDb) -> dict[str, set[str]]:
    """Return the stored pages' addresses that each removal covers, if it covers any."""
    found: dict[str, set[str]] = {}
    for removed, url in db.execute(f"SELECT r.url, p.url FROM {_COVERED_VERSIONS}"):
        found.setdefault(removed, set()).add(url)
    return found


def blocks(tables: sqlite3.Connection) -> list[tuple[str, bool, float]]:
    """Return (address, is a prefix, time) for each block. A page comes before its copies."""
    rows = tables.execute("SELECT url, prefix, time FROM removals WHERE blocked ORDER BY serial")
    return [(url, bool(prefix), since) for url, prefix, since in rows]


def had_fetched_page(db: CrawlDb, url: str) -> bool:
    """Return True if a removal erased a page here that came from a server or a folder."""
    query = """
        SELECT 1 FROM pages p JOIN claims k ON k.page = p.id JOIN sources s ON s.id = k.source
        WHERE url = ? AND outcome = 'removed' GROUP BY p.id
        HAVING NOT max(kind = ? AND address != ?)
    """
    return bool(db.value(query, [url, sources.PUSH, sources.FETCHED]))


def is_blocked(db: CrawlDb, url: str) -> bool:
    query = f"SELECT 1 FROM (SELECT ? AS url) p, removals r WHERE r.blocked AND {COVERS}"
    return bool(db.value(query, [url]))


def unblock(db: CrawlDb, url: str) -> list[tuple[str, bool]]:
    """Lift a block with those of its copies, which have the same time. Return each that there was.

    What was removed stays hidden until a crawl fetches it again.
    """
    rows = db.execute(
        """
        UPDATE removals SET blocked = 0 WHERE blocked AND (url = ?1 OR NOT prefix AND time IN (
            SELECT time FROM removals WHERE url = ?1 AND blocked
        )) RETURNING url, prefix
        """,
        [url],
    )
    return [(lifted, bool(prefix)) for lifted, prefix in rows]


def stored_under(db: CrawlDb, url: str, prefix: bool) -> list[str]:
    """Return the stored pages' addresses that a removal covers, and those of their copies."""
    rows = db.execute(
        f"""
        WITH covered AS (
            SELECT p.id FROM (SELECT ? AS url, ? AS prefix) r, pages p WHERE {COVERS}
        )
        SELECT url FROM pages WHERE id IN (SELECT page FROM contents) AND (
            id IN covered OR id IN (SELECT page FROM aliases WHERE document IN covered)
        ) ORDER BY url
        """,
        [url, prefix],
    )
    return [row[0] for row in rows]


def erase(db: CrawlDb, addresses: list[str], reason: str) -> None:
    """Delete every stored version of these pages."""
    page = "(SELECT id FROM pages WHERE url = ?1)"
    versions_of_page = f"(SELECT id FROM contents WHERE page = {page})"
    for statement in (
        f"""UPDATE documents SET relinked = {time.time()} WHERE page IN (
            SELECT coalesce(a.document, l.target) FROM links l
            LEFT JOIN aliases a ON a.page = l.target
            WHERE l.content IN {versions_of_page} AND l.texts != '')""",
        f"""UPDATE documents SET relinked = {time.time()}
            WHERE page = (SELECT document FROM aliases WHERE page = {page})""",
        f"DELETE FROM documents WHERE page = {page}",
        f"DELETE FROM aliases WHERE page = {page} OR document = {page}",
        f"DELETE FROM links WHERE content IN {versions_of_page}",
        f"DELETE FROM bodies WHERE content IN {versions_of_page}",
        f"DELETE FROM sketches WHERE content IN {versions_of_page}",
        f"DELETE FROM contents WHERE page = {page}",
        f"""UPDATE pages SET content = NULL, etag = NULL, last_modified = NULL,
            failing_since = NULL, outcome = '{reason}', detail = '' WHERE url = ?1""",
    ):
        db.connection.executemany(statement, zip(addresses))
