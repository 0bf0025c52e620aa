"""Detaching and stopping. A process is known by the lock that it holds, never by its name."""

import os
import signal
import sys
import time
from collections.abc import Callable

from searchkit.errors import Error
from searchkit.storage import locks

PATIENCE = 120


def stop_holder(lock: str, holder: locks.Holder) -> None:
    """Returns once the holder has let go."""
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


def outlive_hangups() -> None:
    """Ignore SIGHUP, unless it would mean that the operator's terminal has closed.

    logrotate and `systemctl reload` send it, and there is nothing to reload.
    """
    if not os.isatty(0):
        signal.signal(signal.SIGHUP, signal.SIG_IGN)


def leave_terminal(log_path: str) -> None:
    """A caller that reads our output would otherwise wait for as long as we run."""
    os.chdir("/")
    errors = log_path if os.access(log_path, os.W_OK) else os.devnull
    for number, path in enumerate((os.devnull, os.devnull, errors)):
        os.dup2(os.open(path, os.O_RDWR | os.O_APPEND), number)


def detach(log_path: str) -> Callable[[], None]:
    """Goes on in a background process, which calls the result once it has started well.

    Until then the caller's terminal waits and sees any error, and gets the exit status.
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
