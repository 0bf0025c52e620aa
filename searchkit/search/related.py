"""Answers `related:URL`: finds the pages most like one, by meaning or else by its rarest words."""

from __future__ import annotations

from collections import Counter
from contextlib import suppress
from heapq import nlargest
from itertools import islice

from searchkit.index import schema
from searchkit.index.conditions import AllOf, Among, Condition, Keyword
from searchkit.index.documents import DocumentHeader, StoredDocument
from searchkit.index.interfaces import TEXT, Formula
from searchkit.index.vectors import DAMAGE, Vectors
from searchkit.index.view import IndexView
from searchkit.search.matching import find_document
from searchkit.search.query.lexicon import Lexicon
from searchkit.search.query.terms import QueryTerm, weigh_terms
from searchkit.search.score.meaning import close_pages

MOST_RELATED = 20
CANDIDATES = 60  # by their closest passage, before whole pages are compared
MOST_PASSAGES, MOST_TERMS = 100, 600  # that are read of the page
RAREST_TERMS = 25
SHORTEST_TERM = 2
HALF_COUNT = 1.2  # a term that stands so often has half the weight that it can get


def pages_like(lexicon: Lexicon, vectors: Vectors | None, address: str) -> dict[int, float]:
    """Return each with its likeness, from 0 to 1. A hidden page is like one that is not there."""
    index = lexicon.index
    if not (document := find_document(index, address)):
        return {}
    itself: list[Condition] = [Among([document.id])]
    if document.translation_key:
        itself.append(Keyword("translates", [document.translation_key]))
    others = AllOf([], itself)
    with suppress(*DAMAGE):
        if vectors and (direction := vectors.direction_of(document)):
            return _by_meaning(index, vectors, direction, others)
    return _by_words(lexicon, document, others)


def _by_meaning(
    index: IndexView, vectors: Vectors, direction: bytes, others: Condition
) -> dict[int, float]:
    def likeness(other: DocumentHeader) -> float:
        """Return the cosine between the sums of the two pages' passages."""
        length = sum(vectors.of(other, vectors.direction_of(other)))
        return sum(vectors.of(other, direction)) / length

    close = close_pages(vectors, index, direction, others, CANDIDATES)
    found = {other.id: likeness(other) for other in close}
    return {other: found[other] for other in nlargest(MOST_RELATED, found, found.__getitem__)}


def _by_words(lexicon: Lexicon, document: StoredDocument, others: Condition) -> dict[int, float]:
    index, language = lexicon.index, document.stemmer
    passages = islice(document.all_passages(), MOST_PASSAGES)
    text = " ".join([document.title, *(block for passage in passages for block in passage.blocks)])
    stop_terms = lexicon.stop_terms(language)
    counts = Counter(
        term
        for term in index.analysers[language].terms_in(text)
        if len(term) >= SHORTEST_TERM and term not in stop_terms
    )
    terms = {QueryTerm({language: [term]}): count for term, count in counts.most_common(MOST_TERMS)}
    weigh_terms(index, terms)
    weights = {
        term: term.rarity * count / (count + HALF_COUNT)
        for term, count in terms.items()
        if term.documents > 1
    }
    rarest = nlargest(RAREST_TERMS, weights, weights.__getitem__)
    total, slots = sum(map(weights.__getitem__, rarest)), {schema.NUMBER_OF["text"]: TEXT}
    formula = Formula([(term.postings, slots, weights[term] / total) for term in rarest], [1, 0, 0])
    best = islice(index.scored(index.select(others), formula), MOST_RELATED if rarest else 0)
    return {other: -negated for negated, other, *_ in best if negated}
