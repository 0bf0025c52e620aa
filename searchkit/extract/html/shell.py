"""Tells a script shell: a page whose text is yet to be made by its scripts."""

import re

from searchkit.core.blocks import LINK
from searchkit.extract.document import Document

MOST_WORDS = 25
_SCRIPT = re.compile(rb"<script(?![^<>]{0,300}json)", re.I)
# An element that an app could fill: it is empty, and is main, has an id, or is a custom one.
# One for a search's results waits for a visitor.
_MOUNT = re.compile(
    rb"<(main|[a-z]+-[\w-]+|(?:div|section)(?=[^<>]{0,300}\bid=))"
    rb"(?![^<>]{0,300}\bid=[^\s<>]{0,12}search[-_]?result)"
    rb"(?:\s[^<>]{0,300})?>(?:\s|<!--[^<>]{0,200}-->|</?(?:div|span)[^<>]{0,200}>){0,40}?</\1>",
    re.I,
)
WAITING = re.compile(r"\bjavascript\b|\bloading\b|please wait|(?:\.\.\.|…)$", re.I)
_MEDIA = re.compile(rb"<(?:img|video|audio|iframe|frame|embed|object|form)\b", re.I)


def is_shell(document: Document, markup: bytes) -> bool:
    words = document.words_beyond_title(MOST_WORDS + 1)
    is_all_links = not document.kinds.strip(LINK)
    if (len(words) > MOST_WORDS and not is_all_links) or not _SCRIPT.search(markup):
        return False
    if not is_all_links and WAITING.search(" ".join(words)):
        return True
    return bool(_MOUNT.search(markup)) or not (words or _MEDIA.search(markup))


def is_bare(shell: Document) -> bool:
    """Return True if a shell has nothing of its own to find: at most a menu, or a plea to wait."""
    words = shell.words_beyond_title(MOST_WORDS + 1)
    is_plea = len(words) <= MOST_WORDS and bool(WAITING.search(" ".join(words)))
    return is_plea or not words or not shell.kinds.strip(LINK)


def is_still_loading(rendered: Document) -> bool:
    words = rendered.words_beyond_title(5)
    return len(words) < 5 and bool(WAITING.search(" ".join(words)) or not words)
