"""Applies a database's migrations.

A released migration never changes: add another, and raise the number in `versions.py`.
"""

import sqlite3
from typing import Any

from sqlite_utils import Database, Migrations

from searchkit.storage import formats


def migrate(connection: sqlite3.Connection, path: str, schema: Migrations, newest: int) -> Database:
    """Bring a database up to the format `newest`, and return it.

    Each migration commits together with its record and its format version.
    """
    database = Database(connection, execute_plugins=False)
    if formats.check_version(connection, path, newest) < newest:
        connection.execute("BEGIN IMMEDIATE")  # two first runs must not both create the tables
        with connection:
            schema.apply(database)
            connection.execute(f"PRAGMA user_version = {len(schema.applied(database))}")
    return database


def run_script(database: Database, script: str) -> None:
    """Run statements within the open transaction, which `executescript` would commit.

    The script is split at every semicolon, so no comment or string in it may hold one.
    """
    for statement in script.split(";"):
        database.execute(statement)


def rows_of(connection: sqlite3.Connection, table: str) -> list[dict[str, Any]]:
    """Return a table's rows by column name; none if the file's format has no such table."""
    return list(Database(connection, execute_plugins=False).table(table).rows)
