"""Turns a query's words into the terms of this index, in each language that it holds."""

from __future__ import annotations

import re
from collections.abc import Callable, Collection, Iterator

from searchkit.config.searchd import SearchConfig
from searchkit.index import schema
from searchkit.index.conditions import Holding, Matches
from searchkit.index.view import IndexView
from searchkit.search.query.tree import Words
from searchkit.text import analysis
from searchkit.text.analysis import Analyser, Part
from searchkit.text.languages import FILLER, stop_words
from searchkit.text.vocabulary import written_key

Runs = dict[str, list[list[str]]]  # by language

# Stop words are taken from the languages with this share of the pages: `die` is English too.
STOP_LANGUAGE_SHARE = 0.2
MOST_EXPANSIONS = 40
MOST_OF_A_LETTER = 24  # which tells little, and whose words are the commonest of all
MOST_PREFIXED = 5_000
# Short prefixes come often, and have thousands of words to stem.
LONGEST_REMEMBERED, MOST_REMEMBERED = 3, 20_000
ENDING = 12  # no stemmer cuts off so many letters

LONGEST_DIVIDED = 80  # each letter may cost a look-up
_KATAKANA, _HIRAGANA = "[\u30a1-\u30ff]", "[\u3041-\u309f]"
_PARTICLE = "(?<=.)(?:에서|으로|에게|부터|까지|[은는이가을를의에와과도로])$"


class Lexicon:
    """The analysers and stop words for an index."""

    def __init__(self, index: IndexView, config: SearchConfig) -> None:
        self.index = index
        self.config = config
        self.analysers = index.analysers
        by_code = index.languages()
        by_code["en"] = by_code.get("en", 0) + by_code.pop("", 0)
        least = min(STOP_LANGUAGE_SHARE * index.count, max(by_code.values()))
        main = [code for code, count in by_code.items() if count and count >= least]
        words = [word for language in ("", *main) for word in config.stop_words.get(language, ())]
        if config.built_in_stop_words:
            words += [word for language in main for word in stop_words(language)]
        self.stop_words = frozenset(map(analysis.lower, words))
        self._stop_terms: dict[str, frozenset[str]] = {}
        self.filler = frozenset(
            map(analysis.lower, FILLER.split() if config.built_in_stop_words else [])
        )
        self._known_stems: dict[tuple[str, str], list[str]] = {}
        # These two last for one search.
        self._expansions: dict[str, list[str]] = {}
        self._divided: dict[str, list[str]] = {}

    def end_search(self) -> None:
        self._expansions.clear()
        self._divided.clear()
        self.index.end_search()

    def holding(self, words: Words) -> Matches:
        """Return the pages that are not hidden and hold the words, whole."""
        return self.index.select(Holding(self.runs(words, False), words.fields or schema.DEFAULT))

    def is_held(self, words: Words) -> bool:
        return bool(self.holding(words))

    def has_phrase(self, text: str) -> bool:
        return self.is_held(Words(text, phrase=True))

    def unchecked_terms(self, words: Collection[str]) -> set[str]:
        """Return the words that some page holds in some form. It may be a hidden one."""
        groups = [
            [(key, analyser.term(w)) for key, analyser in self.analysers.items()] for w in words
        ]
        lists = self.index.postings(groups, ["text"]) if words else ()
        return {word for word, postings in zip(words, lists, strict=True) if postings}

    def as_written(self, folded: str) -> str:
        """Return words with the accents that the site most often gives them."""
        return " ".join(map(self._as_written, folded.split(" ")))

    def _as_written(self, folded: str) -> str:
        key = written_key(folded)
        for entry, count in self.index.words_starting(key, 1).items():
            if 2 * count >= self.index.word_counts([folded]).get(folded, 0):
                return entry.removeprefix(key)
        return folded

    def words_in(self, unspaced: str) -> list[str]:
        """Return the words of a run in a script without spaces."""
        if (run := analysis.fold(unspaced)) not in self._divided:
            self._divided[run] = _unspaced_words(run, self.has_phrase)
        return self._divided[run]

    def terms_of(self, words: Collection[str]) -> dict[str, list[str]]:
        return {
            key: sorted(set(map(analyser.term, words))) for key, analyser in self.analysers.items()
        }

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
        if words.any_of and not words.prefix:
            return {key: [[t] for t in terms] for key, terms in self.terms_of(words.any_of).items()}
        groups = groups_of(words.text)
        if words.prefix and groups:
            return {language: self._prefix_runs(groups, language) for language in self.analysers}
        alternatives = self._parts(groups) if loose and not words.phrase else [groups]
        return {
            language: [run for alternative in alternatives for run in _runs(analyser, alternative)]
            for language, analyser in self.analysers.items()
        }

    def _parts(self, groups: list[list[Part]]) -> list[list[list[Part]]]:
        """Return what may match alone of an optional word. A number or initials match whole."""
        distinctive = [group for group in groups if len(group) > 1 or len(group[0].text) > 1]
        if not distinctive or all(part.text.isdigit() for group in groups for part in group):
            return [groups]
        parts = []
        for group in distinctive:
            words = self.words_in(group[0].text) if group[0].unspaced else []
            parts += list(map(groups_of, words)) or [[group]]
        return parts

    def _prefix_runs(self, groups: list[list[Part]], language: str) -> list[list[str]]:
        analyser = self.analysers[language]
        *before, last = [part for group in groups for part in group]
        start = [term for part in before for term in analyser.terms([part])]
        if last.unspaced:
            return [start + analyser.terms([last])]
        fixed = analysis.fold(last.text)
        return [[*start, term] for term in (fixed + "*", *self._stems_without(fixed, language))]

    def _stems_without(self, prefix: str, language: str) -> list[str]:
        """A stem can be shorter than the prefix: `connecti*` has to find `connect`."""
        if (found := self._known_stems.get((prefix, language))) is None:
            words = self._words_from(prefix) if len(prefix) > 1 else [prefix]
            words = [word for word in words if len(word) < len(prefix) + ENDING]
            stems = set(map(self.analysers[language].term, words))
            found = sorted([stem for stem in stems if not stem.startswith(prefix)])
            del found[10 * MOST_EXPANSIONS :]
            if len(prefix) <= LONGEST_REMEMBERED and len(self._known_stems) < MOST_REMEMBERED:
                self._known_stems[prefix, language] = found
        return found

    def expansions(self, fixed: str) -> list[str]:
        """Return the site's commonest words that start with `fixed`."""
        return self._words_from(analysis.fold(fixed))[:MOST_EXPANSIONS]

    def _words_from(self, prefix: str) -> list[str]:
        if prefix not in self._expansions:
            most = MOST_PREFIXED if len(prefix) > 1 else MOST_OF_A_LETTER
            words = self.index.unchecked_words_starting(prefix, most)
            self._expansions[prefix] = (
                self._harmless(prefix, words) if self.index.hides_any else words
            )
        return self._expansions[prefix]

    def _harmless(self, prefix: str, words: list[str]) -> list[str]:
        """Drop the words of hidden pages whose stems would find more than the prefix does."""
        analysers = self.analysers.values() if len(prefix) > 2 else ()
        wider = [
            w
            for w in words
            if not all(analyser.term(w).startswith(prefix) for analyser in analysers)
        ]
        hidden = set(wider).difference(self.index.held("words", wider[: 10 * MOST_EXPANSIONS]))
        return [word for word in words if word not in hidden]


