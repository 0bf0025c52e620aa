"""Collects a search's matches: those to show, with the pinned ones first."""

from __future__ import annotations

import sys
from collections.abc import Callable, Iterator
from itertools import chain, islice

from searchkit.index.conditions import AllOf, Among, AnyOf, Keyword, Matches
from searchkit.index.view import IndexView
from searchkit.search.facets import ResultCounter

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
