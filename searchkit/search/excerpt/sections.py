"""Finds the block that answers a query best, among a document's best passages."""

from __future__ import annotations

from searchkit.core import blocks as kinds
from searchkit.core.blocks import OPENS_SECTION
from searchkit.core.reading import BlockChooser
from searchkit.core.stored import Passage
from searchkit.index.passages import LABELS
from searchkit.lazy import TYPE_CHECKING
from searchkit.search.excerpt.highlights import Highlighter
from searchkit.search.query.terms import QueryTerm
from searchkit.search.reading import Reading, Readings
from searchkit.text import names
from searchkit.text.languages import is_english, related_stems

if TYPE_CHECKING:
    from searchkit.search.score.meaning import Meaning

    _BlockChooser = BlockChooser[QueryTerm]
else:
    _BlockChooser = BlockChooser


class BlockRules:
    """How core/choosing.pxi scores a block, beyond the weight of the terms that it holds."""

    least_share = 0.8  # of what the best passage holds, for another to be read
    in_order, quoted = 0.5, 4.0  # what it gains from the whole query, and from a phrase
    kind_worth = {kinds.LINK: 0.4, kinds.CODE: 0.8}  # noqa: RUF012
    naming_kinds = LABELS + kinds.ROW + kinds.CODE
    # What its passage gains from the terms in its section's title and in all of it, and from hits
    # around it. With `half_around` blocks that have hits, it gets half of that last gain.
    in_title, in_passage, around, half_around = 0.6, 0.5, 0.2, 4.0


NAMED_AS_TYPED, NAMED_BY_TERMS, DECLARED = 3, 2, 0.5

# For a choice by aspect:
CANDIDATES, LEAST_CANDIDATE_SHARE = 3, 0.5
TITLE_WORTH = 0.15  # of a word that the title holds
PLACE_WORTH = (0.3, 1.0, 2.0)  # of a word in a link, in text and in a label
IN_HEADING = 8.0
WORDS_AGAINST_MEANING = 0.01


class BlockFinder(_BlockChooser):
    """Finds the best blocks for one query, in the documents of one language."""

    def __init__(self, readings: Readings, highlighter: Highlighter) -> None:
        self.highlighter, query_terms = highlighter, readings.query_terms
        self.analyser = highlighter.analyser
        self.keys_in, language = self.analyser.held_by, self.analyser.language
        self.wanted = {
            t: term for term in query_terms.content_terms for t in term.terms.get(language, ())
        }
        self.typed = set(query_terms.typed_content)
        self.query = query_terms.verbatim
        self.name_key = query_terms.names[0].keys[language]
        self.stop_terms = query_terms.lexicon.stop_terms(language)
        super().__init__(readings.plan, self.wanted, BlockRules)

    def marked_terms(self, text: str) -> set[QueryTerm]:
        return {term for _, _, term in self.highlighter.all_marks(text)}

    def naming(self, passage: Passage, block: int, has_all: bool) -> float:
        """Return a bonus for a block that opens a section or a row which the query names."""
        kind, text = passage.kinds[block], passage.blocks[block]
        if kind == kinds.CODE:
            return DECLARED if has_all and self.query in names.names_in_code(text) else 0
        names_in = names.names_in_heading if kind in kinds.HEADINGS else names.names_in_term
        named = names_in(text) if has_all else []
        if block == 0 and passage.start == OPENS_SECTION and passage.anchor:
            named += names.qualified_names(passage.anchor)
        if self.query in named:
            return NAMED_AS_TYPED
        keys = (names.name_key(self.analyser.terms_in(name), self.stop_terms) for name in named)
        return NAMED_BY_TERMS if self.name_key and self.name_key in keys else 0


class AspectFinder:
    """Chooses a section by what a query asks of a page's subject: `treated` in "how is it treated".

    The words that the page's title holds found the page, and stand all over it. The others choose.
    """

    def __init__(self, readings: Readings, blocks: BlockFinder, meaning: Meaning | None) -> None:
        self.readings, self.blocks, self.meaning = readings, blocks, meaning
        self.analyser = blocks.analyser
        self._codes = meaning.codes(readings.query_terms) if meaning else set()
        self._related: dict[QueryTerm, QueryTerm] = {}
        self._wanted = dict(blocks.wanted)
        for term in blocks.typed if is_english(self.analyser.language) else ():
            stems = term.terms.get(self.analyser.language, [])
            related = related_stems(stems[0]) if len(stems) == 1 else []
            self._related[term] = QueryTerm({self.analyser.language: related})
            self._wanted = dict.fromkeys(related, term) | self._wanted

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
        weights = [
            weight * (TITLE_WORTH if term in titled else 1)
            for term, weight in zip(self.readings.terms, self.readings.weights, strict=True)
        ]
        related = {term: other for term, other in self._related.items() if term not in titled}
        found = reading.best_by(weights, PLACE_WORTH, related, CANDIDATES)
        total = sum(weights) or 1
        least = LEAST_CANDIDATE_SHARE * found[0][1] if found else 0
        scores = {number: score / total for number, score in found if score >= least}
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
        if not self.meaning or self._is_spelled_out(reading, titled):
            return []
        in_title = set(self.analyser.terms_in(reading.document.title))
        words = self.blocks.query.split()
        rest = [
            word for word in words if not (titled and set(self.analyser.terms_in(word)) <= in_title)
        ]
        return self.meaning.of_sections(reading.document, " ".join(rest)) if rest else []

    def _is_spelled_out(self, reading: Reading, titled: set[QueryTerm]) -> bool:
        """Return True if a passage has all the words, so that meaning need not guess.

        Beside the page's subject that holds only for a code: many passages mention a `cure`.
        """
        asked = self.blocks.typed - titled
        if not (asked and asked <= reading.held) or (titled and not asked & self._codes):
            return False
        counted = [float(term in asked) for term in self.readings.terms]
        return any(held >= len(asked) for _, held in reading.best_by(counted, (1, 1, 1), {}, 1))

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
