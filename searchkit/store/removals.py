"""Records removed and blocked addresses, and erases their stored pages."""

import sqlite3
import time
from collections.abc import Collection

from searchkit.index.overlay import Removal
from searchkit.storage.overlays import BLOCKED, REMOVED, REMOVED_UNDER
from searchkit.store import changes, links, sources
from searchkit.store.changes import ERASE, PURGE
from searchkit.store.database import CrawlDb

# Each removal `r` with the pages `p` that it covers.
_COVERED = f"""
    changes r CROSS JOIN pages p ON r.kind IN ('{REMOVED}', '{REMOVED_UNDER}')
    AND p.url BETWEEN r.url AND iif(r.kind = '{REMOVED}', r.url, r.url || char(127))
"""
_COVERED_VERSIONS = _COVERED + "JOIN contents c ON c.page = p.id"
_IS_BLOCK = f"kind IN ('{REMOVED}', '{REMOVED_UNDER}') AND detail = '{BLOCKED}'"
BLOCKED_PAGES = f"SELECT p.id FROM {_COVERED} WHERE r.detail = '{BLOCKED}'"


def note_removal(
    db: CrawlDb, url: str, prefix: bool, block: bool, when: float = 0, todo: str = ERASE
) -> None:
    """Log a removal. A block stays until it is lifted."""
    kind, detail = REMOVED_UNDER if prefix else REMOVED, BLOCKED if block else ""
    db.execute(
        "INSERT INTO changes VALUES (?1, ?2, ?3, ?4, ?5, ?6) "
        "ON CONFLICT DO UPDATE SET serial = ?3, detail = max(detail, ?4), time = ?5, todo = ?6",
        [kind, url, changes.next_serial(db), detail, when or time.time(), todo],
    )


def unpurged(db: CrawlDb) -> list[Removal]:
    """Return the removals whose text a search index, live or kept, may still hold."""
    rows = db.among("SELECT url, kind, serial FROM changes WHERE todo IN ?", [ERASE, PURGE])
    return [Removal(url, kind == REMOVED_UNDER, serial) for url, kind, serial in rows]


def erase_removed(db: CrawlDb, spared: Collection[str] = ()) -> bool:
    """Erase what the latest removals cover, but for `spared`. Return True if there was anything.

    The caller must hold the publish lock. A removal of format 1 has the number 0, and covers what
    is older than it.
    """
    if not changes.is_due(db, ERASE):
        return False
    with db.writing():
        query = f"SELECT DISTINCT p.url FROM {_COVERED_VERSIONS} WHERE r.todo = ? "
        rows = db.execute(query + "AND (r.serial OR c.fetched <= r.time)", [ERASE])
        addresses = [row[0] for row in rows if row[0] not in spared]
        erase(db, addresses, "removed")
        changes.advance(db, ERASE, PURGE)
    return bool(addresses)


def returned_pages(connection: sqlite3.Connection) -> dict[str, str]:
    """Return the addresses that were removed and erased, and are indexed again, with digests."""
    rows = connection.execute(
        f"""
        SELECT p.url, max(c.digest) FROM {_COVERED_VERSIONS}
        WHERE p.id IN (SELECT page FROM documents UNION SELECT page FROM aliases)
        GROUP BY p.id HAVING NOT max(r.detail = '{BLOCKED}' OR r.todo IS '{ERASE}')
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
    rows = tables.execute(f"SELECT url, kind, time FROM changes WHERE {_IS_BLOCK} ORDER BY serial")
    return [(url, kind == REMOVED_UNDER, since) for url, kind, since in rows]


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
        f"""
        UPDATE changes SET detail = '' WHERE {_IS_BLOCK} AND (
            url = ?1 OR kind = '{REMOVED}'
            AND time IN (SELECT time FROM changes WHERE {_IS_BLOCK} AND url = ?1)
        ) RETURNING url, kind
        """,
        [url],
    )
    return [(lifted, kind == REMOVED_UNDER) for lifted, kind in rows]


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
    links.outdate(db, pages)  # and of a copy, the original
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


def discard_versions(db: CrawlDb, pages: list[int] | None = None) -> None:
    """Delete the versions, of these pages or of all, that are neither the latest nor indexed."""
    query = """
        SELECT c.id FROM contents c JOIN pages p ON p.id = c.page
        WHERE p.content IS NOT c.id AND c.id NOT IN (SELECT content FROM documents)
    """
    rows = db.execute(query) if pages is None else db.among(query + "AND c.page IN ?", pages)
    delete_versions(db, [row[0] for row in rows])
