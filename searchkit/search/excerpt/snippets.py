"""Cuts the excerpt that a result shows."""

from __future__ import annotations

import re

from searchkit.index.documents import Layout
from searchkit.search.excerpt.highlights import Highlighter
from searchkit.text import blocks as kinds

LENGTH = 230
LEAD = 60
LEAST_PROSE = 60
LONGEST_SCAN = 6_000
_SENTENCE_ENDS = (". ", "? ", "! ", "。")
_CLAUSE_END = re.compile(r"(?<!\.\w)[.?!;:] |。")  # but not that of e.g.


def excerpt(highlighter: Highlighter, layout: Layout, blocks: list[str], best: int | None) -> str:
    """Return an excerpt from block `best` on; if that is None, the description or the opening."""
    if best is None:
        best = _opening(layout, blocks)
        if layout.description or best is None:
            return _cut(layout.description, 0)
    elif layout.kinds[best] in kinds.HEADINGS and best + 1 < len(blocks):
        # The result shows the heading already, as its title or its section.
        following = _opening(layout, blocks, best + 1, best + 6)
        best = best if following is None else following
    text = " ".join(_near_a_match(highlighter, blocks[best]).split())
    start = _start(highlighter, text)
    for kind, block in zip(layout.kinds[best + 1 :], blocks[best + 1 : best + 8], strict=False):
        if len(text) - start >= LENGTH or kind in kinds.HEADINGS + kinds.ROW:
            break
        joint = " " if text[-1:] in ".:!?;,。" else " · "
        text += joint + " ".join(block[: 2 * LENGTH].split())
    return _cut(text, start)


def _opening(layout: Layout, blocks: list[str], first: int = 0, end: int = 60) -> int | None:
    """Return the index of the first block of prose, or else of the first that is no heading."""
    plain = [
        at for at in range(first, min(end, len(blocks))) if layout.kinds[at] not in kinds.HEADINGS
    ]
    prose = (
        at for at in plain if len(blocks[at]) >= LEAST_PROSE and layout.kinds[at] != kinds.LINK
    )
    return next(prose, plain[0] if plain else None)


def _near_a_match(highlighter: Highlighter, block: str) -> str:
    """Return the block, or of a very long one the piece that holds the most of the query."""
    if len(block) <= LONGEST_SCAN:
        return block
    best, most = 0, 0.0
    everything = sum(query_term.weight for query_term in set(highlighter.wanted.values()))
    for start in range(0, len(block), LONGEST_SCAN - LENGTH):
        terms = highlighter.analyser.held_by(block[start : start + LONGEST_SCAN])
        held = sum(
            each.weight
            for each in {highlighter.wanted[t] for t in highlighter.wanted.keys() & terms}
        )
        if held > most:
            best, most = start, held
        if most >= 0.99 * everything:
            break
    return "… " * bool(best) + block[best : best + LONGEST_SCAN]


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
