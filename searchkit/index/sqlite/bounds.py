"""Bounds the score of every match at once, so that only those that could come first are scored.

Each bound is one byte. A Python loop over a common word's documents would take milliseconds, so the
sums are done in big integers that hold a few bytes for each document.
"""

from __future__ import annotations

import sys
from array import array
from functools import lru_cache
from math import ceil

from searchkit.index.schema import MAX_IMPACT
from searchkit.index.scoring import Formula
from searchkit.index.sqlite.postings import PRESENT, TOP_BYTE, DocSet, Postings, positions

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator, Sequence

# Up to so many matches are quicker to score than to bound.
FEW = 100
FIRST_GROUP = 40
# Of a byte's 255 steps, the rest is left for rounding up.
STEPS = 248
_WIDE = "utf-32-le" if sys.byteorder == "little" else "utf-32-be"
_HIGH_HALF = bytes(value & 0xF0 for value in range(256))
_LOW_HALF = bytes(value >> 4 for value in range(256))


def candidates(
    matches: DocSet, formula: Formula, popularity: bytes
) -> Iterator[tuple[list[int], float]]:
    """Yield the matches in groups, each with a score that no later match can exceed."""
    top = sum(weight for _, weight in formula.linear) + formula.coverage + formula.popularity
    if len(matches) <= FEW or not top:
        yield list(matches), 0
        return
    step = top / STEPS
    bounds = _bounds(matches, formula, popularity, step)
    group: list[int] = []
    wanted = FIRST_GROUP
    for level in range(255, 0, -1):
        if level in bounds:
            group += positions(bounds, level)
            if len(group) >= wanted:
                yield group, (level - 1) * step
                group, wanted = [], wanted * 3 // 2
    yield group, 0


def _bounds(matches: DocSet, formula: Formula, popularity: bytes, step: float) -> bytes:
    """Return each match's bound, in steps; 0 for the other documents."""
    size = matches.size
    linear = _sum([(each, weight / step / MAX_IMPACT) for each, weight in formula.linear], size)
    if formula.text:
        held = _sum([(each, weight * STEPS) for each, weight in formula.text], size, presence=True)
        text = _sum([(each, weight * 255 / MAX_IMPACT) for each, weight in formula.text], size)
    else:
        held, text = bytes(size), b"\xff" * size
    # Two halves of a byte index a table of their products.
    both = _lanes(text.translate(_HIGH_HALF)) | _lanes(popularity.translate(_LOW_HALF))
    products = both.to_bytes(size, "little").translate(_products(ceil(formula.popularity / step)))
    squares = held.translate(_squares(ceil(formula.coverage / step)))
    total = _lanes(linear) + _lanes(squares) + _lanes(products) + matches.lanes
    return (total & matches.lanes * 255).to_bytes(size, "little")


def _lanes(data: bytes) -> int:
    return int.from_bytes(data, "little")


def _sum(weighted: Sequence[tuple[Postings, float]], size: int, presence: bool = False) -> bytes:
    """Return each document's sum of weight times impact, rounded down. It must stay below 256.

    With `presence`, any impact counts as 1.
    """
    short, total = array("I", bytes(4 * size)), 0
    for postings, weight in weighted:
        impacts, scaled = postings.impacts(), ceil(weight * (1 << 24))
        if isinstance(impacts, dict):
            for document, impact in impacts.items():
                short[document] += scaled if presence else scaled * impact
        else:
            narrow = impacts.translate(PRESENT) if presence else impacts
            total += scaled * int.from_bytes(narrow.decode("latin-1").encode(_WIDE), sys.byteorder)
    if not total:
        return short.tobytes()[TOP_BYTE::4]
    total += int.from_bytes(short, sys.byteorder)
    return total.to_bytes(4 * size, sys.byteorder)[TOP_BYTE::4]


@lru_cache(256)
def _squares(steps: int) -> bytes:
    return bytes(ceil(steps * min((held + 1) / STEPS, 1) ** 2) for held in range(256))


@lru_cache(256)
def _products(steps: int) -> bytes:
    tops = [min(16 * (half + 1) / 255, 1) for half in range(16)]
    ranks = [(16 * half + 15) / MAX_IMPACT for half in range(16)]
    return bytes(ceil(steps * text**0.5 * rank) for text in tops for rank in ranks)
