"""Computes impacts: the weight, from 1 to 255, of each term in each field of a document."""

import math
from collections import Counter, defaultdict
from collections.abc import Callable
from functools import lru_cache

from searchkit.index.build.entries import IndexEntry
from searchkit.index.passages import OPENS_SECTION, Passage
from searchkit.index.schema import MAX_IMPACT
from searchkit.text import blocks, names
from searchkit.text.analysis import Analyser
from searchkit.text.languages import stop_words

Impacts = dict[str, int]
Evidence = list[tuple[str, str, float]]  # the kind of a label, its text, how surely it is a name

REMEMBERED_LABELS = 20_000

# BM25's constants.
SATURATION = 1.6
LENGTH_EFFECT = 0.7
TITLE_REPEATS = 2  # a word in the title counts as this many in the text
OPENING_TERMS = 40  # a word among the first of the text counts once more
LIST_DISCOUNT = 0.6  # for a page of nothing but links, which points at answers and holds none

# How much a word counts in each kind of block, and in emphasis or a definition.
_PROMINENCE = {"1": 1.5, "2": 1.0, "3": 0.8, "4": 0.6, "5": 0.5, "6": 0.5, blocks.TERM: 0.6}
_EMPHASIS, _DEFINED = 0.3, 0.8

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

_LABELS = blocks.HEADINGS + blocks.TERM + blocks.ROW + blocks.CODE
_HEADING, _ANCHOR, _WHOLE = "heading", "anchor", "whole"
_NAMING_KINDS = {blocks.TERM: blocks.TERM, blocks.ROW: blocks.TERM, blocks.CODE: blocks.CODE}
_NAMES_IN: dict[str, Callable[[str], list[str]]] = {
    _HEADING: names.names_in_heading,
    blocks.TERM: names.names_in_term,
    blocks.CODE: names.names_in_code,
    _ANCHOR: names.qualified_names,
    _WHOLE: lambda text: [text],
}


def _impact(part: float) -> int:
    return int(part * (MAX_IMPACT - 1)) + 1


class ImpactScorer:
    """Computes impacts for pages of one language.

    A site repeats its labels, so their terms are cached.
    """

    def __init__(self, language: str) -> None:
        self.analyser = Analyser(language)
        self.stop_terms = frozenset(map(self.analyser.term, stop_words(language)))
        self.terms_in = lru_cache(REMEMBERED_LABELS)(self._distinct_terms)
        self._keys_in = lru_cache(REMEMBERED_LABELS)(self._name_keys)

    def impacts(
        self, entry: IndexEntry, terms: str, variants: str, average_length: float
    ) -> dict[str, Impacts]:
        """Return each term's impact, by field. `terms` and `variants` are the text's streams."""
        held_by = self.analyser.held_by
        title = held_by(entry.own_title)
        held = _in_text(entry, terms, variants, title, average_length)
        labelled = {(kind, text[: names.LONGEST_LABEL]) for kind, text in entry.blocks_of(_LABELS)}
        fields = {
            "title": _in_label([t for t in title if t not in self.stop_terms] or title, 3),
            "heading": self._in_headings(entry, labelled, held),
            "keywords": _in_label(held_by(entry.keywords), 10),
            "description": _in_label(held_by(entry.header.description), 20),
            "path": _in_label(held_by(entry.path), 2),
            "link_text": self._in_inbound(entry),
        }
        labelling = (terms for name, terms in fields.items() if name != "link_text")
        elsewhere = set(held_by(entry.header.title)).union(*labelling).difference(held)
        fields["text"] = held | dict.fromkeys(elsewhere, _impact(0))
        fields["linked"] = dict.fromkeys(fields["link_text"].keys() - fields["text"], _impact(0))
        fields["name"] = self._of_names(entry, labelled)
        fields["demotion"] = {cause: _impact(share) for cause, share in entry.demotions.items()}
        return fields

    def _distinct_terms(self, label: str) -> tuple[str, ...]:
        return tuple(set(self.analyser.held_by(label)))

    def _in_headings(
        self, entry: IndexEntry, labelled: set[tuple[str, str]], held: Impacts
    ) -> Impacts:
        labels = [(text, _EMPHASIS) for text in entry.emphasis]
        labels += [(text, _DEFINED) for text in entry.defined]
        for kind, text in labelled:
            if kind in _PROMINENCE:
                label = text.partition("(")[0] if kind == blocks.TERM else text
                labels.append((label, _PROMINENCE[kind]))
        amounts: defaultdict[str, float] = defaultdict(float)
        for text, amount in sorted(labels):
            for term in self.terms_in(text):
                if term in held:  # emphasis may lie in a block that was cut
                    amounts[term] += amount
        return _saturated(amounts, 0.8 + len(labels) / 100)

    def _in_inbound(self, entry: IndexEntry) -> Impacts:
        amounts: defaultdict[str, float] = defaultdict(float)
        for text, count in entry.inbound.items():
            for term in self.terms_in(text):
                amounts[term] += 1 + math.log(count)
        return _saturated(amounts, 2 + len(entry.inbound) / 50)

    def _name_keys(self, kind: str, text: str) -> tuple[str, ...]:
        streams = map(self.analyser.stream, dict.fromkeys(_NAMES_IN[kind](text)))
        return tuple(names.name_key(each.split(), self.stop_terms) for each in streams)

    def names_in(self, passage: Passage) -> list[str]:
        """Return the keys of the names that a passage's labels and its anchor bear."""
        keys: list[str] = []
        for kind, text in zip(passage.kinds, passage.blocks, strict=True):
            if kind in _LABELS and (kind != blocks.ROW or len(text) <= LONGEST_ROW_NAME):
                keys += self._keys_in(
                    _NAMING_KINDS.get(kind, _HEADING), text[: names.LONGEST_LABEL]
                )
        if passage.start == OPENS_SECTION and "=" not in passage.anchor:
            keys += self._keys_in(_ANCHOR, passage.anchor.partition("(")[0])
        return keys

    def _of_names(self, entry: IndexEntry, labelled: set[tuple[str, str]]) -> Impacts:
        """Return the impact of each name that the page goes by.

        Kinds of evidence combine as independent probabilities. Within a kind, the best counts.
        """
        doubts: dict[str, float] = {}
        for evidence in _name_evidence(entry, labelled):
            best: dict[str, float] = {}
            for kind, text, certainty in evidence:
                for key in self._keys_in(kind, text):
                    if certainty > best.get(key, 0):
                        best[key] = certainty
            for key, certainty in best.items():
                doubts[key] = doubts.get(key, 1) * (1 - certainty)
        return {key: _impact(1 - doubt) for key, doubt in doubts.items() if key}


