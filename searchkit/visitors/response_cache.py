"""Caches answers in files. A key hashes to one slot, so the cache cannot outgrow its slots.

Reading and storing never fail: without a usable web folder the cache holds nothing.
"""

from __future__ import annotations

import json
import os
import time
from _thread import get_ident
from contextlib import suppress
from zlib import crc32

from searchkit.layout import IndexFolder
from searchkit.lazy import Any
from searchkit.visitors import web_folder

NAME = web_folder.CACHE
LARGEST = 256 << 10


def _slot(folder: IndexFolder, slots: int, key: str) -> str:
    return os.path.join(folder.web, NAME, f"{crc32(key.encode()) % slots}.json")


def get(folder: IndexFolder, slots: int, key: str) -> Any:
    """Return the value stored for a key, or None."""
    try:
        with open(_slot(folder, slots, key), "rb", opener=web_folder.open_shared) as file:
            stored_key, value = json.loads(file.read(LARGEST))
    except (OSError, ValueError, TypeError):
        return None
    return value if stored_key == key else None


def put(folder: IndexFolder, slots: int, key: str, value: object) -> None:
    if len(text := json.dumps([key, value]).encode()) > LARGEST:
        return
    with suppress(OSError):
        draft = os.path.join(web_folder.part(folder, NAME), f"{os.getpid()}-{get_ident()}.tmp")
        try:
            with open(draft, "wb", opener=web_folder.open_shared) as file:
                file.write(text)
            os.replace(draft, _slot(folder, slots, key))
        finally:
            web_folder.discard(draft)


def trim(folder: IndexFolder, keep: int) -> int:
    """Delete all but the newest `keep` files, and return how many were deleted."""
    dated = []
    for entry in web_folder.files_in(folder, NAME):
        with suppress(FileNotFoundError):
            dated.append((entry.stat().st_mtime_ns, entry.path))
    return sum(web_folder.discard(path) for _, path in sorted(dated, reverse=True)[keep:])


def expire(folder: IndexFolder, seconds: float) -> None:
    """Delete the answers that are older than that. Each holds its query."""
    for entry in web_folder.files_in(folder, NAME):
        with suppress(FileNotFoundError):
            if time.time() - entry.stat().st_mtime >= seconds:
                web_folder.discard(entry.path)
