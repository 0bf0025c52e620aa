"""A quote is text that a page repeats from another, and is kept from those who may not read that.

Only a page that was fetched with credentials has quotes: its site may have shown the crawler more
than it shows that page's other readers.
"""

from __future__ import annotations

import re
from collections.abc import Iterable

from searchkit.index.passages import Passage


class Quote:
    """All that a page repeats from the page at `url`."""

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
