"""Finds the block that answers a query best, among a document's best passages."""

from __future__ import annotations

from searchkit.index.passages import LABELS, OPENS_SECTION
from searchkit.search.reading import Reading, ReadPassage
from searchkit.text import blocks as kinds
from searchkit.text import names

_WORTH = {kinds.LINK: 0.4, kinds.CODE: 0.8}
_NAMING = LABELS + kinds.ROW + kinds.CODE
PASSAGES = 2
LEAST_SHARE = 0.8  # of what the best passage holds, for another to be read
IN_ORDER = 0.5
QUOTED = 4


def best_block(reading: Reading) -> tuple[ReadPassage, int] | None:
    """Return a passage and a block of it; None if the text holds no word of the query."""
    finder = _Finder(reading)
    best, most = None, 0.0
    for read in map(reading.read, sorted(reading.best(PASSAGES, LEAST_SHARE))):
        score, block = finder.judge(read)
        if score > most + 1e-6:
            best, most = (read, block), score
    return best


class _Finder:
    def __init__(self, reading: Reading) -> None:
        self.reading = reading
        self.query_terms = query_terms = reading.query_terms
        self.language = language = reading.document.stemmer
        self.analyser = query_terms.lexicon.analysers[language]
        self.wanted = {
            t: each for each in query_terms.telling for t in each.terms.get(language, ())
        }
        self.typed = {each for each in query_terms.telling if each.typed}
        self.query = query_terms.text.removesuffix("()")
        several = len(query_terms.typed) > 1
        self.runs = {query_terms.in_order(language): IN_ORDER} if several else {}
        self.runs |= dict.fromkeys(query_terms.phrases(language), QUOTED)

    def _weight(self, terms: list[str]) -> float:
        return sum([each.weight for each in set(map(self.wanted.get, terms)) if each])

    def judge(self, read: ReadPassage) -> tuple[float, int]:
        """Return a passage's score, and its best block."""
        passage, wanted = read.passage, self.wanted
        streams = zip(passage.kinds, *(each.split("|") for each in read.streams()), strict=False)
        best, most, anywhere, holding = 0, 0.0, list[str](), 0
        for block, (kind, terms, variants) in enumerate(streams):
            if not (held := wanted.keys() & (terms + variants).split()):
                continue
            anywhere += held
            holding += 1
            query_terms = {wanted[term] for term in held}
            score = sum([each.weight for each in query_terms])
            score += sum([worth for run, worth in self.runs.items() if run in terms])
            score *= _WORTH.get(kind, 1)
            if kind in _NAMING:
                score += self._naming(read, block, query_terms >= self.typed)
            if score > most + 1e-9:
                best, most = block, score
        if not holding:
            return 0, 0
        in_title = self.analyser.held_by(passage.title or self._page_heading(read))
        scores = self.reading.scores
        holding += (read.number - 1 in scores and passage.start != OPENS_SECTION) + (
            read.number + 1 in scores
        )
        around = 0.5 * self._weight(anywhere + in_title) + 0.2 * holding / (holding + 4)
        return most + 0.6 * self._weight(in_title) + around, best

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
        keys = (names.name_key(self.analyser.stream(name).split(), stop_terms) for name in own)
        return 2 * bool(key and key in keys)
