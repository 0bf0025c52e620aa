"""Picks the matches to show, in the order that is wanted."""

from __future__ import annotations

import sys
from collections.abc import Callable, Iterator
from itertools import chain, islice

from searchkit.errors import QueryError
from searchkit.index.conditions import AllOf, Among, AnyOf, Keyword, Matches
from searchkit.index.view import IndexView
from searchkit.search.facets import ResultCounter
from searchkit.text import fields

# Yields any part of the matches, the first to show first.
Order = Callable[[Matches], Iterator[int]]
AT_ONCE = 16


def with_pins(index: IndexView, matches: Matches, pinned: list[int]) -> Matches:
    return index.select(AnyOf([matches, Among(pinned)])) if pinned else matches


def pins_first(pinned: list[int], ranked: Iterator[int]) -> Iterator[int]:
    return chain(pinned, (document for document in ranked if document not in pinned))


def page_of(matches: Matches, pinned: list[int], order: Order, wanted: slice) -> list[int]:
    ranked = pins_first(pinned, order(matches))
    return list(islice(ranked, wanted.start, min(wanted.stop, sys.maxsize)))


def best_of_each_site(
    counter: ResultCounter, matches: Matches, pinned: list[int], order: Order, wanted: slice
) -> dict[int, int]:
    """Return each site's best document, with the number of its other results."""
    index = counter.index
    sizes = counter.by_value(with_pins(index, matches, pinned), "host")
    best: dict[str, int] = {}
    ranked, is_fresh = pins_first(pinned, order(matches)), False
    while len(best) < min(wanted.stop, len(sizes)):
        documents = list(islice(ranked, AT_ONCE + len(pinned) if best else 1))
        hosts = {document.id: document.host for document in index.documents(documents)}
        known = len(best)
        for document in filter(hosts.__contains__, documents):
            best.setdefault(hosts[document], document)
        if len(best) > known:
            is_fresh = False
        elif is_fresh:  # in a cluster, the other sites' pages may have gone meanwhile
            break
        else:  # one large site must not be read to its end
            ranked, is_fresh = order(index.select(AllOf([matches], [Keyword("host", best)]))), True
    return {document: sizes.get(host, 1) - 1 for host, document in list(best.items())[wanted]}


def order_by(index: IndexView, sort: str) -> Order:
    name, _, direction = sort.lower().partition(":")
    known = {"date": True} | (index.page_fields() if name != "date" else {})
    if name not in known or direction not in ("", "asc", "desc"):
        names = ", ".join(["rate", "date", *list(index.page_fields())[:10]])
        raise QueryError(
            f"The results cannot be sorted by “{sort[:40]}”",
            f"give one of {names}, and add :desc or :asc if you like.",
            code="bad_option",
        )
    descending = direction == "desc" or (name == "date" and not direction)
    if not known[name]:
        return lambda matches: _by_text(index, matches, name, descending)
    field = "modified" if name == "date" else fields.number_key(name)
    return lambda matches: index.ordered(matches, field, descending)


def _by_text(index: IndexView, matches: Matches, name: str, descending: bool) -> Iterator[int]:
    values, seen = ResultCounter(index).labels(matches, name), set[int]()
    numbers = {value: fields.plain_number(value) for value in values}
    keys = [
        (numbers[value] is None, numbers[value] or 0, fields.value_key(name, value))
        for value in values
    ]
    for *_, key in sorted(keys, reverse=descending):
        of_field = [
            number
            for number in index.select(AllOf([matches, Keyword("value", [key])]))
            if number not in seen
        ]
        seen.update(of_field)
        yield from of_field
    yield from (match for match in matches if match not in seen)
