"""Finds the words of a query that the site lacks, and what was likely meant by them."""

from __future__ import annotations

from math import log

from searchkit.index import schema
from searchkit.index.conditions import Holding
from searchkit.search.matching import Matcher
from searchkit.search.query.lexicon import Lexicon
from searchkit.search.query.stand_ins import Synonyms, stand_in, with_stand_ins
from searchkit.search.query.tree import Clause, Words, wanted_words
from searchkit.text import analysis, vocabulary

SHORTEST = 3
LONGEST = 40
MOST_CORRECTED = 8
MOST_CANDIDATES = 60
WEIGHT = 0.6  # of a corrected word
# Costs of the slips of the hand, in units of a word's commonness (its natural logarithm).
EDIT = 5.0
LIKELY_EDIT = 2.5
LEFT_OUT, OTHER_VOWEL, OTHER_LETTER = 3.5, 3.5, 6.0
UNFINISHED, MISSING_LETTER = 4.0, 0.4
SHORTEST_UNFINISHED = 4
# A word that the site lacks is often spelt right, and a short one is near to many others.
DEAREST = {3: 2.5, 4: 2.5, 5: 6.0, 6: 7.0, 7: 8.5, 8: 9.5}  # by its length
SHORTEST_CODE = 5
LEAST_SHARED = 0.6  # of a code
MOST_CODES = 10
VOWELS = "aeiouy"


class Slip:
    """A part of `words` that the site lacks."""

    def __init__(self, words: Words, start: int, end: int, better: str) -> None:
        self.words = words
        self.start, self.end, self.better = start, end, better
        self.codes: list[str] = []  # all that start as it does, if it is a product's code
        self.finds_pages = False  # by its stem, so it is only worth a suggestion


def slips_in(lexicon: Lexicon, synonyms: Synonyms, text: str, query: Clause) -> list[Slip]:
    """Return the slips of a parsed query, the last first."""
    wanted = wanted_words(query)
    covered = {alternative for words in wanted for alternative in words.stands_for}
    spans, slips = [], []
    for words in wanted:
        if words.prefix or words.stands_for or words in covered:
            continue
        if analysis.is_code(code := analysis.joined(words.text)) and not words.phrase:
            slips += _code_slips(lexicon, words, code)
        if not (slips and slips[-1].words is words):
            groups = (group for group in analysis.compounds(words.text) if not group[0].unspaced)
            spans += [(words, group[0].start, group[-1].end) for group in groups]
    typed = {span: analysis.fold(span[0].text[span[1] : span[2]]) for span in spans}
    known = lexicon.index.word_counts(typed.values())
    unknown = [span for span, word in typed.items() if word not in known and _is_spelled(word)]
    for words, start, end in unknown[:MOST_CORRECTED]:
        word = typed[words, start, end]
        is_label = words.text[end : end + 1] == ":" and end + 1 < len(words.text)
        if is_label or word in lexicon.stop_words or word in lexicon.filler:
            continue
        finds_pages = bool(lexicon.index.select(Matcher(lexicon).condition(Words(word))))
        if better := _better(lexicon, synonyms, word, finds_pages):
            written = _cased_like(words.text[start:end], lexicon.as_written(better))
            slips.append(Slip(words, start, end, written))
            slips[-1].finds_pages = finds_pages
    found = [slip for slip in slips if text.find(slip.words.text, slip.words.position) >= 0]
    return sorted(found, key=lambda slip: (slip.words.position, slip.start), reverse=True)


def respelt(text: str, slips: list[Slip]) -> str:
    corrected = text
    for slip in slips:
        at = text.find(slip.words.text, slip.words.position)
        corrected = corrected[: at + slip.start] + slip.better + corrected[at + slip.end :]
    return corrected


def mended(typed: Clause, as_meant: Clause, slips: list[Slip]) -> Clause:
    """Return the query `as_meant`, with less weight for corrected words, and codes matched."""
    as_typed = {words.text for words in wanted_words(typed) if not words.stands_for}
    for words in wanted_words(as_meant):
        if words.text not in as_typed and not words.stands_for:
            words.weight = WEIGHT
    codes = {slip.words.text: slip for slip in slips if slip.codes}

    def longer_codes(run: list[Words]) -> list[Words]:
        if len(run) > 1 or not (slip := codes.get(run[0].text)):
            return []
        other = stand_in(slip.better, run, WEIGHT)
        other.any_of = slip.codes
        return [other]

    return with_stand_ins(as_meant, longer_codes)


