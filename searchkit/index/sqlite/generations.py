"""Publishes, rolls back and deletes generations of search.db.

A generation is published by swapping a symbolic link, and never changes after that.
"""

import os
import re
import shutil
import zlib
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from searchkit.errors import Error
from searchkit.index.pause import pause, paused_at
from searchkit.layout import IndexFolder, make_folder
from searchkit.ownership import adopt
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


def is_intact(folder: IndexFolder) -> bool:
    """Return False if the published file fails its checksum. A plain copy has none to fail."""
    name = _NAME.fullmatch(_live(folder).name)
    return name is None or name[1] == _checksum(Path(folder.search_db))


def _live(folder: IndexFolder) -> Path:
    return Path(folder.generations, os.path.basename(os.path.realpath(folder.search_db)))


@contextmanager
def draft(folder: IndexFolder, from_live: bool, keep_live: bool) -> Iterator[str]:
    """Yield a path to write, and publish that file unless the block raises.

    The file starts as a copy of the live generation if `from_live`. `keep_live` keeps the live one
    for a rollback, instead of the one before it. Hold the publish lock.
    """
    make_folder(folder.generations, folder.data)
    path = Path(folder.generations, _DRAFT)
    path.unlink(missing_ok=True)
    try:
        with suppress(FileNotFoundError):
            check_room(folder.generations, os.path.getsize(folder.search_db))
        if from_live:
            shutil.copyfile(folder.search_db, path)
        yield str(path)
        _publish(folder, path, keep_live)
    finally:
        path.unlink(missing_ok=True)


def _publish(folder: IndexFolder, written: Path, keep_live: bool) -> None:
    older, live = _numbered(folder), _live(folder)
    share_like(folder.generations, written)
    sync(written)
    number = _number(older[-1]) + 1 if older else 1
    _point_at(folder, written.rename(written.with_name(f"{number:06}-{_checksum(written)}.db")))
    others = [path for path in older if path != live]
    kept = live if keep_live else others[-1] if others else None
    for path in older:
        if path != kept:
            path.unlink()


def _point_at(folder: IndexFolder, generation: Path) -> None:
    sync(folder.generations)
    link = Path(folder.search_db + ".tmp")
    link.unlink(missing_ok=True)
    link.symlink_to(generation.relative_to(folder.path))
    adopt(link)
    link.replace(folder.search_db)
    sync(folder.path)


def drop_earlier(folder: IndexFolder) -> None:
    for path in set(_numbered(folder)) - {_live(folder)}:
        path.unlink()


def drop_all(folder: IndexFolder) -> None:
    """Delete all generations after a move to OpenSearch, since no removal would reach them."""
    Path(folder.search_db).unlink(missing_ok=True)
    with suppress(FileNotFoundError):
        shutil.rmtree(folder.generations)


def roll_back(folder: IndexFolder) -> None:
    live = _live(folder)
    numbered = _numbered(folder)
    earlier = numbered[: numbered.index(live)] if live in numbered else numbered
    if not earlier:
        raise Error(
            f"index '{folder.name}' has no earlier generation", "`index --rebuild` makes a new one"
        )
    pause(folder, earlier[-1].name)
    _point_at(folder, earlier[-1])


def relink_paused(folder: IndexFolder) -> None:
    """Point search.db again at the generation that was rolled back to.

    Publishing anew would bring back what the operator rolled back from.
    """
    generation = Path(folder.generations, paused_at(folder))
    if not generation.is_file() or _checksum(generation) not in generation.name:
        raise Error(
            "the index that was rolled back to is damaged", "`index` publishes the newest pages"
        )
    _point_at(folder, generation)
