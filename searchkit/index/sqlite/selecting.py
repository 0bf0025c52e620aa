"""Works out a condition on the files of a generation."""

from __future__ import annotations

from collections import OrderedDict
from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache, partial

from searchkit.core.buffers import sortable
from searchkit.core.dictionary import after
from searchkit.core.docsets import DocSet
from searchkit.core.phrases import add_phrase
from searchkit.core.postings import PostingList, memory_of
from searchkit.index import conditions, schema
from searchkit.index.conditions import Condition, Holding, Matches, Term
from searchkit.index.sqlite.segment import Segment

# Matching, scoring and reading all need the same lists. A search holds those of so many terms,
# and beyond that only lists with fewer postings than SHORT.
MOST_USED, SHORT = 300, 2_000
# The next key that is typed needs them again, so the last are kept from search to search.
MOST_KEPT, MOST_KEPT_BYTES = 4_000, 8 << 20
MOST_PREFIXES = 100  # whose documents and words are kept from search to search
_LINKED = schema.impact_bits("linked")


class Selection(Matches):
    def __init__(self, documents: DocSet) -> None:
        self.documents = documents

    def __len__(self) -> int:
        return len(self.documents)

    def __iter__(self) -> Iterator[int]:
        return iter(self.documents)


def _starting(segments: list[Segment], prefix: bytes, fields: int) -> DocSet:
    found = DocSet(segments[-1].end)
    for segment in segments:
        segment.dictionary.add_between(found, prefix, after(prefix), fields)
    return found


class Selector:
    def __init__(self, segments: list[Segment]) -> None:
        self.segments = segments
        self.size = segments[-1].end
        self.live = DocSet(self.size)
        self.live.add_range(1, self.size)  # there is no document 0
        for segment in segments:
            self.live.discard_all(DocSet(self.size, segment.replaced))
        self._used: dict[Term, list[PostingList | None]] = {}  # by this search
        self._kept = OrderedDict[Term, tuple[list[PostingList | None], int]]()  # with their sizes
        self._kept_bytes = 0
        # Visitors type the same few first letters, and those have thousands of lists.
        self._starting = lru_cache(MOST_PREFIXES)(partial(_starting, segments))

    def select(self, condition: Condition) -> Selection:
        found = self.documents(condition)
        found.keep(self.live)
        return Selection(found)

    def lists_of(self, term: Term) -> list[PostingList | None]:
        """Return a term's list in each segment; for one that ends in `*`, all that start so."""
        if (lists := self._used.get(term)) is not None:
            return lists
        if term[1].endswith("*"):
            by_segment = (schema.term_lists(each.dictionary, *term) for each in self.segments)
            return [postings for of_segment in by_segment for postings in of_segment]
        if term in self._kept:
            lists, size = self._kept.pop(term)
            self._kept_bytes -= size
        else:
            key = schema.term_key(*term)
            lists = [segment.dictionary.get(key) for segment in self.segments]
        # On a site in many languages, a prefix has a thousand short lists.
        if len(self._used) < MOST_USED or all(not each or each.count < SHORT for each in lists):
            self._used[term] = lists
        return lists

    def end_search(self) -> None:
        """Keep the lists that were used last, as far as there is room."""
        for term, lists in self._used.items():
            self._kept[term] = lists, (size := memory_of(lists))
            self._kept_bytes += size
        self._used.clear()
        while len(self._kept) > MOST_KEPT or self._kept_bytes > MOST_KEPT_BYTES:
            self._kept_bytes -= self._kept.popitem(last=False)[1][1]

    def documents(self, condition: Condition) -> DocSet:
        """Unlike `select`, this may also return documents that were replaced or erased."""
        found = DocSet(self.size)
        self._add(found, condition)
        return found

    def _add(self, found: DocSet, condition: Condition) -> None:
        match condition:
            case Selection():
                found.add_all(condition.documents)
            case conditions.AllOf():
                found.add_all(self._all_of(condition.conditions, condition.but))
            case conditions.AnyOf():
                for part in condition.conditions:
                    self._add(found, part)
            case Holding():
                for language, runs in condition.runs.items():
                    for run in runs:
                        self._add_run(found, language, run, condition.fields)
            case conditions.Linked():
                for term in condition.terms:
                    self._add_term(found, term, _LINKED)
            case conditions.Marked():
                for term in condition.terms:
                    self._add_term(found, term, schema.impact_bits(condition.field))
            case conditions.Keyword():
                self._add_values(found, condition.field, condition.values)
            case conditions.Between():
                ends = map(sortable, (condition.low, condition.high))
                low, high = (schema.value_key(condition.field, end) for end in ends)
                for segment in self.segments:
                    segment.dictionary.add_between(found, low, high)
            case conditions.At():
                self._add_values(found, schema.ADDRESS, condition.urls)
            case conditions.Under():
                start = schema.value_key(schema.ADDRESS, condition.prefix)
                self._add_spans(found, [start, after(start)])
            case conditions.Spans():
                field = schema.value_key(schema.ADDRESS)
                self._add_spans(found, [field + bound.encode() for bound in condition.bounds])
            case conditions.Among():
                found.add_all(DocSet(self.size, condition.ids))
            case conditions.PublishedBy():
                found.add_all(self.live)
            case _:
                raise TypeError(condition)

    def _all_of(self, needed: list[Condition], but: list[Condition]) -> DocSet:
        found = self.documents(needed[0] if needed else Selection(self.live))
        for other in needed[1:]:
            if found:
                found.keep(self.documents(other))
        for unwanted in but:
            if found:
                found.discard_all(self.documents(unwanted))
        return found

    def _add_term(self, found: DocSet, term: Term, fields: int) -> None:
        if term[1].endswith("*"):
            found.add_all(self._starting(schema.term_key(term[0], term[1][:-1]), fields))
            return
        for postings in self.lists_of(term):
            if postings:
                postings.add_to(found, fields)

    def _add_run(
        self, found: DocSet, language: str, run: Sequence[str], fields: Sequence[str]
    ) -> None:
        if len(run) == 1:
            self._add_term(found, (language, run[0]), schema.hit_bits(*fields))
            return
        for at, segment in enumerate(self.segments):
            start = [self.lists_of((language, term))[at] for term in run[:-1]]
            if not all(start):
                continue
            endings: Iterable[PostingList | None]
            if run[-1].endswith("*"):
                endings = schema.term_lists(segment.dictionary, language, run[-1])
            else:
                endings = [self.lists_of((language, run[-1]))[at]]
            for last in endings:
                add_phrase(found, [*start, last], schema.lanes(*fields))

    def _add_values(self, found: DocSet, field: str, values: Iterable[str]) -> None:
        for value in sorted(values):
            for segment in self.segments:
                if postings := segment.dictionary.get(schema.value_key(field, value)):
                    postings.add_to(found)

    def _add_spans(self, found: DocSet, bounds: list[bytes]) -> None:
        """A file numbers its documents by address, so a span is one run of ids there."""
        last = after(schema.value_key(schema.ADDRESS))
        for segment in self.segments:
            ids = [*segment.dictionary.first_documents(bounds, last), segment.end]
            for start, end in zip(ids[::2], ids[1::2], strict=False):
                found.add_range(start, end)
