"""Tells from its address that a page is a view of another, such as its history or its source."""

import re
from functools import lru_cache
from typing import NamedTuple
from urllib.parse import parse_qsl, unquote, urlsplit

_ACTIONS = re.compile(
    r"do|action|act|op|cmd|view|mode|rev\d*|revision|version|oldid|diff\w*|history|format|output"
    r"|export|print|printable|raw|source|redirect"
)
_NAMING = ("id", "title", "page", "pageid", "page_id", "p", "name", "topic", "doc")
_FOLDERS = re.compile(
    r"_?(?:history|revisions?|versions|diff|compare|blame|log|export|raw|source|edit|print|xhtml)"
)
_OTHER_WORDS = "old version editing changes differences difference printable copy".split()
MOST_SUFFIXES = 5


class Subject(NamedTuple):
    """What an address is about. A view has one name, and any other page all that it may go by."""

    names: frozenset[str]
    is_view: bool
    is_certain: bool  # by a parameter. A folder named `history` may be a department's.


@lru_cache(4_096)
def subject_of(url: str) -> Subject:
    parts = urlsplit(url)
    pairs = [(key.lower().partition("[")[0], value) for key, value in parse_qsl(parts.query, True)]
    others = sorted(pair for pair in pairs if not _ACTIONS.fullmatch(pair[0]))
    folders = _steps(unquote(parts.path))
    kept = _without_view(folders)
    is_certain = len(others) < len(pairs)
    is_view = is_certain or kept != folders
    named = next((value for key in _NAMING for name, value in others if name == key), "")
    if named and not named.isdigit():
        names = ["/".join(_steps(named))]
    elif not others and kept[-1:] == ["index.php"] and _has_revision(pairs):
        names = []  # MediaWiki needs no more than the number
    elif others:  # a number means something only to its own program
        names = ["/".join(kept) + repr([("", named)] if named else others)]
    else:
        starts = [0] if is_view else [0, *range(max(len(kept) - MOST_SUFFIXES, 1), len(kept))]
        names = ["/".join(kept[start:]) for start in starts]
    return Subject(frozenset(f"{parts.netloc} {name}" for name in names), is_view, is_certain)


def names_a_view(word: str) -> bool:
    """Return True for a word of a title such as `history`, in small letters."""
    return bool(_FOLDERS.fullmatch(word)) or word in _OTHER_WORDS


def _has_revision(pairs: list[tuple[str, str]]) -> bool:
    return any(key in ("oldid", "diff") for key, _ in pairs)


def _steps(name: str) -> list[str]:
    return list(filter(None, re.split("[/:]", name.lower().replace(" ", "_"))))


def _without_view(folders: list[str]) -> list[str]:
    """The number of a revision may follow the name of the view."""
    kept, is_after_view = [], False
    for folder in folders:
        is_revision = is_after_view and re.fullmatch(r"\d+|[\da-f.]{7,}", folder)
        is_after_view = bool(is_revision or _FOLDERS.fullmatch(folder))
        if not is_after_view:
            kept.append(folder)
    return kept
