"""Computes impacts: the weight, from 1 to 255, of each term in each field of a document."""

import math
from collections.abc import Callable, Iterator, Sequence
from functools import lru_cache

from searchkit.core import blocks
from searchkit.core.inverter import Inverter
from searchkit.index import schema
from searchkit.index.build.entries import IndexEntry
from searchkit.index.schema import NUMBER_OF
from searchkit.text import names
from searchkit.text.analysis import Analyser
from searchkit.text.languages import stop_words

REMEMBERED_LABELS = 20_000

# BM25's constants.
SATURATION = 1.6
LENGTH_EFFECT = 0.7
TITLE_REPEATS = 2  # a word in the title counts as this many in the text
OPENING_TERMS = 40  # a word among the first of the text counts once more
LEAST_WEIGHT = 0.05
LIST_DISCOUNT = 0.6  # for a page of nothing but links, which points at answers and holds none

# How much a word counts in each kind of block, and in emphasis or a definition.
_PROMINENCE = {"1": 1.5, "2": 1.0, "3": 0.8, "4": 0.6, "5": 0.5, "6": 0.5, blocks.TERM: 0.6}
_EMPHASIS, _DEFINED = 0.3, 0.8
_BY_WEIGHT = 0.25  # so that a weight of 7 makes a headline

# How surely a page is the one meant by a query that is exactly its title, a heading, and so on.
_TITLE_NAME = 0.8
_BLOCK_NAME = {"1": 0.6, "2": 0.55, "3": 0.5, "4": 0.45, "5": 0.4, "6": 0.4}
_TERM_NAME = 0.5
_ROW_NAME = 0.3
_CODE_NAME = 0.15
_ANCHOR_NAME = 0.35
_DEFINED_NAME = 0.45
_EMPHASIS_NAME = 0.2
_PATH_NAME = 0.4
_MENU_NAME = 0.3
_LINK_NAME = 0.5
LONGEST_ROW_NAME = 160

_NAME = NUMBER_OF["name"]
NamesIn = Callable[[str], list[str]]


def _whole(text: str) -> list[str]:
    return [text]


