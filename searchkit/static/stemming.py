"""Tells the browser what the stemmers do: each word's terms, and the endings of all other words."""

from collections import Counter
from itertools import product
from os.path import commonprefix
from string import ascii_lowercase

from searchkit.index.documents import StoredDocument
from searchkit.text import analysis, english
from searchkit.text.analysis import Analyser

SHORTEST_STEM = 3
LONGEST_ENDING = 9
TRIED_STEMS, TRIED_LETTERS, TRIED_LENGTH = 200, 26, 3

_ALPHABETS = (ascii_lowercase, "абвгдежзийклмнопрстуфхцчшщыьюя", "αβγδεζηθικλμνξοπρστυφχψω")

Terms = list[int | str]  # pairs of a language's number, and a term or the length of its start


class Stemming:
    def __init__(self, analysers: dict[str, Analyser], documents: list[StoredDocument]) -> None:
        self.languages = sorted({document.stemmer for document in documents})
        self._analysers = [analysers[language] for language in self.languages]
        numbers = {language: at for at, language in enumerate(self.languages)}
        self._number_of = {document.id: numbers[document.stemmer] for document in documents}
        # Pairs of endings, each with the shortest term that it was seen to leave.
        self._endings = [dict[tuple[str, str], int]() for _ in self.languages]
        self._stems = [Counter[str]() for _ in self.languages]

    def _languages_of(self, holders: list[int]) -> list[int]:
        is_one = len(self.languages) == 1
        return [0] if is_one else sorted(set(map(self._number_of.__getitem__, holders)))

    def terms_of(self, word: str, holders: list[int]) -> Terms:
        """Return a folded word's term in each language that has the word. A compound has none."""
        if not word.isalnum() and sum(map(len, analysis.compounds(word))) != 1:
            return []
        terms: Terms = []
        for number in self._languages_of(holders):
            term = self._analysers[number].term(word)
            self._stems[number][term] += len(holders)
            terms += self._pair(number, word, term)
        return terms

    def as_written(self, word: str, holders: list[int]) -> Terms:
        """Return the other terms that a word has by its accents."""
        terms: Terms = []
        for number in self._languages_of(holders) if word.isalpha() else ():
            term = self._analysers[number].term_as_written(word)
            if term != self._analysers[number].term(word):
                self._pair(number, analysis.fold(word), term)
                terms += [number, term]
        return terms

    def _pair(self, number: int, word: str, term: str) -> Terms:
        shared = len(term) if word.startswith(term) else len(commonprefix([word, term]))
        if word != term and shared >= SHORTEST_STEM - 1 and len(word) - shared <= LONGEST_ENDING:
            kept = shared - (term[shared - 1] == "e")  # `used` loses `d` only after its `e`
            endings, pair = self._endings[number], (word[kept:], term[kept:])
            endings[pair] = min(endings.get(pair, len(term)), len(term))
        return [number, shared if shared == len(term) else term]

    def endings(self, number: int) -> list[tuple[str, str, int]]:
        """Return each ending of a word, that of its term, and the least length of such a term.

        A small site shows few, so the stemmer is also tried on every short one.
        """
        term_of, endings = self._analysers[number].term, self._endings[number]
        stems = [stem for stem, _ in self._stems[number].most_common(TRIED_STEMS) if stem.isalpha()]
        letters = "".join(
            letter for letter, _ in Counter("".join(stems)).most_common(TRIED_LETTERS)
        )
        letters = next((alphabet for alphabet in _ALPHABETS if letters[:1] in alphabet), letters)
        short = (ending for n in range(TRIED_LENGTH) for ending in product(letters, repeat=n + 1))
        longest = max(stems, key=len, default="")
        tried = [
            ending for ending in map("".join, short) if _leaves(term_of(longest + ending), longest)
        ]
        if "en" in self.languages[number].split("+"):
            for pair in english.ENDINGS:
                endings[pair] = min(endings.get(pair, SHORTEST_STEM), SHORTEST_STEM)
        for stem, ending in product(stems, tried):
            if len(stem) >= SHORTEST_STEM and _leaves(term := term_of(stem + ending), stem):
                self._pair(number, stem + ending, term)
        return sorted((*pair, max(least, SHORTEST_STEM)) for pair, least in endings.items())


def _leaves(term: str, stem: str) -> bool:
    return term[:-1] in (stem, stem[:-1])
