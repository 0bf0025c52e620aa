"""Measures the signals that need the positions of a document's terms, or the document itself.

Nearness and earliness are measured here, for every contender. Each other signal has a file of its
name, such as `form.py`, and is measured for the finalists. Its function `measure` takes a
`Finalist` and yields a value from 0 to 1. If that is costly, it may first yield upper bounds, each
tighter than the last: the rest is run only for a page that may still be shown.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from typing import Any

from searchkit.index import schema
from searchkit.index.interfaces import BUILT_IN
from searchkit.lazy import submodules_of
from searchkit.search.query.terms import QueryTerms
from searchkit.search.reading import Reading, Readings
from searchkit.search.score.signals import EARLY_PART

FARTHEST = 10  # terms between two that can still be near
WINDOW = 40  # terms of a sentence or two
EARLY = 50  # terms within which half of the reward for an early place is gone
PAIRS = 1.0  # the gain from neighbours for which a term gets half of its reward
_WITHOUT_FILE = {*BUILT_IN, *schema.SIGNALS.values(), "nearness"}
_file_of: Any = submodules_of("searchkit.search.score")


class TypedQuery:
    """What the visitor typed, without what stands in for it."""

    def __init__(self, query_terms: QueryTerms) -> None:
        self.text = query_terms.text.removesuffix("()")
        self.terms = [term for term in query_terms.content_terms if term.typed]
        self.weight = sum(term.weight for term in self.terms)
        self.is_unfinished = query_terms.is_unfinished
        self.has_several_words = len(query_terms.typed) > 1


class Finalist:
    def __init__(
        self, query: TypedQuery, readings: Readings, number: int, signals: dict[str, float]
    ) -> None:
        self.query = query
        self.document = readings.reader.documents[number]  # its address, title, date and so on
        self.signals = signals  # those that the postings gave
        self._readings, self._number = readings, number

    def reading(self) -> Reading:
        """Read where the terms stand in it, and which passages are best."""
        return self._readings[self._number]


class TextSignals:
    def __init__(self, readings: Readings, names: Iterable[str]) -> None:
        self.readings = readings
        self.query = query = TypedQuery(readings.reader.query_terms)
        self.weights = [
            term.weight / query.weight if term in query.terms else 0
            for term in readings.reader.terms
        ]
        # The most that positions can add to each signal.
        self.gains = {"text": EARLY_PART, "nearness": float(query.has_several_words)}
        self._files = {name: _file_of(name) for name in names if name not in _WITHOUT_FILE}

    def by_positions(self, document: int) -> dict[str, float]:
        """Return what the positions of the terms add to each signal."""
        if not self.query.weight:
            return {}
        reading = self.readings[document]
        starts = [(term, reading.first[term]) for term in self.query.terms if term in reading.first]
        early = (
            sum([term.weight * EARLY / (EARLY + start) for term, start in starts])
            / self.query.weight
        )
        near, count = 0.0, len(reading.in_order())
        if len(starts) > 1:
            gains = zip(self.weights, reading.hits.pair_gains(self.weights, FARTHEST), strict=True)
            near = 0.65 * sum([weight * gain / (gain + PAIRS) for weight, gain in gains])
            near += 0.25 * reading.hits.best_window(self.weights, WINDOW)
        return {"text": EARLY_PART * early, "nearness": near + 0.1 * count / (count + 0.5)}

    def narrowing(self, document: int, signals: dict[str, float]) -> Iterator[dict[str, float]]:
        """Yield ever tighter upper bounds on what is added to a finalist's signals."""
        if not self.query.weight:
            yield {}
            return
        finalist = Finalist(self.query, self.readings, document, signals)
        bounds = {name: file.measure(finalist) for name, file in self._files.items()}
        values = {name: next(bound) for name, bound in bounds.items()}
        yield self.gains | values
        gains, before = self.by_positions(document), None
        while bounds:
            for name in list(bounds):
                if (value := next(bounds[name], None)) is None:
                    del bounds[name]
                else:
                    values[name] = value
            if values != before:
                before = dict(values)
                yield gains | values
