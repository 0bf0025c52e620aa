"""Finds and reads the few passages of a document that hold the most of a query.

Scoring and excerpts share these, so a search costs the same on a long page as on a short one.
"""

from __future__ import annotations

from bisect import bisect_left

from searchkit.index import locator
from searchkit.index.documents import StoredDocument
from searchkit.index.locator import IN_LABEL, PLACE_BITS, Places
from searchkit.index.passages import USUAL_LENGTH, Passage
from searchkit.search.query.terms import QueryTerm, QueryTerms
from searchkit.text import analysis
from searchkit.text.blocks import BLOCK_END

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable

MOST_PLACES = 200  # of one term that are weighed, besides those where rarer terms stand too
MOST_FOLLOWED = 40
# What a term is worth in a link, in text and in a label, and what a passage gains from a name.
WORTH = (0.4, 1.0, 1.6)
NAMED = 2.0
_PLACE = (1 << PLACE_BITS) - 1


class Reader:
    """The documents of one search, each with what has been read of it."""

    def __init__(self, query_terms: QueryTerms) -> None:
        self.query_terms = query_terms
        self.readings: dict[int, Reading] = {}

    def load(self, ids: Iterable[int]) -> list[int]:
        """Put documents into `readings`, and return those that are there.

        In a cluster, a page can be removed between two steps of a search.
        """
        wanted = list(ids)
        if unread := [each for each in wanted if each not in self.readings]:
            for document in self.query_terms.lexicon.index.documents(unread):
                self.readings[document.id] = Reading(self.query_terms, document)
        return [each for each in wanted if each in self.readings]


class ReadPassage:
    """A passage with its text, and its streams of terms and of variants: see text/analysis.py."""

    def __init__(self, number: int, passage: Passage, analyser: analysis.Analyser) -> None:
        self.number = number
        self.passage = passage
        self.text = BLOCK_END.join(passage.blocks)
        self._analyser = analyser
        self._streams: tuple[str, str] | None = None

    def streams(self) -> tuple[str, str]:
        if self._streams is None:
            terms, variants = self._analyser.streams(analysis.split(self.text))
            self._streams = " " + terms, " " + variants
        return self._streams


class Reading:
    """Where the query's terms stand in one document."""

    def __init__(self, query_terms: QueryTerms, document: StoredDocument) -> None:
        self.query_terms = query_terms
        self.document = document
        self.first: dict[QueryTerm, int] = {}  # the first passage of each term that the text holds
        self.scores: dict[int, float] = {}  # by passage, from the locator alone
        self._promising: list[int] | None = None
        self._read: dict[int, ReadPassage] = {}

    def promising(self) -> list[int]:
        """Return the passages that hold a term, the likeliest to answer the query first."""
        if self._promising is None:
            document, scores = self.document, self.scores
            located = [(each, self._places_of(each)) for each in self.query_terms.telling]
            # Short lists go first, as a long one is followed only where other terms stand.
            located.sort(key=lambda pair: any(len(each.entries) > MOST_PLACES for each in pair[1]))
            for query_term, lists in located:
                self._weigh(query_term, lists)
            if key := self.query_terms.names[0].keys[document.stemmer]:
                named = document.places(locator.name_term(key))
                for entry in named.entries[:MOST_PLACES] if scores else ():
                    number = entry - named.base >> PLACE_BITS
                    scores[number] = scores.get(number, 0) + NAMED
            self._promising = sorted(sorted(scores), key=scores.__getitem__, reverse=True)
        return self._promising

    def _places_of(self, query_term: QueryTerm) -> list[Places]:
        return list(map(self.document.places, query_term.terms.get(self.document.stemmer, ())))

    def _weigh(self, query_term: QueryTerm, lists: list[Places]) -> None:
        scores, weight = self.scores, query_term.weight
        found: dict[int, int] = {}
        for places in lists:
            entries, base = list(places.entries[:MOST_PLACES]), places.base
            if len(places.entries) > MOST_PLACES:
                entries += self._later(places)
            own = {entry - base >> PLACE_BITS: entry & _PLACE for entry in entries}
            found = (
                found | {n: at for n, at in own.items() if at >= found.get(n, 0)} if found else own
            )
        if found:
            self.first[query_term] = min(found)
        worth = [weight * each for each in WORTH]
        for number, place in found.items():
            scores[number] = scores.get(number, 0) + worth[place]

    def _later(self, places: Places) -> list[int]:
        """Return the entries of a long list that may matter: in labels, or beside rarer terms."""
        entries, scores = places.entries, self.scores
        found = [
            each for each in entries[MOST_PLACES : 3 * MOST_PLACES] if each & _PLACE == IN_LABEL
        ]
        for number in sorted(scores, key=scores.__getitem__, reverse=True)[:MOST_FOLLOWED]:
            least = places.base + (number << PLACE_BITS)
            at = bisect_left(entries, least)
            found += [each for each in entries[at : at + 1] if each - least <= _PLACE]
        return found

    def start_of(self, query_term: QueryTerm) -> float:
        """Return how many passages stand before a term. In one that is unread, half of it does."""
        number = self.first[query_term]
        text = self._read[number].text.lower() if number in self._read else ""
        at = text.find(query_term.typed[:4])
        return number + (min(at / USUAL_LENGTH, 1) if at >= 0 else 0.5)

    def read(self, number: int) -> ReadPassage:
        if number not in self._read:
            analyser = self.query_terms.lexicon.analysers[self.document.stemmer]
            self._read[number] = ReadPassage(number, self.document.passage(number), analyser)
        return self._read[number]

    def best(self, most: int, least_share: float) -> list[int]:
        """Return the passages that stand for the document, with a quoted phrase if it has one.

        They score at least `least_share` of what the first does.
        """
        promising = self.promising()
        least = least_share * max(self.scores.values(), default=0)
        best = [number for number in promising[:most] if self.scores[number] >= least]
        if phrases := self.query_terms.phrases(self.document.stemmer):
            # The locator has few places of stop words.
            is_located = not all(each.stop for each in self.query_terms.telling)
            for number in (promising if is_located else range(self.document.passages))[
                :MOST_FOLLOWED
            ]:
                if any(phrase in self.read(number).streams()[0] for phrase in phrases):
                    return best if number in best else [number, *best[:-1]]
        return best
