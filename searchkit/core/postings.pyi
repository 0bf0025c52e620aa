from collections.abc import Iterable, Iterator

from searchkit.core.docsets import DocSet

class Impacts:
    """Documents in rising order, each with an impact from 1 to 255."""

    def __init__(self, pairs: Iterable[tuple[int, int]] = ()) -> None: ...
    def __len__(self) -> int: ...
    def __iter__(self) -> Iterator[tuple[int, int]]: ...

def greatest(lists: list[Impacts]) -> Impacts:
    """Return the union of one list or more. A document has its greatest impact of any."""

class PostingList:
    """The list of a term or a keyword. Its blocks are read when they are needed."""

    key: bytes
    count: int

    def add_to(self, documents: DocSet, fields: int = 0) -> None:
        """Add its documents; with `fields`, those that have one of these bits: see `Inverter`."""

    def count_in(self, documents: DocSet) -> int: ...
    def documents(self, among: DocSet | None = None) -> list[int]: ...
    def impacts(self) -> dict[int, Impacts]:
        """Return its impacts by field."""

def hits_in(lists: list[PostingList], document: int) -> list[bytes]:
    """Return a document's packed hits in each of the lists that has any."""
