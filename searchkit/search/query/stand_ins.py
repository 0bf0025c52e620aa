"""Adds stand-ins to a query, which match where typed words do not.

They are synonyms, completions, and the site's other spellings of the words.
"""

from __future__ import annotations

from collections.abc import Callable, Container, Iterable, Iterator
from itertools import islice

from searchkit.search.query.lexicon import Lexicon, groups_of
from searchkit.search.query.tree import Clause, Node, Words, wanted_words
from searchkit.text import analysis, vocabulary
from searchkit.text.languages import english_spellings, is_english

Finder = Callable[[list[Words]], list[Words]]

LONGEST_RUN = 6
SYNONYM_WEIGHT = 0.7
SHORTEST_FINISHED = 3
COMPLETION_WEIGHT = 0.5
SHORTEST_CODE, MOST_CODES = 2, 40
MOST_NAMES = 8  # of synonyms, for one slip or unfinished word

JOINED_WEIGHT = 0.5
USUAL_JOINED = 2  # times as many pages as have the words apart
SPLIT_WEIGHT = 0.1
COMPOUND_WEIGHT = 0.5
VARIANT_WEIGHT = 0.8
MOST_RUNS = 200
MOST_TRIED = 40  # ways to split words, in one query
MOST_COMPOUNDS = 100
LONGEST_JOINED = 24
SHORTEST_HALF = 3
MOST_PIECES = 5
SHORTEST_PHONE_NUMBER = 7


def stand_in(text: str, run: list[Words], weight: float) -> Words:
    words = Words(text, run[0].fields, phrase=True)
    words.position, words.stands_for, words.weight = run[0].position, run, weight
    return words


def with_stand_ins(clause: Clause, find: Finder) -> Clause:
    """Return the clause with what `find` gives for runs of plain words. The longest run counts.

    Phrases and forbidden words get none.
    """
    required = _expanded(clause.required, find, required=True)
    return Clause(required, _expanded(clause.optional, find, required=False), clause.forbidden)


def runs_in(clause: Clause) -> Iterator[list[Words]]:
    """Yield every run that `with_stand_ins` may ask about."""
    for nodes in (clause.required, clause.optional):
        for at, node in enumerate(nodes):
            yield from runs_in(node) if isinstance(node, Clause) else _runs_from(nodes, at)


def _runs_from(nodes: list[Node], at: int) -> list[list[Words]]:
    run: list[Words] = []
    for node in nodes[at : at + LONGEST_RUN]:
        if not isinstance(node, Words) or node.phrase or node.prefix or node.stands_for:
            break
        run.append(node)
    return [run[:length] for length in range(len(run), 0, -1)]


def _expanded(nodes: list[Node], find: Finder, required: bool) -> list[Node]:
    expanded: list[Node] = []
    at = 0
    while at < len(nodes):
        found = ((run, others) for run in _runs_from(nodes, at) if (others := find(run)))
        (run, others), node = next(found, ([], [])), nodes[at]
        if not others:
            expanded.append(with_stand_ins(node, find) if isinstance(node, Clause) else node)
        elif required:
            expanded.append(Clause(optional=[Clause(required=list(run)), *others]))
        else:
            expanded += [*run, *others]
        at += max(len(run), 1)
    return expanded


class Synonyms:
    def __init__(self, lexicon: Lexicon, *tried: list[str]) -> None:
        """Take those of searchd.cnf and of the overlay, and any groups that are being `tried`."""
        self.lexicon = lexicon
        self._terms_in = next(iter(lexicon.analysers.values())).terms_in
        self._others: dict[tuple[str, ...], list[str]] = {}
        self._terms_of: dict[str, tuple[str, ...]] = {}  # by each name, folded
        for group in (*lexicon.config.synonyms, *lexicon.index.overlay.synonyms(), *tried):
            for name in group:
                terms = self._terms_of[analysis.fold(name)] = tuple(self._terms_in(name))
                self._others.setdefault(terms, []).extend(other for other in group if other != name)

    def expand(self, clause: Clause, unfinished: Words | None = None) -> Clause:
        """A run that ends in the `unfinished` word also calls up the names that start with it."""

        def others_of(run: list[Words]) -> list[Words]:
            text = " ".join(words.text for words in run)
            others = self._others.get(tuple(self._terms_in(text)), [])
            if others or run[-1] is not unfinished or len(text) < SHORTEST_FINISHED:
                return [stand_in(other, run, SYNONYM_WEIGHT) for other in others]
            start = analysis.fold(text)
            names = self._offered(name for name in self._terms_of if name.startswith(start))
            others = [other for name in names for other in self._others[self._terms_of[name]]]
            weight = SYNONYM_WEIGHT * COMPLETION_WEIGHT
            return [stand_in(other, run, weight) for other in dict.fromkeys(others)]

        return with_stand_ins(clause, others_of) if self._others else clause

    def words_like(self, is_like: Callable[[str], bool]) -> set[str]:
        """Return such words of the names. The site may lack them, and yet they find pages."""
        names = self._offered(name for name in self._terms_of if any(map(is_like, name.split())))
        return {word for name in names for word in name.split() if is_like(word)}

    def _offered(self, names: Iterable[str]) -> list[str]:
        """Return those that find a page. One that only a closed page has is not given away."""
        lexicon = self.lexicon

        def is_closed(name: str) -> bool:
            return not all(map(lexicon.has_phrase, lexicon.unchecked_terms(name.split())))

        return [
            name
            for name in islice(names, MOST_NAMES)
            if any(map(lexicon.has_phrase, self._others[self._terms_of[name]]))
            and not is_closed(name)
        ]


