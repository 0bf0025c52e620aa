"""Postings say how strongly each document holds a term in one field.

A list is two blobs: document ids in rising order, and a strength from 1 to 255 for each. FTS5
scores every match of a common word before it can name the best; with the strengths in one string
of bytes, finding the best few hundred takes microseconds.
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
    """Add a field to it for the key of a list. A hash keeps the table small and its keys whole."""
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
        """The strengths of those of `wanted` that are in the list."""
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
        """(document, strength) for the `most` strongest."""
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
        """The two blobs, less these documents."""
        documents, impacts = self.documents[:], bytearray(self.impacts)
        for document in gone:
            at = bisect_left(documents, document)
            if at < len(documents) and documents[at] == document:
                del documents[at], impacts[at]
        return documents.tobytes(), bytes(impacts)


def among_any(lists: Sequence[Postings], wanted: set[int]) -> dict[int, int]:
    """For lists that count as one. A document keeps its greatest strength."""
    if len(lists) == 1:
        return lists[0].among(wanted)
    return dict(sorted([pair for each in lists for pair in each.among(wanted).items()]))


def top_in(lists: Sequence[Postings], most: int) -> Iterable[tuple[int, int]]:
    """About the `most` strongest. Each list gives its share, and a short one still a few."""
    if len(lists) == 1:
        return lists[0].top(most)
    share = min(most / max(sum(map(len, lists)), 1), 1)
    pairs = [pair for each in lists for pair in each.top(int(share * len(each)) + FEW)]
    return dict(sorted(pairs)).items()
