"""Format 1's keys, and its stored document, which is cut into passages when it is read."""

from __future__ import annotations

import json
from functools import cached_property
from zlib import crc32

from searchkit.index import locator, passages
from searchkit.index.documents import StoredDocument, unpack
from searchkit.index.passages import Passage
from searchkit.text.blocks import BLOCK_END, LINK

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any

COLUMNS = "id url version host title type language size modified fetched".split()
PARTS = ["layout", "text", "terms"]
# The list of `text` holds `linked` too.
SLOTS = ("text", "title", "heading", "keywords", "description", "path", "link_text", "name")
KINDS = {"stemmer": "s", "lang": "l", "filetype": "t", "site": "h", "docset": "d", "link": "k"}


def key_of(language: str, term: str) -> int:
    """Return the key of a term's first list. Those of its other slots follow."""
    text = f"{language} {term}".encode()
    return (crc32(text) << 28 ^ crc32(text[::-1])) << 3


def facet(field: str, value: str) -> str:
    """Return the term that stands for a keyword's value."""
    text = value.encode()
    return f"{KINDS[field]}={crc32(text):x}{crc32(text[::-1]) >> 8:x}"


class Format1Document(StoredDocument):
    def __init__(
        self, read_part: Callable[[int, int], bytes], aliases: list[str], *columns: Any
    ) -> None:
        super().__init__(read_part, *columns)
        self._aliases = aliases
        del self.description, self.noarchive, self.passages  # `__getattr__` reads them when needed

    @cached_property
    def _layout(self) -> dict[str, Any]:
        return dict(json.loads(unpack(self._read_part(self.id, 0))))

    @cached_property
    def _cut(self) -> list[Passage]:
        kinds, starts = self._layout["kinds"], dict(self._layout["sections"])
        anchors = [""]
        for at in range(len(kinds)):
            anchors.append(starts.get(at, anchors[-1]))
        blocks = unpack(self._read_part(self.id, 1)).split(BLOCK_END)[: len(kinds)]
        return passages.cut(self.title, kinds, blocks, anchors[1:])

    @cached_property
    def _blocks(self) -> list[tuple[int, str]]:
        """Each block's entry, as in a locator, with its terms. Each piece of a long one has all."""
        terms, _, variants = unpack(self._read_part(self.id, 2)).partition("\n")
        streams = map(str.__add__, terms.split("|"), variants.split("|"))
        places = {LINK: locator.IN_LINK} | dict.fromkeys(passages.LABELS, locator.IN_LABEL)
        found, stream = [], ""
        for number, passage in enumerate(self._cut):
            for kind in passage.kinds:
                stream = stream if passage.start == passages.CONTINUES else next(streams, "")
                found.append(
                    (number << locator.PLACE_BITS | places.get(kind, locator.IN_TEXT), stream)
                )
        return found

    def __getattr__(self, name: str) -> Any:
        if name not in ("description", "noarchive", "passages"):
            raise AttributeError(name)
        return len(self._cut) if name == "passages" else self._layout[name]

    def aliases(self) -> list[str]:
        return self._aliases

    def referrers(self, term: str) -> None:
        return None

    def _guarded(self, name: str) -> list[Any]:
        return []

    def columns(self) -> dict[int, int]:
        return {}

    def places(self, term: str) -> locator.Places:
        spaced = f" {term} "
        holds = {stream: spaced in stream for stream in {each for _, each in self._blocks}}
        entries = sorted(entry for entry, stream in self._blocks if holds[stream])
        return locator.Places(list({each >> locator.PLACE_BITS: each for each in entries}.values()))

    def passage(self, number: int) -> Passage:
        return self._cut[number]
