"""Suggests a better spelling of a query, from the site's own words."""

from __future__ import annotations

from math import log

from searchkit.search.matching import Matcher
from searchkit.search.query.lexicon import Lexicon
from searchkit.search.query.tree import Words
from searchkit.text import analysis

SHORTEST = 3
LONGEST = 40
MOST_CORRECTED = 8
MOST_CANDIDATES = 60
# Costs of the slips of the hand, in units of a word's commonness (its natural logarithm).
EDIT = 5.0
LIKELY_EDIT = 2.5
_VOWELS = "aeiouy"


def suggest(lexicon: Lexicon, text: str, wanted: list[Words]) -> str | None:
    """Return the query with the words that the site lacks corrected; None if none is."""
    spans = []
    for words in wanted:
        at = text.find(words.text, words.position)
        if at >= 0 and not words.prefix and not words.stands_for:
            groups = analysis.compounds(words.text)
            spans += [(at + g[0].start, at + g[-1].end) for g in groups if not g[0].unspaced]
    typed = {span: analysis.fold(text[span[0] : span[1]]) for span in spans}
    known = lexicon.index.word_counts(typed.values())
    unknown = [span for span, word in typed.items() if word not in known and _is_spelled(word)]
    corrected = text
    for start, end in sorted(unknown[:MOST_CORRECTED], reverse=True):
        if better := _better(lexicon, typed[start, end]):
            corrected = corrected[:start] + _cased_like(text[start:end], better) + corrected[end:]
    return corrected if corrected != text else None


def _is_spelled(word: str) -> bool:
    """Return True if the word may be corrected. Numbers and codes are meant as typed."""
    return SHORTEST <= len(word) <= LONGEST and sum(map(str.isdigit, word)) * 4 < len(word)


def _cased_like(typed: str, word: str) -> str:
    return word.upper() if typed.isupper() else word.capitalize() if typed.istitle() else word


def _better(lexicon: Lexicon, word: str) -> str | None:
    if word in lexicon.stop_words:
        return None
    candidates = _candidates(lexicon, word)
    costs = {other: _cost(word, other) - log(count) for other, count in candidates.items()}
    if _finds_pages(lexicon, word):
        # It is most likely another form of a word that the site has, unless the slip is plain.
        costs = {
            other: cost for other, cost in costs.items() if _is_plain_slip(lexicon, word, other)
        }
    return min(sorted(costs), key=costs.__getitem__, default=None)


def _finds_pages(lexicon: Lexicon, word: str) -> bool:
    return bool(lexicon.index.select(Matcher(lexicon).condition(Words(word))))


def _is_plain_slip(lexicon: Lexicon, word: str, other: str) -> bool:
    """Return True if `word` looks like a typo of `other`, not like another form of it.

    Two words with one stem and one ending are two spellings, not two forms.
    """
    same_stem = any(each.term(word) == each.term(other) for each in lexicon.analysers.values())
    return word[-2:] == other[-2:] and _cost(word, other) <= (
        1.2 * EDIT if same_stem else LIKELY_EDIT
    )


def _candidates(lexicon: Lexicon, word: str) -> dict[str, int]:
    """Return the site's words that may be meant, with their document counts.

    They lie within two edits that keep the first letter, or within one that changes it. Failing
    those, the word is split in two.
    """
    from rapidfuzz.distance import OSA
    from rapidfuzz.process import extract

    index = lexicon.index
    most = 1 if len(word) <= 4 else 2
    near = index.unchecked_words_near(word, most)
    close = extract(word, list(near), scorer=OSA.distance, score_cutoff=most, limit=None)
    found: dict[str, int] = {}
    while close and (
        room := MOST_CANDIDATES - len(found)
    ):  # hidden words must not crowd others out
        found |= index.only_visible({other: near[other] for other, _, _ in close[:room]})
        close = close[room:]
    letters = {*"abcdefghijklmnopqrstuvwxyz", *word, *"".join(list(near)[:200])}
    others = [word[1:], word[1] + word[0] + word[2:]]
    others += [letter + rest for letter in letters for rest in (word, word[1:])]
    found |= index.word_counts(others)
    halves = [(word[:at], word[at:]) for at in range(3, len(word) - 2)]
    counts = index.word_counts(half for pair in halves for half in pair) if not found else {}
    for left, right in halves:
        if left in counts and right in counts:
            found[f"{left} {right}"] = min(counts[left], counts[right])
    return found


def _cost(word: str, other: str) -> float:
    """Return an edit distance in which the commonest typos are cheap."""
    before: list[float] = []
    row = [EDIT * at for at in range(len(other) + 1)]
    for at, typed in enumerate(word, 1):
        above, row = row, [EDIT * at]
        extra = LIKELY_EDIT if at > 1 and word[at - 2] == typed else EDIT
        for to, meant in enumerate(other, 1):
            doubled = to > 1 and other[to - 2] == meant
            missing = LIKELY_EDIT if doubled else EDIT * 0.7
            vowels = typed in _VOWELS and meant in _VOWELS
            changed = 0 if typed == meant else EDIT * 0.7 if vowels else EDIT * 1.2
            cost = min(above[to] + extra, row[-1] + missing, above[to - 1] + changed)
            if at > 1 and to > 1 and (word[at - 2], typed) == (meant, other[to - 2]):
                cost = min(cost, before[to - 2] + LIKELY_EDIT)
            row.append(cost)
        before = above
    return row[-1] + LIKELY_EDIT * (word[0] != other[0])
