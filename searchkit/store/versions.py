"""The format version of each database, kept in SQLite's `user_version`."""

from __future__ import annotations

import sqlite3

from searchkit.errors import IndexUnavailable

CRAWL = 1
SEARCH = 1
OVERLAY = 1
REPORTS = 1
VISITORS = 1
LEDGER = 1
CLUSTER = 1  # of the indexes in OpenSearch, kept in their summaries


class NewerFormat(IndexUnavailable):
    """A later release wrote the file. Nothing may replace or repair it."""


def check_version(connection: sqlite3.Connection, path: str, newest: int) -> int:
    return check_number(connection.execute("PRAGMA user_version").fetchone()[0], path, newest)


def check_number(version: int, path: str, newest: int) -> int:
    if version > newest:
        raise NewerFormat(
            f"{path} has format {version}, and this searchkit reads up to format {newest}; "
            "upgrade searchkit"
        )
    return version


def file_uri(path: str, options: str) -> str:
    return (
        "file:" + path.replace("%", "%25").replace("?", "%3f").replace("#", "%23") + "?" + options
    )


def open_published(path: str, newest: int) -> sqlite3.Connection:
    """Opens a file that is only ever replaced. That needs no lock and no right to write."""
    connection = sqlite3.connect(file_uri(path, "immutable=1"), uri=True, check_same_thread=False)
    try:
        if not check_version(connection, path, newest):
            raise sqlite3.DatabaseError("it has no format version")
    except BaseException:
        connection.close()
        raise
    return connection
