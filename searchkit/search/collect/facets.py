"""Counts the values that the matches have in a field."""

from __future__ import annotations

from searchkit.index.conditions import Matches
from searchkit.index.view import IndexView
from searchkit.search.results import FacetValue
from searchkit.text import fields
from searchkit.text.file_types import short_name

MOST_VALUES = 1_000
BUILT_IN = ("site", "lang", "filetype")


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
