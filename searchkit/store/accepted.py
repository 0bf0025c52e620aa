"""Reads the documents of crawl.db for `index`. Under the publish lock, none of them changes."""

import os
import sqlite3
from array import array
from collections.abc import Iterable, Iterator, Sequence
from typing import Any, NamedTuple

from searchkit.config.access import read_access
from searchkit.core.links import entries_in
from searchkit.extract.document import Document
from searchkit.extract.sketches import packed_sketch
from searchkit.index.feed import Accepted, Differences, InboundLinks, LinkedPage, Listed
from searchkit.readers import Protection, audience_of, protection_in
from searchkit.storage import databases
from searchkit.store import changes, links, protections, sources
from searchkit.store.database import CrawlDb
from searchkit.store.repeats import Repeats

_VERSION = f"""
    substr(c.digest, 1, 16) || ' ' || c.id || ' ' || d.docsets || ' ' ||
    coalesce((SELECT serial FROM changes WHERE kind = '{changes.DOCUMENT}' AND url = p.url), 0)
"""
READ_AT_ONCE = 1_000
MOST_COPIES = 20
MOST_COMPARED_BYTES = 2 << 20  # of the documents that one page may quote
_DOCUMENTS = "documents d JOIN pages p ON p.id = d.page JOIN contents c ON c.id = d.content"


class _Target(NamedTuple):
    page: int
    content: int
    url: str
    protection: str
    title: str
    headline: str


class _Targets:
    """The pages that a batch of documents links to. Neighbours share most of them."""

    def __init__(self, db: CrawlDb, outbound: Iterable[tuple[bytes, bytes]]) -> None:
        self.db = db
        pages = sorted(set(links.targets_in(b"".join(targets for targets, _ in outbound))))
        rows = db.among(
            """
            SELECT p.id, p.url, d.page, d.content, coalesce(original.url, p.url),
                coalesce(original.protection, p.protection), c.title, c.headline
            FROM json_each(?1) l CROSS JOIN pages p ON p.id = l.value
            LEFT JOIN aliases a ON a.page = p.id
            LEFT JOIN pages original ON original.id = a.document
            LEFT JOIN documents d ON d.page = coalesce(a.document, p.id)
            LEFT JOIN contents c ON c.id = d.content
            """,
            pages,
        )
        self.urls: dict[int, str] = {}
        self.documents: dict[int, _Target] = {}
        for page, url, *document in rows:
            self.urls[page] = url
            if document[0]:
                self.documents[page] = _Target._make(document)
        self._sketches: dict[int, bytes] = {}

    def sketch_of(self, content: int) -> bytes:
        """A row has none stored, as few are ever listed. Nor has a page of format 1 or 2."""
        if content not in self._sketches:
            sketch = self.db.value("SELECT sketch FROM sketches WHERE content = ?", [content])
            if sketch is None:
                packed = self.db.value("SELECT document FROM bodies WHERE content = ?", [content])
                sketch = packed_sketch(Document.unpack(packed))
            self._sketches[content] = sketch
        return self._sketches[content]


