"""Reads commercials: a row each, as `word#html#price#owner`."""

import re
import sys
from dataclasses import asdict, dataclass

from searchkit.config.grammar import read_text
from searchkit.crawl.db.database import CrawlDb
from searchkit.errors import UsageError
from searchkit.search.commercials import MOST_WORDS, key_of

LONGEST_HTML = 16 << 10


@dataclass(frozen=True)
class Commercial:
    key: str
    word: str
    html: str
    price: float
    owner: str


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
                f"{'stdin' if from_stdin else path}:{number}: {problem}", "nothing was changed"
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


def commercials(db: CrawlDb, key: str | None = None) -> list[Commercial]:
    query = "SELECT * FROM commercials WHERE key = coalesce(?, key) ORDER BY key, price DESC, rowid"
    return [Commercial(*row) for row in db.execute(query, [key])]


def add_commercials(db: CrawlDb, added: list[Commercial]) -> None:
    """One that is there already gets its new price."""
    db.tables.table("commercials").insert_all(map(asdict, added), replace=True)


def remove_commercial(db: CrawlDb, commercial: Commercial) -> bool:
    statement = "DELETE FROM commercials WHERE key = :key AND html = :html AND owner = :owner"
    return db.execute(statement, asdict(commercial)).rowcount > 0
