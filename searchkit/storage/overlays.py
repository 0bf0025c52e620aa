"""Defines overlay.db, which has the curation and the hiding changes of crawl.db, and opens it."""

from __future__ import annotations

import sqlite3
from contextlib import closing
from typing import TYPE_CHECKING, Any

from searchkit.storage import curation, databases, formats
from searchkit.storage.migrations import Schema, run_script

if TYPE_CHECKING:
    from sqlite_utils import Database

# The kinds of entry in the log of changes that may hide a page: see store/changes.py.
REMOVED, REMOVED_UNDER, PROTECTED = HIDING = "removed", "removed_under", "protected"
BLOCKED = "blocked"  # a removal's detail, if crawls are to stay away. A protection's is itself.

overlay = Schema("overlay")


@overlay.migration
def overlay_1(database: Database) -> None:
    database.table("removals").create({"url": str, "prefix": int, "time": float, "blocked": int})
    database.table("bonuses").create({"url": str, "bonus": int})
    # The column `request` holds the query.
    database.table("pins").create({"key": str, "request": str, "url": str}).create_index(["key"])
    columns = {"key": str, "word": str, "html": str, "price": float, "owner": str}
    database.table("commercials").create(columns).create_index(["key"])


@overlay.migration
def overlay_2(database: Database) -> None:
    database.table("removals").add_column("serial", int)
    database.table("verdicts").create({"url": str, "verdict": str, "time": float})


@overlay.migration
def overlay_3(database: Database) -> None:
    columns = {"url": str, "protection": str, "serial": int}
    database.table("protections").create(columns).create_index(["serial"])
    database.execute("ALTER TABLE pins ADD COLUMN contains INTEGER NOT NULL DEFAULT 0")
    for name in ("title", "text"):
        database.execute(f"ALTER TABLE pins ADD COLUMN {name} TEXT NOT NULL DEFAULT ''")
    database.table("synonyms").create({"key": str, "words": str})
    database.table("dismissals").create({"key": str, "query": str})


@overlay.migration
def overlay_4(database: Database) -> None:
    join_tables(database)


def join_tables(database: Database) -> None:
    """Up to format 3, each kind of change and of curation had a table, in crawl.db as here."""
    run_script(
        database,
        f"""
        CREATE TABLE changes (
            kind TEXT NOT NULL,
            url TEXT NOT NULL,
            serial INTEGER NOT NULL,
            detail TEXT NOT NULL DEFAULT '',
            time REAL NOT NULL DEFAULT 0,
            PRIMARY KEY (kind, url)
        ) WITHOUT ROWID;
        CREATE INDEX changes_by_serial ON changes (kind, serial);
        INSERT INTO changes SELECT iif(prefix, '{REMOVED_UNDER}', '{REMOVED}'), url,
            coalesce(serial, 0), iif(blocked, '{BLOCKED}', ''), time FROM removals;
        INSERT INTO changes SELECT '{PROTECTED}', url, serial, protection, 0 FROM protections;
        CREATE TABLE curation (
            kind TEXT NOT NULL, key TEXT NOT NULL, item TEXT NOT NULL, value TEXT NOT NULL,
            UNIQUE (kind, key, item)
        )
        """,
    )
    connection = database.conn

    def rows_of(table: str) -> list[tuple[Any, ...]]:
        rows = connection.execute(f"SELECT * FROM {table} ORDER BY rowid").fetchall()
        connection.execute(f"DROP TABLE {table}")
        return rows

    for url, bonus in rows_of("bonuses"):
        curation.put(connection, curation.BONUS, url, bonus)
    for key, query, url, contains, title, text in rows_of("pins"):
        curation.put(connection, curation.PIN, key, [query, bool(contains), title, text], url)
    for key, word, html, price, owner in rows_of("commercials"):
        item = curation.commercial_item(html, owner)
        curation.put(connection, curation.COMMERCIAL, key, [word, html, price, owner], item)
    for key, words in rows_of("synonyms"):
        curation.put(connection, curation.SYNONYMS, key, words.split("\n"))
    for key, query in rows_of("dismissals"):
        curation.put(connection, curation.DISMISSAL, key, query)
    for url, *verdict in rows_of("verdicts"):
        curation.put(connection, curation.VERDICT, url, verdict)
    run_script(database, "DROP TABLE removals; DROP TABLE protections")


def open_overlay(path: str) -> sqlite3.Connection:
    return in_newest_format(databases.open_published(path, formats.OVERLAY), path)


def in_newest_format(connection: sqlite3.Connection, name: str) -> sqlite3.Connection:
    """Replace an overlay of an earlier format by a copy in memory, since a search cannot write."""
    if formats.check_version(connection, name, formats.OVERLAY) == formats.OVERLAY:
        return connection
    copy = sqlite3.connect(":memory:", isolation_level=None, check_same_thread=False)
    with closing(connection):
        connection.backup(copy)
    overlay.migrate(copy, name)
    return copy
