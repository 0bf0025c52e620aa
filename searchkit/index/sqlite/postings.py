"""Posting lists, as SQLite stores them and as a search works with them.

A list is stored in pieces, each for a range of document ids. A sparse piece is an array of 32-bit
entries, each a document's id with its impact in the top byte. A dense piece is one byte of impact
for every id from the first of its range, and 0 where the document is not in the list. Dense bytes
can be combined for all documents at once, as Python's big integers.
"""

from __future__ import annotations

import sys
from itertools import compress

from searchkit.index.conditions import Matches

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable, Iterator, Sequence

    from searchkit.index.conditions import Term

    Piece = tuple[int, int, bytes]  # the first id of its range, its count, and its entries

IMPACT_SHIFT = 24
MOST_DOCUMENTS = 1 << IMPACT_SHIFT
LAST_LETTER = "\U0010ffff"
TOP_BYTE = 3 if sys.byteorder == "little" else 0
PRESENT = bytes([0] + [1] * 255)
# A search keeps a list as a dict while it holds less than this share of the documents.
SPARSE_SHARE = 1 / 24


def term_key(language: str, term: str, field: str = "") -> str:
    return f"{language} {term}\t{field}"


def value_key(field: str, value: str = "") -> str:
    return f"{field}:{value}"


def encode(entries: bytearray, first: int, end: int) -> tuple[int, bytes | bytearray]:
    """Return the count and the shorter form of a sparse piece for the ids `first` to `end`."""
    if len(entries) <= end - first:
        return len(entries) // 4, entries
    dense = bytearray(end - first)
    for document, impact in zip(*split(entries), strict=True):
        dense[document - first] = impact
    return len(entries) // 4, dense


def split(entries: bytes | bytearray) -> tuple[Sequence[int], Sequence[int]]:
    """Return a sparse piece's documents and their impacts."""
    ids = bytearray(entries)
    impacts = ids[TOP_BYTE::4]
    ids[TOP_BYTE::4] = bytes(len(impacts))
    return memoryview(ids).cast("I"), impacts


def _is_sparse(count: int, entries: bytes) -> bool:
    return len(entries) == 4 * count


def pairs(piece: Piece) -> Iterable[tuple[int, int]]:
    """Return a piece's documents, each with its impact."""
    first, count, entries = piece
    if _is_sparse(count, entries):
        return zip(*split(entries), strict=True)
    return compress(enumerate(entries, first), entries)


def count_in(piece: Piece, flags: bytes) -> int:
    """Return how many of a piece's documents are flagged."""
    first, count, entries = piece
    if _is_sparse(count, entries):
        return sum(map(flags.__getitem__, split(entries)[0]))
    own = int.from_bytes(entries.translate(PRESENT), "little")
    return (own & int.from_bytes(flags[first : first + len(entries)], "little")).bit_count()


class Postings:
    """The lists of some terms in one field. A document has the greatest impact of any."""

    def __init__(self, size: int) -> None:
        self.size = size  # above every id
        self.sizes: dict[Term, int] = {}
        self.pieces: list[Piece] = []
        self._impacts: bytearray | dict[int, int] | None = None

    def add(self, term: Term, piece: Piece) -> None:
        self.sizes[term] = self.sizes.get(term, 0) + piece[1]
        self.pieces.append(piece)

    def impacts(self) -> bytearray | dict[int, int]:
        """Return the impacts by document: a dict for a short list, or else a byte for each id."""
        if self._impacts is None:
            is_short = sum(self.sizes.values()) < self.size * SPARSE_SHARE
            self._impacts = self._as_dict() if is_short else self._as_bytes()
        return self._impacts

    def _as_dict(self) -> dict[int, int]:
        if len(self.pieces) == 1:
            return dict(pairs(self.pieces[0]))
        return dict(sorted(pair for piece in self.pieces for pair in pairs(piece)))

    def _as_bytes(self) -> bytearray:
        merged = bytearray(self.size)
        for piece in sorted(self.pieces, key=lambda piece: -piece[1]):
            first, count, entries = piece
            end = first + len(entries)
            if not _is_sparse(count, entries) and merged.count(0, first, end) == len(entries):
                merged[first:end] = entries
                continue
            for document, impact in pairs(piece):
                if impact > merged[document]:
                    merged[document] = impact
        return merged

    def of(self, documents: Sequence[int]) -> Sequence[int]:
        impacts = self.impacts()
        if isinstance(impacts, dict):
            return [impacts.get(document, 0) for document in documents]
        return [impacts[document] for document in documents]


class DocSet(Matches):
    """A set of documents: a big integer with a byte for each id, which is 1 for those in it."""

    def __init__(self, lanes: int, size: int) -> None:
        self.lanes = lanes
        self.size = size
        self._flags: bytes | None = None
        self._count: int | None = None

    @property
    def flags(self) -> bytes:
        if self._flags is None:
            self._flags = self.lanes.to_bytes(self.size, "little")
        return self._flags

    def __len__(self) -> int:
        if self._count is None:
            self._count = self.lanes.bit_count()
        return self._count

    def __iter__(self) -> Iterator[int]:
        return positions(self.flags, 1)


def positions(data: bytes, value: int) -> Iterator[int]:
    at = data.find(value)
    while at >= 0:
        yield at
        at = data.find(value, at + 1)


def lanes_of(size: int, ids: Iterable[int] = (), pieces: Iterable[Piece] = ()) -> int:
    """Return the lanes of a `DocSet` with these documents, and with those in these pieces."""
    flags, lanes = bytearray(size), 0
    for document in ids:
        flags[document] = 1
    for first, count, entries in pieces:
        if _is_sparse(count, entries):
            for document in split(entries)[0]:
                flags[document] = 1
        else:
            lanes |= int.from_bytes(entries.translate(PRESENT), "little") << 8 * first
    return lanes | int.from_bytes(flags, "little")
