"""Hands rows to an `Index`, and looks at what is left of them."""

import io
import sqlite3
from contextlib import closing

from searchkit.storage import packing
from tests.support.kit import BASE, path_of

URL = BASE + "p/{id}"


def load(index, rows, **options):
    """`rows` are the text of a file, or mappings."""
    given = io.BytesIO(rows.encode()) if isinstance(rows, str) else rows
    return index.records(given, **{"url": URL, "name": "shop"} | options)


def put(index, number, **row):
    (pushed,) = index.push_records([row], url=f"{BASE}p/{number}")
    return pushed


def found(index, query="*", user=None):
    answer = index.search(query, limit=100, correct=False, as_user=user)
    return sorted(path_of(result.url).removeprefix("/p/") for result in answer.results)


def result_at(index, number):
    results = index.search("*", limit=100).results
    return next(result for result in results if result.url == f"{BASE}p/{number}")


def roles(report):
    return {column.name: column.role for column in report.columns}


def on_disk(folder):
    """Return all that an index's files hold, in small letters, packed values too."""
    pieces = []
    for path in sorted(folder.rglob("*")):
        if path.is_file() and not path.is_symlink():
            pieces.append(path.read_bytes())
            if path.suffix == ".db" and path.parent.name != "web":
                pieces += _unpacked_values(path)
    return b"\n".join(pieces).decode(errors="replace").lower()


def _unpacked_values(path):
    with closing(sqlite3.connect(f"file:{path}?immutable=1", uri=True)) as db:
        for (table,) in db.execute(
            "SELECT name FROM sqlite_schema WHERE type = 'table' AND rootpage > 0"
        ).fetchall():
            for row in db.execute(f"SELECT * FROM [{table}]"):
                for value in (value for value in row if isinstance(value, bytes)):
                    for packed in (value, value[:-4]):  # a block ends with a checksum
                        try:
                            yield packing.unpack(packed)
                        except packing.Damaged:
                            continue
