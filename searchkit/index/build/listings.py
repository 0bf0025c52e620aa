"""Finds the blocks that a page only repeats from those it links to, and tells a listing by them.

Each page's sentences were hashed once, when it was read. Nothing counts as repeated unless the
other page has its hashes. So a glossary keeps its definitions, and a staff list its phone numbers.
"""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import lru_cache

from searchkit.core import blocks
from searchkit.core.hashes import has_any, known_blocks, share_in
from searchkit.core.lines import bare_letters
from searchkit.extract.document import Document
from searchkit.extract.sketches import Sketch
from searchkit.index.feed import Listed
from searchkit.text import names

LEAST_CUT_NAME = 12  # letters
LEAST_LIKENESS = 0.7
SHORT_BLOCK = 60  # such as a date, a price or "Read more"
LEAST_BARE_NAMES = 3
MOST_DEMOTION = 0.7
FULL_LIST = 8  # pages
FULL_PROSE = 300  # letters


@dataclass
class Repeats:
    blocks: set[int] = field(default_factory=set)
    pages: int = 0  # that they come from
    is_listing: bool = False
    own_prose: int = 0  # in letters


class _Names:
    """The names that an entry may give a page: its own, perhaps cut short."""

    def __init__(self, title: str, headline: str) -> None:
        self.as_written = (title, headline)
        self.whole = f"{bare_letters(title)} {bare_letters(headline)}"
        parts = (*names.names_in_heading(title), *names.names_in_heading(headline))
        self.parts = {bare_letters(part): part for part in parts}
        self.parts.pop("", "")

    def include(self, name: str, letters: str) -> bool:
        is_cut_short = len(letters) >= LEAST_CUT_NAME and letters in self.whole
        return is_cut_short or letters in self.parts or name in self.as_written


names_of = lru_cache(4096)(_Names)


def _named_rightly(listed: Sequence[Listed]) -> dict[str, Sketch]:
    """Return the sketches of the documents that a page lists under their own names."""
    return {
        name: Sketch.unpack(sketch)
        for name, title, headline, sketch in listed
        if name in (title, headline) or names_of(title, headline).include(name, bare_letters(name))
    }


def repeats_in(document: Document, kept: Sequence[int], listed: Sequence[Listed]) -> Repeats | None:
    """Return None if it lists no page. `kept` are the blocks that are no boilerplate."""
    if document.is_listing is False or not (listed or document.is_listing):
        return None
    finder = _Finder(document)
    if document.is_listing:
        finder.take_all(listed)
    else:
        finder.take_items(_named_rightly(listed))
    if not (document.is_listing or finder.teasers or finder.pages >= LEAST_BARE_NAMES):
        return Repeats(set(), finder.pages)
    texts, kinds, within = document.blocks, document.kinds, finder.within
    own = [at for at in kept if kinds[at] != blocks.LINK and at not in finder.repeated]
    own_letters = sum(
        len(texts[at])
        for at in own
        if (at not in within or len(texts[at]) > SHORT_BLOCK) and texts[at] not in document.title
    )
    repeated_letters = sum(map(len, map(texts.__getitem__, finder.repeated.intersection(kept))))
    if document.is_listing or repeated_letters > own_letters:
        prose = (len(texts[at]) for at in own if at not in within and len(texts[at]) > SHORT_BLOCK)
        return Repeats(finder.repeated, finder.pages, True, sum(prose))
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

    def take_all(self, listed: Sequence[Listed]) -> None:
        """On a page that the operator calls a listing, every item is another page's."""
        document = self.document
        sketches = [Sketch.unpack(sketch).text for *_, sketch in listed]
        self.within = {at for _, item in document.items() for at in item}
        found = {
            at
            for at, text in enumerate(document.blocks)
            if at not in self.within and text not in document.title
            if any(share_in(text, sketch) >= LEAST_LIKENESS for sketch in sketches)
        }
        self.repeated, self.pages = self.within | found, len(listed)

    def take_items(self, by_name: dict[str, Sketch]) -> None:
        document, texts = self.document, self.document.blocks
        firsts = {name: at for at, name in reversed(document.entries) if name in by_name}
        own_names = names_in(document)
        listed = {
            name
            for name, at in firsts.items()
            if not is_listed_by(document, own_names, at, by_name[name])
        }
        for name, item in document.items(listed):
            known, first = by_name[name].text, item.start
            repeated = known_blocks(texts, first + 1, item.stop, known, LEAST_LIKENESS)
            if share_in(texts[first].replace(name, "", 1), known) >= LEAST_LIKENESS:
                repeated.append(first)
            self.repeated.update(repeated)
            self.within.update(item)
            letters = sum(map(len, map(texts.__getitem__, repeated)))
            if document.kinds[first] in blocks.HEADINGS or letters > len(name) + SHORT_BLOCK // 2:
                self.teasers.update(repeated)
        self.pages = len(listed)


def names_in(document: Document) -> list[str]:
    return list(names_of(document.title, document.headline()).parts.values())


def is_listed_by(
    document: Document, own_names: list[str], entry: int | None, other: Sketch
) -> bool:
    """Of two pages that name each other, as a post and its tag do, only one is the list.

    `entry` is the block in which the document names the other page, if it does.
    """
    in_heading = has_any(other.heading_entries, own_names)
    elsewhere = has_any(other.other_entries, own_names)
    if not (in_heading or elsewhere) or entry is None:
        return in_heading or elsewhere
    ours = (document.kinds[entry] in blocks.HEADINGS, len(document.entries))
    return (in_heading, other.entry_count) >= ours
