"""Moves words' vectors until their sums point where the model's vectors of short texts do."""

import numpy as np

from searchkit.core.vectors import add_rows
from searchkit.store.embedding.arrays import Matrix

PULL = 1.5  # towards where a vector started, as against one text
ROUNDS, STEPS = 3, 6
LEAST_LENGTH = 0.3


class _Sums:
    """The sparse matrix that says which keys each text has. `rows` lists those that any has."""

    def __init__(self, texts: list[list[int]]) -> None:
        self.rows, places = np.unique([row for text in texts for row in text], return_inverse=True)
        self._keys = places.astype(np.int32)
        self._texts = np.repeat(np.arange(len(texts), dtype=np.int32), list(map(len, texts)))
        self._shape = len(texts), len(self.rows)
        self.counts = np.bincount(self._keys).astype(np.float32)

    def by_text(self, of_keys: Matrix) -> Matrix:
        sums = np.zeros((self._shape[0], width := of_keys.shape[1]), np.float32)
        add_rows(sums.data, self._texts.data, of_keys.data, self._keys.data, width)
        return sums

    def by_key(self, of_texts: Matrix) -> Matrix:
        sums = np.zeros((self._shape[1], width := of_texts.shape[1]), np.float32)
        add_rows(sums.data, self._keys.data, of_texts.data, self._texts.data, width)
        return sums


def fit(table: Matrix, common: Matrix, texts: list[list[int]], targets: Matrix) -> None:
    """Change the table in place. Each text lists its rows, and has a unit vector as its target.

    `common` is what the vector of any text has, whatever its words.
    """
    sums = _Sums(texts)
    moves = np.zeros_like(table[sums.rows])
    at_start = sums.by_text(table[sums.rows]) + common
    for _ in range(ROUNDS):
        now = at_start + sums.by_text(moves)
        # Only the direction matters, so a target is as long as its sum is along it.
        lengths = np.maximum(np.einsum("ij,ij->i", now, targets), LEAST_LENGTH)
        _descend(sums, moves, sums.by_key(targets * lengths[:, None] - now) - PULL * moves)
    table[sums.rows] += moves


def _descend(sums: _Sums, moves: Matrix, residual: Matrix) -> None:
    """Improve the moves in place: ridge regression by preconditioned conjugate gradients."""
    scales = 1 / (sums.counts[:, None] + PULL)
    way = residual * scales
    error = _dot(residual, way)
    for _ in range(STEPS):
        effect = sums.by_key(sums.by_text(way)) + PULL * way
        step = error / _dot(way, effect)
        moves += step * way
        residual -= step * effect
        scaled = residual * scales
        error, before = _dot(residual, scaled), error
        way = scaled + error / before * way


def _dot(one: Matrix, other: Matrix) -> Matrix:
    """Each dimension is a regression of its own."""
    return np.asarray(np.einsum("ij,ij->j", one, other) + 1e-12)
