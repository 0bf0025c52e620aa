"""Counts searchd's searches and their times, over all its workers."""

import mmap
import threading
from bisect import bisect_left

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
