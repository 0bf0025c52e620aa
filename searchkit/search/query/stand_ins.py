"""Adds stand-ins to a query: synonyms and completions, which match where typed words do not."""

from __future__ import annotations

from collections.abc import Callable, Iterator

from searchkit.search.query.lexicon import Lexicon, groups_of
from searchkit.search.query.tree import Clause, Node, Words, wanted_words
from searchkit.text import analysis, vocabulary

Finder = Callable[[list[Words]], list[Words]]

LONGEST_RUN = 6
SYNONYM_WEIGHT = 0.7
SHORTEST_FINISHED = 3
COMPLETION_WEIGHT = 0.5
MOST_CODES = 20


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
        self._terms_in = next(iter(lexicon.analysers.values())).terms_in
        self._others: dict[tuple[str, ...], list[str]] = {}
        for group in (*lexicon.config.synonyms, *lexicon.index.overlay.synonyms(), *tried):
            for name in group:
                others = [other for other in group if other != name]
                self._others.setdefault(tuple(self._terms_in(name)), []).extend(others)

    def expand(self, clause: Clause) -> Clause:
        return with_stand_ins(clause, self._of) if self._others else clause

    def _of(self, run: list[Words]) -> list[Words]:
        others = self._others.get(tuple(self._terms_in(" ".join(words.text for words in run))), ())
        return [stand_in(other, run, SYNONYM_WEIGHT) for other in others]


def with_open_end(lexicon: Lexicon, clause: Clause, text: str) -> Clause:
    """A word of the site's stays first, and its completions stand in for it."""
    last = next(reversed(wanted_words(clause)), None)
    if last is None or last.phrase or last.prefix or not text.endswith(last.text):
        return clause
    part = groups_of(last.text)[-1][-1] if text[-1].isalnum() and groups_of(last.text) else None
    if analysis.is_code(code := analysis.joined(last.text)) and not (
        last.text.isalnum() or lexicon.is_held(Words(last.text, last.fields, prefix=True))
    ):
        return _with_longer_codes(lexicon, clause, last, code)
    if part is None or part.unspaced or not (completions := lexicon.expansions(part.text)):
        return clause
    is_finished = len(part.text) >= SHORTEST_FINISHED and lexicon.is_held(last)
    if not is_finished or lexicon.is_stop(last):
        last.prefix = True
        return clause

    def longer(run: list[Words]) -> list[Words]:
        other = stand_in(last.text, run, COMPLETION_WEIGHT)
        other.phrase, other.prefix = False, True
        other.any_of = [*filter(str.isalnum, completions), part.text]
        return [other] * (run == [last])

    return with_stand_ins(clause, longer)


def _with_longer_codes(lexicon: Lexicon, clause: Clause, last: Words, code: str) -> Clause:
    """The site may write a product's code with other signs than the visitor, or with none."""
    found = lexicon.index.words_starting(vocabulary.CODE + code, MOST_CODES)
    if not found or vocabulary.CODE + code in found:
        return clause
    other = stand_in(last.text, [last], 1)
    other.any_of = [entry.removeprefix(vocabulary.CODE) for entry in found]
    return with_stand_ins(clause, lambda run: [other] * (run == [last]))
