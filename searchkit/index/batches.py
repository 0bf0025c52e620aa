"""Analyses entries into the rows of the index. This runs in worker processes."""

from array import array
from collections import defaultdict
from dataclasses import dataclass
from functools import cache
from typing import Any
from urllib.parse import unquote

from searchkit import urls
from searchkit.index import strengths
from searchkit.index.entries import Crawled, Entry, new_entry, stored_entry
from searchkit.store import postings
from searchkit.store.records import pack, pack_json
from searchkit.store.search_writer import Batch
from searchkit.text import analysis, blocks
from searchkit.text.analysis import BLOCK_END, Analyser, Memo
from searchkit.text.languages import stop_words

LONGEST_WORD = 48


@dataclass
class Work:
    average_length: float
    crawled: list[Crawled]
    stored: list[tuple[Any, ...]]


@cache
def _analyser(language: str) -> tuple[Analyser, frozenset[str]]:
    """Kept for the life of the worker, with all that it has learned."""
    analyser = Analyser(language)
    return analyser, frozenset(map(analyser.term, stop_words(language)))


@cache
def _spellings() -> Memo:
    return Memo(_spellings_of)


def _spellings_of(word: str) -> str:
    """What spelling and completion may offer: each part, and names such as `os.path` whole."""
    if word.isascii() and word.isalnum():
        return word.lower() + " " if len(word) <= LONGEST_WORD else ""
    groups = analysis.compounds(word)
    found = [part.text for group in groups for part in group]
    found += [word[group[0].start : group[-1].end] for group in groups if len(group) > 1]
    if len(groups) > 1:
        found += [word] * word.replace(".", "").replace("::", "").isidentifier()
    folded = map(analysis.fold, found)
    return "".join(each + " " for each in folded if len(each) <= LONGEST_WORD)


def analyse(work: Work) -> Batch:
    builder = _Builder(work.average_length)
    for entry in map(stored_entry, work.stored):
        builder.add(entry)
    for entry in map(new_entry, work.crawled):
        builder.add(entry)
    return builder.finish()


class _Builder:
    def __init__(self, average_length: float) -> None:
        self.average_length = average_length
        self.batch = Batch()
        # By language and field, then by term: id, strength, id, strength…
        self.lists: defaultdict[tuple[str, int], defaultdict[str, list[int]]] = defaultdict(
            lambda: defaultdict(list)
        )

    def add(self, entry: Entry) -> None:
        listing, labels = entry.listing, entry.labels
        analyser, _ = _analyser(listing.stemmer)
        text = BLOCK_END.join(entry.blocks)
        words = analysis.split(text)
        terms, variants = analyser.streams(words)
        packed = (pack(f" {terms}\n {variants}"), entry.layout.pack(), pack(text))
        self.batch.documents.append(listing.row())
        self.batch.texts.append((listing.id, *packed, pack_json(vars(labels))))

        pairs = zip(entry.layout.kinds, entry.blocks, strict=True)
        headings = BLOCK_END.join([block for kind, block in pairs if kind in blocks.HEADINGS])
        described = (labels.keywords, entry.layout.description)
        address = (labels.path, urls.name_of(listing.url), unquote(listing.url.partition("//")[2]))
        self.batch.matches.append(
            (
                listing.id,
                _column(*analyser.streams(analysis.split(listing.title))),
                _column(terms, variants),
                *(
                    _column(*analyser.streams(analysis.split(each)))
                    for each in (headings, *described, *address)
                ),
                labels.facets,
            )
        )
        distinct = {*words, *" ".join((listing.title, *described)).split()} - {"\0"}
        self.batch.words.update(set("".join(map(_spellings().__getitem__, distinct)).split()))
        self._add_postings(entry, terms, variants)

    def _add_postings(self, entry: Entry, terms: str, variants: str) -> None:
        listing, labels = entry.listing, entry.labels
        analyser, stop_terms = _analyser(listing.stemmer)

        def terms_of(label: str) -> list[str]:
            return "".join(analyser.streams(label.split())).replace(", ", "").split()

        title = terms_of(labels.own_title)
        fields = {
            postings.TITLE: strengths.in_label(
                [t for t in title if t not in stop_terms] or title, 3
            ),
            postings.HEADING: strengths.in_headings(entry, terms_of),
            postings.KEYWORDS: strengths.in_label(terms_of(labels.keywords), 10),
            postings.DESCRIPTION: strengths.in_label(terms_of(entry.layout.description), 20),
            postings.PATH: strengths.in_label(terms_of(labels.path), 2),
            postings.INBOUND: strengths.in_inbound(entry, terms_of),
        }
        held = strengths.in_text(entry, terms, variants, title, self.average_length)
        # Emphasis may lie in a block that was cut, and must not make the page match.
        heading = fields[postings.HEADING]
        fields[postings.HEADING] = {term: heading[term] for term in heading if term in held}
        for term in set(terms_of(listing.title)).union(*fields.values()).difference(held):
            held[term] = 0
        fields[postings.TEXT] = held
        fields[postings.NAME] = strengths.of_names(entry, analyser.stream, stop_terms)
        document = listing.id
        for field, found in fields.items():
            lists = self.lists[listing.stemmer, field]
            for term, strength in found.items():
                lists[term] += document, int(strength * 254) + 1

    def finish(self) -> Batch:
        for (language, field), lists in self.lists.items():
            self.batch.postings += [
                (
                    postings.key_of(language, term) + field,
                    array("I", flat[::2]).tobytes(),
                    bytes(flat[1::2]),
                )
                for term, flat in lists.items()
            ]
        return self.batch


def _column(terms: str, variants: str) -> str:
    """Variants only have to be findable, so each is given once."""
    runs = dict.fromkeys(variants.replace("| ", "").split(", "))
    return f"{terms}| {', '.join(runs)}" if len(runs) > 1 else terms
