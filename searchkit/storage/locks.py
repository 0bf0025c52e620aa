"""Takes and inspects file locks. The kernel frees one when its holder dies, so none is stale."""

import fcntl
import os
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, nullcontext
from dataclasses import dataclass

from searchkit.errors import Busy
from searchkit.layout import IndexFolder, adopt
from searchkit.logs import iso_time

CRAWL_LOCK = "crawl.lock"
EMBED_LOCK = "embed.lock"
WRITE_LOCK = "write.lock"
PUBLISH_LOCK = "publish.lock"
DAEMON_LOCK = "daemon.lock"
SEARCHD_LOCK = "searchd.lock"
# Seconds to try before a lock counts as held. Asking who holds one takes it for an instant, and
# a killed holder's last worker keeps it as briefly.
_PATIENCE = 0.5
_holders: dict[str, tuple[int, int]] = {}  # the process and the thread of each exclusive lock


@dataclass(frozen=True)
class Holder:
    """The process that holds a lock, with its command's name and the time (ISO 8601) it took it."""

    pid: int
    command: str
    since: str

    def __str__(self) -> str:
        return f"`{self.command}` (process {self.pid}, since {self.since})"


@contextmanager
def held(path: str, command: str = "", wait: bool = True, shared: bool = False) -> Iterator[None]:
    """Hold a lock for the block, and record `command`, if given, as its holder.

    With `wait` false, BlockingIOError is raised if another holds it.
    """
    if wait and _is_held_here(path):
        raise Busy("the index is in the middle of a change", "finish that before another call")
    descriptor = os.open(path, os.O_RDWR | os.O_CREAT, 0o600)
    try:
        adopt(path)
        mode = fcntl.LOCK_SH if shared else fcntl.LOCK_EX
        if wait:
            fcntl.flock(descriptor, mode)
        else:
            _take_soon(descriptor, mode)
        owner = os.getpid()
        try:
            if not shared:
                _holders[path] = owner, threading.get_ident()
            if command:
                os.ftruncate(descriptor, 0)
                os.write(descriptor, f"{owner} {command} {iso_time(time.time())}\n".encode())
            yield
        finally:
            if os.getpid() == owner:  # forked workers share the lock, and must not free it
                _holders.pop(path, None)
                fcntl.flock(descriptor, fcntl.LOCK_UN)
    finally:
        os.close(descriptor)


def _is_held_here(path: str) -> bool:
    return _holders.get(path) == (os.getpid(), threading.get_ident())


def _take_soon(descriptor: int, mode: int) -> None:
    deadline = time.monotonic() + _PATIENCE
    while True:
        try:
            return fcntl.flock(descriptor, mode | fcntl.LOCK_NB)
        except BlockingIOError:
            if time.monotonic() > deadline:
                raise
            time.sleep(0.02)


def holder_of(path: str) -> Holder | None:
    """Return the process that holds a lock exclusively, or None."""
    try:
        with open(path, encoding="utf-8") as file:
            try:
                fcntl.flock(file, fcntl.LOCK_SH | fcntl.LOCK_NB)
            except BlockingIOError:
                words = file.read().split()
                return Holder(int(words[0]), words[1], words[2]) if words else Holder(0, "?", "?")
    except (FileNotFoundError, NotADirectoryError, PermissionError):
        pass
    return None


def take(stack: ExitStack, path: str, command: str, shared: bool = False) -> bool:
    """Hold a lock for the life of the stack. Return False if another process has it."""
    try:
        stack.enter_context(held(path, command, wait=False, shared=shared))
    except BlockingIOError:
        return False
    return True


@contextmanager
def crawl_lock(folder: IndexFolder, command: str) -> Iterator[None]:
    """Hold the lock that a crawl keeps for its whole run, or raise Busy.

    The daemon's jobs share it. They give way when its file is touched, and this waits for that.
    """
    path = folder.file(CRAWL_LOCK)
    with ExitStack() as stack:
        while not take(stack, path, command):
            if holder := holder_of(path):
                raise Busy(
                    f"{holder} is crawling index '{folder.name}'",
                    f"wait for it, or stop it with `spider -E {folder.name}`",
                )
            os.utime(path)
        yield


@contextmanager
def shared_crawl_lock(folder: IndexFolder) -> Iterator[Callable[[], bool]]:
    """Yield a function that tells one of the daemon's jobs whether to give way to a crawl."""
    path = folder.file(CRAWL_LOCK)
    with ExitStack() as stack:
        if not take(stack, path, "", shared=True):
            yield lambda: True
            return
        touched = os.stat(path).st_mtime_ns
        yield lambda: os.stat(path).st_mtime_ns != touched


@contextmanager
def publish_lock(folder: IndexFolder) -> Iterator[None]:
    """Wait for and hold the lock under which nobody else changes which documents there are.

    Its holder may take it again.
    """
    path = folder.file(PUBLISH_LOCK)
    with nullcontext() if _is_held_here(path) else held(path):
        yield
