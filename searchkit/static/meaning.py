"""Writes the word table and the passages' vectors in pieces, for scripts/meaning.js.

Each piece is JSON, a zero byte and vectors. A vector is its scale in two bytes, and then a few bits
for each number, lowest first. The first piece has the centres of the groups, and names all others.
A group has its vectors less their centre, at one bit, which is enough to nominate pages. A page's
own piece tells how close it is, and in which section.
"""

from collections.abc import Container, Iterator
from itertools import pairwise
from os.path import commonprefix
from typing import Any

import numpy as np
from numpy.typing import NDArray

from searchkit.index.word_table import FIRST_KEYS
from searchkit.search.score.meaning import LEAST
from searchkit.static.columns import gaps_between
from searchkit.static.embedding import Embedded, Page
from searchkit.static.output import Output, as_json
from searchkit.store.embedding.arrays import Matrix, grouped, unit
from searchkit.store.embedding.table import Table

WORD_BITS, CENTRE_BITS, GROUP_BITS, MEAN_BITS = 3, 1, 1, 3
SCALE_UNIT = 100_000
# The step between levels that loses least of normally distributed numbers, in their deviations.
STEPS = {1: 1.6, 2: 1.0, 3: 0.59}
MOST_OF_A_PAGE, MOST_AT_TWO_BITS = 96, 24  # vectors
# Where so many pages must share a piece that it would grow past this, there are fewer of a page,
# each with half as many numbers.
LARGEST_PIECE, MOST_WHEN_CROWDED = 4_000, 48
SAMPLED = 20_000  # passages, which show the directions that matter
WORD_PIECE, PAGE_PIECE = 2_800, 1_200  # bytes, unless there would be too many files
STOP_WEIGHT = 4  # most questions have stop words, so their pieces are this much smaller
LISTED_TOGETHER = 50  # pieces of words
AT_ONCE = 256  # pages that are compared with all others

Item = tuple[Any, bytes]  # what a piece's JSON says of something, and its vectors


def _packed(vectors: Matrix, bits: int) -> tuple[NDArray[np.uint8], Matrix]:
    """Return each vector's bytes, and what a reader will make of them."""
    middle, squares = (2**bits - 1) / 2, (vectors * vectors).sum(axis=1, keepdims=True)
    steps = STEPS[bits] * np.sqrt(squares / vectors.shape[1]) + 1e-12
    codes = np.clip(np.rint(vectors / steps + middle), 0, 2 * middle).astype(np.uint8)
    levels = codes - np.float32(middle)
    # With this scale, a dot product is right on average.
    scales = squares / ((levels * vectors).sum(axis=1, keepdims=True) + 1e-12)
    scales = np.clip(np.rint(scales * SCALE_UNIT), 0, 0xFFFF).astype("<u2")
    each_bit = np.unpackbits(codes[:, :, None], axis=2, count=bits, bitorder="little")
    rows = np.packbits(each_bit.reshape(-1, bits * codes.shape[1]), axis=1, bitorder="little")
    return np.hstack([scales.view(np.uint8), rows]), levels * scales / np.float32(SCALE_UNIT)


