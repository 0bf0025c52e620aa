"""Reads plain text."""

import re

from searchkit.core.blocks import PARAGRAPH
from searchkit.extract.document import Document, one_line
from searchkit.extract.format import Format, Original, ReadOptions

LONGEST_TITLE_LINE = 120


def read_plain(original: Original, _: ReadOptions) -> Document:
    text = original.plain_text().replace("\r\n", "\n").replace("\r", "\n")
    paragraphs = [line for part in re.split(r"\n[ \t]*\n", text) if (line := one_line(part))]
    return Document(
        title=title_line(text),
        blocks=paragraphs,
        kinds=PARAGRAPH * len(paragraphs),
        anchors=[""] * len(paragraphs),
    )


FORMAT = Format(("text/plain",), read_plain, revision=3, can_be_cut=True)


def title_line(text: str) -> str:
    """Return the first line with words in it, if it is short enough to be a title."""
    lines = (one_line(line).strip("#=*- ") for line in text[:2_000].splitlines())
    first = next((line for line in lines if sum(map(str.isalpha, line)) > 2), "")
    return first if len(first) <= LONGEST_TITLE_LINE else ""
