"""Stores the sources of a crawl and their rounds."""

import json
import os
import sqlite3
import time
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any

from searchkit import urls
from searchkit.config.sets import read_sets
from searchkit.errors import ConfigError
from searchkit.store import changes
from searchkit.store.database import LIVE_ENTRY, CrawlDb

START, ROBOT, FOLDER, SETS = "start", "robot", "folder", "sets"
PROPOSAL, DAEMON, PUSH = "proposal", "daemon", "push"
GIVEN, FETCHED = "given", "fetched"  # the addresses of the sources of pushed pages
RECORDS = "records:"  # and then the name of a table, whose rows that source keeps
# The kinds that bring pages which the operator never named.
UNINVITED = (PROPOSAL, DAEMON)


@dataclass
class SourceRecord:
    """A row of the table `sources`, whose columns `schema.py` describes."""

    kind: str
    address: str
    options: dict[str, Any]
    id: int = 0
    moves: dict[str, str] = field(default_factory=dict)
    round: int = 0
    unfinished: bool = False
    crawled: float | None = None
    pushed: list[str] = field(default_factory=list)  # for FETCHED, what to fetch

    @property
    def base(self) -> str:
        """The address of a folder: the public one that it was given, or else its own."""
        path = os.fsencode(self.address.rstrip("/") + "/")
        return str(self.options.get("base_url") or urls.of_file("file://", path))

    @property
    def home(self) -> str:
        """The start URL, or where it redirects to."""
        return self.moves.get(self.address, self.address)

    @property
    def bounding_path(self) -> str:
        """The path that a crawl from a start URL stays under.

        A start folder that only redirects to a page inside itself remains the scope.
        """
        given, path = urls.path_of(self.address), urls.path_of(self.home)
        if given.endswith("/") and (path + "/").startswith(given):
            return given
        return urls.path_of(urls.folder_of(self.home))


def _record(db: CrawlDb, row: sqlite3.Row) -> SourceRecord:
    decoded = {"options": json.loads(row["options"]), "moves": json.loads(row["moves"])}
    record = SourceRecord(**(dict(row) | decoded))
    if (record.kind, record.address) == (PUSH, FETCHED):
        record.pushed = _only_pushed(db, record)
    return record


def _only_pushed(db: CrawlDb, source: SourceRecord) -> list[str]:
    """A pushed page that a crawl has since reached is that crawl's to keep or to drop."""
    rows = db.execute(
        """
        SELECT url FROM claims own JOIN pages p ON p.id = own.page
        WHERE own.source = ? AND (own.round = ? OR ?) AND p.content IS NOT NULL AND NOT EXISTS (
            SELECT 1 FROM claims k JOIN sources s ON s.id = k.source
            WHERE k.page = p.id AND s.kind != 'push' AND k.round = s.round
            AND (k.state != 'refused' OR k.reason IN ('rule', 'ignored'))
        )
        """,
        [source.id, source.round, source.unfinished],
    )
    return [row[0] for row in rows]


def stored(db: CrawlDb) -> list[SourceRecord]:
    return [_record(db, row) for row in db.execute("SELECT * FROM sources ORDER BY id")]


def folders(db: CrawlDb) -> list[SourceRecord]:
    return [record for record in stored(db) if record.kind == FOLDER]


def file_roots(db: CrawlDb) -> list[str]:
    """Return the file: addresses of the folders that have no public one."""
    return [record.base for record in folders(db) if record.base.startswith("file:")]


def scopes_of(db: CrawlDb) -> list[str]:
    """Return roughly where the operator's sources reach, for those who cannot read crawl.db.

    Each is a host, with a dot before it if its subdomains count, and then a path.
    """
    found = set()
    for record in stored(db):
        if record.kind == FOLDER:
            found.add(record.base.partition("://")[2])
        elif record.kind.startswith((START, ROBOT)):
            path = "/" if record.options.get("any_folder") else record.bounding_path
            host = urls.host_of(record.home)
            if record.options.get("subdomains"):
                host = "." + urls.without_www(host)
            found |= {host + path, record.home.partition("://")[2]}
    with suppress(ConfigError):  # which a crawl will report
        for server in read_sets(db.folder).servers:
            host = urls.host_of(server.origin)
            found.add(f".{host}/" if server.subdomains else f"{host}/")
    return sorted(found)


def remember(db: CrawlDb, wanted: SourceRecord) -> SourceRecord:
    """Store a source, and return its stored record. New options end the round that it was in.

    It keeps its label until it gets another, or an empty one.
    """
    key = {"kind": wanted.kind, "address": wanted.address}
    where = "kind = :kind AND address = :address"
    old = db.row(f"SELECT id, options FROM sources WHERE {where}", key)
    label = json.loads(old["options"]).get("label") if old else None
    options = json.dumps(({"label": label} if label else {}) | wanted.options, sort_keys=True)
    if old is None:
        statement = "INSERT INTO sources (kind, address, options) VALUES (?, ?, ?)"
        db.execute(statement, [wanted.kind, wanted.address, options])
    elif old["options"] != options:
        statement = "UPDATE sources SET options = ?, unfinished = 0 WHERE id = ?"
        db.execute(statement, [options, old["id"]])
    return _record(db, db.execute(f"SELECT * FROM sources WHERE {where}", key).fetchone())


