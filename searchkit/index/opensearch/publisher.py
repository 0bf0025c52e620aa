"""The name under which this machine publishes."""

import re
import secrets
from hashlib import sha1
from pathlib import Path

from searchkit.config.storage import NAME, StorageConfig
from searchkit.errors import ConfigError
from searchkit.layout import IndexFolder
from searchkit.ownership import write_text
from searchkit.storage import files, locks


def known_publisher(folder: IndexFolder, config: StorageConfig) -> str:
    """Empty if it has none yet."""
    path = Path(folder.file("publisher"))
    if config.publisher or not path.exists():
        return config.publisher
    name = path.read_text("utf-8-sig", "replace").strip()
    if not re.fullmatch(NAME, name):
        raise ConfigError(f"{path} is damaged", "name this machine's Publisher in storage.cnf")
    return name


def own_publisher(folder: IndexFolder, config: StorageConfig) -> str:
    """By default random: two machines with one host name would replace each other's pages."""
    if not config.publisher:
        _draw_once(folder, "publisher")
    return known_publisher(folder, config)


def folder_id(folder: IndexFolder) -> str:
    """Tells this folder's builds from those of one with a copy of its storage.cnf or its backup."""
    return sha1(_draw_once(folder, "folder-mark").read_bytes().strip()).hexdigest()[:8]


def _draw_once(folder: IndexFolder, name: str) -> Path:
    path = Path(folder.file(name))
    with locks.held(folder.file("publisher.lock")):
        if not path.exists():
            draft = path.with_suffix(".tmp")
            write_text(str(draft), secrets.token_hex(6) + "\n")
            files.sync(draft)
            draft.replace(path)
    return path
