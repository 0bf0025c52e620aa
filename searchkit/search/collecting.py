"""Picks the matches to show, in the order that is wanted, and counts the values of their fields."""

from __future__ import annotations

import sys
from collections.abc import Callable, Iterator
from itertools import chain, islice

from searchkit.errors import QueryError
from searchkit.index.conditions import AllOf, Among, AnyOf, Keyword, Matches
from searchkit.index.view import IndexView
from searchkit.search.results import FacetValue
from searchkit.text import fields
from searchkit.text.file_types import short_name

# Yields any part of the matches, the first to show first.
Order = Callable[[Matches], Iterator[int]]
AT_ONCE = 16
MOST_VALUES = 1_000
BUILT_IN = ("site", "lang", "filetype")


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


def best_of_each_site(
    index: IndexView, matches: Matches, pinned: list[int], order: Order, wanted: slice
) -> Collected:
    sizes = index.counts(with_pins(index, matches, pinned), "host")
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
    collected = Collected(list(best.values())[wanted], len(sizes), sum(sizes.values()))
    collected.more_from_site = {document: sizes.get(host, 1) - 1 for host, document in best.items()}
    return collected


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
    values, seen = labels(index, matches, name), set[int]()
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


def facet(index: IndexView, matches: Matches, name: str) -> list[FacetValue]:
    """Return the values, the commonest first."""
    counts = (_built_in if name in BUILT_IN else labels)(index, matches, name)
    is_number = name not in BUILT_IN and index.page_fields().get(name)
    found = sorted(counts.items(), key=lambda pair: (-pair[1], pair[0]))[:MOST_VALUES]
    return [FacetValue(_number(value) if is_number else value, count) for value, count in found]


def _number(value: str) -> str | float:
    number = fields.plain_number(value)
    return value if number is None else number


def _built_in(index: IndexView, matches: Matches, name: str) -> dict[str, int]:
    counts: dict[str, int] = {}
    for value, count in index.counts(matches, "host" if name == "site" else name).items():
        if name == "filetype":  # its other values are more names for the same
            value = short_name(value) * ("/" in value)
        counts |= {value: counts.get(value, 0) + count} if value else {}
    return counts


def labels(index: IndexView, matches: Matches, name: str) -> dict[str, int]:
    """Return the counts of a field's values. Spellings of one count under the commonest."""
    start, counts, spellings = f"{name}=", dict[str, int](), dict[str, str]()
    found = index.counts(matches, "label", start) if fields.is_name(name) else {}
    for label, count in sorted(found.items(), key=lambda pair: (-pair[1], pair[0])):
        value = spellings.setdefault(fields.value_key("", label), label.removeprefix(start))
        counts[value] = counts.get(value, 0) + count
    return counts
