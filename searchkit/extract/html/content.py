"""Finds a page's content: the zones that hold it, or that it is a script shell and has none yet.

A shell is a page whose text is to be made by its scripts.
"""

import re
from itertools import compress, count
from operator import itemgetter

from searchkit.core.blocks import BODY, CHOSEN, FRAME, HEADINGS, IGNORED, LINK, NAVIGATION, Block
from searchkit.extract.document import Document

# In letters. Content this short may be only a greeting or a placeholder.
LITTLE_TEXT = 200
PLACEHOLDER = 40
MOST_PLACEHOLDERS = 8
_WHY_CUT = {
    IGNORED: "Ignore in pages.cnf, or data-searchkit-ignore or data-pagefind-ignore",
    NAVIGATION: "navigation",
    FRAME: "header, footer or aside",
}

MOST_SHELL_WORDS = 25
_SCRIPT = re.compile(rb"<script(?![^<>]{0,300}json)", re.I)
# An element that an app could fill: it is empty, and is main, has an id, or is a custom one.
# One for a search's results waits for a visitor.
_MOUNT = re.compile(
    rb"<(main|[a-z]+-[\w-]+|(?:div|section)(?=[^<>]{0,300}\bid=))"
    rb"(?![^<>]{0,300}\bid=[^\s<>]{0,12}search[-_]?result)"
    rb"(?:\s[^<>]{0,300})?>(?:\s|<!--[^<>]{0,200}-->|</?(?:div|span)[^<>]{0,200}>){0,40}?</\1>",
    re.I,
)
_WAITING = re.compile(r"\bjavascript\b|\bloading\b|please wait|(?:\.\.\.|…)$", re.I)
_MEDIA = re.compile(rb"<(?:img|video|audio|iframe|frame|embed|object|form)\b", re.I)


def content_zone(blocks: list[Block]) -> int:
    return max({BODY, *map(itemgetter(3), blocks)})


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


def _letters(blocks: list[Block], numbers: list[int]) -> int:
    return sum([len(blocks[at][0]) for at in numbers if blocks[at][1] != LINK])


def _streamed_in(blocks: list[Block], main: list[int]) -> list[int]:
    """Find the text that comes after a main content of only headings and a placeholder."""
    if len(main) > MOST_PLACEHOLDERS:
        return []
    held = " ".join(blocks[at][0] for at in main if blocks[at][1] not in HEADINGS)
    is_waiting = len(held) < LITTLE_TEXT and _WAITING.search(held)
    later = [at for at in range(main[-1], len(blocks)) if blocks[at][3] == BODY]
    if is_waiting:
        least = PLACEHOLDER
    elif len(held) < PLACEHOLDER:
        least = 2 * LITTLE_TEXT if held else LITTLE_TEXT
    else:
        return []
    return later if _letters(blocks, later) >= least else []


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
    for at, (_, kind, _, block_zone) in enumerate(blocks):
        if run and block_zone == blocks[run[0]][3]:
            run.append(at)
        else:
            run = [at] if kind == "1" and block_zone not in (IGNORED, zone) else []
            runs.append(run)
    longest = max(runs, key=lambda stretch: _letters(blocks, stretch))
    return longest if _letters(blocks, longest[1:]) > max(2 * letters, PLACEHOLDER * 1.5) else []


def is_shell(document: Document, markup: bytes) -> bool:
    words = document.words_beyond_title(MOST_SHELL_WORDS + 1)
    is_all_links = not document.kinds.strip(LINK)
    if (len(words) > MOST_SHELL_WORDS and not is_all_links) or not _SCRIPT.search(markup):
        return False
    if not is_all_links and _WAITING.search(" ".join(words)):
        return True
    return bool(_MOUNT.search(markup)) or not (words or _MEDIA.search(markup))


def is_bare(shell: Document) -> bool:
    """Return True if a shell has nothing of its own to find: at most a menu, or a plea to wait."""
    words = shell.words_beyond_title(MOST_SHELL_WORDS + 1)
    is_plea = len(words) <= MOST_SHELL_WORDS and bool(_WAITING.search(" ".join(words)))
    return is_plea or not words or not shell.kinds.strip(LINK)


def is_still_loading(rendered: Document) -> bool:
    words = rendered.words_beyond_title(5)
    return len(words) < 5 and bool(_WAITING.search(" ".join(words)) or not words)
