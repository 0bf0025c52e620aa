"""The format version of each database, kept in SQLite's `user_version`."""

from __future__ import annotations

import os
import sqlite3
from _thread import get_ident
from contextlib import suppress
from urllib.parse import quote

from searchkit.errors import IndexUnavailable
from searchkit.ownership import adopt

CRAWL = 2
SEARCH = 1
OVERLAY = 2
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


def file_uri(path: str, options: str = "") -> str:
    return f"file:{quote(os.fsencode(path))}?{options}"


def create_empty(path: str, mode: int) -> None:
    """Make a database's file with this mode, unless it is there.

    Closing any descriptor of a file drops every lock that SQLite holds on it in this process. So
    a database is never opened as a plain file: this one gets its name only after it is closed.
    """
    if os.path.lexists(path):
        return
    draft = f"{path}.{os.getpid()}-{get_ident()}.tmp"
    descriptor = os.open(draft, os.O_WRONLY | os.O_CREAT | os.O_EXCL, mode)
    try:
        os.fchmod(descriptor, mode)
        os.close(descriptor)
        adopt(draft)
        os.link(draft, path)
    except OSError:  # another was quicker, or the file system has no hard links
        if not os.path.lexists(path):
            os.rename(draft, path)
    finally:
        with suppress(FileNotFoundError):
            os.unlink(draft)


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
