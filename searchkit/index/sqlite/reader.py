"""Reads one published generation: the SQLite backend's `IndexReader`."""

from __future__ import annotations

import os
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property, lru_cache, partial
from heapq import merge
from itertools import groupby, pairwise
from math import inf
from operator import attrgetter

from searchkit.core.buffers import number_of
from searchkit.core.docsets import DocSet
from searchkit.core.postings import PostingList, graded_list, hits_in, summary_of
from searchkit.core.scoring import Scorer
from searchkit.errors import IndexUnavailable
from searchkit.index import schema
from searchkit.index.conditions import Between, Condition, Term
from searchkit.index.documents import StoredDocument
from searchkit.index.interfaces import Formula, Grades, HitReader, Measured, Tie
from searchkit.index.overlay import Overlay
from searchkit.index.sqlite.segment import Segment
from searchkit.index.sqlite.selecting import MOST_PREFIXES, Selection, Selector
from searchkit.layout import IndexFolder
from searchkit.storage import databases, formats

FIRST_SCORED = 101  # matches, which is what the ranking takes for a first page
FEW_ORDERED, MOST_GRADED = 1_000, 8
_KEY = attrgetter("key")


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
        connection = databases.open_published(path, formats.SEARCH)
    try:
        formats.check_is_current(formats.of(connection), path, formats.SEARCH)
        return Segment(connection)
    except BaseException:
        connection.close()
        raise


def _open_generation(folder: IndexFolder) -> list[Segment]:
    stamp, newest = stamp_of(folder.search_db), open_segment(folder.search_db)
    try:
        paths = (os.path.join(folder.generations, name) for name in newest.earlier)
        return [*map(open_segment, paths), newest]
    except FileNotFoundError as error:
        newest.connection.close()
        if stamp_of(folder.search_db) != stamp:  # removed pages have been erased meanwhile
            return _open_generation(folder)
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
        except databases.DAMAGE as error:
            raise damaged(folder, error) from None
        self.summary = self.segments[-1].summary
        self.vocabulary = _Vocabulary(self.segments)
        self.popularity = b"".join(segment.popularity for segment in self.segments)
        self._selector = Selector(self.segments)
        self._by_grades = lru_cache(MOST_GRADED)(partial(_by_grades, self._selector))
        self._columns: dict[str, Sequence[int]] = {}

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

    def end_search(self) -> None:
        self._selector.end_search()

    def select(self, condition: Condition) -> Selection:
        return self._selector.select(condition)

    def postings(
        self, groups: Sequence[Sequence[Term]], fields: Sequence[str]
    ) -> list[_Postings | None]:
        wanted = schema.impact_bits(*fields)
        found = (_Postings(self._selector, terms) for terms in groups)
        return [postings if postings.fields & wanted else None for postings in found]

    def graded(self, grades: Grades | Condition) -> _Postings:
        made = _Postings(self._selector, ())
        if isinstance(grades, Grades):
            made.lists = [self._by_grades(grades.field, grades.bounds, grades.impacts)]
        else:
            steps = [(self.select(grades).documents, schema.MAX_IMPACT)]
            made.lists = [graded_list(self._selector.size, steps)]
        return made

    def scored(self, matches: Selection, formula: Formula) -> Iterator[Measured]:
        sources = [(postings.lists, slots, weight) for postings, slots, weight in formula.sources]
        scorer = Scorer(sources, formula.shares, formula.losses, self.popularity)
        done, most = 0, FIRST_SCORED
        while done < len(matches):
            yield from scorer.best(matches.documents, most)[done:]
            done, most = most, 10 * most

    def hits(self, terms: Sequence[Term]) -> HitReader:
        return partial(
            hits_in, [found for term in terms for found in self._selector.lists_of(term)]
        )

    def ordered(self, matches: Selection, field: str, descending: bool) -> Iterator[Tie]:
        prefix, among = schema.value_key(field), matches.documents
        # Most lists have none of a few documents, which the core finds out faster.
        if len(among) <= FEW_ORDERED:
            held = sorted(_counts(self.segments, field, "", among), reverse=descending)
            keys = (schema.value_key(field, value) for value in held)
            found = (segment.dictionary.get(key) for key in keys for segment in self.segments)
            lists: Iterator[PostingList] = filter(None, found)
        else:
            each = (segment.dictionary.starting(prefix, descending) for segment in self.segments)
            lists = merge(*each, key=_KEY, reverse=descending)
        seen = set[int]()  # a document may have several values
        for key, of_value in groupby(lists, _KEY):
            tied = [n for postings in of_value for n in postings.documents(among) if n not in seen]
            if tied:
                seen.update(tied)
                value = key[len(prefix) :].decode(errors="replace")
                yield value if field in schema.KEYWORDS else number_of(value), tied

    def counts(self, matches: Selection, field: str, start: str = "") -> dict[str, int]:
        return _counts(self.segments, field, start, matches.documents)

    def groups_by_value(
        self, matches: Selection, field: str, start: str, by: str
    ) -> dict[str, list[int]]:
        group_of, found = self._column(by).__getitem__, dict[str, list[int]]()
        skipped = len(schema.value_key(field))
        for postings in self._lists_starting(schema.value_key(field, start)):
            if documents := postings.documents(matches.documents):
                value = postings.key[skipped:].decode(errors="replace")
                found.setdefault(value, []).extend(filter(None, map(group_of, documents)))
        return found

    def _column(self, field: str) -> Sequence[int]:
        """Return the number of each document's value in a keyword field; 0 if it has none."""
        from array import array

        if field not in self._columns:
            column, numbers = array("I", bytes(4 * self._selector.size)), dict[bytes, int]()
            for postings in self._lists_starting(schema.value_key(field)):
                number = numbers.setdefault(postings.key, len(numbers) + 1)
                for document in postings.documents(self._selector.live):
                    column[document] = number
            self._columns[field] = column
        return self._columns[field]

    def _lists_starting(self, prefix: bytes) -> Iterator[PostingList]:
        for segment in self.segments:
            yield from segment.dictionary.starting(prefix)

    def documents(self, ids: Iterable[int]) -> Iterator[StoredDocument]:
        listed = sorted(set(ids))
        if len(self.segments) == 1:
            return self.segments[0].documents(listed)
        return merge(
            *(segment.documents(listed) for segment in self.segments),
            key=lambda document: document.url,
        )


