from collections.abc import Iterable, Iterator

class Merger:
    def __init__(self, runs: Iterable[Iterable[bytes]], first_block: int) -> None:
        """The runs come in the order of their documents. Each is read a chunk at a time."""

    def __iter__(self) -> Iterator[tuple[int, bytes]]:
        """Yield the dictionary's blocks, each with its number."""

    def root(self) -> bytes:
        """Return what opens the dictionary, once all blocks have been taken."""