def groups_of(text: str) -> list[list[Part]]:
    groups = [group for word in text.split() for group in analysis.compounds(word)]
    return groups or analysis.emoji_in(text)[:1]


def _runs(analyser: Analyser, groups: list[list[Part]]) -> list[list[str]]:
    runs = [[term for group in groups for term in analyser.terms(group)]]
    if len(groups) == 1:
        runs += analyser.respellings(groups[0])
    return [run for run in runs if run]


def _unspaced_words(run: str, is_held: Callable[[str], bool]) -> list[str]:
    """Divide a folded run into words, by what the site holds. A page with any of them matches."""
    if len(run) > LONGEST_DIVIDED:
        return [run[at : at + 3] for at in range(0, len(run) - 2, 2)]
    if len(run) < 3:
        return [run]
    if "가" <= run[0] <= "힣":
        bare = re.sub(_PARTICLE, "", run)
        words = _divided(run, is_held)
        return [bare, *words] if len(bare) > 1 and bare != run else words
    # In Japanese a word ends where the script changes, and hiragana are mostly grammar.
    pieces = re.findall(f"{_KATAKANA}+|{_HIRAGANA}+|[^\u3041-\u30ff]+", run)
    distinctive = [piece for piece in pieces if not re.match(_HIRAGANA, piece)]
    longer = [piece for piece in distinctive if len(piece) > 1]
    if longer or is_held(run):
        distinctive = longer
    return [word for piece in distinctive or [run] for word in _divided(piece, is_held)]


def _divided(piece: str, is_held: Callable[[str], bool]) -> list[str]:
    # These letters are sounds, of which a word has more than of ideographs.
    is_phonetic = not ("\u3400" <= piece[0] <= "\ud7a3")
    shortest = 3 if is_phonetic else 2
    if len(piece) < 2 * shortest or (len(piece) <= 4 * shortest - 3 and is_held(piece)):
        return [piece]
    words = list(_longest_held(piece, shortest, 5 * shortest - 6, is_held))
    if re.match(_KATAKANA, piece) and ("".join(words) != piece or is_held(piece)):
        return [piece]
    return words or [piece]


def _longest_held(
    text: str, shortest: int, longest: int, is_held: Callable[[str], bool]
) -> Iterator[str]:
    start = 0
    while start + shortest <= len(text):
        end = start + shortest - 1
        while end < min(len(text), start + longest) and is_held(text[start : end + 1]):
            end += 1
        if end - start >= shortest:
            yield text[start:end]
        start = end if end - start >= shortest else start + 1
