"""Stores addresses, the outcome of reading them, and their versions. All pages go through `put`."""

import json
import time
from array import array
from collections.abc import Iterable, Sequence
from itertools import starmap
from operator import attrgetter
from typing import NamedTuple

import msgspec
from msgspec.structs import astuple

from searchkit import urls
from searchkit.readers import Protection, protection_in
from searchkit.storage.databases import insert_rows
from searchkit.store import changes, links, protections
from searchkit.store.database import CrawlDb
from searchkit.store.versions import Version
from searchkit.text.file_types import RECORD_TYPE

KNOWN_IDS = 100_000
_OF_VERSION = Version.__struct_fields__.index("canonical")
_VERSION_COLUMNS = ", ".join([*Version.__struct_fields__[:_OF_VERSION], "canonical"])
_VERSION_VALUES = ", ".join("?" * (_OF_VERSION + 1))
_BODY = attrgetter("ids", "document", "original", "headers")


class Page(msgspec.Struct, gc=False):
    """An address, with the outcome of its last reading. Its id is 0 until it is stored."""

    id: int
    url: str
    outcome: str | None = None
    detail: str = ""
    status: int | None = None
    etag: str | None = None
    last_modified: str | None = None
    listed_date: int | None = None
    content: int | None = None  # its latest version
    target: int | None = None
    round: int = 0
    checked: float | None = None
    failing_since: float | None = None
    exceeded: str = ""  # the key in spider.cnf of a limit that cut or refused it
    protection: str = ""
    # Of its latest version, if it has one:
    digest: str | None = None
    reader: int | None = None
    shape: str | None = None
    type: str | None = None
    fingerprint: str | None = None
    gist: bytes | None = None
    canonical: int | None = None
    unfit: str | None = None
    is_shell: bool | None = None
    is_rendered: bool | None = None
    ignores_robots: bool | None = None
    is_given: bool | None = None  # it was handed over, and is not to be fetched


_OWN = Page.__struct_fields__[: Page.__struct_fields__.index("digest")]
_ROW = attrgetter(*_OWN)
_SELECT = f"""
    SELECT p.{", p.".join(_OWN)}, c.{", c.".join(Page.__struct_fields__[len(_OWN) :])}
    FROM pages p LEFT JOIN contents c ON c.id = p.content
"""
_SAVE = (
    f"UPDATE pages SET ({', '.join(_OWN[2:])}) = ({', '.join('?' * len(_OWN[2:]))}) WHERE id = ?"
)


class Write(NamedTuple):
    """What one reading changes about a page."""

    page: Page
    version: Version | None = None  # which is to be its latest
    protection: Protection | None = None  # under which it gave its latest version, or redirected


