"""Adds stand-ins to a query: synonyms and completions, which match where typed words do not."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from itertools import islice

from searchkit.search.query.lexicon import Lexicon, groups_of
from searchkit.search.query.tree import Clause, Node, Words, wanted_words
from searchkit.text import analysis, vocabulary

Finder = Callable[[list[Words]], list[Words]]

LONGEST_RUN = 6
SYNONYM_WEIGHT = 0.7
SHORTEST_FINISHED = 3
COMPLETION_WEIGHT = 0.5
SHORTEST_CODE, MOST_CODES = 2, 40
MOST_NAMES = 8  # of synonyms, for one slip or unfinished word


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
        self.lexicon = lexicon
        self._terms_in = next(iter(lexicon.analysers.values())).terms_in
        self._others: dict[tuple[str, ...], list[str]] = {}
        self._terms_of: dict[str, tuple[str, ...]] = {}  # by each name, folded
        for group in (*lexicon.config.synonyms, *lexicon.index.overlay.synonyms(), *tried):
            for name in group:
                terms = self._terms_of[analysis.fold(name)] = tuple(self._terms_in(name))
                self._others.setdefault(terms, []).extend(other for other in group if other != name)

    def expand(self, clause: Clause, unfinished: Words | None = None) -> Clause:
        """A run that ends in the `unfinished` word also calls up the names that start with it."""

        def others_of(run: list[Words]) -> list[Words]:
            text = " ".join(words.text for words in run)
            others = self._others.get(tuple(self._terms_in(text)), [])
            if others or run[-1] is not unfinished or len(text) < SHORTEST_FINISHED:
                return [stand_in(other, run, SYNONYM_WEIGHT) for other in others]
            start = analysis.fold(text)
            names = self._offered(name for name in self._terms_of if name.startswith(start))
            others = [other for name in names for other in self._others[self._terms_of[name]]]
            weight = SYNONYM_WEIGHT * COMPLETION_WEIGHT
            return [stand_in(other, run, weight) for other in dict.fromkeys(others)]

        return with_stand_ins(clause, others_of) if self._others else clause

    def words_like(self, is_like: Callable[[str], bool]) -> set[str]:
        """Return such words of the names. The site may lack them, and yet they find pages."""
        names = self._offered(name for name in self._terms_of if any(map(is_like, name.split())))
        return {word for name in names for word in name.split() if is_like(word)}

    def _offered(self, names: Iterable[str]) -> list[str]:
        """Return those that find a page. One that only a closed page has is not given away."""
        lexicon = self.lexicon

        def is_held(name: str) -> bool:
            return lexicon.is_held(Words(name, phrase=True))

        def is_closed(name: str) -> bool:
            return any(not is_held(word) for word in lexicon.unchecked_terms(name.split()))

        return [
            name
            for name in islice(names, MOST_NAMES)
            if any(map(is_held, self._others[self._terms_of[name]])) and not is_closed(name)
        ]


def last_word_of(clause: Clause, text: str) -> Words | None:
    """Return the plain word that a query ends with, which its visitor may be typing still."""
    last = next(reversed(wanted_words(clause)), None)
    return last if last and not (last.phrase or last.prefix) and text.endswith(last.text) else None


def with_open_end(lexicon: Lexicon, clause: Clause, last: Words) -> Clause:
    """A word of the site's stays first, and its completions stand in for it."""
    groups = groups_of(last.text)
    if not groups or (part := groups[-1][-1]).unspaced:
        return clause
    completions = lexicon.expansions(part.text) if last.text[-1].isalnum() else []
    if not completions or not (
        last.text.isalnum() or lexicon.is_held(Words(last.text, last.fields, prefix=True))
    ):
        code = analysis.joined(last.text)
        if codes := _codes_starting(lexicon, code):
            return _with_completions(clause, last, code, codes, 1)
    if not completions:
        return clause
    is_finished = len(part.text) >= SHORTEST_FINISHED and lexicon.is_held(last)
    if not is_finished or lexicon.is_stop(last):
        last.prefix = True
        return clause
    completions = [*filter(str.isalnum, completions), part.text]
    return _with_completions(clause, last, last.text, completions, COMPLETION_WEIGHT)


def _codes_starting(lexicon: Lexicon, code: str) -> list[str]:
    """The site may write a product's code with other signs than the visitor, or with none."""
    if len(code) < SHORTEST_CODE or not code.isascii():
        return []
    found = lexicon.index.words_starting(vocabulary.CODE + code, MOST_CODES)
    codes = [entry.removeprefix(vocabulary.CODE) for entry in found]
    return [*codes, code] if codes else []


def _with_completions(
    clause: Clause, last: Words, start: str, completions: list[str], weight: float
) -> Clause:
    other = stand_in(start, [last], weight)
    other.phrase, other.prefix, other.any_of = False, True, completions
    return with_stand_ins(clause, lambda run: [other] if run == [last] else [])
