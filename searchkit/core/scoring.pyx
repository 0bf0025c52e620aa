"""Scores every match from the impacts in its lists, and keeps the best."""

cimport cython
from libc.math cimport INFINITY, rint, sqrt
from libc.stdint cimport int8_t, int64_t, uint8_t, uint32_t
from libc.string cimport memcpy, memset

from searchkit.core.buffers cimport Buffer, extend
from searchkit.core.docsets cimport DocSet, holds, next_from
from searchkit.core.layout cimport IMPACT_BITS, MOST_FIELDS
from searchkit.core.postings cimport PostingList, Scan, advance, lowest_field

cdef enum:
    SLOTS = 32
    WINDOW = 256  # documents whose sums are at hand together, and fit the processor's cache
    # The first slots have their own rules: see the interface.
    TEXT = 0
    COVERAGE = 1
    POPULARITY = 2
    BUILT_IN = 3

cdef int64_t PAST_THE_END = <int64_t>1 << 40

cdef struct Source:
    Py_ssize_t lists
    int8_t[MOST_FIELDS + 1] slots  # by field; -1 for one that does not count
    double weight

cdef struct Scored:
    double score
    int64_t document
    double* slots


cdef inline bint is_worse(Scored* one, Scored* other) noexcept:
    return one.score < other.score or one.score == other.score and one.document > other.document


cdef void sink(Scored* heap, Py_ssize_t size, Py_ssize_t at) noexcept:
    """Mend a heap, which has its worst on top, from this place down."""
    cdef Py_ssize_t child = 2 * at + 1
    while child < size:
        if child + 1 < size and is_worse(heap + child + 1, heap + child):
            child += 1
        if not is_worse(heap + child, heap + at):
            return
        heap[at], heap[child] = heap[child], heap[at]
        at, child = child, 2 * child + 1


