"""Finds the block that answers a query best, among a document's best passages."""

from __future__ import annotations

from searchkit.core import blocks as kinds
from searchkit.index.passages import LABELS, OPENS_SECTION
from searchkit.search.excerpt.highlights import Highlighter
from searchkit.search.query.terms import QueryTerm
from searchkit.search.reading import Reading, ReadPassage
from searchkit.text import names

_WORTH = {kinds.LINK: 0.4, kinds.CODE: 0.8}
_NAMING = LABELS + kinds.ROW + kinds.CODE
LEAST_SHARE = 0.8  # of what the best passage holds, for another to be read
IN_ORDER = 0.5
QUOTED = 4


def best_block(reading: Reading, highlighter: Highlighter) -> tuple[ReadPassage, int] | None:
    """Return a passage and a block of it; None if the text holds no word of the query."""
    finder = _Finder(reading, highlighter)
    best, most = None, 0.0
    for read in map(reading.read, sorted(reading.best(LEAST_SHARE))):
        score, block = finder.judge(read)
        if score > most + 1e-6:
            best, most = (read, block), score
    return best


def _weight(query_terms: set[QueryTerm]) -> float:
    return sum([each.weight for each in query_terms])


class _Finder:
    def __init__(self, reading: Reading, highlighter: Highlighter) -> None:
        self.highlighter = highlighter
        self.reading = reading
        self.query_terms = query_terms = reading.reader.query_terms
        self.language = language = reading.document.stemmer
        self.analyser = query_terms.lexicon.analysers[language]
        self.wanted = {
            t: each for each in query_terms.telling for t in each.terms.get(language, ())
        }
        self.typed = {each for each in query_terms.telling if each.typed}
        self.query = query_terms.text.removesuffix("()")
        self.telling = set(query_terms.telling)
        self.runs = [(reading.in_order(), IN_ORDER)]
        self.runs += [(reading.positions_of(each), QUOTED) for each in query_terms.phrases()]

    def _held(self, read: ReadPassage) -> dict[int, set[QueryTerm]]:
        """Return the terms of each block that has any."""
        if read.passage.offsets is None:  # its hits may lie in quotes that were taken out
            marked = map(self.highlighter.unsifted, read.passage.blocks)
            found = {block: {each[2] for each in own} for block, own in enumerate(marked)}
        else:
            placed = self.reading.placed(read.number).items()
            found = {block: {term for _, term in own} for block, own in placed}
        return {block: own & self.telling for block, own in found.items() if own & self.telling}

    def _by_runs(self, read: ReadPassage) -> dict[int, float]:
        """Return what blocks gain from holding the query's words in order."""
        gains: dict[int, float] = {}
        for positions, worth in self.runs:
            for block in {place[0] for place in map(read.place_of, positions) if place}:
                gains[block] = gains.get(block, 0) + worth
        return gains

    def judge(self, read: ReadPassage) -> tuple[float, int]:
        """Return a passage's score, and its best block."""
        passage, held, gains = read.passage, self._held(read), self._by_runs(read)
        best, most = 0, 0.0
        for block, query_terms in held.items():
            kind = passage.kinds[block]
            score = (_weight(query_terms) + gains.get(block, 0)) * _WORTH.get(kind, 1)
            if kind in _NAMING:
                score += self._naming(read, block, query_terms >= self.typed)
            if score > most + 1e-9:
                best, most = block, score
        if not held:
            return 0, 0
        terms = self.analyser.held_by(passage.title or self._page_heading(read))
        in_title = {self.wanted[term] for term in terms if term in self.wanted}
        holding = len(held) + self.reading.has_hits(read.number + 1)
        holding += passage.start != OPENS_SECTION and self.reading.has_hits(read.number - 1)
        around = 0.5 * _weight(in_title.union(*held.values())) + 0.2 * holding / (holding + 4)
        return most + 0.6 * _weight(in_title) + around, best

    def _page_heading(self, read: ReadPassage) -> str:
        return read.passage.blocks[0] if read.passage.kinds[0] in kinds.HEADINGS else ""

    def _naming(self, read: ReadPassage, block: int, has_all: bool) -> float:
        """Return a bonus for a block that opens a section or a row which the query names."""
        passage = read.passage
        kind, text = passage.kinds[block], passage.blocks[block]
        if kind == kinds.CODE:
            return 0.5 * (has_all and self.query in names.names_in_code(text))
        own = []
        if has_all:
            own = (names.names_in_heading if kind in kinds.HEADINGS else names.names_in_term)(text)
        if block == 0 and passage.start == OPENS_SECTION and passage.anchor:
            own += names.qualified_names(passage.anchor)
        if self.query in own:
            return 3
        key = self.query_terms.names[0].keys[self.language]
        stop_terms = self.query_terms.lexicon.stop_terms(self.language)
        keys = (names.name_key(self.analyser.terms_in(name), stop_terms) for name in own)
        return 2 * bool(key and key in keys)
