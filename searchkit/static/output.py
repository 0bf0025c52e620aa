"""Writes a static search's files, and deletes only those that it can tell for its own.

A piece is named by its content, and `searchkit.js` names the pieces. That file is replaced last and
whole, so the search is always the old one or the new one.
"""

import os
import re
import zlib
from collections import deque
from collections.abc import Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager, suppress
from hashlib import sha256
from pathlib import Path
from threading import get_native_id

import deflate
import msgspec

from searchkit.crawl.policy.built_site import BUILD, ENTRY, OWN_FILES, PIECES, is_written_by_us
from searchkit.errors import UsageError
from searchkit.storage import files

NAME_BYTES = 6
WRITERS, MOST_WAITING = 2, 256
_DRAFT = ".searchkit-{}.tmp"
_PIECE = re.compile(r"[0-9a-f]{12}\.bin")


def as_json(value: object) -> bytes:
    return msgspec.json.encode(value)


def name_of(content: bytes) -> str:
    return sha256(content).hexdigest()[: 2 * NAME_BYTES]


def check(folder: Path) -> None:
    """Raise unless the search can be written there without loss."""
    for path in (folder / name for name in OWN_FILES):
        if os.path.lexists(path) and not is_written_by_us(path):
            raise UsageError(
                f"{path} was not written by `static`, and would be replaced",
                "move it, or choose another folder with --output",
            )


class Output:
    def __init__(self, folder: Path, writers: ThreadPoolExecutor) -> None:
        self.folder, self.pieces = folder, folder / PIECES
        self.sizes: dict[Path, int] = {}
        self._writers = writers
        self._waiting: deque[Future[None]] = deque()

    def piece(self, content: bytes) -> str:
        """Write a piece, compressed since a file server may not do so, and return its name."""
        name = name_of(content)
        self._waiting.append(self._writers.submit(self._write_piece, name, content))
        if len(self._waiting) > MOST_WAITING:
            self._waiting.popleft().result()
        return name

    def _write_piece(self, name: str, content: bytes) -> None:
        self._write(self.pieces / f"{name}.bin", deflate.zlib_compress(content))

    def _write(self, path: Path, content: bytes | bytearray) -> None:
        self.sizes[path] = len(content)
        with suppress(FileNotFoundError):
            if path.read_bytes() == content:  # its time stays, for rsync and caches
                return
        draft = self.folder / _DRAFT.format(get_native_id())
        draft.write_bytes(content)
        draft.replace(path)

    def finish(self) -> None:
        while self._waiting:
            self._waiting.popleft().result()

    def switch(self, own_files: dict[str, bytes]) -> None:
        """Make the pieces the live ones, and delete the earlier ones."""
        self.finish()
        for name in sorted(own_files, key=lambda name: (name == BUILD, name == ENTRY)):
            self._write(self.folder / name, own_files[name])
        for path in list(self.pieces.iterdir()):
            if _PIECE.fullmatch(path.name) and path not in self.sizes and _is_piece(path):
                path.unlink()
        for draft in self.folder.glob(_DRAFT.format("*")):
            draft.unlink()


def _is_piece(path: Path) -> bool:
    try:
        return name_of(zlib.decompress(path.read_bytes())) == path.stem
    except (OSError, zlib.error):
        return False


@contextmanager
def writing(folder: Path) -> Iterator[Output]:
    (folder / PIECES).mkdir(parents=True, exist_ok=True)
    with files.locked(folder / PIECES, wait=True), ThreadPoolExecutor(WRITERS) as writers:
        check(folder)
        yield Output(folder, writers)
