"""Chooses which zones of a page are its content."""

from itertools import compress, count
from operator import itemgetter

from searchkit.core.blocks import BODY, CHOSEN, FRAME, HEADINGS, IGNORED, LINK, NAVIGATION, Block
from searchkit.extract.html.shell import WAITING

# In letters. Content this short may be only a greeting or a placeholder.
LITTLE_TEXT = 200
PLACEHOLDER = 40
MOST_PLACEHOLDERS = 8
_WHY_CUT = {
    IGNORED: "Ignore in pages.cnf, or data-searchkit-ignore or data-pagefind-ignore",
    NAVIGATION: "navigation",
    FRAME: "header, footer or aside",
}


def content_zone(blocks: list[Block]) -> int:
    return max(BODY, BODY, *set(map(itemgetter(3), blocks)))


def why_cut(zone: int, content: int) -> str:
    chosen = "outside Content in pages.cnf, or data-pagefind-body"
    outside = chosen if content == CHOSEN else "outside the main content"
    return _WHY_CUT.get(zone, outside)


def kept_blocks(blocks: list[Block], zone: int) -> list[int]:
    """Return the numbers of the blocks that are the page's text."""
    kept = list(compress(count(), map(zone.__eq__, map(itemgetter(3), blocks))))
    if not kept:  # an unclosed header or nav has swallowed the page
        return [at for at, block in enumerate(blocks) if block[3] > IGNORED and block[1] != LINK]
    if zone == CHOSEN:
        return kept
    if zone > BODY and (streamed := _streamed_in(blocks, kept)):
        return kept + streamed
    if any(blocks[at][1] == "1" for at in kept):
        return kept
    if elsewhere := _article_elsewhere(blocks, zone, _letters(blocks, kept)):
        return sorted(kept + elsewhere)
    # A post's own header need not stand in an article.
    headlines = [at for at, block in enumerate(blocks) if block[1] == "1" and block[3] == FRAME]
    return sorted(kept + headlines[-1:]) if zone == BODY else kept


def _letters(blocks: list[Block], some: list[int]) -> int:
    return sum([len(blocks[at][0]) for at in some if blocks[at][1] != LINK])


def _streamed_in(blocks: list[Block], main: list[int]) -> list[int]:
    """Find the text that comes after a main content of only headings and a placeholder."""
    if len(main) > MOST_PLACEHOLDERS:
        return []
    held = " ".join(blocks[at][0] for at in main if blocks[at][1] not in HEADINGS)
    is_waiting = len(held) < LITTLE_TEXT and WAITING.search(held)
    later = [at for at in range(main[-1], len(blocks)) if blocks[at][3] == BODY]
    if is_waiting or not held:
        return (
            later if _letters(blocks, later) >= (PLACEHOLDER if is_waiting else LITTLE_TEXT) else []
        )
    return later if len(held) < PLACEHOLDER and _letters(blocks, later) >= 2 * LITTLE_TEXT else []


def _article_elsewhere(blocks: list[Block], zone: int, letters: int) -> list[int]:
    """Find the text of a page that has next to none where it should be.

    It may stand in an aside, or be streamed in after a main content that says "Loading".
    """
    if letters >= LITTLE_TEXT:
        return []
    body = [at for at, block in enumerate(blocks) if block[3] == BODY != zone]
    if letters < PLACEHOLDER and _letters(blocks, body) >= LITTLE_TEXT:
        return body
    run: list[int] = []
    runs = []
    for at, (_, kind, _, words) in enumerate(blocks):
        if run and words == blocks[run[0]][3]:
            run.append(at)
        else:
            run = [at] if kind == "1" and words not in (IGNORED, zone) else []
            runs.append(run)
    longest = max(runs, key=lambda stretch: _letters(blocks, stretch))
    return longest if _letters(blocks, longest[1:]) > max(2 * letters, PLACEHOLDER * 1.5) else []
