"""Reads vectors.bin, which holds a vector for each passage, on either backend.

The file is a line of JSON, and then the arrays that it lists. The vectors are grouped by their
nearest centre, and a search compares only the groups that are nearest to its query.
"""

import json
import mmap
import os
import zlib
from functools import lru_cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

from searchkit.index.documents import DocumentHeader
from searchkit.text.model import Matrix, Model, resident_model

FORMAT = 1
COMPARED = 6_000  # vectors, at least


def text_stamp(document: DocumentHeader) -> int:
    """Return a number that changes when the document's passages do."""
    return zlib.crc32(f"{document.version.split()[0]} {document.passages}".encode())


class Vectors:
    model: Model  # set by `usable_vectors`

    def __init__(self, path: str) -> None:
        """Raises OSError, ValueError, KeyError or TypeError if the file is unreadable."""
        with open(path, "rb") as file:
            self.header: dict[str, Any] = json.loads(file.readline(1 << 16))
            self._start = at = file.tell()
            self._data = mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ)
        if self.header["format"] != FORMAT:
            raise ValueError("it is of another format")
        arrays: dict[str, NDArray[Any]] = {}
        for name, kind, shape in self.header["arrays"]:
            arrays[name] = np.frombuffer(self._data, kind, int(np.prod(shape)), at).reshape(shape)
            at += arrays[name].nbytes
        self._arrays = arrays

    def is_intact(self) -> bool:
        return bool(zlib.crc32(memoryview(self._data)[self._start :]) == self.header["checksum"])

    def _cosines(self, rows: NDArray[Any] | slice, query: Matrix) -> Matrix:
        found: Matrix = self._arrays["vectors"][rows].astype(np.float32) @ query
        found *= self._arrays["scales"][rows]
        return found

    def near(self, query: Matrix, least: float) -> list[int]:
        """Return the pages with a passage that has at least this cosine, the closest first."""
        starts, groups, count = self._arrays["group_starts"], [], 0
        for group in np.argsort(-(self._arrays["centres"] @ query)):
            groups.append(slice(starts[group], starts[group + 1]))
            count += starts[group + 1] - starts[group]
            if count >= max(COMPARED, starts[-1] // 25):
                break
        cosines = np.concatenate([self._cosines(group, query) for group in groups])
        owners = np.concatenate([self._arrays["owners"][group] for group in groups])
        order = np.argsort(-cosines)[: int((cosines >= least).sum())]
        return list(dict.fromkeys(self._arrays["pages"][owners[order]].tolist()))

    def _place_of(self, document: DocumentHeader) -> int | None:
        pages = self._arrays["pages"]
        at = int(np.searchsorted(pages, document.page))
        is_there = at < len(pages) and pages[at] == document.page
        is_ours = is_there and document.publisher == self.header["publisher"]
        return at if is_ours and self._arrays["stamps"][at] == text_stamp(document) else None

    def of(self, document: DocumentHeader, query: Matrix) -> list[float]:
        """Return the cosines of a document's first passages; none if it has changed since."""
        if (at := self._place_of(document)) is None:
            return []
        rows = self._arrays["rows"][slice(*self._arrays["page_starts"][at : at + 2])]
        return list(self._cosines(rows, query).tolist())

    def of_headings(self, document: DocumentHeader, query: Matrix) -> list[float]:
        """Return the cosine of each of those passages' headings; none if all have the same."""
        if (at := self._place_of(document)) is None or "headings" not in self._arrays:
            return []
        rows = self._arrays["heading_rows"][slice(*self._arrays["heading_starts"][at : at + 2])]
        headings = self._arrays["headings"][rows].astype(np.float32)
        return list((headings @ query / np.linalg.norm(headings, axis=1).clip(1e-9)).tolist())


def usable_vectors(path: str, models: str, stamp: str) -> Vectors | None:
    """Return the vectors with their model. If either is damaged, searches go by words alone."""
    try:
        vectors = _opened(path, stamp)
        vectors.model = resident_model(os.path.join(models, vectors.header["model"]))
    except Exception:  # onnxruntime's errors have no other base
        return None
    return vectors


@lru_cache(8)
def _opened(path: str, _stamp: str) -> Vectors:
    return Vectors(path)
