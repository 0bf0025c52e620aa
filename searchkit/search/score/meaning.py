"""Finds the pages that are close to a query in meaning, and measures how close any page is."""

from __future__ import annotations

from heapq import nlargest
from math import inf, log, sqrt

from searchkit.index import schema
from searchkit.index.conditions import AllOf, Among, AnyOf, Condition, Keyword, Matches
from searchkit.index.documents import DocumentHeader
from searchkit.index.interfaces import TEXT, Formula
from searchkit.index.vectors import Vectors
from searchkit.index.view import IndexView
from searchkit.search.query.terms import QueryTerms
from searchkit.text import analysis

MOST_CLOSEST = 20
AT_ONCE = 30
# A page's closeness is that of its opening, its best passage and its second best.
OPENING_SHARE, BEST_SHARE, SECOND_SHARE = 0.3, 0.45, 0.25
# Closeness runs from 0, for unrelated texts, to 1. So much makes a page a finalist,
LEAST = 0.2
# so much finds it with none of the words, on a large site (see `_least_alone`),
LEAST_ALONE = 0.33
# and so much if the model knows none of them, since noise is near to something on any site.
LEAST_UNKNOWN = 0.5
KNOWN_PIECE, CRUMB = 3, 2  # letters in each of the pieces into which the model cuts a word
CHANCE_SPREAD = 0.08  # the standard deviation of the closeness of unrelated texts
NAME_GIVES_WAY = 0.95
SURE_NAME = 0.3  # as of a table's row
CODE_SHARE = 0.2
HEADING_SHARE = 0.4  # of a section's closeness; the rest is that of its text


def meaning_of(
    vectors: Vectors, index: IndexView, text: str, matches: Matches, limits: Limits | None
) -> Meaning | None:
    """With no `limits`, a page needs the words."""
    try:
        return Meaning(vectors, index, text, matches, limits)
    except (IndexError, ValueError):  # the file is damaged, which `status` mends
        return None


class Limits:
    """What a page with none of the words must meet.

    The values that were `chosen` in facets apply last, so that a choice finds what its count said.
    """

    def __init__(self, allowed: Condition, chosen: Condition | None) -> None:
        self.allowed, self.chosen = allowed, chosen


def _least_alone(pages: int) -> float:
    """Return how close the closest of so many pages may be by chance."""
    return min(CHANCE_SPREAD * sqrt(2 * log(max(pages, 1))), LEAST_ALONE)


class Meaning:
    def __init__(
        self,
        vectors: Vectors,
        index: IndexView,
        text: str,
        matches: Matches,
        limits: Limits | None,
    ) -> None:
        self._vectors, self._index = vectors, index
        self._words = analysis.words_of(text)
        self._has_code = any(analysis.is_code(analysis.joined(word)) for word in text.split())
        self._query = vectors.model.query(text)
        self._rests = {text: self._query}
        self._unrelated: float = vectors.model.settings["unrelated"]
        self._closeness: dict[int, float] = {}
        self.passages: dict[int, int] = {}  # each document's closest
        self._reach: dict[int, float] = {}  # the closeness of that
        self.closest: list[int] = []
        self.addable: list[int] = []  # close enough to need none of the words
        if limits:
            close = self._close(limits.allowed)
            least = self._least_to_add()
            self.addable = [neighbour for neighbour in close if self._reach[neighbour] >= least]
        self.added = set(self.addable)
        if limits and limits.chosen:
            self.added = set(index.select(AllOf([limits.chosen, Among(self.addable)])))
        if not limits or limits.chosen:
            close = list(dict.fromkeys([*self._close(matches), *sorted(self.added)]))
        by_words = set(index.select(AllOf([matches, Among(close)])))
        self.added -= by_words
        self.closest = [
            neighbour for neighbour in close if neighbour in by_words or neighbour in self.added
        ]
        self.matches = index.select(AnyOf([matches, Among(self.added)])) if self.added else matches

    def _least_to_add(self) -> float:
        """The model keeps a word that it knows whole, and cuts random letters into crumbs."""
        pieces_of = self._vectors.model.pieces_of
        words = filter(str.isalpha, self._words)
        letters = max((len(word) / max(pieces_of(word), 1) for word in words), default=0)
        if letters >= KNOWN_PIECE:
            return _least_alone(self._index.count)
        is_noise = letters < CRUMB and all(map(str.isascii, self._words))
        return inf if is_noise else LEAST_UNKNOWN

    def _close(self, allowed: Condition) -> list[int]:
        pages = self._vectors.near(self._query, self._unrelated + LEAST * (1 - self._unrelated))
        found: list[int] = []
        start, size = 0, AT_ONCE
        while start < len(pages) and len(found) < MOST_CLOSEST:
            places = {page: at for at, page in enumerate(pages[start : start + size])}
            some = self._index.select(AllOf([Keyword("page", map(str, places)), allowed]))
            documents = sorted(self._index.documents(some), key=lambda close: places[close.page])
            found += [document.id for document in documents[:AT_ONCE] if self.closeness(document)]
            start, size = start + size, 4 * size
        return sorted(found, key=lambda close: -self._closeness[close])[:MOST_CLOSEST]

    def closeness(self, document: DocumentHeader) -> float:
        if document.id not in self._closeness:
            unrelated = self._unrelated
            cosines = self._vectors.of(document, self._query)
            if not cosines:  # it is new, and must not be buried until it is embedded
                known = [self._closeness[neighbour] for neighbour in self.closest]
                return known[len(known) // 2] if known else 0
            best, second = (nlargest(2, cosines) * 2)[:2]
            cosine = OPENING_SHARE * cosines[0] + BEST_SHARE * best + SECOND_SHARE * second
            self.passages[document.id] = min(cosines.index(best), document.passages - 1)
            self._reach[document.id] = (best - unrelated) / (1 - unrelated)
            self._closeness[document.id] = max((cosine - unrelated) / (1 - unrelated), 0)
        return self._closeness[document.id]

    def of_sections(self, document: DocumentHeader, rest: str) -> list[float]:
        """Return how close each passage's section is. `rest` is the query less the title's words.

        A page's every passage is about its subject, so the rest tells them apart.
        """
        if rest not in self._rests:
            self._rests[rest] = self._vectors.model.query(rest)
        headings = self._vectors.of_headings(document, self._rests[rest])
        texts = self._vectors.of(document, self._rests[rest]) if headings else []
        pairs = zip(headings, texts, strict=False)
        return [HEADING_SHARE * heading + (1 - HEADING_SHARE) * text for heading, text in pairs]

    def share(self, query_terms: QueryTerms, finalists: list[int]) -> float:
        """Return the weight of closeness. It gives way to a page's exact name, and to a code."""
        share = query_terms.lexicon.config.meaning_share * (CODE_SHARE if self._has_code else 1)
        # One word says little to the model, and many find their page by themselves.
        length = max(len(query_terms.content_terms), 1)
        share *= min(length, 2, 5 / length)
        if (names := query_terms.names[0].postings) and finalists:
            by_name = Formula([(names, {schema.NUMBER_OF["name"]: TEXT}, 1)], [1, 0, 0])
            best = self._index.scored(self._index.select(Among(finalists)), by_name)
            surest = next((-negated for negated, *_ in best), 0)
            share *= 1 - NAME_GIVES_WAY * min(surest / SURE_NAME, 1)
        return share
