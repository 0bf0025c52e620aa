"""Answers /metrics, in Prometheus's text format."""

import time
from collections.abc import Iterable, Iterator
from itertools import accumulate

from searchkit import Index
from searchkit.web.exchange import Response
from searchkit.web.searchd.counting import BUCKETS, OUTCOMES, Counts


def _family(name: str, kind: str, help: str, samples: Iterable[tuple[str, float]]) -> Iterator[str]:
    """Each sample is what follows the name, and a value."""
    yield f"# HELP searchkit_{name} {help}\n# TYPE searchkit_{name} {kind}\n"
    yield from (f"searchkit_{name}{rest} {value:.15g}\n" for rest, value in samples)


def metrics(index: Index, counts: Counts | None) -> Response:
    health, lines = index.status(quick=True), list[str]()
    if counts:
        outcomes, buckets, seconds = counts.totals()
        labels = (f'{{outcome="{outcome}"}}' for outcome in OUTCOMES)
        lines += _family(
            "searches_total", "counter", "Searches.", zip(labels, outcomes, strict=True)
        )
        bounds = (f'_bucket{{le="{bound}"}}'.replace("inf", "+Inf") for bound in BUCKETS)
        samples = [*zip(bounds, accumulate(buckets), strict=True)]
        samples += [("_sum", seconds), ("_count", sum(buckets))]
        lines += _family("search_duration_seconds", "histogram", "The time to answer.", samples)
    age = time.time() - health.crawled.timestamp() if health.crawled else None
    for name, help, value in (
        ("pages", "Pages that can be found.", health.documents),
        (
            "last_crawl_age_seconds",
            "The time since a crawl or `records` ended.",
            age,
        ),
        (
            "healthy",
            "1 if the index can be searched, and nothing is wrong.",
            int(health.healthy and not health.held),
        ),
    ):
        lines += _family(name, "gauge", help, [("", value)]) if value is not None else ()
    response = Response("".join(lines), "text/plain; version=0.0.4")
    response.headers["Cache-Control"] = "no-store"
    return response
