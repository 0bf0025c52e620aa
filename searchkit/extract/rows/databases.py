"""Reads the rows of a SQLite file's table or query, and never writes to the file."""

import os
import sqlite3
from collections.abc import Iterator
from contextlib import closing
from typing import Any

from sqlite_utils import Database
from sqlite_utils.db import quote_identifier

from searchkit.errors import UsageError
from searchkit.extract.rows.choosing import TableChoice
from searchkit.storage.databases import file_uri

_READING = (
    sqlite3.SQLITE_SELECT,
    sqlite3.SQLITE_READ,
    sqlite3.SQLITE_FUNCTION,
    sqlite3.SQLITE_RECURSIVE,
)


def rows_in(path: str, table: TableChoice, query: str) -> Iterator[tuple[str, dict[str, Any]]]:
    """Yield each row with its place. Binary values, such as pictures, are left out."""
    try:
        uri = file_uri(os.path.realpath(path), "mode=ro")
        with closing(sqlite3.connect(uri, uri=True, timeout=30)) as connection:
            connection.text_factory = lambda text: text.decode(errors="surrogateescape")
            database = Database(connection, execute_plugins=False, recursive_triggers=False)
            if query:  # a read-only file would still let `VACUUM INTO` and `ATTACH` write others
                connection.set_authorizer(_only_reading)
            else:
                query = f"SELECT * FROM {quote_identifier(_table_of(database, table))}"
            cursor = database.execute(query)
            names = [column[0] for column in cursor.description or ()]
            if twice := [name for name in names if names.count(name) > 1]:
                raise UsageError(f"two columns are named {twice[0]!r}", "rename one with AS")
            for number, row in enumerate(cursor, 1):
                values = (None if isinstance(value, bytes) else value for value in row)
                yield f"row {number}", dict(zip(names, values, strict=True))
    except (sqlite3.Error, sqlite3.Warning) as error:
        cure = "see that the file is whole, and that any --sql is one SELECT"
        raise UsageError(f"the database cannot be read ({error})", cure) from None


def _only_reading(action: int, *_: object) -> int:
    return sqlite3.SQLITE_OK if action in _READING else sqlite3.SQLITE_DENY


def _table_of(database: Database, table: TableChoice) -> str:
    names = [name for name in database.table_names() if not name.startswith("sqlite_")]
    return table.among(names + database.view_names(), "table")
