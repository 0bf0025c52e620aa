"""Turns text into terms.

A word gives a run of *terms*, whatever its case: `os.path` gives `os path`. Phrases match these. It
may also give *variants*, other runs under which it is found: `FileReader` gives `file reader`, and
`Wi-Fi` gives `wifi`.

The core splits and folds. This file says what each word gives, once for each distinct word.
"""

from __future__ import annotations

import re
from collections.abc import Callable
from functools import lru_cache

import Stemmer

from searchkit.core.letters import fold as fold
from searchkit.core.letters import lower as lower
from searchkit.core.words import Analysed
from searchkit.core.words import Part as Part
from searchkit.core.words import compounds as compounds
from searchkit.core.words import emoji_in as emoji_in
from searchkit.core.words import humps as humps
from searchkit.text.languages import COMPOUNDING, STEMMERS

Variant = tuple[int, list[str]]  # the place of its compound among a word's terms, and its run
Word = tuple[list[str], list[int], list[Variant]]  # its terms, where each begins, and its variants

LONGEST_TERM = 64
REMEMBERED_WORDS, LONGEST_REMEMBERED = 20_000, 256

# Some letters fold into several words or into punctuation, which no term may hold.
_UNFOLDED_SIGNS = str.maketrans("", "", " ,()'")
# A telephone number, or thousands, with dots. A version or an IP address seldom looks so.
_DOTTED_NUMBER = r"\d{1,3}(?:\.\d{3})+|\d+(?:\.\d{2,4}){2,}"
_HEBREW_PREFIXES = "ובכלמשה"


def joined(text: str) -> str:
    """Return the letters and digits of a text, folded, as one word."""
    return "".join(filter(str.isalnum, fold(text)))


def is_code(word: str) -> bool:
    """Return True if a joined word is like a product's code, with both letters and digits."""
    return len(word) >= 5 and word.isascii() and not (word.isalpha() or word.isdigit())


def words_of(text: str) -> list[str]:
    """Return the parts of a text, folded but not stemmed."""
    return [fold(part.text) for group in compounds(text) for part in group]


def without_long_vowels(folded: str) -> str:
    """Japanese writes a loanword with or without a last long vowel: `ユーザー` or `ユーザ`."""
    return re.sub("(?<=[ァ-ヺー]{3})ー(?![ァ-ヺー])", "", folded)


def sign_of(word: str, group: list[Part]) -> str:
    """Return `--force` or `__init__` as a term with its prefix; empty for other compounds."""
    start = group[0].start
    lead = word[max(start - 2, 0) : start]
    if lead not in ("--", "__") or (start > 2 and word[start - 3].isalnum()):
        return ""
    folded = fold("".join(part.text for part in group))
    return lead + folded[:LONGEST_TERM].translate(_UNFOLDED_SIGNS)


def _unit_after(word: str) -> str:
    """Return `in` for `2"`, and `ft` for `6'`."""
    found = re.fullmatch(r"""\(?[\d./-]{1,9}(?:(["”″]|'')|['’′])[.,;)]*""", word)
    return ("in" if found[1] else "ft") if found else ""


def _stemmer(language: str) -> Callable[[str], str]:
    """For a page in two languages, a word goes through both stemmers."""
    first, *others = (Stemmer.Stemmer(STEMMERS[code], 0).stemWord for code in language.split("+"))
    return (lambda word: others[0](first(word))) if others else first


