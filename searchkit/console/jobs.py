"""Runs a command for the console, such as a crawl. It outlives the request, and searchd too."""

import fcntl
import os
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

from searchkit.admin.deployment import import_paths
from searchkit.errors import Busy
from searchkit.layout import IndexFolder, adopt

LOG = "console.log"
SHOWN = 8_000  # bytes of its output
_ENDED = "exit status "
# The shell leaves at once, so no worker has a child to wait for.
_SCRIPT = f'("$@"; echo "{_ENDED}$?") &'


@dataclass(frozen=True)
class Job:
    command: str
    output: str
    is_running: bool
    status: str  # empty unless it has ended by itself


def start(folder: IndexFolder, arguments: list[str]) -> None:
    """Run a command of ours. It holds the lock on its output for as long as it lives."""
    with open(
        folder.file(LOG), "ab", opener=lambda path, flags: os.open(path, flags, 0o600)
    ) as log:
        adopt(folder.file(LOG))
        try:
            fcntl.flock(log, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            raise Busy("the last fetch is still running", "wait for it to end") from None
        log.truncate(0)
        log.write(" ".join(arguments).encode(errors="replace") + b"\n")
        log.flush()
        environment = os.environ | {"PYTHONPATH": os.pathsep.join(import_paths())}
        environment |= {"SEARCHKIT_DATA": folder.data, "SEARCHKIT_INDEX": folder.name}
        command = [sys.executable, "-P", "-m", "searchkit", *arguments]
        subprocess.run(
            ["/bin/sh", "-c", _SCRIPT, "sh", *command],
            stdin=subprocess.DEVNULL,
            stdout=log,
            stderr=log,
            env=environment,
            start_new_session=True,
            check=True,
        )


def last(folder: IndexFolder) -> Job | None:
    if not os.access(path := Path(folder.file(LOG)), os.R_OK):
        return None
    with path.open("rb") as log:
        try:
            fcntl.flock(log, fcntl.LOCK_SH | fcntl.LOCK_NB)
            is_running = False
        except BlockingIOError:
            is_running = True
        command, output = (
            part.decode(errors="replace") for part in (log.readline(), log.read()[-SHOWN:])
        )
    before, ended, status = output.rpartition(_ENDED)
    return Job(
        command.strip(), before if ended else output, is_running, status.strip() if ended else ""
    )
