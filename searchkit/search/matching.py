"""Turns a parsed query into the condition that a document must meet."""

from __future__ import annotations

from searchkit.index import schema
from searchkit.index.conditions import AllOf, AnyOf, Condition, Holding
from searchkit.search import filters
from searchkit.search.query.lexicon import Lexicon
from searchkit.search.query.tree import Clause, Filter, Node, Words, wanted_words


class Matcher:
    def __init__(self, lexicon: Lexicon, fields: tuple[str, ...] = schema.DEFAULT) -> None:
        self.lexicon = lexicon
        self.fields = fields

    def condition(self, node: Node, optional: bool = False, against: bool = False) -> Condition:
        """`optional` lets a word match by any of its parts. `against` is true under a negation."""
        if isinstance(node, Words):
            return self._holding(node, optional and not against, against)
        if isinstance(node, Filter):
            return filters.passing(self.lexicon.index, node)
        return self._clause(node, against)

    def _clause(self, clause: Clause, against: bool) -> Condition:
        needed = [self.condition(node, False, against) for node in clause.required]
        if clause.optional and not any(map(wanted_words, clause.required)):
            telling = self._telling(clause.optional)
            needed.append(AnyOf(self.condition(node, True, against) for node in telling))
        forbidden = [self.condition(node, False, not against) for node in clause.forbidden]
        return AllOf(needed, forbidden) if needed or forbidden else AnyOf()

    def _telling(self, nodes: list[Node]) -> list[Node]:
        """Return the optional nodes without stop words, unless those are all there is."""
        telling = [n for n in nodes if not (isinstance(n, Words) and self.lexicon.is_stop(n))]
        return telling or nodes

    def _holding(self, words: Words, loose: bool, against: bool) -> Condition:
        runs = self.lexicon.runs(words, loose and not words.fields)
        own = Holding(runs, words.fields or self.fields)
        # The text of links to a page finds it by a plain word, and never excludes it.
        if words.fields or words.prefix or words.phrase or against or self.fields != schema.DEFAULT:
            return own
        terms = [(key, run[0]) for key, each in runs.items() for run in each if len(run) == 1]
        return AnyOf([own, self.lexicon.index.linked(terms)])
