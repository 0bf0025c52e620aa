"""Reads posting lists, which give the impact of one term in one field of each document.

A list is two blobs: document ids in rising order, and an impact from 1 to 255 for each. FTS5 scores
every match of a common word before it can name the best; with the impacts in one string of bytes,
finding the best few hundred takes microseconds.
"""

from __future__ import annotations

from array import array
from bisect import bisect_left
from zlib import crc32

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable, Sequence

# The TEXT list of a term has every document that holds it in any field but NAME.
TEXT, TITLE, HEADING, KEYWORDS, DESCRIPTION, PATH, INBOUND, NAME = range(8)
FIELD_BITS = 3
MAX_IMPACT = 255
FEW = 5


def key_of(language: str, term: str) -> int:
    """Return a term's key. Adding a field to it gives the key of one posting list.

    A hash keeps the table small and its keys integers.
    """
    text = f"{language} {term}".encode()
    return (crc32(text) << 28 ^ crc32(text[::-1])) << FIELD_BITS


class Postings:
    __slots__ = ("documents", "impacts")

    def __init__(self, documents: bytes, impacts: bytes) -> None:
        self.documents = array("I", documents)
        self.impacts = impacts

    def __len__(self) -> int:
        return len(self.impacts)

    def among(self, wanted: set[int]) -> dict[int, int]:
        """Return the impact of each document of `wanted` that is in the list."""
        documents, impacts = self.documents, self.impacts
        if len(impacts) < 12 * len(wanted):
            held = wanted.intersection(documents)
            return {each: impacts[bisect_left(documents, each)] for each in held}
        last = len(impacts) - 1
        return {
            each: impacts[at]
            for each in wanted
            if documents[at := bisect_left(documents, each, 0, last)] == each
        }

    def top(self, most: int) -> list[tuple[int, int]]:
        """Return (document, impact) for the `most` documents with the highest impacts."""
        documents, impacts = self.documents, self.impacts
        if len(impacts) <= most:
            return list(zip(documents, impacts, strict=True))
        found: list[tuple[int, int]] = []
        for impact in range(MAX_IMPACT, 0, -1):
            at = impacts.find(impact)
            while at >= 0:
                found.append((documents[at], impact))
                if len(found) == most:
                    return found
                at = impacts.find(impact, at + 1)
        return found

    def without(self, gone: list[int]) -> tuple[bytes, bytes]:
        """Return the list's two blobs without these documents."""
        documents, impacts = self.documents[:], bytearray(self.impacts)
        for document in gone:
            at = bisect_left(documents, document)
            if at < len(documents) and documents[at] == document:
                del documents[at], impacts[at]
        return documents.tobytes(), bytes(impacts)


def among_any(lists: Sequence[Postings], wanted: set[int]) -> dict[int, int]:
    """Return each wanted document's highest impact in any of the lists."""
    if len(lists) == 1:
        return lists[0].among(wanted)
    return dict(sorted([pair for each in lists for pair in each.among(wanted).items()]))


def top_in(lists: Sequence[Postings], most: int) -> Iterable[tuple[int, int]]:
    """Return (document, impact) for about the `most` highest impacts in the lists.

    Each list contributes in proportion to its length, and a short one still gives a few.
    """
    if len(lists) == 1:
        return lists[0].top(most)
    share = min(most / max(sum(map(len, lists)), 1), 1)
    pairs = [pair for each in lists for pair in each.top(int(share * len(each)) + FEW)]
    return dict(sorted(pairs)).items()
