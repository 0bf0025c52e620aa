"""The signal `form`: the words have the endings that were typed, and the query stands verbatim."""

from __future__ import annotations

from collections.abc import Iterator

from searchkit.core.excerpts import stands_in
from searchkit.search.query.terms import QueryTerm
from searchkit.search.reading import Reading
from searchkit.search.score.text_signals import Finalist, TypedQuery

LEAST_SHARE = 0.85  # of what the best passage holds, for another to be read


def measure(finalist: Finalist) -> Iterator[float]:
    """The first bound reads only the title, the second the positions, the last the passages."""
    query, name, title = finalist.query, finalist.signals["name"], finalist.document.title
    lowered = title.lower()
    in_title = stands_in(query.text.lower(), lowered, query.is_unfinished)
    yield _form(1, 1, name, in_title)

    def share(terms: list[QueryTerm]) -> float:
        return sum([term.weight for term in terms]) / query.weight

    reading = finalist.reading()
    held = [term for term in query.terms if term in reading.first or term.typed in lowered]
    has_all = all(term in reading.first for term in query.terms)
    may_be_literal = in_title or has_all or not query.has_several_words or query.is_unfinished
    yield (most := _form(share(held), may_be_literal, name, in_title))

    for text in _growing(title, reading):
        lowered = text.lower()
        as_typed = share(
            [
                term
                for term in held
                if stands_in(term.typed.rstrip("*"), lowered, query.is_unfinished)
            ]
        )
        literal = _literal(query, text, lowered) if may_be_literal else 0
        if (form := _form(as_typed, literal, name, in_title)) >= most:
            break
    yield form


def _growing(text: str, reading: Reading) -> Iterator[str]:
    """Yield a text, and then that with more and more of the document's best passages."""
    yield text
    for number in reading.best(LEAST_SHARE):
        text = "\n".join([text, *reading.passage(number).blocks])
        yield text


def _form(words: float, literal: float, name: float, in_title: bool) -> float:
    """Return the `form` signal, for words with the endings typed and for the query verbatim."""
    return 0.15 * words + literal * (0.35 + 0.4 * name) + 0.1 * in_title


def _literal(query: TypedQuery, text: str, lowered: str) -> float:
    """Return 1 if the query occurs verbatim, and less if it does so only ignoring case.

    Case is ignored only for a visitor who typed no capitals.
    """
    typed, may_go_on = query.text, query.is_unfinished
    ignores_case = typed.islower()
    if stands_in(typed, text, may_go_on):
        return 1
    return 0.7 if ignores_case and stands_in(typed, lowered, may_go_on) else 0
