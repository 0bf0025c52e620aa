"""Presents a search.db of format 1 as a segment."""

from __future__ import annotations

import json
from array import array

from searchkit.index.format_1 import document
from searchkit.index.format_1.document import PARTS, SLOTS, Format1Document
from searchkit.index.sqlite.postings import LAST_LETTER, TOP_BYTE
from searchkit.index.sqlite.segment import AMONG, Segment

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable, Iterator, Sequence

    from searchkit.index.sqlite.postings import Piece


def _piece(ids: Iterable[int] | bytes, impacts: bytes = b"") -> Piece:
    entries = bytearray(array("I", ids))
    entries[TOP_BYTE::4] = impacts or b"\1" * (len(entries) // 4)
    return 0, len(entries) // 4, bytes(entries)


class Format1Segment(Segment):
    has_own_terms = False

    def term_pieces(
        self, language: str, term: str, fields: Sequence[str]
    ) -> Iterator[tuple[str, Piece]]:
        query = (
            "SELECT key - ?1, documents, strengths FROM postings WHERE key BETWEEN ?1 AND ?1 + 7"
        )
        for slot, ids, impacts in self.connection.execute(query, [document.key_of(language, term)]):
            if SLOTS[slot] in fields:
                yield SLOTS[slot], _piece(ids, impacts)

    def field_pieces(self, language: str, term: str, field: str) -> Iterable[Piece]:
        """Only `linked` is asked for. The list of `text` holds those, and other matches."""
        return [piece for _, piece in self.term_pieces(language, term, ["text"])]

    def value_pieces(self, field: str, values: Iterable[str]) -> Iterable[Piece]:
        if field in document.KINDS:
            terms = (f'facets : "{document.facet(field, value)}"' for value in values)
            return [_piece(self.ids("matches(?)", term)) for term in terms]
        where = {
            "host": f"host {AMONG}",
            "aliases": f"url IN (SELECT document FROM aliases WHERE url {AMONG})",
            "words": "? IS NOT NULL",  # which documents hold a word is not known
        }
        own = where.get(field, "? IS NULL")
        return [_piece(self.ids(f"documents WHERE {own}", json.dumps(list(values))))]

    def all_values(self, field: str, start: str) -> Iterator[tuple[str, Piece]]:
        if column := {"host": "host", "lang": "language", "filetype": "type"}.get(field):
            query = f"SELECT {column}, json_group_array(id) FROM documents GROUP BY 1"
            for value, ids in self.connection.execute(query):
                yield value, _piece(json.loads(ids))

    def numbers(self, field: str) -> Iterator[tuple[Sequence[float], Sequence[int]]]:
        if field not in document.COLUMNS:
            return
        query = f"SELECT {field}, id FROM documents WHERE {field} IS NOT NULL ORDER BY 1, url DESC"
        rows = self.connection.execute(query).fetchall()
        yield [value for value, _ in rows], [number for _, number in rows]

    def documents(self, ids: str) -> Iterator[Format1Document]:
        aliases = "(SELECT json_group_array(a.url) FROM aliases a WHERE a.document = d.url)"
        query = f"SELECT {aliases}, {', '.join(document.COLUMNS)} FROM documents d WHERE id {AMONG}"
        rows = self.connection.execute(query + " ORDER BY url", [ids])
        return (Format1Document(self._part, json.loads(row[0]), *row[1:]) for row in rows)

    def _part(self, document: int, number: int) -> bytes:
        query = f"SELECT {PARTS[number]} FROM texts WHERE id = ?"
        return bytes(self.connection.execute(query, [document]).fetchone()[0])

    def word_counts(self, words: Iterable[str]) -> Iterable[tuple[str, int]]:
        query = f"SELECT word, documents FROM words WHERE word {AMONG}"
        return self.connection.execute(query, [json.dumps(list(words))])

    def words(self, prefix: str, lengths: range, most: int) -> Iterable[tuple[str, int]]:
        return self.connection.execute(
            "SELECT word, documents FROM words WHERE word BETWEEN ? AND ? "
            "AND length(word) BETWEEN ? AND ? ORDER BY documents DESC, word LIMIT ?",
            [prefix, prefix + LAST_LETTER, lengths[0], lengths[-1], most],
        )
