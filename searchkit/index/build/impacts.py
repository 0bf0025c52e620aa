"""The weights from which the core computes impacts: that of a term in a field, from 1 to 255."""

import sys
from collections.abc import Callable, Iterable, Set
from functools import partial
from typing import NamedTuple

from searchkit.core import blocks
from searchkit.index import passages, schema
from searchkit.index.schema import NUMBER_OF
from searchkit.text import analysis, names, vocabulary
from searchkit.text.languages import stop_words

NamesIn = Callable[[str], list[str]]
# How to find the names in a text, and how surely a query that is exactly one means this page.
Evidence = tuple[NamesIn, float]
SHORT_TITLE = 3  # terms
_PROMINENCE = {"1": 1.5, "2": 1.0, "3": 0.8, "4": 0.6, "5": 0.5, "6": 0.5, blocks.TERM: 0.6}


def _whole(text: str) -> list[str]:
    return [text]


class NamingBlocks(NamedTuple):
    names_in: NamesIn
    certainties: dict[str, float]  # by the kind of block
    longest: int = sys.maxsize


class Naming(NamedTuple):
    """Kinds of evidence combine as independent probabilities. Within a kind, the best counts.

    Fields, definitions and emphasis are one kind, and so are menus and links.
    """

    title: Evidence = (names.names_in_heading, 0.8)
    blocks: tuple[list[NamingBlocks], ...] = (
        [
            NamingBlocks(
                names.names_in_heading,
                {"1": 0.6, "2": 0.55, "3": 0.5, "4": 0.45, "5": 0.4, "6": 0.4},
            )
        ],
        [
            NamingBlocks(names.names_in_term, {blocks.TERM: 0.5}),
            NamingBlocks(names.names_in_code, {blocks.CODE: 0.15}),
            NamingBlocks(names.names_in_term, {blocks.ROW: 0.3}, longest=160),
        ],
    )
    anchor: Evidence = (names.qualified_names, 0.35)
    value: Evidence = (_whole, 0.55)  # of a field, as sure as a heading
    defined: Evidence = (_whole, 0.45)
    emphasis: Evidence = (_whole, 0.2)
    path: Evidence = (_whole, 0.4)
    menu: Evidence = (_whole, 0.3)
    link: Evidence = (names.names_in_heading, 0.5)  # times n / (n + 1), for n pages with that text


class Label(NamedTuple):
    """A field that has one short text."""

    name: str
    field: int
    short: int  # its impacts fall if it has more terms than this; with 0, it has only hits
    is_offered: bool  # its words may complete and correct queries


def _label(name: str, short: int = 0, is_offered: bool = False) -> Label:
    return Label(name, NUMBER_OF[name], short, is_offered)


class Weights(NamedTuple):
    # The text's impacts are the term frequency part of BM25, with these two constants.
    saturation: float = 1.6
    length_effect: float = 0.7
    title_repeats: float = 2  # a word in the title counts as this many in the text
    opening_terms: int = 40  # a word among the first of the text counts once more
    least_weight: float = 0.05  # of text that its author has weighted, which counts squared
    list_discount: float = 0.6  # for a page of nothing but links, which points at answers
    # The rank of a hit, by the kind of block that it stands in: see search/reading.py.
    ranks: dict[str, int] = {blocks.LINK: 0} | dict.fromkeys(passages.LABELS, 2)
    usual_rank: int = 1

    # How much a word counts among the headings: by its kind of block, and in emphasis.
    prominence: dict[str, float] = _PROMINENCE
    emphasis: float = 0.3
    defined: float = 0.8
    value: float = 1.0  # of a field
    by_weight: float = 0.25  # so that an author's weight of 7 makes a headline
    # The amount that earns half an impact, and how many headings or link texts raise that by 1.
    heading_saturation: tuple[float, int] = (0.8, 100)
    link_saturation: tuple[float, int] = (2, 50)

    labels: tuple[Label, ...] = (
        _label("title", SHORT_TITLE, is_offered=True),
        _label("path", 2),
        _label("url"),
        _label("host"),
        _label("keywords", 10, is_offered=True),
        _label("description", 20, is_offered=True),
    )
    naming: Naming = Naming()
    name_key: Callable[[Iterable[str], Set[str]], str] = names.name_key
    longest_label: int = names.LONGEST_LABEL

    fields: dict[str, int] = NUMBER_OF
    in_page: int = schema.hit_bits(*schema.DEFAULT)
    vocabulary: str = "words"


class Language:
    """How the core is to read the words of one language."""

    def __init__(self, stemmer: str) -> None:
        analyser = analysis.Analyser(stemmer)
        self.prefix = schema.term_key(stemmer)
        self.analyse = analyser.analyse
        self.entries_of = partial(vocabulary.entries_of, analyser)
        self.stop_terms = frozenset(map(analyser.term, stop_words(stemmer)))
