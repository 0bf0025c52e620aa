"""Reads and writes reports.db, which holds broken links and each site's outcomes.

It exists for readers who may not open crawl.db.
"""

import os
import sqlite3
from contextlib import closing
from dataclasses import dataclass
from typing import Any

from searchkit.errors import IndexUnavailable
from searchkit.layout import IndexFolder
from searchkit.storage import databases, files, formats

_TABLES = """
    CREATE TABLE links (page TEXT, link TEXT, problem TEXT, status INTEGER, detail TEXT);
    CREATE TABLE sites (site TEXT, outcome TEXT, status INTEGER, pages INTEGER, "indexed" INTEGER)
"""
_SCHEMA = formats.Schema("reports", formats.REPORTS, _TABLES)


@dataclass(frozen=True)
class BrokenLink:
    """A link on `page` that fails, names a missing #fragment, or redirects.

    `status` is the HTTP status, if there was one.
    """

    page: str
    link: str
    problem: str  # "broken", "anchor" or "redirect"
    status: int | None
    detail: str  # where a redirect leads, or else what is wrong


@dataclass(frozen=True)
class SiteOutcome:
    """The number of a site's addresses that share one reason and one HTTP status.

    `outcome` is the reason's key. `indexed` says how many of the `pages` are in the index.
    """

    site: str
    outcome: str
    status: int | None
    pages: int
    indexed: int


def _rows(folder: IndexFolder, query: str) -> list[dict[str, Any]]:
    if not os.path.exists(folder.reports_db):
        if os.path.exists(folder.crawl_db):
            return []
        raise folder.missing()
    try:
        with closing(databases.open_published(folder.reports_db, formats.REPORTS)) as connection:
            connection.row_factory = sqlite3.Row
            return list(map(dict, connection.execute(query)))
    except databases.DAMAGE as error:
        raise IndexUnavailable(
            f"cannot read {folder.reports_db} ({error})", "`index --rebuild` makes it anew"
        ) from None


def links(folder: IndexFolder, redirects: bool) -> list[BrokenLink]:
    where = "" if redirects else " WHERE problem != 'redirect'"
    return [BrokenLink(**row) for row in _rows(folder, "SELECT * FROM links" + where)]


def sites(folder: IndexFolder) -> list[SiteOutcome]:
    rows = _rows(folder, "SELECT * FROM sites ORDER BY site, pages DESC")
    return [SiteOutcome(**row) for row in rows]


def crawl_time(folder: IndexFolder) -> float:
    return os.path.getmtime(folder.reports_db) if os.path.exists(folder.reports_db) else 0


def write(
    folder: IndexFolder, links: list[BrokenLink], sites: list[SiteOutcome], crawled: float
) -> None:
    """The crawl's time is the file's own, which a copy by `rsync -a` keeps."""
    tables = {
        "links": [tuple(vars(link).values()) for link in links],
        "sites": [tuple(vars(site).values()) for site in sites],
    }
    files.replace_database(folder.reports_db, _SCHEMA, tables)
    os.utime(folder.reports_db, (crawled, crawled))
