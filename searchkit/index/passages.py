"""Reads passages, the pieces in which core/passages.pyx cuts a document's text to store it.

A passage lies within one section, and is some 700 characters long. So what a search reads of a page
does not grow with the page. Quotes that the user may not read are taken out as it is read.
"""

from __future__ import annotations

import re
from collections.abc import Iterable

from searchkit.core.blocks import CONTINUES, HEADINGS, TERM
from searchkit.core.stored import Passage

LABELS = HEADINGS + TERM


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


class Quote:
    """All that a page repeats from the page at `url`. It is kept from those who may not read that.

    Only a page that was fetched with credentials has quotes: its site may have shown the crawler
    more than it shows that page's other readers.
    """

    def __init__(
        self, url: str, protections: list[str], blocks: list[str], runs: list[str], terms: list[str]
    ) -> None:
        self.url = url
        self.protections = protections
        self.blocks = blocks
        self.runs = runs  # of words, within blocks that also have text of their own
        self.terms = terms  # those that the page has nowhere but in quotes

    def texts(self) -> list[str]:
        return self.blocks + self.runs


class Redaction:
    """Takes some quotes out of a page's text. A block that is all quote becomes empty."""

    def __init__(self, quotes: Iterable[Quote]) -> None:
        self._blocks: set[str] = set()
        runs: set[str] = set()
        for quote in quotes:
            self._blocks.update(quote.blocks)
            runs.update(quote.runs)
        either = "|".join(map(re.escape, sorted(runs, key=len, reverse=True)))
        self._runs = re.compile(rf"(?<![a-zA-Z])(?=({either})(?![a-zA-Z]))") if runs else None

    def of(self, text: str) -> str:
        if text in self._blocks:
            return ""
        kept, end = list[str](), 0
        for run in self._runs.finditer(text) if self._runs else ():  # which may overlap
            if run.start() >= end:
                kept += text[end : run.start()], "…"
            end = max(end, run.end(1))
        return "".join(kept) + text[end:]

    def of_passage(self, passage: Passage) -> Passage:
        """A section that is named by a quote loses its title, and the anchor that is made of it."""
        title = passage.title.removesuffix(" …")
        is_cut = title != passage.title and any(block.startswith(title) for block in self._blocks)
        if is_cut or self.of(title) != title:
            passage.title = passage.anchor = ""
        if (blocks := list(map(self.of, passage.blocks))) != passage.blocks:
            passage.blocks, passage.offsets = blocks, None
        return passage
