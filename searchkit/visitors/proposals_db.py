"""Reads and writes visitors.db, which holds the proposed sites, and tells what verdicts cover."""

from __future__ import annotations

import hmac
import os
import sqlite3
import stat
import time
from collections.abc import Mapping

from searchkit.errors import RequestError
from searchkit.layout import IndexFolder
from searchkit.storage import databases, formats
from searchkit.visitors import web_folder

UNCONFIRMED, CONFIRMED, REJECTED = "unconfirmed", "confirmed", "rejected"
HOUR = 3_600
MOST_PROPOSALS = 10_000
LONGEST_WAIT = 5
_TABLES = """
    CREATE TABLE proposals (url TEXT PRIMARY KEY, time REAL NOT NULL);
    -- For the hourly limit. A visitor is a keyed hash, kept for that hour only.
    CREATE TABLE proposers (visitor TEXT NOT NULL, time REAL NOT NULL);
    CREATE TABLE secret (value BLOB NOT NULL);
    INSERT INTO secret VALUES (randomblob(32))
"""
_SCHEMA = formats.Schema("visitors", formats.VISITORS, _TABLES)


def path_of(folder: IndexFolder) -> str:
    return os.path.join(folder.web, "visitors.db")


def _connect(folder: IndexFolder, create: bool) -> sqlite3.Connection | None:
    """Open visitors.db, or return None if it is missing and `create` is false.

    It is not in WAL mode, whose side files would belong to whichever user came first.
    """
    path = path_of(folder)
    if not os.path.lexists(path):
        if not create:
            return None
        web_folder.make(folder)
        databases.create_empty(path, web_folder.file_mode(path))
    if not stat.S_ISREG(os.lstat(path).st_mode):
        raise PermissionError(13, "It is not a plain file", path)
    connection = sqlite3.connect(path, timeout=LONGEST_WAIT, isolation_level=None)
    connection.execute("PRAGMA trusted_schema = OFF")
    connection.execute("PRAGMA secure_delete = ON")
    if formats.check_version(connection, path, formats.VISITORS) < formats.VISITORS:
        formats.prepare(connection, path, _SCHEMA)
    return connection


class Visitors:
    """An open visitors.db. Without `create`, a missing file reads as empty."""

    def __init__(self, folder: IndexFolder, create: bool = False) -> None:
        self.connection = _connect(folder, create)

    def __enter__(self) -> Visitors:
        return self

    def __exit__(self, *_: object) -> None:
        if self.connection:
            self.connection.close()

    def proposals(self) -> dict[str, float]:
        """Return the time of each waiting proposal by its URL, the oldest first."""
        statement = "SELECT CAST(url AS TEXT), CAST(time AS REAL) FROM proposals ORDER BY time"
        return dict(self.connection.execute(statement)) if self.connection else {}

    def propose(self, url: str, visitor: str, per_hour: int) -> None:
        """Store a proposal, or raise RequestError if the visitor or the queue is at its limit."""
        connection, now = self.connection, time.time()
        assert connection, "opened without `create`"
        connection.execute("BEGIN IMMEDIATE")
        with connection:
            (secret,) = connection.execute("SELECT value FROM secret").fetchone()
            visitor_hash = hmac.new(secret, visitor.encode(), "sha256").hexdigest()[:16]
            self.forget_old_proposers()
            made, waiting = connection.execute(
                "SELECT count(*), (SELECT count(*) FROM proposals) "
                "FROM proposers WHERE visitor = ?",
                [visitor_hash],
            ).fetchone()
            if made >= per_hour:
                limit = f"The limit is {per_hour} proposals an hour (ProposalsPerHour)."
                raise RequestError(limit, code="limit", status=429, unit="proposals")
            if waiting >= MOST_PROPOSALS:
                raise RequestError(
                    "Too many proposals are waiting. Try again later.",
                    code="limit",
                    status=429,
                    unit="proposals",
                )
            connection.execute("INSERT INTO proposers VALUES (?, ?)", [visitor_hash, now])
            connection.execute("INSERT OR IGNORE INTO proposals VALUES (?, ?)", [url, now])

    def restore(self, proposals: dict[str, float]) -> None:
        """Put proposals back with the times given. No limit applies."""
        assert self.connection, "opened without `create`"
        self.connection.executemany(
            "INSERT OR IGNORE INTO proposals VALUES (?, ?)", proposals.items()
        )

    def withdraw(self, urls: list[str]) -> None:
        if self.connection:
            self.connection.executemany("DELETE FROM proposals WHERE url = ?", zip(urls))

    def forget_old_proposers(self) -> None:
        """Delete the records of who proposed that the hourly limit no longer needs."""
        if self.connection:
            statement = "DELETE FROM proposers WHERE abs(time - ?) > ?"
            self.connection.execute(statement, [time.time(), HOUR])


def place_of(url: str) -> str:
    """Return an address without its scheme and `www.`, so that its variants compare equal."""
    return url.partition("://")[2].removeprefix("www.")


def site_of(url: str) -> str:
    """Return the host and folder that a crawl from this address would cover."""
    return place_of(url).partition("?")[0].rpartition("/")[0] + "/"


class Verdicts:
    """The operator's verdicts, looked up by address.

    A verdict on the address itself decides, or else that on the innermost site around it. If that
    site has both, the confirmation wins.
    """

    def __init__(self, by_url: Mapping[str, str]) -> None:
        self._by_url = by_url
        self._by_site = {site_of(url): REJECTED for url in by_url}
        self._by_site |= {site_of(url): CONFIRMED for url in by_url if by_url[url] == CONFIRMED}

    def rejects(self, url: str) -> bool:
        if url in self._by_url:
            return self._by_url[url] == REJECTED
        # /shop, with no slash, is how people write the folder /shop/.
        site = place_of(url).partition("?")[0].rstrip("/") if self._by_site else ""
        while site and site + "/" not in self._by_site:
            site = site.rpartition("/")[0]
        return self._by_site.get(site + "/") == REJECTED
