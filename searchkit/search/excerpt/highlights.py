"""Finds the words to highlight in a piece of text."""

from __future__ import annotations

from operator import itemgetter

from searchkit.core.excerpts import Marker
from searchkit.lazy import TYPE_CHECKING
from searchkit.search.query.terms import QueryTerm, QueryTerms
from searchkit.text import analysis
from searchkit.text.analysis import Part

Highlight = tuple[int, int, QueryTerm]


if TYPE_CHECKING:
    _Marker = Marker[QueryTerm]
else:
    _Marker = Marker


class Highlighter(_Marker):
    """Says what to mark in a word that holds a term of the query. The core finds those words."""

    def __init__(self, query_terms: QueryTerms, language: str) -> None:
        self.analyser = query_terms.lexicon.analysers[language]
        only_stop_words = all(term.stop for term in query_terms.all)
        wanted = {
            term: query_term
            for query_term in reversed(query_terms.all)
            if only_stop_words or query_term.in_phrase or not query_term.stop
            for term in query_term.terms.get(language, ())
        }
        self._unspaced = sorted(query_terms.unspaced.items(), key=lambda pair: -len(pair[0]))
        self._runs = [run for run in query_terms.runs if len(run) > 1]
        alone = query_terms.loose.union(*(run for run in query_terms.runs if len(run) == 1))
        self._bound = set[QueryTerm]().union(*self._runs) - alone - {*query_terms.unspaced.values()}
        super().__init__(wanted, self.analyser.analysed, bool(self._bound), only_stop_words)

    def without_strays(self, text: str, found: list[Highlight]) -> list[Highlight]:
        """Drop the words of a phrase where they stand apart."""
        kept = {at for at, match in enumerate(found) if match[2] not in self._bound}
        for run in self._runs:
            for at in range(len(found) - len(run) + 1):
                here = found[at : at + len(run)]
                pairs = zip(here, run, strict=True)
                if all(marked[2] is wanted or not marked[2].typed for marked, wanted in pairs):
                    gaps = "".join(text[a[1] : b[0]] for a, b in zip(here, here[1:], strict=False))
                    is_whole = not any(map(str.isalnum, gaps.replace("'s", "").replace("’s", "")))
                    kept.update(range(at, at + len(run)) if is_whole else ())
        return [found[at] for at in sorted(kept)]

    def in_word(self, word: str) -> list[Highlight]:
        analyser = self.analyser
        highlights: list[Highlight] = []
        groups = analysis.compounds(word)
        for group in groups:
            others = [run[0] for run in analyser.respellings(group) if len(run) == 1]
            whole = next(filter(None, map(self.wanted.get, others)), None)
            if whole:
                highlights.append((group[0].start, group[-1].end, whole))
            else:
                highlights += [highlight for part in group for highlight in self._in_part(part)]
        for (part,) in analysis.emoji_in(word):
            highlights += self._in_part(part)
        if groups and not highlights:
            whole = self.wanted.get(analyser.term(analysis.joined(word)))
            return [(groups[0][0].start, groups[-1][-1].end, whole)] if whole else []
        return sorted(highlights, key=itemgetter(0))

    def _in_part(self, part: Part) -> list[Highlight]:
        if part.unspaced:
            return self._in_unspaced(part)
        return self._in_spaced(part.text, part.start, part.end)

    def _in_spaced(self, text: str, start: int, end: int) -> list[Highlight]:
        if query_term := self.wanted.get(self.analyser.term(text)):
            return [(start, end, query_term)]
        highlights, at = [], 0
        for hump in analysis.humps(text):
            at = text.index(hump, at) + len(hump)
            if query_term := self.wanted.get(self.analyser.term(hump)):
                highlights.append((start + at - len(hump), start + at, query_term))
        shorter = map(self.wanted.get, self.analyser.held_by(text))
        return highlights or [(start, end, term) for term in shorter if term][:1]

    def _in_unspaced(self, part: Part) -> list[Highlight]:
        folded = analysis.fold(part.text)
        text = folded if len(folded) == len(part.text) else part.text
        highlights: list[Highlight] = []
        at = 0
        while at < len(text):
            word, query_term = next(
                (pair for pair in self._unspaced if text.startswith(pair[0], at)), ("", None)
            )
            if query_term:
                highlights.append((part.start + at, part.start + at + len(word), query_term))
            at += len(word) or 1
        return highlights
