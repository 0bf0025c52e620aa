"""Implements the `tuned` ranking: a weighted sum of signals.

The matches are put in the exact order of the signals that the postings give. The best of them, the
contenders, also get the signals that need positions. The best of those, the finalists, get the ones
that need their text too, as do the pages closest in meaning. That only adds to a score, so the
order holds from one page of results to the next.
"""

from __future__ import annotations

from collections.abc import Iterator
from heapq import heappop, heappush
from itertools import chain, islice

from searchkit.index import schema
from searchkit.index.conditions import AllOf, Among, Matches
from searchkit.index.interfaces import Measured
from searchkit.lazy import TYPE_CHECKING
from searchkit.search.reading import Readings
from searchkit.search.score.finalists import Finalist, measures_of
from searchkit.search.score.signals import EARLY_PART, ROUNDING, Signals

if TYPE_CHECKING:
    from searchkit.search.score.meaning import Meaning


CONTENDERS = 100
FINALISTS, MOST_FINALISTS = 20, 30
BONUS_UNIT = 1_000


def place_of(document: int, score: float) -> tuple[float, int]:
    """Return the key that sorts the best first."""
    return -round(score * 1e9) / 1e9, document


class Ranking:
    def ranked(self, matches: Matches) -> Iterator[int]:
        """Yield the matches, best first. Later calls are for some of the same matches."""
        raise NotImplementedError

    def scores(self, documents: list[int]) -> dict[int, float]:
        """Return the documents' scores. A pinned one may be no match."""
        raise NotImplementedError

    def parts(self, document: int) -> dict[str, float]:
        """Return what each signal adds to a score that has been asked for."""
        raise NotImplementedError


def finalists_among(contenders: list[Measured]) -> list[int]:
    """Return the best. A few that tie with the last count too, whatever their ids."""
    last = contenders[:FINALISTS][-1][0] if contenders else 0
    return [found[1] for found in contenders[:MOST_FINALISTS] if found[0] <= last]


class TunedRanking(Ranking):
    def __init__(
        self,
        readings: Readings,
        shares: dict[str, float],
        bonuses: dict[int, int],
        meaning: Meaning | None = None,
    ) -> None:
        self.readings, self.query = readings, readings.query_terms
        self.index = readings.index
        self.shares = shares
        self.bonuses = bonuses
        self.meaning = meaning
        self.signals = Signals(self.query, shares)
        self._early_share = shares["text"] * EARLY_PART
        self._measures = measures_of(shares)
        self._meaning_share: float | None = None
        self._contenders: set[int] | None = None
        self._finalists: list[int] = []
        # What each rescored document's score gains, by signal.
        self._gains: dict[int, dict[str, float]] = {}
        self._lifts: dict[int, float] = {}  # see recency.py

    def ranked(self, matches: Matches) -> Iterator[int]:
        """Read a contender only when it may be next: in a cluster, that takes a request."""
        in_order = self.signals.in_order(matches)
        early = [document for document, bonus in self.bonuses.items() if bonus > 0]
        early += self._finalists
        ahead = set(self.index.select(AllOf([matches, Among(early)])) if early else ())
        if self._contenders is None:
            best = list(islice(in_order, CONTENDERS))
            self._contenders, in_order = {found[1] for found in best}, chain(best, in_order)
            ahead.update(self._choose_finalists(best))
        self.signals.measure(ahead)
        queue = sorted([place_of(document, self._score(document)) for document in ahead])
        most = self._early_share + ROUNDING
        if len(self.query.typed) > 1:
            most += self.shares["nearness"]
        for negated, document, _, _ in in_order:
            at_best = (negated - most if document in self._contenders else negated, document)
            while queue and queue[0] < at_best:
                yield heappop(queue)[1]
            if document not in ahead:
                heappush(queue, place_of(document, self._score(document)))
        yield from (document for _, document in sorted(queue))

    def _choose_finalists(self, contenders: list[Measured]) -> list[int]:
        """Bonuses have no say here, or one would move a score by more than it says."""
        closest = self.meaning.closest if self.meaning else []
        self._finalists = self._rescore([*dict.fromkeys(finalists_among(contenders) + closest)])
        if self.index.has_flag(schema.DATED):
            from searchkit.search.score.recency import lifts

            scores = {
                document: self._score(document) - self.bonuses.get(document, 0) / BONUS_UNIT
                for document in self._finalists
            }
            self._lifts = lifts(self.signals, scores)
        return self._finalists

    def _rescore(self, finalists: list[int]) -> list[int]:
        """Measure all the signals of some documents, and return those that are still there."""
        self.signals.measure(finalists)
        finalists = self.readings.load(finalists)
        if self.meaning and self._meaning_share is None:
            self._meaning_share = self.meaning.share(self.query, finalists)
        for document in finalists:
            gains = self._gains[document] = self._by_positions(document)
            finalist = Finalist(self.query, self.readings[document], self.signals)
            for name, measure in self._measures.items() if gains else ():
                gains[name] = self.shares[name] * measure(finalist)
            if self.meaning and self._meaning_share:
                gain = self.meaning.gain(finalist, self.signals.parts(document))
                gains["meaning"] = self._meaning_share * gain
        return finalists

    def _by_positions(self, document: int) -> dict[str, float]:
        """Return a contender's gains; none if the query has no words."""
        if not self.query.typed_content:
            return {}
        early, nearness = self.readings[document].by_positions()
        return {"text": self._early_share * early, "nearness": self.shares["nearness"] * nearness}

    def _score(self, document: int) -> float:
        gains = self._gains.get(document)
        if gains is None and document in (self._contenders or ()):
            gains = self._gains[document] = self._by_positions(document)
        score = self.signals.sum_of(document, sum(gains.values()) if gains else 0)
        if document in self._lifts:
            score += self._lifts[document]
        return score + self.bonuses[document] / BONUS_UNIT if document in self.bonuses else score

    def scores(self, documents: list[int]) -> dict[int, float]:
        if unranked := [document for document in documents if not self.signals.has(document)]:
            self._rescore(unranked)
        return {document: self._score(document) for document in documents}

    def parts(self, document: int) -> dict[str, float]:
        parts = self.signals.parts(document)
        if self.meaning:
            parts["meaning"] = 0
        for name, gain in self._gains.get(document, {}).items():
            parts[name] += gain
        parts |= self.signals.losses(document, sum(parts.values()))
        if document in self._lifts:
            parts["newer"] = self._lifts[document]
        if document in self.bonuses:
            parts["bonus"] = self.bonuses[document] / BONUS_UNIT
        return parts
