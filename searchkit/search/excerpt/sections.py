"""Finds the block that answers a query best, among a document's best passages."""

from __future__ import annotations

from operator import attrgetter

from searchkit.core import blocks as kinds
from searchkit.core.blocks import OPENS_SECTION
from searchkit.core.stored import Passage
from searchkit.index.passages import LABELS
from searchkit.lazy import TYPE_CHECKING
from searchkit.search.excerpt.highlights import Highlighter
from searchkit.search.query.terms import QueryTerm, QueryTerms
from searchkit.search.reading import Reading, Readings
from searchkit.text import names
from searchkit.text.languages import is_english, related_stems

if TYPE_CHECKING:
    from searchkit.search.score.meaning import Meaning

Held = dict[int, set[QueryTerm]]  # by block

_weight_of = attrgetter("weight")
KIND_WORTH = {kinds.LINK: 0.4, kinds.CODE: 0.8}
_NAMING = LABELS + kinds.ROW + kinds.CODE
LEAST_SHARE = 0.8  # of what the best passage holds, for another to be read
IN_ORDER = 0.5
QUOTED = 4
NAMED_AS_TYPED, NAMED_BY_TERMS = 3, 2
# What a passage gains from the terms in its section's title, in all of it, and from hits around it.
IN_SECTION_TITLE, IN_PASSAGE, AROUND = 0.6, 0.5, 0.2
HALF_AROUND = 4  # blocks with hits, for which it gets half of that last gain

# For a choice by aspect:
CANDIDATES, LEAST_CANDIDATE_SHARE = 3, 0.5
TITLE_WORTH = 0.15  # of a word that the title holds
PLACE_WORTH = (0.3, 1.0, 2.0)  # of a word in a link, in text and in a label
IN_HEADING = 8.0
WORDS_AGAINST_MEANING = 0.01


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
        self.typed = set(query_terms.typed_content)
        self.query = query_terms.verbatim
        self.name_key = query_terms.names[0].keys[language]
        self.stop_terms = query_terms.lexicon.stop_terms(language)

    def best_block(self, reading: Reading) -> tuple[int, int] | None:
        """Return a passage and a block of it; None if the text holds no word of the query."""
        runs = [(reading.in_order(), IN_ORDER)]
        runs += [(positions, QUOTED) for positions in reading.phrases()]
        candidates, best, most = sorted(reading.best(LEAST_SHARE)), None, 0.0
        for number in candidates:
            if not (held := self.held(reading, number)):
                continue
            if len(held) == len(candidates) == 1:
                return number, next(iter(held))
            gains = dict.fromkeys(held, 0.0)
            for positions, worth in runs:
                if positions:
                    for block in reading.blocks_at(number, positions) & held.keys():
                        gains[block] += worth
            score, block = self._best_of(reading, number, held, gains)
            score += self._surroundings(reading, number, held) if len(candidates) > 1 else 1
            if score > most + 1e-6:
                best, most = (number, block), score
        return best

    def held(self, reading: Reading, number: int) -> Held:
        """Return the terms of each block that has any."""
        if not reading.is_placed(number):
            marked = enumerate(map(self.highlighter.unsifted, reading.passage(number).blocks))
            found = [(block, {match[2] for match in matches}) for block, matches in marked]
        else:
            found = [(block, terms) for block, (_, terms) in reading.placed(number).items()]
        return {block: held for block, matches in found if (held := matches & self.content_terms)}

    def _best_of(
        self, reading: Reading, number: int, held: Held, gains: dict[int, float]
    ) -> tuple[float, int]:
        passage, best, most = reading.passage(number), 0, 0.0
        for block, query_terms in held.items():
            kind = passage.kinds[block]
            score = (_weight(query_terms) + gains[block]) * KIND_WORTH.get(kind, 1)
            has_all = query_terms >= self.typed
            if kind in _NAMING and (has_all or reading.has_name()):
                score += self._naming(passage, block, has_all)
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
        around = AROUND * holding / (holding + HALF_AROUND)
        in_passage = in_title.union(*held.values())
        return IN_SECTION_TITLE * _weight(in_title) + IN_PASSAGE * _weight(in_passage) + around

    def _naming(self, passage: Passage, block: int, has_all: bool) -> float:
        """Return a bonus for a block that opens a section or a row which the query names."""
        kind, text = passage.kinds[block], passage.blocks[block]
        if kind == kinds.CODE:
            return 0.5 if has_all and self.query in names.names_in_code(text) else 0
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
        if not self.meaning:
            return []
        in_title = set(self.analyser.terms_in(reading.document.title))
        words = self.blocks.query.split()
        rest = [
            word for word in words if not (titled and set(self.analyser.terms_in(word)) <= in_title)
        ]
        return self.meaning.of_sections(reading.document, " ".join(rest)) if rest else []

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
