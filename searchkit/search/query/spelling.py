"""Finds the words of a query that the site lacks or hardly has, and what was likely meant."""

from __future__ import annotations

from math import log

from searchkit.index import schema
from searchkit.index.conditions import AllOf, Holding, Matches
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
LETTERS = "abcdefghijklmnopqrstuvwxyz"
VOWELS = "aeiouy"
# How the query's other words choose among corrections:
MOST_COMPARED = 10
IN_TITLE = 4  # a page that has them all in its title counts so many times more
BY_CHANCE = 0.2  # the weight of what a word's commonness alone would lead one to expect
SHORTEST_WITH_OTHERS = 4
# A word on so few pages may be a slip that those have made too, if another is much commoner.
MOST_SHARING, SHORTEST_SHARED, SURELY_LONG = 2, 6, 8
TITLES = ("title", "keywords")


class Slip:
    """A part of `words` that the site lacks."""

    def __init__(self, words: Words, start: int, end: int, better: str) -> None:
        self.words = words
        self.start, self.end, self.better = start, end, better
        # What is searched beside the typed word, and not in its place. For a product's code, that
        # is all that start as it does.
        self.beside: list[str] = []
        self.finds_pages = False  # by its stem, so it is only worth a suggestion


class _Company:
    """The pages that have a query's other words, which tell what is meant by one."""

    def __init__(self, lexicon: Lexicon, others: list[Words]) -> None:
        self.lexicon, self.index = lexicon, lexicon.index
        self._others = [w for w in others if not (w.stands_for or lexicon.is_stop(w))]
        self._pages: dict[tuple[str, ...], Matches | None] = {}

    def pages(self, fields: tuple[str, ...]) -> Matches | None:
        """Return those that have the other words there. A word that would leave none is passed."""
        if fields not in self._pages:
            found = None
            for words in self._others[:MOST_CORRECTED]:
                needed = [self._holding(words, fields), *filter(None, [found])]
                found = self.index.select(AllOf(needed)) or found
            self._pages[fields] = found
        return self._pages[fields]

    def with_word(self, word: str, fields: tuple[str, ...] = TITLES) -> int:
        pages = self.pages(fields)
        return (
            len(self.index.select(AllOf([pages, self._holding(Words(word), fields)])))
            if pages
            else 0
        )

    def likelihood(self, word: str, count: int) -> float:
        """Return the logarithm of how often the word may be meant. `count` pages have it."""
        if not (pages := self.pages(schema.DEFAULT)):
            return log(count)
        together = self.with_word(word, schema.DEFAULT) + IN_TITLE * self.with_word(word)
        return log(together + BY_CHANCE * count * len(pages) / self.index.count)

    def _holding(self, words: Words, fields: tuple[str, ...]) -> Holding:
        return Holding(self.lexicon.runs(words, False), fields)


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
    rare = [span for span, word in typed.items() if 0 < known.get(word, 0) <= MOST_SHARING]
    for words, start, end in (unknown + rare)[:MOST_CORRECTED]:
        word = typed[words, start, end]
        is_label = words.text[end : end + 1] == ":" and end + 1 < len(words.text)
        if is_label or word in lexicon.stop_words or word in lexicon.filler:
            continue
        may_be_shared = words.text.isalpha() and len(word) >= SHORTEST_WITH_OTHERS
        if word in known and not may_be_shared:
            continue
        pages = len(lexicon.index.select(Matcher(lexicon).condition(Words(word))))
        company = _Company(lexicon, [other for other in wanted if other is not words])
        shared = may_be_shared and 0 < pages <= MOST_SHARING and _commoner(company, word, pages)
        better = shared or (word not in known and _better(company, synonyms, word, bool(pages)))
        if better:
            written = _cased_like(words.text[start:end], lexicon.as_written(better))
            slips.append(slip := Slip(words, start, end, written))
            slip.beside, slip.finds_pages = ([better], False) if shared else ([], bool(pages))
    found = [slip for slip in slips if text.find(slip.words.text, slip.words.position) >= 0]
    return sorted(found, key=lambda slip: (slip.words.position, slip.start), reverse=True)


def respelt(text: str, slips: list[Slip]) -> str:
    corrected = text
    for slip in slips:
        at = text.find(slip.words.text, slip.words.position)
        corrected = corrected[: at + slip.start] + slip.better + corrected[at + slip.end :]
    return corrected


