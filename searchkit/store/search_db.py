"""Reads one published generation."""

from __future__ import annotations

import json
import os
import sqlite3

from searchkit.errors import IndexUnavailable
from searchkit.layout import IndexFolder
from searchkit.store import facets, versions
from searchkit.store.postings import FIELD_BITS, Postings
from searchkit.store.records import COLUMNS, Listing, Record, unpack

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable, Iterator, Mapping, Sequence
    from typing import Any

_AMONG = "IN (SELECT value FROM json_each(?))"
_LAST_LETTER = "\U0010ffff"


def stamp_of(path: str) -> str:
    """Changes whenever the file is replaced."""
    try:
        status = os.stat(path)
    except OSError:
        return ""
    return f"{status.st_ino}-{status.st_mtime_ns}-{status.st_size}"


def damaged(folder: IndexFolder, error: Exception) -> IndexUnavailable:
    return IndexUnavailable(
        f"{folder.search_db} is damaged ({error}); make it anew with `index --rebuild`"
    )


class SearchDb:
    def __init__(self, folder: IndexFolder) -> None:
        self.folder = folder
        try:
            with open(folder.search_db, "rb"):  # SQLite would not say why it cannot open the file
                self.connection = versions.open_published(folder.search_db, versions.SEARCH)
            meta = dict(self.connection.execute("SELECT * FROM meta WHERE key != 'site'"))
            self.summary: dict[str, Any] = json.loads(meta["summary"])
            self.popularity: bytes = meta["popularity"]  # a byte for each document id
        except (FileNotFoundError, NotADirectoryError):
            if not os.path.exists(folder.crawl_db):
                raise folder.missing() from None
            raise IndexUnavailable(
                f"index '{folder.name}' is not published; run `index`, or `crawl URL` to fill it"
            ) from None
        except OSError as error:
            raise IndexUnavailable(
                f"cannot read {folder.search_db} ({error.strerror}); `status` checks permissions"
            ) from None
        except (sqlite3.DatabaseError, KeyError, ValueError) as error:
            raise damaged(folder, error) from None
        self.count: int = self.summary["documents"]

    def __enter__(self) -> SearchDb:
        return self

    def __exit__(self, *_: object) -> None:
        self.connection.close()

    def _ids(self, source: str, *parameters: object) -> set[int]:
        query = f"SELECT json_group_array(rowid) FROM {source}"
        return set(json.loads(self.connection.execute(query, parameters).fetchone()[0]))

    def all_ids(self) -> set[int]:
        return self._ids("documents")

    def holding(
        self, runs: Mapping[str, Sequence[Sequence[str]]], columns: Iterable[str]
    ) -> set[int]:
        """Documents with any of their language's runs of terms. A last term may end in `*`."""
        scope = "{" + " ".join(columns) + "}"
        either = {
            language: f"{scope} : ({' OR '.join(map(_phrase, each))})"
            for language, each in runs.items()
            if each
        }
        if not either:
            return set()
        if len(either) == len(runs) and len(set(either.values())) == 1:
            return self._ids("matches(?)", either.popitem()[1])
        parts = [
            f'(facets : "{facets.facet(facets.STEMMER, language)}" AND {expression})'
            for language, expression in either.items()
        ]
        return self._ids("matches(?)", " OR ".join(parts))

    def with_facet(self, kind: str, values: Iterable[str]) -> set[int]:
        return self.holding({"": [[facets.facet(kind, value)] for value in values]}, ["facets"])

    def under(self, prefix: str, fetched_by: float = float("inf")) -> set[int]:
        source = "documents WHERE url BETWEEN ? AND ? AND fetched <= ?"
        return self._ids(source, prefix, prefix + _LAST_LETTER, fetched_by)

    def modified_between(self, first: float, end: float) -> set[int]:
        return self._ids("documents WHERE modified >= ? AND modified < ?", first, end)

    def postings(self, key: int) -> dict[int, Postings]:
        """A term's lists, by field."""
        rows = self.connection.execute(
            "SELECT key - ?1, documents, strengths FROM postings WHERE key >= ?1 AND key < ?2",
            [key, key + (1 << FIELD_BITS)],
        )
        return {field: Postings(documents, strengths) for field, documents, strengths in rows}

    def records(self, ids: Iterable[int]) -> Iterator[Record]:
        query = f"SELECT {COLUMNS}, terms, layout, text FROM documents JOIN texts USING (id)"
        return map(Record, self.connection.execute(f"{query} WHERE id {_AMONG}", [_listed(ids)]))

    def listings(self, ids: Iterable[int] | None = None) -> Iterator[Listing]:
        where, parameters = ("", []) if ids is None else (f"WHERE id {_AMONG}", [_listed(ids)])
        query = f"SELECT {COLUMNS} FROM documents {where} ORDER BY url"
        return map(Listing, self.connection.execute(query, parameters))

    def hosts(self, ids: Iterable[int]) -> dict[int, str]:
        query = f"SELECT id, host FROM documents WHERE id {_AMONG}"
        return dict(self.connection.execute(query, [_listed(ids)]))

    def newest_first(self, ids: Iterable[int]) -> list[int]:
        query = f"SELECT id FROM documents WHERE id {_AMONG} ORDER BY modified DESC, url"
        return [row[0] for row in self.connection.execute(query, [_listed(ids)])]

    def listing_of(self, url: str) -> Listing | None:
        """The document at an address, or the one that the address stands for."""
        row = self.connection.execute(
            f"SELECT {COLUMNS} FROM documents "
            "WHERE url = coalesce((SELECT document FROM aliases WHERE url = ?1), ?1)",
            [url],
        ).fetchone()
        return Listing(row) if row else None

    def aliases_of(self, url: str) -> list[str]:
        query = "SELECT url FROM aliases WHERE document = ? ORDER BY url"
        return [row[0] for row in self.connection.execute(query, [url])]

    def labels(self, document: int) -> dict[str, Any]:
        row = self.connection.execute(
            "SELECT labels FROM texts WHERE id = ?", [document]
        ).fetchone()
        found: dict[str, Any] = json.loads(unpack(row[0]))
        return found

    def word_counts(self, words: Iterable[str]) -> dict[str, int]:
        """How many documents hold each word, for those that any does."""
        query = f"SELECT word, documents FROM words WHERE word {_AMONG}"
        return dict(self.connection.execute(query, [_listed(words)]))

    def words_from(
        self, prefix: str, most: int = -1, shortest: int = 0, longest: int = 1_000
    ) -> dict[str, int]:
        """The commonest words that start with `prefix`, with their counts."""
        order = "ORDER BY documents DESC, word" if most >= 0 else ""
        rows = self.connection.execute(
            "SELECT word, documents FROM words WHERE word BETWEEN ? AND ? "
            f"AND length(word) BETWEEN ? AND ? {order} LIMIT ?",
            [prefix, prefix + _LAST_LETTER, shortest, longest, most],
        )
        return dict(rows)


def _listed(values: Iterable[object]) -> str:
    return json.dumps(list(values))


def _phrase(run: Sequence[str]) -> str:
    """Quoted, so that no term is ever FTS5 syntax."""
    text = " ".join(run).replace('"', '""')
    return f'"{text[:-1]}" *' if text.endswith("*") else f'"{text}"'
