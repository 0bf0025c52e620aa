"""Collects one page of results."""

from __future__ import annotations

import sys
from collections.abc import Callable, Iterator
from itertools import chain, islice

from searchkit.index.conditions import Among, AnyOf, Matches
from searchkit.index.view import IndexView

# Yields any part of the matches, the first to show first.
Order = Callable[[Matches], Iterator[int]]


class Collected:
    def __init__(self, shown: list[int], total: int, matches: int) -> None:
        self.shown = shown
        self.total = total  # what can be paged through
        self.matches = matches
        self.more_from_site: dict[int, int] = {}


def with_pins(index: IndexView, matches: Matches, pinned: list[int]) -> Matches:
    return index.select(AnyOf([matches, Among(pinned)])) if pinned else matches


def pins_first(pinned: list[int], ranked: Iterator[int]) -> Iterator[int]:
    return chain(pinned, (document for document in ranked if document not in pinned))


def page_of(
    index: IndexView, matches: Matches, pinned: list[int], order: Order, wanted: slice
) -> Collected:
    total = len(with_pins(index, matches, pinned))
    if wanted.start >= total:
        return Collected([], total, total)
    ranked = pins_first(pinned, order(matches))
    return Collected(
        list(islice(ranked, wanted.start, min(wanted.stop, sys.maxsize))), total, total
    )
