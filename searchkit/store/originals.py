"""Reads back the stored originals, so that they can be extracted again."""

import json
import zlib
from collections.abc import Callable, Iterator

from searchkit.extract.document import Document
from searchkit.extract.format import Original
from searchkit.storage import packing
from searchkit.store import sources
from searchkit.store.database import CrawlDb

# The `reader` of a page in format 1 that was read whole, and with no converter.
_FORMAT_1_WHOLE = zlib.crc32(b"(1, None, False)")


def outdated_versions(db: CrawlDb, is_current: Callable[[str, int], bool]) -> list[int]:
    """Return the versions whose type and reader are not current, except those of failing pages."""
    query = (
        "SELECT c.id FROM contents c JOIN pages p ON p.id = c.page "
        "WHERE type = ? AND reader = ? AND unfit != 'sitemap' AND failing_since IS NULL"
    )
    outdated = [kind for kind in _kinds(db) if not is_current(*kind)]
    return [row[0] for kind in outdated for row in db.execute(query, kind)]


def _kinds(db: CrawlDb) -> Iterator[tuple[str, int]]:
    """Yield each pair of type and reader. It skips through the index, which DISTINCT would scan."""
    query = (
        "SELECT type, reader FROM contents WHERE unfit != 'sitemap' AND {} ORDER BY reader, type"
    )
    row = db.row(query.format("true"))
    while row:
        yield row[0], row[1]
        same_reader = db.row(query.format("type > ? AND reader = ?"), tuple(row))
        row = same_reader or db.row(query.format("reader > ?"), [row[1]])


def original_of(db: CrawlDb, content: int) -> tuple[Original, str] | None:
    """Return a version's original and its digest; None if it cannot be told how to read it."""
    row = db.row(
        "SELECT url, type, reader, digest, original, headers, document FROM contents c "
        "JOIN pages p ON p.id = c.page JOIN bodies b ON b.content = c.id WHERE c.id = ?",
        [content],
    )
    if row is None:
        return None
    original = Original(row["url"], packing.unpack(row["original"]), row["type"])
    if row["headers"]:
        return Original(original.url, original.body, **json.loads(row["headers"])), row["digest"]
    # Format 1 kept no headers. The document shows all that they said, but for the charset.
    if original.content_type.startswith("text/") or original.content_type.endswith("+xml"):
        if row["reader"] != _FORMAT_1_WHOLE or not _is_utf_8(original.body):
            return None
        original.content_type += "; charset=utf-8"
    document = Document.unpack(row["document"])
    original.robots, original.language = document.robots, document.language
    original.modified = document.modified
    original.canonical = db.value(
        "SELECT url FROM contents c JOIN pages p ON p.id = c.canonical WHERE c.id = ?", [content]
    )
    roots = [root for root in sources.file_roots(db) if original.url.startswith(root)]
    original.root = max(roots, key=len, default="")
    return original, row["digest"]


def headers_of(db: CrawlDb, content: int | None) -> dict[str, object]:
    """Return what a version's server said of it, as fields of `Original`."""
    headers = db.value("SELECT headers FROM bodies WHERE content = ?", [content])
    return dict(json.loads(headers or "{}"))


def _is_utf_8(body: bytes) -> bool:
    return body.decode(errors="ignore").encode() == body
