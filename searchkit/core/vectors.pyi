from collections.abc import Iterable

class Matrix:
    """Vectors with a signed byte for each number. Each has a scale, which is a float of 32 bits.

    A row that is not there raises IndexError, and sizes that do not fit raise ValueError.
    """

    def __init__(self, numbers: memoryview, scales: memoryview, width: int) -> None: ...
    def direction(self, rows: Iterable[int]) -> bytes:
        """Return the sum of some rows as a unit vector; nothing if they add up to zero."""

    def cosines(self, rows: Iterable[int], direction: bytes) -> list[float]:
        """Return the dot product of each row with a direction. One that no cosine can be is 0."""

    def closer_than(
        self, least: float, start: int, end: int, direction: bytes
    ) -> list[tuple[float, int]]:
        """Return the cosine and the number of each row in a range that has at least that cosine."""

def add_rows(
    target: memoryview,
    target_rows: memoryview,
    source: memoryview,
    source_rows: memoryview,
    width: int,
) -> None:
    """Add each listed row of `source` to the row of `target` that is listed beside it.

    The rows hold floats, and the lists integers, both of 32 bits.
    """
