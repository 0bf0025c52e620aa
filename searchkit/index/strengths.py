"""How strongly a document holds each term in each field, from 0 to 1."""

import math
from collections import Counter, defaultdict
from collections.abc import Callable, Container, Iterable

from searchkit.index.entries import Entry
from searchkit.text import blocks, names

Strengths = dict[str, float]
TermsOf = Callable[[str], list[str]]

# BM25's constants.
SATURATION = 1.6
LENGTH_EFFECT = 0.7
TITLE_REPEATS = 2  # a word in the title counts as this many in the text
OPENING_TERMS = 40  # a word among the first of the text counts once more
LIST_DISCOUNT = 0.6  # for a page of nothing but links, which points at answers and holds none

# What it says of a page that a word stands in such a block.
_PROMINENCE = {"1": 1.5, "2": 1.0, "3": 0.8, "4": 0.6, "5": 0.5, "6": 0.5, blocks.TERM: 0.6}
_EMPHASIS, _DEFINED = 0.3, 0.8

# How surely a page is the one meant by a request that is exactly…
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


def in_text(
    entry: Entry, terms: str, variants: str, title: list[str], average_length: float
) -> Strengths:
    """BM25's part for the term's count. `terms` and `variants` are the text's streams."""
    in_order = terms.replace("| ", "").split()
    counts = Counter(in_order)
    counts.update(variants.replace("| ", "").replace(", ", "").split())
    counts.update(set(in_order[:OPENING_TERMS]))
    counts.update(title * TITLE_REPEATS)
    relative_length = sum(map(len, entry.blocks)) / average_length
    half = SATURATION * (1 - LENGTH_EFFECT + LENGTH_EFFECT * relative_length)
    kinds = entry.layout.kinds
    worth = 1 - LIST_DISCOUNT * kinds.count(blocks.LINK) / max(len(kinds), 1)
    return {term: worth * count / (count + half) for term, count in counts.items()}


def in_label(terms: list[str], short: int) -> Strengths:
    """For a title or the like: the fewer words it has beyond `short`, the more each one says."""
    distinct = set(terms)
    return dict.fromkeys(distinct, min((short / max(len(distinct), 1)) ** 0.5, 1))


def _saturated(amounts: dict[str, float], half: float) -> Strengths:
    return {term: amount / (amount + half) for term, amount in amounts.items()}


def in_headings(entry: Entry, terms_of: TermsOf) -> Strengths:
    amounts: defaultdict[str, float] = defaultdict(float)
    labels = [(text, _EMPHASIS) for text in entry.labels.emphasis]
    labels += [(text, _DEFINED) for text in entry.labels.defined]
    for kind, text in set(zip(entry.layout.kinds, entry.blocks, strict=True)):
        if kind in _PROMINENCE:
            label = text.partition("(")[0] if kind == blocks.TERM else text
            labels.append((label[: names.LONGEST_LABEL], _PROMINENCE[kind]))
    for text, amount in sorted(labels):
        for term in set(terms_of(text)):
            amounts[term] += amount
    return _saturated(amounts, 0.8 + len(labels) / 100)


def in_inbound(entry: Entry, terms_of: TermsOf) -> Strengths:
    amounts: defaultdict[str, float] = defaultdict(float)
    for text, count in entry.labels.inbound.items():
        for term in set(terms_of(text)):
            amounts[term] += 1 + math.log(count)
    return _saturated(amounts, 2 + len(entry.labels.inbound) / 50)


def of_names(
    entry: Entry, stream_of: Callable[[str], str], stop_terms: Container[str]
) -> Strengths:
    """Each kind of evidence for a name removes its part of the doubt that the others left."""
    doubts: dict[str, float] = {}
    for evidence in _name_evidence(entry):
        best: Strengths = {}
        for name, certainty in evidence:
            key = names.name_key(stream_of(name).split(), stop_terms)
            if certainty > best.get(key, 0):
                best[key] = certainty
        for key, certainty in best.items():
            doubts[key] = doubts.get(key, 1) * (1 - certainty)
    return {key: 1 - doubt for key, doubt in doubts.items() if key}


def _name_evidence(entry: Entry) -> list[Iterable[tuple[str, float]]]:
    labels = entry.labels
    headings, terms = [], []
    for kind, text in set(zip(entry.layout.kinds, entry.blocks, strict=True)):
        if kind in _BLOCK_NAME:
            headings += [(name, _BLOCK_NAME[kind]) for name in names.names_in_heading(text)]
        elif kind == blocks.TERM:
            terms += [(name, _TERM_NAME) for name in names.names_in_term(text)]
        elif kind == blocks.ROW and len(text) <= LONGEST_ROW_NAME:
            terms += [(name, _ROW_NAME) for name in names.names_in_term(text)]
        elif kind == blocks.CODE:
            terms += [(name, _CODE_NAME) for name in names.names_in_code(text)]
    anchors = {anchor for _, anchor in entry.layout.sections if "=" not in anchor}
    return [
        ((name, _TITLE_NAME) for name in names.names_in_heading(labels.own_title)),
        headings,
        terms,
        ((name, _ANCHOR_NAME) for anchor in anchors for name in names.qualified_names(anchor)),
        [(text, _DEFINED_NAME) for text in labels.defined]
        + [(text, _EMPHASIS_NAME) for text in labels.emphasis],
        [(labels.path.rpartition("/")[2], _PATH_NAME)],
        [(text, _MENU_NAME) for text in labels.menu_texts]
        + [
            (name, _LINK_NAME * count / (count + 1))
            for text, count in labels.inbound.items()
            for name in names.names_in_heading(text)
        ],
    ]
