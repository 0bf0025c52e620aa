"""Runs the operator's program to turn another type into one that is built in."""

import os
import signal
import subprocess
import tempfile
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from searchkit.extract.document import Unreadable, one_line


@dataclass(frozen=True)
class Converter:
    output_type: str
    command: tuple[str, ...]
    seconds: float


def convert(converter: Converter, body: bytes, suffixes: tuple[str, str], most_bytes: int) -> bytes:
    """Return up to `most_bytes` of the converter's output for `body`, or raise Unreadable.

    Without `$in` the program reads stdin, and without `$out` it writes stdout. The files get the
    suffixes of their types, because programs go by those.
    """
    with tempfile.TemporaryDirectory(prefix="searchkit-") as folder:
        source, result = Path(folder, "in" + suffixes[0]), Path(folder, "out" + suffixes[1])
        printed, errors = Path(folder, "stdout"), Path(folder, "stderr")
        source.write_bytes(body)
        command = [
            word.replace("$in", str(source)).replace("$out", str(result))
            for word in converter.command
        ]
        status = _run(command, converter.seconds, source, printed, errors)
        if status:
            complaint = one_line(_head(errors, 200).decode(errors="replace"))
            raise Unreadable(f"the converter {command[0]} exited with {status}: {complaint}")
        writes_file = any("$out" in word for word in converter.command)
        if writes_file and not result.is_file():
            raise Unreadable(f"the converter {command[0]} wrote nothing to $out")
        return _head(result if writes_file else printed, most_bytes)


def _run(command: list[str], seconds: float, source: Path, printed: Path, errors: Path) -> int:
    with source.open("rb") as stdin, printed.open("wb") as stdout, errors.open("wb") as stderr:
        try:
            process = subprocess.Popen(
                command, stdin=stdin, stdout=stdout, stderr=stderr, start_new_session=True
            )
        except OSError as error:
            raise Unreadable(f"the converter {command[0]} cannot run: {error.strerror}") from None
    try:
        return process.wait(seconds)
    except subprocess.TimeoutExpired:
        raise Unreadable(f"the converter {command[0]} took more than {seconds:g} s") from None
    finally:
        with suppress(ProcessLookupError, PermissionError):
            os.killpg(process.pid, signal.SIGKILL)  # with whatever it started
        process.wait()


def _head(path: Path, most_bytes: int) -> bytes:
    with path.open("rb") as file:
        return file.read(most_bytes)
