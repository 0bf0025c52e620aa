"""Implements the `tuned` ranking: a weighted sum of signals, with bounded work.

A rough pass over the postings picks candidates, and these get their exact signals. The best of
them, the finalists, also get the signals that need their text. Each step only adds to a score, so
the order holds from one page of results to the next.
"""

from __future__ import annotations

from heapq import heapify, heappop, heappush

from searchkit.index.documents import StoredDocument
from searchkit.search.query.terms import QueryTerms
from searchkit.search.score.signals import Signals
from searchkit.search.score.text_signals import TextSignals

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable, Iterator

    from searchkit.index.interfaces import Matches

CANDIDATES = 200
FINALISTS = 24
BONUS_UNIT = 1_000


class Scored:
    """A document's score, with what each signal adds to it in `parts`."""

    def __init__(self, document: int, parts: dict[str, float]) -> None:
        self.document = document
        self.parts = parts
        self.score = sum(parts.values())


def best_first(scored: list[Scored]) -> list[Scored]:
    return sorted(scored, key=lambda each: _place(each.document, each.score))


def _place(document: int, score: float) -> tuple[float, int]:
    return -round(score, 9), document


class TunedRanking:
    def __init__(
        self, query_terms: QueryTerms, shares: dict[str, float], bonuses: dict[int, int]
    ) -> None:
        self.db = query_terms.lexicon.db
        self.shares = shares
        self.bonuses = bonuses
        self.signals = Signals(query_terms, shares)
        self.text_signals = TextSignals(query_terms)
        self.documents: dict[int, StoredDocument] = {}
        self._sums: dict[int, float] = {}  # of the signals from the postings
        # Nothing in here may refer back to this object: a cycle would keep its pages in memory.
        self._finalists: dict[int, Iterator[dict[str, float]]] = {}
        self._completed: dict[int, Scored] = {}

    def ranked(self, matches: Matches, by_site: bool) -> Iterator[int]:
        """Yield the matches, best first, scoring only as many as are consumed."""
        shortlists = self.db.shortlists(matches, self.signals.rough(), CANDIDATES, by_site)
        head = set(next(shortlists))
        if favoured := {each for each, bonus in self.bonuses.items() if bonus > 0}:
            head.update(matches & favoured)
        self._sums = sums = self.signals.measure(head)
        floor = min(sums.values(), default=0)
        sunk = []
        for document, score in self._head_in_order():
            if score < floor - 1e-9:  # its bonus may put it behind later candidates
                sunk.append(_place(document, score))
            else:
                yield document
        for shortlist in shortlists:
            later = self.signals.measure(set(shortlist) - head)
            sums |= later
            places = [_place(each, later[each] + self._bonus(each)) for each in later]
            yield from (document for _, document in sorted(places + sunk))
            sunk = []
        yield from (document for _, document in sunk)

    def _bonus(self, document: int) -> float:
        return self.bonuses.get(document, 0) / BONUS_UNIT

    def _head_in_order(self) -> Iterator[tuple[int, float]]:
        """Yield the first candidates with their scores, best first.

        A finalist's text is examined only while its upper bound would put it next.
        """
        sums = self._sums
        # Chosen without their bonuses, or a bonus would move a score by more than it says.
        finalists = sorted(sorted(sums), key=sums.__getitem__, reverse=True)[:FINALISTS]
        self.read(finalists)
        self._finalists = {each: self._bounds(each) for each in finalists if each in self.documents}
        queue = [
            _place(each, total + self._bonus(each) if bound is None else bound)
            for (each, total), bound in zip(sums.items(), map(self._closer, sums), strict=True)
        ]
        heapify(queue)
        while queue:
            negated, document = heappop(queue)
            closer = self._closer(document)
            if closer is None:
                yield document, -negated
            else:
                heappush(queue, _place(document, closer))

    def _bounds(self, document: int) -> Iterator[dict[str, float]]:
        """Yield ever tighter upper bounds on a document's signals. The last are exact."""
        return self.text_signals.narrowing(self.signals.of(document), self.documents[document])

    def _closer(self, document: int) -> float | None:
        """Return a finalist's next bound; None once its score is exact."""
        values = next(self._finalists[document], None) if document in self._finalists else None
        if values is None:
            return None
        self._completed[document] = self._with_parts(document, values)
        return self._completed[document].score

    def read(self, documents: Iterable[int]) -> None:
        """Load these documents into `documents`, unless they are there already."""
        if unread := set(documents) - self.documents.keys():
            self.documents.update((each.id, each) for each in self.db.documents_with_text(unread))

    def scored(self, documents: list[int]) -> dict[int, Scored]:
        """Return final scores. An unranked document, such as a pin, is measured now."""
        self.read(documents)
        if unranked := set(documents) - self._sums.keys():
            self.signals.measure(unranked)
        for document in unranked:
            self._finalists[document] = self._bounds(document)
        for document in self._finalists.keys() & documents:
            while self._closer(document) is not None:
                pass
        return {
            each: self._completed.get(each) or self._with_parts(each, self.signals.of(each))
            for each in documents
        }

    def _with_parts(self, document: int, values: dict[str, float]) -> Scored:
        parts = {signal: share * values[signal] for signal, share in self.shares.items()}
        if document in self.bonuses:
            parts["bonus"] = self._bonus(document)
        return Scored(document, parts)
