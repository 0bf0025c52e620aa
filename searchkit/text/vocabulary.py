"""Makes the entries of a site's vocabulary, from which queries are corrected and completed.

Most entries are folded words. The others start with a control character, which no query holds,
and are looked up by their start.
"""

from __future__ import annotations

from searchkit.text import analysis
from searchkit.text.analysis import Analyser

LONGEST_WORD = 48
SHORTEST_HEAD, SHORTEST_TAIL = 3, 4  # of a compound
ENDING = "\2"  # then a compound's stem backwards, this again, and the compound
WRITTEN = "\3"  # then a folded word, this again, and the word with its accents
CODE = "\4"  # then a product's code, without its separators


def ending_key(stem: str) -> str:
    return ENDING + stem[::-1]


def written_key(folded: str) -> str:
    return WRITTEN + folded + WRITTEN


def entries_of(analyser: Analyser, word: str) -> list[str]:
    if word.isascii() and word.replace(".", "").isalpha() and not analyser.has_compounds:
        spellings = {word.lower(), *word.lower().split(".")}  # the short way for most words
        return [word for word in spellings if 0 < len(word) <= LONGEST_WORD]
    if word.isascii() and word.isalnum() and not word.isalpha() and len(word) <= LONGEST_WORD:
        code = word.lower()  # and for numbers and codes, of which each row has its own
        return [code, CODE + code] if analysis.is_code(code) else [code]
    entries = []
    for written in _words_in(word):
        if len(folded := analysis.fold(written)) > LONGEST_WORD:
            continue
        entries.append(folded)
        if not written.isascii() and (lowered := written.lower()) != folded:
            entries.append(written_key(folded) + lowered)
        if not folded.isalpha():
            code = analysis.joined(folded)
            if analysis.is_code(code):
                entries.append(CODE + code)
        elif analyser.has_compounds and len(folded) >= SHORTEST_HEAD + SHORTEST_TAIL:
            entries.append(ending_key(analyser.term(folded)) + ENDING + folded)
    return entries if word.isascii() else " ".join(entries).split()  # a letter may fold into words


def _words_in(word: str) -> list[str]:
    """Return a word's parts, its compounds, and a name such as `os.path` whole."""
    if word.isascii() and word.isalnum():
        return [word]
    groups = analysis.compounds(word)
    found = [part.text for group in groups for part in group]
    found += [word[group[0].start : group[-1].end] for group in groups if len(group) > 1]
    is_name = len(groups) > 1 and word.replace(".", "").replace("::", "").isidentifier()
    return [*found, word] if is_name else found
