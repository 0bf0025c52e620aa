"""Turns text into terms.

A word (what stands between spaces) gives a run of *terms*, whatever its case: `os.path` gives
`os path`. Phrases match these. It may also give *variants*, other runs under which it is found:
`FileReader` gives `file reader`, and `Wi-Fi` gives `wifi`.

A *stream* is the terms of a whole text, each followed by a space, with `|` between blocks.
"""

from __future__ import annotations

import re

import Stemmer

from searchkit.text.blocks import BLOCK_END
from searchkit.text.languages import STEMMERS

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterable, Set

BARRIER = "| "
LONGEST_TERM = 64
MEMO_SIZE = 150_000

_ASCII_PART = re.compile(
    r"[a-zA-Z0-9]+(?:(?<=\d)\.\d[a-zA-Z0-9]*)*"
    r"(?:\+\+(?![a-zA-Z])|(?<=\b[a-zA-Z])#(?![a-zA-Z]))?"
)
_HUMP = re.compile(r"[A-Z]{2,}s(?![a-z])|[A-Z]+(?![a-z])|[A-Z]?[a-z]+|\d+(?:\.\d+)*")
# No term depends on these, at the ends of a word or anywhere in it.
_OUTER = ".,:;!?'\"()[]{}<>*=“”‘’«»…·–—→¶"
_INNER = b'(),;=[]{}<>"/'
_INNER_AS_SPACES = bytes.maketrans(_INNER, b" " * len(_INNER))
# Delimits a word's variants, so that one string can hold both its terms and its variants.
_ASIDE = "\1"
# Some letters fold into several words or into punctuation, which no term may hold.
_UNFOLDED_SIGNS = str.maketrans("", "", " ,()'")
# A telephone number, or thousands, with dots. A version or an IP address seldom looks so.
_DOTTED_NUMBER = r"\d{1,3}(?:\.\d{3})+|\d+(?:\.\d{2,4}){2,}"
_HEBREW_PREFIXES = "ובכלמשה"
_APOSTROPHES = ("'", "\u2019")
_JOINTS = ("-", "_", "__", "\u2010", "\u2011", *_APOSTROPHES)


def version() -> str:
    """Name all that decides a text's terms. An index made under another version is rebuilt."""
    from unicodedata import unidata_version

    return f"2/{Stemmer.version()}/{unidata_version}"


def lower(text: str) -> str:
    if text.isascii():
        return text.lower()
    from searchkit.text import scripts

    return scripts.lower(text)


def fold(text: str) -> str:
    """Return the text without case or accents."""
    if text.isascii():
        return text.lower()
    from searchkit.text import scripts

    return scripts.unaccented(scripts.lower(text))


class Part:
    """A run of letters and digits inside a word."""

    __slots__ = ("end", "start", "text", "unspaced")

    def __init__(self, match: re.Match[str]) -> None:
        self.start, self.end = match.span()
        self.text = match[0]
        self.unspaced = bool(match.lastindex)


def compounds(word: str) -> list[list[Part]]:
    """Return a word's parts, grouped where hyphens, underscores or apostrophes join them."""
    if word.isascii():
        pattern = _ASCII_PART
    else:
        from searchkit.text.scripts import PART as pattern
    groups: list[list[Part]] = []
    for part in map(Part, pattern.finditer(word)):
        before = groups[-1][-1] if groups else None
        joint = word[before.end : part.start] if before else ""
        if joint in _APOSTROPHES and part.text in "sS":
            continue  # a possessive is a word ending
        if before and joint in _JOINTS and not (part.unspaced or before.unspaced):
            groups[-1].append(part)
        else:
            groups.append([part])
    return groups


def emoji_in(word: str) -> list[list[Part]]:
    """Return each emoji as a compound. On a page it is only a variant, so it breaks no phrase."""
    if word.isascii():
        return []
    from searchkit.text.scripts import EMOJI

    return [[Part(match)] for match in EMOJI.finditer(word)]


def joined(text: str) -> str:
    """Return the letters and digits of a text, folded, as one word."""
    return "".join(filter(str.isalnum, fold(text)))


def is_code(word: str) -> bool:
    """Return True if a joined word is like a product's code, with both letters and digits."""
    return len(word) >= 5 and word.isascii() and not (word.isalpha() or word.isdigit())


def words_of(text: str) -> list[str]:
    """Return the parts of a text, folded but not stemmed."""
    return [fold(part.text) for group in compounds(text) for part in group]


def humps(text: str) -> list[str]:
    """Return the words inside `camelCase` or `sha256`, or none if there is only one."""
    if len(text) > LONGEST_TERM:
        return []
    found = _HUMP.findall(text) if text.isascii() else re.findall(r"[0-9][0-9.]*|[^0-9]+", text)
    return found if len(found) > 1 else []


def sign_of(word: str, group: list[Part]) -> str:
    """Return `--force` or `__init__` as a term with its prefix; empty for other compounds."""
    start = group[0].start
    lead = word[max(start - 2, 0) : start]
    if lead not in ("--", "__") or (start > 2 and word[start - 3].isalnum()):
        return ""
    return lead + fold("".join(part.text for part in group))[:LONGEST_TERM]


class Memo(dict[str, str]):
    """A cache by word that lets `map` run at C speed: Python runs once per distinct word."""

    def __init__(self, compute: Callable[[str], str]) -> None:
        self.compute = compute

    def __missing__(self, word: str) -> str:
        core = word.strip(_OUTER)
        found = self.compute(word) if core == word else self[core]
        if len(self) >= MEMO_SIZE:
            self.clear()
        if len(word) <= 4 * LONGEST_TERM:
            self[word] = found
        return found


