"""Finds the daemon's work: documents to check again, and links that no source reaches."""

import sqlite3
import time

from searchkit.store import links
from searchkit.store.database import LIVE_ENTRY, CrawlDb, as_json


def requeue_oldest(db: CrawlDb, source_ids: list[int], count: int) -> list[sqlite3.Row]:
    """Requeue the longest-unchecked documents, and return (page, address, source) for each.

    A document is queued for only one of its sources.
    """
    rows = db.execute(
        f"""
        SELECT p.id, p.url, min(k.source) FROM documents d JOIN pages p ON p.id = d.page
        JOIN claims k ON k.page = p.id JOIN sources s ON s.id = k.source
        WHERE {LIVE_ENTRY} AND k.source IN ({", ".join(map(str, source_ids))})
        AND NOT EXISTS (SELECT 1 FROM contents WHERE id = p.content AND is_given)
        GROUP BY p.id ORDER BY p.round, p.checked LIMIT ?
        """,
        [count],
    ).fetchall()
    for page, _, source in rows:
        db.execute(
            "UPDATE claims SET state = 'queued' WHERE page = ? AND source = ?", [page, source]
        )
        mark_unfetched(db, page)
    return rows


def mark_unfetched(db: CrawlDb, page: int) -> None:
    """Make a page count as not yet fetched in any round."""
    db.execute("UPDATE pages SET round = 0 WHERE id = ?", [page])


def _followed(db: CrawlDb, content: int) -> str:
    return as_json(sorted(page for page, link in links.of(db, content).items() if link.follow))


def unreached_links(db: CrawlDb, content: int) -> list[str]:
    """Return the addresses that a version links to and that have no live frontier entry."""
    rows = db.execute(
        f"""
        SELECT p.url FROM json_each(?) l CROSS JOIN pages p ON p.id = l.value
        WHERE NOT EXISTS (
            SELECT 1 FROM claims k JOIN sources s ON s.id = k.source
            WHERE k.page = p.id AND {LIVE_ENTRY}
        )
        """,
        [_followed(db, content)],
    )
    return [row[0] for row in rows]


def requeue_absent(db: CrawlDb, content: int, source: int, before: float) -> list[tuple[int, str]]:
    """Requeue a version's links that gave no page, and return (page, queue) for each.

    Links that were tried since the time `before` are left alone.
    """
    rows = db.execute(
        """
        SELECT k.page, k.queue FROM json_each(?) l CROSS JOIN pages p ON p.id = l.value
        JOIN claims k ON k.page = p.id AND k.source = ? AND k.state = 'done'
        WHERE p.content IS NULL AND p.target IS NULL
        AND p.outcome != 'type' AND p.checked NOT BETWEEN ? AND ?
        """,
        [_followed(db, content), source, before, time.time()],
    ).fetchall()
    for page, _ in rows:
        db.execute(
            "UPDATE claims SET state = 'queued' WHERE page = ? AND source = ?", [page, source]
        )
        mark_unfetched(db, page)
    return list(map(tuple, rows))