@cython.final
cdef class Scorer:
    cdef list lists
    cdef Buffer sources
    cdef bytes popularity
    cdef double[SLOTS] shares
    cdef int signals, slots
    cdef bint has_words
    # Of each document in the window: its slots, whether any but the built-in ones is used, and its
    # greatest impacts so far in the lists of one source.
    cdef double* sums
    cdef bint[WINDOW] has_others
    cdef uint8_t[WINDOW][MOST_FIELDS + 1] greatest

    def __cinit__(self, sources, shares, int losses, bytes popularity not None):
        cdef Source* source
        self.signals, self.slots, self.popularity = len(shares), len(shares) + losses, popularity
        if not BUILT_IN <= self.signals <= self.slots <= SLOTS:
            raise ValueError("there are too few signals, or too many")
        for slot in range(self.signals):
            self.shares[slot] = shares[slot]
        self.lists, self.sources = [], Buffer()
        for lists, slots, weight in sources:
            source = <Source*>extend(self.sources, sizeof(Source))
            source.lists, source.weight = -len(self.lists), weight
            self.lists.extend([<PostingList?>each for each in lists if each is not None])
            source.lists += len(self.lists)
            memset(source.slots, -1, sizeof(source.slots))
            for field, slot in slots.items():
                if not (0 <= field < MOST_FIELDS and 0 <= slot < self.slots):
                    raise ValueError("there is no such field, or no such slot")
                source.slots[<int>field] = slot
                self.has_words |= slot == TEXT

    cdef inline void add_posting(self, Source* source, Scan* scan, Py_ssize_t row) noexcept:
        cdef double* sums = self.sums + row * self.slots
        cdef const uint8_t* impact = scan.impacts
        cdef uint32_t left = scan.fields & IMPACT_BITS
        cdef int field, slot, before = 0
        while left:
            field = lowest_field(left)
            slot = source.slots[field]
            if source.lists > 1:
                before = self.greatest[row][field]
                self.greatest[row][field] = max(before, impact[0])
            if slot >= 0 and impact[0] > before:
                sums[slot] += source.weight * (impact[0] - before) * (1.0 / 255)
                if slot != TEXT:
                    self.has_others[row] = True
                elif not before:
                    sums[COVERAGE] += source.weight
            impact += 1
            left &= left - 1

    cdef int add_window(self, Scan* scan, int64_t first, DocSet matches) except -1:
        """Add up the postings of a window's matches. Each scan stands at its next posting."""
        cdef Source* source = <Source*>self.sources.data
        cdef Scan place
        for _ in range(<Py_ssize_t>(self.sources.size // sizeof(Source))):
            if source.lists > 1:
                memset(self.greatest, 0, sizeof(self.greatest))
            for _ in range(source.lists):
                if scan.document < first + WINDOW:
                    place = scan[0]  # which can stay in registers
                    while place.document < first + WINDOW:
                        if place.document >= first and holds(matches, place.document):
                            self.add_posting(source, &place, place.document - first)
                        if not advance(&place):
                            place.document = PAST_THE_END
                    scan[0] = place
                scan += 1
            source += 1
        return 0

    cdef inline double total(self, double* sums, int used, uint8_t popularity) noexcept:
        """Turn a document's sums into its signals and losses, and return its score."""
        cdef double score = 0
        cdef int slot
        sums[COVERAGE] *= sums[COVERAGE]
        sums[POPULARITY] = popularity * (1.0 / 255)
        if self.has_words:
            sums[POPULARITY] *= sqrt(max(sums[TEXT], 0))
        for slot in range(min(used, self.signals)):
            sums[slot] = min(sums[slot], 1)
            score += sums[slot] * self.shares[slot]
        for slot in range(self.signals, used):
            sums[slot] = max(sums[slot], 0)
            score *= 1 - sums[slot]
        return score

    cdef Buffer start_scans(self):
        cdef Buffer scans = Buffer()
        cdef PostingList posting_list
        for posting_list in self.lists:
            scan = <Scan*>extend(scans, sizeof(Scan))
            posting_list.start(scan)
            if not advance(scan):
                scan.document = PAST_THE_END
        return scans

    cdef int keep_best(self, DocSet matches, Scored* heap, Py_ssize_t most) except -1:
        cdef Buffer scans = self.start_scans()
        cdef const uint8_t* popularity = self.popularity
        cdef int64_t first, document = next_from(matches, 0)
        cdef double* sums
        cdef double score
        cdef int used
        while document < matches.size:
            first = document
            self.add_window(<Scan*>scans.data, first, matches)
            while document < min(first + WINDOW, matches.size):
                sums = self.sums + (document - first) * self.slots
                used = self.slots if self.has_others[document - first] else BUILT_IN
                score = self.total(sums, used, popularity[document])
                # Sums that differ only by their order are a tie.
                if score > heap.score and rint(score * 1e9) / 1e9 > heap.score:
                    heap.score, heap.document = rint(score * 1e9) / 1e9, document
                    memcpy(heap.slots, sums, self.slots * sizeof(double))
                    sink(heap, most, 0)
                if used > BUILT_IN:
                    memset(sums, 0, used * sizeof(double))
                sums[TEXT] = sums[COVERAGE] = self.has_others[document - first] = 0
                document = next_from(matches, document + 1)
        return 0

    def best(self, DocSet matches not None, Py_ssize_t most):
        cdef Buffer window = Buffer(), kept = Buffer(), rows = Buffer()
        cdef Py_ssize_t at, slot
        if matches.size > len(self.popularity) or most <= 0:
            raise ValueError("the matches are of another index, or none is wanted")
        most = min(most, len(matches))
        self.sums = <double*>extend(window, WINDOW * self.slots * sizeof(double))
        memset(self.sums, 0, window.size)
        cdef Scored* heap = <Scored*>extend(kept, most * sizeof(Scored))
        cdef double* slots = <double*>extend(rows, most * self.slots * sizeof(double))
        memset(slots, 0, rows.size)
        for at in range(most):
            heap[at] = Scored(-INFINITY, 0, slots + at * self.slots)
        self.keep_best(matches, heap, most)
        found = []
        for at in reversed(range(most)):
            values = [0.0] * self.slots
            for slot in range(self.slots):
                if heap.slots[slot]:
                    values[slot] = heap.slots[slot]
            found.append((-heap.score, heap.document, values))
            heap[0] = heap[at]
            sink(heap, at, 0)
        return found[::-1]
