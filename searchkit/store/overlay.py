"""Reads overlay.db: what the operator has changed, applied to any generation at search time."""

from __future__ import annotations

import json
import os
import sqlite3

from searchkit.errors import IndexUnavailable
from searchkit.layout import IndexFolder
from searchkit.store import versions

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable
    from typing import Any

# A block also hides what a running crawl had already asked for.
_REMOVALS = "SELECT url, prefix, iif(blocked, 1e18, time) FROM removals"


class Overlay:
    """On OpenSearch each publisher has its own, and a search obeys them all."""

    def __init__(self, by_publisher: dict[str, sqlite3.Connection]) -> None:
        self.connections = list(by_publisher.values())
        # (publisher, address, whether it is a prefix, time)
        self.removals: list[tuple[str, str, bool, float]] = [
            (publisher, url, prefix, time)
            for publisher, connection in by_publisher.items()
            for url, prefix, time in connection.execute(_REMOVALS)
        ]
        self.bonuses: dict[tuple[str, str], int] = {
            (publisher, url): bonus
            for publisher, connection in by_publisher.items()
            for url, bonus in connection.execute("SELECT url, bonus FROM bonuses")
        }

    @classmethod
    def of(cls, folder: IndexFolder) -> Overlay:
        if not os.path.exists(folder.overlay_db):
            return cls({})
        try:
            return cls({"": versions.open_published(folder.overlay_db, versions.OVERLAY)})
        except sqlite3.DatabaseError as error:
            # Going on without it would show pages that were removed.
            raise IndexUnavailable(
                f"cannot read {folder.overlay_db} ({error}); `status` makes it anew"
            ) from None

    def close(self) -> None:
        for connection in self.connections:
            connection.close()

    def _rows(self, query: str, *parameters: object) -> list[Any]:
        return [row for each in self.connections for row in each.execute(query, parameters)]

    def pinned(self, key: str) -> list[str]:
        return [
            url for (url,) in self._rows("SELECT url FROM pins WHERE key = ? ORDER BY rowid", key)
        ]

    def commercials(self, keys: Iterable[str]) -> list[tuple[str, float]]:
        """(HTML, price) for each that one of these words calls up."""
        query = "SELECT html, price FROM commercials WHERE key IN (SELECT value FROM json_each(?))"
        return self._rows(query, json.dumps(list(keys)))
