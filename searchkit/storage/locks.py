"""Takes and inspects file locks. The kernel frees one when its holder dies, so none is stale."""

import fcntl
import os
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass

from searchkit.errors import Busy
from searchkit.layout import IndexFolder, adopt
from searchkit.logs import iso_time

CRAWL_LOCK = "crawl.lock"
EMBED_LOCK = "embed.lock"
RECORDS_LOCK = "records.lock"
DAEMON_LOCK = "daemon.lock"
SEARCHD_LOCK = "searchd.lock"
# Shared by all who have crawl.db open, and taken exclusively to replace that file.
OPEN_LOCK = "open.lock"
DAEMON_CRAWLS = ("check", "search")  # the daemon's jobs that crawl
# Seconds to try before a lock counts as held. Asking who holds one takes it for an instant, and
# a killed holder's last worker keeps it as briefly.
_PATIENCE = 0.5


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

    With `wait` false, the lock is exclusive, and BlockingIOError is raised if another holds it.
    """
    descriptor = os.open(path, os.O_RDWR | os.O_CREAT, 0o600)
    try:
        adopt(path)
        if wait:
            fcntl.flock(descriptor, fcntl.LOCK_SH if shared else fcntl.LOCK_EX)
        else:
            _take_soon(descriptor)
        owner = os.getpid()
        try:
            if command:
                os.ftruncate(descriptor, 0)
                os.write(descriptor, f"{owner} {command} {iso_time(time.time())}\n".encode())
            yield
        finally:
            if os.getpid() == owner:  # forked workers share the lock, and must not free it
                fcntl.flock(descriptor, fcntl.LOCK_UN)
    finally:
        os.close(descriptor)


def _take_soon(descriptor: int) -> None:
    deadline = time.monotonic() + _PATIENCE
    while True:
        try:
            return fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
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


def take(stack: ExitStack, path: str, command: str) -> bool:
    """Hold a lock for the life of the stack. Return False if another process has it."""
    try:
        stack.enter_context(held(path, command, wait=False))
    except BlockingIOError:
        return False
    return True


def daemon_crawl_lock(folder: IndexFolder, job: str) -> str:
    """Return the path of the lock that one of the daemon's crawling jobs holds.

    Those jobs crawl side by side, and stop as soon as the crawl lock is taken.
    """
    return folder.file(f"daemon-{job}.lock")


@contextmanager
def crawl_lock(folder: IndexFolder, command: str) -> Iterator[None]:
    """Hold the lock that a crawl keeps for its whole run, or raise Busy.

    This waits until the daemon's crawling jobs have given way.
    """
    path = folder.file(CRAWL_LOCK)
    with ExitStack() as stack:
        if not take(stack, path, command):
            raise Busy(
                f"{holder_of(path) or 'another program'} is crawling index '{folder.name}'",
                f"wait for it, or stop it with `spider -E {folder.name}`",
            )
        for job in DAEMON_CRAWLS:
            stack.enter_context(held(daemon_crawl_lock(folder, job)))
        yield


@contextmanager
def publish_lock(folder: IndexFolder) -> Iterator[None]:
    """Wait for and hold the lock under which nobody else changes which documents there are."""
    with held(folder.file("publish.lock")):
        yield
