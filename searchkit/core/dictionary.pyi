from collections.abc import Callable, Iterator

from searchkit.core.docsets import DocSet
from searchkit.core.postings import PostingList

class Dictionary:
    def __init__(self, root: bytes, read: Callable[[int], bytes]) -> None:
        """`root` and the blocks that `read` gives by their numbers come from a `Merger`."""

    def get(self, key: bytes) -> PostingList | None: ...
    def first_documents(self, keys: list[bytes], high: bytes) -> list[int]:
        """Take rising keys, and return the first document of the first list from each on.

        The answer ends where there is no such list below `high`.
        """

    def add_between(self, documents: DocSet, low: bytes, high: bytes, fields: int = 0) -> None:
        """Add the documents of the keys from `low` and below `high`. `fields` are bits of hits."""

    def starting(self, prefix: bytes, backwards: bool = False) -> Iterator[PostingList]: ...
    def counts(self, prefix: bytes, skipped: int, among: DocSet | None = None) -> dict[str, int]:
        """Return how many documents have each key that starts so, less its first bytes."""

def after(prefix: bytes) -> bytes:
    """Return a key that comes after all that start so, and before all later ones."""
