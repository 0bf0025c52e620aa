"""The section and the block of a document that answer a request best."""

from __future__ import annotations

from bisect import bisect_right

from searchkit.search.concepts import Concept, Concepts
from searchkit.store.records import Layout, Record
from searchkit.text import blocks as kinds
from searchkit.text import names

MOST_BLOCKS = 400
MOST_TRIED = 30
LONGEST_SECTION_TITLE = 100
_LABELS = kinds.HEADINGS + kinds.TERM
_WORTH = {kinds.LINK: 0.4, kinds.CODE: 0.8}


class Passage:
    def __init__(self, block: int | None, anchor: str = "", title: str = "") -> None:
        self.block = block  # None when the text holds no word of the request
        self.anchor = anchor
        self.title = title


def _blocks_with(stream: str, term: str) -> list[int]:
    wanted = f" {term} "
    found: list[int] = []
    block = passed = 0
    at = stream.find(wanted)
    while at >= 0 and len(found) < MOST_BLOCKS:
        block += stream.count("|", passed, at)
        found.append(block)
        passed = stream.find("|", at)
        at = stream.find(wanted, passed) if passed >= 0 else -1
    return found


def _held_by_block(concepts: Concepts, record: Record) -> dict[int, set[Concept]]:
    held: dict[int, set[Concept]] = {}
    telling = [each for each in concepts.all if not each.stop] or concepts.all
    for concept in telling:
        for term in concept.terms.get(record.stemmer, ()):
            for block in _blocks_with(record.terms, term) + _blocks_with(record.variants, term):
                held.setdefault(block, set()).add(concept)
    return held


class _Finder:
    def __init__(
        self, concepts: Concepts, record: Record, layout: Layout, blocks: list[str]
    ) -> None:
        self.concepts = concepts
        self.record = record
        self.layout = layout
        self.blocks = blocks
        self.analyser = concepts.lexicon.analysers[record.stemmer]
        self.held = _held_by_block(concepts, record)
        self.starts = [start for start, _ in layout.sections]
        self.first_blocks = {anchor: start for start, anchor in reversed(layout.sections)}

    def anchor_of(self, block: int) -> str:
        return self.layout.sections[bisect_right(self.starts, block) - 1][1]

    def block_scores(self) -> dict[int, float]:
        scores = {
            block: sum(each.weight for each in held) * _WORTH.get(self.layout.kinds[block], 1)
            for block, held in self.held.items()
        }
        if len(self.concepts.typed) > 1:
            language = self.record.stemmer
            phrase = " ".join(term for each in self.concepts.typed for term in each.terms[language])
            for block in _blocks_with(self.record.terms, phrase):
                scores[block] = scores.get(block, 0) + 0.5 * _WORTH.get(self.layout.kinds[block], 1)
        return scores

    def naming(self, block: int) -> float:
        """How surely the request is the name of the section or the row that this block opens."""
        kind, text = self.layout.kinds[block], self.blocks[block]
        anchor = self.anchor_of(block)
        if kind == kinds.CODE:
            return 0.5 * (self.concepts.text.removesuffix("()") in names.names_in_code(text))
        own = names.names_in_heading(text) if kind in kinds.HEADINGS else names.names_in_term(text)
        if self.first_blocks[anchor] == block:
            own += names.qualified_names(anchor)
        key = self.concepts.names[0].keys[self.record.stemmer]
        stop_terms = self.concepts.lexicon.stop_terms(self.record.stemmer)
        same = [
            n for n in own if names.name_key(self.analyser.stream(n).split(), stop_terms) == key
        ]
        typed = self.concepts.text.removesuffix("()")
        return 0 if not key or not same else 3 if typed in same else 2

    def best(self) -> Passage:
        scores = self.block_scores()
        if not scores:
            return Passage(None)
        kind_of = self.layout.kinds
        labels = [block for block in scores if kind_of[block] in _LABELS + kinds.ROW + kinds.CODE]
        labels.sort(key=lambda block: (-round(scores[block], 6), block))
        labels[MOST_TRIED:] = [
            block for block in labels[MOST_TRIED:] if self._anchor_is_typed(block)
        ]
        for block in labels:
            scores[block] += self.naming(block)
        by_section: dict[str, list[int]] = {}
        for block in sorted(scores):
            by_section.setdefault(self.anchor_of(block), []).append(block)
        anchor = max(
            by_section, key=lambda each: self._section_score(each, by_section[each], scores)
        )
        block = max(by_section[anchor], key=lambda each: round(scores[each], 6))
        return self._passage(block, anchor)

    def _anchor_is_typed(self, block: int) -> bool:
        return self.anchor_of(block).lower().endswith(self.concepts.text.lower())

    def _section_score(self, anchor: str, blocks: list[int], scores: dict[int, float]) -> float:
        first = self.first_blocks[anchor]
        in_heading = scores.get(first, 0) if self.layout.kinds[first] in _LABELS else 0
        anywhere = {concept for block in blocks for concept in self.held.get(block, ())}
        best = max(scores[block] for block in blocks)
        repeats = len(blocks) / (len(blocks) + 4)
        return round(
            best + 0.6 * in_heading + 0.5 * sum(c.weight for c in anywhere) + 0.2 * repeats, 6
        )

    def _passage(self, block: int, anchor: str) -> Passage:
        if anchor.startswith("page="):
            return Passage(block, anchor, f"Page {anchor[5:]}")
        first = self.first_blocks[anchor]
        title = self.blocks[first]
        at_top = not any(kind in kinds.HEADINGS for kind in self.layout.kinds[:first])
        if not anchor or (at_top and title in self.record.title):
            return Passage(block)
        if len(title) > LONGEST_SECTION_TITLE:
            title = title[:LONGEST_SECTION_TITLE].rpartition(" ")[0] + " …"
        return Passage(block, anchor, title)


def best_passage(concepts: Concepts, record: Record, layout: Layout, blocks: list[str]) -> Passage:
    return _Finder(concepts, record, layout, blocks).best()
