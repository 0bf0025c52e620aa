"""Reads one published generation."""

from __future__ import annotations

import json
import os
import sqlite3
from functools import cached_property, reduce
from heapq import nlargest
from itertools import starmap
from operator import and_

from searchkit.errors import IndexUnavailable
from searchkit.index import facets
from searchkit.index.documents import COLUMNS, DocumentHeader, StoredDocument
from searchkit.index.overlay import Overlay
from searchkit.index.postings import NAME, Postings, among_any
from searchkit.index.sqlite.candidates import best_matches
from searchkit.layout import IndexFolder
from searchkit.storage import databases, versions

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable, Iterator, Sequence, Set
    from typing import Any

    from searchkit.index.interfaces import Matches, Runs, TermList, Weighted

_AMONG = "IN (SELECT value FROM json_each(?))"
_WORDS_FROM = "SELECT word, documents FROM words WHERE word BETWEEN ? AND ?"
_LAST_LETTER = "\U0010ffff"


def _stamp_of(path: str) -> str:
    """Return a string that changes whenever the file is replaced."""
    try:
        status = os.stat(path)
    except OSError:
        return ""
    return f"{status.st_ino}-{status.st_mtime_ns}-{status.st_size}"


def damaged(folder: IndexFolder, error: object) -> IndexUnavailable:
    return IndexUnavailable(
        f"{folder.search_db} is damaged ({error})", "make it anew with `index --rebuild`"
    )


