"""Finds or makes the name under which this machine publishes, and its folder's id."""

import os
import re
import secrets
from contextlib import suppress
from hashlib import sha1
from pathlib import Path

from searchkit.config.storage import NAME, StorageConfig
from searchkit.errors import ConfigError
from searchkit.layout import IndexFolder, write_text
from searchkit.storage import files


def known_publisher(folder: IndexFolder, config: StorageConfig) -> str:
    """Return this machine's publisher name, or an empty string if it has none yet."""
    path = Path(folder.file("publisher"))
    if config.publisher or not path.exists():
        return config.publisher
    name = path.read_text("utf-8-sig", "replace").strip()
    if not re.fullmatch(NAME, name):
        raise ConfigError(f"{path} is damaged", "name this machine's Publisher in storage.cnf")
    return name


def own_publisher(folder: IndexFolder, config: StorageConfig) -> str:
    """Return this machine's publisher name, making one if there is none.

    The default is random: two machines with one host name would replace each other's pages.
    """
    if not config.publisher:
        _draw_once(folder, "publisher")
    return known_publisher(folder, config)


def folder_id(folder: IndexFolder) -> str:
    """Return the id that tells this folder's builds from those of any other.

    Another folder has the same publisher name if it has a copy of storage.cnf or of a backup.
    """
    return sha1(_draw_once(folder, "folder-mark").read_bytes().strip()).hexdigest()[:8]


def _draw_once(folder: IndexFolder, name: str) -> Path:
    """Return the path of a file with a random token, creating it if it is missing."""
    path = Path(folder.file(name))
    if not path.exists():
        draft = path.with_suffix(f".{secrets.token_hex(4)}.tmp")
        write_text(str(draft), secrets.token_hex(6) + "\n")
        files.sync(draft)
        with suppress(FileExistsError):  # another was quicker
            os.link(draft, path)
        draft.unlink()
    return path
