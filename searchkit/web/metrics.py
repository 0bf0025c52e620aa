"""Counts searchd's searches over all its workers, and answers /metrics for Prometheus."""

import mmap
import threading
import time
from bisect import bisect_left
from collections.abc import Iterable, Iterator
from itertools import accumulate

from searchkit.admin.health import Health
from searchkit.web.exchange import Response

OUTCOMES = ("found", "nothing", "refused", "failed")
BUCKETS = (0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1.0, 2.5, 5.0, float("inf"))  # seconds
_WIDTH = len(OUTCOMES) + len(BUCKETS) + 1


class Counts:
    """Make it before the workers are forked. Each has a row, so a kill leaves no lock behind."""

    def __init__(self, workers: int) -> None:
        self._cells = memoryview(mmap.mmap(-1, 8 * _WIDTH * workers)).cast("d")
        self._lock = threading.Lock()
        self.workers = workers

    def note(self, worker: int, outcome: str, seconds: float) -> None:
        row = worker * _WIDTH
        with self._lock:
            self._cells[row + OUTCOMES.index(outcome)] += 1
            self._cells[row + len(OUTCOMES) + bisect_left(BUCKETS, seconds)] += 1
            self._cells[row + _WIDTH - 1] += seconds

    def totals(self) -> tuple[list[float], list[float], float]:
        """Return the searches by outcome, and by bucket, and the sum of their times."""
        cells = self._cells.tolist()
        sums = [float(sum(cells[at::_WIDTH])) for at in range(_WIDTH)]
        return sums[: len(OUTCOMES)], sums[len(OUTCOMES) : -1], sums[-1]


def _family(name: str, kind: str, help: str, samples: Iterable[tuple[str, float]]) -> Iterator[str]:
    """Each sample is what follows the name, and a value."""
    yield f"# HELP searchkit_{name} {help}\n# TYPE searchkit_{name} {kind}\n"
    yield from (f"searchkit_{name}{rest} {value:.15g}\n" for rest, value in samples)


def metrics(health: Health, counts: Counts | None) -> Response:
    lines: list[str] = []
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
    is_healthy = health.healthy and not health.held
    for name, help, value in (
        ("pages", "Pages that can be found.", health.documents),
        ("last_crawl_age_seconds", "The time since a crawl or `records` ended.", age),
        ("healthy", "1 if the index can be searched, and nothing is wrong.", int(is_healthy)),
    ):
        if value is not None:
            lines += _family(name, "gauge", help, [("", value)])
    response = Response("".join(lines), "text/plain; version=0.0.4")
    response.headers["Cache-Control"] = "no-store"
    return response
