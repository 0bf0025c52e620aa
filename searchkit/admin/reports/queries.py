"""The three reports, for the shell and the web alike."""

import time
from collections import Counter
from collections.abc import Collection, Mapping
from datetime import date, timedelta
from typing import Any

from searchkit.admin.visitors import query_log
from searchkit.errors import RequestError
from searchkit.layout import IndexFolder
from searchkit.text.analysis import lower

QUERY_COLUMNS = ("list", "text", "count", "before")
LONGEST_PERIOD = 3_660


def period(days: int, first: str | None, last: str | None) -> tuple[date, date]:
    try:
        end = date.fromisoformat(last or query_log.day_of(time.time()))
        start = date.fromisoformat(first) if first else end - timedelta(days - 1)
        start - (end - start) - timedelta(1)  # the period before it has to exist too
    except (ValueError, OverflowError):
        raise RequestError("A date is written like 2026-01-31.", code="bad_date") from None
    if not 0 <= (end - start).days < LONGEST_PERIOD:
        raise RequestError(
            f"A period is 1 to {LONGEST_PERIOD:,} days, from its first to its last.",
            code="bad_date",
        )
    return start, end


def _words(queries: Mapping[str, int], stop_words: Collection[str]) -> Counter[str]:
    counts: Counter[str] = Counter()
    for query, times in queries.items():
        pieces = {piece.strip('"“”()+.,;!?') for piece in query.split()}
        counts.update(
            dict.fromkeys(
                (p for p in pieces if any(map(str.isalnum, p)) and p not in stop_words), times
            )
        )
    return counts


def _top(counts: Mapping[str, int], most: int) -> list[tuple[str, int]]:
    return sorted(counts.items(), key=lambda pair: (-pair[1], pair[0]))[:most]


def query_statistics(
    folder: IndexFolder, start: date, end: date, most: int, stop_words: Collection[str]
) -> dict[str, Any]:
    length = (end - start).days + 1
    days = {str(start + timedelta(at)): 0 for at in range(length)}
    queries: Counter[str] = Counter()
    earlier, misses = queries.copy(), queries.copy()
    for day, text, found in query_log.searches(folder, str(start - timedelta(length)), str(end)):
        query = lower(text)
        if day in days:
            days[day] += 1
            queries[query] += 1
            misses[query] += not found
        else:
            earlier[query] += 1
    words, before = _words(queries, stop_words), _words(earlier, stop_words)

    def changes(differences: Counter[str]) -> list[dict[str, Any]]:
        return [
            {"text": w, "count": words[w], "before": before[w]} for w, _ in _top(differences, most)
        ]

    def counted(counts: Counter[str]) -> list[dict[str, Any]]:
        return [{"text": text, "count": count} for text, count in _top(+counts, most)]

    return {
        "from": str(start),
        "to": str(end),
        "searches": queries.total(),
        "searches_before": earlier.total(),
        "misses": misses.total(),
        "days": days,
        "requests": counted(queries),
        "words": counted(words),
        "risers": changes(words - before),
        "fallers": changes(before - words),
        "not_found": counted(misses),
    }


def query_rows(statistics: Mapping[str, Any]) -> list[dict[str, Any]]:
    lists = ("requests", "words", "risers", "fallers", "not_found")
    days = [
        {"list": "days", "text": day, "count": count} for day, count in statistics["days"].items()
    ]
    return [{"list": name, **row} for name in lists for row in statistics[name]] + days
