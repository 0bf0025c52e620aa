"""A document as the search index holds it."""

from __future__ import annotations

import json
import zlib

from searchkit.text.analysis import BLOCK_END
from searchkit.text.languages import stemmer_language

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

COLUMNS = "id, url, version, host, title, type, language, size, modified, fetched"


def pack(text: str) -> bytes:
    return zlib.compress(text.encode(), 4)


def pack_json(value: object) -> bytes:
    return pack(json.dumps(value, ensure_ascii=False, separators=(",", ":")))


def unpack(packed: bytes) -> str:
    return zlib.decompress(packed).decode()


class Listing:
    """What a list of documents shows."""

    def __init__(self, row: tuple[Any, ...]) -> None:
        self.id: int = row[0]
        self.url: str = row[1]
        self.version: str = row[2]
        self.host: str = row[3]
        self.title: str = row[4]
        self.type: str = row[5]
        self.language: str = row[6]
        self.size: int = row[7]
        self.modified: int | None = row[8]
        self.fetched: float = row[9]

    def row(self) -> tuple[Any, ...]:
        return tuple(getattr(self, column) for column in COLUMNS.split(", "))

    @property
    def stemmer(self) -> str:
        return stemmer_language(self.language)


class Layout:
    """What it takes to show a document's text."""

    def __init__(
        self, kinds: str, sections: list[tuple[int, str]], description: str, noarchive: bool
    ) -> None:
        self.kinds = kinds  # a letter for each block
        self.sections = sections  # (block, anchor) wherever the anchor changes
        self.description = description
        self.noarchive = noarchive

    def pack(self) -> bytes:
        return pack_json(vars(self))


class Record(Listing):
    """A listing with its text. `terms` and `variants` are streams that also start with a space."""

    def __init__(self, row: tuple[Any, ...]) -> None:
        super().__init__(row)
        packed_terms, self._layout, packed_text = row[10:13]
        self.terms, self.variants = unpack(packed_terms).split("\n")
        self.text = unpack(packed_text)

    def layout(self) -> Layout:
        return Layout(**json.loads(unpack(self._layout)))

    def blocks(self) -> list[str]:
        return self.text.split(BLOCK_END) if self.text else []
