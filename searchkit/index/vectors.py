"""Reads vectors.bin, which holds a vector for each passage and the word table, on either backend.

The file is a line of JSON, and then the arrays that it lists. The passages are grouped by their
nearest centre, and a search compares only the groups that are nearest to its query.
"""

from __future__ import annotations

import json
import mmap
import zlib
from bisect import bisect_left

from searchkit.core.vectors import Matrix
from searchkit.index.documents import DocumentHeader
from searchkit.index.word_table import UNRELATED, WordTable
from searchkit.lazy import Any

FORMAT = 2
COMPARED = 6_000  # vectors, at least
# What reading a damaged file may raise.
DAMAGE = (OSError, ValueError, LookupError, TypeError, ArithmeticError)


def text_stamp(document: DocumentHeader) -> int:
    """Return a number that changes when the document's passages do."""
    return zlib.crc32(f"{document.version.split()[0]} {document.passages}".encode())


class Vectors:
    def __init__(self, path: str) -> None:
        with open(path, "rb") as file:
            self.header: dict[str, Any] = json.loads(file.readline(1 << 16))
            mapped = mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ)
            self._data = rest = memoryview(mapped)[file.tell() :]
        if self.header["format"] != FORMAT:
            raise ValueError("it is of another format")
        arrays = self.arrays = dict[str, memoryview]()
        for name, kind, size in self.header["arrays"]:
            arrays[name], rest = rest[:size].cast(kind), rest[size:]
        width = self.header["width"]
        self.table = WordTable(arrays, width)
        self._centres = Matrix(arrays["centres"], arrays["centre_scales"], width)
        self._passages = Matrix(arrays["passages"], arrays["passage_scales"], width)
        self._headings = Matrix(arrays["headings"], arrays["heading_scales"], width)

    def is_intact(self) -> bool:
        return bool(zlib.crc32(self._data) == self.header["checksum"])

    def unrelated_to(self, direction: bytes) -> float:
        """Return the cosine of a passage on another subject. Models differ in that."""
        return self.table.vectors.cosines([UNRELATED], direction)[0]

    def near(self, direction: bytes, least: float) -> list[int]:
        """Return the pages with a passage that is at least so close, the closest first."""
        least += (1 - least) * self.unrelated_to(direction)
        starts, owners = self.arrays["group_starts"], self.arrays["owners"]
        groups = self._centres.closer_than(-2, 0, len(starts) - 1, direction)
        found, count = [], 0
        for _, group in sorted(groups, reverse=True):
            found += self._passages.closer_than(least, starts[group], starts[group + 1], direction)
            count += starts[group + 1] - starts[group]
            if count >= max(COMPARED, starts[-1] // 25):
                break
        places = dict.fromkeys([owners[row] for _, row in sorted(found, reverse=True)])
        return list(map(self.arrays["pages"].__getitem__, places))

    def _rows(self, document: DocumentHeader, kind: str) -> list[int]:
        """Return the rows of a document's first passages; none if it has changed since."""
        pages, starts = self.arrays["pages"], self.arrays[f"{kind}_starts"]
        at = bisect_left(pages, document.page)
        is_there = at < len(pages) and pages[at] == document.page
        is_ours = is_there and document.publisher == self.header["publisher"]
        if not (is_ours and self.arrays["stamps"][at] == text_stamp(document)):
            return []
        rows = self.arrays[f"{kind}_rows"][starts[at] : starts[at + 1]].tolist()
        is_sound = rows and min(rows) >= 0 and max(rows) < len(self.arrays[f"{kind}_scales"])
        return rows if is_sound else []

    def has(self, document: DocumentHeader) -> bool:
        return bool(self._rows(document, "passage"))

    def direction_of(self, document: DocumentHeader) -> bytes:
        """Return the direction of a whole document, which is empty if it has no vectors."""
        return self._passages.direction(self._rows(document, "passage"))

    def of(self, document: DocumentHeader, direction: bytes) -> list[float]:
        """Return the cosine of each passage that has a vector."""
        return self._passages.cosines(self._rows(document, "passage"), direction)

    def of_headings(self, document: DocumentHeader, direction: bytes) -> list[float]:
        """Return the cosine of each of those passages' headings; none if all have the same."""
        return self._headings.cosines(self._rows(document, "heading"), direction)


def opened(path: str) -> Vectors | None:
    """Return None if the file is missing, damaged or of an earlier format."""
    try:
        return Vectors(path)
    except DAMAGE:
        return None


def intact(path: str) -> Vectors | None:
    """Like `opened`, but this reads the whole file to check it."""
    vectors = opened(path)
    return vectors if vectors and vectors.is_intact() else None
