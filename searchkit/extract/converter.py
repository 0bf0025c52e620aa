"""Runs the outside programs that make a file readable: the operator's converters, and Tesseract."""

import hashlib
import os
import re
import signal
import subprocess
import tempfile
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from searchkit.extract.document import Unreadable, one_line

# Of OCR:
DOTS_AN_INCH = 300
MOST_DOTS = 5_000  # along a side
MOST_TEXT = 1 << 20
OCR_REVISION = 2
# Tesseract sets the letters of Chinese, Japanese and Thai apart, and a line may end within a word.
_UNSPACED = "[\u0e00-\u0e7f\u3001-\u30ff\u3400-\u9fff]"
_SPACES_IN_A_WORD = re.compile(f"(?<={_UNSPACED})(?: +| *\n *)(?={_UNSPACED})")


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


@dataclass(frozen=True)
class Ocr:
    """Reads a PDF page that is only a picture."""

    languages: tuple[str, ...]
    seconds: float  # for each page
    before_page: Callable[[], None] = lambda: None

    def key_of(self, body: bytes) -> str:
        """Return what the texts of a file's pages are kept under, before each page's number."""
        return f"{hashlib.sha1(body).hexdigest()[:16]} {'+'.join(self.languages)} {OCR_REVISION}"

    def text_of(self, page: Any) -> str:
        """Return the text on a page of pypdfium2's, or raise Unreadable."""
        self.before_page()
        scale = min(DOTS_AN_INCH / 72, MOST_DOTS / max(*page.get_size(), 1))
        bitmap = page.render(scale=scale, grayscale=True)
        # Its rows may be padded, which only adds a margin.
        picture = b"P5 %d %d 255\n" % (bitmap.stride, bitmap.height) + bytes(bitmap.buffer)
        # Pages of several files are read side by side already.
        program = ("env", "OMP_THREAD_LIMIT=1", "tesseract", "$in", "stdout")
        languages, dpi = "+".join(self.languages), str(max(round(72 * scale), 70))
        # In this mode it first finds out which way is up.
        command = (*program, "-l", languages, "--psm", "1", "--dpi", dpi)
        tesseract = Converter("text/plain", command, self.seconds)
        found = convert(tesseract, picture, (".pgm", ".txt"), MOST_TEXT)
        return without_spaces_in_words(found.decode(errors="replace"))


def without_spaces_in_words(text: str) -> str:
    return _SPACES_IN_A_WORD.sub("", text)
