"""Finds where a query's terms stand in a document, from their hits, and which passages are best.

Scoring and excerpts share this. Only the few passages that they ask for are read as text.
"""

from __future__ import annotations

from bisect import bisect_right
from collections.abc import Callable, Iterable
from itertools import repeat

from searchkit.core.hits import Hits, blocks_at
from searchkit.core.phrases import phrase_positions
from searchkit.index import schema
from searchkit.index.documents import StoredDocument
from searchkit.index.passages import Passage
from searchkit.search.query.terms import QueryTerm, QueryTerms

Placed = dict[int, tuple[list[int], set[QueryTerm]]]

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
        self.terms = [
            term for term in query_terms.all if term in query_terms.content_terms or term.in_phrase
        ]
        self.weights = [
            term.weight if term in query_terms.content_terms else 0 for term in self.terms
        ]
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
        if unread := [document for document in wanted if document not in self.documents]:
            self.documents.update(
                (document.id, document) for document in self.index.documents(unread)
            )
        return [document for document in wanted if document in self.documents]


class Readings(dict[int, "Reading"]):
    """Makes each reading when it is first asked for."""

    def __init__(self, reader: Reader) -> None:
        self.reader = reader

    def __missing__(self, document: int) -> Reading:
        return self.setdefault(document, Reading(self.reader, document))


class Reading:
    """Where the query's terms stand in one document. Its passages need it to have been loaded."""

    def __init__(self, reader: Reader, number: int) -> None:
        self.reader = reader
        self.number = number
        self.hits = Hits([reader.hits_of(term, number) for term in reader.terms])
        firsts = self.hits.first_positions().items()
        self.first = {reader.terms[term]: position for term, position in firsts}
        self._starts: list[int] | None = None
        self._best: list[tuple[int, float]] | None = None
        self._in_order: list[int] | None = None
        self._passages: dict[int, Passage] = {}
        self._placed: dict[int, Placed] = {}

    @property
    def document(self) -> StoredDocument:
        return self.reader.documents[self.number]

    @property
    def starts(self) -> list[int]:
        if self._starts is None:
            self._starts = self.document.passage_starts()
        return self._starts

    def positions_of(self, run: list[QueryTerm], lanes: int = _BODY) -> list[int]:
        return phrase_positions(map(self.reader.hits_of, run, repeat(self.number)), lanes)

    def in_order(self) -> list[int]:
        """Return where the whole query stands as it was typed, if it has several terms."""
        if self._in_order is None:
            typed = self.reader.query_terms.typed
            is_held = len(typed) > 1 and all(term in self.first or term.stop for term in typed)
            self._in_order = self.positions_of(typed, _BODY_AS_WRITTEN) if is_held else []
        return self._in_order

    def best(self, least_share: float) -> list[int]:
        """Return the passages that stand for the document. Each has so much of the best's score."""
        if self._best is None:
            gains = dict.fromkeys(self.passages_with([self.reader.name], _NAMES), NAMED)
            for phrase in self.reader.query_terms.phrases():
                gains |= {n: gains.get(n, 0) + QUOTED for n in self.passages_with(phrase, _BODY)}
            weights = self.reader.weights
            self._best = self.hits.best_passages(weights, self.starts, WORTH, gains, BEST_PASSAGES)
        return [number for number, score in self._best if score >= least_share * self._best[0][1]]

    def is_named(self) -> bool:
        """Return True if the text holds the query as a name, or its quoted phrase."""
        phrases = self.reader.query_terms.phrases()
        return bool(
            self.positions_of([self.reader.name], _NAMES) or any(map(self.positions_of, phrases))
        )

    def passages_with(self, run: list[QueryTerm], lanes: int = _BODY) -> set[int]:
        starts, found = self.starts, self.positions_of(run, lanes)
        return {bisect_right(starts, at) - 1 for at in found if at < starts[-1]}

    def has_hits(self, number: int) -> bool:
        is_passage = 0 <= number < len(self.starts) - 1
        return is_passage and bool(self.hits.count_between(*self.starts[number : number + 2]))

    def passage(self, number: int) -> Passage:
        if number not in self._passages:
            self._passages[number] = self.document.passage(number)
        return self._passages[number]

    def placed(self, number: int) -> Placed:
        """Return the hits of a passage by block: their offsets there, and their terms."""
        if number not in self._placed:
            passage, terms = self.passage(number), self.reader.terms
            start, offsets = self.starts[number], passage.offsets or b""
            self._placed[number] = self.hits.by_block(start, offsets, passage.blocks, terms)
        return self._placed[number]

    def blocks_at(self, number: int, positions: list[int]) -> set[int]:
        passage = self.passage(number)
        return blocks_at(positions, self.starts[number], passage.offsets or b"", passage.blocks)
