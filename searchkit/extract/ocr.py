"""Reads a PDF page that is only a picture, through Tesseract."""

import hashlib
import re
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from searchkit.extract.converter import Converter, convert

DOTS_AN_INCH = 300
MOST_DOTS = 5_000  # along a side
MOST_TEXT = 1 << 20
REVISION = 2
# Tesseract sets the letters of Chinese, Japanese and Thai apart, and a line may end within a word.
_UNSPACED = "[\u0e00-\u0e7f\u3001-\u30ff\u3400-\u9fff]"
_SPACES_IN_A_WORD = re.compile(f"(?<={_UNSPACED})(?: +| *\n *)(?={_UNSPACED})")


@dataclass(frozen=True)
class Ocr:
    languages: tuple[str, ...]
    seconds: float  # for each page
    before_page: Callable[[], None] = lambda: None

    def key_of(self, body: bytes) -> str:
        """Return what the texts of a file's pages are kept under, before each page's number."""
        return f"{hashlib.sha1(body).hexdigest()[:16]} {'+'.join(self.languages)} {REVISION}"

    def text_of(self, page: Any) -> str:
        """Return the text on a page of pypdfium2's, or raise Unreadable."""
        self.before_page()
        scale = min(DOTS_AN_INCH / 72, MOST_DOTS / max(*page.get_size(), 1))
        bitmap = page.render(scale=scale, grayscale=True)
        # Its rows may be padded, which only adds a margin.
        picture = b"P5 %d %d 255\n" % (bitmap.stride, bitmap.height) + bytes(bitmap.buffer)
        # Pages of several files are read side by side already.
        command = (
            "env",
            "OMP_THREAD_LIMIT=1",
            "tesseract",
            "$in",
            "stdout",
            "-l",
            "+".join(self.languages),
            "--psm",
            "1",  # which first finds out which way is up
            "--dpi",
            str(max(round(72 * scale), 70)),
        )
        found = convert(
            Converter("text/plain", command, self.seconds), picture, (".pgm", ".txt"), MOST_TEXT
        )
        return without_spaces_in_words(found.decode(errors="replace"))


def without_spaces_in_words(text: str) -> str:
    return _SPACES_IN_A_WORD.sub("", text)
