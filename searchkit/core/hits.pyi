from collections.abc import Sequence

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

    def between(self, start: int, end: int) -> list[tuple[int, int]]:
        """Return each hit in a range: its position, counted from `start`, and its term."""
