"""Turns documents into terms, impacts and stored parts. This runs in worker processes."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache, lru_cache
from urllib.parse import unquote

from searchkit import urls
from searchkit.crawl.db.accepted import AcceptedDocument
from searchkit.index import locator, passages, schema
from searchkit.index.analysed import Analysed
from searchkit.index.build.entries import IndexEntry, NewDocument, new_entry
from searchkit.index.build.impacts import ImpactScorer
from searchkit.index.documents import parts_of
from searchkit.index.passages import Passage
from searchkit.index.quotes import Redaction
from searchkit.text import analysis, blocks
from searchkit.text.analysis import Analyser, Memo
from searchkit.text.blocks import BLOCK_END
from searchkit.text.vocabulary import entry_memo

_PLACES = {blocks.LINK: locator.IN_LINK} | dict.fromkeys(passages.LABELS, locator.IN_LABEL)
_hash_of = lru_cache(analysis.MEMO_SIZE)(locator.hash_of)


@dataclass
class Work:
    """Some documents for one worker, with the average length of the site's."""

    average_length: float
    new: list[NewDocument]


def analyse(work: Work) -> Iterator[Analysed]:
    for new in work.new:
        yield _analysed(new_entry(new), new.accepted, work.average_length)


@cache
def _scorer(language: str) -> ImpactScorer:
    """Return a language's scorer, which keeps what it has learned as long as the worker."""
    return ImpactScorer(language)


def _analysed(entry: IndexEntry, accepted: AcceptedDocument, average_length: float) -> Analysed:
    header, scorer = entry.header, _scorer(entry.header.stemmer)
    streams = scorer.analyser.streams
    words = analysis.split(BLOCK_END.join(entry.blocks))
    terms, variants = streams(words)
    labels = {
        "title": header.title,
        "heading": BLOCK_END.join([block for _, block in entry.blocks_of(blocks.HEADINGS)]),
        "keywords": entry.keywords,
        "description": header.description,
        "path": entry.path,
        "host": urls.name_of(header.url),
        "url": unquote(header.url.partition("//")[2]),
    }
    positions = {name: _column(*streams(analysis.split(text))) for name, text in labels.items()}
    positions["text"] = _column(terms, variants)
    impacts = scorer.impacts(entry, terms, variants, average_length)

    cut = passages.cut(header.title, entry.kinds, entry.shown, entry.anchors)
    buckets = locator.build(list(_places(scorer, cut, terms, variants)), _hash_of)
    header.passages, header.buckets = len(cut), len(buckets)
    referrers = _referrers(scorer, accepted, impacts["linked"])
    if entry.quotes:
        words = _without_quotes(entry, scorer.analyser, labels)
    entry.values["bears"] = {
        schema.QUOTES * bool(entry.quotes),
        schema.COPIES * bool(entry.copies),
    } - {""}
    extras = [sorted(entry.values["aliases"]), referrers, entry.columns]
    guarded = {schema.QUOTES: list(map(vars, entry.quotes)), schema.COPIES: entry.copies}
    parts = parts_of(extras + [guarded] * bool(entry.values["bears"]), buckets, cut)

    distinct = {*words, *analysis.split(f"{header.title} {entry.keywords} {header.description}")}
    entries = map(_vocabulary(header.stemmer).__getitem__, distinct)
    entry.values["words"] = set("".join(entries).split())
    numbers = [
        (name, value) for name in schema.NUMBERS if (value := vars(header)[name]) is not None
    ]
    numbers += entry.numbers
    return Analysed(header, parts, positions, impacts, entry.values, numbers)


def _without_quotes(entry: IndexEntry, analyser: Analyser, labels: dict[str, str]) -> list[str]:
    """Return the words of the page's own text, and note the terms that it has only in quotes."""
    own = BLOCK_END.join(map(Redaction(entry.quotes).of, entry.blocks))
    beside = (labels[name] for name in schema.DEFAULT if name in labels)
    own_terms = set(analyser.held_by(" ".join([own, *beside])))
    held = set(analyser.held_by(BLOCK_END.join(entry.blocks))) - own_terms
    for quote in entry.quotes:
        quote.terms = sorted(
            held.intersection(analyser.held_by(" ".join(quote.blocks + quote.runs)))
        )
    entry.values["quoted"] = {f"{term} {each.url}" for each in entry.quotes for term in each.terms}
    return analysis.split(own)


def _places(
    scorer: ImpactScorer, cut: list[Passage], terms: str, variants: str
) -> Iterator[dict[str, int]]:
    """Yield each passage's terms with their places. The streams are those of the whole text.

    Outside labels, a stop word is noted in its first two passages only. That saves a fifth.
    """
    by_block = list(map(str.__add__, terms.split("|"), variants.replace(", ", "").split("|")))
    block, once, twice = 0, set[str](), set[str]()
    for passage, following in zip(cut, [*cut[1:], None], strict=False):
        is_split = following is not None and following.start == passages.CONTINUES
        if is_split or passage.start == passages.CONTINUES:
            streams = [" ".join(scorer.analyser.held_by(passage.blocks[0]))]
        else:
            streams = by_block[block : block + len(passage.kinds)]
        block += 0 if is_split else len(passage.kinds)
        by_place: tuple[list[str], ...] = ([], [], [])
        for kind, stream in zip(passage.kinds, streams, strict=True):
            by_place[_PLACES.get(kind, locator.IN_TEXT)].append(stream)
        places: dict[str, int] = {}
        for place, own in enumerate(by_place):
            if own:
                held = set(" ".join(own).split())
                places |= dict.fromkeys(held if place == locator.IN_LABEL else held - twice, place)
        if stop_terms := scorer.stop_terms.intersection(places):
            twice |= once & stop_terms
            once |= stop_terms
        names = map(locator.name_term, scorer.names_in(passage))
        yield places | dict.fromkeys(names, locator.IN_LABEL)


def _referrers(
    scorer: ImpactScorer, accepted: AcceptedDocument, linked: dict[str, int]
) -> dict[str, list[int]]:
    """Return the pages that each term comes from which only links give the document."""
    found: dict[str, set[int]] = {term: set() for term in linked}
    for page, texts in accepted.links_by_page() if linked else ():
        for text in texts:
            for term in filter(found.__contains__, scorer.terms_in(text)):
                found[term].add(page)
    return {term: sorted(pages) for term, pages in found.items()}


def _column(terms: str, variants: str) -> str:
    """Return the text of a match column. Variants need only be findable, so repeats go."""
    if "," not in variants:
        return terms
    runs = dict.fromkeys(variants.replace("| ", "").split(", "))
    return f"{terms}| {', '.join(runs)}"


@cache
def _vocabulary(language: str) -> Memo:
    return entry_memo(_scorer(language).analyser)
