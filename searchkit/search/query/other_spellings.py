"""Finds how else the site writes a query's words: joined, split, respelt, or in a compound."""

from __future__ import annotations

from collections.abc import Container, Iterator
from itertools import islice

from searchkit.search.query.lexicon import Lexicon
from searchkit.search.query.stand_ins import runs_in, stand_in, with_stand_ins
from searchkit.search.query.tree import Clause, Words
from searchkit.text import analysis, english, vocabulary

JOINED_WEIGHT = 0.5
SPLIT_WEIGHT = 0.1
COMPOUND_WEIGHT = 0.5
VARIANT_WEIGHT = 0.8
MOST_RUNS = 200
MOST_TRIED = 40  # ways to split words, in one query
MOST_COMPOUNDS = 100
LONGEST = 24
SHORTEST_HALF = 3
MOST_PIECES = 5
SHORTEST_PHONE_NUMBER = 7


def with_other_spellings(lexicon: Lexicon, clause: Clause) -> Clause:
    spellings = _Spellings(lexicon, list(islice(runs_in(clause), MOST_RUNS)))
    return with_stand_ins(with_stand_ins(clause, spellings.of_several), spellings.of_one)


def _has_digit(text: str) -> bool:
    return any(map(str.isdigit, text))


class _Spellings:
    def __init__(self, lexicon: Lexicon, runs: list[list[Words]]) -> None:
        self.lexicon = lexicon
        self._keys = {tuple(run): key for run in runs if (key := self._key_of(run))}
        apart = {key for run, key in self._keys.items() if len(run) > 1 or _is_apart(run[0])}
        self._held = lexicon.unchecked_terms(apart)
        whole = (key for run, key in self._keys.items() if len(run) == 1 or _has_digit(key))
        self._pieces = lexicon.index.word_counts({p for key in whole for p in _pieces_of(key)})
        self._tries = MOST_TRIED
        self._variants = self._held_variants(
            {key for run, key in self._keys.items() if len(run) == 1}
        )

    def _key_of(self, run: list[Words]) -> str:
        """Return the run as one word, if it may be one."""
        texts = [words.text for words in run]
        is_number = all(map(_has_digit, texts[1:-1])) and _has_digit("".join(texts))
        is_spelled_out = all(len(text.rstrip(".")) == 1 for text in texts)
        if len(run) > 2 and not (is_number or is_spelled_out):
            return ""
        if any(map(self.lexicon.is_stop, run)) and not (is_spelled_out and len(run) > 2):
            return ""
        key = analysis.joined("".join(texts))
        is_fit = 2 < len(key) <= LONGEST and len({words.fields for words in run}) == 1
        return key if is_fit and not analysis.compounds(key)[0][0].unspaced else ""

    def of_several(self, run: list[Words]) -> list[Words]:
        key = self._keys.get(tuple(run), "") if len(run) > 1 else ""
        joined = (
            [stand_in(key, run, 1 if _has_digit(key) else JOINED_WEIGHT)]
            if key in self._held
            else []
        )
        is_phone_number = key.isdigit() and len(key) >= SHORTEST_PHONE_NUMBER
        return joined + (self._split(key, run) if is_phone_number else [])

    def of_one(self, run: list[Words]) -> list[Words]:
        if not (key := self._keys.get(tuple(run)) if len(run) == 1 else ""):
            return []
        joined = (
            [stand_in(key, run, JOINED_WEIGHT)] if key in self._held and _is_apart(run[0]) else []
        )
        found = joined + self._split(key, run) + self._compounds(key, run)
        return found + [stand_in(word, run, VARIANT_WEIGHT) for word in self._variants.get(key, ())]

    def _held_variants(self, words: set[str]) -> dict[str, list[str]]:
        """Find `color` for `colour`, and `517` for `0517`, where the site has those."""
        analysers = self.lexicon.analysers
        stem = next((analysers[code].term for code in analysers if "en" in code.split("+")), None)
        others = {
            word: (
                [word.lstrip("0")] if word.isdigit() and word[0] == "0" and len(word) > 3 else []
            )
            + [
                other
                for other in english.other_spellings(word)
                if stem and stem(other) != stem(word)
            ]
            for word in words
        }
        held = self.lexicon.unchecked_terms(
            {word for found in others.values() for word in found} - {""}
        )
        return {word: list(filter(held.__contains__, found)) for word, found in others.items()}

    def _split(self, key: str, run: list[Words]) -> list[Words]:
        """Return the phrases of the site that make up this word."""
        typed = analysis.words_of(" ".join(words.text for words in run))
        if _has_digit(key):
            ways = sorted(islice(_groupings(key, self._pieces), 20 * MOST_TRIED), key=len)
        else:
            heads = filter(self._pieces.__contains__, _pieces_of(key))
            ways = [[head, key[len(head) :]] for head in heads]
            ways = [way for way in ways if self.lexicon.stop_words.isdisjoint(way)]
        ways = [way for way in ways if len(way) > 1 and way != typed][: self._tries]
        self._tries -= len(ways)
        tried = (stand_in(" ".join(way), run, SPLIT_WEIGHT) for way in ways)
        return list(islice(filter(self.lexicon.is_held, tried), 3))

    def _compounds(self, word: str, run: list[Words]) -> list[Words]:
        if len(word) < vocabulary.SHORTEST_TAIL or not word.isalpha():
            return []
        stems = {
            analyser.term(word)
            for analyser in self.lexicon.analysers.values()
            if analyser.has_compounds
        }
        found = stand_in(word, run, COMPOUND_WEIGHT)
        for stem in sorted(stem for stem in stems if len(stem) >= vocabulary.SHORTEST_TAIL):
            root = word[: max(len(stem), len(word) - 2)]  # unrelated words may end in the stem
            start = vocabulary.ending_key(stem)
            for entry in self.lexicon.index.words_starting(start, MOST_COMPOUNDS):
                compound = entry.rpartition(vocabulary.ENDING)[2]
                if compound.rfind(root) >= vocabulary.SHORTEST_HEAD:
                    found.any_of.append(compound)
        return [found] if found.any_of else []


def _is_apart(words: Words) -> bool:
    """Return True if signs divide a word that analysis does not join, as in `48,000`."""
    return not words.text.isalnum() and (
        len(analysis.compounds(words.text)) > 1 or _has_digit(words.text)
    )


def _pieces_of(key: str) -> list[str]:
    """Return the first halves of a word, or any piece of a number or a code."""
    if not _has_digit(key):
        return [key[:at] for at in range(SHORTEST_HALF, len(key) - SHORTEST_HALF + 1)]
    return [key[start:end] for end in range(1, len(key) + 1) for start in range(end)]


def _groupings(
    key: str, known: Container[str], start: int = 0, room: int = MOST_PIECES
) -> Iterator[list[str]]:
    """Yield the ways to write a number or a code as the site's words, longest pieces first."""
    digits = sum(map(str.isdigit, key))
    for end in range(len(key), start, -1) if room else ():
        if key[start:end] not in known:
            continue
        if end == len(key):
            yield [key[start:]]
        elif key[end - 1].isdigit() and key[end].isdigit():
            following = len(key[end:]) - len(key[end:].lstrip("0123456789"))
            is_phone_number = digits >= SHORTEST_PHONE_NUMBER and following > 1
            if following % 3 == 0 or (is_phone_number and (end - start > 1 or not start)):
                yield from (
                    [key[start:end], *grouping]
                    for grouping in _groupings(key, known, end, room - 1)
                )
        else:
            yield from (
                [key[start:end], *grouping] for grouping in _groupings(key, known, end, room - 1)
            )
