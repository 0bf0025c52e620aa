"""Adds the other ways to write a size as stand-ins: see text/measures.py."""

from __future__ import annotations

import re

from searchkit.search.query.lexicon import Lexicon
from searchkit.search.query.stand_ins import stand_in, with_stand_ins
from searchkit.search.query.tree import Clause, Words
from searchkit.text import measures

PHRASE_WEIGHT = 0.2  # its words are mostly the query's own
UNIT_WEIGHT = 0.3
SPELLINGS_TRIED = 3
LENGTHS = ("in", "inch", "ft", "foot", "cm", "mm", "m")  # that may stand within `4 x 8`
MOST_SIZES = 3


def with_sizes(lexicon: Lexicon, clause: Clause) -> Clause:
    """A product's name has one word for each size. Any other text is found by its own phrase."""
    sizes: list[str] = []

    def others_of(run: list[Words]) -> list[Words]:
        size = " ".join(words.text for words in run).lower()
        if len(sizes) >= MOST_SIZES or not re.fullmatch(measures.SIZE, size):
            return []
        if not (whole := measures.words_for(size)):
            return []
        sizes.append(size)
        is_all_needed = any(words in clause.required for words in run)
        words = [stand_in(word, run, 1) for word in (whole[-1:] if is_all_needed else whole)]
        phrases = [stand_in(phrase, run, PHRASE_WEIGHT) for phrase in _phrases_for(size)]
        others = [other for other in words + phrases if other.text != size.replace(".", "")]
        if others := list(filter(lexicon.is_held, others)):
            for typed in run:
                _spell_out(typed)
        return others

    return with_stand_ins(clause, others_of)


def _spell_out(typed: Words) -> None:
    """A unit tells little by itself. A mark is no word, so `2"` would find any 2."""
    if not typed.text[0].isdigit():
        typed.weight = UNIT_WEIGHT
    typed.text = re.sub("['’]$", "ft", re.sub('"$', "in", typed.text))


def _phrases_for(size: str) -> list[str]:
    found = re.findall(measures.MEASURE, size)
    numbers, unit = [number for number, _ in found], found[0][1]
    spellings = next((names for names in measures.UNITS if unit in names), [])
    names = list(filter(str.isalpha, spellings))[:SPELLINGS_TRIED]
    if len(found) == 1:
        return [f"{numbers[0]} {name}" for name in names]
    between = [" x ", *(f" {name} x " for name in names or LENGTHS)]
    return [gap.join(numbers) for gap in between]
