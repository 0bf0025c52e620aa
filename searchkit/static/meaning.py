"""Writes the word table and the passages' vectors in pieces, for scripts/meaning.js.

Each piece is JSON, a zero byte and vectors. A vector is its scale in two bytes, and then a few bits
for each number, lowest first. The first piece has the centres of the groups, and names all others.
A group has its vectors less their centre, at one bit, which is enough to nominate pages. A page's
own piece tells how close it is, and in which section.
"""

from collections.abc import Iterator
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

WORD_BITS, CENTRE_BITS, GROUP_BITS = 2, 1, 1
SCALE_UNIT = 100_000
# The step between levels that loses least of normally distributed numbers, in their deviations.
STEPS = {1: 1.6, 2: 1.0, 4: 0.34}
MOST_OF_A_PAGE, MOST_HEADINGS = 96, 32  # vectors
MOST_AT_TWO_BITS = 40
WORD_PIECE, PAGE_PIECE = 2_500, 1_200  # bytes, unless there would be too many files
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


def write(embedded: Embedded, output: Output, files: int) -> str:
    """Write at most about so many files, and return the first piece."""
    table, pages = embedded.table, embedded.pages
    groups, centres, group_names = _groups(pages, output, files // 4)
    files -= len(groups)
    words, _ = _packed(table.numbers * table.scales[:, None], WORD_BITS)
    first_keys, word_names = _words(table, words, output, files // 3)
    firsts, page_names = _pieces(
        list(map(_page, pages)), output, PAGE_PIECE, files - len(first_keys)
    )
    head = {
        "width": table.numbers.shape[1],
        "unit": SCALE_UNIT,
        "bits": {"word": WORD_BITS, "centre": CENTRE_BITS, "group": GROUP_BITS},
        "groups": groups,
        "words": first_keys,
        "pages": gaps_between(firsts),
    }
    names = bytes.fromhex("".join([*group_names, *word_names, *page_names]))
    return output.piece(
        as_json(head) + b"\0" + words[: len(FIRST_KEYS)].tobytes() + centres + names
    )


def _groups(pages: list[Page], output: Output, files: int) -> tuple[list[int], bytes, list[str]]:
    """Return the groups' sizes, their centres and their names."""
    vectors = np.concatenate([page.passages for page in pages])
    owners = np.repeat(np.arange(len(pages)), [len(page.passages) for page in pages])
    numbers = np.concatenate([np.arange(len(page.passages)) for page in pages])
    _, groups = grouped(vectors, max(min(int(len(vectors) ** 0.5), files), 1))
    sizes, centres, names = [], [], []
    for rows in (np.flatnonzero(groups == group) for group in np.unique(groups)):
        # One vector stands for all that a page has in a group.
        held, firsts = np.unique(owners[rows], return_index=True)
        means = unit(np.add.reduceat(unit(vectors[rows]), firsts))
        packed, centre = _packed(means.mean(axis=0, keepdims=True), CENTRE_BITS)
        rests, _ = _packed(means - centre, GROUP_BITS)
        listed = as_json([gaps_between(held.tolist()), numbers[rows][firsts].tolist()])
        sizes.append(len(held))
        centres.append(packed.tobytes())
        names.append(output.piece(listed + b"\0" + rests.tobytes()))
    return sizes, b"".join(centres), names


def _words(
    table: Table, packed: NDArray[np.uint8], output: Output, files: int
) -> tuple[list[str], list[str]]:
    """Return as much of each piece's first key as tells it from the key before, and its name."""
    keys = table.keys[len(FIRST_KEYS) :]
    items = zip(keys, map(bytes, packed[len(FIRST_KEYS) :]), strict=True)
    firsts, names = _pieces(list(items), output, WORD_PIECE, files)
    return [keys[at][: len(commonprefix(keys[at - 1 : at + 1])) + 1] for at in firsts], names


def _page(page: Page) -> Item:
    """A long page gets an even sample of its passages. The groups have the others."""
    has_sections = len(page.headings) <= MOST_HEADINGS
    headings = page.headings if has_sections else page.headings[:0]
    stride = max(-(-len(page.passages) // (MOST_OF_A_PAGE - len(headings))), 1)
    vectors = np.concatenate([page.passages[::stride], headings])
    bits = 2 if len(vectors) <= MOST_AT_TWO_BITS else 1
    heading_of = page.heading_of if has_sections else []
    facts = [len(vectors), bits, stride, gaps_between(page.positions), heading_of]
    return facts, _packed(unit(vectors), bits)[0].tobytes()


def _pieces(
    items: list[Item], output: Output, size: int, files: int
) -> tuple[list[int], list[str]]:
    """Return each piece's first item, and its name."""
    size = max(size, sum(len(vectors) for _, vectors in items) // max(files - 1, 1) + 1)
    firsts, used = [0], 0
    for at, (_, vectors) in enumerate(items):
        if used >= size:
            firsts.append(at)
            used = 0
        used += len(vectors)
    names = []
    for first, end in zip(firsts, [*firsts[1:], len(items)], strict=True):
        facts, vectors_of_each = zip(*items[first:end], strict=True)
        names.append(output.piece(as_json(facts) + b"\0" + b"".join(vectors_of_each)))
    return firsts, names


def most_like(pages: list[Page], most: int) -> Iterator[list[tuple[int, float]]]:
    """Yield the pages that are closest to each, with their cosines. It may be among them itself."""
    whole = unit(np.array([unit(page.passages).sum(axis=0) for page in pages]))
    most = min(most, len(pages))
    for start in range(0, len(pages), AT_ONCE):
        for cosines in whole[start : start + AT_ONCE] @ whole.T:
            best = np.sort(np.argpartition(-cosines, most - 1)[:most])
            found = zip(best.tolist(), cosines[best].tolist(), strict=True)
            yield sorted((pair for pair in found if pair[1] >= LEAST), key=lambda pair: -pair[1])
