"""Records how a detached searchd was started, so that `status` can start it again."""

import json
from contextlib import suppress
from pathlib import Path
from typing import Any

from searchkit.layout import IndexFolder
from searchkit.ownership import write_text

_FILE = "searchd.json"


def remember(folder: IndexFolder, listen: str, arguments: list[str]) -> None:
    with suppress(PermissionError):
        write_text(folder.file(_FILE), json.dumps({"listen": listen, "arguments": arguments}))


def forget(folder: IndexFolder) -> None:
    Path(folder.file(_FILE)).unlink(missing_ok=True)


def recall(folder: IndexFolder) -> dict[str, Any] | None:
    """Return the recorded `listen` and `arguments`, or None if there is no usable record."""
    with suppress(FileNotFoundError, ValueError):
        return dict(json.loads(Path(folder.file(_FILE)).read_text()))
    return None
