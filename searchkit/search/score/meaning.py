"""Finds the pages that are close to a query in meaning, and measures how close any page is."""

from __future__ import annotations

import re
from math import exp, log, sqrt

from searchkit.index import schema
from searchkit.index.conditions import AllOf, Among, AnyOf, Condition, Keyword, Matches
from searchkit.index.documents import DocumentHeader
from searchkit.index.interfaces import TEXT, Formula
from searchkit.index.vectors import DAMAGE, Vectors
from searchkit.index.view import IndexView
from searchkit.index.word_table import COMMON
from searchkit.search.query.lexicon import Lexicon
from searchkit.search.query.terms import QueryTerm, QueryTerms
from searchkit.search.score.finalists import Finalist
from searchkit.text.names import segments

MOST_CLOSEST = 20
AT_ONCE = 30
# A page's closeness is a soft maximum: a passage this much closer than another counts e times more.
SOFTNESS = 0.05
DILUTION = 0.9  # at 1 it is a mean, and one right section of a long page would count for little
LEAST_AS_SUBJECT = 0.4  # of the signal `title`
# Closeness runs from 0, for unrelated texts, to 1. So much makes a page a finalist,
LEAST = 0.2
# so much finds it with none of the words, on a large site (see `_least_alone`),
LEAST_ALONE = 0.33
# and so much if the table has none of them, since noise is near to something on any site.
LEAST_UNKNOWN = 0.5
SHORTEST_KNOWN = 3  # the table has most shorter ones, whatever they mean
CHANCE_SPREAD = 0.08  # the standard deviation of the closeness of unrelated texts
# The weight of meaning for one word, which says little, and for more. Many words find their page
# by themselves, so they get the last of these divided by their number.
FOR_ONE_WORD, FOR_WORDS, FOR_MANY = 0.9, 1.5, 4.2
NAME_GIVES_WAY = 0.95
SURE_NAME = 0.15
CODE = r"\d|\w[_.:]+\w|__|[a-z][A-Z]"  # in a version, a product's code or a name in a program
CODE_GIVES_WAY, LEAST_FOR_CODE = 2, 0.001
# Parts of a score that count again beside closeness. That would drown what links say of a page, and
# it repeats the title's part, since each passage is embedded with its title.
AGAIN = {"popularity": 1.5, "link_text": 1, "title": -2.4}
HEADING_SHARE = 0.6  # of a section's closeness; the rest is that of its text


def meaning_of(
    vectors: Vectors, lexicon: Lexicon, text: str, matches: Matches, limits: Limits | None
) -> Meaning | None:
    """Return None if the table has nothing for the text. With no `limits`, pages need the words."""
    try:
        meaning = Meaning(vectors, lexicon, text)
        return meaning.among(matches, limits) if meaning.direction else None
    except DAMAGE:  # which `status` mends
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


def _is_subject(finalist: Finalist) -> bool:
    """Return True if the query is mainly the page's title.

    All of such a page is on the subject, so its length is no sign that it matched by chance.
    """
    if finalist.signal("title") <= LEAST_AS_SUBJECT:
        return False
    document, query = finalist.document, finalist.query
    terms_in = query.lexicon.analysers[document.stemmer].terms_in
    asked, stop_terms = set(terms_in(query.verbatim)), query.lexicon.stop_terms(document.stemmer)
    titles = (set(terms_in(segment)) - stop_terms for segment in segments(document.title))
    return any(title and title <= asked for title in titles)


def close_pages(
    vectors: Vectors, index: IndexView, direction: bytes, allowed: Condition, most: int
) -> list[DocumentHeader]:
    """Return at least `most` of the allowed pages that have the closest passages, if there are."""
    pages, found = vectors.near(direction, LEAST), list[DocumentHeader]()
    start, size = 0, AT_ONCE
    while start < len(pages) and len(found) < most:
        places = {page: at for at, page in enumerate(pages[start : start + size])}
        some = index.select(AllOf([Keyword("page", map(str, places)), allowed]))
        documents = sorted(index.documents(some), key=lambda close: places[close.page])
        found += filter(vectors.has, documents[: max(most, AT_ONCE)])
        start, size = start + size, 4 * size
    return found


