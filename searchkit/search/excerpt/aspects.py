"""Chooses a section by what a query asks of a page's subject: `treated` in "how is gout treated".

The words that the page's title holds found the page, and stand all over it. The others choose.
"""

from __future__ import annotations

from typing import TYPE_CHECKING

from searchkit.core.blocks import OPENS_SECTION
from searchkit.core.hits import Hits
from searchkit.search.excerpt.sections import BlockFinder
from searchkit.search.query.terms import QueryTerm
from searchkit.search.reading import Reading
from searchkit.text import english

if TYPE_CHECKING:
    from searchkit.search.score.meaning import Meaning

CANDIDATES = 3
TITLE_WORTH = 0.15  # of a word that the title holds
WORTH = (0.3, 1.0, 2.0)  # of a word in a link, in text and in a label
IN_HEADING = 8.0
WORDS_AGAINST_MEANING = 0.01


class AspectFinder:
    """For one query, in the documents of one language."""

    def __init__(self, blocks: BlockFinder, meaning: Meaning | None) -> None:
        self.blocks, self.meaning = blocks, meaning
        self.analyser = blocks.analyser
        self._kin: dict[QueryTerm, QueryTerm] = {}
        self._wanted = dict(blocks.wanted)
        for term in blocks.typed if "en" in self.analyser.language.split("+") else ():
            stems = term.terms.get(self.analyser.language, [])
            kin = english.kin_of(stems[0]) if len(stems) == 1 else []
            self._kin[term] = QueryTerm({self.analyser.language: kin})
            self._wanted = dict.fromkeys(kin, term) | self._wanted

    def terms_in(self, text: str) -> set[QueryTerm]:
        return set(filter(None, map(self._wanted.get, self.analyser.held_by(text))))

    def best_block(self, reading: Reading) -> tuple[int, int] | None:
        """Return a passage and a block of it; None if all the query's words should choose."""
        titled = self.terms_in(reading.document.title)
        is_partly_titled = bool(titled) and not self.blocks.typed <= titled
        if not (is_partly_titled or self.meaning) or reading.is_named():
            return None
        closeness = self._closeness(reading, titled)
        if not (is_partly_titled or closeness):
            return None
        terms = reading.reader.terms
        weights = [
            weight * (TITLE_WORTH if term in titled else 1)
            for term, weight in zip(terms, reading.reader.weights, strict=True)
        ]
        found = self._hits(reading, titled).best_passages(
            weights, reading.starts, WORTH, {}, CANDIDATES
        )
        total = sum(weights) or 1
        scores = {number: score / total for number, score in found if score >= found[0][1] / 2}
        closest = sorted(range(len(closeness)), key=closeness.__getitem__)[-CANDIDATES:]
        headed = set()
        for number in sorted({*scores, *closest}):
            if asked := self.terms_in(reading.passage(number).title) - titled:
                headed.add(number)
                weight = sum(term.weight for term in asked) / total
                scores[number] = scores.get(number, 0) + IN_HEADING * weight
        if closeness:
            scores = {
                number: WORDS_AGAINST_MEANING * scores.get(number, 0)
                + closeness[min(number, len(closeness) - 1)]
                for number in {*scores, *closest}
            }
        best = max(sorted(scores), key=lambda number: round(scores[number], 6), default=None)
        return None if best is None else self._start_in(reading, best, titled, best in headed)

    def _closeness(self, reading: Reading, titled: set[QueryTerm]) -> list[float]:
        if not self.meaning:
            return []
        in_title = set(self.analyser.terms_in(reading.document.title))
        words = self.blocks.query.split()
        rest = [
            word for word in words if not (titled and set(self.analyser.terms_in(word)) <= in_title)
        ]
        return self.meaning.of_sections(reading.document, " ".join(rest)) if rest else []

    def _hits(self, reading: Reading, titled: set[QueryTerm]) -> Hits:
        reader, number = reading.reader, reading.number
        return Hits(
            [
                reader.hits_of(term, number)
                + (
                    reader.hits_of(self._kin[term], number)
                    if term in self._kin and term not in titled
                    else []
                )
                for term in reader.terms
            ]
        )

    def _start_in(
        self, reading: Reading, number: int, titled: set[QueryTerm], is_headed: bool
    ) -> tuple[int, int] | None:
        """A section that was chosen for its heading is shown from its start."""
        worths = {
            block: sum(term.weight * (TITLE_WORTH if term in titled else 1) for term in terms)
            for block, terms in self.blocks.held(reading, number).items()
            if terms - titled
        }
        if worths and not is_headed:
            return number, max(worths, key=worths.__getitem__)
        if not (is_headed or self.meaning):
            return None
        passage = reading.passage(number)
        while number and passage.title and passage.start != OPENS_SECTION:
            earlier = reading.passage(number - 1)
            if earlier.anchor != passage.anchor:
                break
            number, passage = number - 1, earlier
        return number, 0
