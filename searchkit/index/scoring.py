"""The part of a score that comes from the postings, in the form that a backend takes."""

from __future__ import annotations

from collections.abc import Iterable
from typing import Any

from searchkit.core.postings import Impacts
from searchkit.core.scoring import Scorer

Measured = tuple[float, int, list[float]]  # a negated score, a document, and its slots

# These signals come first, and the core has a rule for each: see core/scoring.pyi.
BUILT_IN = ("text", "coverage", "popularity")
TEXT, COVERAGE, POPULARITY = range(3)


class Formula:
    """Each source is a list that the backend's `postings` gave, a slot and a weight.

    The slots are those of the `shares`, and then so many `losses`.
    """

    def __init__(
        self, sources: list[tuple[Any, int, float]], shares: list[float], losses: int = 0
    ) -> None:
        self.sources = sources
        self.shares = shares
        self.losses = losses

    def scorer(self, lists: Iterable[Impacts], popularity: bytes) -> Scorer:
        """`lists` hold the impacts of each source in turn."""
        pairs = zip(lists, self.sources, strict=True)
        sources = [(impacts, slot, weight) for impacts, (_, slot, weight) in pairs]
        return Scorer(sources, self.shares, self.losses, popularity)
