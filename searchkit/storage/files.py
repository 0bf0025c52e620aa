"""Provides the steps of replacing a file safely: check for room, set permissions, sync."""

import os
import shutil
from contextlib import suppress
from pathlib import Path

from searchkit.errors import StorageError
from searchkit.ownership import adopt

SPARE_BYTES = 1 << 20


def check_room(path: str, needed: int) -> None:
    """Raise StorageError unless the disk of `path` has `needed` bytes free, and some to spare."""
    free = shutil.disk_usage(path).free
    if free < needed + SPARE_BYTES:
        raise StorageError(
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
    return sum(each.stat().st_size for each in files if each.is_file())
