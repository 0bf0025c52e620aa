"""Turns vectors into bytes and back, and groups them by k-means."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

Matrix = NDArray[np.float32]
Bytes = NDArray[np.int8]

ROUNDS = 6
SAMPLED = 30  # vectors for each centre
AT_ONCE = 8_000


def quantised(vectors: Matrix) -> tuple[Bytes, Matrix]:
    """Return vectors with one byte for a number, and the scales that give their lengths back."""
    scales = np.maximum(np.abs(vectors).max(axis=1), 1e-9) / np.float32(127)
    return np.rint(vectors / scales[:, None]).astype(np.int8), scales


def as_stored(vectors: Matrix) -> list[bytes]:
    """Only the direction of a model's vector matters, so it needs no scale."""
    return [row.tobytes() for row in quantised(vectors)[0]]


def stacked(stored: Sequence[bytes], width: int) -> Bytes:
    return np.frombuffer(b"".join(stored), np.int8).reshape(-1, width)


def unit_scales(vectors: NDArray[Any]) -> Matrix:
    """Return what makes each a unit vector."""
    squares = np.einsum("ij,ij->i", vectors, vectors, dtype=np.float32, casting="unsafe")
    return np.asarray(1 / np.sqrt(np.maximum(squares, 1e-12)), np.float32)


def unit(vectors: NDArray[Any]) -> Matrix:
    return np.asarray(vectors * unit_scales(vectors)[:, None], np.float32)


def grouped(vectors: Bytes, count: int) -> tuple[Bytes, NDArray[np.intp]]:
    """Return so many centres, and the one that each vector is nearest to."""
    sample = vectors[np.random.default_rng(0).permutation(len(vectors))[: SAMPLED * count]]
    centres, directions = sample[:count], unit(sample)
    for _ in range(ROUNDS):
        sums = unit(centres)
        np.add.at(sums, _nearest(sample, centres), directions)
        centres, _ = quantised(sums)
    return centres, _nearest(vectors, centres)


def _nearest(vectors: Bytes, centres: Bytes) -> NDArray[np.intp]:
    """Sums of whole numbers are exact, so the order in which a processor adds cannot show."""
    across, scales = centres.T.astype(np.float32), unit_scales(centres)
    chunks = (vectors[at : at + AT_ONCE] for at in range(0, len(vectors), AT_ONCE))
    return np.concatenate([((chunk @ across) * scales).argmax(axis=1) for chunk in chunks])
