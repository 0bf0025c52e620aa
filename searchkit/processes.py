"""Detaches, supervises and stops processes. One is known by its lock, never by its name."""

import json
import math
import multiprocessing
import os
import signal
import sys
import time
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager, suppress
from multiprocessing.connection import wait
from pathlib import Path
from typing import Any

from searchkit.errors import Error, NotFound
from searchkit.layout import IndexFolder, write_text
from searchkit.logs import Log
from searchkit.storage import locks

TICK = 0.1
RESTART_PAUSE = 0.5
PATIENCE = 120  # seconds to wait for a process to stop
_LOCKS = {"spider": locks.CRAWL_LOCK, "daemon": locks.DAEMON_LOCK, "searchd": locks.SEARCHD_LOCK}
_SEARCHD_RECORD = "searchd.json"


def stop(folder: IndexFolder, program: str) -> locks.Holder:
    """Stop this index's "spider", "daemon" or "searchd", wait until it has ended, and return it."""
    lock = folder.file(_LOCKS[program])
    holder = locks.holder_of(lock)
    if holder is None:
        cause = f"no {program} is running on index '{folder.name}'"
        raise NotFound(cause, "`status` shows what is")
    try:
        if holder.pid > 0:
            os.kill(holder.pid, signal.SIGTERM)
    except ProcessLookupError:
        pass
    except PermissionError:
        raise Error(f"{holder} belongs to another user", "stop it as that user") from None
    deadline = time.monotonic() + PATIENCE
    while locks.holder_of(lock) == holder:
        if time.monotonic() > deadline:
            raise Error(f"{holder} has not stopped in {PATIENCE} s", "wait, or kill -9 it")
        time.sleep(0.05)
    return holder


def supervise(
    jobs: Mapping[str, Callable[[], None]],
    log: Log,
    should_stop: Callable[[], bool],
    has_started: Callable[[], bool] = lambda: True,
    most_collapses: float = math.inf,
) -> bool:
    """Keep a process running for each job, and at the end ask each to stop and wait for it.

    Return False if they did not start, or if all of them died so many times in a row.
    """
    fork = multiprocessing.get_context("fork")
    running = {name: fork.Process(target=job) for name, job in jobs.items()}
    for process in running.values():
        process.start()
    try:
        if not has_started():
            return False
        collapses = 0
        while collapses < most_collapses and not should_stop():
            if wait([process.sentinel for process in running.values()], TICK):
                time.sleep(RESTART_PAUSE)
            dead = [name for name, process in running.items() if not process.is_alive()]
            collapses = collapses + 1 if len(dead) == len(jobs) else 0
            for name in () if should_stop() else dead:
                log.write("crashed", f"{name} ended with {running[name].exitcode}")
                running[name] = fork.Process(target=jobs[name])
                running[name].start()
        return should_stop()
    finally:
        for process in running.values():
            process.terminate()
        for process in running.values():
            process.join()


def outlive_hangups() -> None:
    """Ignore SIGHUP, unless it would mean that the operator's terminal has closed.

    logrotate and `systemctl reload` send it, and there is nothing to reload.
    """
    if not os.isatty(0):
        signal.signal(signal.SIGHUP, signal.SIG_IGN)


def leave_terminal(log_path: str) -> None:
    """Point the standard streams away from the caller, with errors going to the log.

    A caller that reads our output would otherwise wait for as long as we run.
    """
    os.chdir("/")
    errors = log_path if os.access(log_path, os.W_OK) else os.devnull
    for number, path in enumerate((os.devnull, os.devnull, errors)):
        os.dup2(os.open(path, os.O_RDWR | os.O_APPEND), number)


def detach(log_path: str) -> Callable[[], None]:
    """Go on in a background process, and return a function to call once it has started well.

    Until that call the foreground process waits, so the terminal sees any error and exit status.
    """
    sys.stdout.flush()
    reader, writer = os.pipe()
    if child := os.fork():
        os.close(writer)
        started = os.read(reader, 1)
        os._exit(0 if started else os.waitstatus_to_exitcode(os.waitpid(child, 0)[1]) or 2)
    os.close(reader)
    os.setsid()
    signal.signal(signal.SIGHUP, signal.SIG_IGN)
    waiting = [writer]

    def report_started() -> None:
        if not waiting:
            return
        sys.stdout.flush()
        leave_terminal(log_path)
        os.write(waiting[0], b".")
        os.close(waiting.pop())

    return report_started


@contextmanager
def stop_requests() -> Iterator[Callable[[], bool]]:
    """Yield a function that returns True once Ctrl-C or SIGTERM has come.

    Within the block those only set a flag, so that no update is cut in two.
    """
    received: list[int] = []
    signals = (signal.SIGINT, signal.SIGTERM)
    before = [
        signal.signal(signal_number, lambda number, _: received.append(number))
        for signal_number in signals
    ]
    try:
        yield lambda: bool(received)
    finally:
        for signal_number, handler in zip(signals, before, strict=True):
            signal.signal(signal_number, handler)


@contextmanager
def cleaning_up_when_stopped() -> Iterator[None]:
    """Make SIGTERM and SIGHUP unwind the block, as Ctrl-C does, before they end the process."""
    received: list[int] = []

    def unwind(number: int, _: object) -> None:
        received.append(number)
        raise KeyboardInterrupt

    signals = [s for s in (signal.SIGTERM, signal.SIGHUP) if signal.getsignal(s) == signal.SIG_DFL]
    try:
        for signal_number in signals:
            signal.signal(signal_number, unwind)
        yield
    finally:
        for signal_number in signals:
            signal.signal(signal_number, signal.SIG_DFL)
        if received:
            signal.raise_signal(received[0])


def remember_searchd(folder: IndexFolder, listen: str, arguments: list[str]) -> None:
    """Record how a detached searchd was started, so that `status` can start it again."""
    with suppress(PermissionError):
        write_text(
            folder.file(_SEARCHD_RECORD), json.dumps({"listen": listen, "arguments": arguments})
        )


def forget_searchd(folder: IndexFolder) -> None:
    Path(folder.file(_SEARCHD_RECORD)).unlink(missing_ok=True)


def recall_searchd(folder: IndexFolder) -> dict[str, Any] | None:
    """Return the recorded `listen` and `arguments`, or None if there is no usable record."""
    with suppress(FileNotFoundError, ValueError):
        return dict(json.loads(Path(folder.file(_SEARCHD_RECORD)).read_text()))
    return None
