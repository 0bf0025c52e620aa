"""The `tuned` ranking: a weighted sum of signals, with bounded work.

A rough pass over the postings picks candidates, these get their exact signals, and the best of
them also get the signals that need their text. Each step only adds to a score, so the order holds
from one page of results to the next.
"""

from __future__ import annotations

from heapq import nlargest

from searchkit.search.closeness import add_text_signals
from searchkit.search.concepts import Concepts
from searchkit.search.signals import Signals
from searchkit.store.records import Record
from searchkit.store.search_db import SearchDb

CANDIDATES = 200
FINALISTS = 24
BONUS_UNIT = 1_000


class Scored:
    """`parts` is what each signal adds to the score."""

    def __init__(self, document: int, parts: dict[str, float], values: dict[str, float]) -> None:
        self.document = document
        self.parts = parts
        self.values = values
        self.score = sum(parts.values())


def best_first(scored: list[Scored]) -> list[Scored]:
    return sorted(scored, key=lambda each: (-round(each.score, 9), each.document))


class TunedRanking:
    def __init__(
        self, db: SearchDb, concepts: Concepts, shares: dict[str, float], bonuses: dict[int, int]
    ) -> None:
        self.db = db
        self.concepts = concepts
        self.shares = shares
        self.bonuses = bonuses
        self.signals = Signals(concepts, db.popularity, shares)
        self.records: dict[int, Record] = {}

    def ranked(self, matches: set[int], wanted: int) -> list[Scored]:
        """At least the `wanted` best, in order."""
        favoured = [each for each, bonus in self.bonuses.items() if bonus > 0 and each in matches]
        candidates = list({*self._candidates(matches), *favoured})
        head = best_first(self._scored(self.signals.exact(candidates)))
        # Chosen without their bonuses, or a bonus would move a score by more than it says.
        finalists = nlargest(
            FINALISTS, head, key=lambda each: each.score - each.parts.get("bonus", 0)
        )
        others = set(head).difference(finalists)
        head = best_first(
            [*self.completed([each.document for each in finalists], finalists), *others]
        )
        sunk = [each for each in head if each.parts.get("bonus", 0) < 0]
        if wanted <= len(head) - len(sunk) or len(head) == len(matches):
            return head
        tail = self._scored(self.signals.exact(list(matches.difference(candidates))))
        return [each for each in head if each not in sunk] + best_first(tail + sunk)

    def _candidates(self, matches: set[int]) -> list[int]:
        if len(matches) <= CANDIDATES:
            return list(matches)
        rough = self.signals.rough(matches, bounded=True)
        if len(rough) < CANDIDATES:  # the matches are few among the best of each list
            rough = self.signals.rough(matches, bounded=False)
        if len(rough) < CANDIDATES:
            rough = {each: self.db.popularity[each] / 1e6 for each in matches} | rough
        return nlargest(CANDIDATES, rough, key=rough.__getitem__)

    def completed(self, documents: list[int], scored: list[Scored] | None = None) -> list[Scored]:
        """With all their signals."""
        found = (
            {each.document: each.values for each in scored}
            if scored
            else self.signals.exact(documents)
        )
        for record in self.db.records(documents):
            self.records[record.id] = record
            add_text_signals(found[record.id], self.concepts, record)
        return self._scored(found)

    def _scored(self, found: dict[int, dict[str, float]]) -> list[Scored]:
        scored = []
        for document, values in found.items():
            parts = {signal: share * values[signal] for signal, share in self.shares.items()}
            if document in self.bonuses:
                parts["bonus"] = self.bonuses[document] / BONUS_UNIT
            scored.append(Scored(document, parts, values))
        return scored