def mended(typed: Clause, as_meant: Clause, slips: list[Slip]) -> Clause:
    """Return the query `as_meant`, with less weight for corrected words, and those beside."""
    as_typed = {words.text for words in wanted_words(typed) if not words.stands_for}
    for words in wanted_words(as_meant):
        if words.text not in as_typed and not words.stands_for:
            words.weight = WEIGHT
    kept = {slip.words.text: slip for slip in slips if slip.beside}

    def beside(run: list[Words]) -> list[Words]:
        if len(run) > 1 or not (slip := kept.get(run[0].text)):
            return []
        other = stand_in(slip.better, run, WEIGHT)
        other.any_of = slip.beside
        return [other]

    return with_stand_ins(as_meant, beside)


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
            slip.beside = codes[:1] if len(codes[0]) == length else codes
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


def _commoner(company: _Company, word: str, pages: int) -> str | None:
    """Return the word that is meant by one on so few `pages`, if they have made a slip too.

    Without other words to tell, the slip must be a common one in a long word.
    """
    lexicon, is_shop = company.lexicon, company.index.has_flag(schema.PRODUCT)
    if len(word) < SHORTEST_SHARED and not is_shop:
        return None
    least = pages * (2 if len(word) >= SURELY_LONG or is_shop else 5)
    counts = lexicon.index.word_counts(_edits_of(word, LETTERS if is_shop else ""))
    stems = lexicon.terms_of([word])
    for other in sorted(sorted(counts), key=counts.__getitem__, reverse=True):
        if (
            counts[other] < least
            or lexicon.terms_of([other]) == stems
            or other in lexicon.stop_words
        ):
            continue
        dearest = LEFT_OUT if len(word) >= SURELY_LONG else LIKELY_EDIT
        is_plain = len(word) >= SHORTEST_SHARED and _cost(word, other) <= dearest
        if is_plain or (
            is_shop and company.with_word(other) >= 2 * max(company.with_word(word), 1)
        ):
            return other
    return None


def _edits_of(word: str, letters: str) -> set[str]:
    """Return the words that one common slip turns into this; with `letters`, one slip of those."""
    edits = set()
    for at in range(1, len(word)):
        start, letter, rest = word[:at], word[at], word[at + 1 :]
        edits |= {start + rest[:1] + letter + rest[1:], start + letter + letter + rest}
        edits |= {start + rest} if letters or letter == start[-1] else set()
        edits |= {
            start + new + rest for new in letters or VOWELS[:-1] if letters or letter in VOWELS
        }
        edits |= {start + new + letter + rest for new in letters}
    return edits - {word}


def _better(company: _Company, synonyms: Synonyms, word: str, finds_pages: bool) -> str | None:
    from rapidfuzz.distance import OSA

    lexicon = company.lexicon
    near = synonyms.words_like(lambda other: 0 < OSA.distance(word, other) <= _most_edits(word))
    counts = dict.fromkeys(near, 1) | _candidates(lexicon, word)
    # With no vowel it is no word, however short.
    dearest = max(DEAREST.get(len(word), 3 * EDIT), EDIT if set(word).isdisjoint(VOWELS) else 0)
    all_costs = {other: _cost(word, other) for other in counts}
    costs = {other: cost for other, cost in all_costs.items() if cost <= dearest}
    if len(word) >= SHORTEST_WITH_OTHERS:
        dearer = (other for other, cost in all_costs.items() if dearest < cost <= OTHER_LETTER)
        costs |= {other: all_costs[other] for other in dearer if company.with_word(other)}
    if finds_pages:  # it is most likely another form of a word, unless the slip is plain
        costs = {other: c for other, c in costs.items() if _is_plain_slip(lexicon, word, other)}
    elif len(word) >= SHORTEST_UNFINISHED:
        longer = synonyms.words_like(lambda other: other.startswith(word) and other != word)
        of_site = lexicon.index.words_starting(word, MOST_CORRECTED)
        for other, count in (dict.fromkeys(longer, 1) | of_site).items():
            cost = UNFINISHED + MISSING_LETTER * (len(other) - len(word))
            counts[other], costs[other] = count, min(cost, costs.get(other, cost))
    likeliest = sorted(sorted(costs), key=lambda other: costs[other] - log(counts[other]))
    best = likeliest[:MOST_COMPARED]
    if len(best) > 1:
        best.sort(key=lambda other: costs[other] - company.likelihood(other, counts[other]))
    return next(iter(best), None)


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
    those, the word is split in two that some title has both of.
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
            both = [Holding(lexicon.runs(Words(half), False), TITLES) for half in (left, right)]
            if titled := len(index.select(AllOf(both))):
                found[f"{left} {right}"] = titled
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
