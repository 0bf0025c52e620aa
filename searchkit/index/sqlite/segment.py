"""Reads one file of a generation: the whole index, or some changes to the files before it.

The file is one table of numbered blocks, each with a checksum. So damage can neither change an
answer nor hide a row: a block that is asked for must be there. The first few describe the file.
Then come each document's header and parts, and last the dictionary. Ids follow the addresses.
"""

from __future__ import annotations

import json
import sqlite3
from collections.abc import Callable, Iterator
from functools import lru_cache, partial

from searchkit.core.buffers import unpack_rising, unsealed
from searchkit.core.dictionary import Dictionary
from searchkit.index.documents import StoredDocument
from searchkit.lazy import Any

OUTLINE, ROOT, POPULARITY, REPLACED, TALLIES, SITE = range(6)
PART_BITS = 20  # a document's header is in the block of its id, shifted left by so many
# The next key that is typed finds mostly the same documents, each with all its translations.
MOST_KEPT = 500
_decode = json.JSONDecoder().raw_decode  # in half the time of `json.loads`


def _block(cursor: sqlite3.Cursor, number: int) -> bytes:
    row = cursor.execute("SELECT data FROM blocks WHERE id = ?", (number,)).fetchone()
    return unsealed(number, row and row[0])


def _part(block: Callable[[int], bytes], document: int, number: int) -> bytes:
    return block((document << PART_BITS) + 1 + number)


def _document(block: Callable[[int], bytes], document: int) -> StoredDocument:
    header, _ = _decode(block(document << PART_BITS).decode())
    return StoredDocument(partial(_part, block), document, *header)


class Segment:
    def __init__(self, connection: sqlite3.Connection) -> None:
        self.connection = connection
        connection.execute("PRAGMA cache_size = -16000")
        self.block = partial(_block, connection.cursor())
        outline = json.loads(self.block(OUTLINE))
        self.summary: dict[str, Any] = outline["summary"]
        self.earlier: list[str] = outline["earlier"]  # the names of their files
        self.replaced = unpack_rising(self.block(REPLACED))  # dead ids: theirs, and its own
        self.first: int = outline["first"]
        self.popularity = self.block(POPULARITY)  # a byte for each id from `first`
        self.end = self.first + len(self.popularity)
        self._document = lru_cache(MOST_KEPT)(partial(_document, self.block))
        self.dictionary = Dictionary(self.block(ROOT), self.block)

    def documents(self, ids: list[int]) -> Iterator[StoredDocument]:
        """Yield those that it has of some ids, which rise."""
        for document in ids:
            if self.first <= document < self.end:
                yield self._document(document)
