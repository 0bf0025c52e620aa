"""Reads passages, the pieces in which core/passages.pyx cuts a document's text to store it.

A passage lies within one section, and is some 700 characters long. So what a search reads of a page
does not grow with the page.
"""

from __future__ import annotations

from collections.abc import Iterable

from searchkit.core.blocks import BLOCK_END, CONTINUES, HEADINGS, TERM

LABELS = HEADINGS + TERM


class Passage:
    __slots__ = ("anchor", "blocks", "kinds", "offsets", "start", "title")

    def __init__(self, start: str, anchor: str, title: str, kinds: str, blocks: list[str]) -> None:
        self.start = start
        self.anchor = anchor
        self.title = title  # of its section; empty where a result should link to the page's top
        self.kinds = kinds  # a letter for each block
        self.blocks = blocks
        # Where each position stands in its text, packed. None once quotes have been taken out.
        self.offsets: bytes | None = None

    @classmethod
    def loads(cls, text: str) -> Passage:
        start, anchor, title, kinds, *blocks = text.split(BLOCK_END)
        return cls(start, anchor, title, kinds, blocks)


def start_of(passages: Iterable[Passage]) -> tuple[int, int]:
    """Take a text's first passages, and return the block and the offset where the last starts."""
    block = offset = blocks = length = 0
    for passage in passages:
        if passage.start == CONTINUES:
            offset += length
        else:
            block, offset = blocks, 0
            blocks += len(passage.kinds)
        length = len(passage.blocks[0])
    return block, offset


def joined(passages: Iterable[Passage]) -> tuple[str, list[str], list[str]]:
    """Return the kinds, the blocks and the anchors that `cut` was given."""
    kinds: list[str] = []
    pieces: list[list[str]] = []
    anchors: list[str] = []
    for passage in passages:
        if passage.start == CONTINUES:
            pieces[-1] += passage.blocks
        else:
            kinds.append(passage.kinds)
            pieces += ([block] for block in passage.blocks)
            anchors += [passage.anchor] * len(passage.kinds)
    return "".join(kinds), list(map("".join, pieces)), anchors
