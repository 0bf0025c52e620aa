"""Declares the fields of the index. Storage, filters, sorting and both backends follow this.

A field's name is part of the key of its lists, so there is no limit on their number. The kinds:

text     Terms. Positions answer phrases and `title:`, and impacts feed a ranking signal.
keyword  Whole values, any number for each document. They answer filters, and can be counted.
number   One value for each document, which answers ranges and sorts.
date     A number of seconds since 1970.
"""

from __future__ import annotations

from collections.abc import Iterable
from functools import cache

from searchkit.core.dictionary import Dictionary
from searchkit.core.postings import PostingList

TEXT, KEYWORD, NUMBER, DATE = "text", "keyword", "number", "date"
FLAGS = "bears"  # the stored name is an older word
TERMS = b"t"  # the start of each term's key
TITLE_ORDER, PUBLISHED, ENDS = "order", "published", "ends"
ADDRESS = "address"  # a keyword field that only the SQLite backend stores


class Field:
    def __init__(
        self,
        name: str,
        kind: str,
        *,
        positions: bool = False,
        default: bool = False,
        signal: str = "",
        operator: bool = False,
    ) -> None:
        self.name = name
        self.kind = kind
        self.positions = positions
        self.default = default  # a word that names no field is looked for here
        self.signal = signal  # the ranking signal that its impacts feed
        self.operator = operator  # a query can name it, as in `title:word` or `lang:de`


# Text fields are stored by their numbers, and the first few take the least room.
FIELDS = (
    # Its hits are those of the body. Its impacts cover the default fields and links' texts too.
    Field("text", TEXT, positions=True, default=True, signal="text", operator=True),
    # Whole titles, headings and defined terms, each as one term: see text/names.py.
    Field("name", TEXT, signal="name"),
    Field("heading", TEXT, positions=True, signal="headings", operator=True),
    Field("link_text", TEXT, signal="link_text"),
    Field("title", TEXT, positions=True, default=True, signal="title", operator=True),
    Field("path", TEXT, positions=True, default=True, signal="url"),
    Field("url", TEXT, positions=True, operator=True),
    Field("host", TEXT, positions=True),
    Field("keywords", TEXT, positions=True, default=True, signal="keywords", operator=True),
    Field("description", TEXT, positions=True, default=True, signal="description", operator=True),
    Field("linked", TEXT),  # the terms that a page has only from the text of links to it
    # Its terms are causes for which a page loses a share of its score, and an impact is that share.
    Field("demotion", TEXT),
    # Of a product, the terms that say what it is, and what it is an accessory of.
    Field("kind", TEXT),
    Field("serves", TEXT),
    Field("host", KEYWORD),
    Field("site", KEYWORD, operator=True),  # the host, and each domain above it
    Field("lang", KEYWORD, operator=True),
    Field("translates", KEYWORD),  # the key that all translations and versions of a page share
    Field("stemmer", KEYWORD),
    Field("filetype", KEYWORD, operator=True),
    Field("docset", KEYWORD),
    Field("link", KEYWORD, operator=True),  # the addresses that it links to
    Field("aliases", KEYWORD),  # the other addresses that stand for it
    Field("page", KEYWORD),  # its id in crawl.db, by which links name it
    # Where a page names its readers, such as `meta`; and each of those, such as `meta @hr`.
    Field("readers", KEYWORD),
    Field("protection", KEYWORD),  # how its source guards it: see clearance.py
    Field(FLAGS, KEYWORD),  # such as QUOTES: see below
    Field("quoted", KEYWORD),  # each term that it has only in a quote, a space, and the source
    # The page's own fields, such as `brand`: see text/fields.py. Each number is a number field too.
    Field("has", KEYWORD),  # their names, their `number_key`s and their `date_key`s
    Field("value", KEYWORD),  # each `value_key`
    Field("label", KEYWORD),  # each name, `=` and value, as the page writes it
    Field("words", KEYWORD),  # what spelling and completion may offer
    Field(TITLE_ORDER, KEYWORD),
    Field("size", NUMBER),
    Field("modified", DATE),
    Field(PUBLISHED, DATE),  # of a dated article
    Field(ENDS, DATE),  # of an event
)

NUMBER_OF = {field.name: at for at, field in enumerate(FIELDS) if field.kind == TEXT}
POSITIONAL = tuple(field.name for field in FIELDS if field.positions)
DEFAULT = tuple(field.name for field in FIELDS if field.default)
SIGNALS = {field.name: field.signal for field in FIELDS if field.signal}
KEYWORDS = tuple(field.name for field in FIELDS if field.kind == KEYWORD)
NUMBERS = tuple(field.name for field in FIELDS if field.kind in (NUMBER, DATE))
MAX_IMPACT = 255
ROW_READERS = "row"
READER_LISTS = ("header", "meta", ROW_READERS)
QUOTES, COPIES, TRANSLATION, OPT_IN = "quotes", "copies", "translation", "opt_in"
FILE_TIME, PRODUCT, DATED = "file_time", "product", "dated"
LISTING, OLD_EDITION, SOLD_OUT = "listing", "old_version", "sold_out"


def demotion_term(cause: str) -> str:
    """Return the term for a cause such as LISTING, or for the name of an old page's edition."""
    return f"!{cause}"


def operators(kind: str) -> tuple[str, ...]:
    return tuple(field.name for field in FIELDS if field.operator and field.kind == kind)


@cache
def impact_bits(*names: str) -> int:
    """Return how a posting says that it has an impact in one of these fields."""
    return sum(1 << 2 * NUMBER_OF[name] for name in set(names))


@cache
def hit_bits(*names: str) -> int:
    return impact_bits(*names) << 1


@cache
def lanes(*names: str, variants: bool = True) -> int:
    """Return the lanes of the hits in these fields: see core/layout.pxd."""
    return impact_bits(*names) * (3 if variants else 1)


def term_key(language: str, term: str = "") -> bytes:
    return TERMS + f"{language} {term}".encode(errors="replace")


def value_key(field: str, value: str = "") -> bytes:
    return f"v{field}:{value}".encode(errors="replace")


def term_lists(dictionary: Dictionary, language: str, term: str) -> Iterable[PostingList]:
    """Return a term's list, if it has one; for a term that ends in `*`, all that start so."""
    if term.endswith("*"):
        return dictionary.starting(term_key(language, term[:-1]))
    found = dictionary.get(term_key(language, term))
    return [found] if found else []