class ImpactScorer:
    """Gives impacts to the terms of an inverter's present document, in one language."""

    def __init__(self, language: str, inverter: Inverter) -> None:
        self.analyser = Analyser(language)
        self.inverter = inverter
        self.stop_terms = frozenset(map(self.analyser.term, stop_words(language)))
        self._keys_in = lru_cache(REMEMBERED_LABELS)(self._name_keys)  # a site repeats its labels

    def weigh(self, entry: IndexEntry, average_length: float) -> list[str]:
        """Return the terms that only links give the document. Its body has just been tallied."""
        inverter, held_by = self.inverter, self.analyser.held_by
        self._in_text(entry, average_length)
        self._in_headings(entry)
        title = held_by(entry.own_title)
        self._in_label("title", [term for term in title if term not in self.stop_terms] or title, 3)
        self._in_label("keywords", held_by(entry.keywords), 10)
        self._in_label("description", held_by(entry.header.description), 20)
        self._in_label("path", held_by(entry.path), 2)
        for text, count in entry.inbound.items():
            inverter.tally(text, 1 + math.log(count))
        inverter.saturate(NUMBER_OF["link_text"], 2 + len(entry.inbound) / 50)
        self._of_names(entry)
        for cause, share in entry.demotions.items():
            inverter.weigh(NUMBER_OF["demotion"], [schema.demotion_term(cause)], share)

        in_page, in_links = schema.hit_bits(*schema.DEFAULT), schema.impact_bits("link_text")
        inverter.fill(NUMBER_OF["text"], in_page | in_links, schema.impact_bits("text"))
        return inverter.fill(NUMBER_OF["linked"], in_links, in_page)

    def _in_text(self, entry: IndexEntry, average_length: float) -> None:
        """These impacts are the term frequency part of BM25."""
        self.inverter.tally(entry.own_title, TITLE_REPEATS, repeats=True)
        for text, weight in entry.weights:  # which counts squared, as it does in Pagefind
            extra = max(weight**2, LEAST_WEIGHT) - 1
            self.inverter.tally(text, extra, repeats=True, only_held=True)
        relative_length = sum(map(len, entry.blocks)) / average_length
        half = SATURATION * (1 - LENGTH_EFFECT + LENGTH_EFFECT * relative_length)
        worth = 1 - LIST_DISCOUNT * entry.kinds.count(blocks.LINK) / max(len(entry.kinds), 1)
        self.inverter.saturate(NUMBER_OF["text"], half, worth)

    def _in_headings(self, entry: IndexEntry) -> None:
        labels = [(text, _EMPHASIS) for text in entry.emphasis]
        labels += [(text, _DEFINED) for text in entry.defined]
        labels += [
            (text, (weight - 1) * _BY_WEIGHT)
            for text, weight in entry.weights
            if weight > 1 and len(text) <= names.LONGEST_LABEL
        ]
        prominent = entry.blocks_of("".join(_PROMINENCE))
        for kind, text in dict.fromkeys((entry.kinds[at], entry.blocks[at]) for at in prominent):
            label = text.partition("(")[0] if kind == blocks.TERM else text
            labels.append((label[: names.LONGEST_LABEL], _PROMINENCE[kind]))
        for text, amount in labels:
            self.inverter.tally(text, amount, only_held=True)  # emphasis may lie in a cut block
        self.inverter.saturate(NUMBER_OF["heading"], 0.8 + len(labels) / 100)

    def _in_label(self, field: str, terms: list[str], short: int) -> None:
        """The impacts in a title or the like fall if it has more than `short` terms."""
        if distinct := set(terms):
            self.inverter.weigh(NUMBER_OF[field], distinct, (short / len(distinct)) ** 0.5)

    def _name_keys(self, names_in: NamesIn, text: str) -> tuple[str, ...]:
        runs = map(self.analyser.terms_in, set(names_in(text)))
        return tuple({names.name_key(run, self.stop_terms) for run in runs} - {""})

    def _of_names(self, entry: IndexEntry) -> None:
        """Weigh each name that the page goes by, with a hit at each block that bears it.

        Kinds of evidence combine as independent probabilities. Within a kind, the best counts.
        """
        vote, keys_in = self.inverter.vote, self._keys_in
        for evidence in _name_evidence(entry):
            for names_in, text, certainty, block in evidence:
                vote(_NAME, keys_in(names_in, text[: names.LONGEST_LABEL]), certainty, block)
            self.inverter.count_votes(_NAME)


def _name_evidence(entry: IndexEntry) -> Iterator[Sequence[tuple[NamesIn, str, float, int]]]:
    """Yield each kind: how to find names, in what, how surely, and in which block; or else -1."""
    kinds, texts = entry.kinds, entry.blocks
    yield [(names.names_in_heading, entry.own_title, _TITLE_NAME, -1)]
    yield [
        (names.names_in_heading, texts[at], _BLOCK_NAME[kinds[at]], at)
        for at in entry.blocks_of(blocks.HEADINGS)
    ]
    yield [
        *((names.names_in_term, texts[at], _TERM_NAME, at) for at in entry.blocks_of(blocks.TERM)),
        *((names.names_in_code, texts[at], _CODE_NAME, at) for at in entry.blocks_of(blocks.CODE)),
        *(
            (names.names_in_term, texts[at], _ROW_NAME, at)
            for at in entry.blocks_of(blocks.ROW)
            if len(texts[at]) <= LONGEST_ROW_NAME
        ),
    ]
    firsts = dict(zip(reversed(entry.anchors), range(len(texts) - 1, -1, -1), strict=True))
    yield [
        (names.qualified_names, anchor.partition("(")[0], _ANCHOR_NAME, at)
        for anchor, at in firsts.items()
        if "=" not in anchor
    ]
    yield [(_whole, text, _DEFINED_NAME, -1) for text in entry.defined] + [
        (_whole, text, _EMPHASIS_NAME, -1) for text in entry.emphasis
    ]
    yield [(_whole, entry.path.rpartition("/")[2], _PATH_NAME, -1)]
    yield [(_whole, text, _MENU_NAME, -1) for text in entry.menu_texts] + [
        (names.names_in_heading, text, _LINK_NAME * count / (count + 1), -1)
        for text, count in entry.inbound.items()
    ]
