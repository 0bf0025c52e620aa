"""Applies a database's migrations.

A released migration never changes: add another, and raise the number in `formats.py`.
"""

from __future__ import annotations

import sqlite3
from collections.abc import Callable
from typing import TYPE_CHECKING

from searchkit.storage import formats

if TYPE_CHECKING:
    from sqlite_utils import Database


class Schema:
    """The migrations of one kind of database, in order. Their names are stored in it."""

    def __init__(self, name: str) -> None:
        self.name = name
        self.migrations: list[Callable[[Database], None]] = []

    def migration(self, function: Callable[[Database], None]) -> None:
        self.migrations.append(function)

    def migrate(self, connection: sqlite3.Connection, path: str) -> None:
        """Bring a database up to date. Its migrations commit together with its format version."""
        newest = len(self.migrations)
        if formats.check_version(connection, path, newest) == newest:
            return
        from sqlite_utils import Database, Migrations  # which would add a third to a push's time

        migrations = Migrations(self.name)
        for function in self.migrations:
            migrations()(function)
        database = Database(connection, execute_plugins=False)
        connection.execute("BEGIN IMMEDIATE")  # two first runs must not both create the tables
        with connection:
            migrations.apply(database)
            connection.execute(f"PRAGMA user_version = {newest}")


def run_script(database: Database, script: str) -> None:
    """Run statements within the open transaction, which `executescript` would commit.

    The script is split at every semicolon, so no comment or string in it may hold one.
    """
    for statement in script.split(";"):
        database.execute(statement)
