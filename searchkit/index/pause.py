"""Pauses publishing after a rollback, until the operator runs `index`."""

import os
from pathlib import Path

from searchkit.layout import IndexFolder, write_text

_PAUSED = "publishing-paused"


def pause(folder: IndexFolder, at: str) -> None:
    write_text(folder.file(_PAUSED), at)


def paused_at(folder: IndexFolder) -> str:
    """Return the name of the generation or build that was rolled back to."""
    return Path(folder.file(_PAUSED)).read_text()


def is_paused(folder: IndexFolder) -> bool:
    return os.path.exists(folder.file(_PAUSED))


def resume(folder: IndexFolder) -> None:
    Path(folder.file(_PAUSED)).unlink(missing_ok=True)
