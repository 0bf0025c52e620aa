"""Finds the blocks that a page only repeats from those it links to, and tells a listing by them.

Nothing counts as repeated unless the other page has it. So a glossary keeps its definitions, and a
staff list its telephone numbers.
"""

import math
import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from functools import lru_cache
from itertools import islice
from typing import NamedTuple

from searchkit.core import blocks
from searchkit.crawl.db.accepted import AcceptedDocuments
from searchkit.crawl.version import ANY_NAME
from searchkit.extract.document import Document
from searchkit.text import names

# Texts are compared in pieces of so many letters, which needs no spaces between words.
PIECE = 12
LEAST_LIKENESS = 0.7
COMPARED_LETTERS = 30_000
SHORT_BLOCK = 60  # such as a date, a price or "Read more"
LEAST_BARE_NAMES = 3
MOST_DEMOTION = 0.7
FULL_LIST = 8  # pages
FULL_PROSE = 300  # letters
MOST_LISTED_BYTES = 2 << 20  # of the documents that one page is compared with
COMPARED_ENTRIES = 500
LARGEST_CACHED = 64 << 10  # packed bytes
_NO_LETTERS = re.compile(r"[\W_]+")
_ASCII_SIGNS = bytes(code for code in range(128) if not chr(code).isalnum())


class Listed(NamedTuple):
    """A document that another has an entry for."""

    name: str  # as the entry gives it
    title: str
    packed: bytes | None  # its `Document`, if the entry has a teaser to compare with it


@dataclass
class Repeats:
    blocks: set[int] = field(default_factory=set)
    pages: int = 0  # that they come from
    is_listing: bool = False
    own_prose: int = 0  # in letters


def letters_of(text: str) -> str:
    """Return the letters and digits in lower case. Bytes are ten times as quick as the pattern."""
    letters = text.lower().encode(errors="ignore").translate(None, _ASCII_SIGNS).decode()
    return letters if letters.isascii() else _NO_LETTERS.sub("", letters)


class _Names:
    """The names that an entry may give a page: its own, perhaps cut short."""

    def __init__(self, title: str, headline: str) -> None:
        self.as_written = (title, headline)
        self.whole = f"{letters_of(title)} {letters_of(headline)}"
        parts = (*names.names_in_heading(title), *names.names_in_heading(headline))
        self.parts = set(map(letters_of, parts)) - {""}

    def include(self, name: str, letters: str) -> bool:
        is_cut_short = len(letters) >= PIECE and letters in self.whole
        return is_cut_short or letters in self.parts or name in self.as_written


names_of = lru_cache(4096)(_Names)


class _Outline(NamedTuple):
    """What is compared of a listed document."""

    letters: str
    entries: list[tuple[str, str, bool]]  # the name, its letters, and whether it is a heading
    entry_count: int


def _read_outline(packed: bytes) -> _Outline:
    document = Document.unpack(packed)
    return _Outline(
        letters_of(" ".join([document.description, *_opening(document.blocks)])),
        [
            (name, letters_of(name), document.kinds[at] in blocks.HEADINGS)
            for at, name in document.entries[:COMPARED_ENTRIES]
        ],
        len(document.entries),
    )


_cached_outline = lru_cache(256)(_read_outline)


def outline_of(target: Listed) -> _Outline:
    """Neighbouring pages list much the same documents, so the latest outlines are kept."""
    if not target.packed:
        return _Outline("", [], 0)
    is_small = len(target.packed) <= LARGEST_CACHED
    return (_cached_outline if is_small else _read_outline)(target.packed)


def listed_by(accepted: AcceptedDocuments, page: int) -> list[Listed]:
    """Return the documents that a page has entries for, under their own names."""
    found, room = [], MOST_LISTED_BYTES
    for name, has_teaser, target, title, headline in accepted.entries_of(page):
        if name == ANY_NAME or names_of(title, headline).include(name, letters_of(name)):
            packed = accepted.packed_document(target) if has_teaser and room > 0 else None
            room -= len(packed or b"")
            found.append(Listed(name, title, packed))
    return found


