"""Counts results as their list does, in all and by the values of a field."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable

from searchkit.index.conditions import Matches
from searchkit.index.view import IndexView
from searchkit.search.results import FacetValue
from searchkit.text import fields
from searchkit.text.file_types import short_name

MOST_VALUES = 1_000
BUILT_IN = ("site", "lang", "filetype")


class ResultCounter:
    """Pages that share a value of the keyword field `folded_by`, if there is one, count once."""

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
        counts = self._built_in(matches, name) if name in BUILT_IN else self.labels(matches, name)
        is_number = name not in BUILT_IN and self.index.page_fields().get(name)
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
        counts = Counter[str]()
        for value, count in pages.items():
            counts[shown_as(value)] += count
        if not (self.folded_by and pages):
            return counts
        groups: dict[str, set[object]] = {}
        for value, sizes in self.index.counts_by(matches, field, start, self.folded_by).items():
            counts[shown_as(value)] -= sum(sizes.values())
            groups.setdefault(shown_as(value), set()).update(sizes)
        counts.update({value: len(keys) for value, keys in groups.items()})
        return +counts


def _commonest_first(counts: dict[str, int]) -> list[tuple[str, int]]:
    return sorted(counts.items(), key=lambda pair: (-pair[1], pair[0]))


def _number(value: str) -> str | float:
    number = fields.plain_number(value)
    return value if number is None else number
