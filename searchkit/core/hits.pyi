from collections.abc import Sequence
from typing import TypeVar

_Term = TypeVar("_Term")

class Hits:
    """Terms go by their numbers. One with no weight is near to nothing."""

    def __init__(self, by_term: list[list[bytes]]) -> None:
        """Take the packed hits of up to 64 terms."""

    def first_positions(self) -> dict[int, int]: ...
    def pair_gains(self, weights: Sequence[float], farthest: int) -> list[float]:
        """Return each term's sum of inverse square distances to the other terms next to it."""

    def best_window(self, weights: Sequence[float], width: int) -> float:
        """Return the most weight that a window holds, of those that hold several terms."""

    def best_passages(
        self,
        weights: Sequence[float],
        starts: list[int],
        worth: Sequence[float],
        gains: dict[int, float],
        most: int,
    ) -> list[tuple[int, float]]:
        """Return the best passages with their scores, given their first positions and the end.

        A term adds its weight times the `worth` of its best rank there. `gains` are by passage.
        """

    def count_between(self, start: int, end: int) -> int: ...
    def by_block(
        self, start: int, offsets: bytes, blocks: list[str], terms: list[_Term]
    ) -> dict[int, tuple[list[int], set[_Term]]]:
        """Return the offsets and the terms of the hits in each block of a passage that has any.

        `start` is the passage's first position, and `offsets` are those that the inverter packed.
        """

def blocks_at(positions: list[int], start: int, offsets: bytes, blocks: list[str]) -> set[int]:
    """Return the blocks of a passage in which any of these positions lies."""
