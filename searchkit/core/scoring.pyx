"""Scores every match from the impacts in its lists, and keeps the best."""

cimport cython
from libc.math cimport rint, sqrt
from libc.stdint cimport int64_t, uint8_t
from libc.stdlib cimport qsort
from libc.string cimport memset

from searchkit.core.buffers cimport Buffer, extend
from searchkit.core.docsets cimport DocSet, holds
from searchkit.core.postings cimport Impact, Impacts, length_of

cdef enum:
    SLOTS = 24
    WINDOW = 256  # documents whose sums are at hand together, and fit the processor's cache
    # The first slots have their own rules: see the interface.
    TEXT = 0
    COVERAGE = 1
    POPULARITY = 2

cdef struct Source:
    Impact* at
    Impact* end
    int slot
    double weight

cdef struct Scored:
    double score
    int64_t document


cdef int best_first(const void* left, const void* right) noexcept nogil:
    cdef Scored* one = <Scored*>left
    cdef Scored* other = <Scored*>right
    if one.score != other.score:
        return -1 if one.score > other.score else 1
    return -1 if one.document < other.document else 1


cdef inline void add(double* sums, Source* source, uint8_t impact) noexcept:
    sums[source.slot] += source.weight * impact * (1.0 / 255)
    if source.slot == TEXT:
        sums[COVERAGE] += source.weight


@cython.final
cdef class Scorer:
    cdef list lists
    cdef Buffer sources
    cdef bytes popularity
    cdef double[SLOTS] shares
    cdef int signals, slots

    def __cinit__(self, sources, shares, int losses, bytes popularity not None):
        cdef Impacts impacts
        cdef Source* source
        self.signals, self.slots, self.popularity = len(shares), len(shares) + losses, popularity
        if not POPULARITY < self.signals <= self.slots <= SLOTS:
            raise ValueError("there are too few signals, or too many")
        for slot in range(self.signals):
            self.shares[slot] = shares[slot]
        self.lists, self.sources = [], Buffer()
        for impacts, slot, weight in sources:
            if impacts is None or not 0 <= slot < self.slots:
                raise ValueError("a source has no list, or no slot")
            source = <Source*>extend(self.sources, sizeof(Source))
            source.slot, source.weight = slot, weight
            self.lists.append(impacts)

    cdef inline double total(self, double* sums, int64_t document) noexcept:
        """Turn a document's sums into its signals and losses, and return its score."""
        cdef double score = 0
        cdef int slot
        cdef uint8_t rank = (<const uint8_t*>self.popularity)[document]
        sums[COVERAGE] *= sums[COVERAGE]
        sums[POPULARITY] = rank * (1.0 / 255) * sqrt(max(sums[TEXT], 0) if self.lists else 1)
        for slot in range(self.signals):
            sums[slot] = min(sums[slot], 1)
            score += sums[slot] * self.shares[slot]
        for slot in range(self.signals, self.slots):
            sums[slot] = max(sums[slot], 0)
            score *= 1 - sums[slot]
        return score

    cdef list signals_of(self, int64_t document):
        cdef double[SLOTS] sums
        cdef Impacts impacts
        cdef Py_ssize_t number, at
        memset(sums, 0, sizeof(sums))
        for number in range(len(self.lists)):
            impacts = self.lists[number]
            entries, at = <Impact*>impacts.entries.data, impacts.seek(document)
            if at < length_of(impacts) and entries[at].document == document:
                add(sums, <Source*>self.sources.data + number, entries[at].impact)
        self.total(sums, document)
        return [sums[at] for at in range(self.slots)]

    cdef void add_window(self, double* sums, int64_t first, DocSet matches) noexcept:
        cdef Source* source = <Source*>self.sources.data
        cdef int64_t document
        for _ in range(len(self.lists)):
            while source.at != source.end and source.at.document < first + WINDOW:
                document = source.at.document
                if document >= first and holds(matches, document):
                    add(sums + (document - first) * self.slots, source, source.at.impact)
                source.at += 1
            source += 1

    def best(self, DocSet matches not None, Py_ssize_t most):
        cdef Buffer window = Buffer(), kept = Buffer()
        cdef double* sums = <double*>extend(window, WINDOW * self.slots * sizeof(double))
        cdef double* row
        cdef double score, least = float("-inf")
        cdef int64_t first, document = matches.next_from(0)
        cdef Py_ssize_t at, count = 0
        cdef Impacts impacts
        if matches.size > len(self.popularity) or not 0 < most < 1 << 40:
            raise ValueError("the matches are of another index, or none is wanted")
        most = min(most, matches.size)
        cdef Scored* found = <Scored*>extend(kept, 2 * most * sizeof(Scored))
        for at, impacts in enumerate(self.lists):
            source = <Source*>self.sources.data + at
            source.at = source.end = <Impact*>impacts.entries.data
            if source.at:
                source.end += length_of(impacts)
        memset(sums, 0, window.size)
        while document < matches.size:
            first = document
            self.add_window(sums, first, matches)
            while document < min(first + WINDOW, matches.size):
                row = sums + (document - first) * self.slots
                score = self.total(row, document)
                memset(row, 0, self.slots * sizeof(double))
                if score > least:
                    # Sums that differ only by their order are a tie.
                    found[count] = Scored(rint(score * 1e9) / 1e9, document)
                    count += 1
                if count == 2 * most:
                    qsort(found, count, sizeof(Scored), best_first)
                    count, least = most, found[most - 1].score
                document = matches.next_from(document + 1)
        qsort(found, count, sizeof(Scored), best_first)
        return [
            (-found[at].score, found[at].document, self.signals_of(found[at].document))
            for at in range(min(count, most))
        ]
