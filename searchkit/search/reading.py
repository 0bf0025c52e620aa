"""Finds where a query's terms stand in a document, from their hits, and which passages are best.

Scoring and excerpts share this. Only the few passages that they ask for are read as text.
"""

from __future__ import annotations

from bisect import bisect_right

from searchkit.core.blocks import BLOCK_END
from searchkit.core.buffers import unpack_rising
from searchkit.core.hits import Hits
from searchkit.core.phrases import phrase_positions
from searchkit.index import schema
from searchkit.index.documents import StoredDocument
from searchkit.index.passages import Passage
from searchkit.search.query.terms import QueryTerm, QueryTerms

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterable

BEST_PASSAGES = 2
# What a term is worth in a link, in text and in a label, and what a passage gains from holding the
# query as a name, or a quoted phrase.
WORTH = (0.4, 1.0, 1.6)
NAMED, QUOTED = 2.0, 4.0

_BODY, _NAMES = schema.lanes("text"), schema.lanes("name")
_BODY_AS_WRITTEN = schema.lanes("text", variants=False)


class Reader:
    """The documents of one search, each with what has been read of it."""

    def __init__(self, query_terms: QueryTerms) -> None:
        self.query_terms = query_terms
        self.index = query_terms.lexicon.index
        # Stop words are placed only where they may be highlighted.
        self.terms = [e for e in query_terms.all if e in query_terms.telling or e.in_phrase]
        self.weights = [each.weight * (each in query_terms.telling) for each in self.terms]
        self.documents: dict[int, StoredDocument] = {}
        self._sources: dict[QueryTerm, Callable[[int], list[bytes]]] = {}
        names = query_terms.names[0].keys.items()
        self.name = QueryTerm({language: [key] for language, key in names if key})

    def hits_of(self, query_term: QueryTerm, document: int) -> list[bytes]:
        if query_term not in self._sources:
            self._sources[query_term] = self.index.hits(query_term.pairs())
        return self._sources[query_term](document)

    def load(self, ids: Iterable[int]) -> list[int]:
        """Put documents into `documents`, and return those that are there.

        In a cluster, a page can be removed between two steps of a search.
        """
        wanted = list(ids)
        if unread := [each for each in wanted if each not in self.documents]:
            self.documents.update((each.id, each) for each in self.index.documents(unread))
        return [each for each in wanted if each in self.documents]


class Readings(dict[int, "Reading"]):
    """Makes each reading when it is first asked for."""

    def __init__(self, reader: Reader) -> None:
        self.reader = reader

    def __missing__(self, document: int) -> Reading:
        return self.setdefault(document, Reading(self.reader, document))


class ReadPassage:
    """A passage with the hits in it."""

    def __init__(self, number: int, passage: Passage, start: int) -> None:
        self.number = number
        self.passage = passage
        self.start = start  # its first position
        self.text = BLOCK_END.join(passage.blocks)
        self._offsets: list[int] | None = None
        self._block_starts = [0]

    def place_of(self, position: int) -> tuple[int, int] | None:
        """Return the block of a position, and its offset there; None if it is not in this text."""
        if self._offsets is None:
            self._offsets = unpack_rising(self.passage.offsets or b"")
            for text in self.passage.blocks[:-1]:
                self._block_starts.append(self._block_starts[-1] + len(text) + 1)
        if not 0 <= position - self.start < len(self._offsets):
            return None
        offset = self._offsets[position - self.start]
        block = bisect_right(self._block_starts, offset) - 1
        return block, offset - self._block_starts[block]


class Reading:
    """Where the query's terms stand in one document. Its passages need it to have been loaded."""

    def __init__(self, reader: Reader, number: int) -> None:
        self.reader = reader
        self.number = number
        self.hits = Hits([reader.hits_of(each, number) for each in reader.terms])
        firsts = self.hits.first_positions().items()
        self.first = {reader.terms[term]: position for term, position in firsts}
        self._starts: list[int] | None = None
        self._best: list[tuple[int, float]] | None = None
        self._in_order: list[int] | None = None
        self._read: dict[int, ReadPassage] = {}
        self._placed: dict[int, dict[int, list[tuple[int, QueryTerm]]]] = {}

    @property
    def document(self) -> StoredDocument:
        return self.reader.documents[self.number]

    @property
    def starts(self) -> list[int]:
        if self._starts is None:
            self._starts = self.document.passage_starts()
        return self._starts

    def positions_of(self, run: list[QueryTerm], lanes: int = _BODY) -> list[int]:
        return phrase_positions((self.reader.hits_of(each, self.number) for each in run), lanes)

    def in_order(self) -> list[int]:
        """Return where the whole query stands as it was typed, if it has several terms."""
        if self._in_order is None:
            typed = self.reader.query_terms.typed
            is_held = len(typed) > 1 and all(each in self.first or each.stop for each in typed)
            self._in_order = self.positions_of(typed, _BODY_AS_WRITTEN) if is_held else []
        return self._in_order

    def best(self, least_share: float) -> list[int]:
        """Return the passages that stand for the document. Each has so much of the best's score."""
        if self._best is None:
            gains = dict.fromkeys(self._passages_with([self.reader.name], _NAMES), NAMED)
            for phrase in self.reader.query_terms.phrases():
                gains |= {n: gains.get(n, 0) + QUOTED for n in self._passages_with(phrase, _BODY)}
            weights = self.reader.weights
            self._best = self.hits.best_passages(weights, self.starts, WORTH, gains, BEST_PASSAGES)
        return [number for number, score in self._best if score >= least_share * self._best[0][1]]

    def _passages_with(self, run: list[QueryTerm], lanes: int) -> set[int]:
        starts = self.starts
        return {
            bisect_right(starts, at) - 1 for at in self.positions_of(run, lanes) if at < starts[-1]
        }

    def has_hits(self, number: int) -> bool:
        is_passage = 0 <= number < len(self.starts) - 1
        return is_passage and bool(self.hits.between(*self.starts[number : number + 2]))

    def read(self, number: int) -> ReadPassage:
        if number not in self._read:
            passage = self.document.passage(number)
            self._read[number] = ReadPassage(number, passage, self.starts[number])
        return self._read[number]

    def placed(self, number: int) -> dict[int, list[tuple[int, QueryTerm]]]:
        """Return the hits of a passage by block, each as its offset there and its term."""
        if number not in self._placed:
            read, found = self.read(number), self._placed.setdefault(number, {})
            for position, term in self.hits.between(read.start, self.starts[number + 1]):
                if place := read.place_of(read.start + position):
                    found.setdefault(place[0], []).append((place[1], self.reader.terms[term]))
        return self._placed[number]