class Analyser:
    """Analyses one language, or a pair. Not for use by two threads at once."""

    def __init__(self, language: str) -> None:
        self.language = language
        self.has_compounds = not COMPOUNDING.isdisjoint(language.split("+"))
        self._stem: Callable[[str], str] = _stemmer(language)
        self.term = lru_cache(REMEMBERED_WORDS)(self._term)
        self.analysed = Analysed(self.analyse, REMEMBERED_WORDS, LONGEST_REMEMBERED)
        self.terms_in, self.held_by = self.analysed.terms_in, self.analysed.held_by

    def close(self) -> None:
        """Free its words now. It refers to itself, and searchd seldom looks for such cycles."""
        vars(self).clear()

    def _term(self, text: str) -> str:
        folded = fold(text)[:LONGEST_TERM]
        if not text.isascii():
            folded = folded.translate(_UNFOLDED_SIGNS)
        elif folded.isdigit():
            return folded
        return self._stem(folded) or folded

    def terms(self, group: list[Part]) -> list[str]:
        """Return a compound's terms: its stems, or bigrams in a script without spaces."""
        if not group[0].unspaced:
            return list(filter(None, [self.term(part.text) for part in group]))
        run = fold(group[0].text)
        return [run[at : at + 2] for at in range(max(len(run) - 1, 1))]

    def term_as_written(self, text: str) -> str:
        """Stem before folding, since stemmers know endings by their accents: `développée`."""
        return fold(self._stem(lower(text)[:LONGEST_TERM])).translate(_UNFOLDED_SIGNS)

    def respellings(self, group: list[Part]) -> list[list[str]]:
        """Return other runs of terms that mean the whole compound, in a query or a page."""
        if group[0].unspaced:
            short = without_long_vowels(folded := fold(group[0].text))
            return [] if short == folded else [self.terms(compounds(short)[0])]
        runs = []
        if len(group) > 1:
            runs.append([self.term("".join(part.text for part in group))])
        pieces = [hump for part in group for hump in humps(part.text) or [part.text]]
        if len(pieces) > len(group):
            runs.append([self.term(piece) for piece in pieces])
        if not all(part.text.isascii() for part in group):
            run = [self.term_as_written(part.text) for part in group]
            if run != self.terms(group):
                runs.append(run)
            if len(group) == 1 and group[0].text[0] == "ה" and len(fold(group[0].text)) > 3:
                runs.append([self.term(fold(group[0].text)[1:])])
        return [run for run in runs if all(run)]

    def analyse(self, word: str) -> Word:
        if word.isascii() and word.isalnum() and word[0] != "0":  # the short way for most words
            if word.isdigit():
                return [word[:LONGEST_TERM]], [0], []
            pieces = humps(word)
            return [self._term(word)], [0], [(0, list(map(self.term, pieces)))] if pieces else []
        terms: list[str] = []
        starts: list[int] = []
        variants: list[Variant] = []
        is_signed = "--" in word or "__" in word
        for group in compounds(word):
            group_terms, first = self.terms(group), group[0]
            if first.unspaced:  # each letter finds it too
                letters = enumerate(fold(first.text) if len(first.text) > 1 else "")
                variants += [
                    (len(terms) + min(at, len(group_terms) - 1), [letter]) for at, letter in letters
                ]
                starts += [min(first.start + at, first.end - 1) for at in range(len(group_terms))]
            elif (
                len(group) == 1 and first.text.isascii() and first.text.isalpha() and not is_signed
            ):
                pieces = humps(first.text)
                variants += [(len(terms), list(map(self.term, pieces)))] if pieces else ()
                starts.append(first.start)
            else:
                variants += [(len(terms), run) for run in self._variants(word, group)]
                starts += [part.start for part in group[: len(group_terms)]]
            terms += group_terms
        if terms and terms[-1][-1].isdigit() and (unit := _unit_after(word)):
            variants.append((0, [*terms, unit]))
        if not word.isascii():  # as a variant, an emoji breaks no phrase
            variants += [(0, self.terms(group)) for group in emoji_in(word)]
        elif "." in word and all(
            part.isalpha() and len(part) <= 2 for part in word.split(".") if part
        ):
            variants.append((0, [self.term(word.replace(".", ""))]))  # initials
        return terms, starts, variants

    def _variants(self, word: str, group: list[Part]) -> list[list[str]]:
        runs = self.respellings(group)
        if sign := sign_of(word, group):
            runs.append([sign])
        return runs + [[shorter] for part in group for shorter in self._shorter_forms(part)]

    def _shorter_forms(self, part: Part) -> list[str]:
        """Return terms that find this part on a page, but that it does not ask for in a query."""
        text = part.text
        if text.endswith("++") and len(text) > 3:
            return [self.term(text[:-2])]
        if "א" <= text[0] <= "ת":  # "and", "in", "the" and the like are letters before a word
            word = fold(text)
            most = min(len(word) - len(word.lstrip(_HEBREW_PREFIXES)), len(word) - 3, 3)
            return [self.term(word[at:]) for at in range(1, most + 1)]
        if text[0] == "0" and text.isdigit():  # a padded number
            return [text.lstrip("0")[:LONGEST_TERM]] if text.strip("0") else []
        if "." not in text or len(text) > LONGEST_TERM:
            return []
        forms = [".".join(fold(text).lstrip("v").split(".")[:2])] if text.count(".") >= 2 else []
        if re.fullmatch(_DOTTED_NUMBER, text):
            forms.append(joined(text))
        return forms
