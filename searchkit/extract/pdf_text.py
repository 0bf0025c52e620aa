"""Mends the text that PDFium gives for a page: broken words, loose accents and reversed lines."""

import re
import unicodedata
from typing import Any

# PDFium marks a hyphen at a line's end as U+FFFE or U+0002 when it is sure of one.
_BROKEN_WORD = re.compile(r"[\ufffe\x02]\s*|(?<=[^\W\d_])[-\u00ad\u2010]\r?\n(?=[a-zß-ÿа-я])")
# TeX's older fonts draw an accent as a sign of its own, before its letter.
_MARKS = dict(
    zip("¨´ˆ˜¸˚ˇ˘˝˙", "\u0308\u0301\u0302\u0303\u0327\u030a\u030c\u0306\u030b\u0307", strict=True)
)
_MARKS["`"] = "\u0300"
# An acute before s is an apostrophe, and a grave that starts a word is a quotation mark.
_LOOSE_ACCENT = re.compile(r"([¨ˆ˜¸˚ˇ˘˝˙]|´(?![st]\b)|(?<=[^\W\d_])`)([A-Za-zı])")
_RIGHT_TO_LEFT = re.compile("[\u05d0-\u06ff]{2,}(?: [\u05d0-\u06ff]+)*")


def text_of(text_page: Any, most_letters: int) -> str:
    text = text_page.get_text_range()[:most_letters]
    if not text.isascii():
        text = _RIGHT_TO_LEFT.sub(lambda run: _in_reading_order(text_page, run), text)
    return mended(text)


def mended(text: str) -> str:
    return _LOOSE_ACCENT.sub(_composed, _BROKEN_WORD.sub("", text))


def _composed(loose: re.Match[str]) -> str:
    letter = unicodedata.normalize("NFC", loose[2].replace("ı", "i") + _MARKS[loose[1]])
    return letter if len(letter) == 1 else loose[0]


def _in_reading_order(text_page: Any, run: re.Match[str]) -> str:
    """PDFium reverses every such run, also one that was drawn from the right to begin with."""
    from pypdfium2 import PdfiumError, raw

    ends = (run.start(), run.end() - 1)
    try:
        first, last = (
            text_page.get_charbox(raw.FPDFText_GetCharIndexFromTextIndex(text_page, at))[0]
            for at in ends
        )
    except PdfiumError:
        return run[0]
    is_number = any(map(str.isdigit, run[0]))  # digits run from the left in these scripts too
    return run[0][::-1] if first < last and not is_number else run[0]
