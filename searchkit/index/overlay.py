"""Reads overlay.db: what the operator has changed, applied to any generation at search time."""

from __future__ import annotations

import os
import sqlite3
from collections.abc import Collection, Mapping, Sequence

from searchkit.errors import IndexUnavailable
from searchkit.index.conditions import AllOf, AnyOf, At, Condition, Keyword, Under
from searchkit.layout import IndexFolder
from searchkit.lazy import Any
from searchkit.storage import curation, databases
from searchkit.storage.overlays import BLOCKED, PROTECTED, REMOVED, REMOVED_UNDER, open_overlay
from searchkit.text.file_types import RECORD_TYPE

# A removal of this, and then a prefix, hides the rows there: they had a column that is withheld.
ROWS_UNDER = "rows under "


class Removal:
    def __init__(self, url: str, is_prefix: bool, serial: int = 0) -> None:
        self.url, self.is_prefix, self.serial = url, is_prefix, serial


def covered_by(removals: Sequence[Removal]) -> Condition:
    """Return the condition that one of these removals covers a document's own address."""
    covering: list[Condition] = [At(removal.url for removal in removals if not removal.is_prefix)]
    for prefix in (removal.url for removal in removals if removal.is_prefix):
        if prefix.startswith(ROWS_UNDER):
            rows = Keyword("filetype", [RECORD_TYPE])
            covering.append(AllOf([Under(prefix.removeprefix(ROWS_UNDER)), rows]))
        else:
            covering.append(Under(prefix))
    return AnyOf(covering)


def applied_by(summary: Mapping[str, Any], kind: str) -> int:
    """Return the number of the last change of a kind that a generation's pages have already.

    So no clock decides what came first. Earlier releases numbered the two kinds apart.
    """
    return int(
        summary.get("applied", summary.get("protected" if kind == PROTECTED else "erased", 0))
    )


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
        self.removals: list[tuple[str, str, bool]] = []  # publisher, address, if it is a prefix
        self.protections: dict[str, list[str]] = {}  # by address
        self.bonuses: dict[tuple[str, str], int] = {}
        for publisher, connection in by_publisher.items():
            self._read(publisher, connection, summaries.get(publisher, {}))

    def _read(self, publisher: str, db: sqlite3.Connection, summary: Mapping[str, Any]) -> None:
        # A block also hides what a running crawl had already asked for.
        query = "SELECT url FROM changes WHERE kind = ? AND (serial > ? OR detail = ?)"
        for kind in (REMOVED, REMOVED_UNDER):
            rows = db.execute(query, [kind, applied_by(summary, kind), BLOCKED])
            self.removals += [(publisher, url, kind == REMOVED_UNDER) for (url,) in rows]
        query = "SELECT url, detail FROM changes WHERE kind = ? AND serial > ?"
        for url, protection in db.execute(query, [PROTECTED, applied_by(summary, PROTECTED)]):
            self.protections.setdefault(url, []).append(protection)
        for url, _, bonus in curation.entries(db, curation.BONUS):
            self.bonuses[publisher, url] = bonus

    @classmethod
    def of(cls, folder: IndexFolder, summary: Mapping[str, Any]) -> Overlay:
        if not os.path.exists(folder.overlay_db):
            return cls({}, {})
        try:
            connection = open_overlay(folder.overlay_db)
            return cls({"": connection}, {"": summary})
        except databases.DAMAGE as error:
            # Going on without it would show pages that were removed.
            raise IndexUnavailable(
                f"cannot read {folder.overlay_db} ({error})", "`status` makes it anew"
            ) from None

    def close(self) -> None:
        for connection in self.connections:
            connection.close()

    def _entries(self, kind: str, keys: Collection[str] | None = None) -> list[curation.Entry]:
        return [entry for db in self.connections for entry in curation.entries(db, kind, keys)]

    def verdicts(self) -> dict[str, str]:
        """Return what the operator said of each proposal."""
        return {url: verdict for url, _, (verdict, _) in self._entries(curation.VERDICT)}

    def pins(self) -> list[tuple[str, str, bool, str, str]]:
        """Return each pin's key and address, `contains`, title and text. Exact ones come first."""
        found = self._entries(curation.PIN)
        pins = [(key, url, contains, title, text) for key, url, (_, contains, title, text) in found]
        return sorted(pins, key=lambda pin: pin[2])

    def synonyms(self) -> list[list[str]]:
        return [names for _, _, names in self._entries(curation.SYNONYMS)]

    def commercials(self, keys: Collection[str]) -> list[tuple[str, float]]:
        """Return the HTML and the price of each commercial that has one of these keys."""
        found = self._entries(curation.COMMERCIAL, keys)
        return [(html, price) for _, _, (_, html, price, _) in found]
