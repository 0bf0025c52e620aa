"""Makes the report on what visitors searched for, from the query log."""

import time
from collections import Counter
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import asdict, dataclass
from datetime import UTC, date, datetime, timedelta
from typing import Any

from searchkit.errors import QueryError
from searchkit.search.query.parser import parse
from searchkit.search.query.tree import wanted_words
from searchkit.search.searcher import Searcher
from searchkit.text.analysis import lower
from searchkit.visitors import query_log

QUERY_COLUMNS = ("list", "text", "count", "before")
LONGEST_PERIOD = 3_660  # days


@dataclass(frozen=True)
class Tally:
    """A query or a word, with how often it was searched for."""

    text: str
    count: int


@dataclass(frozen=True)
class Trend(Tally):
    """A word whose count rose or fell, with its count in the period before."""

    before: int  # the count in the period before


@dataclass(frozen=True)
class QueryReport:
    """What visitors searched for from the day `first` to the day `last`.

    `searches_before`, `risers` and `fallers` compare with the period of the same length before it.
    `misses` counts the searches that found nothing, and `not_found` lists their queries.
    """

    first: date
    last: date
    searches: int
    searches_before: int
    misses: int
    days: dict[str, int]
    queries: list[Tally]
    words: list[Tally]
    risers: list[Trend]
    fallers: list[Trend]
    not_found: list[Tally]

    def to_json(self) -> dict[str, Any]:
        """Return the object that `sestat --json` prints."""
        found = asdict(self) | {"first": str(self.first), "last": str(self.last)}
        # The JSON key for the queries is the older word, "requests".
        keys = {"first": "from", "last": "to", "queries": "requests"}
        return {keys.get(name, name): value for name, value in found.items()}


def _day(given: date | str) -> date:
    """Return the day that is meant. For a time, that is its day in UTC, as in the query log."""
    if isinstance(given, datetime):
        return given.astimezone(UTC).date()
    return date.fromisoformat(str(given))


def period(days: int, first: date | str | None, last: date | str | None) -> tuple[date, date]:
    """Return a period's first and last day.

    By default it ends today, and is `days` long, or as long as a period can be.
    """
    days = min(max(days, 0), LONGEST_PERIOD)
    try:
        end = _day(last or query_log.day_of(time.time()))
        start = _day(first) if first else end - timedelta(days - 1)
        start - (end - start) - timedelta(1)  # the period before it has to exist too
    except (ValueError, OverflowError):
        raise QueryError(
            "That is not a date", "write it like 2026-01-31.", code="bad_date"
        ) from None
    if not 0 <= (end - start).days < LONGEST_PERIOD:
        raise QueryError(
            f"A period is 1 to {LONGEST_PERIOD:,} days, from its first to its last.",
            code="bad_date",
        )
    return start, end


def _words(queries: Mapping[str, int], searcher: Searcher) -> Counter[str]:
    """Return how many searches held each word, apart from stop words, operators and filters."""
    counts: Counter[str] = Counter()
    lexicon, names = searcher.lexicon, searcher.index.page_fields()
    for query, times in queries.items():
        with suppress(QueryError):
            wanted = wanted_words(parse(query, "any", searcher.config, (), True, names))
            pieces = {lower(p.strip(".,;:!?")) for row in wanted for p in row.text.split()}
            counts.update(dict.fromkeys(pieces - lexicon.stop_words - {""}, times))
    return counts


def _top(counts: Mapping[str, int], most: int) -> list[tuple[str, int]]:
    return sorted(counts.items(), key=lambda pair: (-pair[1], pair[0]))[:most]


def query_report(searcher: Searcher, start: date, end: date, most: int) -> QueryReport:
    """Return the report for a period, with up to `most` entries in each list."""
    folder = searcher.folder
    length = (end - start).days + 1
    days = {str(start + timedelta(at)): 0 for at in range(length)}
    queries: Counter[str] = Counter()
    typed, earlier, misses = queries.copy(), queries.copy(), queries.copy()
    for day, text, found in query_log.searches(folder, str(start - timedelta(length)), str(end)):
        query = lower(text)
        if day in days:
            days[day] += 1
            queries[query] += 1
            typed[text] += 1
            misses[query] += not found
        else:
            earlier[text] += 1
    words, before = _words(typed, searcher), _words(earlier, searcher)

    def trends(differences: Counter[str]) -> list[Trend]:
        return [Trend(word, words[word], before[word]) for word, _ in _top(differences, most)]

    def tallies(counts: Counter[str]) -> list[Tally]:
        return [Tally(text, count) for text, count in _top(+counts, most)]

    return QueryReport(
        first=start,
        last=end,
        searches=queries.total(),
        searches_before=earlier.total(),
        misses=misses.total(),
        days=days,
        queries=tallies(queries),
        words=tallies(words),
        risers=trends(words - before),
        fallers=trends(before - words),
        not_found=tallies(misses),
    )


def query_rows(report: QueryReport) -> list[dict[str, Any]]:
    """Return all of the report's lists as the rows of one table."""
    found = report.to_json()
    lists = ("requests", "words", "risers", "fallers", "not_found")
    days = [{"list": "days", "text": day, "count": count} for day, count in report.days.items()]
    return [{"list": name, **row} for name in lists for row in found[name]] + days