def _by_grades(
    selector: Selector, field: str, bounds: tuple[float, ...], impacts: tuple[int, ...]
) -> PostingList:
    ends = pairwise([-inf, *bounds, inf])
    steps = (selector.documents(Between(field, low, high)) for low, high in ends)
    return graded_list(selector.size, zip(steps, impacts, strict=True))


class _Postings:
    def __init__(self, selector: Selector, terms: Sequence[Term]) -> None:
        self.lists: list[PostingList | None] = []
        self.sizes: dict[Term, int] = {}
        self.fields = 0
        for term in terms:
            lists = selector.lists_of(term)
            fields, holders = summary_of(lists)
            self.lists += lists
            self.fields |= fields
            if holders:
                self.sizes[term] = holders


class _Vocabulary:
    def __init__(self, segments: list[Segment]) -> None:
        self.segments = segments
        self.is_exact = len(segments) == 1
        self._commonest = lru_cache(MOST_PREFIXES)(partial(_commonest, segments))

    def counts(self, words: Iterable[str]) -> dict[str, int]:
        counts: dict[str, int] = {}
        for word in sorted(set(words)):
            for segment in self.segments:
                if postings := segment.dictionary.get(schema.value_key("words", word)):
                    counts[word] = counts.get(word, 0) + postings.count
        return counts

    def starting(self, prefix: str, most: int) -> dict[str, int]:
        return self._commonest(prefix, most)

    def near(self, word: str, edits: int) -> dict[str, int]:
        counts = _counts(self.segments, "words", word[0]).items()
        return {other: count for other, count in counts if abs(len(other) - len(word)) <= edits}


def _commonest(segments: list[Segment], prefix: str, most: int) -> dict[str, int]:
    counts = _counts(segments, "words", prefix)
    commonest = sorted(sorted(counts), key=counts.__getitem__, reverse=True)[:most]
    return {word: counts[word] for word in commonest}


def _counts(
    segments: list[Segment], field: str, start: str, among: DocSet | None = None
) -> dict[str, int]:
    prefix, skipped = schema.value_key(field, start), len(schema.value_key(field))
    counts, *later = (segment.dictionary.counts(prefix, skipped, among) for segment in segments)
    for value, count in (pair for of_segment in later for pair in of_segment.items()):
        counts[value] = counts.get(value, 0) + count
    return counts
