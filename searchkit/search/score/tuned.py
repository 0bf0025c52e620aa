"""Implements the `tuned` ranking: a weighted sum of signals.

The matches are put in the exact order of the signals that the postings give. The best of them, the
finalists, also get the signals that need their text, as do the pages closest in meaning. That only
adds to a score, so the order holds from one page of results to the next.
"""

from __future__ import annotations

from heapq import heapify, heappop, heappush
from itertools import chain, islice

from searchkit.index.conditions import AllOf, Among
from searchkit.search.reading import Reader
from searchkit.search.score.ranking import Ranking, Scored, place_of
from searchkit.search.score.signals import Signals
from searchkit.search.score.text_signals import TextSignals

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

    from searchkit.index.conditions import Matches
    from searchkit.search.score.meaning import Meaning

FINALISTS, MOST_FINALISTS = 20, 30
Place = tuple[float, int]
BONUS_UNIT = 1_000


def finalists_among(in_order: Iterator[Place]) -> tuple[list[int], Iterator[Place]]:
    """Return the best, and the rest. A few that tie with the last count too, whatever their ids."""
    best = list(islice(in_order, FINALISTS))
    for place in in_order:
        if place[0] != best[-1][0] or len(best) == MOST_FINALISTS:
            return [each for _, each in best], chain([place], in_order)
        best.append(place)
    return [each for _, each in best], in_order


class TunedRanking(Ranking):
    def __init__(
        self,
        reader: Reader,
        shares: dict[str, float],
        bonuses: dict[int, int],
        meaning: Meaning | None = None,
    ) -> None:
        self.index = reader.query_terms.lexicon.index
        self.reader = reader
        self.shares = shares
        self.bonuses = bonuses
        self.meaning = meaning
        self._meaning_share: float | None = None
        self._meanings: dict[int, float] = {}  # what it adds to each finalist's score
        self.signals = Signals(reader.query_terms, shares)
        self.text_signals = TextSignals(reader.query_terms)
        # Nothing in here may refer back to this object: a cycle would keep its pages in memory.
        self._finalists: dict[int, Iterator[dict[str, float]]] = {}
        self._values: dict[int, dict[str, float]] = {}  # a finalist's signals, as far as known

    def ranked(self, matches: Matches) -> Iterator[int]:
        """Score only as many as are consumed. A finalist is read only while it might be next."""
        in_order = self.signals.in_order(matches)
        early = [each for each, bonus in self.bonuses.items() if bonus > 0] + list(self._finalists)
        ahead = set(self.index.select(AllOf([matches, Among(early)])) if early else ())
        self.signals.measure(list(ahead))
        if not self._finalists:
            # Chosen without their bonuses, or a bonus would move a score by more than it says.
            best, in_order = finalists_among(in_order)
            closest = (
                [each for each in self.meaning.closest if each not in best] if self.meaning else []
            )
            self.signals.measure(closest)
            ahead.update(self._admit(best + closest))
        queue = list(map(self._place, ahead))
        heapify(queue)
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

    def _admit(self, documents: list[int]) -> list[int]:
        """Make finalists of the documents, and return those that are still there."""
        admitted = self.reader.load(documents)
        for document in admitted:
            values, reading = self.signals.of(document), self.reader.readings[document]
            self._finalists[document] = self.text_signals.narrowing(values, reading)
            self._narrow(document)
        if self.meaning:
            if self._meaning_share is None:
                self._meaning_share = self.meaning.share(self.reader.query_terms, admitted)
            for each in admitted:
                closeness = self.meaning.closeness(self.reader.readings[each].document)
                self._meanings[each] = self._meaning_share * closeness
        return admitted

    def _narrow(self, document: int) -> bool:
        """Tighten the bounds on a finalist's signals. Return False if they are exact already."""
        values = next(self._finalists[document], None) if document in self._finalists else None
        if values is not None:
            self._values[document] = values
        return values is not None

    def _place(self, document: int) -> tuple[float, int]:
        if values := self._values.get(document):
            score = sum([share * values[signal] for signal, share in self.shares.items()])
            score = self.signals.demotions.lowered(
                document, score + self._meanings.get(document, 0)
            )
        else:
            score = self.signals.sums[document]
        return place_of(document, score + self.bonuses.get(document, 0) / BONUS_UNIT)

    def scored(self, documents: list[int]) -> list[Scored]:
        if unranked := [each for each in documents if each not in self.signals.sums]:
            self.signals.measure(unranked)
            self._admit(unranked)
        return list(map(self._scored, documents))

    def _scored(self, document: int) -> Scored:
        while self._narrow(document):
            pass
        values = self._values.get(document) or self.signals.of(document)
        parts = {signal: share * values[signal] for signal, share in self.shares.items()}
        if self.meaning:
            parts["meaning"] = self._meanings.get(document, 0)
        parts |= self.signals.demotions.losses(document, sum(parts.values()))
        if document in self.bonuses:
            parts["bonus"] = self.bonuses[document] / BONUS_UNIT
        return Scored(document, parts)
