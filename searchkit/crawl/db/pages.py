"""Addresses, what fetching them gave, and each version's text and links."""

import time
from collections.abc import Iterable
from dataclasses import dataclass, field

from searchkit import urls
from searchkit.crawl.db.database import CrawlDb

KNOWN_IDS = 50_000

# target, follow, texts, menu text, fragments, date listed in a sitemap
LinkRow = tuple[str, bool, str, str, str, int | None]


@dataclass
class Page:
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
    # Of the stored version, if there is one:
    digest: str | None
    reader: int | None
    shape: str | None
    type: str | None


@dataclass
class Version:
    """One version of a page, ready to be stored."""

    reader: int
    digest: str
    type: str
    size: int
    fingerprint: str = ""
    shape: str = ""
    length: int = 0
    title: str = ""
    language: str = ""
    modified: int | None = None
    unfit: str = ""
    canonical: str | None = None
    ids: str | None = None  # a line each; None where a link's #fragment cannot be checked
    document: bytes | None = None
    original: bytes | None = None
    links: list[LinkRow] = field(default_factory=list)


class Pages:
    def __init__(self, db: CrawlDb) -> None:
        self.db = db
        self._ids: dict[str, int] = {}
        self._data_version = 0

    def begin(self) -> None:
        """Opens a transaction. Another writer may have dropped pages since the last one."""
        if not self.db.connection.in_transaction:
            self.db.begin()
            version = self.db.value("PRAGMA data_version")
            if version != self._data_version:
                self._data_version, self._ids = version, {}

    def id_of(self, url: str) -> int:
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
                target, round, checked, failing_since, digest, reader, shape, type
            FROM pages p LEFT JOIN contents c ON c.id = p.content WHERE p.id = ?
            """,
            [page],
        ).fetchone()
        return Page(*row)

    def accepted(self, page: int) -> Page:
        """As the index knows it, which is an older version while its host is held."""
        found = self.get(page)
        if content := self.db.value("SELECT content FROM documents WHERE page = ?", [page]):
            found.content, found.target = content, None
        return found

    def save(self, page: Page) -> None:
        self.db.execute(
            """
            UPDATE pages SET outcome = :outcome, detail = :detail, status = :status, etag = :etag,
                last_modified = :last_modified, listed_date = :listed_date, content = :content,
                target = :target, round = :round, checked = :checked, failing_since = :failing_since
            WHERE id = :id
            """,
            vars(page),
        )

    def add_content(self, page: Page, content: Version) -> None:
        canonical = self.id_of(content.canonical) if content.canonical else None
        page.content = self.db.execute(
            """
            INSERT INTO contents (page, reader, digest, fingerprint, shape, type, size, length,
                title, language, modified, unfit, canonical, fetched)
            VALUES (:page, :reader, :digest, :fingerprint, :shape, :type, :size, :length,
                :title, :language, :modified, :unfit, :canonical, :fetched)
            """,
            vars(content) | {"page": page.id, "canonical": canonical, "fetched": time.time()},
        ).lastrowid
        page.shape = content.shape
        bodies = [page.content, content.ids, content.document, content.original]
        self.db.execute("INSERT INTO bodies VALUES (?, ?, ?, ?)", bodies)
        self._add_links(page, content.links)

    def _add_links(self, page: Page, links: Iterable[LinkRow]) -> None:
        rows = [(page.content, self.id_of(link[0]), *link[1:]) for link in links]
        statement = "INSERT OR IGNORE INTO links VALUES (?, ?, ?, ?, ?, ?, ?)"
        self.db.connection.executemany(statement, rows)

    def says_nothing_new(self, page: Page) -> bool:
        """Whether a page of the same host that was met earlier has the same words."""
        found = self.db.value(
            """
            SELECT 1 FROM contents c CROSS JOIN pages p ON p.id = c.page AND p.content = c.id
            WHERE c.shape = ? AND c.page < ? AND p.host = ? LIMIT 1
            """,
            [page.shape, page.id, urls.host_of(page.url)],
        )
        return bool(found)


def give_up_on_failing(db: CrawlDb, host: str) -> None:
    db.execute(
        "UPDATE pages SET content = NULL, etag = NULL, last_modified = NULL "
        "WHERE host = ? AND failing_since IS NOT NULL",
        [host],
    )
