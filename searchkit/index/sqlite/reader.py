"""Reads one published generation: the SQLite backend's `IndexReader`."""

from __future__ import annotations

import json
import os
import sqlite3
from functools import cached_property
from heapq import merge

from searchkit.errors import IndexUnavailable
from searchkit.index.conditions import Condition
from searchkit.index.documents import StoredDocument
from searchkit.index.overlay import Overlay
from searchkit.index.scoring import Formula
from searchkit.index.sqlite import bounds
from searchkit.index.sqlite.counting import ValueCounter
from searchkit.index.sqlite.postings import DocSet, Postings
from searchkit.index.sqlite.segment import Segment
from searchkit.index.sqlite.selecting import Selector
from searchkit.layout import IndexFolder
from searchkit.storage import databases, versions

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable, Iterator, Sequence

    from searchkit.index.conditions import Term

_ANY_LENGTH = range(1 << 16)


def stamp_of(path: str) -> str:
    """Return a text that changes whenever the file is replaced."""
    try:
        status = os.stat(path)
    except OSError:
        return ""
    return f"{status.st_ino}-{status.st_mtime_ns}-{status.st_size}"


def damaged(folder: IndexFolder, error: object) -> IndexUnavailable:
    return IndexUnavailable(
        f"{folder.search_db} is damaged ({error})", "make it anew with `index --rebuild`"
    )


def open_segment(path: str) -> Segment:
    # SQLite would not say why it cannot open the file. It holds no lock that this could drop.
    with open(path, "rb"):
        connection = databases.open_published(path, versions.SEARCH)
    try:
        if connection.execute("PRAGMA user_version").fetchone()[0] == 1:
            from searchkit.index.format_1.sqlite import Format1Segment

            return Format1Segment(connection)
        return Segment(connection)
    except BaseException:
        connection.close()
        raise


def _open_generation(folder: IndexFolder) -> list[Segment]:
    newest = open_segment(folder.search_db)
    try:
        paths = (os.path.join(folder.generations, name) for name in newest.earlier)
        return [*map(open_segment, paths), newest]
    except FileNotFoundError as error:
        raise IndexUnavailable(
            f"{folder.search_db} holds changes to {error.filename}, which is missing",
            "copy the folder `generations` too, or run `index --rebuild` where the crawl runs",
        ) from None


class SqliteReader:
    publisher = ""

    def __init__(self, folder: IndexFolder) -> None:
        self.folder = folder
        self.stamp = self._stamp()
        try:
            self.segments = _open_generation(folder)
        except (FileNotFoundError, NotADirectoryError):
            if not os.path.exists(folder.crawl_db):
                raise folder.missing() from None
            raise IndexUnavailable(
                f"index '{folder.name}' is not published", "run `index`, or `crawl URL` to fill it"
            ) from None
        except OSError as error:
            raise IndexUnavailable(
                f"cannot read {error.filename} ({error.strerror})", "`status` checks permissions"
            ) from None
        except (sqlite3.DatabaseError, KeyError, ValueError, TypeError) as error:
            raise damaged(folder, error) from None
        self.summary = self.segments[-1].summary
        self.vocabulary = _Vocabulary(self.segments)
        self.popularity = b"".join(each.popularity for each in self.segments)
        self._selector = Selector(self.segments)
        self._counter = ValueCounter(self.segments)

    def __enter__(self) -> SqliteReader:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        for segment in self.segments:
            segment.connection.close()
        if "overlay" in vars(self):
            self.overlay.close()

    @cached_property
    def overlay(self) -> Overlay:
        return Overlay.of(self.folder, self.summary)

    def _stamp(self) -> str:
        folder = self.folder
        return " ".join(map(stamp_of, (folder.search_db, folder.overlay_db, folder.storage_cnf)))

    def is_current(self) -> bool:
        return self.stamp == self._stamp()

    def select(self, condition: Condition) -> DocSet:
        return self._selector.select(condition)

    def postings(
        self, groups: Sequence[Sequence[Term]], fields: Sequence[str]
    ) -> list[dict[str, Postings]]:
        return [self._lists(terms, fields) for terms in groups]

    def _lists(self, terms: Sequence[Term], fields: Sequence[str]) -> dict[str, Postings]:
        lists: dict[str, Postings] = {}
        for term in terms:
            for segment in self.segments:
                for field, piece in segment.term_pieces(*term, fields):
                    name = "text" if field == "linked" else field
                    if name not in lists:
                        lists[name] = Postings(len(self.popularity))
                    lists[name].add(term, piece)
        return lists

    def candidates(self, matches: DocSet, formula: Formula) -> Iterator[tuple[list[int], float]]:
        return bounds.candidates(matches, formula, self.popularity)

    def impacts(self, lists: Sequence[Postings], documents: Sequence[int]) -> list[Sequence[int]]:
        popularity = self.popularity
        return [*(each.of(documents) for each in lists), [popularity[each] for each in documents]]

    def ordered(self, matches: DocSet, field: str, descending: bool) -> Iterator[int]:
        """Equal values are stored with the highest id first, so that descending they rise."""
        step, left = -1 if descending else 1, bytearray(matches.flags)
        pieces = [
            zip(values[::step], documents[::step], strict=True)
            for segment in self.segments
            for values, documents in segment.numbers(field)
        ]
        matching = [(pair for pair in piece if left[pair[1]]) for piece in pieces]
        for _, document in merge(*matching, key=lambda pair: step * pair[0]):
            if left[document]:  # it may have several values
                left[document] = 0
                yield document
        yield from DocSet(int.from_bytes(left, "little"), matches.size)

    def counts(self, matches: DocSet, field: str, start: str = "") -> dict[str, int]:
        return self._counter.counts(matches, field, start)

    def documents(self, ids: Iterable[int]) -> Iterator[StoredDocument]:
        listed = json.dumps(list(ids))
        if len(self.segments) == 1:
            return self.segments[0].documents(listed)
        return merge(*(each.documents(listed) for each in self.segments), key=lambda each: each.url)


class _Vocabulary:
    def __init__(self, segments: list[Segment]) -> None:
        self.segments = segments
        self.is_exact = len(segments) == 1

    def counts(self, words: Iterable[str]) -> dict[str, int]:
        listed = list(words)
        return _summed(each.word_counts(listed) for each in self.segments)

    def starting(self, prefix: str, most: int) -> dict[str, int]:
        counts = _summed(each.words(prefix, _ANY_LENGTH, most) for each in self.segments)
        if self.is_exact:
            return counts
        return dict(sorted(counts.items(), key=lambda pair: (-pair[1], pair[0]))[:most])

    def near(self, word: str, edits: int) -> dict[str, int]:
        lengths = range(len(word) - edits, len(word) + edits + 1)
        return _summed(each.words(word[0], lengths, -1) for each in self.segments)


def _summed(by_segment: Iterator[Iterable[tuple[str, int]]]) -> dict[str, int]:
    counts = dict(next(by_segment))
    for later in by_segment:
        for word, count in later:
            counts[word] = counts.get(word, 0) + count
    return counts
