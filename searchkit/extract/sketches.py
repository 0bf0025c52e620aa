"""Sums a page up in hashes, by which the pages that list it are told without reading it again."""

from typing import NamedTuple

from searchkit.core.blocks import HEADINGS
from searchkit.core.buffers import pack_pieces, unpack_pieces
from searchkit.core.hashes import sketch_of
from searchkit.extract.document import Document

MOST_SENTENCES = 2_000
MOST_ENTRIES = 500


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
