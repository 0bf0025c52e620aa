"""Reads reports.db."""

import os
import sqlite3
from contextlib import closing
from typing import Any

from sqlite_utils import Database, Migrations

from searchkit.errors import IndexUnavailable
from searchkit.layout import IndexFolder
from searchkit.storage import databases, versions

reports = Migrations("reports")


def _rows(folder: IndexFolder, query: str) -> list[dict[str, Any]]:
    if not os.path.exists(folder.reports_db):
        if os.path.exists(folder.crawl_db):
            return []
        raise folder.missing()
    try:
        with closing(databases.open_published(folder.reports_db, versions.REPORTS)) as connection:
            connection.row_factory = sqlite3.Row
            return list(map(dict, connection.execute(query)))
    except sqlite3.DatabaseError as error:
        raise IndexUnavailable(
            f"cannot read {folder.reports_db} ({error})", "`index --rebuild` makes it anew"
        ) from None


def links(folder: IndexFolder, redirects: bool) -> list[dict[str, Any]]:
    return _rows(
        folder, "SELECT * FROM links" + ("" if redirects else " WHERE problem != 'redirect'")
    )


def sites(folder: IndexFolder) -> list[dict[str, Any]]:
    return _rows(folder, "SELECT * FROM sites ORDER BY site, pages DESC")


@reports()
def reports_1(database: Database) -> None:
    columns = {"page": str, "link": str, "problem": str, "status": int, "detail": str}
    database.table("links").create(columns)
    database.table("sites").create(
        {"site": str, "outcome": str, "status": int, "pages": int, "indexed": int}
    )