class Pages:
    """The table of pages and their versions, with a cache of page ids."""

    def __init__(self, db: CrawlDb) -> None:
        self.db = db
        self._ids: dict[str, int] = {}
        self._data_version = 0

    def begin(self) -> None:
        """Open a transaction, and clear the id cache if another writer may have dropped pages."""
        if not self.db.connection.in_transaction:
            self.db.begin()
            version = self.db.value("PRAGMA data_version")
            if version != self._data_version:
                self._data_version, self._ids = version, {}

    def id_of(self, url: str) -> int:
        return self._ids.get(url) or self.ids_of([url])[0]

    def ids_of(self, addresses: Sequence[str]) -> list[int]:
        """Return the id of each address, adding a page for each one that is new."""
        if len(self._ids) >= KNOWN_IDS:
            self._ids.clear()
        ids = self._ids
        if unknown := [url for url in dict.fromkeys(addresses) if url not in ids]:
            ids.update(self.db.among("SELECT url, id FROM pages WHERE url IN ?", unknown))
            rows = [
                (number, url, urls.host_of(url))
                for number, url in enumerate(
                    (url for url in unknown if url not in ids), self.db.next_id("pages")
                )
            ]
            insert_rows(self.db.connection, "pages (id, url, host)", rows)
            ids.update((url, number) for number, url, _ in rows)
        return list(map(ids.__getitem__, addresses))

    def url_of(self, page: int) -> str:
        return str(self.db.value("SELECT url FROM pages WHERE id = ?", [page]))

    def get(self, page: int) -> Page:
        return Page(*self.db.execute(_SELECT + "WHERE p.id = ?", [page]).fetchone())

    def get_all(self, pages: Iterable[int]) -> dict[int, Page]:
        found = starmap(Page, self.db.among(_SELECT + "WHERE p.id IN ?", pages))
        return {page.id: page for page in found}

    def at(self, addresses: Sequence[str]) -> list[Page]:
        """Return the page at each address, whether it is stored or not."""
        found = starmap(Page, self.db.among(_SELECT + "WHERE p.url IN ?", addresses))
        stored = {page.url: page for page in found}
        return [stored.get(url) or Page(0, url) for url in addresses]

    def changed_in_flight(self, pages: Sequence[Page], round: int) -> dict[int, bool]:
        """Return those that another writer has changed, each with whether its write goes first.

        It does if the page was handed over, or fetched in a later round than this.
        """
        rows = self.db.among(
            f"SELECT p.id, p.content, p.round > {round} OR coalesce(c.is_given, 0) FROM pages p "
            "LEFT JOIN contents c ON c.id = p.content WHERE p.id IN ?",
            (page.id for page in pages),
        )
        before = {page.id: page.content for page in pages}
        return {
            page: bool(first) for page, content, first in rows if first or content != before[page]
        }

    def accepted(self, page: int) -> Page:
        """Return the page with its indexed version, an older one while its host is held."""
        found = self.get(page)
        if content := self.db.value("SELECT content FROM documents WHERE page = ?", [page]):
            found.content, found.target = content, None
        return found

    def put(self, writes: Sequence[Write], are_given: bool = False) -> None:
        """Store a batch of different pages, with their new versions, in the open transaction."""
        db, stored = self.db, [page for page, _, _ in writes if page.id]
        new = [page for page, _, _ in writes if not page.id]
        for number, page in enumerate(new, db.next_id("pages") if new else 0):
            page.id = number
        added = [write for write in writes if write.version]
        for number, (page, _, _) in enumerate(added, db.next_id("contents") if added else 0):
            page.content = number
        changed = self._protect(writes, stored)
        db.connection.executemany(_SAVE, ((*_ROW(page)[2:], page.id) for page in stored))
        hosted = ((*_ROW(page), urls.host_of(page.url)) for page in new)
        insert_rows(db.connection, f"pages ({', '.join(_OWN)}, host)", hosted)
        protections.announce_changed(db, changed)
        now, rows, versions = time.time(), [], []
        for page, version, protection in added:
            assert version and page.content
            page.canonical = self.id_of(version.canonical) if version.canonical else None
            page.shape, page.gist = version.shape, version.gist
            page.fingerprint = version.fingerprint
            page.type, page.unfit = version.type, version.unfit
            read_under = protection.dumps() if protection else ""
            circumstances = (page.content, page.id, now, read_under, int(are_given))
            rows.append((*circumstances, *astuple(version)[:_OF_VERSION], page.canonical))
            versions.append((page.content, version))
        columns = f"id, page, fetched, protection, is_given, {_VERSION_COLUMNS}"
        insert_rows(db.connection, f"contents ({columns})", rows)
        self._add_bodies(versions)

    def _protect(self, writes: Sequence[Write], stored: list[Page]) -> list[int]:
        """Give the pages their protections, and return those whose protection is another now.

        What is stored may have changed since a page was looked up.
        """
        query = (
            "SELECT p.id, p.protection, c.protection, c.readers FROM pages p "
            "LEFT JOIN contents c ON c.id = p.content WHERE p.id IN ?"
        )
        known = {row[0]: row[1:] for row in self.db.among(query, (page.id for page in stored))}
        changed, reread = [], []
        for page, version, protection in writes:
            before, read_under, readers = known.get(page.id, ("", "", ""))
            page.protection = before
            if protection is None:
                continue
            if version:
                readers = version.readers
            elif page.content and read_under != protection.dumps():
                reread.append((protection.dumps(), page.content))
            if before or readers:
                earlier = protection_in(before)
                named = json.loads(readers or "{}") if page.content else earlier.readers
                protection = protection.changed(readers=named, redirects=earlier.redirects)
            page.protection = protection.dumps()
            if page.protection != before:
                changed.append(page.id)
        self.db.connection.executemany("UPDATE contents SET protection = ? WHERE id = ?", reread)
        return changed

    def _add_bodies(self, versions: list[tuple[int, Version]]) -> None:
        connection = self.db.connection
        bodies = ((content, *_BODY(version)) for content, version in versions)
        insert_rows(connection, "bodies", bodies)
        sketches = ((content, version.sketch) for content, version in versions if version.sketch)
        insert_rows(connection, "sketches", sketches)
        linking = [(content, version) for content, version in versions if version.targets]
        targets = "\n".join([version.targets for _, version in linking])
        ids, rows, end = array("I", self.ids_of(targets.split("\n")) if linking else ()), [], 0
        for content, version in linking:
            start, end = end, end + version.targets.count("\n") + 1
            rows.append((content, ids[start:end].tobytes(), version.links))
        links.add(connection, rows)

    def replace_version(self, content: int, version: Version) -> None:
        """Replace a stored version with a new extraction of the same original."""
        db = self.db
        page_id, readers, read_under = db.execute(
            "SELECT page, readers, protection FROM contents WHERE id = ?", [content]
        ).fetchone()
        canonical = self.id_of(version.canonical) if version.canonical else None
        db.execute(
            f"UPDATE contents SET ({_VERSION_COLUMNS}) = ({_VERSION_VALUES}) WHERE id = ?",
            [*astuple(version)[:_OF_VERSION], canonical, content],
        )
        described = links.described(links.of(db, content))
        # A row has the links of the crawled page whose place it took: see `pushes.accept`.
        if version.type != RECORD_TYPE:
            links.delete(db, [content])
        for table in ("bodies", "sketches", "dead_anchors", "anchors_checked"):
            db.execute(f"DELETE FROM {table} WHERE content = ?", [content])
        self._add_bodies([(content, version)])
        described |= links.described(links.of(db, content))
        links.outdate(db, {page_id, *(target for target, _ in described)})
        changes.note_fetches(db)
        # After a restore, the page may have later readers than its version.
        has_other_readers = version.readers and version.readers != readers
        if has_other_readers and (page := self.get(page_id)).content == content:
            self.put([Write(page, None, protection_in(read_under))])

    def shown_links(self, content: int | None) -> list[str]:
        """Return the addresses that a version links to from outside its menus."""
        found = links.of(self.db, content).items()
        shown = (page for page, link in found if link.texts or not link.menu_text)
        return [row[0] for row in self.db.among("SELECT url FROM pages WHERE id IN ?", shown)]

    def is_copy(self, page: Page) -> bool:
        """Return True if an earlier page has the very same text."""
        query = (
            "SELECT 1 FROM (SELECT fingerprint FROM contents WHERE shape = ? AND shape != '' "
            "AND page < ? LIMIT 50) WHERE fingerprint = ?"
        )
        return bool(self.db.value(query, [page.shape, page.id, page.fingerprint]))

    def says_nothing_new(self, page: Page) -> bool:
        """Return True if an earlier page of the same host has the same words. A row has none."""
        query = """
            SELECT 1 FROM contents c CROSS JOIN pages p ON p.id = c.page AND p.content = c.id
            WHERE c.shape = ? AND c.shape != '' AND c.page < ? AND p.host = ? LIMIT 1
        """
        return bool(self.db.value(query, [page.shape, page.id, urls.host_of(page.url)]))


def give_up_on_failing(db: CrawlDb, host: str) -> None:
    """Drop the stored versions of a host's failing pages, without waiting for KeepFailingDays."""
    db.execute(
        "UPDATE pages SET content = NULL, etag = NULL, last_modified = NULL "
        "WHERE host = ? AND failing_since IS NOT NULL",
        [host],
    )
