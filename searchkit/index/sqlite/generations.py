"""Publishes the files of search.db by swapping a link. A file never changes after that.

The link leads to a generation's newest file, which names any files that it holds changes to. The
files of the live generation and of the one before it are kept.
"""

import os
import re
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from isal.isal_zlib import crc32

from searchkit.errors import Error
from searchkit.index.pause import is_paused, pause, paused_at
from searchkit.index.sqlite.reader import open_segment
from searchkit.layout import IndexFolder, adopt, make_folder
from searchkit.storage import databases
from searchkit.storage.files import check_room, share_like, sync

_NAME = re.compile(r"[0-9]+-([0-9a-f]{8})\.db")
_DRAFT = "draft.tmp"


def numbered(folder: IndexFolder) -> list[Path]:
    """Return the generations, oldest first. Each is named NUMBER-CHECKSUM.db."""
    found = Path(folder.generations).glob("*.db")
    return sorted((path for path in found if _NAME.fullmatch(path.name)), key=number_of)


def number_of(generation: Path) -> int:
    return int(generation.name.partition("-")[0])


def checksum(path: Path) -> str:
    value = 0
    with path.open("rb") as file:
        while chunk := file.read(1 << 20):
            value = crc32(chunk, value)
    return f"{value:08x}"


def is_readable(path: Path) -> bool:
    with suppress(OSError, Error, *databases.DAMAGE):
        open_segment(str(path)).connection.close()
        return True
    return False


def files_of(folder: IndexFolder, newest: Path) -> list[Path]:
    """Return the files of the generation that ends with this one, the oldest first."""
    try:
        segment = open_segment(str(newest))
    except (OSError, Error, *databases.DAMAGE):
        return [newest]
    segment.connection.close()
    return [*(Path(folder.generations, file) for file in segment.earlier), newest]


def live_names(folder: IndexFolder) -> list[str]:
    """Return the names of the live generation's files; none if search.db is a plain copy."""
    live = live_file(folder)
    return [path.name for path in files_of(folder, live)] if _NAME.fullmatch(live.name) else []


def is_intact(folder: IndexFolder, quickly: bool = False) -> bool:
    """Return True if the live files are as they were written. A plain copy has no checksum.

    `quickly` reads only those that were written to after the link was made.
    """
    published = os.lstat(folder.search_db).st_mtime_ns
    paths = (Path(folder.generations, file) for file in live_names(folder))
    suspects = (path for path in paths if not quickly or path.stat().st_mtime_ns > published)
    return all(checksum(path) in path.name for path in suspects)


def live_file(folder: IndexFolder) -> Path:
    return Path(folder.generations, os.path.basename(os.path.realpath(folder.search_db)))


@contextmanager
def unpublished(folder: IndexFolder, like: list[Path]) -> Iterator[Path]:
    """Yield a file to write, which will be as large as some others. Hold the publish lock."""
    make_folder(folder.generations, folder.data)
    path = Path(folder.generations, _DRAFT)
    path.unlink(missing_ok=True)
    try:
        with suppress(FileNotFoundError):
            check_room(folder.generations, sum(file.stat().st_size for file in like))
        yield path
    finally:
        path.unlink(missing_ok=True)


def name(folder: IndexFolder, written: Path, number: int) -> Path:
    """Make a written file one of a generation, and return its new path."""
    share_like(folder.generations, written)
    sync(written)
    return written.rename(written.with_name(f"{number:06}-{checksum(written)}.db"))


@contextmanager
def draft(folder: IndexFolder, earlier: list[str], keep_live: bool) -> Iterator[str]:
    """Yield a file to write, which is published if the block ends well. Hold the publish lock.

    `earlier` names the files that it holds changes to.
    """
    with unpublished(folder, [] if earlier else files_of(folder, Path(folder.search_db))) as path:
        yield str(path)
        _publish(folder, path, earlier, keep_live)


def keep_only(folder: IndexFolder, successors: dict[str, Path]) -> None:
    """Put these files in the places of those that they are listed under, and drop all others."""
    live = live_file(folder)
    if is_paused(folder) and paused_at(folder) in successors:
        pause(folder, successors[paused_at(folder)].name)
    if successors[live.name] != live:
        point_at(folder, successors[live.name])
    for path in reversed(numbered(folder)):
        if path not in successors.values():
            path.unlink()


def _publish(folder: IndexFolder, written: Path, earlier: list[str], keep_live: bool) -> None:
    older, live = numbered(folder), live_file(folder)
    point_at(folder, name(folder, written, number_of(older[-1]) + 1 if older else 1))
    # The files of a damaged generation are nothing to go back to.
    spoiled = [] if keep_live else files_of(folder, live)
    sound = [path for path in older if not set(files_of(folder, path)) & set(spoiled)]
    before = [live] if keep_live else sound[-1:]
    kept = {path for newest in before for path in files_of(folder, newest)}
    for path in reversed(older):
        if path not in kept and path.name not in earlier:
            path.unlink()


def point_at(folder: IndexFolder, generation: Path) -> None:
    sync(folder.generations)
    link = Path(folder.search_db + ".tmp")
    link.unlink(missing_ok=True)
    link.symlink_to(generation.relative_to(folder.path))
    adopt(link)
    link.replace(folder.search_db)
    sync(folder.path)


def drop_all(folder: IndexFolder) -> None:
    """Delete all generations after a move to OpenSearch, since no removal would reach them."""
    Path(folder.search_db).unlink(missing_ok=True)
    with suppress(FileNotFoundError):
        shutil.rmtree(folder.generations)
