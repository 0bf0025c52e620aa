"""Counts the values of a keyword field among the matches."""

from __future__ import annotations

from collections import Counter
from itertools import compress

from searchkit.index.sqlite.postings import DocSet, count_in, pairs
from searchkit.index.sqlite.segment import Segment

MOST_COLUMNS = 16


class ValueCounter:
    """The first count goes through the field's lists, which is all that a CGI search needs.

    A server asks again, and then has each document's values at hand, so that only matches cost.
    """

    def __init__(self, segments: list[Segment]) -> None:
        self.segments = segments
        self._columns: dict[tuple[str, str], _Column | None] = {}

    def counts(self, matches: DocSet, field: str, start: str) -> dict[str, int]:
        lists = (pair for each in self.segments for pair in each.all_values(field, start))
        counts, key = dict[str, int](), (field, start)
        if key not in self._columns:
            self._columns |= {key: None} if len(self._columns) < MOST_COLUMNS else {}
            for value, piece in lists:
                if count := count_in(piece, matches.flags):
                    counts[value] = counts.get(value, 0) + count
            return counts
        if (column := self._columns[key]) is None:
            by_document: list[tuple[str, ...]] = [()] * matches.size
            for value, piece in lists:
                for document, _ in pairs(piece):
                    by_document[document] += (value,)
            column = self._columns[key] = _Column(by_document)
        for number, count in Counter(compress(column.numbers, matches.flags)).items():
            for value in column.combinations[number]:
                counts[value] = counts.get(value, 0) + count
        return counts


class _Column:
    def __init__(self, by_document: list[tuple[str, ...]]) -> None:
        known: dict[tuple[str, ...], int] = {}
        self.numbers = [known.setdefault(values, len(known)) for values in by_document]
        self.combinations = list(known)
