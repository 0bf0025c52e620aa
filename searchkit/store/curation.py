"""The operator's word on pages and requests: kept in crawl.db, shown to searches in overlay.db."""

import os
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict, dataclass
from typing import Any

from searchkit.errors import IndexUnavailable
from searchkit.store import locks, schemas, shelves, side_files, sources, upkeep, versions
from searchkit.store.crawl_db import CURATED, CrawlDb
from searchkit.store.settling import COVERS
from searchkit.store.verdicts import Verdicts


class NotShown(IndexUnavailable):
    """A change is stored, but has not reached the searches."""


@dataclass(frozen=True)
class Commercial:
    key: str
    word: str
    html: str
    price: float
    owner: str


def sync_overlay(db: CrawlDb) -> bool:
    """Whether searches did not have it yet."""
    folder = db.folder
    with locks.held(folder.file("overlay.lock")):
        tables = {
            name: list(map(tuple, db.execute(f"SELECT * FROM {name} ORDER BY rowid")))
            for name in CURATED
        }
        needed = any(tables.values()) or os.path.exists(folder.overlay_db)
        written = needed and side_files.replace(
            folder.overlay_db, schemas.overlay, versions.OVERLAY, tables
        )
        with shelves.shelf_of(folder) as shelf:
            return shelf.show_overlay() or written


@contextmanager
def changing(db: CrawlDb) -> Iterator[None]:
    """One transaction, which searches see when the block has ended."""
    with db.writing():
        yield
    try:
        sync_overlay(db)
    except IndexUnavailable as error:
        cause = str(error).partition("; run this again")[0]
        raise NotShown(
            f"the change is saved, but searches will see it only after `index` or `status`: {cause}"
        ) from None


def set_bonus(db: CrawlDb, addresses: list[str], bonus: int) -> None:
    """For the first address. The others are earlier names of the same page."""
    db.connection.executemany("DELETE FROM bonuses WHERE url = ?", zip(addresses))
    if bonus:
        db.tables.table("bonuses").insert({"url": addresses[0], "bonus": bonus})


def pins(db: CrawlDb, key: str | None = None) -> list[dict[str, Any]]:
    query = "SELECT request, url FROM pins WHERE key = coalesce(?, key) ORDER BY key, rowid"
    return list(map(dict, db.execute(query, [key])))


def pin(db: CrawlDb, key: str, request: str, url: str) -> None:
    db.execute("INSERT OR IGNORE INTO pins VALUES (?, ?, ?)", [key, request, url])


def unpin(db: CrawlDb, key: str, url: str | None) -> int:
    return db.execute(
        "DELETE FROM pins WHERE key = ? AND url = coalesce(?, url)", [key, url]
    ).rowcount


def commercials(db: CrawlDb, key: str | None = None) -> list[Commercial]:
    query = "SELECT * FROM commercials WHERE key = coalesce(?, key) ORDER BY key, price DESC, rowid"
    return [Commercial(*row) for row in db.execute(query, [key])]


def add_commercials(db: CrawlDb, added: list[Commercial]) -> None:
    """One that is there already gets its new price."""
    db.tables.table("commercials").insert_all(map(asdict, added), replace=True)


def remove_commercial(db: CrawlDb, commercial: Commercial) -> bool:
    statement = "DELETE FROM commercials WHERE key = :key AND html = :html AND owner = :owner"
    return db.execute(statement, asdict(commercial)).rowcount > 0


def note_removal(db: CrawlDb, url: str, prefix: bool, block: bool, when: float = 0) -> None:
    """Record a removal under the next serial number.

    The clock only sets a floor for the numbers, for a crawl.db that has lost its history.
    """
    serial = max(_last_serial(db) + 1, int(time.time()))
    db.set("last_removal", serial)
    db.execute(
        "INSERT INTO removals VALUES (?, ?, ?, ?, ?) ON CONFLICT DO UPDATE SET "
        "time = excluded.time, serial = excluded.serial, blocked = blocked OR excluded.blocked",
        [url, prefix, when or time.time(), block, serial],
    )


