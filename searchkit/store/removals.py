"""Records removed and blocked addresses, and erases their stored pages."""

import sqlite3
import time
from collections.abc import Collection

from searchkit.index.overlay import Removal
from searchkit.store import links, sources
from searchkit.store.database import CrawlDb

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


def unpurged(db: CrawlDb) -> list[Removal]:
    """Return the removals whose text a search index, live or kept, may still hold."""
    query = "SELECT url, prefix, serial FROM removals WHERE serial > ?"
    return [Removal(*row) for row in db.execute(query, [int(db.setting("purged") or -1)])]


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


class Blocks:
    """The blocks that are in force."""

    def __init__(self, db: CrawlDb) -> None:
        found = blocks(db.connection)
        self._single = {url for url, is_prefix, _ in found if not is_prefix}
        self._prefixes = tuple(url for url, is_prefix, _ in found if is_prefix)

    def cover(self, url: str) -> bool:
        return url in self._single or url.startswith(self._prefixes)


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
        """
        WITH covered AS (SELECT id FROM pages WHERE url BETWEEN ? AND ?)
        SELECT url FROM pages WHERE id IN (
            SELECT id FROM covered UNION SELECT page FROM aliases WHERE document IN covered
        ) AND EXISTS (SELECT 1 FROM contents WHERE page = pages.id) ORDER BY +url
        """,
        [url, url + chr(127) if prefix else url],
    )
    return [row[0] for row in rows]


def erase(db: CrawlDb, addresses: list[str], reason: str) -> None:
    """Delete every stored version of these pages."""
    pages = [row[0] for row in db.among("SELECT id FROM pages WHERE url IN ?", addresses)]
    versions = [row[0] for row in db.among("SELECT id FROM contents WHERE page IN ?", pages)]
    linking = db.among("SELECT content FROM links WHERE content IN ?", versions).fetchall()
    links.outdate_described(db, ((row[0], None) for row in linking))
    links.outdate(db, pages)  # of a copy, the original
    db.among("DELETE FROM documents WHERE page IN ?", pages)
    db.among("DELETE FROM aliases WHERE page IN ? OR document IN ?", pages)
    delete_versions(db, versions)
    db.among(
        "UPDATE pages SET content = NULL, etag = NULL, last_modified = NULL, "
        f"failing_since = NULL, outcome = '{reason}', detail = '' WHERE id IN ?",
        pages,
    )


def delete_versions(db: CrawlDb, versions: list[int]) -> None:
    if versions:
        links.delete(db, versions)
        for table in ("bodies", "sketches", "anchors_checked"):
            db.among(f"DELETE FROM {table} WHERE content IN ?", versions)
        db.among("DELETE FROM contents WHERE id IN ?", versions)
