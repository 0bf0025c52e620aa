"""Opens, creates and checks SQLite files."""

from __future__ import annotations

import os
import sqlite3
from _thread import get_ident
from collections.abc import Iterable, Sequence
from contextlib import closing, suppress
from functools import lru_cache
from itertools import accumulate, chain, islice
from urllib.parse import quote

from searchkit.core.buffers import Damaged
from searchkit.layout import adopt
from searchkit.storage.formats import check_version

# What a damaged database raises. SQLite's message may quote the damage, and is then no UTF-8.
DAMAGE = (sqlite3.DatabaseError, UnicodeDecodeError, Damaged)
ROWS_AT_ONCE = 50
LONGEST_WAIT = 600  # seconds, for SQLite's own locks

# This changes no value. Without it, sqlite3 looks in vain for another adapter, for each blob.
sqlite3.register_adapter(bytes, bytes)


def file_uri(path: str, options: str = "") -> str:
    """Return the URI by which SQLite opens a path with these options."""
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
    """Open a database that is only ever replaced, never changed.

    That needs no lock and no right to write. `newest` is the newest format that the caller reads.
    """
    connection = sqlite3.connect(file_uri(path, "immutable=1"), uri=True, check_same_thread=False)
    try:
        if not check_version(connection, path, newest):
            raise sqlite3.DatabaseError("it has no format version")
    except BaseException:
        connection.close()
        raise
    return connection


def fault_of(path: str, newest: int) -> str:
    """Return what SQLite's integrity check finds wrong with a database, or "" if it is sound."""
    uri = file_uri(path, "mode=rw")
    try:
        with closing(sqlite3.connect(uri, timeout=LONGEST_WAIT, uri=True)) as connection:
            if not check_version(connection, path, newest):
                return "it is empty, or no database of searchkit's"
            verdict: str = connection.execute("PRAGMA integrity_check(1)").fetchone()[0]
    except DAMAGE as error:
        return str(error)
    return "" if verdict == "ok" else " ".join(verdict.split())


def insert_rows(
    connection: sqlite3.Connection, into: str, rows: Iterable[Sequence[object]]
) -> None:
    """Insert rows, many with each statement. `executemany` would give up the GIL for each row.

    A column that has one value in all of them is bound once. A conflict undoes the whole
    transaction, so SQLite need keep no journal for the statement.
    """
    rows = iter(rows)
    while some := list(islice(rows, ROWS_AT_ONCE)):
        if len(some) < ROWS_AT_ONCE:
            places = ", ".join("?" * len(some[0]))
            connection.executemany(f"INSERT OR ROLLBACK INTO {into} VALUES ({places})", some)
            return
        columns = [
            column[:1] if column[0] == column[-1] and len(set(column)) == 1 else column
            for column in zip(*some, strict=True)
        ]
        statement = _insertion(into, tuple(map(len, columns)))
        connection.execute(statement, list(chain.from_iterable(columns)))


@lru_cache(64)
def _insertion(into: str, counts: tuple[int, ...]) -> str:
    """Return a statement whose parameters go column by column, with so many in each."""
    columns = list(zip(accumulate(counts, initial=1), counts, strict=False))
    rows = (
        ", ".join(f"?{first + row % count}" for first, count in columns)
        for row in range(ROWS_AT_ONCE)
    )
    return f"INSERT OR ROLLBACK INTO {into} VALUES ({'), ('.join(rows)})"
