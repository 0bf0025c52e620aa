"""Groups the vectors of passages by k-means, and writes vectors.bin: see `vectors.py`."""

import json
import zlib
from array import array
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from searchkit.index.vectors import FORMAT
from searchkit.layout import IndexFolder
from searchkit.storage import files
from searchkit.text.model import Matrix

ROUNDS = 6
SAMPLED = 30  # vectors for each centre
AT_ONCE = 8_000


def quantised(vectors: Matrix) -> list[bytes]:
    """Return each vector with one byte for a number. Only its direction matters."""
    scaled = vectors * (127 / np.maximum(np.abs(vectors).max(axis=1, keepdims=True), 1e-9))
    return [row.tobytes() for row in np.rint(scaled).astype(np.int8)]


def write_vectors(
    folder: IndexFolder,
    pages: Iterable[tuple[int, int, list[bytes], list[bytes]]],
    **header: object,
) -> None:
    """`pages` has each one's id, its `text_stamp`, and the vectors of its passages and of their
    headings, in the order of the ids.
    """
    ids, stamps, starts, data = array("q"), array("I"), array("q", [0]), bytearray()
    headings: dict[bytes, int] = {}  # many pages share theirs
    heading_rows, heading_starts = array("i"), array("q", [0])
    for page, stamp, passages, of_headings in pages:
        heading_rows.extend(headings.setdefault(vector, len(headings)) for vector in of_headings)
        heading_starts.append(len(heading_rows))
        ids.append(page)
        stamps.append(stamp)
        starts.append(starts[-1] + len(passages))
        data += b"".join(passages)
    if not data:
        Path(folder.vectors).unlink(missing_ok=True)
        return
    vectors = np.frombuffer(data, np.int8).reshape(starts[-1], -1)
    centres = _centres(vectors)
    chunks = [slice(at, at + AT_ONCE) for at in range(0, len(vectors), AT_ONCE)]
    groups = np.concatenate([_nearest(vectors[chunk], centres) for chunk in chunks])
    lengths = np.concatenate([_lengths(vectors[chunk]) for chunk in chunks])
    order = np.argsort(groups, kind="stable")
    arrays = {
        "pages": np.asarray(ids),
        "page_starts": np.asarray(starts),
        "group_starts": np.searchsorted(groups[order], np.arange(len(centres) + 1)),
        "heading_starts": np.asarray(heading_starts),
        "heading_rows": np.asarray(heading_rows),
        "stamps": np.asarray(stamps),
        "rows": np.argsort(order).astype(np.int32),  # where each page's passages are
        "owners": np.repeat(np.arange(len(ids), dtype=np.int32), np.diff(starts))[order],
        "scales": 1 / lengths[order],
        "centres": centres,
        "vectors": vectors[order],
        "headings": np.frombuffer(b"".join(headings), np.int8).reshape(-1, vectors.shape[1]),
    }
    _write(folder, arrays, header)


def _lengths(vectors: NDArray[Any]) -> NDArray[Any]:
    return np.asarray(np.maximum(np.linalg.norm(vectors.astype(np.float32), axis=1), 1e-9))


def _nearest(vectors: NDArray[Any], centres: Matrix) -> NDArray[Any]:
    return np.asarray((vectors.astype(np.float32) @ centres.T).argmax(axis=1))


def _centres(vectors: NDArray[np.int8]) -> Matrix:
    count = max(int(len(vectors) ** 0.5), 1)
    chosen = np.random.default_rng(0).permutation(len(vectors))[: SAMPLED * count]
    sample = vectors[chosen].astype(np.float32)
    sample /= _lengths(sample)[:, None]
    centres = sample[:count].copy()
    for _ in range(ROUNDS):
        np.add.at(centres, _nearest(sample, centres), sample)
        centres /= _lengths(centres)[:, None]
    return centres


def _write(folder: IndexFolder, arrays: dict[str, Any], header: dict[str, object]) -> None:
    checksum = 0
    for numbers in arrays.values():
        checksum = zlib.crc32(numbers, checksum)
    listed = [(name, numbers.dtype.str, numbers.shape) for name, numbers in arrays.items()]
    line = json.dumps(header | {"format": FORMAT, "arrays": listed, "checksum": checksum})
    files.check_room(folder.path, sum(numbers.nbytes for numbers in arrays.values()))
    draft = Path(folder.vectors + ".tmp")
    with draft.open("wb") as file:
        file.write(line.ljust(len(line) | 63).encode() + b"\n")  # so that the arrays are aligned
        file.writelines(arrays.values())
    files.share_like(folder.path, draft)
    files.sync(draft)
    draft.replace(folder.vectors)
