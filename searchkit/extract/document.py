"""Defines the document that every reader returns and crawl.db stores, and its fields' limits."""

import re
from collections.abc import Container, Iterable, Iterator
from itertools import islice
from typing import NamedTuple

import msgspec

from searchkit.core.blocks import BLOCK_END, HEADINGS, Place
from searchkit.core.lines import one_line as one_line
from searchkit.core.links import Link as Link
from searchkit.storage import packing
from searchkit.text import fields, money

LONGEST_TITLE = 300
LONGEST_DESCRIPTION = 1_000

_NOT_IN_JSON = ("blocks", "links", "bad_links", "ids", "damaged_pages", "cuts", "is_shell", "cut")
# What authoring programs write when the author gave no title.
_NO_TITLE = re.compile(
    r"(untitled|unknown|document|word document|slide|book|title|(powerpoint.)?presentation)\W*\d*"
    r"|microsoft \w+ - .*|\W*"
    r"|.*\.(docx?|pptx?|xlsx?|od[tps]|rtf|txt|pdf|e?ps|dvi|tex|indd|qxd|cdr|pages|html?)",
    re.I,
)


class Unreadable(Exception):
    """A file is not what its type says, or cannot be opened."""


class Cut(NamedTuple):
    """A block that is not the page's own text. `before` is the kept block that follows it."""

    before: int
    text: str
    why: str


class Document(msgspec.Struct, omit_defaults=True, gc=False):
    """The text, links and metadata of one file, whatever its format."""

    title: str = ""
    description: str = ""
    keywords: str = ""
    authors: list[str] = []
    fields: dict[str, list[str | float]] = {}
    language: str = ""  # a code; or two, as in `ar+en`
    modified: int | None = None
    has_file_time: bool = False  # `modified` is only when its file was written
    published: int | None = None  # if it is a dated article
    # The main content, block by block: text, kind and the anchor of the section it stands in.
    blocks: list[str] = []
    kinds: str = ""
    anchors: list[str] = []
    # By block, for each numbered item, and each table cell that is not simply the next.
    columns: list[tuple[int, Place]] = []
    marked_main: bool = False  # the author said where the main content is
    opts_in: bool = False  # it has data-pagefind-body, so a static search drops those without
    # The blocks that may open an item of a list, each with the name that its link gives.
    entries: list[tuple[int, str]] = []
    is_listing: bool | None = None  # as pages.cnf says
    emphasis: list[str] = []
    defined: list[str] = []
    weights: list[tuple[str, float]] = []  # texts, with 1 for the usual
    ids: list[str] = []
    robots: list[str] = []
    # Who may find it: the users and @groups of its header, and of its meta tag. Each must allow.
    readers: dict[str, list[str]] = {}
    alternates: dict[str, str] = {}  # its translations, by `hreflang`
    canonical: str | None = None
    refresh: str | None = None  # where the page at once sends its visitor
    links: dict[str, Link] = {}
    bad_links: list[str] = []
    damaged_pages: list[int] = []  # of a PDF, which were passed over
    cuts: list[Cut] = []
    cut: str = ""  # what was left out of a file, in words
    is_shell: bool = False  # its text is yet to be made by its scripts

    def headline(self) -> str:
        at = self.kinds.replace("2", "1").find("1")
        return self.blocks[at][:LONGEST_TITLE] if at >= 0 else ""

    def items(self, names: Container[str] | None = None) -> Iterator[tuple[str, range]]:
        """Yield each entry's name with its blocks, which run up to the next entry of its rank.

        A link below a linked heading, such as a post's tag, is part of the heading's item. So is a
        heading whose name is not among `names`, if those are given.
        """
        ends = (len(self.blocks), len(self.blocks))  # of an entry that is no heading, and is one
        later, last = ends, -1
        for at, name in reversed(self.entries):
            if at != last:  # a block may have several entries
                ends, last = later, at
            is_wanted = names is None or name in names
            is_heading = is_wanted and self.kinds[at] in HEADINGS
            later = (at, at if is_heading else later[1])
            if is_wanted:
                yield name, range(at, ends[is_heading])

    def words_beyond_title(self, most: int) -> list[str]:
        """Return up to `most` words of the text, passing over any block that the title holds."""
        body = (block for block in self.blocks if block not in self.title)
        words = (word for block in body for word in block.split(maxsplit=most)[:most])
        return list(islice(words, most))

    def pack(self) -> bytes:
        """Return the document as compressed bytes, without the links and ids stored beside it."""
        stored = msgspec.json.encode(msgspec.structs.replace(self, **_LEFT_OUT))
        text = BLOCK_END.join([stored.decode(), *self.blocks])
        return packing.pack(text.encode(errors="replace"))

    @classmethod
    def unpack(cls, packed: bytes) -> "Document":
        stored, *blocks = packing.unpack(packed).decode().split(BLOCK_END)
        return cls(**msgspec.json.decode(stored), blocks=blocks)


_LEFT_OUT = {name: getattr(Document(), name) for name in _NOT_IN_JSON}  # as defaults are


def is_title(text: str) -> bool:
    return not _NO_TITLE.fullmatch(text)


class FieldRule(NamedTuple):
    """A `Field` of pages.cnf."""

    name: str
    is_number: bool
    source: str  # css, meta, jsonld or url; or `is`, for the argument itself
    argument: str


def set_field(document: Document, name: str, texts: Iterable[str], is_number: bool = False) -> bool:
    """Return False, and change nothing, if the texts hold no value."""
    is_full = len(document.fields) >= fields.MOST_FIELDS and name not in document.fields
    values: dict[object, str | float] = {}
    for text in () if is_full or not fields.is_name(name) else texts:
        line = one_line(text[: fields.LONGEST_ADDRESS + 1])
        if is_number or name == fields.PRICE:
            if (number := fields.number_in(line)) is not None:
                values[number] = number
                if name == fields.PRICE and fields.CURRENCY not in document.fields:
                    set_field(document, fields.CURRENCY, [money.currency_in(line)])
        elif name == fields.IMAGE:
            if line.startswith(("http://", "https://")) and len(line) <= fields.LONGEST_ADDRESS:
                values[line] = line
        elif line := line[: fields.LONGEST_VALUE].rstrip():
            values.setdefault(fields.value_key(name, line), line)
        if len(values) >= (fields.MOST_IMAGES if name == fields.IMAGE else fields.MOST_VALUES):
            break
    if values:
        document.fields[name] = list(values.values())
    return bool(values)


def set_prices(document: Document, offers: list[tuple[str, str]]) -> bool:
    """Take the prices that are in the first one's currency. Others could not be compared."""
    currency = next((currency for _, currency in offers if currency), "")
    prices = [price for price, stated in offers if stated in ("", currency)]
    had_currency = fields.CURRENCY in document.fields
    if (is_set := set_field(document, fields.PRICE, prices)) and not had_currency:
        set_field(document, fields.CURRENCY, [currency.upper()])
    return is_set
