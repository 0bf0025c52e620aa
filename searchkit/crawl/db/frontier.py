"""Stores the frontier: a queue for each origin of the pages that wait to be fetched."""

import sqlite3
from collections import Counter
from dataclasses import dataclass
from typing import Literal

from searchkit.crawl.db.database import COVERS, CrawlDb
from searchkit.crawl.db.pages import Page

START, PAGE, SITEMAP = "start", "page", "sitemap"


@dataclass
class FrontierEntry:
    """One source's record of one page: how it was reached, and what may be done with it.

    It is a row of the table `claims`, whose columns `schema.py` describes.
    """

    page: int
    source: int
    round: int
    queue: str
    role: str = PAGE
    state: str = "queued"
    depth: int = 0
    parent: int | None = None
    hops: int = 0
    barren: bool = False
    listed_date: int | None = None
    alternates: str = ""  # the translations that a sitemap gives its page, as JSON
    indexable: bool = True
    follow: bool = True
    docsets: str = ""
    reason: str = ""
    detail: str = ""


_FIELDS = tuple(FrontierEntry.__dataclass_fields__)
# A page is queued once a round, unless a better route to it turns up.
_OFFER = f"""
    INSERT INTO claims ({", ".join(_FIELDS)}) VALUES ({", ".join(":" + name for name in _FIELDS)})
    ON CONFLICT DO UPDATE SET {", ".join(f"{name} = excluded.{name}" for name in _FIELDS[2:])}
    WHERE round < excluded.round OR excluded.state = 'queued' AND (
        state = 'refused' OR depth > excluded.depth OR excluded.role = 'start' AND role = 'page'
    )
"""


