"""Stores the vectors of passages. They are slow to make, so they stay with the crawled pages."""

from collections.abc import Iterable, Iterator
from itertools import takewhile
from typing import NamedTuple

from searchkit.store.database import CrawlDb

DIGEST_SIZE = 12
# In a finished page's list, this ends the passages. The heading of each may follow.
HEADINGS = bytes(DIGEST_SIZE)


class Choice(NamedTuple):
    name: str  # as the operator gave it
    identity: str  # a hash of the model's files


def chosen_model(db: CrawlDb) -> Choice | None:
    identity, _, name = db.setting("model").partition(" ")
    return Choice(name, identity) if identity else None


def choose_model(db: CrawlDb, choice: Choice | None) -> None:
    """Vectors of one model mean nothing to another, so a change deletes them."""
    with db.writing():
        if not choice or choice.identity != db.setting("model").partition(" ")[0]:
            db.execute("DELETE FROM vectors")
            db.execute("DELETE FROM passage_lists")
        db.set("model", f"{choice.identity} {choice.name}" if choice else "")


def finished_pages(db: CrawlDb) -> dict[int, int]:
    """Return the stamps of the pages that have all their vectors."""
    query = "SELECT page, stamp FROM passage_lists WHERE stamp >= 0 AND instr(digests, ?)"
    return dict(db.execute(query, [HEADINGS]))


def count_finished(db: CrawlDb) -> tuple[int, int]:
    """Return how many documents have all their vectors, and how many there are."""
    query = "SELECT count(*) FROM documents JOIN passage_lists USING (page) WHERE stamp >= 0"
    return db.value(query), db.value("SELECT count(*) FROM documents")


def vector(db: CrawlDb, digest: bytes) -> bytes:
    """Return nothing if the text has none."""
    return db.value("SELECT vector FROM vectors WHERE digest = ?", [digest]) or b""


def store(
    db: CrawlDb,
    vectors: Iterable[tuple[bytes, bytes]],
    pages: Iterable[tuple[int, int, list[bytes], list[bytes]]],
    is_finished: bool,
) -> None:
    """`pages` has the digests of passages and of headings. An unfinished one gets ~stamp."""
    rows = [
        (page, stamp, b"".join([*passages, HEADINGS, *headings]))
        if is_finished
        else (page, ~stamp, b"".join(passages))
        for page, stamp, passages, headings in pages
    ]
    with db.writing():
        db.connection.executemany("INSERT OR IGNORE INTO vectors VALUES (?, ?)", vectors)
        db.connection.executemany("INSERT OR REPLACE INTO passage_lists VALUES (?, ?, ?)", rows)


def _split(digests: bytes) -> list[bytes]:
    return [digests[at : at + DIGEST_SIZE] for at in range(0, len(digests), DIGEST_SIZE)]


def by_page(db: CrawlDb) -> Iterator[tuple[int, int, list[bytes], list[bytes]]]:
    """Yield each page with its stamp, and the vectors so far of its passages and its headings."""

    def vectors(digests: list[bytes]) -> list[bytes]:
        return list(takewhile(bool, (vector(db, digest) for digest in digests)))

    for page, stamp, joined in db.execute("SELECT * FROM passage_lists ORDER BY page"):
        digests = _split(joined)
        end = [*digests, HEADINGS].index(HEADINGS)
        yield page, max(stamp, ~stamp), vectors(digests[:end]), vectors(digests[end + 1 :])


def keep_only(db: CrawlDb, pages: Iterable[int]) -> None:
    """Delete what is stored of other pages, and the vectors that no page has."""
    kept, used = set(pages), set[bytes]()
    with db.writing():
        for page, digests in db.execute("SELECT page, digests FROM passage_lists").fetchall():
            if page in kept:
                used.update(_split(digests))
            else:
                db.execute("DELETE FROM passage_lists WHERE page = ?", [page])
        unused = [row for row in db.execute("SELECT digest FROM vectors") if row[0] not in used]
        db.connection.executemany("DELETE FROM vectors WHERE digest = ?", unused)
