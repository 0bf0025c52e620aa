"""Counts, checks, compacts, copies, replaces and clears crawl.db."""

import os
import sqlite3
import time
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager
from itertools import chain
from pathlib import Path

from searchkit.extract.dates import DAY
from searchkit.layout import IndexFolder, adopt
from searchkit.storage import curation, databases, files, formats, packing
from searchkit.storage.databases import fault_of
from searchkit.storage.overlays import BLOCKED
from searchkit.store import changes, removals, tables
from searchkit.store.database import CrawlDb

# For so many seconds `why` still knows a page that nothing links to any more.
REMEMBERED = 30 * DAY

_CRAWLED = (
    "sources pages contents bodies sketches links claims documents aliases losses "
    "dead_anchors anchors_checked vectors passage_lists sentences hashed"
)
_COUNTS = {
    "documents": "documents",
    "addresses": "pages",
    "stored_versions": "contents",
    "aliases": "aliases",
    "bonuses": f"curation WHERE kind = '{curation.BONUS}'",
    "pins": f"curation WHERE kind = '{curation.PIN}'",
    "commercials": f"curation WHERE kind = '{curation.COMMERCIAL}'",
    "blocks": f"changes WHERE detail = '{BLOCKED}'",
}


def progress(db: CrawlDb) -> tuple[float | None, int, int]:
    """Return when a crawl last ended, how many entries are queued, and how many documents fail."""
    return (
        db.value("SELECT max(crawled) FROM sources WHERE kind != 'daemon'"),
        db.value("SELECT count(*) FROM claims WHERE state = 'queued'"),
        db.value("SELECT count(failing_since) FROM documents JOIN pages ON id = page"),
    )


def counts(db: CrawlDb) -> dict[str, int]:
    found = {name: db.value(f"SELECT count(*) FROM {rows}") for name, rows in _COUNTS.items()}
    found["links"] = db.value("SELECT coalesce(sum(length(targets)), 0) / 4 FROM links")
    found["fetched_bytes"] = db.value("SELECT coalesce(sum(size), 0) FROM contents")
    return found


def fault_of_crawl(path: str) -> str:
    """Return what is damaged in a crawl.db, or the empty string.

    It also unpacks every stored page, because SQLite's check does not look inside a value.
    """
    if fault := fault_of(path, formats.CRAWL):
        return fault
    query = "SELECT document, original FROM bodies WHERE document IS NOT NULL"
    with closing(sqlite3.connect(databases.file_uri(path, "mode=rw"), uri=True)) as connection:
        try:
            for packed in chain.from_iterable(connection.execute(query)):
                packing.unpack(packed)
        except (packing.Damaged, *databases.DAMAGE, TypeError):
            return "a stored page cannot be read"
    return ""


def compact(db: CrawlDb) -> None:
    files.check_room(db.folder.path, 2 * os.path.getsize(db.folder.crawl_db))
    with db.sole_writer():
        db.execute("VACUUM")
    db.checkpoint()


def copy_to(db: CrawlDb, path: str) -> None:
    """Write a consistent snapshot of crawl.db to `path`, even while a crawl is writing."""
    db.execute("VACUUM INTO ?", [databases.file_uri(path)])


@contextmanager
def exclusive(folder: IndexFolder) -> Iterator[sqlite3.Connection | None]:
    """Wait until no one has crawl.db open, and keep all out. Yield None if no one can open it.

    SQLite's own lock does this, which every connection to a database in WAL mode shares.
    """
    uri = databases.file_uri(folder.crawl_db, "mode=rw")
    while True:  # SQLite's own waiting would hold up a signal
        with ExitStack() as stack:
            try:
                connection = sqlite3.connect(uri, timeout=0.2, isolation_level=None, uri=True)
                stack.callback(connection.close)
                connection.execute("PRAGMA locking_mode = EXCLUSIVE")
                connection.execute("PRAGMA journal_mode = DELETE")  # so its page size may change
                connection.executescript("BEGIN EXCLUSIVE; COMMIT")
            except databases.DAMAGE as error:
                code = getattr(error, "sqlite_errorcode", 0) & 0xFF
                if code in (sqlite3.SQLITE_FULL, sqlite3.SQLITE_IOERR):
                    raise
                if code != sqlite3.SQLITE_BUSY:
                    break
            else:
                yield connection
                return
    yield None


def replace(folder: IndexFolder, live: sqlite3.Connection | None, source: Path) -> None:
    """Put another database in the place of crawl.db. `live` is what `exclusive` gave."""
    source.chmod(0o600)
    if live:  # its journal is as large as it is
        files.check_room(folder.path, max(source.stat().st_size, os.path.getsize(folder.crawl_db)))
        with closing(sqlite3.connect(source)) as restored:
            restored.backup(live)
    else:
        for ending in ("-wal", "-shm", "-journal"):
            Path(folder.crawl_db + ending).unlink(missing_ok=True)
        source.replace(folder.crawl_db)
    os.chmod(folder.crawl_db, 0o600)
    adopt(folder.crawl_db)


def clear(db: CrawlDb) -> None:
    """Delete all that crawls stored. Bonuses, pins, commercials, blocks and rejections stay."""
    with db.writing():
        for table in _CRAWLED.split():
            db.execute(f"DELETE FROM {table}")
        db.execute("INSERT INTO backlinks (backlinks) VALUES ('delete-all')")
        statement = "DELETE FROM curation WHERE kind = ? AND value ->> 0 = 'confirmed'"
        db.execute(statement, [curation.VERDICT])
        tables.forget(db)
        db.set("holds", "")
        changes.restart(db)


def spare_address(db: CrawlDb, page: int) -> None:
    """Keep `discard_unused` for a day from an address that has no frontier entry."""
    statement = "UPDATE pages SET checked = max(coalesce(checked, 0), ?) WHERE id = ?"
    db.execute(statement, [time.time() - REMEMBERED + DAY, page])


def discard_unused(db: CrawlDb) -> None:
    """Delete the frontier entries, versions and addresses that nothing needs any more."""
    for statement in (
        "DELETE FROM claims WHERE source NOT IN (SELECT id FROM sources)",
        """DELETE FROM claims WHERE page NOT IN (SELECT page FROM documents)
           AND round < (SELECT round FROM sources WHERE id = source AND NOT unfinished)""",
        """UPDATE claims SET released = 0 WHERE released
           AND round = (SELECT round FROM sources WHERE id = source AND NOT unfinished)""",
        """UPDATE pages SET content = NULL, etag = NULL, last_modified = NULL
           WHERE content IS NOT NULL AND NOT EXISTS (
               SELECT 1 FROM claims WHERE page = pages.id AND state != 'refused')""",
    ):
        db.execute(statement)
    removals.discard_versions(db)
    changes.trim(db, REMEMBERED)
    db.execute(
        f"""DELETE FROM pages WHERE coalesce(checked, 0) < {time.time() - REMEMBERED}
           AND NOT EXISTS (SELECT 1 FROM claims WHERE page = pages.id)
           AND NOT EXISTS (SELECT 1 FROM backlinks WHERE backlinks MATCH pages.id)
           AND id NOT IN (SELECT page FROM contents UNION SELECT page FROM aliases)
           AND id NOT IN (SELECT target FROM pages WHERE target IS NOT NULL)
           AND id NOT IN (SELECT canonical FROM contents WHERE canonical IS NOT NULL)"""
    )
