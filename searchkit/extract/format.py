"""Defines what a format's reader is given, and how a format declares itself."""

import json
import re
from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

import msgspec
from w3lib.encoding import html_to_unicode

from searchkit.extract.converter import Ocr
from searchkit.extract.document import Document, FieldRule


class Original(msgspec.Struct, omit_defaults=True, gc=False):
    """A file's bytes, with all that its server or its folder said about how to read them."""

    url: str = ""
    body: bytes = b""
    content_type: str = ""
    robots: list[str] = []  # the directives of X-Robots-Tag
    canonical: str | None = None
    alternates: dict[str, str] = {}  # its translations, by `Link` header
    language: str = ""
    modified: int | None = None
    has_file_time: bool = False  # `modified` is only when its file was written
    root: str = ""  # stands for `/` in the links of a file that has no web address
    is_cut: bool = False  # the body ends at MaxDocSize
    file_name: str = ""  # of Content-Disposition
    is_rendered: bool = False  # the body is what a browser made of the page
    readers: str = ""  # of X-Searchkit-Readers
    row_readers: str | None = None  # of its row; None if this write does not mention them
    # The text of its scanned pages. Reading adds to it, and it is stored, so OCR is done once.
    recognised: dict[str, str] = {}
    ignores_robots: bool = False  # it is under a start point with --ignore-noindex

    def packed_headers(self) -> str:
        """Return all fields but the address and the body, as JSON that maps names to values."""
        headers = msgspec.structs.replace(self, url="", body=b"")
        try:
            return msgspec.json.encode(headers).decode()
        except UnicodeEncodeError:  # half of a surrogate pair
            return json.dumps(msgspec.to_builtins(headers))

    def text(self) -> str:
        return html_to_unicode(self.content_type, self.body, url=self.url)[1]

    def charset(self) -> str:
        return html_to_unicode(self.content_type, self.body, url=self.url)[0]

    def plain_text(self) -> str:
        """Return the text of a file that is no markup, and so cannot declare its own charset."""
        disarmed = re.sub(rb"(?i)<(?=meta|\?xml)", b"<\x7f", self.body)
        return html_to_unicode(self.content_type, disarmed, url=self.url)[1].replace("<\x7f", "<")


class ReadOptions(NamedTuple):
    most_letters: int
    # CSS selectors, from pages.cnf:
    content: str = ""
    ignore: str = ""
    lists_cuts: bool = False  # fill in `Document.cuts`
    most_cells: int = 1 << 30
    ocr: Ocr | None = None
    field_rules: tuple[FieldRule, ...] = ()
    # Reads a file within this one; None for a type that cannot be read.
    read_part: Callable[[Original], Document | None] | None = None


@dataclass(frozen=True)
class Format:
    """A reader, with the media types that it reads."""

    types: tuple[str, ...]
    read: Callable[[Original, ReadOptions], Document]  # it may raise Unreadable
    # Raise this when the reader gives something new. `index` then reads the stored originals again.
    revision: int
    can_be_cut: bool = False  # the start of a file that is too long can still be read
    is_packed: bool = False  # a small file may unpack to fill the memory
    has_parts: bool = False  # it may hold files of any other format
