"""Reads the documents of crawl.db for `index`. Under the publish lock, none of them changes."""

import os
import sqlite3
from array import array
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from searchkit.crawl.db import sources
from searchkit.crawl.db.database import CrawlDb
from searchkit.storage import databases

_VERSION = "substr(c.digest, 1, 16) || ' ' || c.id || ' ' || d.docsets || ' ' || d.relinked"
_DOCUMENTS = "documents d JOIN pages p ON p.id = d.page JOIN contents c ON c.id = d.content"


class Differences(NamedTuple):
    """What a publish must delete and add. A changed document is both gone and coming."""

    gone: Sequence[int]  # published ids
    coming: Sequence[int]  # pages
    changed: int  # how many addresses are in both


@dataclass
class AcceptedDocument:
    """A document as crawl.db holds it, with the links that lead to it."""

    url: str
    host: str
    version: str  # changes whenever the document has to be indexed anew
    docsets: str
    type: str
    size: int
    fetched: float
    language: str
    packed: bytes  # a `Document`
    targets: str  # the addresses that it links to, with spaces between
    linking_pages: str  # with commas between
    link_texts: str  # of links in other pages' main content, a line each
    menu_texts: str  # of links in their navigation


class AcceptedDocuments:
    """The documents that the search index is to hold, by page id."""

    def __init__(self, db: CrawlDb) -> None:
        self.db = db
        self.count: int = db.value("SELECT count(*) FROM documents")
        self.roots = sources.file_roots(db)

    def _numbers(self, query: str) -> Sequence[int]:
        return array("q", (row[0] for row in self.db.execute(query)))

    def differences(self, published: str) -> Differences:
        """Compare with the table `documents` of the generation or manifest at this path."""
        uri = databases.file_uri(os.path.abspath(published), "immutable=1")
        self.db.execute("ATTACH ? AS published", [uri])
        try:
            self.db.execute(
                f"CREATE TEMP TABLE due AS SELECT p.url, d.page, {_VERSION} AS version "
                f"FROM main.{_DOCUMENTS}"
            )
            outdated = "WHERE due.version IS NOT old.version"
            gone = self._numbers(
                f"SELECT id FROM published.documents old LEFT JOIN due USING (url) {outdated} "
                "ORDER BY id"
            )
            unpublished = f"FROM due LEFT JOIN published.documents old USING (url) {outdated}"
            coming = self._numbers(f"SELECT page {unpublished} ORDER BY url")
            return Differences(gone, coming, self.db.value(f"SELECT count(old.id) {unpublished}"))
        finally:
            self.db.execute("DROP TABLE IF EXISTS temp.due")
            self.db.execute("DETACH published")

    def pages(self) -> Sequence[int]:
        """Return the page ids by address, so that a rebuild does not depend on crawl order."""
        return self._numbers(
            "SELECT page FROM documents d JOIN pages p ON p.id = d.page ORDER BY p.url"
        )

    def outlines(self) -> sqlite3.Cursor:
        """Return (page, address, language, length) for each document, by address."""
        query = f"SELECT d.page, p.url, c.language, c.length FROM {_DOCUMENTS} ORDER BY p.url"
        return self.db.execute(query)

    def document(self, page: int) -> AcceptedDocument:
        row = self.db.execute(
            f"""
            SELECT p.url, p.host, {_VERSION} AS version, d.docsets, c.type, c.size, c.fetched,
                c.language, b.document AS packed, (
                    SELECT coalesce(group_concat(t.url, ' '), '') FROM links l
                    JOIN pages t ON t.id = l.target
                    WHERE l.content = d.content AND l.target != d.page
                ) AS targets
            FROM {_DOCUMENTS} JOIN bodies b ON b.content = d.content WHERE d.page = ?
            """,
            [page],
        ).fetchone()
        return AcceptedDocument(**row, **self._inbound(page))

    def linking_pages(self, page: int) -> str:
        """Return the pages that link to this one, with commas between."""
        return str(self._inbound(page)["linking_pages"])

    def url_of(self, page: int) -> str:
        return str(self.db.value("SELECT url FROM pages WHERE id = ?", [page]))

    def packed_document(self, page: int) -> bytes:
        query = "SELECT document FROM documents JOIN bodies USING (content) WHERE page = ?"
        return bytes(self.db.value(query, [page]))

    def _inbound(self, page: int) -> sqlite3.Row:
        row: sqlite3.Row = self.db.execute(
            """
            SELECT coalesce(group_concat(d.page), '') AS linking_pages,
                coalesce(group_concat(nullif(l.texts, ''), char(10)), '') AS link_texts,
                coalesce(group_concat(nullif(l.menu_text, ''), char(10)), '') AS menu_texts
            FROM (SELECT ?1 AS page UNION ALL SELECT page FROM aliases WHERE document = ?1) a
            CROSS JOIN links l ON l.target = a.page CROSS JOIN documents d ON d.content = l.content
            WHERE l.follow AND d.page != ?1
            """,
            [page],
        ).fetchone()
        return row

    def aliases_of(self, page: int) -> list[str]:
        query = "SELECT url FROM aliases JOIN pages ON id = page WHERE document = ? ORDER BY url"
        return [row[0] for row in self.db.execute(query, [page])]

    def aliases(self) -> Iterator[tuple[str, str]]:
        """Return (alias, document) as addresses, for every alias."""
        rows = self.db.execute(
            "SELECT p.url, t.url FROM aliases a JOIN pages p ON p.id = a.page "
            "JOIN pages t ON t.id = a.document ORDER BY a.page"
        )
        return ((url, document) for url, document in rows)
