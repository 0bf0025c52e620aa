"""Runs fetches in threads and extractions in processes, and hands the results to one thread."""

import queue
import threading
from collections.abc import Callable
from concurrent.futures import Future
from concurrent.futures.process import BrokenProcessPool
from contextlib import suppress
from functools import partial
from typing import TypeVar

from searchkit.crawl.fetch.fetcher import Response
from searchkit.crawl.recording import Reading, extract
from searchkit.store.extraction import CRASHED, SMALL_BATCH
from searchkit.workers import Crashed, Workers

Result = TypeVar("Result")
Job = tuple[Reading, Callable[[Response], None]]  # with its `then`

# Extractions go to the workers in batches, since handing one over costs as much as a small page.
BATCHES_PER_WORKER = 3
BATCH_JOBS, BATCH_BYTES = 64, 2 << 20
LEAST_SIZE = 2_000  # bytes, for the work that any file takes
MOST_RENDERING = 8


class Tasks:
    """The background jobs of a crawl.

    Each `then` callback runs in the thread that calls `next_result`, so that only one thread uses
    the database.
    """

    def __init__(self, threads: int, workers: Workers) -> None:
        self.threads = threads
        self.fetching = 0
        self.extracting = 0
        self.rendering = 0
        self._workers = workers
        self._inline_room = SMALL_BATCH  # bytes
        self._waiting: list[Job] = []
        self._waiting_bytes = 0
        self._batches = 0  # that the workers have
        self._jobs: queue.SimpleQueue[Callable[[], None] | None] = queue.SimpleQueue()
        self._results: queue.SimpleQueue[Callable[[], None]] = queue.SimpleQueue()
        self._started: list[threading.Thread] = []

    @property
    def idle(self) -> bool:
        return not (self.fetching or self.extracting or self.rendering)

    @property
    def full(self) -> bool:
        """True if no job should start now.

        Responses wait in memory for extraction, so fetching must not run far ahead of it.
        """
        return (
            self._has_whole_batch()
            or self.rendering >= MOST_RENDERING
            or self.fetching >= self.threads
        )

    def fetch(self, job: Callable[[], Result], then: Callable[[Result], None]) -> None:
        future: Future[Result] = Future()

        def work() -> None:
            try:
                future.set_result(job())
            except BaseException as error:
                future.set_exception(error)
            self._results.put(finish)

        def finish() -> None:
            self.fetching -= 1
            then(future.result())

        self.fetching += 1
        if self.fetching > len(self._started):
            self._workers.start()
            self._inline_room = 0
            # Daemon threads: a name lookup that hangs must not keep a stopped crawl alive.
            self._started.append(threading.Thread(target=self._serve, daemon=True))
            self._started[-1].start()
        self._jobs.put(work)

    def _serve(self) -> None:
        while job := self._jobs.get():
            job()

    def extract(self, job: Reading, then: Callable[[Response], None], size: int) -> None:
        """`size` is that of the file, in bytes. A small folder is read with no workers."""
        self.extracting += 1
        self._inline_room -= size + LEAST_SIZE
        if self._inline_room >= 0 and (job := job.at_hand()).is_harmless():
            self.call_soon(partial(self._take_inline, job, then))
            return
        self._waiting.append((job, then))
        self._waiting_bytes += size
        self._hand_over()

    def _take_inline(self, job: Reading, then: Callable[[Response], None]) -> None:
        self.extracting -= 1
        then(extract([job], is_watched=False)[0])

    def _has_whole_batch(self) -> bool:
        return len(self._waiting) >= BATCH_JOBS or self._waiting_bytes >= BATCH_BYTES

    def _hand_over(self) -> None:
        """An idle worker gets what there is. Only a whole batch waits behind another."""
        workers, jobs = self._workers.count, self._waiting
        if jobs and self._batches < workers * (
            BATCHES_PER_WORKER if self._has_whole_batch() else 1
        ):
            self._waiting, self._waiting_bytes = [], 0
            self._batches += 1
            future = self._workers.submit(extract, [job for job, _ in jobs])
            future.add_done_callback(lambda done: self.call_soon(partial(self._take, jobs, done)))

    def _take(self, jobs: list[Job], future: Future[list[Response]]) -> None:
        self._batches -= 1
        self._hand_over()
        self.extracting -= len(jobs)
        is_lost = isinstance(future.exception(), BrokenProcessPool)
        for at, (job, then) in enumerate(jobs):
            if is_lost:
                self.fetch(partial(_extract_alone, job), then)
            else:
                then(future.result()[at])

    def render(self, future: Future[Response], then: Callable[[], None]) -> None:
        def finish() -> None:
            self.rendering -= 1
            then()

        self.rendering += 1
        future.add_done_callback(lambda _: self.call_soon(finish))

    def call_soon(self, function: Callable[[], None]) -> None:
        """Have the thread that calls `next_result` run a function. Any thread may ask."""
        self._results.put(function)

    def next_result(self, seconds: float) -> Callable[[], None] | None:
        """Wait for a job to end, and return a function that runs its `then`; None on timeout."""
        with suppress(queue.Empty):
            return self._results.get(timeout=max(seconds, 0))
        return None

    def close(self) -> None:
        for _ in self._started:
            self._jobs.put(None)
        for thread in self._started:
            thread.join(0.05)


def _extract_alone(job: Reading) -> Response:
    try:
        return Workers.alone(partial(extract, [job]))[0]
    except Crashed:
        return Response(CRASHED.outcome, CRASHED.detail)
