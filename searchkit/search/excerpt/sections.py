"""Finds the block that answers a query best, among a document's best passages."""

from __future__ import annotations

from operator import attrgetter

from searchkit.core import blocks as kinds
from searchkit.core.blocks import OPENS_SECTION
from searchkit.index.passages import LABELS, Passage
from searchkit.search.excerpt.highlights import Highlighter
from searchkit.search.query.terms import QueryTerm, QueryTerms
from searchkit.search.reading import Reading
from searchkit.text import names

_WORTH = {kinds.LINK: 0.4, kinds.CODE: 0.8}
_NAMING = LABELS + kinds.ROW + kinds.CODE
LEAST_SHARE = 0.8  # of what the best passage holds, for another to be read
IN_ORDER = 0.5
QUOTED = 4

Held = dict[int, set[QueryTerm]]  # by block
_weight_of = attrgetter("weight")


def _weight(query_terms: set[QueryTerm]) -> float:
    return float(sum(map(_weight_of, query_terms)))


class BlockFinder:
    """Finds the best blocks for one query, in the documents of one language."""

    def __init__(self, query_terms: QueryTerms, highlighter: Highlighter) -> None:
        self.highlighter = highlighter
        self.analyser = highlighter.analyser
        language, self.content_terms = self.analyser.language, set(query_terms.content_terms)
        self.wanted = {
            t: term for term in query_terms.content_terms for t in term.terms.get(language, ())
        }
        self.typed = {term for term in self.content_terms if term.typed}
        self.query = query_terms.text.removesuffix("()")
        self.phrases = query_terms.phrases()
        self.name_key = query_terms.names[0].keys[language]
        self.stop_terms = query_terms.lexicon.stop_terms(language)

    def best_block(self, reading: Reading) -> tuple[int, int] | None:
        """Return a passage and a block of it; None if the text holds no word of the query."""
        runs = [(reading.in_order(), IN_ORDER)]
        runs += [(reading.positions_of(phrase), QUOTED) for phrase in self.phrases]
        candidates, best, most = sorted(reading.best(LEAST_SHARE)), None, 0.0
        for number in candidates:
            if not (held := self.held(reading, number)):
                continue
            if len(held) == len(candidates) == 1:
                return number, next(iter(held))
            gains = dict.fromkeys(held, 0.0)
            for positions, worth in runs:
                for block in (
                    reading.blocks_at(number, positions) & held.keys() if positions else ()
                ):
                    gains[block] += worth
            score, block = self._best_of(reading.passage(number), held, gains)
            score += self._surroundings(reading, number, held) if len(candidates) > 1 else 1
            if score > most + 1e-6:
                best, most = (number, block), score
        return best

    def held(self, reading: Reading, number: int) -> Held:
        """Return the terms of each block that has any."""
        passage = reading.passage(number)
        if passage.offsets is None:  # its hits may lie in quotes that were taken out
            marked = enumerate(map(self.highlighter.unsifted, passage.blocks))
            found = [(block, {term[2] for term in matches}) for block, matches in marked]
        else:
            found = [(block, terms) for block, (_, terms) in reading.placed(number).items()]
        return {block: held for block, matches in found if (held := matches & self.content_terms)}

    def _best_of(self, passage: Passage, held: Held, gains: dict[int, float]) -> tuple[float, int]:
        best, most = 0, 0.0
        for block, query_terms in held.items():
            kind = passage.kinds[block]
            score = (_weight(query_terms) + gains[block]) * _WORTH.get(kind, 1)
            if kind in _NAMING:
                score += self._naming(passage, block, query_terms >= self.typed)
            if score > most + 1e-9:
                best, most = block, score
        return most, best

    def _surroundings(self, reading: Reading, number: int, held: Held) -> float:
        """Return what a passage gains from its section's title, and from the hits around."""
        passage = reading.passage(number)
        heading = passage.blocks[0] if passage.kinds[0] in kinds.HEADINGS else ""
        terms = self.analyser.held_by(passage.title or heading)
        in_title = {self.wanted[term] for term in terms if term in self.wanted}
        holding = len(held) + reading.has_hits(number + 1)
        holding += passage.start != OPENS_SECTION and reading.has_hits(number - 1)
        around = 0.5 * _weight(in_title.union(*held.values())) + 0.2 * holding / (holding + 4)
        return 0.6 * _weight(in_title) + around

    def _naming(self, passage: Passage, block: int, has_all: bool) -> float:
        """Return a bonus for a block that opens a section or a row which the query names."""
        kind, text = passage.kinds[block], passage.blocks[block]
        if kind == kinds.CODE:
            return 0.5 if has_all and self.query in names.names_in_code(text) else 0
        named = []
        if has_all:
            named = (names.names_in_heading if kind in kinds.HEADINGS else names.names_in_term)(
                text
            )
        if block == 0 and passage.start == OPENS_SECTION and passage.anchor:
            named += names.qualified_names(passage.anchor)
        if self.query in named:
            return 3
        keys = (names.name_key(self.analyser.terms_in(name), self.stop_terms) for name in named)
        return 2 if self.name_key and self.name_key in keys else 0
