"""Reads commercials: a row each, as `word#html#price#owner`."""

import re
import sys

from searchkit.config.grammar import read_text
from searchkit.errors import UsageError
from searchkit.search.commercials import MOST_WORDS, key_of
from searchkit.store.curation import Commercial

LONGEST_HTML = 16 << 10


def read_rows(path: str | None, priced: bool) -> dict[int, Commercial]:
    """By line number. One bad row refuses them all."""
    from_stdin = path in (None, "-")
    text = read_text(sys.stdin.fileno() if from_stdin else str(path))
    rows = {}
    for number, line in enumerate(text.split("\n"), 1):
        try:
            if line.strip():
                rows[number] = _commercial(line.strip(), priced)
        except ValueError as problem:
            raise UsageError(
                f"{'stdin' if from_stdin else path}:{number}: {problem}; nothing was changed"
            ) from None
    return rows


def _commercial(line: str, priced: bool) -> Commercial:
    # The HTML may hold #, and so may the end of a word such as C#.
    row = (
        re.fullmatch(r"([^#]*(?:#(?=#.*#.*#))?)#(.*)#([^#]*)#([^#]*)", line)
        if line.count("#") > 2
        else None
    )
    if not row:
        raise ValueError("a row is word#html#price#owner")
    word, html, price, owner = (cell.strip() for cell in row.groups())
    key = key_of(word)
    if not 0 < len(key.split()) <= MOST_WORDS:
        raise ValueError(f"a row starts with a word, or with up to {MOST_WORDS}")
    if not 0 < len(html) <= LONGEST_HTML:
        raise ValueError(f"the HTML must be 1 to {LONGEST_HTML:,} characters long")
    if priced and not re.fullmatch(r"[0-9]{1,12}(\.[0-9]+)?", price):
        raise ValueError(f"the price {price[:20]!r} is not a number such as 20 or 0.5")
    return Commercial(key, word, html, float(price) if priced else 0, owner)
