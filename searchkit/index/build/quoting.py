"""Finds what a page that was fetched with credentials quotes from the pages that it links to.

Unlike `listings.py` it errs towards finding too much, since a quote is only kept from those who may
not read its source.
"""

import math
import re
from bisect import bisect_right
from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import accumulate, islice

from searchkit.core import blocks, passages
from searchkit.core.lines import bare_letters
from searchkit.extract.document import Document
from searchkit.extract.sketches import Sketch, packed_sketch
from searchkit.index.build import listings
from searchkit.index.build.listings import names_of
from searchkit.index.feed import LinkedPage
from searchkit.index.passages import Quote

LEAST_LETTERS = 20  # of a text that two pages are unlikely to share by chance
TEASED_LETTERS = 3_000  # a teaser within a longer block comes from so far into its page at most
COMPARED_LETTERS = 30_000
PIECE = 12  # texts are compared in pieces of so many letters, which needs no spaces between words
BEFORE, AFTER = 2, 3  # the blocks around a link that may belong to it
MOST_PLACES = 20  # of one link's text


def quotes_in(document: Document, sources: Sequence[LinkedPage]) -> list[Quote]:
    finder = _Finder(document) if sources else None
    found = (finder.quote_of(source) for source in sources if finder)
    return [quote for quote in found if quote.texts()]


def repeats_any(text: str, quotes: list[Quote]) -> bool:
    """Return True if a text, such as a description that was cut from the page, holds a quote."""
    letters = bare_letters(text)
    quoted = [bare_letters(place) for quote in quotes for place in quote.texts()]
    whole, starts = " ".join(quoted), range(max(len(letters) - LEAST_LETTERS, 0) + 1)
    return any(quote in letters for quote in quoted) or any(
        letters[at : at + LEAST_LETTERS] in whole for at in starts
    )


class _Finder:
    def __init__(self, document: Document) -> None:
        self.document = document
        self.text = "\n".join(document.blocks)
        self.ends = list(accumulate(len(block) + 1 for block in document.blocks))
        self.items_named: dict[str, list[range]] = {}
        self.items_from: dict[int, range] = {}
        for name, item in document.items():
            self.items_named.setdefault(name, []).append(item)
            self.items_from[item.start] = item

    def _blocks_with(self, text: str) -> Iterator[int]:
        at = self.text.find(text)
        while at >= 0:
            block = bisect_right(self.ends, at)
            yield block
            at = self.text.find(text, self.ends[block])

    def quote_of(self, link: LinkedPage) -> Quote:
        texts = self.document.blocks
        labels = list(filter(None, link.texts.split("\n")))
        places = {at for label in labels for at in islice(self._blocks_with(label), MOST_PLACES)}
        items = self.items_named.get(link.entry) or [
            self.items_from[at]
            for at in places
            if at in self.items_from and texts[at].startswith(tuple(labels))
        ]
        places.update(item.start for item in items)
        names = names_of(link.title, link.headline)
        runs = {label for label in labels if names.include(label, bare_letters(label))}
        known = self._text_of(link, items)
        within = {at for item in items for at in item}
        near = {at for place in places for at in range(place - BEFORE, place + AFTER + 1)}
        whole = set()
        for at in filter(range(len(texts)).__contains__, near | within):
            rest = texts[at]
            for label in labels if at in places else ():
                rest = rest.replace(label, " ")
            letters = bare_letters(rest)
            is_distinctive = len(letters) >= LEAST_LETTERS or (at in within and len(letters) > 3)
            if names.include(texts[at], bare_letters(texts[at])) or (
                is_distinctive and _is_in(rest, known)
            ):
                whole.add(at)
            elif at in places or at - 1 in places:
                runs.update(_runs_in(texts[at], known[:TEASED_LETTERS]))
        for item in items:
            whole.update(self._surely_of(item, whole, is_compared=bool(known)))
        pieces = (piece for at in whole for piece in (texts[at], *passages.pieces_of(texts[at])))
        return Quote(link.url, link.protections, sorted(set(pieces)), sorted(runs), [])

    def _text_of(self, link: LinkedPage, items: list[range]) -> str:
        """Return the source's letters; none if it is the one that repeats this page."""
        if not link.packed:
            return ""
        document = self.document
        letters, other = _outline_of(link.packed)
        entry = min((item.start for item in items), default=None)
        if listings.is_listed_by(document, listings.names_in(document), entry, other):
            return ""
        return bare_letters(link.title) + letters

    def _surely_of(self, item: range, found: set[int], is_compared: bool) -> range:
        """Return the blocks of an item that tell of its page, even if that has other words now."""
        kinds = self.document.kinds
        if self.document.is_listing:
            return item
        if kinds[item.start] in blocks.HEADINGS:
            has_teaser = not found.isdisjoint(item[1:])
            return item[: 1 if has_teaser or kinds[item.start + 1 :][:1] in blocks.HEADINGS else 2]
        is_name = kinds[item.start] == blocks.LINK
        return item[: is_name or (kinds[item.start] == blocks.ITEM and not is_compared)]


@lru_cache(64)
def _outline_of(packed: bytes) -> tuple[str, Sketch]:
    """Neighbouring pages link to much the same documents, so the latest outlines are kept."""
    document = Document.unpack(packed)
    opening = " ".join([document.description, *document.blocks])[: COMPARED_LETTERS + 1_000]
    return bare_letters(opening), Sketch.unpack(packed_sketch(document))


def _is_in(text: str, known: str) -> bool:
    letters = bare_letters(text[:COMPARED_LETTERS])
    if letters in known:
        return True
    if len(letters) < 3 * PIECE:
        return False
    starts = range(0, len(letters) - PIECE, max(PIECE, len(letters) // 40))
    # A piece that is missing costs a scan of all that is known, so stop at one too many.
    missing = (at for at in starts if letters[at : at + PIECE] not in known)
    allowed = len(starts) - math.ceil(listings.LEAST_LIKENESS * len(starts))
    return next(islice(missing, allowed, None), None) is None


def _runs_in(text: str, known: str) -> Iterator[str]:
    """Yield the longer runs of a text's words whose letters are among those known."""
    words = list(re.finditer(r"[\u3000-\ud7ff]|[^\W\u3000-\ud7ff]+", text[:TEASED_LETTERS]))
    letters = [bare_letters(word[0]) for word in words] if known else []
    first = 0
    while first < len(letters):
        run, end = "", first
        while end < len(letters) and run + letters[end] in known:
            run, end = run + letters[end], end + 1
        is_long = len(run.encode()) >= LEAST_LETTERS
        if is_long:
            yield text[words[first].start() : words[end - 1].end()]
        first = end if is_long else first + 1
