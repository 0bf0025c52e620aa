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
    def __init__(self, folder: IndexFolder) -> None:
        self.connection: sqlite3.Connection | None = None
        try:
            if os.path.exists(folder.overlay_db):
                self.connection = versions.open_published(folder.overlay_db, versions.OVERLAY)
            self.removals: list[tuple[str, bool, float]] = self._rows(_REMOVALS)
            self.bonuses: dict[str, int] = dict(self._rows("SELECT url, bonus FROM bonuses"))
        except sqlite3.DatabaseError as error:
            # Going on without it would show pages that were removed.
            raise IndexUnavailable(
                f"cannot read {folder.overlay_db} ({error}); `status` makes it anew"
            ) from None

    def close(self) -> None:
        if self.connection:
            self.connection.close()

    def _rows(self, query: str, *parameters: object) -> list[Any]:
        return self.connection.execute(query, parameters).fetchall() if self.connection else []

    def pinned(self, key: str) -> list[str]:
        return [
            url for (url,) in self._rows("SELECT url FROM pins WHERE key = ? ORDER BY rowid", key)
        ]

    def commercials(self, keys: Iterable[str]) -> list[tuple[str, float]]:
        """(HTML, price) for each that one of these words calls up."""
        query = "SELECT html, price FROM commercials WHERE key IN (SELECT value FROM json_each(?))"
        return self._rows(query, json.dumps(list(keys))) if self.connection else []
