"""Writes a small database whole and renames it into place, as for overlay.db and reports.db."""

import os
import sqlite3
from collections.abc import Mapping, Sequence
from contextlib import closing, suppress
from pathlib import Path
from typing import Any

from searchkit.storage import databases, files, formats

Tables = Mapping[str, Sequence[tuple[Any, ...]]]


def _holds(path: str, newest: int, tables: Tables) -> bool:
    """Return True if the file has the newest format and exactly these rows."""
    with suppress(*databases.DAMAGE), closing(databases.open_published(path, newest)) as stored:
        return formats.check_version(stored, path, newest) == newest and all(
            stored.execute(f"SELECT * FROM {name}").fetchall() == rows
            for name, rows in tables.items()
        )
    return False


def replace(path: str, schema: formats.Schema, tables: Tables) -> bool:
    """Replace the database with one that holds these rows. Return False if it held them already.

    The caller must hold a lock against other writers.
    """
    if os.path.exists(path) and _holds(path, schema.version, tables):
        return False
    draft = Path(path + ".tmp")
    draft.unlink(missing_ok=True)
    try:
        with closing(sqlite3.connect(draft, isolation_level=None)) as connection:
            connection.execute("PRAGMA journal_mode = OFF")
            connection.execute("PRAGMA synchronous = OFF")
            formats.prepare(connection, str(draft), schema)
            connection.execute("BEGIN")
            for name, rows in tables.items():
                databases.insert_rows(connection, name, rows)
            connection.commit()
        files.share_like(str(draft.parent), draft)
        files.sync(draft)
        draft.replace(path)
        files.sync(draft.parent)
    finally:
        draft.unlink(missing_ok=True)
    return True
