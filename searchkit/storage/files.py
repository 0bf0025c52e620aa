"""Helps to write a file that replaces another whole."""

import os
import shutil
from contextlib import suppress
from pathlib import Path

from searchkit.errors import StorageError
from searchkit.ownership import adopt

SPARE_BYTES = 1 << 20


def check_room(path: str, needed: int) -> None:
    free = shutil.disk_usage(path).free
    if free < needed + SPARE_BYTES:
        raise StorageError(
            f"the disk of {path} has {free >> 20} MiB free, and {(needed >> 20) + 1} MiB are "
            "needed",
            "free some space and run this again",
        )


def sync(path: str | Path) -> None:
    descriptor = os.open(path, os.O_RDONLY)
    try:
        os.fsync(descriptor)
    finally:
        os.close(descriptor)


def share_like(folder: str, file: Path) -> None:
    """Whoever may read the folder may read the file: a umask under cron must lock no server out."""
    status = os.stat(folder)
    adopt(file)
    file.chmod(status.st_mode & 0o044 | 0o600)
    with suppress(PermissionError):
        os.chown(file, -1, status.st_gid)
