"""Where a request's words stand in a piece of text."""

from __future__ import annotations

from searchkit.search.query.terms import Concept, Concepts
from searchkit.text import analysis
from searchkit.text.analysis import Part

TYPE_CHECKING = False
if TYPE_CHECKING:
    Mark = tuple[int, int, Concept]


class Marker:
    def __init__(self, concepts: Concepts, language: str) -> None:
        self.analyser = concepts.lexicon.analysers[language]
        self.only_stop_words = all(each.stop for each in concepts.all)
        self.wanted = {
            term: concept
            for concept in reversed(concepts.all)
            if self.only_stop_words or concept.in_phrase or not concept.stop
            for term in concept.terms.get(language, ())
        }
        self._known: dict[str, list[Mark]] = {}

    def marks(self, text: str) -> list[Mark]:
        """In order and without overlaps."""
        words = text.split()
        holding = self.analyser.words_holding(set(words), self.wanted.keys())
        found: list[Mark] = []
        at = 0
        for word in words if holding else ():
            at = text.find(word, at)
            if word in holding:
                if word not in self._known:
                    self._known[word] = self._in_word(word)
                found += [(at + start, at + end, each) for start, end, each in self._known[word]]
            at += len(word)
        return found if self.only_stop_words else _without_lone_stop_words(found)

    def _in_word(self, word: str) -> list[Mark]:
        analyser = self.analyser
        marks: list[Mark] = []
        for group in analysis.compounds(word):
            others = [run[0] for run in analyser.respellings(group) if len(run) == 1]
            whole = next(filter(None, map(self.wanted.get, others)), None)
            if whole:
                marks.append((group[0].start, group[-1].end, whole))
            else:
                marks += [mark for part in group for mark in self._in_part(part)]
        return marks

    def _in_part(self, part: Part) -> list[Mark]:
        if part.unspaced:
            return self._in_unspaced(part)
        if concept := self.wanted.get(self.analyser.term(part.text)):
            return [(part.start, part.end, concept)]
        marks, at = [], 0
        for hump in analysis.humps(part.text):
            at = part.text.index(hump, at) + len(hump)
            if concept := self.wanted.get(self.analyser.term(hump)):
                marks.append((part.start + at - len(hump), part.start + at, concept))
        shorter = map(self.wanted.get, self.analyser.held_by(part.text))
        return marks or [(part.start, part.end, concept) for concept in shorter if concept][:1]

    def _in_unspaced(self, part: Part) -> list[Mark]:
        marks: list[Mark] = []
        text = part.text
        for at in range(len(text)):
            for piece in (text[at : at + 2], text[at]):
                if concept := self.wanted.get(piece) or self.wanted.get(analysis.fold(piece)):
                    start, end = part.start + at, part.start + at + len(piece)
                    if marks and marks[-1][1] >= start:
                        start, before, concept = marks.pop()
                        end = max(end, before)
                    marks.append((start, end, concept))
                    break
        return marks


def _without_lone_stop_words(marks: list[Mark]) -> list[Mark]:
    """A phrase's stop word is marked only where it touches another of its words."""

    def touching(left: int) -> bool:
        return 0 <= left < len(marks) - 1 and marks[left + 1][0] - marks[left][1] <= 2

    return [
        mark
        for at, mark in enumerate(marks)
        if not mark[2].stop or touching(at - 1) or touching(at)
    ]
