"""Reads overlay.db: what the operator has changed, applied to any generation at search time."""

from __future__ import annotations

import json
import os
import sqlite3
from collections.abc import Iterable, Iterator, Mapping, Sequence

from searchkit.errors import IndexUnavailable
from searchkit.index.conditions import AllOf, AnyOf, At, Condition, Keyword, Under
from searchkit.layout import IndexFolder
from searchkit.lazy import Any
from searchkit.storage import databases, formats
from searchkit.text.file_types import RECORD_TYPE

# A removal of this, and then a prefix, hides the rows there: they had a column that is withheld.
ROWS_UNDER = "rows under "


class Removal:
    def __init__(self, url: str, is_prefix: bool, serial: int = 0) -> None:
        self.url, self.is_prefix, self.serial = url, is_prefix, serial


def covered_by(removals: Sequence[Removal]) -> Condition:
    """Return the condition that one of these removals covers a document's own address."""
    covering: list[Condition] = [At(own.url for own in removals if not own.is_prefix)]
    for prefix in (own.url for own in removals if own.is_prefix):
        if prefix.startswith(ROWS_UNDER):
            rows = Keyword("filetype", [RECORD_TYPE])
            covering.append(AllOf([Under(prefix.removeprefix(ROWS_UNDER)), rows]))
        else:
            covering.append(Under(prefix))
    return AnyOf(covering)


def _removals_in(connection: sqlite3.Connection, erased: int) -> Iterator[tuple[str, bool]]:
    """Yield the removals that still hide something, each with whether it is of a prefix.

    Removals are numbered, and a publication records the last one whose pages had been erased from
    crawl.db before it was made. So no clock decides what came first.
    """
    for url, prefix, _, blocked, *serial in connection.execute("SELECT * FROM removals"):
        # A block also hides what a running crawl had already asked for.
        if blocked or max(serial, default=0) > erased:
            yield url, prefix


class Overlay:
    """The operator's removals, bonuses, pins, commercials and verdicts, and the latest protections.

    On OpenSearch each publisher has its own overlay, and a search obeys them all.
    """

    def __init__(
        self,
        by_publisher: dict[str, sqlite3.Connection],
        summaries: Mapping[str, Mapping[str, Any]],
    ) -> None:
        """Each publisher's summary tells which removals and protections its pages have already."""
        self.connections = list(by_publisher.values())
        # (publisher, address, whether it is a prefix)
        self.removals: list[tuple[str, str, bool]] = [
            (publisher, *removal)
            for publisher, connection in by_publisher.items()
            for removal in _removals_in(connection, summaries.get(publisher, {}).get("erased", 0))
        ]
        self.protections: dict[str, list[str]] = {}  # by address
        for publisher, connection in by_publisher.items():
            if connection.execute("PRAGMA user_version").fetchone()[0] > 2:
                taken_in = summaries.get(publisher, {}).get("protected", 0)
                query = "SELECT url, protection FROM protections WHERE serial > ?"
                for url, protection in connection.execute(query, [taken_in]):
                    self.protections.setdefault(url, []).append(protection)
        self.bonuses: dict[tuple[str, str], int] = {
            (publisher, url): bonus
            for publisher, connection in by_publisher.items()
            for url, bonus in connection.execute("SELECT url, bonus FROM bonuses")
        }

    @classmethod
    def of(cls, folder: IndexFolder, summary: Mapping[str, Any]) -> Overlay:
        if not os.path.exists(folder.overlay_db):
            return cls({}, {})
        try:
            connection = databases.open_published(folder.overlay_db, formats.OVERLAY)
            return cls({"": connection}, {"": summary})
        except databases.DAMAGE as error:
            # Going on without it would show pages that were removed.
            raise IndexUnavailable(
                f"cannot read {folder.overlay_db} ({error})", "`status` makes it anew"
            ) from None

    def close(self) -> None:
        for connection in self.connections:
            connection.close()

    def _rows(self, query: str, *parameters: object) -> list[Any]:
        return [
            row for connection in self.connections for row in connection.execute(query, parameters)
        ]

    def verdicts(self) -> dict[str, str]:
        """Return what the operator said of each proposal. Format 1 does not hold that."""
        return {
            url: verdict
            for connection in self.connections
            if connection.execute("PRAGMA user_version").fetchone()[0] > 1
            for url, verdict in connection.execute("SELECT url, verdict FROM verdicts")
        }

    def pins(self) -> list[tuple[str, str, bool, str, str]]:
        """Return each pin's key and address, `contains`, title and text. Exact ones come first."""
        rows = self._rows("SELECT * FROM pins ORDER BY rowid")
        pins = [(key, url, *(rest or (False, "", ""))) for key, _, url, *rest in rows]
        return sorted(pins, key=lambda pin: pin[2])

    def synonyms(self) -> list[list[str]]:
        return [
            words.split("\n")
            for connection in self.connections
            if connection.execute("PRAGMA user_version").fetchone()[0] > 2
            for (words,) in connection.execute("SELECT words FROM synonyms")
        ]

    def commercials(self, keys: Iterable[str]) -> list[tuple[str, float]]:
        """Return the HTML and the price of each commercial that has one of these keys."""
        query = "SELECT html, price FROM commercials WHERE key IN (SELECT value FROM json_each(?))"
        return self._rows(query, json.dumps(list(keys)))
