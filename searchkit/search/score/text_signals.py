"""Measures the signals that need the positions of a document's terms, or its text."""

from __future__ import annotations

from collections.abc import Iterator

from searchkit.core.excerpts import stands_in
from searchkit.search.query.terms import QueryTerm
from searchkit.search.reading import Reading, Readings
from searchkit.search.score.signals import EARLY_PART

LEAST_SHARE = 0.85  # of what the best passage holds, for another to be read
FARTHEST = 10  # terms between two that can still be near
WINDOW = 40  # terms of a sentence or two
EARLY = 50  # terms within which half of the reward for an early place is gone
PAIRS = 1.0  # the gain from neighbours for which a term gets half of its reward


class TextSignals:
    def __init__(self, readings: Readings) -> None:
        self.readings = readings
        self.reader = reader = readings.reader
        query_terms = reader.query_terms
        self.content_terms = [term for term in query_terms.content_terms if term.typed]
        self.total = sum(term.weight for term in self.content_terms)
        self.weights = [
            term.weight / self.total if term in self.content_terms else 0 for term in reader.terms
        ]
        self.query = query_terms.text.removesuffix("()")
        self.several = len(query_terms.typed) > 1
        # The most that positions can add to each signal.
        self.gains = {"text": EARLY_PART, "nearness": float(self.several)}

    def by_positions(self, document: int) -> dict[str, float]:
        """Return what the positions of the terms add to each signal."""
        if not self.total:
            return {}
        reading = self.readings[document]
        starts = [
            (term, reading.first[term]) for term in self.content_terms if term in reading.first
        ]
        early = sum([term.weight * EARLY / (EARLY + start) for term, start in starts]) / self.total
        near, count = 0.0, len(reading.in_order())
        if len(starts) > 1:
            gains = zip(self.weights, reading.hits.pair_gains(self.weights, FARTHEST), strict=True)
            near = 0.65 * sum([weight * gain / (gain + PAIRS) for weight, gain in gains])
            near += 0.25 * reading.hits.best_window(self.weights, WINDOW)
        return {"text": EARLY_PART * early, "nearness": near + 0.1 * count / (count + 0.5)}

    def narrowing(self, document: int, name: float) -> Iterator[dict[str, float]]:
        """Yield ever tighter upper bounds on what a finalist's positions and its text add.

        The first reads only the title, the second also the positions, and the last, which is exact,
        also the best passages. `name` is its signal of that name.
        """
        if not self.total:
            yield {}
            return
        title = self.reader.documents[document].title
        lowered = title.lower()
        in_title = stands_in(self.query.lower(), lowered)
        yield self.gains | {"form": _form(1, 1, name, in_title)}

        gains, reading = self.by_positions(document), self.readings[document]
        held = [
            term for term in self.content_terms if term in reading.first or term.typed in lowered
        ]
        has_all = all(term in reading.first for term in self.content_terms)
        may_be_literal = in_title or has_all or not self.several
        most = _form(self._share(held), may_be_literal, name, in_title)
        yield gains | {"form": most}

        for text in _growing(title, reading):
            lowered = text.lower()
            as_typed = self._share([term for term in held if stands_in(term.typed, lowered)])
            literal = _literal(self.query, text, lowered) if may_be_literal else 0
            if (form := _form(as_typed, literal, name, in_title)) >= most:
                break
        yield gains | {"form": form}

    def _share(self, query_terms: list[QueryTerm]) -> float:
        return sum([term.weight for term in query_terms]) / self.total


def _growing(text: str, reading: Reading) -> Iterator[str]:
    """Yield a text, and then that with more and more of the document's best passages."""
    yield text
    for number in reading.best(LEAST_SHARE):
        text = "\n".join([text, *reading.passage(number).blocks])
        yield text


def _form(words: float, literal: float, name: float, in_title: bool) -> float:
    """Return the `form` signal, for words with the endings typed and for the query verbatim."""
    return 0.15 * words + literal * (0.35 + 0.4 * name) + 0.1 * in_title


def _literal(query: str, text: str, lowered: str) -> float:
    """Return 1 if the query occurs verbatim, and less if it does so only ignoring case.

    Case is ignored only for a visitor who typed no capitals.
    """
    return stands_in(query, text) or 0.7 * (query.islower() and stands_in(query, lowered))
