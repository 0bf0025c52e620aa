"""Reads the documents of crawl.db for `index`. Under the publish lock, none of them changes."""

import os
import sqlite3
from array import array
from collections.abc import Iterator, Sequence
from typing import Any

from searchkit.config.access import read_access
from searchkit.crawl.db import protections, sources
from searchkit.crawl.db.database import CrawlDb
from searchkit.crawl.db.repeats import Repeats
from searchkit.index.feed import Differences, LinkedPage, Listed, NewDocument
from searchkit.readers import Protection, audience_of, protection_in
from searchkit.storage import databases

_VERSION = "substr(c.digest, 1, 16) || ' ' || c.id || ' ' || d.docsets || ' ' || d.relinked"
MOST_COPIES = 20
MOST_COMPARED_BYTES = 2 << 20  # of the documents that one page may quote
_DOCUMENTS = "documents d JOIN pages p ON p.id = d.page JOIN contents c ON c.id = d.content"


class AcceptedDocuments:
    """The `Feed` of the documents that the search index is to hold, by page id."""

    def __init__(self, db: CrawlDb) -> None:
        self.db = db
        self.count: int = db.value("SELECT count(*) FROM documents")
        self.roots = sources.file_roots(db)
        self.access = read_access(db.folder)
        self.repeats = Repeats(db, self.access)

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

    def document(self, page: int) -> NewDocument:
        row = self.db.execute(
            f"""
            SELECT d.page, p.url, p.host, {_VERSION} AS version, d.docsets, d.alternates,
                c.type, c.size, c.fetched, c.protection, p.protection AS latest_protection,
                c.language, b.document AS packed, (
                    SELECT coalesce(group_concat(t.url, ' '), '') FROM links l
                    JOIN pages t ON t.id = l.target
                    WHERE l.content = d.content AND l.target != d.page
                ) AS targets, (
                    SELECT coalesce(group_concat(t.url, ' '), '') FROM aliases a
                    JOIN pages t ON t.id = a.page WHERE a.document = d.page
                ) AS aliases,
                p.url LIKE 'http%/index.html' AND c.canonical IS NOT p.id AND EXISTS (
                    SELECT 1 FROM aliases WHERE document = d.page AND reason = 'folder_index'
                ) AS goes_by_folder
            FROM {_DOCUMENTS} JOIN bodies b ON b.content = d.content WHERE d.page = ?
            """,
            [page],
        ).fetchone()
        has_credentials = protection_in(row["protection"]).credentials
        return NewDocument(
            **row,
            **self._inbound(page),
            listed=list(self._listed_by(page)),
            quotable=self._linked_from(page) if has_credentials else [],
            repeated_from=self.repeats.sources_of(page) if has_credentials else [],
            copies=self._copies_of(page) if row["aliases"] else [],
        )

    def _listed_by(self, page: int) -> Iterator[Listed]:
        """Yield each document that a page lists.

        A listing that its site gives to all keeps the teasers of pages that some may not find.
        """
        rows = self.db.execute(
            """
            SELECT l.entry, c.title, c.headline,
                (SELECT sketch FROM sketches WHERE l.has_teaser AND content = c.id),
                p.protection, p.url
            FROM documents d CROSS JOIN links l ON l.content = d.content
            LEFT JOIN aliases a ON a.page = l.target
            CROSS JOIN documents t ON t.page = coalesce(a.document, l.target)
            CROSS JOIN contents c ON c.id = t.content CROSS JOIN pages p ON p.id = t.page
            WHERE d.page = ? AND l.entry != '' AND t.page != d.page
            """,
            [page],
        ).fetchall()
        if rows:
            url, stored_text = self.db.execute(
                "SELECT url, protection FROM pages WHERE id = ?", [page]
            ).fetchone()
            audience = audience_of(url, [stored_text], self.access)
            for row in rows:
                if (
                    (row[4] == stored_text and not self.access.rules)
                    or audience_of(row[5], [row[4]], self.access) <= audience
                    or protection_in(stored_text).credentials
                ):
                    yield row[:4]

    def _linked_from(self, page: int) -> list[LinkedPage]:
        """Return the documents, and the other pages of its host, that a page's text links to."""
        rows = self.db.execute(
            """
            SELECT p.url, t.page, coalesce(c.title, ''), coalesce(c.headline, ''), l.texts, l.entry
            FROM documents d JOIN pages own ON own.id = d.page
            CROSS JOIN links l ON l.content = d.content LEFT JOIN aliases a ON a.page = l.target
            CROSS JOIN pages p ON p.id = coalesce(a.document, l.target)
            LEFT JOIN documents t ON t.page = p.id LEFT JOIN contents c ON c.id = t.content
            WHERE d.page = ? AND (l.texts != '' OR l.entry != '') AND p.id != d.page
            AND (t.page OR p.host = own.host) ORDER BY l.entry = '', p.url
            """,
            [page],
        )
        found, room = [], MOST_COMPARED_BYTES
        for url, target, title, headline, texts, entry in rows.fetchall():
            packed = self.packed_document(target) if target and room > 0 else None
            room -= len(packed or b"")
            guards = protections.guarding(self.db, url)
            guards += [Protection(credentials=True).dumps()] * (target is None)
            found.append(LinkedPage(url, title, headline, texts, entry, guards, packed))
        return found

    def _copies_of(self, page: int) -> list[tuple[str, str, bytes]]:
        """Return (address, protection, document) for the aliases with a page's very text.

        One that took credentials cannot stand in for the page, since it closes with that.
        """
        rows = self.db.execute(
            """
            SELECT p.url, p.protection, b.document FROM aliases a JOIN pages p ON p.id = a.page
            JOIN contents c ON c.id = p.content JOIN bodies b ON b.content = c.id
            WHERE a.document = ?1 AND c.fingerprint = (
                SELECT fingerprint FROM documents JOIN contents ON id = content
                WHERE documents.page = ?1
            ) ORDER BY length(p.url), p.url LIMIT ?2
            """,
            [page, MOST_COPIES],
        )
        return [tuple(row) for row in rows if not protection_in(row[1]).credentials]

    def packed_at(self, url: str) -> bytes | None:
        """Return the document at an address, or the one that the address stands for."""
        packed: bytes | None = self.db.value(
            "SELECT b.document FROM pages p LEFT JOIN aliases a ON a.page = p.id "
            "JOIN documents d ON d.page = coalesce(a.document, p.id) "
            "JOIN bodies b ON b.content = d.content WHERE p.url = ?",
            [url],
        )
        return packed

    def linking_pages(self, page: int) -> str:
        """Return the pages that link to this one, with commas between."""
        return str(self._inbound(page)["linking_pages"])

    def url_of(self, page: int) -> str:
        return str(self.db.value("SELECT url FROM pages WHERE id = ?", [page]))

    def content_of(self, page: int) -> int:
        return int(self.db.value("SELECT content FROM documents WHERE page = ?", [page]))

    def packed_document(self, page: int) -> bytes:
        query = "SELECT document FROM documents JOIN bodies USING (content) WHERE page = ?"
        return bytes(self.db.value(query, [page]))

    def _inbound(self, page: int) -> sqlite3.Row:
        row: sqlite3.Row = self.db.execute(
            """
            SELECT coalesce(group_concat(d.page), '') AS linking_pages,
                coalesce(group_concat(l.texts, char(9)), '') AS link_texts,
                coalesce(group_concat(nullif(l.menu_text, ''), char(10)), '') AS menu_texts
            FROM (SELECT ?1 AS page UNION ALL SELECT page FROM aliases WHERE document = ?1) a
            CROSS JOIN links l ON l.target = a.page CROSS JOIN documents d ON d.content = l.content
            WHERE l.follow AND d.page != ?1
            """,
            [page],
        ).fetchone()
        return row

    def journal_position(self) -> list[Any]:
        """Return a mark of this moment, for `changed_since`."""
        last = self.db.value("SELECT seq FROM sqlite_sequence WHERE name = 'changes'")
        return [self.db.setting("journal"), last or 0]

    def changed_since(self, position: list[Any] | None) -> Iterator[str] | None:
        """Return the addresses whose document may have changed; None if the journal cannot tell."""
        journal, last = self.journal_position()
        first = int(self.db.setting("journal_start") or 0)
        if position is None or position[0] != journal or not first <= position[1] <= last:
            return None
        query = "SELECT url FROM changes WHERE serial > ? ORDER BY +url"
        return (row[0] for row in self.db.execute(query, [position[1]]))

    def addresses(self) -> Iterator[str]:
        query = "SELECT url FROM pages p CROSS JOIN documents d ON d.page = p.id ORDER BY url"
        return (row[0] for row in self.db.execute(query))

    def addresses_with_copies(self) -> Iterator[str]:
        copies = "SELECT page FROM aliases WHERE reason != 'redirect'"
        pages = f"SELECT page FROM documents UNION ALL {copies}"
        return (
            row[0] for row in self.db.execute(f"SELECT url FROM ({pages}) JOIN pages ON id = page")
        )

    def version_at(self, url: str) -> tuple[int, str] | None:
        """Return the page and the version of the document at an address, if there is one."""
        row = self.db.row(f"SELECT d.page, {_VERSION} FROM {_DOCUMENTS} WHERE p.url = ?", [url])
        return None if row is None else (row[0], row[1])