def write(embedded: Embedded, output: Output, files: int, stop_words: Container[str]) -> str:
    """Write at most about so many files, and return the first piece."""
    table, pages = embedded.table, embedded.pages
    basis = np.eye(table.numbers.shape[1], dtype=np.float32)
    items = [_page(page, basis, MOST_OF_A_PAGE, MOST_AT_TWO_BITS) for page in pages]
    if sum(len(vectors) for _, vectors in items) > LARGEST_PIECE * files / 2:
        basis = _main_directions(pages)
        items = [_page(page, basis, MOST_WHEN_CROWDED, 0) for page in pages]
    groups, centres, group_names = _groups(pages, basis, output, files // 6)
    words, _ = _packed(table.numbers * table.scales[:, None] @ basis, WORD_BITS)
    word_lists = _words(table, words, output, files // 3, stop_words)
    files -= len(groups) + len(word_lists) * (LISTED_TOGETHER + 1)
    firsts = _cuts([len(vectors) for _, vectors in items], PAGE_PIECE, files)
    head = {
        "width": basis.shape[1],
        "unit": SCALE_UNIT,
        "bits": {"word": WORD_BITS, "centre": CENTRE_BITS, "group": GROUP_BITS, "mean": MEAN_BITS},
        "groups": groups,
        "words": word_lists,
        "pages": gaps_between(firsts),
    }
    vectors = words[: len(FIRST_KEYS)].tobytes() + centres
    names = bytes.fromhex("".join(group_names + _pieces(items, firsts, output)))
    return output.piece(as_json(head) + b"\0" + vectors + names)


def _main_directions(pages: list[Page]) -> Matrix:
    """Return the half of the space that the passages fill most, with no axis favoured in it."""
    vectors = np.concatenate([page.passages for page in pages])
    sample = unit(vectors[:: len(vectors) // SAMPLED + 1]).astype(np.float64)
    half = vectors.shape[1] // 2
    _, axes = np.linalg.eigh(sample.T @ sample)
    rotation, _ = np.linalg.qr(np.random.default_rng(0).normal(size=(half, half)))
    return np.asarray(axes[:, -half:] @ rotation, np.float32)


def _groups(
    pages: list[Page], basis: Matrix, output: Output, files: int
) -> tuple[list[int], bytes, list[str]]:
    """Return the groups' sizes, their centres and their names."""
    vectors = np.concatenate([page.passages for page in pages])
    owners = np.repeat(np.arange(len(pages)), [len(page.passages) for page in pages])
    numbers = np.concatenate([np.arange(len(page.passages)) for page in pages])
    _, groups = grouped(vectors, max(min(int(len(vectors) ** 0.5), files), 1))
    sizes, centres, names = [], [], []
    for rows in (np.flatnonzero(groups == group) for group in np.unique(groups)):
        # One vector stands for all that a page has in a group.
        held, firsts = np.unique(owners[rows], return_index=True)
        means = unit(np.add.reduceat(unit(vectors[rows]), firsts)) @ basis
        packed, centre = _packed(means.mean(axis=0, keepdims=True), CENTRE_BITS)
        rests, _ = _packed(means - centre, GROUP_BITS)
        listed = as_json([gaps_between(held.tolist()), numbers[rows][firsts].tolist()])
        sizes.append(len(held))
        centres.append(packed.tobytes())
        names.append(output.piece(listed + b"\0" + rests.tobytes()))
    return sizes, b"".join(centres), names


def _words(
    table: Table, packed: NDArray[np.uint8], output: Output, files: int, stop_words: Container[str]
) -> list[tuple[str, str]]:
    """Return the pieces that list the words' pieces, each with the start of its first key."""
    keys = table.keys[len(FIRST_KEYS) :]
    items = zip(keys, map(bytes, packed[len(FIRST_KEYS) :]), strict=True)
    weights = [STOP_WEIGHT if key.partition(" ")[0] in stop_words else 1 for key in keys]
    firsts = _cuts([weight * packed.shape[1] for weight in weights], WORD_PIECE, files)
    names = _pieces(list(items), firsts, output)
    starts = [keys[at][: len(commonprefix(keys[at - 1 : at + 1])) + 1] for at in firsts]
    lists = []
    for at in range(0, len(names), LISTED_TOGETHER):
        some = slice(at, at + LISTED_TOGETHER)
        content = as_json(starts[some]) + b"\0" + bytes.fromhex("".join(names[some]))
        lists.append((starts[at], output.piece(content)))
    return lists


def _page(page: Page, basis: Matrix, most: int, most_at_two_bits: int) -> Item:
    """A long page gets an even sample of its passages. The groups have the others."""
    has_sections = len(page.headings) <= most // 2
    headings = page.headings if has_sections else page.headings[:0]
    stride = max(-(-len(page.passages) // (most - len(headings))), 1)
    passages = page.passages[::stride]
    bits = 2 if len(passages) + len(headings) <= most_at_two_bits else 1
    vectors = b"".join(
        _around_mean(unit(some) @ basis, bits) for some in (passages, headings) if len(some)
    )
    heading_of = page.heading_of if has_sections else []
    return [len(vectors), bits, stride, gaps_between(page.positions), heading_of], vectors


def _around_mean(vectors: Matrix, bits: int) -> bytes:
    """A page's vectors have much in common, so their mean comes first, and then each less that."""
    packed, mean = _packed(vectors.mean(axis=0, keepdims=True), MEAN_BITS)
    return packed.tobytes() + _packed(vectors - mean, bits)[0].tobytes()


def _cuts(sizes: list[int], least: int, files: int) -> list[int]:
    """Return the first item of each piece."""
    size, firsts, used = max(least, sum(sizes) // max(files - 1, 1) + 1), [0], 0
    for at, own in enumerate(sizes):
        if used >= size:
            firsts.append(at)
            used = 0
        used += own
    return firsts


def _pieces(items: list[Item], firsts: list[int], output: Output) -> list[str]:
    names = []
    for first, end in pairwise([*firsts, len(items)]):
        facts, vectors = zip(*items[first:end], strict=True)
        names.append(output.piece(as_json(facts) + b"\0" + b"".join(vectors)))
    return names


def most_like(pages: list[Page], most: int) -> Iterator[list[tuple[int, float]]]:
    """Yield the pages that are closest to each, with their cosines. It may be among them itself."""
    whole = unit(np.array([unit(page.passages).sum(axis=0) for page in pages]))
    most = min(most, len(pages))
    for start in range(0, len(pages), AT_ONCE):
        for cosines in whole[start : start + AT_ONCE] @ whole.T:
            best = np.sort(np.argpartition(-cosines, most - 1)[:most])
            found = zip(best.tolist(), cosines[best].tolist(), strict=True)
            yield sorted((pair for pair in found if pair[1] >= LEAST), key=lambda pair: -pair[1])
