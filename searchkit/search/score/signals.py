"""Measures the signals that come from the postings alone, and so are cheap for any match."""

from __future__ import annotations

from searchkit.index import postings
from searchkit.index.postings import MAX_IMPACT
from searchkit.search.query.terms import QueryTerms

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Set

    from searchkit.index.interfaces import Alternatives, Weighted

_FIELD_SIGNALS = {
    postings.TEXT: "text",
    postings.TITLE: "title",
    postings.HEADING: "headings",
    postings.KEYWORDS: "keywords",
    postings.DESCRIPTION: "description",
    postings.PATH: "url",
    postings.INBOUND: "link_text",
}
# A name that is only part of the query counts for this much of its share.
PART_NAME = 0.55
# This part of the text signal is for how early the words stand, which only finalists get.
EARLY_PART = 0.12


class Signals:
    def __init__(self, query_terms: QueryTerms, shares: dict[str, float]) -> None:
        self.db = query_terms.lexicon.db
        self.shares = shares
        self.has_words = bool(query_terms.all)
        # (lists, their signal, what the highest impact in them adds to that signal)
        self.sources: list[tuple[Alternatives, str, float]] = [
            (lists, _FIELD_SIGNALS[field], query_term.weight)
            for query_term in query_terms.all
            for field, lists in query_term.lists.items()
        ]
        self.sources += [
            (name.lists, "name", PART_NAME * name.weight if at else 1)
            for at, name in enumerate(query_terms.names)
            if name.lists
        ]
        # By signal and then by document, from 0 to 1. What is missing is 0.
        self._values: dict[str, dict[int, float]] = {signal: {} for signal in shares}

    def rough(self) -> list[Weighted]:
        """Return the weighted posting lists for a rough score that picks candidates."""
        coverage = self.shares["coverage"]
        return [
            (
                lists,
                weight * self.shares[signal] / MAX_IMPACT,
                weight * coverage * (signal == "text"),
            )
            for lists, signal, weight in self.sources
        ]

    def measure(self, documents: Set[int]) -> dict[int, float]:
        """Measure the documents' signals, and return the weighted sum for each document."""
        held, popularity = self.db.impacts([lists for lists, _, _ in self.sources], documents)
        found: dict[str, dict[int, float]] = {signal: {} for signal in self.shares}
        for (_, signal, weight), impacts in zip(self.sources, held, strict=True):
            values, step = found[signal], weight / MAX_IMPACT
            for document, impact in impacts.items():
                values[document] = values.get(document, 0) + step * impact
            if signal == "text":
                coverage = found["coverage"]
                for document in impacts:
                    coverage[document] = coverage.get(document, 0) + weight
        # Popularity tells relevant pages apart. It must not lift one that hardly matches.
        relevance = found["text"] if self.has_words else dict.fromkeys(documents, 1.0)
        found["popularity"] = {d: popularity[d] / MAX_IMPACT * r**0.5 for d, r in relevance.items()}
        found["name"] = {d: min(value, 1) for d, value in found["name"].items()}
        found["coverage"] = {d: min(value, 1) ** 2 for d, value in found["coverage"].items()}
        found["text"] = {d: value * (1 - EARLY_PART) for d, value in found["text"].items()}

        sums = dict.fromkeys(documents, 0.0)
        for signal, share in self.shares.items():
            self._values[signal] |= found[signal]
            for document, value in found[signal].items():
                sums[document] += share * value
        return sums

    def of(self, document: int) -> dict[str, float]:
        """Return the signals of a document that `measure` has seen."""
        return {signal: values.get(document, 0.0) for signal, values in self._values.items()}
