"""Breaks a query into terms, and weighs each by its rarity."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Collection
from itertools import pairwise
from math import log, prod

from searchkit.index import schema
from searchkit.index.conditions import AnyOf, Holding
from searchkit.index.interfaces import Postings
from searchkit.index.view import IndexView
from searchkit.search.query.lexicon import Lexicon, groups_of
from searchkit.search.query.tree import Words
from searchkit.text import analysis
from searchkit.text.analysis import Part
from searchkit.text.names import name_key

MOST_QUERY_TERMS = 32
STOP_WEIGHT = 0.1
RESPELLING_WEIGHT = 0.5  # of the weight of the word that it stands for
PIECE_WEIGHT = 0.3  # of words that are surely meant as one
LEAST_WORDS_OF_A_QUESTION = 6
LEAST_WORDS_OF_A_LETTER = 12
# In a query so long, a word that some page has in its title is likelier to be the subject.
SUBJECT_WEIGHT = 1.5
LONGEST_PART_NAME = 3  # terms, of a name that is only a part of the query
MOST_COMPLETED_NAMES = 24
RARER_COMPLETION = 0.03  # what each loses against the one before it
AFTER_HOW = ("long", "much", "many", "often", "far", "old", "soon")  # they only ask
TERM_FIELDS = [field for field in schema.SIGNALS if field != "name"]


class QueryTerm:
    """One term of the query, with its index terms in each language. Any of those matches."""

    def __init__(self, terms: dict[str, list[str]]) -> None:
        self.terms = terms
        self.typed = ""  # empty for a stand-in, such as a synonym
        self.label = ""  # the word or phrase that it is part of
        self.emphasis = 1.0  # less for a corrected word
        self.stop = False
        self.in_phrase = False
        self.postings: Postings | None = None
        self.documents = 0
        self.rarity = self.weight = 0.0

    def pairs(self) -> list[tuple[str, str]]:
        return [(language, term) for language, terms in self.terms.items() for term in terms]

    def weigh(self, postings: Postings | None, count: int, holders: int | None) -> None:
        """Take its lists, in an index of `count` documents. They tell its `holders` by default."""
        self.postings = postings
        sizes: dict[str, list[int]] = {}
        for (language, _), size in postings.sizes.items() if postings else ():
            sizes.setdefault(language, []).append(size)
        for in_language in sizes.values():
            self.documents = min(self.documents + _holding_any(in_language, count), count)
        self.documents = self.documents if holders is None else holders
        self.rarity = log(1 + (count - self.documents + 0.5) / (self.documents + 0.5))
        self.weight = self.rarity * self.emphasis if self.documents and self.typed else 0.0


def weigh_terms(index: IndexView, terms: Collection[QueryTerm]) -> None:
    groups = [term.pairs() for term in terms]
    for query_term, postings in zip(terms, index.postings(groups, TERM_FIELDS), strict=True):
        is_hidden = index.hides_any and postings and postings.sizes
        query_term.weigh(postings, index.count, _holders(index, query_term) if is_hidden else None)


def _holders(index: IndexView, query_term: QueryTerm) -> int:
    """Count the visible pages with a term. A score must not tell what hidden pages hold."""
    runs = {language: [[term] for term in stems] for language, stems in query_term.terms.items()}
    linked = index.linked(query_term.pairs())
    return len(index.select(AnyOf([Holding(runs, schema.DEFAULT), linked])))


def _holding_any(sizes: list[int], count: int) -> int:
    """Estimate the size of the union of independent lists, among `count` documents."""
    if len(sizes) < 2:
        return sum(sizes)
    return round(count * (1 - prod(max(1 - size / max(count, 1), 0) for size in sizes)))


class Name:
    """A run of the query's terms that may be the exact name of a page or a section."""

    def __init__(self, keys: dict[str, str], weight: float, is_completed: bool) -> None:
        self.keys = keys
        self.postings: Postings | None = None
        self.weight = weight  # 1 for the whole query
        self.is_completed = is_completed  # it is the whole query, with its last word finished


