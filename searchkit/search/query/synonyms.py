"""Adds the operator's synonyms to a query."""

from __future__ import annotations

from searchkit.search.query.lexicon import Lexicon
from searchkit.search.query.tree import Clause, Node, Words

LONGEST_SYNONYM = 6


class Synonyms:
    def __init__(self, lexicon: Lexicon) -> None:
        self._stream = next(iter(lexicon.analysers.values())).stream
        self._others: dict[str, list[str]] = {}
        for group in lexicon.config.synonyms:
            for name in group:
                others = [other for other in group if other != name]
                self._others.setdefault(self._stream(name), []).extend(others)

    def expand(self, clause: Clause) -> Clause:
        """Return the clause with synonyms added, except to phrases and forbidden words."""
        if not self._others:
            return clause
        required = self._expanded(clause.required, required=True)
        return Clause(required, self._expanded(clause.optional, required=False), clause.forbidden)

    def _expanded(self, nodes: list[Node], required: bool) -> list[Node]:
        expanded: list[Node] = []
        at = 0
        while at < len(nodes):
            run, others = self._longest_run(nodes[at : at + LONGEST_SYNONYM])
            node = nodes[at]
            synonyms: list[Node] = [_synonym(other, run) for other in others]
            if not synonyms:
                expanded.append(self.expand(node) if isinstance(node, Clause) else node)
            elif required:
                expanded.append(Clause(optional=[Clause(required=list(run)), *synonyms]))
            else:
                expanded += [*run, *synonyms]
            at += max(len(run), 1)
        return expanded

    def _longest_run(self, nodes: list[Node]) -> tuple[list[Words], list[str]]:
        run: list[Words] = []
        for node in nodes:
            if not isinstance(node, Words) or node.phrase or node.prefix:
                break
            run.append(node)
        while run:
            if others := self._others.get(self._stream(" ".join(words.text for words in run))):
                return run, others
            run.pop()
        return [], []


def _synonym(text: str, run: list[Words]) -> Words:
    synonym = Words(text, run[0].fields, phrase=True)
    synonym.position, synonym.stands_for = run[0].position, run
    return synonym
