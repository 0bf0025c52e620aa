"""Times whole processes, and compares medians."""

import subprocess
import tempfile
import time
from dataclasses import dataclass
from statistics import median


@dataclass
class Cost:
    seconds: float
    megabytes: float = 0  # of the largest process


def timed(*command, environment=None, folder=None):
    with tempfile.TemporaryFile() as output:
        started = time.perf_counter()
        done = subprocess.run(
            list(map(str, command)), env=environment, cwd=folder, stdout=output, stderr=output
        )
        seconds = time.perf_counter() - started
        if done.returncode:
            output.seek(0)
            raise SystemExit(f"{command} failed:\n{output.read().decode()[-2000:]}")
    return Cost(seconds)


def weighed(*command):
    """Run a command, and return its time and its peak memory.

    It runs under GNU time, because Linux counts this process's own peak into that of its child.
    """
    with tempfile.NamedTemporaryFile() as report:
        cost = timed("time", "--format=%M", f"--output={report.name}", *command)
        return Cost(cost.seconds, int(report.read()) * 1024 / 1e6)


def in_turn(rounds, **contenders):
    """Return each contender's median cost. They take turns, so that a slow minute slows all."""
    costs = {name: [] for name in contenders}
    for _ in range(rounds):
        for name, run in contenders.items():
            costs[name].append(run())
    return {
        name: Cost(median(c.seconds for c in each), median(c.megabytes for c in each))
        for name, each in costs.items()
    }


def percentile(values, share):
    return sorted(values)[int(share * (len(values) - 1))]


def megabytes(*paths):
    files = [file for path in paths for file in (path.rglob("*") if path.is_dir() else [path])]
    return sum(file.stat().st_size for file in files) / 1e6


@dataclass
class Row:
    work: str
    unit: str
    ours: float
    against: str
    theirs: float
    goal: float | None = None  # the greatest ratio that meets it
    least: float | None = None  # or, of a score, the least value

    def cells(self):
        ratio = self.ours / self.theirs if self.theirs else float("inf")
        verdict = "" if self.goal is None else "met" if ratio <= self.goal else "missed"
        if self.least is not None:
            verdict = "met" if self.ours >= self.least else "missed"
        ours, theirs = (f"{_rounded(each)} {self.unit}" for each in (self.ours, self.theirs))
        return self.work, ours, self.against, theirs, f"{ratio:.2f}", self.goal, verdict


def _rounded(value):
    return f"{value:,.0f}" if value >= 100 else f"{value:.3g}"
