"""Publishes the files of search.db by swapping a link. A file never changes after that.

The link leads to a generation's newest file, which names any files that it holds changes to. The
files of the live generation and of the one before it are kept.
"""

import os
import re
import shutil
import zlib
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from searchkit.errors import Error, IndexUnavailable, OlderFormat
from searchkit.index.pause import pause, paused_at
from searchkit.index.sqlite.reader import SqliteReader, open_segment
from searchkit.layout import IndexFolder, adopt, make_folder
from searchkit.storage import databases, formats
from searchkit.storage.files import check_room, share_like, sync

_NAME = re.compile(r"[0-9]+-([0-9a-f]{8})\.db")
_DRAFT = "draft.tmp"


def _numbered(folder: IndexFolder) -> list[Path]:
    """Return the generations, oldest first. Each is named NUMBER-CHECKSUM.db."""
    found = Path(folder.generations).glob("*.db")
    return sorted((path for path in found if _NAME.fullmatch(path.name)), key=_number)


def _number(generation: Path) -> int:
    return int(generation.name.partition("-")[0])


def _checksum(path: Path) -> str:
    checksum = 0
    with path.open("rb") as file:
        while chunk := file.read(1 << 20):
            checksum = zlib.crc32(chunk, checksum)
    return f"{checksum:08x}"


def _is_readable(path: Path) -> bool:
    with suppress(OSError, Error, *databases.DAMAGE):
        open_segment(str(path)).connection.close()
        return True
    return False


def _files_of(folder: IndexFolder, newest: Path) -> list[Path]:
    """Return the files of the generation that ends with this one, the oldest first."""
    try:
        segment = open_segment(str(newest))
    except (OSError, Error, *databases.DAMAGE):
        return [newest]
    segment.connection.close()
    return [*(Path(folder.generations, name) for name in segment.earlier), newest]


def live_names(folder: IndexFolder) -> list[str]:
    """Return the names of the live generation's files; none if search.db is a plain copy."""
    live = _live(folder)
    return [path.name for path in _files_of(folder, live)] if _NAME.fullmatch(live.name) else []


def is_intact(folder: IndexFolder, quickly: bool = False) -> bool:
    """Return True if the live files are as they were written. A plain copy has no checksum.

    `quickly` reads only those that were written to after the link was made.
    """
    published = os.lstat(folder.search_db).st_mtime_ns
    paths = (Path(folder.generations, name) for name in live_names(folder))
    suspects = (path for path in paths if not quickly or path.stat().st_mtime_ns > published)
    return all(_checksum(path) in path.name for path in suspects)


def _live(folder: IndexFolder) -> Path:
    return Path(folder.generations, os.path.basename(os.path.realpath(folder.search_db)))


@contextmanager
def draft(folder: IndexFolder, earlier: list[str], keep_live: bool) -> Iterator[str]:
    """Yield a file to write, which is published if the block ends well. Hold the publish lock.

    `earlier` names the files that it holds changes to.
    """
    make_folder(folder.generations, folder.data)
    path = Path(folder.generations, _DRAFT)
    path.unlink(missing_ok=True)
    try:
        with suppress(FileNotFoundError):
            live = [] if earlier else _files_of(folder, Path(folder.search_db))
            check_room(folder.generations, sum(file.stat().st_size for file in live))
        yield str(path)
        _publish(folder, path, earlier, keep_live)
    finally:
        path.unlink(missing_ok=True)


def _publish(folder: IndexFolder, written: Path, earlier: list[str], keep_live: bool) -> None:
    older, live = _numbered(folder), _live(folder)
    share_like(folder.generations, written)
    sync(written)
    number = _number(older[-1]) + 1 if older else 1
    _point_at(folder, written.rename(written.with_name(f"{number:06}-{_checksum(written)}.db")))
    # The files of a damaged generation are nothing to go back to.
    spoiled = [] if keep_live else _files_of(folder, live)
    sound = [path for path in older if not set(_files_of(folder, path)) & set(spoiled)]
    before = [live] if keep_live else sound[-1:]
    kept = {path for newest in before for path in _files_of(folder, newest)}
    for path in reversed(older):
        if path not in kept and path.name not in earlier:
            path.unlink()


def _point_at(folder: IndexFolder, generation: Path) -> None:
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


class SqliteStore:
    """The `IndexStore` of the SQLite backend: see index/interfaces.py."""

    backend, name, publisher = "sqlite", "search.db", ""

    def __init__(self, folder: IndexFolder) -> None:
        self.folder = folder

    def fault(self, quickly: bool = False) -> str:
        try:
            with SqliteReader(self.folder):
                return "" if is_intact(self.folder, quickly) else "damaged"
        except formats.NewerFormat:
            raise
        except OlderFormat:
            return "outdated"
        except IndexUnavailable:
            return "damaged" if os.path.exists(self.folder.search_db) else "missing"

    def check_is_own(self) -> None:
        """Do nothing: no other folder can have published here."""

    def roll_back(self) -> None:
        live = _live(self.folder)
        numbered = _numbered(self.folder)
        earlier = numbered[: numbered.index(live)] if live in numbered else numbered
        if not (earlier and _is_readable(earlier[-1])):
            raise Error(
                f"index '{self.folder.name}' has no earlier generation",
                "`index --rebuild` makes a new one",
            )
        pause(self.folder, earlier[-1].name)
        _point_at(self.folder, earlier[-1])

    def relink_paused(self) -> None:
        """Point search.db again at the generation that was rolled back to.

        Publishing anew would bring back what the operator rolled back from.
        """
        generation = Path(self.folder.generations, paused_at(self.folder))
        if not all(
            file.is_file() and _checksum(file) in file.name
            for file in _files_of(self.folder, generation)
        ):
            raise Error(
                "the index that was rolled back to is damaged", "`index` publishes the newest pages"
            )
        _point_at(self.folder, generation)

    def drop_earlier(self) -> None:
        for path in set(_numbered(self.folder)) - set(_files_of(self.folder, _live(self.folder))):
            path.unlink()

    def delete(self) -> None:
        """Do nothing: this backend stores nothing outside the index's folder."""

    def show_overlay(self) -> bool:
        return False
