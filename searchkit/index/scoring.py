"""The part of a score that comes from the postings, in the form that a backend can bound."""

from __future__ import annotations

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any


class Formula:
    """With each impact and the popularity from 0 to 1, a document's score is at most:

        sum(weight * impact, over `linear`)
        + coverage * sum(weight, over those of `text` that hold it) ** 2
        + popularity * its popularity * sum(weight * impact, over `text`) ** 0.5

    The lists are those that the backend's `postings` gave. The weights in `text` sum to 1 at most.
    With no `text`, the last factor is 1.
    """

    def __init__(
        self,
        linear: list[tuple[Any, float]],
        text: list[tuple[Any, float]],
        coverage: float,
        popularity: float,
    ) -> None:
        self.linear = linear
        self.text = text
        self.coverage = coverage
        self.popularity = popularity
