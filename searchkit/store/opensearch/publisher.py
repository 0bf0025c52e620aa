"""The name under which this machine publishes."""

import re
import secrets
from pathlib import Path

from searchkit.config.storage import NAME, StorageConfig
from searchkit.errors import ConfigError
from searchkit.layout import IndexFolder
from searchkit.store import generations, locks


def known_publisher(folder: IndexFolder, config: StorageConfig) -> str:
    """Empty if it has none yet."""
    path = Path(folder.file("publisher"))
    if config.publisher or not path.exists():
        return config.publisher
    name = path.read_text("utf-8-sig", "replace").strip()
    if not re.fullmatch(NAME, name):
        raise ConfigError(f"{path} is damaged; name this machine's Publisher in storage.cnf")
    return name


def own_publisher(folder: IndexFolder, config: StorageConfig) -> str:
    """By default random: two machines with one host name would replace each other's pages."""
    with locks.held(folder.file("publisher.lock")):
        if not known_publisher(folder, config):
            draft = Path(folder.file("publisher.tmp"))
            draft.write_text(secrets.token_hex(6) + "\n")
            generations.sync(draft)
            draft.replace(folder.file("publisher"))
    return known_publisher(folder, config)
