"""Defines a document as the search index holds it, and how its parts are compressed."""

from __future__ import annotations

import json
from functools import cached_property

from searchkit.storage import packing
from searchkit.text.blocks import BLOCK_END
from searchkit.text.languages import stemmer_language

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

COLUMNS = "id, url, version, host, title, type, language, size, modified, fetched"


def pack(text: str) -> bytes:
    return packing.pack(text.encode())


def pack_json(value: object) -> bytes:
    return pack(json.dumps(value, ensure_ascii=False, separators=(",", ":")))


def unpack(packed: bytes) -> str:
    return packing.unpack(packed).decode()


class DocumentHeader:
    """A document's URL, title and other metadata, without its text."""

    def __init__(
        self,
        id: int,
        url: str,
        version: str,
        host: str,
        title: str,
        type: str,
        language: str,
        size: int,
        modified: int | None,
        fetched: float,
    ) -> None:
        self.id = id
        self.url = url
        self.version = version
        self.host = host
        self.title = title
        self.type = type
        self.language = language
        self.size = size
        self.modified = modified
        self.fetched = fetched

    def row(self) -> tuple[Any, ...]:
        return tuple(getattr(self, column) for column in COLUMNS.split(", "))

    @property
    def stemmer(self) -> str:
        return stemmer_language(self.language)


class Layout:
    """The structure of a document's text, and what else is needed to show it."""

    def __init__(
        self, kinds: str, sections: list[tuple[int, str]], description: str, noarchive: bool
    ) -> None:
        self.kinds = kinds  # a letter for each block
        self.sections = sections  # (block, anchor) wherever the anchor changes
        self.description = description
        self.noarchive = noarchive

    def pack(self) -> bytes:
        return pack_json(vars(self))


class StoredDocument(DocumentHeader):
    """A document header with its text, which is unpacked on demand.

    `terms` and `variants` are streams (see text/analysis.py) with a leading space.
    """

    def __init__(self, *columns: Any) -> None:
        """Take the header's columns, and then the packed terms, layout and text."""
        *header, self._terms, self._layout, self._text = columns
        super().__init__(*header)

    @cached_property
    def _streams(self) -> tuple[str, str, str]:
        return unpack(self._terms).partition("\n")

    @property
    def terms(self) -> str:
        return self._streams[0]

    @property
    def variants(self) -> str:
        return self._streams[2]

    @cached_property
    def text(self) -> str:
        return unpack(self._text)

    def layout(self) -> Layout:
        return Layout(**json.loads(unpack(self._layout)))

    def blocks(self) -> list[str]:
        blocks = self.text.split(BLOCK_END) if self.text else []
        del self.text  # a long page would be in memory twice
        return blocks
