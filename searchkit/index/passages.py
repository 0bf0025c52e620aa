"""Cuts a document's text into passages, the pieces in which it is stored and read.

A passage lies within one section, and is some 700 characters long. So what a search reads of a page
does not grow with the page.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator

from searchkit.core.blocks import BLOCK_END, HEADINGS, TERM
from searchkit.core.passages import first_blocks

USUAL_LENGTH = 800
LONGEST_BLOCK = 1_600
LONGEST_SECTION_TITLE = 100
LABELS = HEADINGS + TERM
_NO_HEADINGS = "abcdefghijklmnopqrstuvwxyz"
# Where a passage starts: at the top of its section, at another block, or inside a long block.
OPENS_SECTION, OPENS_BLOCK, CONTINUES = "s", "b", "c"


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

    def dumps(self) -> str:
        return BLOCK_END.join([self.start, self.anchor, self.title, self.kinds, *self.blocks])

    @classmethod
    def loads(cls, text: str) -> Passage:
        start, anchor, title, kinds, *blocks = text.split(BLOCK_END)
        return cls(start, anchor, title, kinds, blocks)


def cut(
    page_title: str, kinds: str, blocks: list[str], anchors: list[str]
) -> tuple[list[Passage], list[int]]:
    """Return the passages of a text, and their lengths with a character after each block."""
    passages: list[Passage] = []
    lengths: list[int] = []
    titles: dict[str, str] = {}
    firsts = first_blocks(kinds, blocks, anchors, USUAL_LENGTH, LONGEST_BLOCK)
    top = len(kinds) - len(kinds.lstrip(_NO_HEADINGS))  # the first heading
    for first, end in zip(firsts, [*firsts[1:], len(blocks)], strict=False):
        anchor, texts, start = anchors[first], blocks[first:end], OPENS_BLOCK
        if anchor not in titles:
            is_page_title = first <= top and texts[0] in page_title
            start, titles[anchor] = (
                OPENS_SECTION,
                _title(anchor, kinds[first], texts[0], is_page_title),
            )
        if len(texts[0]) <= LONGEST_BLOCK:
            passages.append(Passage(start, anchor, titles[anchor], kinds[first:end], texts))
            lengths.append(sum(map(len, texts)) + len(texts))
            continue
        for piece in pieces_of(texts[0]):
            passages.append(Passage(start, anchor, titles[anchor], kinds[first], [piece]))
            lengths.append(len(piece))
            start = CONTINUES
        lengths[-1] += 1
    return passages, lengths


def _title(anchor: str, kind: str, first_block: str, is_page_title: bool) -> str:
    if anchor.startswith("page="):
        return f"Page {anchor[5:]}"
    if anchor.startswith("slide=") and kind not in HEADINGS:
        return f"Slide {anchor[6:]}"
    if not anchor or (is_page_title and not anchor.startswith(("slide=", "sheet="))):
        return ""
    if len(first_block) > LONGEST_SECTION_TITLE:
        return first_block[:LONGEST_SECTION_TITLE].rpartition(" ")[0] + " …"
    return first_block


def pieces_of(text: str) -> Iterator[str]:
    """Yield a long block in pieces that end with a sentence, or else a word, and join up again."""
    start = 0
    while len(text) > LONGEST_BLOCK and len(text) - start > LONGEST_BLOCK * 3 // 4:
        low, high = start + USUAL_LENGTH // 2, start + USUAL_LENGTH + 200
        ends = (
            at + len(end)
            for end in (". ", "\n", "。", " ")
            if (at := text.rfind(end, low, high)) > 0
        )
        end = next(ends, high)
        yield text[start:end]
        start = end
    yield text[start:]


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
