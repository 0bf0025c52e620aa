"""File locks. The kernel frees them when their holder dies, so none is ever stale."""

import fcntl
import os
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass

from searchkit.errors import Busy
from searchkit.layout import IndexFolder
from searchkit.logs import iso_time

DAEMON = "vagabond_daemon"
CRAWL_LOCK = "crawl.lock"
_CRAWL_WANTED = "crawl-wanted.lock"
# Asking who holds a lock takes it for an instant, and so does a killed holder's last worker.
_PATIENCE = 0.5


@dataclass(frozen=True)
class Holder:
    pid: int
    command: str
    since: str

    def __str__(self) -> str:
        return f"`{self.command}` (process {self.pid}, since {self.since})"


@contextmanager
def held(path: str, command: str = "", wait: bool = True) -> Iterator[None]:
    """Raises BlockingIOError if another holds the lock and `wait` is false."""
    descriptor = os.open(path, os.O_RDWR | os.O_CREAT, 0o600)
    try:
        if wait:
            fcntl.flock(descriptor, fcntl.LOCK_EX)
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
    try:
        with open(path, encoding="utf-8") as file:
            try:
                fcntl.flock(file, fcntl.LOCK_SH | fcntl.LOCK_NB)
            except BlockingIOError:
                words = file.read().split()
                return Holder(int(words[0]), words[1], words[2]) if words else Holder(0, "?", "?")
    except FileNotFoundError:
        pass
    return None


@contextmanager
def crawl_lock(folder: IndexFolder, command: str) -> Iterator[None]:
    """The long lock. The daemon gives way to any other crawl: see `crawl_is_wanted`."""
    path = folder.file(CRAWL_LOCK)
    if command != DAEMON:
        with held(folder.file(_CRAWL_WANTED), command):
            while (holder := holder_of(path)) and holder.command == DAEMON:
                time.sleep(0.05)
    taken = False
    try:
        with held(path, command, wait=False):
            taken = True
            yield
    except BlockingIOError:
        if taken:
            raise
        raise Busy(
            f"{holder_of(path) or 'another program'} is crawling index '{folder.name}'; "
            f"wait for it, or stop it with `spider -E {folder.name}`"
        ) from None


def crawl_is_wanted(folder: IndexFolder) -> bool:
    return holder_of(folder.file(_CRAWL_WANTED)) is not None


@contextmanager
def publish_lock(folder: IndexFolder) -> Iterator[None]:
    """The short lock. While it is held, nobody else changes which documents there are."""
    with held(folder.file("publish.lock")):
        yield