def split(text: str) -> list[str]:
    """Return the words for `Analyser.streams`, with a NUL at the end of each block."""
    # Bytes, since `str.translate` is a hundred times slower beyond ASCII.
    spaced = text.encode(errors="replace").translate(_INNER_AS_SPACES).decode()
    return spaced.replace(BLOCK_END, " \0 ").split()


def _stemmer(language: str) -> Callable[[str], str]:
    """For a page in two languages, a word goes through both stemmers."""
    first, *others = (Stemmer.Stemmer(STEMMERS[code], 0).stemWord for code in language.split("+"))
    return (lambda word: others[0](first(word))) if others else first


class Analyser:
    """Analyses one language, or a pair. Not for use by two threads at once."""

    def __init__(self, language: str) -> None:
        self.language = language
        self._stem: Callable[[str], str] = _stemmer(language)
        self._analysed = Memo(self._analyse)

    def close(self) -> None:
        """Free the memo now. It refers back to this analyser, so nothing else would."""
        self._analysed = Memo(str)

    def stream(self, text: str) -> str:
        return self.streams(split(text))[0]

    def streams(self, words: list[str]) -> tuple[str, str]:
        """Return the stream of terms and that of variants. Both have the same blocks."""
        pieces = "".join(map(self._analysed.__getitem__, words)).split(_ASIDE)
        return "".join(pieces[::2]), "".join(pieces[1::2])

    def held_by(self, text: str) -> list[str]:
        """Return all the terms of a text, including those of its variants."""
        mixed = "".join(map(self._analysed.__getitem__, split(text)))
        return mixed.replace(_ASIDE, "").replace(", ", "").split()

    def words_holding(self, words: Iterable[str], terms: Set[str]) -> set[str]:
        """Return those of the words that hold any of the terms."""
        analysed, lacks = self._analysed, terms.isdisjoint
        return {word for word in words if not lacks(analysed[word].replace(_ASIDE, "").split())}

    def term(self, text: str) -> str:
        folded = fold(text)[:LONGEST_TERM]
        if not text.isascii():
            folded = folded.translate(_UNFOLDED_SIGNS)
        return self._stem(folded) or folded

    def terms(self, group: list[Part]) -> list[str]:
        """Return a compound's terms: its stems, or bigrams in a script without spaces."""
        if not group[0].unspaced:
            return [term for part in group if (term := self.term(part.text))]
        run = fold(group[0].text)
        return [run[at : at + 2] for at in range(max(len(run) - 1, 1))]

    def _term_as_written(self, text: str) -> str:
        """Stem before folding, since stemmers know endings by their accents: `développée`."""
        return fold(self._stem(lower(text)[:LONGEST_TERM])).translate(_UNFOLDED_SIGNS)

    def respellings(self, group: list[Part]) -> list[list[str]]:
        """Return other runs of terms that mean the whole compound, in a query or a page."""
        if group[0].unspaced:
            return []
        runs = []
        if len(group) > 1:
            runs.append([self.term("".join(part.text for part in group))])
        pieces = [hump for part in group for hump in humps(part.text) or [part.text]]
        if len(pieces) > len(group):
            runs.append([self.term(piece) for piece in pieces])
        if not all(part.text.isascii() for part in group):
            run = [self._term_as_written(part.text) for part in group]
            if run != self.terms(group):
                runs.append(run)
            if len(group) == 1 and group[0].text[0] == "ה" and len(fold(group[0].text)) > 3:
                runs.append([self.term(fold(group[0].text)[1:])])
        return [run for run in runs if all(run)]

    def _analyse(self, word: str) -> str:
        if word == "\0":
            return f"{BARRIER}{_ASIDE}{BARRIER}{_ASIDE}"
        if word.isascii() and word.replace(".", "").isalpha():  # the short way for most words
            if "." in word:
                pieces = word.split(".")
                terms = "".join(map(self._analysed.__getitem__, pieces))
                is_acronym = max(map(len, pieces)) <= 2
                return terms + f"{_ASIDE}{self.term(''.join(pieces))} , {_ASIDE}" * is_acronym
            if word[1:].islower() or not (pieces := humps(word)):
                return self.term(word) + " "
            return f"{self.term(word)} {_ASIDE}{' '.join(map(self.term, pieces))} , {_ASIDE}"
        groups = compounds(word)
        terms = "".join([term + " " for group in groups for term in self.terms(group)])
        variants = self._variants(word, groups)
        return f"{terms}{_ASIDE}{variants}{_ASIDE}" if variants else terms

    def _variants(self, word: str, groups: list[list[Part]]) -> str:
        runs = [self.terms(group) for group in emoji_in(word)]
        for group in groups:
            runs += self.respellings(group)
            if sign := sign_of(word, group):
                runs.append([sign])
            for part in group:
                runs += [[shorter] for shorter in self._shorter_forms(part)]
        # The comma keeps a phrase from running on from one variant into the next.
        return "".join(" ".join(run) + " , " for run in runs)

    def _shorter_forms(self, part: Part) -> list[str]:
        """Return terms that find this part on a page, but that it does not ask for in a query."""
        text = part.text
        if part.unspaced:
            return list(fold(text)) if len(text) > 1 else []
        if text.endswith("++") and len(text) > 3:
            return [self.term(text[:-2])]
        if "א" <= text[0] <= "ת":  # "and", "in", "the" and the like are letters before a word
            word = fold(text)
            most = min(len(word) - len(word.lstrip(_HEBREW_PREFIXES)), len(word) - 3, 3)
            return [self.term(word[at:]) for at in range(1, most + 1)]
        if "." not in text or len(text) > LONGEST_TERM:
            return []
        forms = [".".join(fold(text).lstrip("v").split(".")[:2])] * (text.count(".") >= 2)
        return forms + [joined(text)] * bool(re.fullmatch(_DOTTED_NUMBER, text))
