"""Finds the section and the block of a document that answer a query best."""

from __future__ import annotations

from bisect import bisect_right

from searchkit.index.documents import Layout, StoredDocument
from searchkit.search.query.terms import QueryTerm, QueryTerms
from searchkit.search.streams import blocks_with
from searchkit.text import blocks as kinds
from searchkit.text import names

MOST_PLACES = 600
MOST_TRIED = 30
LONGEST_SECTION_TITLE = 100
_LABELS = kinds.HEADINGS + kinds.TERM
_NAMING = _LABELS + kinds.ROW + kinds.CODE
_WORTH = {kinds.LINK: 0.4, kinds.CODE: 0.8}


class Passage:
    """The index of the best block, with the anchor and the title of its section if it has one."""

    def __init__(self, block: int | None, anchor: str = "", title: str = "") -> None:
        self.block = block  # None when the text holds no word of the query
        self.anchor = anchor
        self.title = title


def _held_by_block(telling: list[QueryTerm], document: StoredDocument) -> dict[int, int]:
    """Return, for each block, a bit mask of the query terms that it holds."""
    held: dict[int, int] = {}
    for at, query_term in enumerate(telling):
        terms = query_term.terms.get(document.stemmer, [])
        blocks = set(blocks_with(document.terms, terms, MOST_PLACES))
        blocks.update(blocks_with(document.variants, terms, MOST_PLACES))
        both = {block: held[block] | 1 << at for block in blocks & held.keys()}
        held |= dict.fromkeys(blocks, 1 << at) | both
    return held


class _Weights(dict[int, float]):
    """The total weight of each bit mask of query terms, computed on demand."""

    def __init__(self, telling: list[QueryTerm]) -> None:
        self.telling = telling

    def __missing__(self, bits: int) -> float:
        self[bits] = sum(each.weight for at, each in enumerate(self.telling) if bits >> at & 1)
        return self[bits]


class _Finder:
    def __init__(
        self, query_terms: QueryTerms, document: StoredDocument, layout: Layout, blocks: list[str]
    ) -> None:
        self.query_terms = query_terms
        self.document = document
        self.layout = layout
        self.blocks = blocks
        self.analyser = query_terms.lexicon.analysers[document.stemmer]
        telling = [each for each in query_terms.all if not each.stop] or query_terms.all
        self.held = _held_by_block(telling, document)
        self.typed = sum(1 << at for at, each in enumerate(telling) if each.typed)
        self.weights = _Weights(telling)
        self.starts = [start for start, _ in layout.sections]
        self.first_blocks = {anchor: start for start, anchor in reversed(layout.sections)}

    def anchor_of(self, block: int) -> str:
        return self.layout.sections[bisect_right(self.starts, block) - 1][1]

    def block_scores(self) -> dict[int, float]:
        """Return the score of each block that holds a query term, in the order of the text."""
        in_order: set[int] = set()
        if len(self.query_terms.typed) > 1:
            language = self.document.stemmer
            phrase = " ".join(
                term for each in self.query_terms.typed for term in each.terms[language]
            )
            in_order.update(blocks_with(self.document.terms, [phrase], MOST_PLACES))
        held, weights, kind_of = self.held, self.weights, self.layout.kinds
        return {
            block: (weights[held.get(block, 0)] + 0.5 * (block in in_order))
            * _WORTH.get(kind_of[block], 1)
            for block in sorted(in_order.union(held))
        }

    def naming(self, block: int) -> float:
        """Return a bonus for a block that opens a section or a row which the query names."""
        kind, text = self.layout.kinds[block], self.blocks[block]
        anchor = self.anchor_of(block)
        if kind == kinds.CODE:
            return 0.5 * (self.query_terms.text.removesuffix("()") in names.names_in_code(text))
        own = []
        if self.held.get(block, 0) & self.typed == self.typed:
            own = (names.names_in_heading if kind in kinds.HEADINGS else names.names_in_term)(text)
        if self.first_blocks[anchor] == block:
            own += names.qualified_names(anchor)
        key = self.query_terms.names[0].keys[self.document.stemmer]
        stop_terms = self.query_terms.lexicon.stop_terms(self.document.stemmer)
        same = [
            n for n in own if names.name_key(self.analyser.stream(n).split(), stop_terms) == key
        ]
        typed = self.query_terms.text.removesuffix("()")
        return 0 if not key or not same else 3 if typed in same else 2

    def best(self) -> Passage:
        scores = self.block_scores()
        if not scores:
            return Passage(None)
        kind_of = self.layout.kinds
        labels = [block for block in scores if kind_of[block] in _NAMING]
        labels.sort(key=scores.__getitem__, reverse=True)
        typed = self.query_terms.text.lower()
        labels[MOST_TRIED:] = [
            block for block in labels[MOST_TRIED:] if self.anchor_of(block).lower().endswith(typed)
        ]
        for block in labels:
            scores[block] += self.naming(block)
        by_section: dict[str, list[int]] = {}
        sections, starts = self.layout.sections, self.starts
        for block in scores:
            by_section.setdefault(sections[bisect_right(starts, block) - 1][1], []).append(block)
        anchor = self._best_section(by_section, scores)
        return self._passage(max(by_section[anchor], key=scores.__getitem__), anchor)

    def _best_section(self, by_section: dict[str, list[int]], scores: dict[int, float]) -> str:
        chosen, most = "", -1.0
        for anchor, blocks in by_section.items():
            first = self.first_blocks[anchor]
            in_heading = scores.get(first, 0) if self.layout.kinds[first] in _LABELS else 0
            best, anywhere = 0.0, 0
            for block in blocks:
                best = scores[block] if scores[block] > best else best
                anywhere |= self.held.get(block, 0)
            repeats = len(blocks) / (len(blocks) + 4)
            score = best + 0.6 * in_heading + 0.5 * self.weights[anywhere] + 0.2 * repeats
            if score > most + 1e-6:
                chosen, most = anchor, score
        return chosen

    def _passage(self, block: int, anchor: str) -> Passage:
        if anchor.startswith("page="):
            return Passage(block, anchor, f"Page {anchor[5:]}")
        first = self.first_blocks[anchor]
        title = self.blocks[first]
        at_top = not any(kind in kinds.HEADINGS for kind in self.layout.kinds[:first])
        if not anchor or (at_top and title in self.document.title):
            return Passage(block)
        if len(title) > LONGEST_SECTION_TITLE:
            title = title[:LONGEST_SECTION_TITLE].rpartition(" ")[0] + " …"
        return Passage(block, anchor, title)


def best_passage(
    query_terms: QueryTerms, document: StoredDocument, layout: Layout, blocks: list[str]
) -> Passage:
    return _Finder(query_terms, document, layout, blocks).best()