class QueryTerms:
    """The weighted terms of a query, including synonyms and respellings, and its names.

    `all` has the heaviest terms that some page holds. Their weights add up to 1.
    """

    def __init__(self, lexicon: Lexicon, wanted: list[Words]) -> None:
        self.lexicon, self.wanted = lexicon, wanted
        self.text = " ".join(words.text for words in wanted if not words.stands_for)
        self.typed: list[QueryTerm] = []  # in order, with repeats and with those that no page holds
        self._known: dict[str, QueryTerm] = {}
        self._of_words: dict[Words, list[QueryTerm]] = {}
        self._stand_ins: list[tuple[list[QueryTerm], list[QueryTerm], float]] = []
        self._completions: list[str] = []  # of a prefix at the query's end
        self.unspaced: dict[str, QueryTerm] = {}  # words without spaces, each with its first term
        self.runs: list[list[QueryTerm]] = []  # those that count only side by side
        self.loose: set[QueryTerm] = set()  # and those that count alone
        for words in sorted(wanted, key=lambda words: bool(words.stands_for)):
            self._add(words)
        self._weigh()
        self._weigh_question()
        if any(query_term.documents and not query_term.stop for query_term in self.typed):
            for query_term in self._known.values():
                query_term.weight *= STOP_WEIGHT if query_term.stop else 1
        held = [query_term for query_term in self._known.values() if query_term.weight]
        self.all = sorted(held, key=lambda query_term: -query_term.weight)[:MOST_QUERY_TERMS]
        total = sum(query_term.weight for query_term in self.all)
        for query_term in held:
            query_term.weight /= total
        self.content_terms = [term for term in self.all if not term.stop] or self.all
        typed_content = [term for term in self.content_terms if term.typed]
        total = sum(term.weight for term in typed_content)
        # Those of them that the visitor typed, each with its share of their weight.
        self.typed_content = {term: term.weight / total for term in typed_content}
        self.verbatim = self.text.removesuffix("()")
        self.is_unfinished = any(words.prefix for words in wanted[-1:]) or bool(self._completions)
        self.names = self._names()

    def phrases(self) -> list[list[QueryTerm]]:
        """Return the query's quoted phrases."""
        return [terms for words, terms in self._of_words.items() if words.phrase and len(terms) > 1]

    def typed_in(self, fits: Callable[[str], object]) -> set[QueryTerm]:
        """Return the terms of the typed words and phrases that fit."""
        return {term for words, own in self._of_words.items() if fits(words.text) for term in own}

    def _weigh(self) -> None:
        weigh_terms(self.lexicon.index, self._known.values())
        for parts, originals, share in self._stand_ins:
            if all(part.documents for part in parts):
                rarity = sum(part.rarity for part in parts)
                weight = sum(original.rarity for original in originals if original.documents)
                if all(original.documents for original in originals):
                    weight = share * (weight or rarity)
                else:  # it is the site's only way to write them
                    weight = max(share, RESPELLING_WEIGHT) * rarity + weight
                if len(parts) == 1 < len(originals) and weight >= sum(
                    original.weight for original in originals
                ):
                    for original in originals:
                        original.weight = min(original.weight, original.rarity * PIECE_WEIGHT)
                for part in parts:
                    if not part.typed:
                        part.weight = max(part.weight, weight * part.rarity / rarity)

    def _weigh_question(self) -> None:
        """Play down the greetings of a long query, and play up what it is about."""
        typed = Counter(self.typed)
        for first, second in pairwise(self.typed if len(typed) > 3 and self.lexicon.filler else ()):
            second.stop |= (
                first.typed == "how" and second.typed in AFTER_HOW and not second.in_phrase
            )
        if len(self._of_words) < LEAST_WORDS_OF_A_QUESTION:
            return
        for term, count in typed.items():
            term.stop |= term.typed in self.lexicon.filler and not term.in_phrase
            if len(self._of_words) >= LEAST_WORDS_OF_A_LETTER and not term.stop:
                is_titled = term.postings and term.postings.fields & schema.impact_bits("title")
                term.weight *= count**0.5 * (SUBJECT_WEIGHT if is_titled else 1)

    def _query_term(self, terms: dict[str, list[str]], typed: str = "") -> QueryTerm:
        key = repr(terms)
        if key not in self._known:
            self._known[key] = QueryTerm(terms)
        self._known[key].typed = self._known[key].typed or typed
        return self._known[key]

    def _add(self, words: Words) -> None:
        if words.stands_for:
            self._add_other_words(words)
            return
        of_word = self._of_words[words] = []
        self._completions = []
        for word in words.text.split():
            groups = groups_of(word) if word == words.text else analysis.compounds(word)
            for group in groups:
                open_ended = words.prefix and group is groups[-1] and not group[0].unspaced
                added = (
                    self._add_prefix(word, group) if open_ended else self._add_group(word, group)
                )
                if group[0].unspaced:
                    self._note_unspaced(group[0].text, added, words.phrase)
                of_word += added
        for query_term in of_word:
            query_term.in_phrase |= words.phrase or len(of_word) > 1
            plain = len(of_word) == 1 or words.phrase
            query_term.stop = plain and query_term.typed in self.lexicon.stop_words
            query_term.emphasis = words.weight
            query_term.label = (
                query_term.label or (words.text if words.phrase else "") or query_term.typed
            )
        if words.phrase:
            self.runs.append(of_word)
        else:
            self.loose.update(of_word)
        self.typed += of_word

    def _note_unspaced(self, text: str, pairs: list[QueryTerm], is_whole: bool) -> None:
        run = analysis.fold(text)
        for word in [run] if is_whole else self.lexicon.words_in(text):
            first = pairs[min(run.find(word), len(pairs) - 1)]
            self.unspaced[analysis.without_long_vowels(word)] = first
            self.unspaced[word], first.label = first, word
        for pair in pairs:
            pair.label = pair.label or pairs[0].label or next(reversed(self.unspaced))

    def _add_other_words(self, words: Words) -> None:
        originals = [term for other in words.stands_for for term in self._of_words.get(other, ())]
        if words.prefix:
            self._completions = words.any_of[:-1]
        if words.any_of:
            parts = [self._query_term(self.lexicon.terms_of(words.any_of))]
            self._stand_ins.append((parts, originals, words.weight))
        else:
            analysers = self.lexicon.analysers.items()
            run = {language: analyser.terms_in(words.text) for language, analyser in analysers}
            parts = self._add_stand_in(run, originals, words.weight)
        self.runs.append(parts)
        for part in parts:
            part.label = part.label or "".join(original.label for original in originals[:1])

    def _add_group(self, word: str, group: list[Part]) -> list[QueryTerm]:
        analysers = self.lexicon.analysers
        runs = {language: analyser.terms(group) for language, analyser in analysers.items()}
        first = next(iter(runs.values()))
        typed = first if group[0].unspaced else [analysis.lower(part.text) for part in group]
        named = [
            self._query_term({language: run[at : at + 1] for language, run in runs.items()}, text)
            for at, text in enumerate(typed)
        ]
        others = {language: analyser.respellings(group) for language, analyser in analysers.items()}
        for at in range(max(map(len, others.values()))):
            run = {
                language: spellings[at]
                for language, spellings in others.items()
                if at < len(spellings)
            }
            self.loose.update(self._add_stand_in(run, named, RESPELLING_WEIGHT))
        if sign := analysis.sign_of(word, group):
            self.loose.update(self._add_stand_in({key: [sign] for key in analysers}, named, 1))
        return named

    def _add_prefix(self, word: str, group: list[Part]) -> list[QueryTerm]:
        *before, last = group
        leading = self._add_group("", before) if before else []
        # Of `to_ch`, the site's `to_char` tells more than all its words that start with `ch`.
        wholes = map(analysis.words_of, self.lexicon.expansions(word) if word != last.text else ())
        at = len(analysis.words_of(word)) - 1
        self._completions = list(dict.fromkeys(parts[at] for parts in wholes if len(parts) > at))
        self._completions = self._completions or list(
            filter(str.isalnum, self.lexicon.expansions(last.text))
        )
        terms = self.lexicon.terms_of([*self._completions, last.text])
        return [*leading, self._query_term(terms, analysis.lower(last.text) + "*")]

    def _add_stand_in(
        self, run: dict[str, list[str]], originals: list[QueryTerm], share: float
    ) -> list[QueryTerm]:
        """Add terms that weigh a share of what the originals do, however rare they are."""
        parts = [
            self._query_term({language: terms[at : at + 1] for language, terms in run.items()})
            for at in range(max(map(len, run.values())))
        ]
        self._stand_ins.append((parts, originals, share))
        return parts

    def _names(self) -> list[Name]:
        content_terms = [term for term in self.typed if not term.stop][:MOST_QUERY_TERMS]
        total = sum(term.weight for term in set(content_terms)) or 1
        names = [self._name(self.typed, 1)]
        for length in range(1, min(len(content_terms), LONGEST_PART_NAME + 1)):
            for start in range(len(content_terms) - length + 1):
                run = content_terms[start : start + length]
                names.append(self._name(run, sum(term.weight for term in set(run)) / total))
        known = {tuple(name.keys.values()) for name in names}
        for place, word in enumerate(self._completions[:MOST_COMPLETED_NAMES]):
            name = self._name(self.typed[:-1], 1 / (1 + RARER_COMPLETION * place), word)
            if (keys := tuple(name.keys.values())) not in known:
                known.add(keys)
                names.append(name)
        groups = [[pair for pair in name.keys.items() if pair[1]] for name in names]
        for name, found in zip(names, self.lexicon.index.postings(groups, ["name"]), strict=True):
            name.postings = found
        return names[:1] + [name for name in names[1:] if name.postings]

    def _name(self, run: list[QueryTerm], weight: float, completion: str = "") -> Name:
        keys = {}
        for language, analyser in self.lexicon.analysers.items():
            terms = [term for query_term in run for term in query_term.terms.get(language, ())]
            if completion:
                terms.append(analyser.term(completion))
            keys[language] = name_key(terms, self.lexicon.stop_terms(language))
        return Name(keys, weight, bool(completion))