class AcceptedDocuments:
    """The `Feed` of the documents that the search index is to hold, by page id."""

    def __init__(self, db: CrawlDb) -> None:
        self.db = db
        self.count: int = db.value("SELECT count(*) FROM documents")
        self.roots = sources.file_roots(db)
        self.access = read_access(db.folder)
        self.repeats = Repeats(db, self.access)
        self._pages: Sequence[int] = ()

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
        self._pages = self._pages or self._numbers(
            "SELECT page FROM documents d JOIN pages p ON p.id = d.page ORDER BY p.url"
        )
        return self._pages

    def outlines(self) -> sqlite3.Cursor:
        """Return (page, address, host, language, length) for each document, by address."""
        query = (
            f"SELECT d.page, p.url, p.host, c.language, c.length FROM {_DOCUMENTS} ORDER BY p.url"
        )
        return self.db.execute(query)

    def document(self, page: int) -> Accepted:
        return next(self.documents([page]))

    def documents(self, pages: Sequence[int]) -> Iterator[Accepted]:
        inbound = self.inbound(pages)
        for first in range(0, len(pages), READ_AT_ONCE):
            yield from self._read(pages[first : first + READ_AT_ONCE], inbound)

    def inbound(self, pages: Sequence[int]) -> Iterator[InboundLinks]:
        none = InboundLinks()
        return (
            InboundLinks(*found_links) if found_links[0] else none
            for found_links in links.inverted(self.db, pages)
        )

    def _read(self, pages: Sequence[int], inbound: Iterator[InboundLinks]) -> Iterator[Accepted]:
        rows = self.db.among(
            f"""
            SELECT d.page, p.url, p.host, {_VERSION}, d.docsets, d.alternates, c.type, c.size,
                c.fetched, c.language, c.protection, p.protection, b.document,
                coalesce((SELECT label FROM labels WHERE page = d.page), '')
            FROM json_each(?1) wanted CROSS JOIN {_DOCUMENTS} CROSS JOIN bodies b
            WHERE d.page = wanted.value AND b.content = d.content
            """,
            pages,
        )
        query = "SELECT page, targets, packed FROM documents JOIN links USING (content)"
        outbound = {row[0]: row[1:] for row in self.db.among(query + " WHERE page IN ?", pages)}
        query = "SELECT DISTINCT document FROM aliases WHERE document IN ?"
        aliased = {row[0] for row in self.db.among(query, pages)}
        targets = _Targets(self.db, outbound.values())
        for row, links_in in zip(rows, inbound, strict=False):
            new = Accepted(*row)
            new.links = links_in
            if new.page in outbound:
                packed_targets, packed = outbound[new.page]
                linked = filter(new.page.__ne__, links.targets_in(packed_targets))
                new.targets = list(map(targets.urls.__getitem__, linked))
                new.listed = self._listed_by(new, entries_in(packed_targets, packed), targets)
            if new.page in aliased:
                self._add_aliases(new)
            if new.protection and protection_in(new.protection).credentials:
                new.quotable = self._linked_from(new)
                new.repeated_from = self.repeats.sources_of(new.page)
            yield new

    def _add_aliases(self, new: Accepted) -> None:
        query = "SELECT url, reason FROM aliases JOIN pages ON id = page WHERE document = ?"
        reasons = dict(self.db.execute(query, [new.page]))
        has_folder = "folder_index" in reasons.values() and new.url.startswith("http")
        has_folder = has_folder and new.url.endswith("/index.html")
        query = "SELECT canonical FROM documents d JOIN contents ON id = content WHERE d.page = ?"
        new.aliases, new.copies = list(reasons), self._copies_of(new.page)
        new.goes_by_folder = has_folder and self.db.value(query, [new.page]) != new.page

    def _listed_by(
        self, new: Accepted, entries: list[tuple[int, str, bool]], targets: _Targets
    ) -> list[Listed]:
        """Return the documents that a page lists.

        A listing that its site gives to all keeps the teasers of pages that some may not find.
        """
        found, page_protection = [], new.latest_protection
        for target, entry, has_teaser in entries:
            listed = targets.documents.get(target)
            if listed is None or listed.page == new.page:
                continue
            if (
                (listed.protection == page_protection and not self.access.rules)
                or audience_of(listed.url, [listed.protection], self.access)
                <= audience_of(new.url, [page_protection], self.access)
                or protection_in(page_protection).credentials
            ):
                sketch = targets.sketch_of(listed.content) if has_teaser else None
                found.append((entry, listed.title, listed.headline, sketch))
        return found

    def _linked_from(self, new: Accepted) -> list[LinkedPage]:
        """Return the documents, and the other pages of its host, that a page's text links to."""
        page_links = links.of(self.db, self.content_of(new.page))
        rows = self.db.among(
            """
            SELECT l.value, p.id, p.host, p.url, t.page, coalesce(c.title, ''),
                coalesce(c.headline, '')
            FROM json_each(?1) l LEFT JOIN aliases a ON a.page = l.value
            CROSS JOIN pages p ON p.id = coalesce(a.document, l.value)
            LEFT JOIN documents t ON t.page = p.id LEFT JOIN contents c ON c.id = t.content
            """,
            sorted(target for target, link in page_links.items() if link.texts or link.entry),
        )
        found, room = [], MOST_COMPARED_BYTES
        for named, page, host, url, document, title, headline in sorted(
            rows, key=lambda row: (not page_links[row[0]].entry, row["url"])
        ):
            if page == new.page or not (document or host == new.host):
                continue
            packed = self.packed_document(document) if document and room > 0 else None
            room -= len(packed or b"")
            guards = protections.guarding(self.db, url)
            if document is None:
                guards.append(Protection(credentials=True).dumps())
            texts, entry = "\n".join(page_links[named].texts), page_links[named].entry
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

    def url_of(self, page: int) -> str:
        return str(self.db.value("SELECT url FROM pages WHERE id = ?", [page]))

    def content_of(self, page: int) -> int:
        return int(self.db.value("SELECT content FROM documents WHERE page = ?", [page]))

    def packed_document(self, page: int) -> bytes:
        query = "SELECT document FROM documents JOIN bodies USING (content) WHERE page = ?"
        return bytes(self.db.value(query, [page]))

    def changed_since(self, position: list[Any] | None) -> Iterator[str] | None:
        return changes.documents_since(self.db, position)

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
