"""Says what the pipeline needs of a ranking."""

from __future__ import annotations

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

    from searchkit.index.conditions import Matches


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