def last_word_of(clause: Clause, text: str) -> Words | None:
    """Return the plain word that a query ends with, which its visitor may be typing still."""
    last = next(reversed(wanted_words(clause)), None)
    return last if last and not (last.phrase or last.prefix) and text.endswith(last.text) else None


def with_open_end(lexicon: Lexicon, clause: Clause, last: Words) -> Clause:
    """A word of the site's stays first, and its completions stand in for it."""
    groups = groups_of(last.text)
    if not groups or (part := groups[-1][-1]).unspaced:
        return clause
    completions = lexicon.expansions(part.text) if last.text[-1].isalnum() else []
    if not completions or not (
        last.text.isalnum() or lexicon.is_held(Words(last.text, last.fields, prefix=True))
    ):
        code = analysis.joined(last.text)
        if codes := _codes_starting(lexicon, code):
            return _with_completions(clause, last, code, codes, 1)
    if not completions:
        return clause
    is_finished = len(part.text) >= SHORTEST_FINISHED and lexicon.is_held(last)
    if not is_finished or lexicon.is_stop(last):
        last.prefix = True
        return clause
    completions = [*filter(str.isalnum, completions), part.text]
    return _with_completions(clause, last, last.text, completions, COMPLETION_WEIGHT)


def _codes_starting(lexicon: Lexicon, code: str) -> list[str]:
    """The site may write a product's code with other signs than the visitor, or with none."""
    if len(code) < SHORTEST_CODE or not code.isascii():
        return []
    found = lexicon.index.words_starting(vocabulary.CODE + code, MOST_CODES)
    codes = [entry.removeprefix(vocabulary.CODE) for entry in found]
    return [*codes, code] if codes else []


def _with_completions(
    clause: Clause, last: Words, start: str, completions: list[str], weight: float
) -> Clause:
    other = stand_in(start, [last], weight)
    other.phrase, other.prefix, other.any_of = False, True, completions
    return with_stand_ins(clause, lambda run: [other] if run == [last] else [])


def with_other_spellings(lexicon: Lexicon, clause: Clause) -> Clause:
    """Add how else the site writes the words: joined, split, respelt, or in a compound."""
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
        is_fit = 2 < len(key) <= LONGEST_JOINED and len({words.fields for words in run}) == 1
        return key if is_fit and not analysis.compounds(key)[0][0].unspaced else ""

    def of_several(self, run: list[Words]) -> list[Words]:
        key = self._keys.get(tuple(run), "") if len(run) > 1 else ""
        joined = [stand_in(key, run, self._joined_weight(key, run))] if key in self._held else []
        is_phone_number = key.isdigit() and len(key) >= SHORTEST_PHONE_NUMBER
        return joined + (self._split(key, run) if is_phone_number else [])

    def _joined_weight(self, key: str, run: list[Words]) -> float:
        """One word is surely meant if it has digits, or if the site mostly writes it so."""
        if _has_digit(key):
            return 1
        apart = " ".join(words.text for words in run)
        as_one, as_typed = (len(self.lexicon.holding(Words(t, phrase=True))) for t in (key, apart))
        return 1 if as_one > USUAL_JOINED * as_typed else JOINED_WEIGHT

    def of_one(self, run: list[Words]) -> list[Words]:
        if not (key := self._keys.get(tuple(run)) if len(run) == 1 else ""):
            return []
        is_joined = key in self._held and _is_apart(run[0])
        joined = [stand_in(key, run, JOINED_WEIGHT)] if is_joined else []
        found = joined + self._split(key, run) + self._compounds(key, run)
        return found + [stand_in(word, run, VARIANT_WEIGHT) for word in self._variants.get(key, ())]

    def _held_variants(self, words: set[str]) -> dict[str, list[str]]:
        """Find `color` for `colour`, and `517` for `0517`, where the site has those."""
        analysers = self.lexicon.analysers
        stem = next((analysers[code].term for code in analysers if is_english(code)), None)
        others: dict[str, list[str]] = {word: [] for word in words}
        for word, found in others.items():
            if word.isdigit() and word[0] == "0" and len(word) > 3:
                found.append(word.lstrip("0"))
            if stem:
                found += [other for other in english_spellings(word) if stem(other) != stem(word)]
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
            continue
        if key[end - 1].isdigit() and key[end].isdigit():
            following = len(key[end:]) - len(key[end:].lstrip("0123456789"))
            is_phone_number = digits >= SHORTEST_PHONE_NUMBER and following > 1
            if following % 3 and not (is_phone_number and (end - start > 1 or not start)):
                continue
        for grouping in _groupings(key, known, end, room - 1):
            yield [key[start:end], *grouping]
