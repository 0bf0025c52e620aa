"""Stores how each page's source guards it, and logs the changes."""

import json
from collections.abc import Iterator

from searchkit.core.links import unpack_links
from searchkit.readers import Protection, protection_in
from searchkit.storage.overlays import PROTECTED
from searchkit.store import changes, links
from searchkit.store.changes import REINDEX
from searchkit.store.database import LIVE_ENTRY, CrawlDb
from searchkit.store.schema import GUARDED

LONGEST_CHAIN = 12


def of_page(db: CrawlDb, url: str) -> str:
    return str(db.value("SELECT protection FROM pages WHERE url = ?", [url]) or "")


def of_version(stored: str, readers: str) -> str:
    """Return a version's whole protection, given its two columns."""
    return protection_in(stored).changed(readers=json.loads(readers)).dumps() if readers else stored


def guarding(db: CrawlDb, url: str) -> list[str]:
    """Return the protections that hold for a page: its latest, and that of its indexed version."""
    row = db.row(
        "SELECT p.protection, c.protection, c.readers FROM pages p "
        "LEFT JOIN documents d ON d.page = p.id LEFT JOIN contents c ON c.id = d.content "
        "WHERE p.url = ?",
        [url],
    )
    if row is None:
        return [""]
    return list(dict.fromkeys([row[0], row[0] if row[1] is None else of_version(*row[1:])]))


def change(db: CrawlDb, page: int, before: str, protection: Protection) -> None:
    """Give an address a new protection."""
    if (after := protection.dumps()) != before:
        db.execute("UPDATE pages SET protection = ? WHERE id = ?", [after, page])
        announce_changed(db, [page])


def announce_changed(db: CrawlDb, pages: list[int]) -> None:
    """Log the new protections of those pages that anything published may show."""
    if not pages:
        return
    changes.note_fetches(db)
    published = changes.last_published_page(db)
    if not (published or db.value("SELECT 1 FROM changes WHERE kind = ?", [PROTECTED])):
        return  # a first crawl is spared the statement
    db.among(
        f"""
        INSERT OR REPLACE INTO changes
        SELECT '{PROTECTED}', url, {changes.next_serial(db)}, protection, 0, '{REINDEX}' FROM pages
        WHERE id IN ? AND (id <= {published} OR EXISTS (
            SELECT 1 FROM changes WHERE kind = '{PROTECTED}' AND url = pages.url
        ))
        """,
        pages,
    )


def reindex_changed(db: CrawlDb) -> None:
    """Have the documents indexed anew that the latest changes bear on. Hold the publish lock.

    Those are the pages themselves, their copies' originals, and the pages that may quote them.
    """
    if not changes.is_due(db, REINDEX):
        return
    query = "SELECT id FROM changes JOIN pages USING (url) WHERE todo = ?"
    changed = {row[0] for row in db.execute(query, [REINDEX])}
    aliases = db.among("SELECT page FROM aliases WHERE document IN ?", changed)
    known_as = changed.union(row[0] for row in aliases)
    for page, targets, packed in links.of_documents(db, known_as):
        found = unpack_links(targets, packed, known_as).values()
        if any(link.texts or link.entry for link in found):
            changed.add(page)
    links.outdate(db, changed)
    changes.advance(db, REINDEX)


def note_redirects(db: CrawlDb, only: list[int] | None = None) -> None:
    """Record the chains of redirects that lead to each stored page, or to `only` these."""
    if only == []:
        return
    chosen = "" if only is None else f"AND id IN ({', '.join(map(str, only))})"
    rows = db.execute(
        f"""
        SELECT id, url, protection FROM pages WHERE content IS NOT NULL {chosen} AND (
            EXISTS (SELECT 1 FROM pages hop WHERE hop.target = pages.id)
            OR instr(protection, '"redirects":')
        )
        """
    )
    for page, url, before in rows.fetchall():
        protection, is_direct = protection_in(before), _is_reached_directly(db, page)
        if is_direct and not protection.credentials:
            ways = []
        else:
            ways = [_described(way, url, protection) for way in _ways_to(db, page, [page])]
            # A pushed page outlasts the redirect that led to it.
            ways = ways if ways or is_direct else list(map(dict, protection.redirects))
            ways = list(filter(None, ways)) if protection.credentials or all(ways) else []
        change(db, page, before, protection.changed(redirects=sorted(ways, key=sorted)))


def _described(way: dict[str, bool], url: str, protection: Protection) -> dict[str, bool]:
    """Leave out an address that only lacks the page's last slash or has another scheme.

    Every rule that fits it fits the page too.
    """
    place = url.partition(":")[2]
    return {
        hop: has_login
        for hop, has_login in way.items()
        if has_login > protection.credentials or not place.startswith(hop.partition(":")[2])
    }


def _ways_to(db: CrawlDb, page: int, passed: list[int]) -> Iterator[dict[str, bool]]:
    """Yield each chain of redirects to a page, from an address that is reached directly."""
    rows = db.execute("SELECT id, url, protection FROM pages WHERE target = ?", [page]).fetchall()
    for hop, url, stored in rows if len(passed) <= LONGEST_CHAIN else ():
        if hop not in passed:
            longer = list(_ways_to(db, hop, [*passed, hop]))
            starts = [dict[str, bool]()] if not longer or _is_reached_directly(db, hop) else []
            yield from (way | {url: protection_in(stored).credentials} for way in starts + longer)


def _is_reached_directly(db: CrawlDb, page: int) -> bool:
    """Return True for a start point, a folder's file, or the target of another page's link."""
    query = f"""
        SELECT EXISTS (
            SELECT 1 FROM claims k JOIN sources s ON s.id = k.source
            WHERE k.page = ?1 AND k.hops = 0 AND s.kind != 'push' AND {LIVE_ENTRY}
        )
    """
    linking = (row["is_latest"] and row["id"] != page for row, _ in links.leading_to(db, page))
    return bool(db.value(query, [page])) or any(linking)


def guarded(db: CrawlDb) -> Iterator[tuple[str, str]]:
    """Yield each address, with its protection, that a default may close or that names readers."""
    return db.execute(f"SELECT url, protection FROM pages WHERE {GUARDED}")
