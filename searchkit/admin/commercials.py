"""Reads, lists, adds and removes commercials, which are sponsored results.

A file describes each in a row `word#html#price#owner`.
"""

import re
import sqlite3
import sys
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field, replace

from searchkit.config.grammar import read_text
from searchkit.errors import UsageError
from searchkit.search.curation import MOST_WORDS, key_of
from searchkit.storage import curation
from searchkit.store.database import CrawlDb
from searchkit.store.overlay import changing

LONGEST_HTML = 16 << 10
HIGHEST_PRICE = 1e12
_CURE = "nothing was changed, so correct it and try again"


@dataclass(frozen=True)
class Commercial:
    """A sponsored result: `html` that is shown for queries that hold `word`.

    Among the commercials of one word, each is drawn in proportion to its `price`.
    """

    word: str
    html: str
    price: float = 0
    owner: str = ""
    odds: float = field(default=0, compare=False)  # of being drawn; set only in a listing

    def __post_init__(self) -> None:
        if not 0 < len(key_of(self.word).split()) <= MOST_WORDS:
            raise UsageError(f"a commercial is for a word, or for up to {MOST_WORDS}", _CURE)
        if not 0 < len(self.html) <= LONGEST_HTML:
            raise UsageError(f"the HTML must be 1 to {LONGEST_HTML:,} characters long", _CURE)
        if not 0 <= self.price <= HIGHEST_PRICE:
            raise UsageError("a price is a number such as 20 or 0.5", _CURE)


def read_rows(path: str | None, priced: bool) -> dict[int, Commercial]:
    """Return the commercials of a file or of stdin, by line. One bad row refuses them all."""
    from_stdin = path in (None, "-")
    text = read_text(sys.stdin.fileno() if from_stdin else str(path))
    rows = {}
    for number, line in enumerate(text.split("\n"), 1):
        try:
            if line.strip():
                rows[number] = _parse(line.strip(), priced)
        except UsageError as error:
            place = f"{'stdin' if from_stdin else path}:{number}"
            raise UsageError(f"{place}: {error.cause}", error.cure) from None
    return rows


def _parse(line: str, priced: bool) -> Commercial:
    # The HTML may hold #, and so may the end of a word such as C#.
    pattern = r"([^#]*(?:#(?=#.*#.*#))?)#(.*)#([^#]*)#([^#]*)"
    row = re.fullmatch(pattern, line) if line.count("#") > 2 else None
    if not row:
        raise UsageError("a row is word#html#price#owner", _CURE)
    word, html, price, owner = (cell.strip() for cell in row.groups())
    if priced and not re.fullmatch(r"[0-9]{1,12}(\.[0-9]+)?", price):
        raise UsageError(f"the price {price[:20]!r} is not a number such as 20 or 0.5", _CURE)
    return Commercial(word, html, float(price) if priced else 0, owner)


def commercials(tables: sqlite3.Connection, word: str | None) -> list[Commercial]:
    """Return all commercials, or those of one word, each with its odds of being drawn."""
    found = curation.entries(tables, curation.COMMERCIAL, None if word is None else [key_of(word)])
    by_key: defaultdict[str, list[Commercial]] = defaultdict(list)
    for key, _, (typed, html, price, owner) in found:
        by_key[key].append(Commercial(typed, html, float(price), owner))
    listed = []
    for _, rivals in sorted(by_key.items()):
        rivals.sort(key=lambda rival: -rival.price)
        total = sum(rival.price for rival in rivals)
        shares = [rival.price / total if total else 1 / len(rivals) for rival in rivals]
        listed += [
            replace(rival, odds=round(s, 4)) for rival, s in zip(rivals, shares, strict=True)
        ]
    return listed


def add(db: CrawlDb, added: Iterable[Commercial]) -> None:
    """Add commercials. One that is there already gets its new price."""
    added = list(added)
    with changing(db):
        for new in added:
            _delete(db, new)
            value = [new.word, new.html, new.price, new.owner]
            item = curation.commercial_item(new.html, new.owner)
            curation.put(db.connection, curation.COMMERCIAL, key_of(new.word), value, item)


def remove(db: CrawlDb, removed: Iterable[Commercial]) -> list[Commercial]:
    """Remove these, whatever their price, and return those that were not there."""
    with changing(db):
        return [commercial for commercial in removed if not _delete(db, commercial)]


def _delete(db: CrawlDb, commercial: Commercial) -> int:
    item = curation.commercial_item(commercial.html, commercial.owner)
    return curation.delete(db.connection, curation.COMMERCIAL, key_of(commercial.word), item)
