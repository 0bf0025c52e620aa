"""Provides the steps of replacing a file safely: room, scratch folders, permissions and sync."""

import fcntl
import os
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

from searchkit.errors import DiskFull
from searchkit.layout import adopt

SPARE_BYTES = 1 << 20
_PREFIXES = (".backup-", ".restore-")
_SUFFIX = ".tmp"


def check_room(path: str, needed: int) -> None:
    """Raise DiskFull unless the disk of `path` has `needed` bytes free, and some to spare."""
    free = shutil.disk_usage(path).free
    if free < needed + SPARE_BYTES:
        raise DiskFull(
            f"the disk of {path} has {free >> 20} MiB free, and {(needed >> 20) + 1} MiB are "
            "needed",
            "free some space and run this again",
        )


def sync(path: str | Path) -> None:
    """Flush a file or a folder to the disk."""
    descriptor = os.open(path, os.O_RDONLY)
    try:
        os.fsync(descriptor)
    finally:
        os.close(descriptor)


def share_like(folder: str, file: Path) -> None:
    """Let whoever may read the folder read the file, or enter another folder.

    A strict umask, as under cron, must not lock the web server out.
    """
    status = os.stat(folder)
    adopt(file)
    file.chmod(status.st_mode & 0o055 | 0o700 if file.is_dir() else status.st_mode & 0o044 | 0o600)
    with suppress(PermissionError):
        os.chown(file, -1, status.st_gid)


def size_of(path: str) -> int:
    """Return the bytes in a file or under a folder, or 0 if it is not there."""
    files = Path(path).rglob("*") if os.path.isdir(path) else [Path(path)]
    return sum(file.stat().st_size for file in files if file.is_file())


@contextmanager
def locked(folder: str | Path, wait: bool = False) -> Iterator[None]:
    """Lock a folder for the block. Without `wait`, raise BlockingIOError if it is in use."""
    descriptor = os.open(folder, os.O_RDONLY | os.O_DIRECTORY | os.O_NOFOLLOW)
    try:
        fcntl.flock(descriptor, fcntl.LOCK_EX | (fcntl.LOCK_NB if not wait else 0))
        yield
    finally:
        os.close(descriptor)


def sweep(parent: str | Path) -> int:
    """Delete the scratch folders that killed runs have left here, and return how many."""
    count = 0
    for path in (
        leftover for prefix in _PREFIXES for leftover in Path(parent).glob(f"{prefix}*{_SUFFIX}")
    ):
        with suppress(OSError):
            if any(path.iterdir()):  # an empty one may be about to be locked
                with locked(path):
                    shutil.rmtree(path)
                count += 1
    return count


@contextmanager
def scratch_folder(parent: str | Path, purpose: str, adopted: bool) -> Iterator[Path]:
    """Yield a temporary folder in `parent`, locked so that `sweep` leaves it alone.

    `purpose` is "backup" or "restore". With `adopted`, root gives it to the owner of `parent`.
    """
    sweep(parent)
    with ExitStack() as stack:
        path = stack.enter_context(tempfile.TemporaryDirectory(_SUFFIX, f".{purpose}-", parent))
        with suppress(OSError):  # some network file systems lock no folder; nor can `sweep` there
            stack.enter_context(locked(path))
        if adopted:
            adopt(path)
        yield Path(path)
