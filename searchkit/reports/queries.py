"""Makes the report on what visitors searched for, from the query log."""

import time
from collections import Counter
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import asdict, dataclass
from datetime import UTC, date, datetime, timedelta
from itertools import groupby
from operator import methodcaller
from typing import Any

from searchkit.errors import QueryError
from searchkit.layout import IndexFolder
from searchkit.logs import printable
from searchkit.search.query.parser import parse
from searchkit.search.query.tree import wanted_words
from searchkit.search.searcher import Searcher
from searchkit.text.analysis import lower
from searchkit.visitors import query_log
from searchkit.visitors.daily_totals import Totals, daily_totals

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

    before: int


@dataclass(frozen=True)
class QueryReport:
    """What visitors searched for from the day `first` to the day `last`.

    `searches_before`, `risers` and `fallers` compare with the period of the same length before it.
    `misses` counts the searches that found nothing, and `not_found` lists their queries. The
    best result of a `weak` one lacked a word. Both are failures.
    """

    first: date
    last: date
    searches: int
    searches_before: int
    misses: int
    clicks: int
    days: dict[str, int]
    failures_by_day: dict[str, int]
    clicks_by_day: dict[str, int]
    queries: list[Tally]
    words: list[Tally]
    risers: list[Trend]
    fallers: list[Trend]
    not_found: list[Tally]
    weak: list[Tally]
    clicked: list[Tally]
    unclicked: list[Tally]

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
        today = _day(query_log.day_of(time.time()))
        end = _day(last) if last else max(today, _day(first or today))
        start = _day(first) if first else end - timedelta(days - 1)
        start - (end - start) - timedelta(1)  # the period before it has to exist too
    except (ValueError, OverflowError):
        raise QueryError(
            "That is not a date", "write it like 2026-01-31.", code="bad_date"
        ) from None
    if not 0 <= (end - start).days < LONGEST_PERIOD:
        raise QueryError(
            f"A period is 1 to {LONGEST_PERIOD:,} days, from its first to its last.",
            code="bad_period",
        )
    return start, end


def _words(queries: Mapping[str, int], searcher: Searcher) -> Counter[str]:
    """Return how many searches held each word, apart from stop words, operators and filters."""
    counts: Counter[str] = Counter()
    lexicon, names = searcher.lexicon, searcher.index.page_fields()
    for query, times in queries.items():
        with suppress(QueryError):
            wanted = wanted_words(parse(query, "any", searcher.config, (), True, names))
            pieces = {piece.strip(".,;:!?").lower() for row in wanted for piece in row.text.split()}
            content_words = (
                word for word in pieces if word and lower(word) not in lexicon.stop_words
            )
            counts.update(dict.fromkeys(content_words, times))
    return counts


def _top(counts: Mapping[str, int], most: int) -> list[tuple[str, int]]:
    return sorted(counts.items(), key=lambda pair: (-pair[1], pair[0]))[:most]


def key_of(query: str) -> str:
    """Return what is the same for the ways to type one query."""
    return " ".join(lower(query).split())


@dataclass(frozen=True)
class Mending:
    """A pin or a synonym, with the clicks on each query's key from then until the next one."""

    key: str
    contains: bool  # it acts on every query that holds its words
    url: str  # of a pin
    clicks: Counter[str]


class Log:
    """The searches and clicks of a period, counted by each query's key."""

    def __init__(self, folder: IndexFolder, start: date, end: date) -> None:
        self.typed = Counter[str]()
        self.searches, self.misses, self.weak = Counter[str](), Counter[str](), Counter[str]()
        self.filtered = Counter[str]()  # those whose filters left no result
        self.clicks = Counter[tuple[str, str]]()  # by key and address
        self.mendings: list[Mending] = []
        self._spellings: dict[str, str] = {}
        lines = query_log.lines(folder, str(start), str(end))
        for _, run in groupby(lines, methodcaller("startswith", query_log.MENDED)):
            for line, times in Counter(run).items():
                found, *cells = line.rstrip("\n").split("\t")
                if cells:
                    self._count(found, printable(cells[0]), cells[1:], times)

    def _count(self, found: str, query: str, remarks: list[str], times: int) -> None:
        key = key_of(query)
        if found == query_log.MENDED:
            contains, url = query_log.CONTAINS in remarks, "".join(remarks[1:])
            self.mendings.append(Mending(key, contains, url, Counter()))
        elif found == query_log.CLICK and remarks:
            self.clicks[key, printable(remarks[0])] += times
            if self.mendings:
                self.mendings[-1].clicks[key] += times
        elif found.isdecimal() and len(found) < 12:
            self.typed[query] += times
            self.searches[key] += times
            if not int(found):
                self.misses[key] += times
            elif query_log.WEAK in remarks:
                self.weak[key] += times
            elif query_log.FILTERED in remarks:
                self.filtered[key] += times
            # Of two spellings that are as common, that in small letters.
            other = self._spellings.setdefault(key, query)
            if (self.typed[query], query) > (self.typed[other], other):
                self._spellings[key] = query

    def spelt(self, key: str) -> str:
        """Return a query as it was most often typed."""
        return self._spellings.get(key, key)

    def clicks_by_query(self) -> Counter[str]:
        counts = Counter[str]()
        for (key, _), times in self.clicks.items():
            counts[key] += times
        return counts

    def unclicked(self) -> Counter[str]:
        """Return the queries that showed something, and never led to a click."""
        clicked = self.clicks_by_query()
        shown = self.searches - (self.misses + self.filtered)
        return Counter({key: times for key, times in shown.items() if key not in clicked})


def totals_by_day(folder: IndexFolder, start: date, end: date) -> dict[str, Totals]:
    days = [str(start + timedelta(at)) for at in range((end - start).days + 1)]
    return daily_totals(folder, days)


def query_report(searcher: Searcher, start: date, end: date, most: int) -> QueryReport:
    """Return the report for a period, with up to `most` entries in each list."""
    log, day = Log(searcher.folder, start, end), timedelta(1)
    earlier = Log(searcher.folder, start - (end - start) - day, start - day)
    words, before = _words(log.typed, searcher), _words(earlier.typed, searcher)
    days = totals_by_day(searcher.folder, start, end)

    def trends(differences: Counter[str]) -> list[Trend]:
        return [Trend(word, words[word], before[word]) for word, _ in _top(differences, most)]

    def tallies(counts: Counter[str]) -> list[Tally]:
        return [Tally(log.spelt(key), count) for key, count in _top(+counts, most)]

    return QueryReport(
        first=start,
        last=end,
        searches=log.searches.total(),
        searches_before=earlier.searches.total(),
        misses=log.misses.total(),
        clicks=log.clicks.total(),
        days={name: totals.searches for name, totals in days.items()},
        failures_by_day={name: totals.failures for name, totals in days.items()},
        clicks_by_day={name: totals.clicks for name, totals in days.items()},
        queries=tallies(log.searches),
        words=[Tally(*pair) for pair in _top(words, most)],
        risers=trends(words - before),
        fallers=trends(before - words),
        not_found=tallies(log.misses),
        weak=tallies(log.weak),
        clicked=tallies(log.clicks_by_query()),
        unclicked=tallies(log.unclicked()) if searcher.config.click_log else [],
    )


def query_rows(report: QueryReport) -> list[dict[str, Any]]:
    """Return all of the report's lists as the rows of one table."""
    found = report.to_json()
    lists = ("requests", "words", "risers", "fallers", "not_found", "weak", "clicked", "unclicked")
    days = [{"list": "days", "text": day, "count": count} for day, count in report.days.items()]
    return [{"list": name, **row} for name in lists for row in found[name]] + days
