"""Turns a query's words into the terms of this index, in each language that it holds."""

from __future__ import annotations

from searchkit.config.searchd import SearchConfig
from searchkit.index.view import IndexView
from searchkit.search.query.tree import Words
from searchkit.text import analysis
from searchkit.text.analysis import Analyser, Part
from searchkit.text.languages import stemmer_language, stop_words

TYPE_CHECKING = False
if TYPE_CHECKING:
    Runs = dict[str, list[list[str]]]  # by language

# Stop words are taken from the languages with this share of the pages: `die` is English too.
STOP_LANGUAGE_SHARE = 0.2
MOST_EXPANSIONS = 40
MOST_PREFIXED = 5_000
ENDING = 12  # no stemmer cuts off so many letters


class Lexicon:
    """The analysers and stop words for an index."""

    def __init__(
        self, index: IndexView, config: SearchConfig, analysers: dict[str, Analyser] | None = None
    ) -> None:
        self.index = index
        self.config = config
        counts: dict[str, int] = index.summary["languages"]
        languages = dict.fromkeys(map(stemmer_language, counts or [""]))
        self.analysers = analysers or {language: Analyser(language) for language in languages}
        by_code = index.languages()
        by_code["en"] = by_code.get("en", 0) + by_code.pop("", 0)
        least = min(STOP_LANGUAGE_SHARE * index.count, max(by_code.values()))
        main = [code for code, count in by_code.items() if count and count >= least]
        words = [word for language in ("", *main) for word in config.stop_words.get(language, ())]
        if config.built_in_stop_words:
            words += [word for language in main for word in stop_words(language)]
        self.stop_words = frozenset(map(analysis.lower, words))
        self._stop_terms: dict[str, frozenset[str]] = {}
        self._expansions: dict[str, list[str]] = {}

    def close(self) -> None:
        for analyser in self.analysers.values():
            analyser.close()

    def forget_prefixes(self) -> None:
        self._expansions.clear()

    def stop_terms(self, language: str) -> frozenset[str]:
        """Return the stop words, as terms, that names were indexed without."""
        if language not in self._stop_terms:
            self._stop_terms[language] = frozenset(
                map(self.analysers[language].term, stop_words(language))
            )
        return self._stop_terms[language]

    def is_stop(self, words: Words) -> bool:
        plain = not (words.phrase or words.prefix or words.fields)
        return plain and analysis.lower(words.text.strip(".,;:!?")) in self.stop_words

    def runs(self, words: Words, loose: bool) -> Runs:
        """Return, by language, the runs of terms of which any one matches the words.

        `loose` is for an optional word: `os.path` then asks for `os` or `path`.
        """
        groups = groups_of(words.text)
        if words.prefix and groups:
            return {language: self._prefix_runs(groups, language) for language in self.analysers}
        if loose and not words.phrase:
            telling = [group for group in groups if len(group) > 1 or len(group[0].text) > 1]
            groups = telling or groups
        return {
            language: _runs(analyser, groups, words.phrase, loose)
            for language, analyser in self.analysers.items()
        }

    def _prefix_runs(self, groups: list[list[Part]], language: str) -> list[list[str]]:
        analyser = self.analysers[language]
        *before, last = [part for group in groups for part in group]
        start = [term for part in before for term in analyser.terms([part])]
        if last.unspaced:
            return [start + analyser.terms([last])]
        fixed = analysis.fold(last.text)
        # A stem can be shorter than the prefix: `connecti*` has to find `connect`.
        words = self._words_from(fixed) if len(fixed) > 1 else [fixed]
        stems = map(analyser.term, (word for word in words if len(word) - len(fixed) < ENDING))
        others = sorted({stem for stem in stems if not stem.startswith(fixed)})
        return [[*start, term] for term in (fixed + "*", *others[: 10 * MOST_EXPANSIONS])]

    def expansions(self, fixed: str) -> list[str]:
        """Return the site's commonest words that start with `fixed`."""
        return self._words_from(analysis.fold(fixed))[:MOST_EXPANSIONS]

    def _words_from(self, prefix: str) -> list[str]:
        if prefix not in self._expansions:
            words = self.index.unchecked_words_starting(prefix, MOST_PREFIXED)
            self._expansions[prefix] = (
                self._harmless(prefix, words) if self.index.hides_any else words
            )
        return self._expansions[prefix]

    def _harmless(self, prefix: str, words: list[str]) -> list[str]:
        """Drop the words of hidden pages whose stems would find more than the prefix does."""
        analysers = self.analysers.values() if len(prefix) > 2 else ()
        wider = [w for w in words if not all(each.term(w).startswith(prefix) for each in analysers)]
        hidden = set(wider).difference(self.index.held("words", wider[: 10 * MOST_EXPANSIONS]))
        return [word for word in words if word not in hidden]


def groups_of(text: str) -> list[list[Part]]:
    return [group for word in text.split() for group in analysis.compounds(word)]


def _runs(
    analyser: Analyser, groups: list[list[Part]], phrase: bool, loose: bool
) -> list[list[str]]:
    if loose and not phrase:
        runs = []
        for group in groups:
            terms = analyser.terms(group)
            runs += [[term] for term in terms] if group[0].unspaced else [terms]
            runs += analyser.respellings(group)
    else:
        runs = [[term for group in groups for term in analyser.terms(group)]]
        if len(groups) == 1:
            runs += analyser.respellings(groups[0])
    return [run for run in runs if run]
