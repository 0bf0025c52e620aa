"""Keeps the failing queries that an editor does not want to be told of again."""

import sqlite3

from searchkit.errors import UsageError
from searchkit.logs import printable
from searchkit.reports.queries import key_of
from searchkit.storage import curation
from searchkit.store.database import CrawlDb
from searchkit.store.overlay import changing
from searchkit.visitors.query_log import LONGEST_QUERY


def dismissed(tables: sqlite3.Connection) -> list[str]:
    return [query for _, _, query in sorted(curation.entries(tables, curation.DISMISSAL))]


def set_dismissed(db: CrawlDb, query: str, is_dismissed: bool) -> None:
    query = printable(query[:LONGEST_QUERY])
    if not key_of(query):
        raise UsageError("the query is empty", "name one")
    with changing(db):
        if is_dismissed:
            curation.put(db.connection, curation.DISMISSAL, key_of(query), query)
        else:
            curation.delete(db.connection, curation.DISMISSAL, key_of(query))
