"""Counts a search's results: in all, by the values of their fields, and by their labels."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable

from searchkit.config.categories import read_categories
from searchkit.index.conditions import AllOf, Keyword, Matches
from searchkit.index.view import IndexView
from searchkit.search.results import FacetValue
from searchkit.text import fields
from searchkit.text.fields import BUILT_IN_FACETS
from searchkit.text.file_types import short_name

MOST_VALUES = 1_000
MOST_TABS, USUAL_FACETS = 12, 8
FIRST_FACETS = (fields.CATEGORY, "brand", fields.PRICE)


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
            for value, count in _commonest_first(counts)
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
        if name == "cat":
            docsets = {
                c.path: Keyword("docset", map(str, c.docsets))
                for c in read_categories(self.index.folder)
            }
            within = {
                path: self.index.select(AllOf([matches, own])) for path, own in docsets.items()
            }
            return {path: self.total(pages) for path, pages in within.items() if pages}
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


def tabs_of(index: IndexView) -> list[str]:
    """Return the site's labels, if it has a few. With many, `source` is a field like others."""
    values = index.values_of(fields.SOURCE) if fields.SOURCE in index.page_fields() else []
    by_key = {fields.value_key("", value): value for value in values}
    return [by_key[key] for key in sorted(by_key)] if 1 < len(by_key) <= MOST_TABS else []


def usual_facets(index: IndexView) -> list[str]:
    """Return the commonest fields that are worth browsing by. Labels have their tabs."""
    apart = {*index.date_fields(), fields.SOURCE if tabs_of(index) else ""}
    names = [name for name in index.page_fields() if fields.is_facet(name) and name not in apart]
    first = [name for name in FIRST_FACETS if name in names]
    return list(dict.fromkeys(first + names))[:USUAL_FACETS]


def unfolded(values: list[FacetValue], chosen: list[str]) -> list[FacetValue]:
    """Return the values of a facet, and of a tree of categories only the levels that are open.

    A level opens when it is chosen, or is the only one.
    """
    below: dict[str, list[str]] = {}
    for value in values:
        if isinstance(value.value, str) and fields.LEVEL in value.value:
            below.setdefault(_above(value.value), []).append(fields.value_key("", value.value))
    if not below:
        return values[:MOST_VALUES]
    keys = {fields.value_key("", str(value.value)) for value in values}
    opened = {"=", *(fields.value_key("", path) for one in chosen for path in fields.paths_to(one))}
    level = [key for key in keys if fields.LEVEL not in key]
    while len(level) == 1:
        opened.add(level[0])
        level = below.get(level[0], [])
    return [value for value in values if _above(str(value.value)) in opened][:MOST_VALUES]


def _above(value: str) -> str:
    return fields.value_key("", value.rpartition(fields.LEVEL)[0])


def _commonest_first(counts: dict[str, int]) -> list[tuple[str, int]]:
    return sorted(counts.items(), key=lambda pair: (-pair[1], pair[0]))


def _number(value: str) -> str | float:
    number = fields.plain_number(value)
    return value if number is None else number
