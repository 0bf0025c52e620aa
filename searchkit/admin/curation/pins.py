"""Pins: pages that come first for one query."""

from typing import Any

from searchkit.crawl.db.database import CrawlDb


def pins(db: CrawlDb, key: str | None = None) -> list[dict[str, Any]]:
    sql = "SELECT request, url FROM pins WHERE key = coalesce(?, key) ORDER BY key, rowid"
    return list(map(dict, db.execute(sql, [key])))


def pin(db: CrawlDb, key: str, query: str, url: str) -> None:
    db.execute("INSERT OR IGNORE INTO pins VALUES (?, ?, ?)", [key, query, url])


def unpin(db: CrawlDb, key: str, url: str | None) -> int:
    return db.execute(
        "DELETE FROM pins WHERE key = ? AND url = coalesce(?, url)", [key, url]
    ).rowcount
