"""A document as the index stores it: a header, and numbered parts that are read when needed.

Part 0 holds what is seldom read, and part 1 the position at which each passage starts. The passages
follow with their offsets, compressed a few together.
"""

from __future__ import annotations

import json
from collections.abc import Callable, Iterator
from functools import lru_cache
from operator import attrgetter

from searchkit.core.blocks import Place
from searchkit.core.buffers import unpack_rising
from searchkit.core.stored import Passage, passage_in
from searchkit.index import schema
from searchkit.index.passages import Quote, Redaction, joined
from searchkit.lazy import Any
from searchkit.storage import packing
from searchkit.text.languages import language_code, stemmer_language

COLUMNS = (
    "id url version host title type language size modified fetched "
    "page description noarchive passages fields goes_by_folder filing edition published ends"
).split()
_ROW = attrgetter(*COLUMNS)
PASSAGES_A_PART = 5
_EXTRAS, _STARTS, _PASSAGES = range(3)


class DocumentHeader:
    """What is known of a document without reading any of its parts."""

    publisher = ""  # the machine that it came from, in a cluster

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
        page: int = 0,
        description: str = "",
        noarchive: bool = False,
        passages: int = 0,
        fields: str = "",
        goes_by_folder: bool = False,
        filing: str = "",
        edition: str = "",
        published: float | None = None,
        ends: float | None = None,
    ) -> None:
        self.id = id
        self.url = url
        self.version = version
        self.host = host
        self.title = title
        self.type = type
        self.language = language  # a code; or two, as in `ar+en`
        self.size = size
        self.modified = modified
        self.fetched = fetched
        self.page = page  # its id in crawl.db, which outlasts the one here
        self.description = description
        self.noarchive = noarchive
        self.passages = passages  # how many it has
        self.fields = fields  # as JSON
        self.goes_by_folder = goes_by_folder  # it is an index.html that its site calls `folder/`
        self.filing = filing  # see build/translations.py
        self.edition = edition or ""  # the version of its manual, such as `3.2`
        self.published, self.ends = published, ends  # of a dated article, and of an event
        self.filed_under, _, self.translation_key = (filing or "").partition(" ")
        self.stemmer = stemmer_language(language)

    @property
    def address(self) -> str:
        """The address to show. Rules, pins and removals know it by both."""
        return self.url.removesuffix("index.html") if self.goes_by_folder else self.url

    @property
    def main_language(self) -> str:
        return self.language.partition("+")[0]

    @property
    def listed_languages(self) -> tuple[str, ...]:
        """Those that a filter finds it under: of its text, and that which its site files it as."""
        return _listed_languages(self.language, self.filed_under)

    def field_values(self) -> dict[str, list[str | float]]:
        return dict(json.loads(self.fields)) if self.fields else {}

    def row(self) -> tuple[Any, ...]:
        row: tuple[Any, ...] = _ROW(self)
        return row


@lru_cache(1_024)
def _listed_languages(of_text: str, filed_under: str) -> tuple[str, ...]:
    return tuple(dict.fromkeys(filter(None, [*of_text.split("+"), language_code(filed_under)])))


class StoredDocument(DocumentHeader):
    """A header that can read its parts. Searches share it, so only a `copy` may be changed."""

    def __init__(self, read_part: Callable[[int, int], bytes], *columns: Any) -> None:
        """`read_part` takes a document's id and a part's number."""
        super().__init__(*columns)
        self._read_part = read_part
        self._starts = b""
        self._groups: dict[int, bytes] = {}
        self.is_withheld: Callable[[Quote], bool] | None = None  # which quotes to leave out
        self._redaction: Redaction | None = None

    def copy(self) -> StoredDocument:
        copied = object.__new__(type(self))
        vars(copied).update(vars(self))
        return copied

    def aliases(self) -> list[str]:
        return list(json.loads(self._read_part(self.id, _EXTRAS))[0])

    def referrers(self) -> dict[str, list[int]]:
        """Return, for each of its `linked` terms, the pages whose links give it that.

        After a tab there are also the terms that only other pages' menus give its names.
        """
        return dict(json.loads(self._read_part(self.id, _EXTRAS))[1])

    def extras_with(self, referrers: dict[str, list[int]]) -> bytes:
        """Return its first part with other referrers."""
        aliases, _, *others = json.loads(self._read_part(self.id, _EXTRAS))
        return json.dumps([aliases, referrers, *others]).encode()

    def columns(self) -> dict[int, Place]:
        """Return the places of cells and numbered items, by block."""
        return dict(json.loads(self._read_part(self.id, _EXTRAS))[2])

    def _guarded(self, name: str) -> list[Any]:
        extras = json.loads(self._read_part(self.id, _EXTRAS))
        return list(extras[3][name]) if len(extras) > 3 else []

    def quotes(self) -> list[Quote]:
        return [Quote(**quote) for quote in self._guarded(schema.QUOTES)]

    def copies(self) -> list[tuple[str, str]]:
        """Return the address and the protection of each alias that says just the same."""
        return self._guarded(schema.COPIES)

    def passage_starts(self) -> list[int]:
        """Return each passage's first position, and the one after the last."""
        return unpack_rising(self.packed_starts())

    def packed_starts(self) -> bytes:
        self._starts = self._starts or self._read_part(self.id, _STARTS)
        return self._starts

    def passage(self, number: int) -> Passage:
        group, at = divmod(number, PASSAGES_A_PART)
        if group not in self._groups:
            if len(self._groups) > 6:  # a whole page is being read
                self._groups.clear()
            packed = self._read_part(self.id, _PASSAGES + group)
            self._groups[group] = packing.unpack(packed)
        passage = passage_in(self._groups[group], at)
        if self.is_withheld and not self._redaction:
            self._redaction = Redaction(filter(self.is_withheld, self.quotes()))
        return self._redaction.of_passage(passage) if self._redaction else passage

    def all_passages(self) -> Iterator[Passage]:
        return map(self.passage, range(self.passages))

    def blocks(self) -> tuple[str, list[str], list[str]]:
        """Return the whole text: each block's kind, its text and its anchor."""
        return joined(self.all_passages())