def _in_text(
    entry: IndexEntry, terms: str, variants: str, title: list[str], average_length: float
) -> Impacts:
    """Return each term's impact in the text: the term frequency part of BM25."""
    in_order = terms.replace("| ", "").split()
    in_order += set(in_order[:OPENING_TERMS])
    in_order += variants.replace("| ", "").replace(", ", "").split()
    counts = Counter(in_order + title * TITLE_REPEATS)
    relative_length = sum(map(len, entry.blocks)) / average_length
    half = SATURATION * (1 - LENGTH_EFFECT + LENGTH_EFFECT * relative_length)
    kinds = entry.kinds
    worth = 1 - LIST_DISCOUNT * kinds.count(blocks.LINK) / max(len(kinds), 1)
    by_count = {count: _impact(worth * count / (count + half)) for count in set(counts.values())}
    return dict(zip(counts, map(by_count.__getitem__, counts.values()), strict=True))


def _in_label(terms: list[str], short: int) -> Impacts:
    """Return the impacts in a title or the like. They fall if it has more than `short` terms."""
    distinct = set(terms)
    return dict.fromkeys(distinct, _impact(min((short / max(len(distinct), 1)) ** 0.5, 1)))


def _saturated(amounts: dict[str, float], half: float) -> Impacts:
    return {term: _impact(amount / (amount + half)) for term, amount in amounts.items()}


def _name_evidence(entry: IndexEntry, labelled: set[tuple[str, str]]) -> list[Evidence]:
    headings, terms = [], []
    for kind, text in labelled:
        if kind in _BLOCK_NAME:
            headings.append((_HEADING, text, _BLOCK_NAME[kind]))
        elif kind == blocks.TERM:
            terms.append((blocks.TERM, text, _TERM_NAME))
        elif kind == blocks.CODE:
            terms.append((blocks.CODE, text, _CODE_NAME))
        elif len(text) <= LONGEST_ROW_NAME:
            terms.append((blocks.TERM, text, _ROW_NAME))
    anchors = {anchor for anchor in set(entry.anchors) if "=" not in anchor}
    return [
        [(_HEADING, entry.own_title, _TITLE_NAME)],
        headings,
        terms,
        [(_ANCHOR, anchor.partition("(")[0], _ANCHOR_NAME) for anchor in anchors],
        [(_WHOLE, text, _DEFINED_NAME) for text in entry.defined]
        + [(_WHOLE, text, _EMPHASIS_NAME) for text in entry.emphasis],
        [(_WHOLE, entry.path.rpartition("/")[2], _PATH_NAME)],
        [(_WHOLE, text, _MENU_NAME) for text in entry.menu_texts]
        + [(_HEADING, text, _LINK_NAME * n / (n + 1)) for text, n in entry.inbound.items()],
    ]
