"""Reads the documents of one search: where the query's terms stand, and which passages are best.

Scoring and excerpts share this. Only the few passages that they ask for are read as text. The loops
are in core/reading.pyx, and their numbers are here.
"""

from __future__ import annotations

from collections.abc import Iterable

from searchkit.core import reading as core
from searchkit.core.stored import Passage
from searchkit.index import schema
from searchkit.index.documents import StoredDocument
from searchkit.index.interfaces import HitReader
from searchkit.index.view import IndexView
from searchkit.lazy import TYPE_CHECKING
from searchkit.search.query.terms import QueryTerm, QueryTerms

if TYPE_CHECKING:
    Reading = core.Reading[QueryTerm, StoredDocument, Passage]
else:
    Reading = core.Reading


class ReadingRules:
    """Distances are in terms."""

    # Of a term that a page has thousands of times, so many bytes of hits are read. That bounds what
    # a huge page costs. Names and quoted phrases are found all the same.
    most_hits = 6_000

    early = 50.0  # within which half of the reward for an early place is gone
    # Nearness has three parts: neighbours, the best window, and the whole query as it was typed.
    parts = (0.65, 0.25, 0.1)
    farthest = 10  # between two that are still neighbours
    pair = 1.0  # the gain from neighbours for which a term gets half of its reward
    window = 40  # a sentence or two
    whole = 0.5  # the occurrences of the whole query for which it gets half of its reward

    best_passages = 2
    worth = (0.4, 1.0, 1.6)  # of a term in a link, in text and in a label
    named, quoted = 2.0, 4.0  # what a passage gains from the query as a name, and from a phrase

    body, names = schema.lanes("text"), schema.lanes("name")
    as_written = schema.lanes("text", variants=False)


class _HitReaders(dict[QueryTerm, HitReader]):
    def __init__(self, index: IndexView) -> None:
        self.index = index

    def __missing__(self, term: QueryTerm) -> HitReader:
        return self.setdefault(term, self.index.hits(term.pairs()))


class Readings(dict[int, Reading]):
    """Makes each document's reading when it is first asked for."""

    def __init__(self, query_terms: QueryTerms) -> None:
        self.query_terms = query_terms
        self.index = query_terms.lexicon.index
        self.documents: dict[int, StoredDocument] = {}
        content, typed = query_terms.content_terms, query_terms.typed_content
        # Stop words are placed only where they may be highlighted.
        self.terms = [term for term in query_terms.all if term in content or term.in_phrase]
        self.weights = [term.weight if term in content else 0 for term in self.terms]
        names = query_terms.names[0].keys.items()
        self.plan = core.Plan(
            self.terms,
            self.weights,
            [typed.get(term, 0) for term in self.terms],
            query_terms.typed,
            query_terms.phrases(),
            QueryTerm({language: [key] for language, key in names if key}),
            _HitReaders(self.index),
            ReadingRules,
        )

    def __missing__(self, document: int) -> Reading:
        return self.setdefault(document, Reading(self.plan, document))

    def load(self, ids: Iterable[int]) -> list[int]:
        """Give readings their documents, and return those that are there.

        In a cluster, a page can be removed between two steps of a search.
        """
        wanted = list(ids)
        if unread := [document for document in wanted if document not in self.documents]:
            for document in self.index.documents(unread):
                self.documents[document.id] = self[document.id].document = document
        return [document for document in wanted if document in self.documents]
