"""Stores each version's links, packed, and finds those that lead to a page.

`backlinks` is a full-text index whose words are the ids of the pages that a version links to.
"""

import sqlite3
from array import array
from collections.abc import Collection, Iterable, Iterator, Sequence

from searchkit.core.links import Link, LinkInverter, unpack_links
from searchkit.store import changes
from searchkit.store.database import CrawlDb, as_json
from searchkit.workers import in_groups

LOOKED_UP = 500  # pages. For more, it is quicker to read all links.
INVERTED_BYTES = 44 << 20  # at once
BYTES_FOR_A_PAGE = 300  # beside those of its links

Packed = tuple[int, bytes, bytes]  # a version, its targets and its links


def targets_in(packed: bytes) -> Sequence[int]:
    return memoryview(packed).cast("I")


def _as_words(targets: bytes) -> str:
    return as_json(array("I", targets).tolist())


def add(connection: sqlite3.Connection, rows: Sequence[Packed]) -> None:
    connection.executemany("INSERT INTO links VALUES (?, ?, ?)", rows)
    connection.executemany(
        "INSERT INTO backlinks (rowid, targets) VALUES (?, ?)",
        ((content, _as_words(targets)) for content, targets, _ in rows),
    )


def delete(db: CrawlDb, contents: Iterable[int]) -> None:
    rows = db.among("DELETE FROM links WHERE content IN ? RETURNING content, targets", contents)
    db.connection.executemany(
        "INSERT INTO backlinks (backlinks, rowid, targets) VALUES ('delete', ?, ?)",
        [(content, _as_words(targets)) for content, targets in rows],
    )


def packed_of(db: CrawlDb, content: int | None) -> tuple[bytes, bytes]:
    row = db.row("SELECT targets, packed FROM links WHERE content = ?", [content])
    return (row[0], row[1]) if row else (b"", b"")


def of(db: CrawlDb, content: int | None) -> dict[int, Link]:
    """Return a version's links, by the pages that they lead to."""
    return unpack_links(*packed_of(db, content))


def _linking(pages: Iterable[int]) -> str:
    """Return the SQL for the versions that link to any of a few pages."""
    words = " OR ".join(map(str, pages)) or "0"
    return f"(SELECT rowid FROM backlinks WHERE backlinks MATCH '{words}')"


def leading_to(db: CrawlDb, page: int) -> Iterator[tuple[sqlite3.Row, Link]]:
    """Yield each link to a page, after the `url`, `unfit` and `is_latest` of its version."""
    rows = db.execute(
        f"""
        SELECT p.id, p.url, c.unfit, p.content IS c.id AS is_latest, l.targets, l.packed
        FROM links l CROSS JOIN contents c ON c.id = l.content CROSS JOIN pages p ON p.id = c.page
        WHERE l.content IN {_linking([page])}
        """
    )
    for row in rows:
        yield row, unpack_links(row["targets"], row["packed"], (page,))[page]


def of_documents(db: CrawlDb, pages: Collection[int]) -> Iterable[Packed]:
    """Return at least the documents that link to these pages, each by its page, with its links."""
    query = "SELECT d.page, l.targets, l.packed FROM links l CROSS JOIN documents d USING (content)"
    if len(pages) <= LOOKED_UP:
        query += f" WHERE l.content IN {_linking(pages)}"
    return db.execute(query)


def of_versions(db: CrawlDb, pages: Collection[int]) -> Iterable[Packed]:
    """Return at least the versions that link to these pages, with their links."""
    where = f"WHERE content IN {_linking(pages)}" if len(pages) <= LOOKED_UP else ""
    return db.execute(f"SELECT * FROM links {where}")


def inverted(
    db: CrawlDb, pages: Sequence[int], of_fragments: bool = False
) -> Iterator[tuple[bytes, str, str]]:
    """Yield the links to each page or to its aliases, as `LinkInverter.take` gives them.

    The links are those of documents, by their pages. With `of_fragments`, they are those of all
    versions, and only the aliases count that keep a #fragment.
    """
    size = 0
    if len(pages) > LOOKED_UP:
        size = db.value("SELECT total(length(packed) + length(targets)) FROM links")
        size += BYTES_FOR_A_PAGE * len(pages)
    at_once = int(len(pages) / (1 + size // INVERTED_BYTES)) + 1
    aliases = "SELECT page, document FROM aliases WHERE document IN ?"
    if of_fragments:
        aliases += " AND reason IN ('redirect', 'folder_index')"
    for some in in_groups(pages, at_once):
        landings = dict(zip(some, some, strict=True))
        landings.update(db.among(aliases, some))
        inverter = LinkInverter(landings, of_fragments)
        for row in of_versions(db, landings) if of_fragments else of_documents(db, landings):
            inverter.add(*row)
        yield from map(inverter.take, some)


def described(links: dict[int, Link]) -> set[tuple[int, str]]:
    """Return each page that these links give a text to, with that text."""
    return {
        (page, "\n".join(link.texts)) for page, link in links.items() if link.texts and link.follow
    }


def outdate_described(db: CrawlDb, changes: Iterable[tuple[int | None, int | None]]) -> None:
    """Have the pages indexed anew whose link text differs between two versions of a page."""
    pages: set[int] = set()
    for before, after in changes:
        if (old := packed_of(db, before)) != (new := packed_of(db, after)):
            differing = described(unpack_links(*old)) ^ described(unpack_links(*new))
            pages.update(page for page, _ in differing)
    outdate(db, pages)


def outdate(db: CrawlDb, pages: Collection[int]) -> None:
    """Have the next publish index these pages anew, or the documents that they stand for."""
    if pages:
        query = "SELECT page FROM documents WHERE page IN ? OR page IN "
        rows = db.among(query + "(SELECT document FROM aliases WHERE page IN ?)", pages)
        changes.note_documents(db, [row[0] for row in rows])
