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
STRONGEST = 255
FEW = 5


def key_of(language: str, term: str) -> int:
    """Add a field to it for the key of a list. A hash keeps the table small and its keys whole."""
    text = f"{language} {term}".encode()
    return (crc32(text) << 28 ^ crc32(text[::-1])) << FIELD_BITS


class Postings:
    __slots__ = ("documents", "strengths")

    def __init__(self, documents: bytes, strengths: bytes) -> None:
        self.documents = array("I", documents)
        self.strengths = strengths

    def __len__(self) -> int:
        return len(self.strengths)

    def among(self, wanted: set[int]) -> dict[int, int]:
        """The strengths of those of `wanted` that are in the list."""
        documents, strengths = self.documents, self.strengths
        if len(strengths) < 12 * len(wanted):
            held = wanted.intersection(documents)
            return {each: strengths[bisect_left(documents, each)] for each in held}
        last = len(strengths) - 1
        return {
            each: strengths[at]
            for each in wanted
            if documents[at := bisect_left(documents, each, 0, last)] == each
        }

    def strongest(self, most: int) -> list[tuple[int, int]]:
        """(document, strength) for the `most` strongest."""
        documents, strengths = self.documents, self.strengths
        if len(strengths) <= most:
            return list(zip(documents, strengths, strict=True))
        found: list[tuple[int, int]] = []
        for strength in range(STRONGEST, 0, -1):
            at = strengths.find(strength)
            while at >= 0:
                found.append((documents[at], strength))
                if len(found) == most:
                    return found
                at = strengths.find(strength, at + 1)
        return found

    def without(self, gone: list[int]) -> tuple[bytes, bytes]:
        """The two blobs, less these documents."""
        documents, strengths = self.documents[:], bytearray(self.strengths)
        for document in gone:
            at = bisect_left(documents, document)
            if at < len(documents) and documents[at] == document:
                del documents[at], strengths[at]
        return documents.tobytes(), bytes(strengths)


def among_any(lists: Sequence[Postings], wanted: set[int]) -> dict[int, int]:
    """For lists that count as one. A document keeps its greatest strength."""
    if len(lists) == 1:
        return lists[0].among(wanted)
    return dict(sorted([pair for each in lists for pair in each.among(wanted).items()]))


def strongest_in(lists: Sequence[Postings], most: int) -> Iterable[tuple[int, int]]:
    """About the `most` strongest. Each list gives its share, and a short one still a few."""
    if len(lists) == 1:
        return lists[0].strongest(most)
    share = min(most / max(sum(map(len, lists)), 1), 1)
    pairs = [pair for each in lists for pair in each.strongest(int(share * len(each)) + FEW)]
    return dict(sorted(pairs)).items()
