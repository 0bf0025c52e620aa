"""Runs work in a pool of processes that neither outlive their parent nor take a whole run down."""

import fcntl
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
from itertools import chain, islice
from pathlib import Path
from types import GenericAlias, ModuleType
from typing import Any, TypeVar

import msgspec

MOST_WORKERS = 8
PIPE_BYTES = 1 << 20
TRIM_EVERY = 10  # jobs
TRIM_FROM = 200_000  # kB that the process has had. Taking memory anew costs time.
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
    gc.set_threshold(250_000)


def trim_heap() -> None:
    """Give freed memory back. In a long run, glibc would keep as much again as is in use."""
    if resource.getrusage(resource.RUSAGE_SELF).ru_maxrss < TRIM_FROM:
        return
    import ctypes  # which a small job need not wait for

    with suppress(AttributeError):  # only glibc has this
        ctypes.CDLL(None).malloc_trim(0)


@contextmanager
def memory_limit(most: int) -> Iterator[None]:
    """Let this process take only so many more bytes. Only Linux tells how many it has."""
    before = resource.getrlimit(resource.RLIMIT_DATA)
    with suppress(OSError, ValueError):
        used = int(Path("/proc/self/statm").read_text().split()[5]) * resource.getpagesize()
        resource.setrlimit(resource.RLIMIT_DATA, (used + most, before[1]))
    try:
        yield
    finally:
        resource.setrlimit(resource.RLIMIT_DATA, before)


class Structs(list[Item]):
    """Structs of one kind, which pass between processes more quickly than by pickle."""

    def __init__(self, kind: type[Item], items: Iterable[Item]) -> None:
        super().__init__(items)
        self.kind = kind

    def __reduce__(self) -> tuple[Callable[..., list[Item]], tuple[type[Item], bytes]]:
        return _structs_in, (self.kind, msgspec.msgpack.encode(self))


def _structs_in(kind: type[Item], packed: bytes) -> list[Item]:
    """What was read from SQLite or JSON may have 0 and 1 for booleans."""
    structs: list[Item] = msgspec.msgpack.decode(
        packed, type=GenericAlias(list, kind), strict=False
    )
    return structs


def in_groups(
    items: Iterable[Item], least: int, size_of: Callable[[Item], int] = lambda _: 1
) -> Iterator[list[Item]]:
    """Yield the items in order, in lists that end once their sizes add up to `least`."""
    group, size = [], 0
    for item in items:
        group.append(item)
        size += size_of(item)
        if size >= least:
            yield group
            group, size = [], 0
    if group:
        yield group


class Crashed(Exception):
    """A job has ended its worker."""


class Workers:
    """A process pool that starts with its first job, and anew when a worker has died."""

    def __init__(self, count: int) -> None:
        self.count = count
        self._pool: ProcessPoolExecutor | None = None

    def __enter__(self) -> "Workers":
        return self

    def __exit__(self, error_type: object, *_: object) -> None:
        if self._pool:
            # A child process closes its queues as it ends. Workers not yet told to stop would hang.
            must_wait = error_type is None or multiprocessing.parent_process() is not None
            self._pool.shutdown(wait=must_wait, cancel_futures=True)

    def start(self) -> ProcessPoolExecutor:
        """Call this before starting threads, after which workers are slow to start."""
        self._pool = self._pool or _start_pool(self.count)
        return self._pool

    def submit(self, function: Callable[..., Result], *arguments: Any) -> Future[Result]:
        try:
            return self.start().submit(function, *arguments)
        except BrokenProcessPool:
            self._pool = None
            return self.start().submit(function, *arguments)

    @classmethod
    def alone(cls, job: Callable[[], Result]) -> Result:
        """Run a job in a process of its own, or raise Crashed.

        A worker's death fails every job in its pool. Alone, only its cause fails again.
        """
        try:
            with cls(1) as worker:
                return worker.submit(job).result()
        except BrokenProcessPool:
            raise Crashed from None

    def map(
        self,
        function: Callable[[Item], Result],
        items: Iterable[Item],
        is_small: Callable[[Item], bool] = lambda _: False,
        inline: Callable[[Item], Result] | None = None,
        after_crash: Callable[[Item], Result] | None = None,
    ) -> Iterator[Result]:
        """Yield the results in order. Unlike `Executor.map`, this reads only a few items ahead.

        An only item that `is_small` is done in this process, by `inline` if that is given.
        """
        items = iter(items)
        first = list(islice(items, 2))
        if len(first) == 1 and is_small(first[0]):
            yield (inline or function)(first[0])
            return

        def result_of(item: Item, future: Future[Result]) -> Result:
            if after_crash and isinstance(future.exception(), BrokenProcessPool):
                return after_crash(item)
            return future.result()

        waiting: deque[tuple[Item, Future[Result]]] = deque()
        for number, item in enumerate(chain(first, items), 1):
            waiting.append((item, self.submit(function, item)))
            if number % TRIM_EVERY == 0:
                trim_heap()
                self.submit(trim_heap)
            if len(waiting) > self.count + 1:
                yield result_of(*waiting.popleft())
        while waiting:
            yield result_of(*waiting.popleft())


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
    _widen_pipes(pool)
    pool.submit(int).result()  # forks now, before the caller starts threads
    return pool


def _widen_pipes(pool: Any) -> None:
    """Let a batch pass in one piece. Else a worker waits, for each piece, on the busy parent."""
    with suppress(AttributeError, OSError):  # only Linux can, and up to a limit for each user
        for queue in (pool._call_queue, pool._result_queue):
            fcntl.fcntl(queue._writer.fileno(), fcntl.F_SETPIPE_SZ, PIPE_BYTES)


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
