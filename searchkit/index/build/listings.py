"""Finds the blocks that a page only repeats from those it links to, and tells a listing by them.

Nothing counts as repeated unless the other page has it. So a glossary keeps its definitions, and a
staff list its telephone numbers.
"""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from searchkit.crawl.db.accepted import AcceptedDocuments
from searchkit.crawl.version import ANY_NAME
from searchkit.extract.document import Document
from searchkit.text import blocks, names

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
_NO_LETTERS = re.compile(r"[\W_]+")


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


def _letters(text: str) -> str:
    return _NO_LETTERS.sub("", text.lower())


def is_named(name: str, title: str, headline: str) -> bool:
    """Return True if an entry gives a page its own name, perhaps cut short."""
    if name in (title, headline):
        return True
    wanted = _letters(name)
    if len(wanted) >= PIECE and (wanted in _letters(title) or wanted in _letters(headline)):
        return True
    own = (*names.names_in_heading(title), *names.names_in_heading(headline))
    return bool(wanted) and wanted in map(_letters, own)


def listed_by(accepted: AcceptedDocuments, page: int) -> list[Listed]:
    """Return the documents that a page has entries for, under their own names."""
    found, room = [], MOST_LISTED_BYTES
    for name, has_teaser, target, title, headline in accepted.entries_of(page):
        if name == ANY_NAME or is_named(name, title, headline):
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
        known = " ".join(_text_of(each) for each in listed)
        self.within = {at for _, item in document.items() for at in item}
        texts = enumerate(document.blocks)
        found = {at for at, text in texts if text not in document.title and _is_in(text, known)}
        self.repeated, self.pages = self.within | found, len(listed)

    def take_items(self, listed: list[Listed]) -> None:
        document, by_name = self.document, {each.name: each for each in listed}
        seen = set()
        for name, item in document.items():
            target = by_name.get(name)
            other = Document.unpack(target.packed) if target and target.packed else None
            if target is None or (other and self._is_listed_by(other, item.start)):
                continue
            known = _text_of(target, other)
            repeated = {at for at in item if _is_in(document.blocks[at], known)}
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

    def _is_listed_by(self, other: Document, entry: int) -> bool:
        """Of two pages that name each other, as a post and its tag do, only one is the list."""
        own = self.document
        back = [at for at, name in other.entries[:500] if is_named(name, own.title, own.headline())]
        if not back:
            return False
        theirs = (any(other.kinds[at] in blocks.HEADINGS for at in back), len(other.entries))
        return theirs >= (own.kinds[entry] in blocks.HEADINGS, len(own.entries))


def _text_of(target: Listed, document: Document | None = None) -> str:
    document = document or (Document.unpack(target.packed) if target.packed else Document())
    return _letters(
        " ".join([target.name, target.title, document.description, *_opening(document.blocks)])
    )


def _opening(texts: list[str]) -> Iterable[str]:
    left = COMPARED_LETTERS
    for text in texts:
        yield text[:left]
        left -= len(text)
        if left <= 0:
            return


def _is_in(text: str, known: str) -> bool:
    letters = _letters(text[:COMPARED_LETTERS])
    if letters in known:
        return True
    if len(letters) < 3 * PIECE:
        return False
    starts = range(0, len(letters) - PIECE, max(PIECE, len(letters) // 40))
    return sum(letters[at : at + PIECE] in known for at in starts) >= LEAST_LIKENESS * len(starts)
