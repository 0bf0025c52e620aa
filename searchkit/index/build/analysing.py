"""Hands documents to the inverter, and makes their stored parts. This runs in worker processes."""

from dataclasses import dataclass
from functools import cache, partial
from itertools import repeat
from urllib.parse import unquote

from searchkit import urls
from searchkit.core import blocks
from searchkit.core.blocks import BLOCK_END
from searchkit.core.inverter import Inverter
from searchkit.index import keys, passages, schema
from searchkit.index.build import impacts
from searchkit.index.build.entries import IndexEntry, new_entry
from searchkit.index.build.impacts import ImpactScorer
from searchkit.index.documents import DocumentHeader, parts_of
from searchkit.index.feed import NewDocument
from searchkit.index.quotes import Redaction
from searchkit.text import vocabulary
from searchkit.text.analysis import MOST_REMEMBERED, Analyser

# The rank of a hit, by the kind of block that it stands in: see search/reading.py.
_RANKS = {blocks.LINK: 0} | dict.fromkeys(passages.LABELS, 2)
_IN_TEXT, _UNSEARCHED = 1, -1


@dataclass
class Analysed:
    """What a backend stores of a document, besides its terms."""

    header: DocumentHeader
    parts: list[bytes]
    keywords: dict[str, set[str]]  # by field: see `schema.py`
    numbers: list[tuple[str, float]]


@cache
def worker_inverter() -> Inverter:
    """Return this process's inverter, which remembers words from one batch to the next."""
    return Inverter(keys.value_key("words"))


def take_run() -> list[bytes]:
    return worker_inverter().finish(MOST_REMEMBERED)


@cache
def _scorer(language: str) -> ImpactScorer:
    return ImpactScorer(language, worker_inverter())


def analyse(new: NewDocument) -> Analysed:
    """Give the inverter a document's terms and words. The caller ends the document there."""
    entry, inverter = new_entry(new), worker_inverter()
    header, scorer = entry.header, _scorer(entry.header.stemmer)
    entries_of = partial(vocabulary.entries_of, scorer.analyser)
    inverter.begin(header.id, scorer.analyser.table, keys.term_key(header.stemmer), entries_of)

    cut, lengths = passages.cut(header.title, entry.kinds, entry.shown, entry.anchors)
    header.passages = len(cut)
    ranks = list(map(_RANKS.get, entry.kinds, repeat(_IN_TEXT)))
    if entry.blocks is not entry.shown:
        ranks = [
            rank if text else _UNSEARCHED for rank, text in zip(ranks, entry.blocks, strict=True)
        ]
    starts, offsets = inverter.add_body(
        entry.shown, ranks, lengths, impacts.OPENING_TERMS, offers_words=not entry.quotes
    )
    labels = {
        "heading": [entry.blocks[at] for at in entry.blocks_of(blocks.HEADINGS)],
        "title": [header.title],
        "path": [entry.path],
        "url": [unquote(header.url.partition("//")[2])],
        "host": [urls.name_of(header.url)],
        "keywords": [entry.keywords],
        "description": [header.description],
    }
    for name in schema.POSITIONAL[1:]:
        inverter.add_label(schema.NUMBER_OF[name], labels[name])
    inverter.offer_words(f"{header.title} {entry.keywords} {header.description}")
    if entry.quotes:
        inverter.offer_words(_without_quotes(entry, scorer.analyser, labels))
    linked = scorer.weigh(entry, new.average_length)

    guarded = {schema.QUOTES: list(map(vars, entry.quotes)), schema.COPIES: entry.copies}
    borne = {name for name, values in guarded.items() if values}
    entry.values["bears"] |= borne
    referrers = _referrers(scorer.analyser, new, linked)
    extras = [sorted(entry.values["aliases"]), referrers, entry.columns]
    parts = parts_of(extras + [guarded] * bool(borne), starts, cut, offsets)
    numbers = [
        (name, value) for name in schema.NUMBERS if (value := vars(header)[name]) is not None
    ]
    return Analysed(header, parts, entry.values, numbers + entry.numbers)


def _without_quotes(entry: IndexEntry, analyser: Analyser, labels: dict[str, list[str]]) -> str:
    """Return the page's own text, and note the terms that it has only in quotes."""
    unquoted = BLOCK_END.join(map(Redaction(entry.quotes).of, entry.blocks))
    beside = (text for name in schema.DEFAULT for text in labels.get(name, ()))
    own_terms = set(analyser.held_by(" ".join([unquoted, *beside])))
    held = set(analyser.held_by(BLOCK_END.join(entry.blocks))) - own_terms
    for quote in entry.quotes:
        quote.terms = sorted(held.intersection(analyser.held_by(" ".join(quote.texts()))))
    entry.values["quoted"] = {
        f"{term} {quote.url}" for quote in entry.quotes for term in quote.terms
    }
    return unquoted


def _referrers(analyser: Analyser, new: NewDocument, linked: list[str]) -> dict[str, list[int]]:
    """Return the pages that each term comes from which only links give the document."""
    found: dict[str, set[int]] = {term: set() for term in sorted(linked)}
    for page, texts in new.links_by_page() if linked else ():
        for term in filter(found.__contains__, analyser.held_by(texts)):
            found[term].add(page)
    return {term: sorted(pages) for term, pages in found.items()}
