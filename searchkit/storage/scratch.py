"""Makes and cleans up the temporary folders of backups and restores, each as large as the index."""

import fcntl
import os
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

from searchkit.ownership import adopt

_PREFIXES = (".backup-", ".restore-")
_SUFFIX = ".tmp"


@contextmanager
def _locked(folder: str | Path) -> Iterator[None]:
    """Lock a folder for the block, or raise BlockingIOError if it is in use."""
    descriptor = os.open(folder, os.O_RDONLY | os.O_DIRECTORY | os.O_NOFOLLOW)
    try:
        fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
        yield
    finally:
        os.close(descriptor)


def sweep(parent: str | Path) -> int:
    """Delete the scratch folders that killed runs have left here, and return how many."""
    count = 0
    for path in (each for prefix in _PREFIXES for each in Path(parent).glob(f"{prefix}*{_SUFFIX}")):
        with suppress(OSError):
            if any(path.iterdir()):  # an empty one may be about to be locked
                with _locked(path):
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
            stack.enter_context(_locked(path))
        if adopted:
            adopt(path)
        yield Path(path)
