"""Stores addresses, the outcome of fetching them, and each version's text and links."""

import sqlite3
import time
from dataclasses import dataclass
from typing import Any

from searchkit import urls
from searchkit.crawl.db import protections
from searchkit.crawl.db.database import CrawlDb
from searchkit.crawl.version import Version
from searchkit.readers import protection_in
from searchkit.text.file_types import RECORD_TYPE

KNOWN_IDS = 50_000
LINKS_AT_ONCE = 40
# In the place of an ETag, this marks a page that was pushed as a file, and is not to be fetched.
GIVEN_ETAG = "\tgiven"
_COLUMNS = (
    "reader, digest, fingerprint, shape, type, size, length, title, language, modified, unfit, "
    "canonical, gist, headline, textless, is_shell, is_rendered, ignores_robots, readers"
)
_VALUES = ":" + _COLUMNS.replace(", ", ", :")


@dataclass
class Page:
    """A known address, with the outcome of its last fetch."""

    id: int
    url: str
    outcome: str | None
    detail: str
    status: int | None
    etag: str | None
    last_modified: str | None
    listed_date: int | None
    content: int | None
    target: int | None
    round: int
    checked: float | None
    failing_since: float | None
    exceeded: str  # the key in spider.cnf of a limit that cut or refused it
    # Of the stored version, if there is one:
    digest: str | None
    reader: int | None
    shape: str | None
    type: str | None
    fingerprint: str | None
    gist: bytes | None
    canonical: int | None
    is_shell: bool | None
    is_rendered: bool | None
    ignores_robots: bool | None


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
        """Return the id of an address, adding a page for it if it is new."""
        if known := self._ids.get(url):
            return known
        if len(self._ids) >= KNOWN_IDS:
            self._ids.clear()
        found: int | None = self.db.value("SELECT id FROM pages WHERE url = ?", [url])
        if found is None:
            statement = "INSERT INTO pages (url, host) VALUES (?, ?)"
            found = self.db.execute(statement, [url, urls.host_of(url)]).lastrowid or 0
        self._ids[url] = found
        return found

    def url_of(self, page: int) -> str:
        return str(self.db.value("SELECT url FROM pages WHERE id = ?", [page]))

    def get(self, page: int) -> Page:
        row = self.db.execute(
            """
            SELECT p.id, url, outcome, detail, status, etag, last_modified, listed_date, content,
                target, round, checked, failing_since, exceeded, digest, reader, shape, type,
                fingerprint, gist, canonical, is_shell, is_rendered, ignores_robots
            FROM pages p LEFT JOIN contents c ON c.id = p.content WHERE p.id = ?
            """,
            [page],
        ).fetchone()
        return Page(*row)

    def accepted(self, page: int) -> Page:
        """Return the page with its indexed version, an older one while its host is held."""
        found = self.get(page)
        if content := self.db.value("SELECT content FROM documents WHERE page = ?", [page]):
            found.content, found.target = content, None
        return found

    def is_given(self, page: int) -> bool:
        return bool(self.db.value("SELECT etag = ? FROM pages WHERE id = ?", [GIVEN_ETAG, page]))

    def save(self, page: Page) -> None:
        self.db.execute(
            """
            UPDATE pages SET outcome = :outcome, detail = :detail, status = :status, etag = :etag,
                last_modified = :last_modified, listed_date = :listed_date, content = :content,
                target = :target, round = :round, checked = :checked,
                failing_since = :failing_since, exceeded = :exceeded
            WHERE id = :id
            """,
            vars(page),
        )

    def add_version(self, page: Page, version: Version) -> None:
        """Store a new version, and make it the page's latest. `page` is left unsaved."""
        values = self._values_of(version)
        page.content = self.db.execute(
            f"INSERT INTO contents (page, fetched, {_COLUMNS}) VALUES (:page, :fetched, {_VALUES})",
            values | {"page": page.id, "fetched": time.time()},
        ).lastrowid
        page.shape, page.gist, page.canonical = version.shape, version.gist, values["canonical"]
        page.fingerprint = version.fingerprint
        self._add_body(page.content, version)

    def replace_version(self, content: int, version: Version) -> None:
        """Replace a stored version with a new extraction of the same original."""
        readers = self.db.value("SELECT readers FROM contents WHERE id = ?", [content])
        self.db.execute(
            f"UPDATE contents SET ({_COLUMNS}) = ({_VALUES}) WHERE id = :id",
            self._values_of(version) | {"id": content},
        )
        self._outdate_documents(content)
        # A row has the links of the crawled page whose place it took: see `pushes.accept`.
        links = () if version.type == RECORD_TYPE else ("links",)
        for table in ("bodies", "sketches", "dead_anchors", "anchors_checked", *links):
            self.db.execute(f"DELETE FROM {table} WHERE content = ?", [content])
        self._add_body(content, version)
        self._outdate_documents(content)
        self.db.note_changes()
        if version.readers == readers:  # after a restore, the page may have later ones
            return
        query = (
            "SELECT p.id, c.protection FROM contents c JOIN pages p ON p.id = c.page "
            "WHERE c.id = ? AND p.content = c.id AND c.readers != ''"
        )
        for page, stored in self.db.execute(query, [content]).fetchall():
            protections.note_reading(self.db, page, protection_in(stored))

    def _outdate_documents(self, content: int) -> None:
        """Make the next publish reindex this version, and the pages that its links describe."""
        self.db.execute(
            """
            UPDATE documents SET relinked = ?2 WHERE content = ?1 OR page IN (
                SELECT coalesce(a.document, l.target) FROM links l
                LEFT JOIN aliases a ON a.page = l.target WHERE l.content = ?1 AND l.texts != ''
            )
            """,
            [content, time.time()],
        )

    def _values_of(self, version: Version) -> dict[str, Any]:
        canonical = self.id_of(version.canonical) if version.canonical else None
        return vars(version) | {"canonical": canonical}

    def _add_body(self, content: int | None, version: Version) -> None:
        body = [content, version.ids, version.document, version.original, version.headers]
        self.db.execute("INSERT INTO bodies VALUES (?, ?, ?, ?, ?)", body)
        self.db.execute("INSERT INTO sketches VALUES (?, ?)", [content, version.sketch])
        known = self._ids.get
        # One statement for many rows takes half the time of `executemany`.
        for at in range(0, len(version.links), LINKS_AT_ONCE):
            values: list[object] = []
            for link in (some := version.links[at : at + LINKS_AT_ONCE]):
                values += (content, known(link[0]) or self.id_of(link[0]))
                values += link[1:]
            rows = ", ".join(["(?, ?, ?, ?, ?, ?, ?, ?, ?)"] * len(some))
            self.db.execute(f"INSERT OR IGNORE INTO links VALUES {rows}", values)

    def shown_links(self, content: int | None) -> list[str]:
        """Return the addresses that a version links to from outside its menus."""
        rows = self.db.execute(
            "SELECT url FROM links l JOIN pages p ON p.id = l.target "
            "WHERE l.content = ? AND (texts != '' OR menu_text = '')",
            [content],
        )
        return [row[0] for row in rows]

    def referrers(self, page: int, most: int = 100) -> list[sqlite3.Row]:
        """Return (address, is a sitemap) for the first pages that link to this one."""
        return self.db.execute(
            "SELECT url, unfit = 'sitemap' FROM links l JOIN contents c ON c.id = l.content "
            "JOIN pages p ON p.id = c.page WHERE l.target = ? AND l.follow LIMIT ?",
            [page, most],
        ).fetchall()

    def is_copy(self, page: Page) -> bool:
        """Return True if an earlier page has the very same text."""
        query = (
            "SELECT 1 FROM (SELECT fingerprint FROM contents WHERE shape = ? AND page < ? "
            "LIMIT 50) WHERE fingerprint = ?"
        )
        return bool(self.db.value(query, [page.shape, page.id, page.fingerprint]))

    def says_nothing_new(self, page: Page) -> bool:
        """Return True if an earlier page of the same host has the same words."""
        found = self.db.value(
            """
            SELECT 1 FROM contents c CROSS JOIN pages p ON p.id = c.page AND p.content = c.id
            WHERE c.shape = ? AND c.page < ? AND p.host = ? LIMIT 1
            """,
            [page.shape, page.id, urls.host_of(page.url)],
        )
        return bool(found)


def give_up_on_failing(db: CrawlDb, host: str) -> None:
    """Drop the stored versions of a host's failing pages, without waiting for KeepFailingDays."""
    db.execute(
        "UPDATE pages SET content = NULL, etag = NULL, last_modified = NULL "
        "WHERE host = ? AND failing_since IS NOT NULL",
        [host],
    )