def continue_serials(db: CrawlDb, after: int) -> None:
    """Number later removals above those of the index whose place this database takes."""
    db.set("last_removal", max(_last_serial(db), after))


def _last_serial(db: CrawlDb) -> int:
    return int(db.setting("last_removal") or db.setting("erased") or 0)


def erased_through(db: CrawlDb) -> int:
    """Return the serial number of the last removal whose pages are erased."""
    return int(db.setting("erased") or 0)


def has_unerased(db: CrawlDb) -> bool:
    return db.setting("erased") != str(_last_serial(db))


def erase_removed(db: CrawlDb) -> bool:
    """Erase what the latest removals cover, and return True if it was anything.

    Hold the publish lock. A removal of format 1 has the number 0, and covers what is older than it.
    """
    if not has_unerased(db):
        return False
    with db.writing():
        rows = db.execute(
            """
            SELECT DISTINCT p.url FROM removals r
            CROSS JOIN pages p ON p.url BETWEEN r.url AND iif(r.prefix, r.url || char(127), r.url)
            JOIN contents c ON c.page = p.id
            WHERE r.serial > ? AND (r.serial OR c.fetched <= r.time)
            """,
            [int(db.setting("erased") or -1)],
        )
        addresses = [row[0] for row in rows]
        _erase(db, addresses)
        db.set("erased", _last_serial(db))
    return bool(addresses)


def blocks(db: CrawlDb) -> list[tuple[str, bool, float]]:
    rows = db.execute("SELECT url, prefix, time FROM removals WHERE blocked ORDER BY url")
    return [(url, bool(prefix), since) for url, prefix, since in rows]


def is_blocked(db: CrawlDb, url: str) -> bool:
    query = f"SELECT 1 FROM (SELECT ? AS url) p, removals r WHERE r.blocked AND {COVERS}"
    return bool(db.value(query, [url]))


def unblock(db: CrawlDb, url: str) -> bool:
    """What was removed stays hidden until a crawl fetches it anew."""
    return (
        db.execute("UPDATE removals SET blocked = 0 WHERE url = ? AND blocked", [url]).rowcount > 0
    )


def stored_under(db: CrawlDb, url: str, prefix: bool) -> list[str]:
    """The addresses with a stored version that a removal covers, and their copies elsewhere."""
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


def _erase(db: CrawlDb, addresses: list[str]) -> None:
    """Every stored version of these pages."""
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
        f"DELETE FROM contents WHERE page = {page}",
        """UPDATE pages SET content = NULL, etag = NULL, last_modified = NULL,
            failing_since = NULL, outcome = 'removed', detail = '' WHERE url = ?1""",
    ):
        db.connection.executemany(statement, zip(addresses))


def verdicts(db: CrawlDb) -> dict[str, tuple[str, float]]:
    return {url: (verdict, since) for url, verdict, since in db.execute("SELECT * FROM verdicts")}


def verdicts_in_force(db: CrawlDb) -> Verdicts:
    return Verdicts({url: verdict for url, (verdict, _) in verdicts(db).items()})


def set_verdict(db: CrawlDb, url: str, verdict: str, when: float = 0) -> None:
    db.execute(
        "INSERT OR REPLACE INTO verdicts VALUES (?, ?, ?)", [url, verdict, when or time.time()]
    )


def take_out_rejected(db: CrawlDb) -> None:
    """Remove the pages of rejected sites that only visitors or the daemon have brought."""
    rejects = verdicts_in_force(db).rejects
    brought: set[str] = set()
    for source in sources.stored(db):
        if source.kind not in sources.UNINVITED:
            continue
        is_rejected = source.kind == sources.PROPOSAL and rejects(source.address)
        pages = [url for url in sources.claimed_by(db, source) if is_rejected or rejects(url)]
        brought.update(pages)
        if is_rejected:
            sources.forget(db, source)
        else:
            sources.refuse(db, source, pages, "rejected")
    for url in sorted(brought.intersection(upkeep.unclaimed_documents(db))):
        note_removal(db, url, prefix=False, block=False)
