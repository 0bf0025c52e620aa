from collections.abc import Iterable

from searchkit.core.docsets import DocSet
from searchkit.core.postings import PostingList

# In `lanes`, bit 2n is for the terms of field n, and bit 2n+1 for their variants.

def phrase_positions(run: Iterable[Iterable[bytes]], lanes: int) -> list[int]:
    """Return where a phrase starts in one document. Each step has the hits of any that may come.

    Steps are taken only for as long as the phrase may still be there.
    """

def add_phrase(documents: DocSet, run: list[PostingList | None], lanes: int) -> None:
    """Add the documents in which these terms follow one another. None is one that none has."""

def coordinates(packed_hits: Iterable[bytes]) -> list[tuple[int, int]]:
    """Return each hit's lane and coordinate."""
