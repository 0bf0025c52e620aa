"""Defines overlay.db, which has the curation and the hiding changes of crawl.db, and opens it."""

from __future__ import annotations

import sqlite3
from contextlib import closing

from searchkit.storage import databases, formats

# The kinds of entry in the log of changes that may hide a page: see store/changes.py.
REMOVED, REMOVED_UNDER, PROTECTED = HIDING = "removed", "removed_under", "protected"
BLOCKED = "blocked"  # a removal's detail, if crawls are to stay away. A protection's is itself.

_TABLES = """
    CREATE TABLE changes (
        kind TEXT NOT NULL,
        url TEXT NOT NULL,
        serial INTEGER NOT NULL,
        detail TEXT NOT NULL DEFAULT '',
        time REAL NOT NULL DEFAULT 0,
        PRIMARY KEY (kind, url)
    ) WITHOUT ROWID;
    CREATE INDEX changes_by_serial ON changes (kind, serial);
    CREATE TABLE curation (
        kind TEXT NOT NULL, key TEXT NOT NULL, item TEXT NOT NULL, value TEXT NOT NULL,
        UNIQUE (kind, key, item)
    )
"""

OVERLAY = formats.Schema("overlay", formats.OVERLAY, _TABLES)


def open_overlay(path: str) -> sqlite3.Connection:
    return in_newest_format(databases.open_published(path, formats.OVERLAY), path)


def in_newest_format(connection: sqlite3.Connection, name: str) -> sqlite3.Connection:
    """Replace an overlay of an earlier format by a copy in memory, since a search cannot write."""
    if formats.check_version(connection, name, formats.OVERLAY) == formats.OVERLAY:
        return connection
    copy = sqlite3.connect(":memory:", isolation_level=None, check_same_thread=False)
    with closing(connection):
        connection.backup(copy)
    formats.prepare(copy, name, OVERLAY)
    return copy
