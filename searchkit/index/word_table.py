"""Gives a text a vector with no model: the sum of the vectors that a table has for its words.

The table's keys are folded words, and common pairs of them. `store/embedding/` makes it.
"""

from __future__ import annotations

from bisect import bisect_left
from collections.abc import Callable, Iterator
from functools import cache
from itertools import pairwise

from searchkit.core.vectors import Matrix
from searchkit.text import analysis

LONGEST_WORD = 32
LONGEST_UNSPACED = 10  # letters of a word in a script without spaces
SHORTEST_START = 4  # that an unknown word must share with a known one
# Two rows are no words: what any text's vector has, and the mean of passages on other subjects.
COMMON, UNRELATED = range(2)
FIRST_KEYS = ["", " "]

Word = tuple[str, int, int]  # folded, and where it starts and ends in its text


def words_in(text: str, is_key: Callable[[str], bool]) -> Iterator[Word]:
    """Yield a text's words. A run without spaces is cut into the longest keys."""
    for part in (part for group in analysis.compounds(text) for part in group):
        folded = analysis.fold(part.text)
        if not part.unspaced:
            yield folded, part.start, part.end
            continue
        at = 0
        while at < len(folded):
            ends = range(min(at + LONGEST_UNSPACED, len(folded)), at, -1)
            end = next((end for end in ends if is_key(folded[at:end])), at + 1)
            yield folded[at:end], part.start + at, min(part.start + end, part.end)
            at = end


def pairs_of(words: list[str]) -> list[str]:
    return [f"{first} {second}" for first, second in pairwise(words)]


class WordTable:
    def __init__(self, arrays: dict[str, memoryview], width: int) -> None:
        self._text, self._starts = arrays["keys"], arrays["key_starts"]
        self._is_from_site = arrays["from_site"]
        self.vectors = Matrix(arrays["words"], arrays["word_scales"], width)
        self._rows = range(len(self._is_from_site))

    def _key(self, row: int) -> str:
        return str(self._text[self._starts[row] : self._starts[row + 1]], "utf-8")

    def every_key(self) -> list[str]:
        return list(map(self._key, self._rows))

    def look_up(self, text: str, is_said: Callable[[str], bool]) -> tuple[list[int], list[str]]:
        """Return the rows that stand for a text, and those of its words that are keys.

        A key that came from the site counts only if it `is_said` on a page that may be read.
        """

        def is_usable(row: int) -> bool:
            return not self._is_from_site[row] or is_said(self._key(row))

        @cache
        def row_of(key: str) -> int | None:
            row = bisect_left(self._rows, key, key=self._key)
            return row if row in self._rows and self._key(row) == key and is_usable(row) else None

        words = [word for word, _, _ in words_in(text, lambda key: bool(row_of(key)))]
        known = list(filter(row_of, words))
        unknown = (word for word in words if word.isalpha() and not row_of(word))
        rows = [*map(row_of, known + pairs_of(words))]
        rows += (self._spelt_like(word, is_usable) for word in unknown)
        return [row for row in rows if row], known

    def _spelt_like(self, word: str, is_usable: Callable[[int], bool]) -> int | None:
        """Return the first word of those that share the longest start with this one."""
        for length in range(min(len(word), LONGEST_WORD), SHORTEST_START - 1, -1):
            row = bisect_left(self._rows, start := word[:length], key=self._key)
            while row in self._rows and (key := self._key(row)).startswith(start):
                if " " not in key and is_usable(row):
                    return row
                row += 1
        return None
