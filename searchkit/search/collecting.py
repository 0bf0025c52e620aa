"""Collects a search's matches: those to show, in the order that is wanted, and their counts."""

from __future__ import annotations

import sys
from collections import Counter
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
BUILT_IN_FACETS = ("site", "lang", "filetype")


class ResultCounter:
    """Counts results as their list does, in all and by the values of a field.

    Pages that share a value of the keyword field `folded_by`, if there is one, count once.
    """

    def __init__(self, index: IndexView, folded_by: str = "") -> None:
        self.index, self.folded_by = index, folded_by

    def total(self, matches: Matches) -> int:
        if not self.folded_by:
            return len(matches)
        sizes = self.index.counts(matches, self.folded_by)
        return len(matches) - sum(sizes.values()) + len(sizes)

    def by_value(self, matches: Matches, field: str) -> Counter[str]:
        """Return how many results a filter by each value of a keyword field would leave."""
        return self._folded(matches, field, "", self.index.counts(matches, field), str)

    def facet(self, matches: Matches, name: str) -> list[FacetValue]:
        """Return the values of a page's field, or of a built-in one, the commonest first."""
        counts = (
            self._built_in(matches, name) if name in BUILT_IN_FACETS else self.labels(matches, name)
        )
        is_number = name not in BUILT_IN_FACETS and self.index.page_fields().get(name)
        return [
            FacetValue(_number(value) if is_number else value, count)
            for value, count in _commonest_first(counts)[:MOST_VALUES]
        ]

    def labels(self, matches: Matches, name: str) -> dict[str, int]:
        """Return the counts of a field's values. Spellings of one count under the commonest."""
        if not fields.is_name(name):
            return {}
        start, by_key, spellings = f"{name}=", dict[str, str](), dict[str, str]()
        pages = self.index.counts(matches, "label", start)
        for label, _ in _commonest_first(pages):
            key = fields.value_key("", label)
            spellings[label] = by_key.setdefault(key, label.removeprefix(start))
        return self._folded(matches, "label", start, pages, lambda label: spellings.get(label, ""))

    def _built_in(self, matches: Matches, name: str) -> dict[str, int]:
        """A filter also takes a host's subdomains and a type's other names. Those are not shown."""
        counts = self.by_value(matches, name)
        if name == "site":
            return {host: counts[host] for host in self.index.counts(matches, "host") if host}
        if name == "filetype":
            return {kind: counts[kind] for kind in (short_name(v) for v in counts if "/" in v)}
        return counts

    def _folded(
        self,
        matches: Matches,
        field: str,
        start: str,
        pages: dict[str, int],
        shown_as: Callable[[str], str],
    ) -> Counter[str]:
        counts: dict[str, int] = {}
        for value, count in pages.items():
            shown = shown_as(value)
            counts[shown] = counts.get(shown, 0) + count
        if not (self.folded_by and pages):
            return Counter(counts)
        groups: dict[str, list[object]] = {}
        for value, own in self.index.groups_by_value(matches, field, start, self.folded_by).items():
            groups.setdefault(shown_as(value), []).extend(own)
        for shown, own in groups.items():
            counts[shown] = counts.get(shown, 0) - len(own) + len(set(own))
        return +Counter(counts)


def _commonest_first(counts: dict[str, int]) -> list[tuple[str, int]]:
    return sorted(counts.items(), key=lambda pair: (-pair[1], pair[0]))


def _number(value: str) -> str | float:
    number = fields.plain_number(value)
    return value if number is None else number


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
