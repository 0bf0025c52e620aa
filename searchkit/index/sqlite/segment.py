"""Reads one file of a generation: the whole index, or some changes to the files before it."""

from __future__ import annotations

import json
import sqlite3
from array import array

from searchkit.index.documents import COLUMNS, StoredDocument
from searchkit.index.sqlite.postings import LAST_LETTER, term_key, value_key

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable, Iterator, Sequence
    from typing import Any

    from searchkit.index.sqlite.postings import Piece

PART_BITS = 20
AMONG = "IN (SELECT value FROM json_each(?))"
_PIECES = "SELECT first, count, entries FROM postings WHERE key"
_DOCUMENTS = f"SELECT {', '.join(COLUMNS)} FROM documents WHERE id {AMONG} ORDER BY url"
_WORD = value_key("words")
_WORDS = f"SELECT substr(key, {len(_WORD) + 1}), sum(count) FROM postings WHERE key"


class Segment:
    has_own_terms = True  # the impacts of `text` are of the terms in the default fields alone

    def __init__(self, connection: sqlite3.Connection) -> None:
        self.connection = connection
        meta = dict(connection.execute("SELECT * FROM meta WHERE key NOT IN ('site', 'tallies')"))
        self.summary: dict[str, Any] = json.loads(meta["summary"])
        self.earlier: list[str] = json.loads(meta.get("earlier", "[]"))  # the names of their files
        self.replaced = array("I", meta.get("replaced", b""))  # the ids of their dead documents
        self.first: int = meta.get("first", 0)
        self.popularity: bytes = meta["popularity"]  # a byte for each id from `first`
        self.end = self.first + len(self.popularity)

    def meta(self, key: str) -> Any:
        return self.connection.execute("SELECT value FROM meta WHERE key = ?", [key]).fetchone()[0]

    def ids(self, source: str, *parameters: object) -> list[int]:
        """Return the rowids of a table or a search. One JSON text is quicker than many rows."""
        query = f"SELECT json_group_array(rowid) FROM {source}"
        return list(json.loads(self.connection.execute(query, parameters).fetchone()[0]))

    def term_pieces(
        self, language: str, term: str, fields: Sequence[str]
    ) -> Iterator[tuple[str, Piece]]:
        """Yield the pieces of a term's lists in these fields, each with its field."""
        key = term_key(language, term)
        query = "SELECT key, first, count, entries FROM postings WHERE key BETWEEN ? AND ?"
        for row in self.connection.execute(query, [key + min(fields), key + max(fields)]):
            if (field := row[0][len(key) :]) in fields:
                yield field, row[1:]

    def field_pieces(self, language: str, term: str, field: str) -> Iterable[Piece]:
        """Return the pieces of one list; for a term that ends in `*`, of all that start so."""
        if not term.endswith("*"):
            return self.connection.execute(f"{_PIECES} = ?", [term_key(language, term, field)])
        start, ending = f"{language} {term[:-1]}", f"\t{field}"
        query = f"{_PIECES} >= ?1 AND key < ?2 AND substr(key, -length(?3)) = ?3"
        return self.connection.execute(query, [start, start + LAST_LETTER, ending])

    def value_pieces(self, field: str, values: Iterable[str]) -> Iterable[Piece]:
        keys = json.dumps([value_key(field, value) for value in values])
        return self.connection.execute(f"{_PIECES} {AMONG}", [keys])

    def all_values(self, field: str, start: str) -> Iterator[tuple[str, Piece]]:
        key = value_key(field)
        query = "SELECT key, first, count, entries FROM postings WHERE key >= ? AND key < ?"
        for row in self.connection.execute(query, [key + start, key + start + LAST_LETTER]):
            yield row[0][len(key) :], row[1:]

    def numbers(self, field: str) -> Iterator[tuple[Sequence[float], Sequence[int]]]:
        """Yield a number field in pieces: its values in rising order, and their documents."""
        for _, count, entries in self.value_pieces(field, [""]):
            view = memoryview(entries)
            yield view[: 8 * count].cast("d"), view[8 * count :].cast("I")

    def documents(self, ids: str) -> Iterator[StoredDocument]:
        """Yield, in the order of their addresses, those that it has of a JSON list of ids."""
        rows = self.connection.execute(_DOCUMENTS, [ids])
        return (StoredDocument(self._part, *row) for row in rows)

    def _part(self, document: int, number: int) -> bytes:
        query = "SELECT data FROM parts WHERE id = ?"
        data: bytes = self.connection.execute(query, [document << PART_BITS | number]).fetchone()[0]
        return data

    def word_counts(self, words: Iterable[str]) -> Iterable[tuple[str, int]]:
        keys = json.dumps([_WORD + word for word in words])
        return self.connection.execute(f"{_WORDS} {AMONG} GROUP BY key", [keys])

    def words(self, prefix: str, lengths: range, most: int) -> Iterable[tuple[str, int]]:
        """Return the commonest words that start so and have such a length. -1 is no limit."""
        query = (
            f"{_WORDS} BETWEEN ? AND ? AND length(key) - {len(_WORD)} BETWEEN ? AND ? GROUP BY key"
        )
        order = " ORDER BY 2 DESC, key LIMIT ?" if most >= 0 else " LIMIT ?"
        start = _WORD + prefix
        bounds = [start, start + LAST_LETTER, lengths[0], lengths[-1], most]
        return self.connection.execute(query + order, bounds)
