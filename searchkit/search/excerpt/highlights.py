"""Finds the words to highlight in a piece of text."""

from __future__ import annotations

from searchkit.search.query.terms import QueryTerm, QueryTerms
from searchkit.text import analysis
from searchkit.text.analysis import Part

TYPE_CHECKING = False
if TYPE_CHECKING:
    Highlight = tuple[int, int, QueryTerm]


class Highlighter:
    def __init__(self, query_terms: QueryTerms, language: str) -> None:
        self.analyser = query_terms.lexicon.analysers[language]
        self.only_stop_words = all(each.stop for each in query_terms.all)
        self.wanted = {
            term: query_term
            for query_term in reversed(query_terms.all)
            if self.only_stop_words or query_term.in_phrase or not query_term.stop
            for term in query_term.terms.get(language, ())
        }
        self._known: dict[str, list[Highlight]] = {}

    def highlights(self, text: str) -> list[Highlight]:
        """Return (start, end, query term) for each match, in order and without overlaps."""
        words = text.split()
        holding = self.analyser.words_holding(set(words), self.wanted.keys())
        found: list[Highlight] = []
        at = 0
        for word in words if holding else ():
            at = text.find(word, at)
            if word in holding:
                if word not in self._known:
                    self._known[word] = self._in_word(word)
                found += [(at + start, at + end, each) for start, end, each in self._known[word]]
            at += len(word)
        return found if self.only_stop_words else _without_lone_stop_words(found)

    def _in_word(self, word: str) -> list[Highlight]:
        analyser = self.analyser
        highlights: list[Highlight] = []
        for group in analysis.compounds(word):
            others = [run[0] for run in analyser.respellings(group) if len(run) == 1]
            whole = next(filter(None, map(self.wanted.get, others)), None)
            if whole:
                highlights.append((group[0].start, group[-1].end, whole))
            else:
                highlights += [highlight for part in group for highlight in self._in_part(part)]
        return highlights

    def _in_part(self, part: Part) -> list[Highlight]:
        if part.unspaced:
            return self._in_unspaced(part)
        if query_term := self.wanted.get(self.analyser.term(part.text)):
            return [(part.start, part.end, query_term)]
        highlights, at = [], 0
        for hump in analysis.humps(part.text):
            at = part.text.index(hump, at) + len(hump)
            if query_term := self.wanted.get(self.analyser.term(hump)):
                highlights.append((part.start + at - len(hump), part.start + at, query_term))
        shorter = map(self.wanted.get, self.analyser.held_by(part.text))
        return highlights or [(part.start, part.end, each) for each in shorter if each][:1]

    def _in_unspaced(self, part: Part) -> list[Highlight]:
        highlights: list[Highlight] = []
        text = part.text
        for at in range(len(text)):
            for piece in (text[at : at + 2], text[at]):
                if query_term := self.wanted.get(piece) or self.wanted.get(analysis.fold(piece)):
                    start, end = part.start + at, part.start + at + len(piece)
                    if highlights and highlights[-1][1] >= start:
                        start, before, query_term = highlights.pop()
                        end = max(end, before)
                    highlights.append((start, end, query_term))
                    break
        return highlights


def _without_lone_stop_words(highlights: list[Highlight]) -> list[Highlight]:
    """Drop the highlights of stop words that touch no other highlight."""

    def touching(left: int) -> bool:
        has_pair = 0 <= left < len(highlights) - 1
        return has_pair and highlights[left + 1][0] - highlights[left][1] <= 2

    return [
        highlight
        for at, highlight in enumerate(highlights)
        if not highlight[2].stop or touching(at - 1) or touching(at)
    ]
