"""Defines the document that every reader returns and crawl.db stores."""

import json
import re
from dataclasses import dataclass, field

from searchkit.storage import packing
from searchkit.text.blocks import BLOCK_END

LONGEST_TITLE = 300
LONGEST_DESCRIPTION = 1_000

_NOT_IN_JSON = ("blocks", "links", "bad_links", "ids", "damaged_pages")
_CONTROLS = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\xad\ud800-\udfff\ufeff\ufffe\uffff]")


class Unreadable(Exception):
    """A file is not what its type says, or cannot be opened."""


@dataclass(slots=True)
class Link:
    """All the links from one page to one address."""

    follow: bool = False
    texts: list[str] = field(default_factory=list)  # of links in the main content
    menu_text: str = ""  # of a link in navigation
    fragments: list[str] = field(default_factory=list)


@dataclass
class Document:
    """The text, links and metadata of one file, whatever its format."""

    title: str = ""
    description: str = ""
    keywords: str = ""
    language: str = ""
    modified: int | None = None
    # The main content, block by block: text, kind and the anchor of the section it stands in.
    blocks: list[str] = field(default_factory=list)
    kinds: str = ""
    anchors: list[str] = field(default_factory=list)
    marked_main: bool = False  # the author said where the main content is
    emphasis: list[str] = field(default_factory=list)
    defined: list[str] = field(default_factory=list)
    ids: list[str] = field(default_factory=list)
    robots: list[str] = field(default_factory=list)
    canonical: str | None = None
    refresh: str | None = None  # where the page at once sends its visitor
    links: dict[str, Link] = field(default_factory=dict)
    bad_links: list[str] = field(default_factory=list)
    damaged_pages: list[int] = field(default_factory=list)  # of a PDF, which were passed over

    def pack(self) -> bytes:
        """Return the document as compressed bytes, without the links and ids stored beside it."""
        stored = {name: value for name, value in vars(self).items() if name not in _NOT_IN_JSON}
        text = BLOCK_END.join([json.dumps(stored, ensure_ascii=False), *self.blocks])
        return packing.pack(text.encode(errors="replace"))

    @classmethod
    def unpack(cls, packed: bytes) -> "Document":
        stored, *blocks = packing.unpack(packed).decode().split(BLOCK_END)
        return cls(**json.loads(stored), blocks=blocks)


def without_controls(text: str) -> str:
    return _CONTROLS.sub("", text)


def one_line(text: str) -> str:
    """Return the text with its white space collapsed and its control characters removed."""
    if text.isprintable() and "  " not in text:  # so its only white space is single spaces
        return text.strip()
    line = " ".join(text.split())
    return line if line.isprintable() else without_controls(line).strip()
