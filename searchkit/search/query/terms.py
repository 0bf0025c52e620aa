"""Breaks a query into terms, and weighs each by its rarity."""

from __future__ import annotations

from math import log, prod

from searchkit.index import schema
from searchkit.search.query.lexicon import Lexicon
from searchkit.search.query.tree import Words
from searchkit.text import analysis
from searchkit.text.analysis import Part
from searchkit.text.names import MOST_TERMS, name_key

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Mapping

    from searchkit.index.interfaces import PostingList

MOST_QUERY_TERMS = 32
STOP_WEIGHT = 0.1
# A stand-in's share of the weight of the words that it stands for.
RESPELLING_WEIGHT = 0.5
SYNONYM_WEIGHT = 0.7
JOINED_WEIGHT = 0.5
_FIELDS = [field for field in schema.SIGNALS if field != "name"]


class QueryTerm:
    """One term of the query, with its index terms in each language. Any of those matches."""

    def __init__(self, terms: dict[str, list[str]]) -> None:
        self.terms = terms
        self.typed = ""  # empty for a stand-in, such as a synonym
        self.stop = False
        self.in_phrase = False
        self.lists: Mapping[str, PostingList] = {}  # by field
        self.documents = 0
        self.rarity = self.weight = 0.0

    def weigh(self, lists: Mapping[str, PostingList], count: int) -> None:
        """Take its posting lists, in an index of `count` documents."""
        self.lists = lists
        sizes = lists["text"].sizes if "text" in lists else {}
        for language in self.terms:
            own = [size for term, size in sizes.items() if term[0] == language]
            self.documents = min(self.documents + _holding_any(own, count), count)
        self.rarity = log(1 + (count - self.documents + 0.5) / (self.documents + 0.5))
        self.weight = self.rarity if self.documents and self.typed else 0.0


def _holding_any(sizes: list[int], count: int) -> int:
    """Estimate the size of the union of independent lists, among `count` documents."""
    if len(sizes) < 2:
        return sum(sizes)
    return round(count * (1 - prod(max(1 - size / count, 0) for size in sizes)))


class Name:
    """A run of the query's terms that may be the exact name of a page or a section."""

    def __init__(self, keys: dict[str, str], weight: float) -> None:
        self.keys = keys
        self.postings: PostingList | None = None
        self.weight = weight  # 1 for the whole query