class SqliteReader:
    """The `IndexReader` of the SQLite backend: see index/interfaces.py."""

    def __init__(self, folder: IndexFolder) -> None:
        self.folder = folder
        self.stamp = self._stamp()
        try:
            with open(folder.search_db, "rb"):  # SQLite would not say why it cannot open the file
                self.connection = databases.open_published(folder.search_db, versions.SEARCH)
            meta = dict(self.connection.execute("SELECT * FROM meta WHERE key != 'site'"))
            self.summary: dict[str, Any] = json.loads(meta["summary"])
            self._popularity: bytes = meta["popularity"]  # a byte for each document id
        except (FileNotFoundError, NotADirectoryError):
            if not os.path.exists(folder.crawl_db):
                raise folder.missing() from None
            raise IndexUnavailable(
                f"index '{folder.name}' is not published", "run `index`, or `crawl URL` to fill it"
            ) from None
        except OSError as error:
            raise IndexUnavailable(
                f"cannot read {folder.search_db} ({error.strerror})", "`status` checks permissions"
            ) from None
        except (sqlite3.DatabaseError, KeyError, ValueError) as error:
            raise damaged(folder, error) from None
        self.count: int = self.summary["documents"]

    def __enter__(self) -> SqliteReader:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self.connection.close()
        if "overlay" in vars(self):
            self.overlay.close()

    @cached_property
    def overlay(self) -> Overlay:
        return Overlay.of(self.folder, self.summary.get("erased"))

    def _stamp(self) -> str:
        folder = self.folder
        return " ".join(map(_stamp_of, (folder.search_db, folder.overlay_db, folder.storage_cnf)))

    def is_current(self) -> bool:
        return self.stamp == self._stamp()

    def _ids(self, source: str, *parameters: object) -> set[int]:
        query = f"SELECT json_group_array(rowid) FROM {source}"
        return set(json.loads(self.connection.execute(query, parameters).fetchone()[0]))

    def everything(self) -> Matches:
        return self._ids("documents")

    own = everything

    def any_of(self, sets: Sequence[Matches]) -> Matches:
        held = [each for each in sets if each]
        return held[0] if len(held) == 1 else set().union(*held)

    def all_of(self, sets: Sequence[Matches]) -> Matches:
        return reduce(and_, sorted(sets, key=len))

    def holding(self, runs: Runs, columns: Iterable[str]) -> Matches:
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

    def listed_in(self, lists: Sequence[Postings]) -> Matches:
        return set().union(*(each.documents for each in lists))

    def with_facet(self, kind: str, values: Iterable[str]) -> Matches:
        return self.holding({"": [[facets.facet(kind, value)] for value in values]}, ["facets"])

    def under(self, prefix: str, fetched_by: float = float("inf")) -> Matches:
        source = "documents WHERE url BETWEEN ? AND ? AND fetched <= ?"
        return self._ids(source, prefix, prefix + _LAST_LETTER, fetched_by)

    def modified_between(self, first: float, end: float) -> Matches:
        return self._ids("documents WHERE modified >= ? AND modified < ?", first, end)

    def removed(self) -> Matches:
        hidden: set[int] = set()
        for _, url, prefix, time in self.overlay.removals:
            if prefix:
                hidden |= self.under(url, fetched_by=time)
            else:
                headers = self.headers_of([url]).values()
                hidden.update(header.id for header in headers if header.fetched <= time)
        return hidden

    def bonuses(self) -> dict[int, int]:
        given = {url: bonus for (_, url), bonus in self.overlay.bonuses.items()}
        return {header.id: given[url] for url, header in self.headers_of(given).items()}

    def read_ahead(self, keys: Iterable[int]) -> None:
        """Do nothing: a local file has no round trips to save."""

    def postings(self, key: int) -> dict[int, Postings]:
        rows = self.connection.execute(
            "SELECT key - ?1, documents, strengths FROM postings WHERE key >= ?1 AND key < ?2",
            [key, key + NAME],
        )
        return {field: Postings(documents, impacts) for field, documents, impacts in rows}

    def name_lists(self, key: int) -> list[TermList]:
        query = "SELECT documents, strengths FROM postings WHERE key = ?"
        return [Postings(*row) for row in self.connection.execute(query, [key + NAME])]

    def shortlists(
        self, matches: Matches, sources: Sequence[Weighted], first: int, by_site: bool
    ) -> Iterator[list[int]]:
        best = best_matches(matches, sources, self._popularity, first)
        yield best
        yield list(matches - set(best))

    def impacts(
        self, sources: Sequence[Sequence[Postings]], documents: Set[int]
    ) -> tuple[list[dict[int, int]], dict[int, int]]:
        wanted = set(documents)
        popularity = {each: self._popularity[each] for each in wanted}
        return [among_any(lists, wanted) for lists in sources], popularity

    def newest_first(self, matches: Matches, wanted: int, by_site: bool) -> list[int]:
        query = f"SELECT id FROM documents WHERE id {_AMONG} ORDER BY modified DESC, url LIMIT ?"
        rows = self.connection.execute(query, [_listed(matches), -1 if by_site else wanted])
        return [row[0] for row in rows]

    def site_sizes(self, matches: Matches) -> dict[str, int]:
        query = f"SELECT host, count(*) FROM documents WHERE id {_AMONG} GROUP BY host"
        return dict(self.connection.execute(query, [_listed(matches)]))

    def hosts(self, ids: Iterable[int]) -> dict[int, str]:
        query = f"SELECT id, host FROM documents WHERE id {_AMONG}"
        return dict(self.connection.execute(query, [_listed(ids)]))

    def most_popular(self, matches: Matches, wanted: int) -> list[int]:
        return nlargest(wanted, sorted(matches), key=self._popularity.__getitem__)

    def documents_with_text(self, ids: Iterable[int]) -> Iterator[StoredDocument]:
        query = f"SELECT {COLUMNS}, terms, layout, text FROM documents JOIN texts USING (id)"
        return starmap(
            StoredDocument, self.connection.execute(f"{query} WHERE id {_AMONG}", [_listed(ids)])
        )

    def headers(self, matches: Matches) -> Iterator[DocumentHeader]:
        query = f"SELECT {COLUMNS} FROM documents WHERE id {_AMONG} ORDER BY url"
        return starmap(DocumentHeader, self.connection.execute(query, [_listed(matches)]))

    def headers_of(self, addresses: Iterable[str]) -> dict[str, DocumentHeader]:
        query = (
            f"SELECT {COLUMNS} FROM documents "
            "WHERE url = coalesce((SELECT document FROM aliases WHERE url = ?1), ?1)"
        )
        execute = self.connection.execute
        return {url: DocumentHeader(*row) for url in addresses for row in execute(query, [url])}

    def aliases_of(self, url: str) -> list[str]:
        query = "SELECT url FROM aliases WHERE document = ? ORDER BY url"
        return [row[0] for row in self.connection.execute(query, [url])]

    def word_counts(self, words: Iterable[str]) -> dict[str, int]:
        query = f"SELECT word, documents FROM words WHERE word {_AMONG}"
        return dict(self.connection.execute(query, [_listed(words)]))

    def words_from(self, prefix: str, most: int) -> dict[str, int]:
        query = f"{_WORDS_FROM} ORDER BY documents DESC, word LIMIT ?"
        return dict(self.connection.execute(query, [prefix, prefix + _LAST_LETTER, most]))

    def words_near(self, word: str, edits: int) -> dict[str, int]:
        query = f"{_WORDS_FROM} AND length(word) BETWEEN ? AND ?"
        bounds = [word[0], word[0] + _LAST_LETTER, len(word) - edits, len(word) + edits]
        return dict(self.connection.execute(query, bounds))


def _listed(values: Iterable[object]) -> str:
    return json.dumps(list(values))


def _phrase(run: Sequence[str]) -> str:
    """Return a run as an FTS5 phrase, quoted so that no term is ever read as syntax."""
    text = " ".join(run).replace('"', '""')
    return f'"{text[:-1]}" *' if text.endswith("*") else f'"{text}"'