def _code_slips(lexicon: Lexicon, words: Words, code: str) -> list[Slip]:
    """Match a code by its longest shared start, as shops add a colour or a region to it."""
    first_digit = next(at for at, letter in enumerate(code) if letter.isdigit())
    shortest = max(SHORTEST_CODE, round(LEAST_SHARED * len(code)), first_digit + 1)
    if len(code) > LONGEST or lexicon.index.word_counts([vocabulary.CODE + code]):
        return []
    if not words.text.isalnum() and _is_held_as_typed(lexicon, words):
        return []
    for length in range(len(code), shortest - 1, -1):
        if found := lexicon.index.words_starting(vocabulary.CODE + code[:length], MOST_CODES):
            codes = sorted((candidate[1:] for candidate in found), key=len)
            slip = Slip(words, 0, len(words.text), _cased_like(words.text, codes[0]))
            # Where the site's code is all of the shared start, the longer ones are other products.
            slip.codes = codes[:1] if len(codes[0]) == length else codes
            return [slip]
    return []


def _is_held_as_typed(lexicon: Lexicon, words: Words) -> bool:
    runs = {language: runs[:1] for language, runs in lexicon.runs(words, False).items()}
    return bool(lexicon.index.select(Holding(runs, schema.DEFAULT)))


def _is_spelled(word: str) -> bool:
    """Return True if the word may be corrected. Numbers are meant as typed."""
    return SHORTEST <= len(word) <= LONGEST and sum(map(str.isdigit, word)) * 4 < len(word)


def _cased_like(typed: str, word: str) -> str:
    return word.upper() if typed.isupper() else word.capitalize() if typed.istitle() else word


def _better(lexicon: Lexicon, synonyms: Synonyms, word: str, finds_pages: bool) -> str | None:
    from rapidfuzz.distance import OSA

    near = synonyms.words_like(lambda other: 0 < OSA.distance(word, other) <= _most_edits(word))
    counts = dict.fromkeys(near, 1) | _candidates(lexicon, word)
    # With no vowel it is no word, however short.
    dearest = max(DEAREST.get(len(word), 3 * EDIT), EDIT if set(word).isdisjoint(VOWELS) else 0)
    costs = {other: cost for other in counts if (cost := _cost(word, other)) <= dearest}
    if finds_pages:  # it is most likely another form of a word, unless the slip is plain
        costs = {other: c for other, c in costs.items() if _is_plain_slip(lexicon, word, other)}
    elif len(word) >= SHORTEST_UNFINISHED:
        longer = synonyms.words_like(lambda other: other.startswith(word) and other != word)
        of_site = lexicon.index.words_starting(word, MOST_CORRECTED)
        for other, count in (dict.fromkeys(longer, 1) | of_site).items():
            cost = UNFINISHED + MISSING_LETTER * (len(other) - len(word))
            counts[other], costs[other] = count, min(cost, costs.get(other, cost))
    return min(sorted(costs), key=lambda other: costs[other] - log(counts[other]), default=None)


def _is_plain_slip(lexicon: Lexicon, word: str, other: str) -> bool:
    """Return True if `word` looks like a typo of `other`, not like another form of it.

    Two words with one stem and one ending are two spellings, not two forms.
    """
    same_stem = any(
        analyser.term(word) == analyser.term(other) for analyser in lexicon.analysers.values()
    )
    return word[-2:] == other[-2:] and _cost(word, other) <= (
        OTHER_LETTER if same_stem else LIKELY_EDIT
    )


def _most_edits(word: str) -> int:
    return 1 if len(word) <= 4 else 2


def _candidates(lexicon: Lexicon, word: str) -> dict[str, int]:
    """Return the site's words that may be meant, with their document counts.

    They lie within two edits that keep the first letter, or within one that changes it. Failing
    those, the word is split in two.
    """
    from rapidfuzz.distance import OSA
    from rapidfuzz.process import extract

    index = lexicon.index
    most = _most_edits(word)
    near = index.unchecked_words_near(word, most)
    close = extract(word, list(near), scorer=OSA.distance, score_cutoff=most, limit=None)
    found: dict[str, int] = {}
    # Hidden words must not crowd others out.
    while close and (room := MOST_CANDIDATES - len(found)):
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
            missing = LIKELY_EDIT if doubled else LEFT_OUT
            vowels = typed in VOWELS and meant in VOWELS
            changed = 0 if typed == meant else OTHER_VOWEL if vowels else OTHER_LETTER
            cost = min(above[to] + extra, row[-1] + missing, above[to - 1] + changed)
            if at > 1 and to > 1 and (word[at - 2], typed) == (meant, other[to - 2]):
                cost = min(cost, before[to - 2] + LIKELY_EDIT)
            row.append(cost)
        before = above
    return row[-1] + (LIKELY_EDIT if word[0] != other[0] else 0)
