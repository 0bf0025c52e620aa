"""Runs work in a pool of processes that neither outlive their parent nor take a whole run down."""

import gc
import multiprocessing
import multiprocessing.context
import os
import resource
import signal
import sys
import threading
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ProcessPoolExecutor
from concurrent.futures.process import BrokenProcessPool
from contextlib import contextmanager, suppress
from pathlib import Path
from types import ModuleType
from typing import Any, TypeVar

MOST_WORKERS = 8
Item = TypeVar("Item")
Result = TypeVar("Result")


def core_count() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def default_count() -> int:
    """Return how many worker processes to use: one for each core, up to a limit."""
    return min(core_count(), MOST_WORKERS)


def collect_garbage_rarely() -> None:
    """Make the cycle collector run rarely in this process.

    The work makes millions of small objects and few cycles; looking for them takes a tenth of the
    time.
    """
    gc.freeze()
    gc.set_threshold(100_000)


@contextmanager
def memory_limit(most: int | None) -> Iterator[None]:
    """Let this process take only so many more bytes. Only Linux tells how many it has."""
    before = resource.getrlimit(resource.RLIMIT_DATA)
    with suppress(OSError, ValueError):
        if most is not None:
            used = int(Path("/proc/self/statm").read_text().split()[5]) * resource.getpagesize()
            resource.setrlimit(resource.RLIMIT_DATA, (used + most, before[1]))
    try:
        yield
    finally:
        resource.setrlimit(resource.RLIMIT_DATA, before)


class Workers:
    """A process pool that starts anew when a worker has died."""

    def __init__(self, count: int) -> None:
        self.count = count
        self._pool = _start_pool(count)

    def __enter__(self) -> "Workers":
        return self

    def __exit__(self, error_type: object, *_: object) -> None:
        # A child process closes its queues as it ends, and workers not yet told to stop would hang.
        must_wait = error_type is None or multiprocessing.parent_process() is not None
        self._pool.shutdown(wait=must_wait, cancel_futures=True)

    def submit(self, function: Callable[..., Result], *arguments: Any) -> Future[Result]:
        try:
            return self._pool.submit(function, *arguments)
        except BrokenProcessPool:
            self._pool = _start_pool(self.count)
            return self._pool.submit(function, *arguments)

    def map(self, function: Callable[[Item], Result], items: Iterable[Item]) -> Iterator[Result]:
        """Yield the results in order. Unlike `Executor.map`, this reads only a few items ahead."""
        waiting: deque[Future[Result]] = deque()
        for item in items:
            waiting.append(self.submit(function, item))
            if len(waiting) > self.count + 1:
                yield waiting.popleft().result()
        while waiting:
            yield waiting.popleft().result()


class _SpawnedWorker(multiprocessing.context.SpawnProcess):
    def start(self) -> None:
        """Hide the main script, or a program that uses the library would run again in here."""
        main, sys.modules["__main__"] = sys.modules["__main__"], ModuleType("__main__")
        try:
            super().start()
        finally:
            sys.modules["__main__"] = main


class _Spawning(multiprocessing.context.SpawnContext):
    Process = _SpawnedWorker


def _start_pool(count: int) -> ProcessPoolExecutor:
    # Forking saves each worker its imports, but is safe only while there is one thread.
    context = multiprocessing.get_context("fork") if threading.active_count() == 1 else _Spawning()
    pool = ProcessPoolExecutor(count, context, _prepare_worker)
    pool.submit(int).result()  # forks now, before the caller starts threads
    return pool


def _prepare_worker() -> None:
    # The parent decides when to stop; a worker must finish what it was handed.
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    signal.signal(signal.SIGTERM, signal.SIG_DFL)
    signal.signal(signal.SIGALRM, signal.SIG_DFL)
    collect_garbage_rarely()
    leave_with_parent()


def leave_with_parent() -> None:
    """End this process when the one that started it has ended, however that was."""

    def wait() -> None:
        if parent := multiprocessing.parent_process():
            parent.join()
            os._exit(1)

    threading.Thread(target=wait, daemon=True).start()
