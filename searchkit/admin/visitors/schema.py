"""Defines the tables of visitors.db."""

from sqlite_utils import Database, Migrations

from searchkit.storage.migrations import run_script

visitors = Migrations("visitors")


@visitors()
def visitors_1(database: Database) -> None:
    run_script(
        database,
        """
        CREATE TABLE proposals (url TEXT PRIMARY KEY, time REAL NOT NULL);
        -- For the hourly limit. A visitor is a keyed hash, kept for that hour only.
        CREATE TABLE proposers (visitor TEXT NOT NULL, time REAL NOT NULL);
        CREATE TABLE secret (value BLOB NOT NULL);
        INSERT INTO secret VALUES (randomblob(32))
        """,
    )