class Frontier:
    """The frontier entries of the sources that are being crawled."""

    def __init__(self, db: CrawlDb, source_ids: list[int]) -> None:
        self.db = db
        self._ours = f"source IN ({', '.join(map(str, source_ids))})"

    def resume(self) -> Counter[str]:
        """Requeue the entries that a stopped crawl had taken, and return each queue's length."""
        self.db.execute(
            f"UPDATE claims SET state = 'queued' WHERE state = 'taken' AND {self._ours}"
        )
        query = f"SELECT queue, count(*) FROM claims WHERE state = 'queued' AND {self._ours}"
        return Counter(dict(map(tuple, self.db.execute(query + " GROUP BY queue"))))

    def offer(self, entry: FrontierEntry) -> bool:
        """Store an entry if it is new in this round or a better route, and return True if so."""
        return self.db.execute(_OFFER, vars(entry)).rowcount > 0

    def take(self, queue: str) -> FrontierEntry | None:
        """Take and return the queue's entry that is nearest to a start point."""
        row = self.db.row(
            f"SELECT {', '.join(_FIELDS)} FROM claims INDEXED BY frontier "
            f"WHERE queue = ? AND state = 'queued' AND {self._ours} ORDER BY depth, page LIMIT 1",
            [queue],
        )
        if row is None:
            return None
        entry = FrontierEntry(**row)
        self.set_state(entry, "taken")
        return entry

    def set_state(self, entry: FrontierEntry, state: str) -> None:
        statement = "UPDATE claims SET state = ? WHERE page = ? AND source = ?"
        self.db.execute(statement, [state, entry.page, entry.source])

    def make_sitemap(self, entry: FrontierEntry) -> None:
        entry.role, entry.indexable = SITEMAP, False
        statement = "UPDATE claims SET role = ?, indexable = 0 WHERE page = ? AND source = ?"
        self.db.execute(statement, [SITEMAP, entry.page, entry.source])

    def finish(self, entry: FrontierEntry) -> None:
        """Set an entry to done, unless a better route requeued it during the fetch."""
        self.db.execute(
            "UPDATE claims SET state = 'done' WHERE page = ? AND source = ? AND state = 'taken'",
            [entry.page, entry.source],
        )

    def refuse(self, entry: FrontierEntry, reason: str, detail: str) -> None:
        self.db.execute(
            "UPDATE claims SET state = 'refused', reason = ?, detail = ? "
            "WHERE page = ? AND source = ?",
            [reason, detail, entry.page, entry.source],
        )

    def is_blocked(self, entry: FrontierEntry) -> bool:
        query = (
            f"SELECT 1 FROM removals r CROSS JOIN pages p WHERE p.id = ? AND r.blocked AND {COVERS}"
        )
        return bool(self.db.value(query, [entry.page]))

    def revive(self, reason: Literal["barren", "parameter"], like: FrontierEntry) -> int:
        """Requeue the entries of a queue that were refused so, and return how many there were."""
        index = "trapped" if reason == "barren" else "idle"
        return self.db.execute(
            f"UPDATE claims INDEXED BY {index} SET state = 'queued', reason = '', detail = '' "
            f"WHERE queue = ? AND reason = '{reason}' AND source = ? AND round = ?",
            [like.queue, like.source, like.round],
        ).rowcount

    def requeue(self, page: int, like: FrontierEntry) -> bool:
        """Have a page fetched again in this round. Return False if it is not this source's."""
        self.db.execute("UPDATE pages SET round = 0 WHERE id = ?", [page])
        statement = (
            "UPDATE claims SET state = 'queued' WHERE page = ? AND source = ? AND state = 'done'"
        )
        return self.db.execute(statement, [page, like.source]).rowcount > 0

    def has(self, url: str, like: FrontierEntry) -> bool:
        """Return True if the round of this entry has fetched the address, or will."""
        return bool(self._reached("url = :url", url, like))

    def is_first_at_path(self, url: str, like: FrontierEntry) -> bool:
        """Return True if the round has reached this path with no other query."""
        where = "url = :url OR url >= :url || '?' AND url < :url || '@'"
        return self._reached(where, url.partition("?")[0], like) < 2

    def _reached(self, where: str, url: str, like: FrontierEntry) -> int:
        query = (
            f"SELECT 1 FROM pages p CROSS JOIN claims c ON c.page = p.id WHERE ({where}) "
            "AND source = :source AND c.round = :round AND state != 'refused' LIMIT 2"
        )
        values = {"url": url, "source": like.source, "round": like.round}
        return len(self.db.execute(query, values).fetchall())

    def open_links(self, page: Page, entry: FrontierEntry, depth: int) -> list[sqlite3.Row]:
        """Return the links of a page that could give the source a new or better entry."""
        bindings = {
            "content": page.content,
            "path": page.url.partition("?")[0] + "?",
            "depth": depth,
        }
        return self.db.execute(
            """
            SELECT p.url, l.listed_date, l.menu_text, l.texts FROM links l
            LEFT JOIN claims c ON c.page = l.target AND c.source = :source AND c.round = :round
            CROSS JOIN pages p ON p.id = l.target
            WHERE l.content = :content AND l.follow AND (
                c.page IS NULL OR c.reason IN ('barren', 'depth', 'outside_link', 'bad_redirect')
                OR c.depth > :depth AND c.state != 'refused'
                OR c.reason = 'parameter' AND substr(p.url, 1, length(:path)) != :path
            )
            """,
            bindings | {"source": entry.source, "round": entry.round},
        ).fetchall()

    def note_listed_dates(self, sitemap: int, entry: FrontierEntry) -> None:
        """Copy a sitemap's dates to the entries of pages that a link reached first."""
        self.db.execute(
            "UPDATE claims SET listed_date = l.listed_date FROM links l WHERE l.content = ? "
            "AND page = l.target AND source = ? AND round = ? AND l.listed_date IS NOT NULL",
            [sitemap, entry.source, entry.round],
        )

    def note_alternates(self, sitemap: int, entry: FrontierEntry) -> None:
        """Give the entries of a sitemap's pages the translations that it lists."""
        self.db.execute(
            "UPDATE claims SET alternates = l.entry FROM links l WHERE l.content = ? "
            "AND page = l.target AND source = ? AND round = ? AND l.entry != ''",
            [sitemap, entry.source, entry.round],
        )

    def first_sitemaps(self) -> list[str]:
        """Return the sitemaps that no other sitemap named."""
        rows = self.db.execute(
            "SELECT url FROM claims JOIN pages ON id = page "
            "WHERE role = 'sitemap' AND parent IS NULL"
        )
        return [row[0] for row in rows]

    def fetched_so_far(self) -> list[sqlite3.Row]:
        """Return (source, queue, count) for the pages that the current rounds have fetched."""
        return self.db.execute(
            "SELECT source, queue, count(*) FROM claims c JOIN sources s ON s.id = c.source "
            f"WHERE c.round = s.round AND state = 'done' AND role != 'sitemap' AND {self._ours} "
            "GROUP BY source, queue"
        ).fetchall()
