"""Scores every match from the impacts in its lists, and keeps the best."""

cimport cython
from libc.math cimport INFINITY, rint, sqrt
from libc.stdint cimport int8_t, int64_t, uint8_t, uint32_t
from libc.string cimport memcpy, memset

from searchkit.core.buffers cimport Buffer, extend
from searchkit.core.docsets cimport DocSet, holds, next_from
from searchkit.core.layout cimport IMPACT_BITS, MOST_FIELDS, PLAIN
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
    # Of each document in the window: its two commonest sums, its other slots and whether any of
    # those is used, and by field its greatest impacts so far in the lists of one source.
    cdef double[WINDOW] text, coverage
    cdef double* sums
    cdef uint8_t[WINDOW] has_others
    cdef uint8_t[MOST_FIELDS + 1][WINDOW] greatest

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
                is_slot = slot == TEXT or BUILT_IN <= slot < self.slots
                if not (0 <= field < MOST_FIELDS and is_slot):
                    raise ValueError("there is no such field, or no such slot")
                source.slots[<int>field] = slot
                self.has_words |= slot == TEXT

    cdef inline void add_text(self, double weight, int impact, uint8_t* greatest, int row) noexcept:
        """This takes no branch, since none could be foreseen, and so adds for any document."""
        cdef int before = greatest[row], after = max(before, impact)
        greatest[row] = after
        self.text[row] += weight * (after - before) * (1.0 / 255)
        self.coverage[row] += weight * ((before == 0) & (after > 0))

    cdef void add_fields(
        self, Source* source, uint32_t fields, const uint8_t* impact, int row
    ) noexcept:
        cdef uint32_t left = fields & IMPACT_BITS
        cdef int field, slot, gain
        while left:
            field = lowest_field(left)
            slot, gain = source.slots[field], impact[0] - self.greatest[field][row]
            if slot == TEXT:
                self.add_text(source.weight, impact[0], self.greatest[field], row)
            elif slot >= 0 and gain > 0:
                self.greatest[field][row], self.has_others[row] = impact[0], True
                self.sums[row * self.slots + slot] += source.weight * gain * (1.0 / 255)
            impact += 1
            left &= left - 1

    cdef int add_list(self, Source* source, Scan* scan, int64_t first, DocSet matches) except -1:
        """Add a list's postings in the window. Its scan stands at the next one."""
        cdef Scan place = scan[0]  # which can stay in registers
        cdef bint is_plain_text = source.slots[0] == TEXT
        cdef double weight = source.weight
        while place.document < first:
            if not advance(&place):
                place.document = PAST_THE_END
        while place.document < first + WINDOW:
            if place.fields == PLAIN and is_plain_text:
                self.add_text(weight, place.impacts[0], self.greatest[0], place.document - first)
            elif holds(matches, place.document):
                self.add_fields(source, place.fields, place.impacts, place.document - first)
            if not advance(&place):
                place.document = PAST_THE_END
        scan[0] = place
        return 0

    cdef int add_window(self, Scan* scan, int64_t first, DocSet matches) except -1:
        cdef Source* source = <Source*>self.sources.data
        cdef bint is_clear
        memset(self.text, 0, sizeof(self.text))
        memset(self.coverage, 0, sizeof(self.coverage))
        for _ in range(<Py_ssize_t>(self.sources.size // sizeof(Source))):
            is_clear = False
            for _ in range(source.lists):
                if scan.document < first + WINDOW:
                    if not is_clear:
                        memset(self.greatest, 0, sizeof(self.greatest))
                        is_clear = True
                    self.add_list(source, scan, first, matches)
                scan += 1
            source += 1
        return 0

    cdef inline double total(self, double* signals, int row, uint8_t popularity) noexcept:
        """Write a document's signals and losses, and return its score."""
        cdef double score = 0, text = self.text[row], coverage = self.coverage[row]
        cdef int slot
        signals[TEXT], signals[COVERAGE] = min(text, 1), min(coverage * coverage, 1)
        signals[POPULARITY] = popularity * (1.0 / 255)
        if self.has_words:
            signals[POPULARITY] = min(signals[POPULARITY] * sqrt(max(text, 0)), 1)
        else:
            signals[COVERAGE] = 1
        for slot in range(BUILT_IN):
            score += signals[slot] * self.shares[slot]
        if not self.has_others[row]:
            return score
        cdef double* sums = self.sums + row * self.slots
        for slot in range(BUILT_IN, self.signals):
            signals[slot], sums[slot] = min(sums[slot], 1), 0
            score += signals[slot] * self.shares[slot]
        for slot in range(self.signals, self.slots):
            signals[slot], sums[slot] = max(sums[slot], 0), 0
            score *= 1 - signals[slot]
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
        cdef double[SLOTS] signals
        cdef double score
        cdef int row, used
        while document < matches.size:
            first = document
            self.add_window(<Scan*>scans.data, first, matches)
            while document < min(first + WINDOW, matches.size):
                row = document - first
                score = self.total(signals, row, popularity[document])
                # Sums that differ only by their order are a tie.
                if score > heap.score and rint(score * 1e9) / 1e9 > heap.score:
                    heap.score, heap.document = rint(score * 1e9) / 1e9, document
                    used = self.slots if self.has_others[row] else BUILT_IN
                    memset(heap.slots, 0, self.slots * sizeof(double))
                    memcpy(heap.slots, signals, used * sizeof(double))
                    sink(heap, most, 0)
                self.has_others[row] = False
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
            kept_share = 1.0
            for slot in range(self.signals, self.slots):
                kept_share *= 1 - heap.slots[slot]
            found.append((-heap.score, heap.document, kept_share, values))
            heap[0] = heap[at]
            sink(heap, at, 0)
        return found[::-1]
