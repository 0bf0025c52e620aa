from collections.abc import Callable, Iterable, Iterator

from searchkit.core.docsets import DocSet
from searchkit.core.postings import PostingList

class Merger:
    def __init__(self, runs: Iterable[Iterable[bytes]], first_block: int) -> None:
        """The runs come in the order of their documents. Each is read a chunk at a time."""

    def __iter__(self) -> Iterator[tuple[int, bytes]]:
        """Yield the dictionary's blocks, each with its number."""

    def root(self) -> bytes:
        """Return what opens the dictionary, once all blocks have been taken."""

def run_without(
    lists: Iterable[PostingList],
    erased: DocSet,
    doubted: DocSet,
    keeps: Callable[[bytes, int], bool],
) -> Iterator[bytes]:
    """Copy a dictionary's lists into a run, without the postings of the erased documents.

    Of each term that a doubted document has with no hits, `keeps` is asked, by key and document.
    """
