"""Keeps the list of what editors have changed in the console."""

import json
import time
from dataclasses import dataclass
from datetime import UTC, datetime
from typing import Any

from searchkit.store.database import CrawlDb

KEPT = 10_000


@dataclass(frozen=True)
class Edit:
    """A change to one thing, such as a pin. `before` and `after` are None if it was not there."""

    id: int
    time: datetime
    author: str
    kind: str
    subject: list[str]
    before: Any
    after: Any


def note(db: CrawlDb, author: str, kind: str, subject: list[str], before: Any, after: Any) -> int:
    """Return the edit's number."""
    row = [time.time(), author, kind, *map(json.dumps, (subject, before, after))]
    with db.writing():
        number = db.execute("INSERT INTO edits VALUES (NULL, ?, ?, ?, ?, ?, ?)", row).lastrowid
        db.execute("DELETE FROM edits WHERE id <= ? - ?", [number, KEPT])
    return number or 0


def edits(db: CrawlDb) -> list[Edit]:
    """Return them, the newest first."""
    return [
        Edit(number, datetime.fromtimestamp(at, UTC), author, kind, *map(json.loads, states))
        for number, at, author, kind, *states in db.execute("SELECT * FROM edits ORDER BY id DESC")
    ]