def repeats_in(document: Document, kept: Sequence[int], listed: list[Listed]) -> Repeats:
    """`kept` are the blocks that are no boilerplate."""
    if document.is_listing is False or not (listed or document.is_listing):
        return Repeats()
    finder = _Finder(document)
    if document.is_listing:
        finder.take_all(listed)
    else:
        finder.take_items(listed)
    own = [at for at in kept if at not in finder.repeated]
    texts = document.blocks
    weighed = [at for at in own if at not in finder.within or len(texts[at]) > SHORT_BLOCK]
    own_letters = sum(
        len(texts[at])
        for at in weighed
        if document.kinds[at] != blocks.LINK and texts[at] not in document.title
    )
    repeated_letters = sum(len(texts[at]) for at in finder.repeated.intersection(kept))
    is_enough = bool(finder.teasers) or finder.pages >= LEAST_BARE_NAMES
    if document.is_listing or (is_enough and repeated_letters > own_letters):
        prose = (
            texts[at] for at in own if at not in finder.within and document.kinds[at] != blocks.LINK
        )
        return Repeats(
            finder.repeated,
            finder.pages,
            True,
            sum(len(each) for each in prose if len(each) > SHORT_BLOCK),
        )
    return Repeats(finder.teasers, finder.pages)


def demotion_of(listing: Repeats) -> float:
    """Return the share of its score that a listing loses.

    A list of one or two pages says little that those do not. A long one, or one with an
    introduction, may well be what is wanted, as a table of contents is.
    """
    substance = min(listing.pages / FULL_LIST + listing.own_prose / FULL_PROSE, 1)
    return MOST_DEMOTION * (1 - substance)


class _Finder:
    def __init__(self, document: Document) -> None:
        self.document = document
        self.repeated: set[int] = set()
        self.teasers: set[int] = set()  # the repeated blocks of items that are more than a name
        self.within: set[int] = set()  # all blocks of the items
        self.pages = 0

    def take_all(self, listed: list[Listed]) -> None:
        """On a page that the operator calls a listing, every item is another page's."""
        document = self.document
        known = " ".join(_text_of(each, outline_of(each)) for each in listed)
        self.within = {at for _, item in document.items() for at in item}
        texts = enumerate(document.blocks)
        found = {at for at, text in texts if text not in document.title and is_in(text, known)}
        self.repeated, self.pages = self.within | found, len(listed)

    def take_items(self, listed: list[Listed]) -> None:
        document, by_name = self.document, {each.name: each for each in listed}
        seen = set()
        for name, item in document.items():
            if (target := by_name.get(name)) is None:
                continue
            other = outline_of(target)
            if is_listed_by(document, item.start, other):
                continue
            known = _text_of(target, other)
            repeated = {at for at in item if is_in(document.blocks[at], known)}
            seen.add(name)
            self.repeated |= repeated
            self.within.update(item)
            letters = sum(len(document.blocks[at]) for at in repeated)
            if (
                document.kinds[item.start] in blocks.HEADINGS
                or letters > len(name) + SHORT_BLOCK // 2
            ):
                self.teasers |= repeated
        self.pages = len(seen)


def is_listed_by(document: Document, entry: int | None, other: _Outline) -> bool:
    """Of two pages that name each other, as a post and its tag do, only one is the list.

    `entry` is the block in which the document names the other page, if it does.
    """
    include = names_of(document.title, document.headline()).include
    back = [is_heading for name, letters, is_heading in other.entries if include(name, letters)]
    if not back or entry is None:
        return bool(back)
    ours = (document.kinds[entry] in blocks.HEADINGS, len(document.entries))
    return (any(back), other.entry_count) >= ours


def _text_of(target: Listed, outline: _Outline) -> str:
    return letters_of(f"{target.name} {target.title}") + outline.letters


def _opening(texts: list[str]) -> Iterable[str]:
    left = COMPARED_LETTERS
    for text in texts:
        yield text[:left]
        left -= len(text)
        if left <= 0:
            return


def is_in(text: str, known: str) -> bool:
    letters = letters_of(text[:COMPARED_LETTERS])
    if letters in known:
        return True
    if len(letters) < 3 * PIECE:
        return False
    starts = range(0, len(letters) - PIECE, max(PIECE, len(letters) // 40))
    # A piece that is missing costs a scan of all that is known, so stop at one too many.
    missing = (at for at in starts if letters[at : at + PIECE] not in known)
    allowed = len(starts) - math.ceil(LEAST_LIKENESS * len(starts))
    return next(islice(missing, allowed, None), None) is None