class QueryTerms:
    """The weighted terms of a query, including synonyms and respellings, and its names.

    `all` has the heaviest terms that some page holds. Their weights add up to 1.
    """

    def __init__(self, lexicon: Lexicon, wanted: list[Words]) -> None:
        self.lexicon = lexicon
        self.text = " ".join(words.text for words in wanted if not words.stands_for)
        self.typed: list[QueryTerm] = []  # in order, with repeats and with those that no page holds
        self._known: dict[str, QueryTerm] = {}
        self._of_words: dict[Words, list[QueryTerm]] = {}
        self._stand_ins: list[tuple[list[QueryTerm], list[QueryTerm], float]] = []
        for words in wanted:
            self._add(words)
        self._add_joined_neighbours(wanted)
        self._weigh()
        if any(query_term.documents and not query_term.stop for query_term in self.typed):
            for query_term in self._known.values():
                query_term.weight *= STOP_WEIGHT if query_term.stop else 1
        held = [query_term for query_term in self._known.values() if query_term.weight]
        self.all = sorted(held, key=lambda query_term: -query_term.weight)[:MOST_QUERY_TERMS]
        total = sum(query_term.weight for query_term in self.all)
        for query_term in held:
            query_term.weight /= total
        self.telling = [each for each in self.all if not each.stop] or self.all
        self.names = self._names()

    def in_order(self, language: str) -> str:
        """Return the whole query as it would stand in a stream."""
        return _as_stream(self.typed, language)

    def phrases(self, language: str) -> list[str]:
        """Return the query's quoted phrases as they would stand in a stream."""
        quoted = (own for words, own in self._of_words.items() if words.phrase and len(own) > 1)
        return [_as_stream(own, language) for own in quoted]

    def _weigh(self) -> None:
        index, known = self.lexicon.index, self._known.values()
        groups = [[(key, t) for key, terms in each.terms.items() for t in terms] for each in known]
        for query_term, lists in zip(known, index.postings(groups, _FIELDS), strict=True):
            query_term.weigh(lists, index.summary["documents"])
        for parts, originals, share in self._stand_ins:
            if all(part.documents for part in parts):
                rarity = sum(part.rarity for part in parts)
                weight = share * (sum(e.rarity for e in originals if e.documents) or rarity)
                for part in parts:
                    if not part.typed:
                        part.weight = max(part.weight, weight * part.rarity / rarity)

    def _query_term(self, terms: dict[str, list[str]], typed: str = "") -> QueryTerm:
        key = repr(terms)
        if key not in self._known:
            self._known[key] = QueryTerm(terms)
        self._known[key].typed = self._known[key].typed or typed
        return self._known[key]

    def _add(self, words: Words) -> None:
        if words.stands_for:
            originals = [
                each for other in words.stands_for for each in self._of_words.get(other, ())
            ]
            analysers = self.lexicon.analysers.items()
            run = {
                language: analyser.stream(words.text).split() for language, analyser in analysers
            }
            self._add_stand_in(run, originals, SYNONYM_WEIGHT)
            return
        own = self._of_words[words] = []
        for word in words.text.split():
            groups = analysis.compounds(word)
            for group in groups:
                open_ended = words.prefix and group is groups[-1] and not group[0].unspaced
                own += self._add_prefix(group) if open_ended else self._add_group(word, group)
        for query_term in own:
            query_term.in_phrase |= words.phrase or len(own) > 1
            plain = len(own) == 1 or words.phrase
            query_term.stop = plain and query_term.typed in self.lexicon.stop_words
        self.typed += own

    def _add_group(self, word: str, group: list[Part]) -> list[QueryTerm]:
        analysers = self.lexicon.analysers
        runs = {language: analyser.terms(group) for language, analyser in analysers.items()}
        first = next(iter(runs.values()))
        typed = first if group[0].unspaced else [analysis.lower(part.text) for part in group]
        own = [
            self._query_term({language: run[at : at + 1] for language, run in runs.items()}, text)
            for at, text in enumerate(typed)
        ]
        others = {language: each.respellings(group) for language, each in analysers.items()}
        for at in range(max(map(len, others.values()))):
            run = {language: each[at] for language, each in others.items() if at < len(each)}
            self._add_stand_in(run, own, RESPELLING_WEIGHT)
        if sign := analysis.sign_of(word, group):
            self._add_stand_in({language: [sign] for language in analysers}, own, 1)
        return own

    def _add_prefix(self, group: list[Part]) -> list[QueryTerm]:
        *before, last = group
        own = self._add_group("", before) if before else []
        words = [*filter(str.isalnum, self.lexicon.expansions(last.text)), last.text]
        terms = {
            language: sorted(set(map(analyser.term, words)))
            for language, analyser in self.lexicon.analysers.items()
        }
        return [*own, self._query_term(terms, analysis.lower(last.text) + "*")]

    def _add_stand_in(
        self, run: dict[str, list[str]], originals: list[QueryTerm], share: float
    ) -> None:
        """Add terms that weigh a share of what the originals do, however rare they are."""
        parts = [
            self._query_term({language: terms[at : at + 1] for language, terms in run.items()})
            for at in range(max(map(len, run.values())))
        ]
        self._stand_ins.append((parts, originals, share))

    def _add_joined_neighbours(self, wanted: list[Words]) -> None:
        """Add each pair of neighbours as one word: `named tuple` may be `namedtuple`."""
        typed = [words for words in wanted if not words.stands_for][:MOST_QUERY_TERMS]
        for left, right in zip(typed, typed[1:], strict=False):
            pair = self._of_words[left] + self._of_words[right]
            if len(pair) == 2 and not any(each.stop for each in pair) and not right.prefix:
                joined = pair[0].typed + pair[1].typed
                analysers = self.lexicon.analysers.items()
                run = {language: [analyser.term(joined)] for language, analyser in analysers}
                self._add_stand_in(run, pair, JOINED_WEIGHT)

    def _names(self) -> list[Name]:
        telling = [each for each in self.typed if not each.stop][:MOST_QUERY_TERMS]
        total = sum(each.weight for each in set(telling)) or 1
        names = [self._name(self.typed, 1)]
        for length in range(1, min(len(telling), MOST_TERMS, 4)):
            for start in range(len(telling) - length + 1):
                run = telling[start : start + length]
                names.append(self._name(run, sum(each.weight for each in set(run)) / total))
        groups = [[pair for pair in name.keys.items() if pair[1]] for name in names]
        for name, lists in zip(names, self.lexicon.index.postings(groups, ["name"]), strict=True):
            name.postings = lists.get("name")
        return names[:1] + [name for name in names[1:] if name.postings]

    def _name(self, run: list[QueryTerm], weight: float) -> Name:
        keys = {}
        for language in self.lexicon.analysers:
            terms = [term for query_term in run for term in query_term.terms.get(language, ())]
            keys[language] = name_key(terms, self.lexicon.stop_terms(language))
        return Name(keys, weight)


def _as_stream(run: list[QueryTerm], language: str) -> str:
    return f" {' '.join([term for each in run for term in each.terms.get(language, ())])} "
