"""Lists the format version of each database, and brings a file to the newest or refuses it.

A SQLite file keeps its version in `user_version`.
"""

from __future__ import annotations

import sqlite3

from searchkit.errors import IndexUnavailable, OlderFormat

CRAWL = 5
SEARCH = 3
OVERLAY = 4
REPORTS = 1
VISITORS = 1
MANIFEST = 1
CLUSTER = 3  # of the indexes in OpenSearch, kept in their summaries
# The keys in crawl.db's `meta` by which a migration leaves work for store/upgrading.py.
UNCONVERTED = ("headerless", "unprotected", "old_rows")


class NewerFormat(IndexUnavailable):
    """A later release wrote the file. Nothing may replace or repair it."""


class Schema:
    """The newest format of one kind of database."""

    def __init__(self, name: str, version: int, tables: str) -> None:
        self.name = name
        self.version = version
        self.tables = tables  # statements, which are split at every semicolon


def prepare(connection: sqlite3.Connection, path: str, schema: Schema) -> None:
    """Create a database's tables, or migrate them. That commits together with its version."""
    if check_version(connection, path, schema.version) == schema.version:
        return
    connection.execute("BEGIN IMMEDIATE")  # two first runs must not both create the tables
    with connection:
        if not (version := of(connection)):
            for statement in schema.tables.split(";"):
                connection.execute(statement)
        elif version < schema.version:
            from searchkit.storage.migrations import migrate

            migrate(connection, schema.name, version)
        connection.execute(f"PRAGMA user_version = {schema.version}")


def of(connection: sqlite3.Connection) -> int:
    version: int = connection.execute("PRAGMA user_version").fetchone()[0]
    return version


def check_is_current(version: int, path: str, newest: int) -> None:
    if check_number(version, path, newest) < newest:
        raise OlderFormat(
            f"{path} was made by an earlier release", "run `searchkit index` where the crawl runs"
        )


def check_version(connection: sqlite3.Connection, path: str, newest: int) -> int:
    """Return a database's format version, 0 if it has none. Raise if it is above `newest`."""
    return check_number(of(connection), path, newest)


def check_number(version: int, path: str, newest: int) -> int:
    """Return `version`, or raise NewerFormat if it is above `newest`."""
    if version > newest:
        raise NewerFormat(
            f"{path} has format {version}, and this searchkit reads up to format {newest}",
            "upgrade searchkit",
        )
    return version