def forget(db: CrawlDb, source: SourceRecord) -> None:
    """Delete a source and its frontier entries.

    Its pages do not count as lost to another source that only links to them, or once held them.
    """
    db.execute(
        f"""
        UPDATE claims AS k SET released = 1 FROM sources s
        WHERE s.id = k.source AND NOT ({LIVE_ENTRY})
        AND k.page IN (SELECT page FROM claims WHERE source = ? AND state != 'refused')
        """,
        [source.id],
    )
    db.execute("DELETE FROM claims WHERE source = ?", [source.id])
    db.execute("DELETE FROM sources WHERE id = ?", [source.id])
    changes.note_fetches(db)


def next_round(db: CrawlDb) -> int:
    number = int(db.setting("round") or 0) + 1
    db.set("round", number)
    return number


def begin_round(db: CrawlDb, source: SourceRecord, number: int) -> None:
    source.round, source.unfinished, source.moves = number, True, {}
    changes.note_fetches(db)
    statement = "UPDATE sources SET round = ?, unfinished = 1, moves = '{}' WHERE id = ?"
    db.execute(statement, [number, source.id])
    db.execute(
        "UPDATE claims SET state = 'done' WHERE source = ? AND state IN ('queued', 'taken')",
        [source.id],
    )


def save_moves(db: CrawlDb, source: SourceRecord) -> None:
    db.execute("UPDATE sources SET moves = ? WHERE id = ?", [json.dumps(source.moves), source.id])


def finish_round(db: CrawlDb, source: SourceRecord) -> None:
    source.unfinished = False
    db.execute(
        "UPDATE sources SET unfinished = 0, crawled = ? WHERE id = ?", [time.time(), source.id]
    )


def addresses_of(db: CrawlDb, source: SourceRecord) -> list[str]:
    query = "SELECT url FROM claims JOIN pages ON id = page WHERE state != 'refused' AND source = ?"
    return [row[0] for row in db.execute(query, [source.id])]


def refuse(db: CrawlDb, source: SourceRecord, addresses: list[str], reason: str) -> None:
    """Refuse a source's entries for these addresses, without counting the pages as lost."""
    db.connection.executemany(
        "UPDATE claims SET state = 'refused', reason = ?, detail = '', released = 1 "
        "WHERE source = ? AND page = (SELECT id FROM pages WHERE url = ?)",
        [(reason, source.id, url) for url in addresses],
    )
    changes.note_fetches(db)


def holds_documents(db: CrawlDb, source: SourceRecord) -> bool:
    query = "SELECT 1 FROM documents JOIN claims USING (page) WHERE source = ? LIMIT 1"
    return bool(db.value(query, [source.id]))


def orphaned_documents(db: CrawlDb) -> list[str]:
    """Return the addresses of the documents that no source wants indexed any more."""
    rows = db.execute(
        f"""
        SELECT url FROM documents d JOIN pages p ON p.id = d.page WHERE NOT EXISTS (
            SELECT 1 FROM claims k JOIN sources s ON s.id = k.source
            WHERE k.page = d.page AND k.indexable AND {LIVE_ENTRY}
        ) ORDER BY url
        """
    )
    return [row[0] for row in rows]


def release(db: CrawlDb, addresses: list[str]) -> None:
    """Let these documents leave the index without counting as lost."""
    statement = "UPDATE claims SET released = 1 WHERE page = (SELECT id FROM pages WHERE url = ?)"
    db.connection.executemany(statement, zip(addresses))


def hosts_of(db: CrawlDb, source_ids: list[int]) -> set[str]:
    """Return the hosts of the documents that these sources have frontier entries for."""
    rows = db.execute(
        "SELECT DISTINCT host FROM claims k JOIN documents USING (page) "
        f"JOIN pages p ON p.id = k.page WHERE source IN ({', '.join(map(str, source_ids))})"
    )
    return {row[0] for row in rows}


def unreached_documents(db: CrawlDb, source: SourceRecord) -> list[sqlite3.Row]:
    """Return (page, address) for each of a source's documents that its last round did not reach."""
    return db.execute(
        "SELECT p.id, p.url FROM claims k JOIN documents USING (page) "
        "JOIN pages p ON p.id = k.page WHERE k.source = ? AND (k.round < ? OR k.state = 'refused')",
        [source.id, source.round],
    ).fetchall()
