"""Counting, checking, compacting, copying and clearing crawl.db."""

import os
import sqlite3
from contextlib import closing
from itertools import chain

from searchkit import packing
from searchkit.store import generations, versions
from searchkit.store.crawl_db import CrawlDb

_CRAWLED = (
    "sources pages contents bodies links claims documents aliases losses "
    "dead_anchors anchors_checked"
)
_COUNTS = {
    "documents": "documents",
    "addresses": "pages",
    "stored_versions": "contents",
    "links": "links",
    "aliases": "aliases",
    "bonuses": "bonuses",
    "pins": "pins",
    "commercials": "commercials",
    "blocks": "removals WHERE blocked",
}


def progress(db: CrawlDb) -> tuple[float | None, int, int]:
    """When a crawl last ended, how many claims wait, and how many documents are failing."""
    return (
        db.value("SELECT max(crawled) FROM sources WHERE kind != 'daemon'"),
        db.value("SELECT count(*) FROM claims WHERE state = 'queued'"),
        db.value("SELECT count(failing_since) FROM documents JOIN pages ON id = page"),
    )


def counts(db: CrawlDb) -> dict[str, int]:
    found = {name: db.value(f"SELECT count(*) FROM {rows}") for name, rows in _COUNTS.items()}
    return found | {"fetched_bytes": db.value("SELECT coalesce(sum(size), 0) FROM contents")}


def fault_of(path: str, newest: int) -> str:
    """What SQLite's own check finds in a database; empty if nothing."""
    try:
        with closing(sqlite3.connect(versions.file_uri(path, "mode=rw"), uri=True)) as connection:
            if not versions.check_version(connection, path, newest):
                return "it is empty, or no database of searchkit's"
            verdict: str = connection.execute("PRAGMA integrity_check(1)").fetchone()[0]
    except (sqlite3.DatabaseError, UnicodeDecodeError) as error:  # it may quote the damage
        return str(error)
    return "" if verdict == "ok" else " ".join(verdict.split())


def fault_of_crawl(path: str) -> str:
    """Also unpacks every stored page: SQLite's check does not look inside a value."""
    if fault := fault_of(path, versions.CRAWL):
        return fault
    query = "SELECT document, original FROM bodies WHERE document IS NOT NULL"
    with closing(sqlite3.connect(versions.file_uri(path, "mode=rw"), uri=True)) as connection:
        try:
            for packed in chain.from_iterable(connection.execute(query)):
                packing.unpack(packed)
        except (packing.Damaged, sqlite3.DatabaseError, TypeError):
            return "a stored page cannot be read"
    return ""


def compact(db: CrawlDb) -> None:
    generations.check_room(db.folder.path, 2 * os.path.getsize(db.folder.crawl_db))
    with db.sole_writer():
        db.execute("VACUUM")
    db.checkpoint()


def copy_to(db: CrawlDb, path: str) -> None:
    """As it is at one moment, whatever a crawl writes meanwhile."""
    db.execute("VACUUM INTO ?", [versions.file_uri(path)])


def clear(db: CrawlDb) -> None:
    with db.writing():
        for table in _CRAWLED.split():
            db.execute(f"DELETE FROM {table}")
        db.execute("DELETE FROM verdicts WHERE verdict = 'confirmed'")
        db.set("holds", "")
