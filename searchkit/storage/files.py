"""Replaces files safely, with care for room, scratch folders, permissions and sync."""

import fcntl
import os
import shutil
import sqlite3
import tempfile
from collections.abc import Iterator, Mapping, Sequence
from contextlib import ExitStack, closing, contextmanager, suppress
from pathlib import Path
from typing import Any

from searchkit.errors import DiskFull
from searchkit.layout import adopt
from searchkit.storage import databases, files, formats

SPARE_BYTES = 1 << 20
_PREFIXES = (".backup-", ".restore-")
_SUFFIX = ".tmp"

Tables = Mapping[str, Sequence[tuple[Any, ...]]]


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


def _holds(path: str, newest: int, tables: Tables) -> bool:
    """Return True if the file has the newest format and exactly these rows."""
    with suppress(*databases.DAMAGE), closing(databases.open_published(path, newest)) as stored:
        return formats.check_version(stored, path, newest) == newest and all(
            stored.execute(f"SELECT * FROM {name}").fetchall() == rows
            for name, rows in tables.items()
        )
    return False


def replace_database(path: str, schema: formats.Schema, tables: Tables) -> bool:
    """Replace a small database with one of these rows. Return False if it held them already.

    The caller must hold a lock against other writers.
    """
    if os.path.exists(path) and _holds(path, schema.version, tables):
        return False
    draft = Path(path + ".tmp")
    draft.unlink(missing_ok=True)
    try:
        with closing(sqlite3.connect(draft, isolation_level=None)) as connection:
            connection.execute("PRAGMA journal_mode = OFF")
            connection.execute("PRAGMA synchronous = OFF")
            formats.prepare(connection, str(draft), schema)
            connection.execute("BEGIN")
            for name, rows in tables.items():
                databases.insert_rows(connection, name, rows)
            connection.commit()
        files.share_like(str(draft.parent), draft)
        files.sync(draft)
        draft.replace(path)
        files.sync(draft.parent)
    finally:
        draft.unlink(missing_ok=True)
    return True
