"""Detects crawler traps: paths that repeat, calendars, and servers that answer any address.

A page is *barren* when an earlier page of its host has the same words, numbers apart, or when
pages at like addresses had each of its own paragraphs. Links are followed from barren page to
barren page only within a budget, and a page that says something new behind a barren one renews it.
So a long real pagination goes on, and a calendar does not.
"""

import re
from array import array
from collections import Counter
from dataclasses import dataclass
from urllib.parse import unquote
from zlib import crc32

from searchkit import urls
from searchkit.core import hashes
from searchkit.core.blocks import LINK
from searchkit.extract.document import Document

MOST_SEGMENTS = 40
# What the budget is charged for a calendar's page with no new link, and per new link of an echo.
LEAF_COST = 0.2
ECHO_COST = 20
LONGEST_GIST = 40  # blocks
LONGEST_CONTROL = 12  # letters
REMEMBERED_BLOCKS = 300_000

_DATED = re.compile(r"(?:19|20)\d\d[-/]?[01]\d|\b(?:date|day|month|year|week|calendar)")
_NUMBERS = re.compile(r"\d+")
_LETTERS = re.compile(r"[^\W\d_]+")
_THREE_TIMES = re.compile(r"(?!(?:/\d*){3})((?:/[^/]*){1,6}?)\1\1(?=/)")


def repeats_itself(url: str) -> bool:
    """Return True if a URL's path or parameters repeat, or nest, as in an endless site."""
    path, _, query = urls.path_of(url).partition("?")
    if query.count("&") > 1 and max(Counter(query.split("&")).values()) > 2:
        return True
    segments = path.split("/")[1:]
    if len(segments) < 3:
        return False
    if len(segments) > MOST_SEGMENTS or max(Counter(segments).values()) > 4:
        return True
    return bool(_THREE_TIMES.search(path + "/"))


def shape_of(text: str, url: str) -> str:
    """Return a hash of a page's set of words.

    It is the same for pages that differ only in numbers, order, or words taken from their address.
    """
    return hashes.shape_of(text, unquote(url))


def gist_of(document: Document, url: str) -> bytes | None:
    """Return hashes of what a page says itself, without its links and its teasers for other pages.

    The first is of its numbers, or 0 on a list, whose numbers only count its items. The others are
    of each block's words, less those of the address. Only a page whose address has a query or a
    number has a gist, as only such addresses can go on for ever.
    """
    if "?" not in url and not _NUMBERS.search(urls.path_of(url)):
        return None
    names = _item_names(document, url)
    items = [item for name, item in document.items() if name in names]
    listed = {at for item in items for at in item}
    pairs = enumerate(zip(document.kinds, document.blocks, strict=True))
    alike = [
        document.title,
        *(text for at, (kind, text) in pairs if kind != LINK and at not in listed),
    ]
    if len(alike) > LONGEST_GIST:
        return None
    in_address = set(_LETTERS.findall(unquote(url).lower()))
    words = (set(_LETTERS.findall(text[:2_000].lower())) - in_address for text in alike)
    numbers = [] if len(items) > 1 else _NUMBERS.findall(" ".join(alike))
    digests = (
        crc32(" ".join(part).encode(errors="replace")) for part in (numbers, *map(sorted, words))
    )
    return array("I", digests).tobytes()


def _item_names(document: Document, url: str) -> set[str]:
    """Return the entries that name other pages. A filter or a pager's number has a short name."""
    path = url.partition("?")[0]
    return {
        link.entry
        for target, link in document.links.items()
        if link.entry and (path != target.partition("?")[0] or len(link.entry) > LONGEST_CONTROL)
    }


class Gists:
    """What the pages of one crawl have said, among those whose addresses differ in numbers only."""

    def __init__(self) -> None:
        self._first: dict[int, str] = {}  # the page that first had each block

    def news_in(self, url: str, gist: bytes | None) -> tuple[bool, bool]:
        """Note a page. Return whether it has new words, and whether it has new numbers."""
        if gist is None:
            return True, True
        if len(self._first) > REMEMBERED_BLOCKS:
            self._first.clear()
        family = _NUMBERS.sub("", url.partition("?")[0])
        digests = array("I", gist)
        numbers, *blocks = (
            self._first.setdefault(hash((family, digest)), url) == url for digest in digests
        )
        return any(blocks), numbers and bool(digests[0])


def is_echo(url: str, shape: str | None, parent_url: str, parent_shape: str | None) -> bool:
    """Return True if a page repeats its parent at a deeper path, as on a catch-all server."""
    return shape == parent_shape and url.count("/") > parent_url.count("/")


@dataclass
class Budget:
    """How much of a host's allowance of barren pages has been spent."""

    limit: int
    spent: float = 0

    @property
    def exhausted(self) -> bool:
        return self.spent >= self.limit

    def spend(self, url: str, new_links: int, echo: bool) -> None:
        if not new_links:
            self.spent += LEAF_COST * bool(_DATED.search(urls.path_of(url)))
        else:
            self.spent += ECHO_COST * new_links if echo else 1
