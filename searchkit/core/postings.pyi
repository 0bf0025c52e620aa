from collections.abc import Iterable, Sequence

from searchkit.core.docsets import DocSet

class PostingList:
    """The list of a term or a keyword. Its blocks are read when they are needed."""

    key: bytes
    count: int

    def add_to(self, documents: DocSet, fields: int = 0) -> None:
        """Add its documents; with `fields`, those that have one of these bits: see `Inverter`."""

    def count_in(self, documents: DocSet) -> int: ...
    def documents(self, among: DocSet | None = None) -> list[int]: ...
    def impacts(self) -> list[tuple[int, int, int]]:
        """Return each of its impacts, after its document and its field."""

def list_of(impacts: Iterable[tuple[int, int]]) -> PostingList:
    """Return a list of rising documents, each with an impact from 1 to 255 in field 0."""

def summary_of(lists: Sequence[PostingList | None]) -> tuple[int, int]:
    """Return the fields of any posting, as bits, and how many have an impact in the first."""

def memory_of(lists: Sequence[PostingList | None]) -> int:
    """Return how many bytes they hold of what they have read."""

def hits_in(lists: Sequence[PostingList | None], document: int, most: int) -> list[bytes]:
    """Return a document's packed hits in each list that has any: `most` bytes, or for 0 all."""

def graded_list(size: int, steps: Iterable[tuple[DocSet, int]]) -> PostingList:
    """Return a list that gives the documents of each step its impact. A later step wins."""
