"""Implements the `tuned` ranking: a weighted sum of signals.

The matches are put in the exact order of the signals that the postings give. The best of them, the
contenders, also get the signals that need positions. The best of those, the finalists, get the ones
that need their text too, as do the pages closest in meaning. That only adds to a score, so the
order holds from one page of results to the next.
"""

from __future__ import annotations

from collections.abc import Iterator
from heapq import heapify, heappop, heappush
from itertools import islice
from operator import mul
from typing import TYPE_CHECKING

from searchkit.index.conditions import AllOf, Among, Matches
from searchkit.search.reading import Readings
from searchkit.search.score.signals import Signals
from searchkit.search.score.text_signals import TextSignals

if TYPE_CHECKING:
    from searchkit.search.score.meaning import Meaning


CONTENDERS = 100
FINALISTS, MOST_FINALISTS = 20, 30
Place = tuple[float, int]
BONUS_UNIT = 1_000
ROUNDING = 1e-8


class Scored:
    """A document's score, with what each signal adds to it in `parts`."""

    def __init__(self, document: int, parts: dict[str, float]) -> None:
        self.document = document
        self.parts = parts
        self.score = sum(parts.values())


def place_of(document: int, score: float) -> tuple[float, int]:
    """Return the key that sorts the best first."""
    return -round(score * 1e9) / 1e9, document


class Ranking:
    def ranked(self, matches: Matches) -> Iterator[int]:
        """Yield the matches, best first. Later calls are for some of the same matches."""
        raise NotImplementedError

    def scored(self, documents: list[int]) -> list[Scored]:
        """Return the documents' scores. A pinned one may be no match."""
        raise NotImplementedError


def finalists_among(contenders: list[Place]) -> list[int]:
    """Return the best. A few that tie with the last count too, whatever their ids."""
    last = contenders[:FINALISTS][-1][0] if contenders else 0
    return [document for negated, document in contenders[:MOST_FINALISTS] if negated <= last]


class TunedRanking(Ranking):
    def __init__(
        self,
        readings: Readings,
        shares: dict[str, float],
        bonuses: dict[int, int],
        meaning: Meaning | None = None,
    ) -> None:
        self.reader = readings.reader
        self.index = self.reader.index
        self.shares = shares
        self.bonuses = bonuses
        self.meaning = meaning
        self._meaning_share: float | None = None
        self._meanings: dict[int, float] = {}  # what it adds to each finalist's score
        self.signals = Signals(self.reader.query_terms, shares)
        self.text_signals = TextSignals(readings, shares)
        # What is added to the signals of the contenders, at most; and what narrows that down.
        # Nothing in here may refer back to this object: a cycle would keep its pages in memory.
        self._gains: dict[int, dict[str, float]] = {}
        self._narrowing: dict[int, Iterator[dict[str, float]]] = {}

    def ranked(self, matches: Matches) -> Iterator[int]:
        """Score only as many as are consumed. A contender is read only while it might be next."""
        in_order = self.signals.in_order(matches)
        early = [document for document, bonus in self.bonuses.items() if bonus > 0] + list(
            self._gains
        )
        ahead = set(self.index.select(AllOf([matches, Among(early)])) if early else ())
        queue = [] if self._gains else self._choose(list(islice(in_order, CONTENDERS)), ahead)
        self.signals.measure(ahead)
        queue += map(self._place, ahead)
        heapify(queue)
        ahead.update(document for _, document in queue)
        upcoming = next(in_order, None)
        while queue or upcoming:
            if upcoming and (not queue or upcoming < queue[0]):
                if upcoming[1] not in ahead:
                    heappush(queue, self._place(upcoming[1]))
                upcoming = next(in_order, None)
            elif self._narrow(document := heappop(queue)[1]):
                heappush(queue, self._place(document))
            else:
                yield document

    def _choose(self, contenders: list[Place], ahead: set[int]) -> list[Place]:
        """Add the finalists to `ahead`, and return the best places that the others may reach.

        They are chosen without their bonuses, or a bonus would move a score by more than it says.
        """
        finalists = finalists_among(contenders)
        finalists += (
            [neighbour for neighbour in self.meaning.closest if neighbour not in finalists]
            if self.meaning
            else []
        )
        self.signals.measure(finalists)
        ahead.update(self._admit(finalists))
        gains, by_positions = self.text_signals.gains, self.text_signals.by_positions
        for _, document in contenders:
            if document not in self._gains:
                self._gains[document] = gains
                self._narrowing[document] = map(by_positions, [document])
        most = self._sum_of(gains) + ROUNDING
        return [
            (negated - most, document) for negated, document in contenders if document not in ahead
        ]

    def _admit(self, documents: list[int]) -> list[int]:
        """Make finalists of the documents, and return those that are still there."""
        admitted = self.reader.load(documents)
        for document in admitted:
            known = self.signals.of(document)
            self._narrowing[document] = self.text_signals.narrowing(document, known)
            self._narrow(document)
        if self.meaning:
            if self._meaning_share is None:
                self._meaning_share = self.meaning.share(self.reader.query_terms, admitted)
            for finalist in admitted:
                closeness = self.meaning.closeness(self.reader.documents[finalist])
                self._meanings[finalist] = self._meaning_share * closeness
        return admitted

    def _narrow(self, document: int) -> bool:
        """Tighten the bounds on a contender's signals. Return False if they are exact already."""
        gains = next(self._narrowing[document], None) if document in self._narrowing else None
        if gains is not None:
            self._gains[document] = gains
        return gains is not None

    def _sum_of(self, values: dict[str, float]) -> float:
        return float(sum(map(mul, map(self.shares.__getitem__, values), values.values())))

    def _place(self, document: int) -> Place:
        score = self.signals.sums[document] + self.bonuses.get(document, 0) / BONUS_UNIT
        if document in self._gains:
            added = self._sum_of(self._gains[document]) + self._meanings.get(document, 0)
            score += added * self.signals.kept_share(document)
        return place_of(document, score)

    def scored(self, documents: list[int]) -> list[Scored]:
        if unranked := [document for document in documents if document not in self.signals.sums]:
            self.signals.measure(unranked)
            self._admit(unranked)
        return list(map(self._scored, documents))

    def _scored(self, document: int) -> Scored:
        while self._narrow(document):
            pass
        values, gains = self.signals.of(document), self._gains.get(document, {})
        parts = {
            name: share * (values[name] + gains.get(name, 0)) for name, share in self.shares.items()
        }
        if self.meaning:
            parts["meaning"] = self._meanings.get(document, 0)
        parts |= self.signals.losses(document, sum(parts.values()))
        if document in self.bonuses:
            parts["bonus"] = self.bonuses[document] / BONUS_UNIT
        return Scored(document, parts)
