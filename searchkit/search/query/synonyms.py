"""Adds the operator's synonyms to a query."""

from __future__ import annotations

from searchkit.search.query.lexicon import Lexicon
from searchkit.search.query.stand_ins import stand_in, with_stand_ins
from searchkit.search.query.tree import Clause, Words

WEIGHT = 0.7


class Synonyms:
    def __init__(self, lexicon: Lexicon) -> None:
        self._terms_in = next(iter(lexicon.analysers.values())).terms_in
        self._others: dict[tuple[str, ...], list[str]] = {}
        for group in lexicon.config.synonyms:
            for name in group:
                others = [other for other in group if other != name]
                self._others.setdefault(tuple(self._terms_in(name)), []).extend(others)

    def expand(self, clause: Clause) -> Clause:
        return with_stand_ins(clause, self._of) if self._others else clause

    def _of(self, run: list[Words]) -> list[Words]:
        others = self._others.get(tuple(self._terms_in(" ".join(words.text for words in run))), ())
        return [stand_in(other, run, WEIGHT) for other in others]
