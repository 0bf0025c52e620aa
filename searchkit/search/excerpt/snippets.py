"""Cuts the excerpt that a result shows."""

from __future__ import annotations

import re
from itertools import chain, dropwhile, islice, takewhile

from searchkit.index.documents import StoredDocument
from searchkit.index.passages import CONTINUES
from searchkit.search.excerpt.highlights import Highlighter
from searchkit.text import blocks as kinds

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable, Iterator

    Block = tuple[str, str]  # its kind and its text

LENGTH = 230
LEAD = 60
LEAST_PROSE = 60
OPENING_BLOCKS = 60
BLOCKS_UNDER_A_HEADING = 6
_REST = "+"  # the kind of a long block's later pieces
_SENTENCE_ENDS = (". ", "? ", "! ", "。")
_CLAUSE_END = re.compile(r"(?<!\.\w)[.?!;:] |。")  # but not that of e.g.


def excerpt(highlighter: Highlighter, document: StoredDocument, passage: int, block: int) -> str:
    """Return an excerpt that starts in this block, or under it if it is a heading."""
    blocks = _blocks_from(document, passage, block)
    kind, text = next(blocks, ("", ""))
    if (
        kind and kind in kinds.HEADINGS
    ):  # which the result shows already, as its title or its section
        following = dropwhile(_is_heading, islice(blocks, 2 * BLOCKS_UNDER_A_HEADING))
        under = list(takewhile(lambda each: not _is_heading(each), following))
        blocks = _from_prose(under, BLOCKS_UNDER_A_HEADING)
        kind, text = next(blocks, (kind, text))
    text = " ".join(text.split())
    start = _start(highlighter, text)
    shown = _cut(_extended(text, start, blocks), start)
    return "… " + shown if kind == _REST and not start and not text[:1].isupper() else shown


def summary(document: StoredDocument) -> str:
    """Return what stands for a page whose text holds no word of the query."""
    if document.description:
        return _cut(document.description, 0)
    blocks = _from_prose(islice(_blocks_from(document, 0), OPENING_BLOCKS), OPENING_BLOCKS)
    _, text = next(blocks, ("", ""))
    return _cut(_extended(" ".join(text.split()), 0, blocks), 0)


def _blocks_from(document: StoredDocument, first: int, skipped: int = 0) -> Iterator[Block]:
    """Yield the blocks from a passage on. An empty one is a quote that is withheld."""
    for passage in map(document.passage, range(first, document.passages)):
        own = _REST if passage.start == CONTINUES else passage.kinds
        yield from (
            each for each in zip(own[skipped:], passage.blocks[skipped:], strict=True) if each[1]
        )
        skipped = 0


def _is_heading(block: Block) -> bool:
    return block[0] in kinds.HEADINGS


def _from_prose(blocks: Iterable[Block], most: int) -> Iterator[Block]:
    """Return the blocks from the first of prose on, or else from the first that is no heading."""
    rest, passed = iter(blocks), []
    for kind, text in islice(rest, most):
        if len(text) >= LEAST_PROSE and kind not in kinds.HEADINGS + kinds.LINK:
            return chain([(kind, text)], rest)
        passed.append((kind, text))
    return dropwhile(_is_heading, passed)


def _extended(text: str, start: int, following: Iterator[Block]) -> str:
    """Return the text with as many of the following blocks as the excerpt has room for."""
    for _ in range(7):
        kind, block = next(following, ("", "")) if len(text) - start < LENGTH else ("", "")
        if not kind or kind in kinds.HEADINGS + kinds.ROW:
            break
        joint = " " if kind == _REST or text[-1:] in ".:!?;,。" else " · "
        text += joint + " ".join(block[: 2 * LENGTH].split())
    return text


def _start(highlighter: Highlighter, text: str) -> int:
    """Return where to begin, so as to show the most of the query and to open a sentence."""
    highlights = highlighter.highlights(text) if len(text) > LENGTH else []
    best, most = 0, 0.0
    for at, (start, _, _) in enumerate(highlights):
        near = [each for each in highlights[at : at + 20] if each[1] - start <= LENGTH - LEAD]
        adjoining = sum(
            right[0] - left[1] <= 1 for left, right in zip(near, near[1:], strict=False)
        )
        query_terms = {query_term for _, _, query_term in near}
        held = sum(each.weight for each in query_terms) + min(adjoining, 3) / 20
        if held > most + 1e-9:
            best, most = start, held
    if best <= LEAD:
        return 0
    ends = [end.end() for end in _CLAUSE_END.finditer(text, best - LEAD, best)]
    return max(ends, default=text.find(" ", best - LEAD, best) + 1 or best - LEAD // 2)


def _cut(text: str, start: int) -> str:
    opens_sentence = start == 0 or text[:start].endswith(_SENTENCE_ENDS)
    shown = text[start:]
    if len(shown) > LENGTH:
        space = shown.rfind(" ", LENGTH - LEAD, LENGTH + 1)
        shown = shown[: space if space > 0 else LENGTH].rstrip(" ·") + " …"
    return shown if opens_sentence else "… " + shown