class Meaning:
    def __init__(self, vectors: Vectors, lexicon: Lexicon, text: str) -> None:
        self._vectors, self._lexicon, self._index = vectors, lexicon, lexicon.index
        rows, self._known = vectors.table.look_up(text, self._is_said)
        self.direction = vectors.table.vectors.direction([COMMON, *rows]) if rows else b""
        self._rests: dict[str, bytes] = {}
        self._closeness: dict[int, float] = {}
        self._dilution: dict[int, float] = {}  # what its length took from that
        self.passages: dict[int, int] = {}  # each document's closest
        self._reach: dict[int, float] = {}  # the closeness of that
        self.closest: list[int] = []
        self.addable: list[int] = []  # close enough to need none of the words

    def _is_said(self, key: str) -> bool:
        """A result must not tell which words hidden pages have."""
        return not self._index.hides_any or self._lexicon.has_phrase(key)

    def among(self, matches: Matches, limits: Limits | None) -> Meaning:
        index = self._index
        self._unrelated = self._vectors.unrelated_to(self.direction)
        if limits:
            close, least = self._close(limits.allowed), self._least_to_add()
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
        return self

    def _least_to_add(self) -> float:
        words = (word for word in self._known if word not in self._lexicon.stop_words)
        if any(len(word) >= SHORTEST_KNOWN or not word.isascii() for word in words):
            return _least_alone(self._index.count)
        return LEAST_UNKNOWN

    def _close(self, allowed: Condition) -> list[int]:
        found = close_pages(self._vectors, self._index, self.direction, allowed, MOST_CLOSEST)
        return [close.id for close in sorted(found, key=self.closeness, reverse=True)][
            :MOST_CLOSEST
        ]

    def closeness(self, document: DocumentHeader) -> float:
        if document.id not in self._closeness:
            if not (cosines := self._vectors.of(document, self.direction)):
                # It is new, and must not be buried until it is embedded.
                known = [self._closeness[neighbour] for neighbour in self.closest]
                return known[len(known) // 2] if known else 0
            best, unrelated = max(cosines), self._unrelated
            self.passages[document.id] = min(cosines.index(best), document.passages - 1)
            reach = self._reach[document.id] = (best - unrelated) / (1 - unrelated)
            spread = SOFTNESS * (1 - unrelated)
            total = sum([exp((cosine - best) / spread) for cosine in cosines])
            dilution = self._dilution[document.id] = SOFTNESS * DILUTION * log(len(cosines))
            self._closeness[document.id] = max(reach + SOFTNESS * log(total) - dilution, 0)
        return self._closeness[document.id]

    def gain(self, finalist: Finalist, parts: dict[str, float]) -> float:
        """Return what meaning adds to a score that has these parts, before its `share`."""
        closeness = self.closeness(finalist.document)
        if _is_subject(finalist):
            closeness += self._dilution.get(finalist.document.id, 0)
        others = sum(weight * parts[name] for name, weight in AGAIN.items())
        return max(closeness + others, 0)

    def of_sections(self, document: DocumentHeader, rest: str) -> list[float]:
        """Return how close each passage's section is. `rest` is the query less the title's words.

        A page's every passage is about its subject, so the rest tells them apart.
        """
        if rest not in self._rests:
            table = self._vectors.table  # what all texts have in common tells no sections apart
            self._rests[rest] = table.vectors.direction(table.look_up(rest, self._is_said)[0])
        direction = self._rests[rest]
        headings = self._vectors.of_headings(document, direction) if direction else []
        texts = self._vectors.of(document, direction) if headings else []
        pairs = zip(headings, texts, strict=False)
        return [HEADING_SHARE * heading + (1 - HEADING_SHARE) * text for heading, text in pairs]

    @staticmethod
    def codes(query_terms: QueryTerms) -> set[QueryTerm]:
        return query_terms.typed_in(lambda word: re.search(CODE, word))

    def share(self, query_terms: QueryTerms, finalists: list[int]) -> float:
        """Return the weight of closeness. It gives way to a page's exact name, and to a code."""
        share = query_terms.lexicon.config.meaning_share
        length = len(query_terms.content_terms)
        share *= min(FOR_WORDS, FOR_MANY / length) if length > 1 else FOR_ONE_WORD
        codes = self.codes(query_terms)
        coded = sum(part for term, part in query_terms.typed_content.items() if term in codes)
        share *= max(1 - CODE_GIVES_WAY * coded, LEAST_FOR_CODE)
        if (names := query_terms.names[0].postings) and finalists:
            by_name = Formula([(names, {schema.NUMBER_OF["name"]: TEXT}, 1)], [1, 0, 0])
            best = self._index.scored(self._index.select(Among(finalists)), by_name)
            surest = next((-negated for negated, *_ in best), 0)
            share *= 1 - NAME_GIVES_WAY * min(surest / SURE_NAME, 1)
        return share
