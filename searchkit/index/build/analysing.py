"""Turns index entries into terms and impacts. This runs in worker processes."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache
from typing import Any
from urllib.parse import unquote

from searchkit import urls
from searchkit.index.analysed import Analysed
from searchkit.index.build import impacts
from searchkit.index.build.entries import IndexEntry, NewDocument, new_entry, stored_entry
from searchkit.index.documents import pack, pack_json
from searchkit.text import analysis, blocks
from searchkit.text.analysis import Memo
from searchkit.text.blocks import BLOCK_END

LONGEST_WORD = 48


@dataclass
class Work:
    """One batch for a worker: new documents to add, and stored rows that are to be removed."""

    average_length: float
    new: list[NewDocument]
    stored: list[tuple[Any, ...]]


def analyse(work: Work) -> Iterator[Analysed]:
    for entry in map(stored_entry, work.stored):
        yield _analysed(entry, work.average_length)
    for entry in map(new_entry, work.new):
        yield _analysed(entry, work.average_length)


@cache
def _scorer(language: str) -> impacts.ImpactScorer:
    """Return a language's scorer. It lives as long as the worker, to keep its caches warm."""
    return impacts.ImpactScorer(language)


def _analysed(entry: IndexEntry, average_length: float) -> Analysed:
    header, labels = entry.header, entry.labels
    scorer = _scorer(header.stemmer)
    streams = scorer.analyser.streams
    text = BLOCK_END.join(entry.blocks)
    words = analysis.split(text)
    terms, variants = streams(words)
    headings = BLOCK_END.join([block for _, block in entry.blocks_of(blocks.HEADINGS)])
    described = (labels.keywords, entry.layout.description)
    address = (labels.path, urls.name_of(header.url), unquote(header.url.partition("//")[2]))
    title, *others = (
        _column(*streams(analysis.split(each)))
        for each in (header.title, headings, *described, *address)
    )
    distinct = {*words, *analysis.split(" ".join((header.title, *described)))}
    return Analysed(
        header,
        (pack(f" {terms}\n {variants}"), entry.layout.pack(), pack(text), pack_json(vars(labels))),
        (title, _column(terms, variants), *others, labels.facets),
        scorer.impacts(entry, terms, variants, average_length),
        set("".join(map(_spellings().__getitem__, distinct)).split()),
    )


def _column(terms: str, variants: str) -> str:
    """Return the text of a match column. Variants need only be findable, so repeats go."""
    if "," not in variants:
        return terms
    runs = dict.fromkeys(variants.replace("| ", "").split(", "))
    return f"{terms}| {', '.join(runs)}"


@cache
def _spellings() -> Memo:
    return Memo(_spellings_of)


def _spellings_of(word: str) -> str:
    """Return the words that spelling and completion may offer, each followed by a space.

    These are the parts of `word`, and names such as `os.path` whole.
    """
    if word.isascii() and word.isalnum():
        return word.lower() + " " if len(word) <= LONGEST_WORD else ""
    if word.isascii() and word.replace(".", "").isalpha():
        found = [*filter(None, word.split(".")), word]
    else:
        groups = analysis.compounds(word)
        found = [part.text for group in groups for part in group]
        found += [word[group[0].start : group[-1].end] for group in groups if len(group) > 1]
        if len(groups) > 1:
            found += [word] * word.replace(".", "").replace("::", "").isidentifier()
    folded = map(analysis.fold, found)
    return "".join([each + " " for each in folded if len(each) <= LONGEST_WORD])
