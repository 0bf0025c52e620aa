"""Measures the signals that come from the postings alone, and so are cheap for any match."""

from __future__ import annotations

from heapq import heapify, heappop

from searchkit.index import schema
from searchkit.index.schema import MAX_IMPACT
from searchkit.index.scoring import Formula
from searchkit.search.query.terms import QueryTerms
from searchkit.search.score.demotions import Demotions
from searchkit.search.score.ranking import place_of

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator, Sequence

    from searchkit.index.conditions import Matches
    from searchkit.index.interfaces import PostingList

    Columns = dict[str, list[float]]  # by signal, a value for each of some documents

# A name that is only part of the query counts for this much of its share.
PART_NAME = 0.55
# This part of the text signal is for how early the words stand, which only finalists get.
EARLY_PART = 0.12
_ROUNDING = 1e-6


class Signals:
    def __init__(self, query_terms: QueryTerms, shares: dict[str, float]) -> None:
        self.index = query_terms.lexicon.index
        self.shares = shares
        # (a list, its signal, what the highest impact in it adds to that signal)
        self.sources: list[tuple[PostingList, str, float]] = [
            (postings, schema.SIGNALS[field], query_term.weight)
            for query_term in query_terms.all
            for field, postings in query_term.lists.items()
        ]
        self.sources += [
            (name.postings, "name", PART_NAME * name.weight if at else 1)
            for at, name in enumerate(query_terms.names)
            if name.postings
        ]
        self.demotions = Demotions(query_terms)
        # Of each measured document's signals by their shares, less any demotion.
        self.sums: dict[int, float] = {}
        self._rows: dict[int, tuple[Columns, int]] = {}

    def in_order(self, matches: Matches) -> Iterator[tuple[float, int]]:
        """Yield the matches by their sums, as `place_of` gives them.

        The order is that of measuring them all, but one is measured only once it could be next.
        """
        waiting: list[tuple[float, int]] = []
        for group, later_at_most in self.index.candidates(matches, self._formula()):
            self.measure(group)
            waiting += [place_of(each, self.sums[each]) for each in group]
            heapify(waiting)
            while waiting and -waiting[0][0] > later_at_most + _ROUNDING:
                yield heappop(waiting)
        yield from sorted(waiting)

    def _formula(self) -> Formula:
        shares = self.shares | {"text": self.shares["text"] * (1 - EARLY_PART)}
        return Formula(
            linear=[(each, weight * shares[signal]) for each, signal, weight in self.sources],
            text=[(each, weight) for each, signal, weight in self.sources if signal == "text"],
            coverage=shares["coverage"],
            popularity=shares["popularity"],
        )

    def measure(self, documents: list[int]) -> None:
        """Enter the documents in `sums`."""
        if not (documents := [each for each in documents if each not in self.sums]):
            return
        lists = [each for each, _, _ in self.sources]
        *impacts, popularity = self.index.impacts(
            [*lists, *self.demotions.lists.values()], documents
        )
        self.demotions.take(documents, impacts[len(lists) :])
        columns = self._columns(impacts[: len(lists)], popularity)
        sums = [0.0] * len(documents)
        for signal, column in columns.items():
            share = self.shares[signal]
            sums = [total + share * value for total, value in zip(sums, column, strict=True)]
        if self.demotions.shares:
            sums = list(map(self.demotions.lowered, documents, sums))
        self.sums.update(zip(documents, sums, strict=True))
        self._rows.update((document, (columns, row)) for row, document in enumerate(documents))

    def _columns(self, impacts: list[Sequence[int]], popularity: Sequence[int]) -> Columns:
        zeros = [0.0] * len(popularity)
        found: Columns = {}
        for (_, signal, weight), column in zip(self.sources, impacts, strict=True):
            if any(column):
                step, pairs = (
                    weight / MAX_IMPACT,
                    zip(found.get(signal, zeros), column, strict=True),
                )
                found[signal] = [value + step * impact for value, impact in pairs]
                if signal == "text":
                    pairs = zip(found.get("coverage", zeros), column, strict=True)
                    found["coverage"] = [
                        held + weight if impact else held for held, impact in pairs
                    ]
        # Popularity tells relevant pages apart. It must not lift one that hardly matches.
        text = found.get("text", zeros)
        relevance = zip(popularity, text if self.sources else [1] * len(zeros), strict=True)
        return found | {
            "popularity": [rank / MAX_IMPACT * value**0.5 for rank, value in relevance],
            "name": [value if value < 1 else 1 for value in found.get("name", zeros)],
            "coverage": [held * held if held < 1 else 1 for held in found.get("coverage", zeros)],
            "text": [value * (1 - EARLY_PART) for value in text],
        }

    def of(self, document: int) -> dict[str, float]:
        """Return the signals, each from 0 to 1, of a document that has been measured."""
        columns, row = self._rows[document]
        return dict.fromkeys(self.shares, 0.0) | {name: each[row] for name, each in columns.items()}
