"""Adds stand-ins to a query: other words that match where the typed ones do not."""

from __future__ import annotations

from searchkit.search.query.tree import Clause, Node, Words

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterator

    Finder = Callable[[list[Words]], list[Words]]

LONGEST_RUN = 6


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
