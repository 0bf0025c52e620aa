"""Stores the frontier: a queue for each origin of the pages that wait to be fetched."""

import sqlite3
from collections import Counter, defaultdict, deque
from dataclasses import dataclass
from itertools import starmap
from operator import attrgetter
from typing import Literal

from searchkit.core.links import Link, unpack_links
from searchkit.store import links, maintenance
from searchkit.store.database import CrawlDb, as_json
from searchkit.store.pages import Page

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
_ROW, _KEY = attrgetter(*_FIELDS), attrgetter("page", "source")
# A page is queued once a round, unless a better route to it turns up.
_OFFER = f"""
    INSERT INTO claims ({", ".join(_FIELDS)}) VALUES ({", ".join("?" * len(_FIELDS))})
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
        return self.db.execute(_OFFER, _ROW(entry)).rowcount > 0

    def offer_all(self, entries: list[FrontierEntry]) -> int:
        """Return how many were stored."""
        return self.db.connection.executemany(_OFFER, map(_ROW, entries)).rowcount

    def take(self, queue: str, most: int = 1) -> list[FrontierEntry]:
        """Take and return the queue's entries that are nearest to a start point."""
        rows = self.db.execute(
            f"SELECT {', '.join(_FIELDS)} FROM claims INDEXED BY frontier "
            f"WHERE queue = ? AND state = 'queued' AND {self._ours} ORDER BY depth, page LIMIT ?",
            [queue, most],
        )
        entries = list(starmap(FrontierEntry, rows))
        statement = "UPDATE claims SET state = 'taken' WHERE page = ? AND source = ?"
        self.db.connection.executemany(statement, map(_KEY, entries))
        return entries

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

    def open_links(self, page: Page, entry: FrontierEntry, depth: int) -> list[tuple[str, Link]]:
        """Return the links of a page that could give the source a new or better entry."""
        targets, packed = links.packed_of(self.db, page.content)
        bindings = {
            "targets": as_json(sorted(links.targets_in(targets))),
            "path": page.url.partition("?")[0] + "?",
            "depth": depth,
        }
        rows = self.db.execute(
            """
            SELECT p.id, p.url FROM json_each(:targets) l
            LEFT JOIN claims c ON c.page = l.value AND c.source = :source AND c.round = :round
            CROSS JOIN pages p ON p.id = l.value
            WHERE (
                c.page IS NULL OR c.depth > :depth AND c.state != 'refused'
                OR c.reason IN ('barren', 'depth', 'outside_link', 'bad_redirect', 'parameter')
            ) AND (c.reason IS NOT 'parameter' OR substr(p.url, 1, length(:path)) != :path)
            """,
            bindings | {"source": entry.source, "round": entry.round},
        )
        addresses = dict(rows)
        found = unpack_links(targets, packed, addresses) if addresses else {}
        return [(url, found[target]) for target, url in addresses.items() if found[target].follow]

    def note_listings(self, sitemap: int, entry: FrontierEntry) -> None:
        """Give the entries of a sitemap's pages the dates and the translations that it lists."""
        self.db.connection.executemany(
            "UPDATE claims SET listed_date = coalesce(?, listed_date), "
            "alternates = coalesce(nullif(?, ''), alternates) "
            "WHERE page = ? AND source = ? AND round = ?",
            (
                (link.listed_date, link.entry, page, entry.source, entry.round)
                for page, link in links.of(self.db, sitemap).items()
                if link.listed_date is not None or link.entry
            ),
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


class PushFrontier(Frontier):
    """The entries of one push. They are never stored, so no other push or crawl can take them."""

    def __init__(self, db: CrawlDb) -> None:
        super().__init__(db, [])
        self.entries: dict[int, FrontierEntry] = {}  # by page
        self._queues: defaultdict[str, deque[FrontierEntry]] = defaultdict(deque)

    def offer(self, entry: FrontierEntry) -> bool:
        if (known := self.entries.get(entry.page)) and known.state != "refused":
            return False
        self.entries[entry.page] = entry
        if entry.state == "queued":
            maintenance.spare_address(self.db, entry.page)
        self.set_state(entry, entry.state)
        return True

    def take(self, queue: str, most: int = 1) -> list[FrontierEntry]:
        return [self._queues[queue].popleft()] if self._queues[queue] else []

    def set_state(self, entry: FrontierEntry, state: str) -> None:
        entry.state = state
        if state == "queued":
            self._queues[entry.queue].append(entry)

    def finish(self, entry: FrontierEntry) -> None:
        entry.state = "done"

    def refuse(self, entry: FrontierEntry, reason: str, detail: str) -> None:
        entry.state, entry.reason, entry.detail = "refused", reason, detail

    def requeue(self, page: int, like: FrontierEntry) -> bool:
        super().requeue(page, like)
        if is_done := page in self.entries and self.entries[page].state == "done":
            self.set_state(self.entries[page], "queued")
        return is_done
