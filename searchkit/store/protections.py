"""Stores how each page's source guards it, and logs the changes."""

import json
import sqlite3
from collections.abc import Iterator

from searchkit.core.links import unpack_links
from searchkit.readers import Protection, protection_in
from searchkit.storage.overlays import PROTECTED
from searchkit.store import changes, links
from searchkit.store.changes import REINDEX
from searchkit.store.database import LIVE_ENTRY, CrawlDb
from searchkit.store.schema import GUARDED

LONGEST_CHAIN = 12
# Credentials and a private file are a stored protection's only values that are true.
_HAS_DEFAULT = "instr(protection, ':true')"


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
    db.among(
        f"""
        INSERT OR REPLACE INTO changes
        SELECT '{PROTECTED}', url, {changes.next_serial(db)}, protection, 0, '{REINDEX}' FROM pages
        WHERE id IN ? AND (id <= {changes.last_published_page(db)} OR EXISTS (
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


def closable(db: CrawlDb) -> Iterator[tuple[str, str]]:
    """Yield the address and the protection of each document that a default may close."""
    return db.execute(
        f"SELECT url, protection FROM pages JOIN documents ON page = id WHERE {_HAS_DEFAULT}"
    )


def guarded(db: CrawlDb) -> Iterator[tuple[str, str]]:
    """Yield each address, with its protection, that a default may close or that names readers."""
    return db.execute(f"SELECT url, protection FROM pages WHERE {GUARDED}")


def answering(db: CrawlDb) -> Iterator[tuple[str, str]]:
    """Yield each address that a site or a folder has, with its protection."""
    return db.execute("SELECT url, protection FROM pages WHERE outcome != 'not_found'")


def stored_pages(db: CrawlDb) -> list[sqlite3.Row]:
    """Return (page, address, its folder's source if it is a file) for all that has been read."""
    return db.execute(
        """
        SELECT id, url, iif(etag LIKE 'file %', (
            SELECT k.source FROM claims k JOIN sources s ON s.id = k.source
            WHERE k.page = p.id AND s.kind = 'folder'
        ), NULL) FROM pages p WHERE target IS NOT NULL OR id IN (SELECT page FROM contents)
        """
    ).fetchall()


def finish_upgrade(db: CrawlDb, keeps_all: bool) -> None:
    """With no rule that a path might fit, searches need only hear of the pages that closed."""
    db.execute(  # the versions that a guard has kept
        "UPDATE contents SET protection = json_remove(p.protection, '$.readers', '$.redirects') "
        "FROM pages p WHERE p.id = page AND p.content IS NOT contents.id AND p.protection != ''"
    )
    if not keeps_all:
        db.execute("DELETE FROM changes WHERE kind = ? AND NOT instr(detail, ':true')", [PROTECTED])
    db.set("unprotected", "")


def forget_taken_in(db: CrawlDb) -> None:
    """Drop the changes that every kept generation has, if no older backup can lack them."""
    db.execute("DELETE FROM changes WHERE kind = ? AND todo IS NULL", [PROTECTED])
