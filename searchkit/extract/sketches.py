"""Sums a page up in hashes, by which it is compared with others without being read again.

Its sketch tells the pages that list it. Its shape and its gist tell a crawler's traps.
"""

import re
from array import array
from typing import NamedTuple
from urllib.parse import unquote
from zlib import crc32

from searchkit import urls
from searchkit.core import hashes
from searchkit.core.blocks import HEADINGS, LINK
from searchkit.core.buffers import pack_pieces, unpack_pieces
from searchkit.core.hashes import sketch_of
from searchkit.extract.document import Document

MOST_SENTENCES = 2_000
MOST_ENTRIES = 500
LONGEST_GIST = 40  # blocks
LONGEST_CONTROL = 12  # letters
_NUMBERS = re.compile(r"\d+")
_LETTERS = re.compile(r"[^\W\d_]+")


class Sketch(NamedTuple):
    text: bytes = b""
    # The names of its own entries: those that are headings, and the others.
    heading_entries: bytes = b""
    other_entries: bytes = b""
    entry_count: int = 0

    @classmethod
    def unpack(cls, packed: bytes | None) -> "Sketch":
        if not packed:
            return cls()
        text, heading_entries, other_entries, count = unpack_pieces(packed)
        return cls(text, heading_entries, other_entries, int(count))


def packed_sketch(document: Document) -> bytes:
    names: dict[bool, list[str]] = {True: [], False: []}
    for at, name in document.entries[:MOST_ENTRIES]:
        names[document.kinds[at] in HEADINGS].append(name + "。")  # so that none runs on
    text = sketch_of([document.title, document.description, *document.blocks], MOST_SENTENCES)
    of_names = (sketch_of(name, MOST_SENTENCES) for name in names.values())
    return pack_pieces([text, *of_names, b"%d" % len(document.entries)])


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
