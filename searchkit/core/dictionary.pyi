from collections.abc import Callable, Iterator

from searchkit.core.docsets import DocSet
from searchkit.core.postings import PostingList

class Dictionary:
    def __init__(self, root: bytes, read: Callable[[int], bytes]) -> None:
        """`root` and the blocks that `read` gives by their numbers come from a `Merger`."""

    def get(self, key: bytes) -> PostingList | None: ...
    def between(self, low: bytes, high: bytes, backwards: bool = False) -> Iterator[PostingList]:
        """Yield the lists whose keys are at least `low`, and below `high`."""

    def starting(self, prefix: bytes, backwards: bool = False) -> Iterator[PostingList]: ...
    def counts(self, prefix: bytes, skipped: int, among: DocSet | None = None) -> dict[str, int]:
        """Return how many documents have each key that starts so, less its first bytes."""
