"""Reads and writes the table `curation`, which crawl.db has and overlay.db repeats.

| kind       | key               | item           | value                        |
|------------|-------------------|----------------|------------------------------|
| bonus      | address           |                | thousandths                  |
| pin        | the query's key   | address        | query, contains, title, text |
| commercial | the word's key    | HTML and owner | word, HTML, price, owner     |
| synonyms   | the group's key   |                | its names                    |
| dismissal  | the query's key   |                | the query                    |
| verdict    | a proposal's URL  |                | verdict, time                |
| column     | a table of rows   | a column's key | what that has become         |
"""

from __future__ import annotations

import json
import sqlite3
from collections.abc import Iterable

from searchkit.lazy import Any

BONUS, PIN, COMMERCIAL, SYNONYMS = "bonus", "pin", "commercial", "synonyms"
DISMISSAL, VERDICT, COLUMN = "dismissal", "verdict", "column"

Entry = tuple[str, str, Any]  # a key, an item and a value


def commercial_item(html: str, owner: str) -> str:
    return json.dumps([html, owner])


def entries(db: sqlite3.Connection, kind: str, keys: Iterable[str] | None = None) -> list[Entry]:
    """Return all entries of a kind, or those under some keys, in the order they were added."""
    query, parameters = "SELECT key, item, value FROM curation WHERE kind = ?", [kind]
    if keys is not None:
        query += " AND key IN (SELECT value FROM json_each(?))"
        parameters.append(json.dumps(list(keys)))
    rows = db.execute(query + " ORDER BY rowid", parameters)
    return [(key, item, json.loads(value)) for key, item, value in rows]


def put(db: sqlite3.Connection, kind: str, key: str, value: object, item: str = "") -> None:
    """An entry that is there already keeps its place."""
    db.execute(
        "INSERT INTO curation VALUES (?1, ?2, ?3, ?4) ON CONFLICT DO UPDATE SET value = ?4",
        [kind, key, item, json.dumps(value)],
    )


def put_first(db: sqlite3.Connection, kind: str, key: str, item: str) -> None:
    db.execute(
        "UPDATE curation SET rowid = (SELECT min(rowid) - 1 FROM curation) "
        "WHERE kind = ? AND key = ? AND item = ?",
        [kind, key, item],
    )


def delete(db: sqlite3.Connection, kind: str, key: str, item: str | None = None) -> int:
    """Delete one entry, or all under a key, and return how many there were."""
    statement = "DELETE FROM curation WHERE kind = ? AND key = ? AND item = coalesce(?, item)"
    return db.execute(statement, [kind, key, item]).rowcount
