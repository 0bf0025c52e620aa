"""Measures how the terms of a query stand in the body of one document."""

cimport cython
from libc.stdint cimport int64_t

from searchkit.core.buffers cimport Buffer, Cursor, fail, open_cursor, take_number
from searchkit.core.layout cimport VARIANT_ROOM
from searchkit.core.phrases cimport LANE_SHIFT, coordinate_of, count_of, merge_tail, unpack

from bisect import bisect_right

# Here a hit is its position, the number of its term, and its rank.
cdef enum:
    MOST_TERMS = 64
    POSITION_SHIFT = 8
    TERM_SHIFT = 2


cdef inline int term_of(int64_t hit) noexcept:
    return hit >> TERM_SHIFT & MOST_TERMS - 1


@cython.final
cdef class Hits:
    cdef Buffer memory
    cdef int64_t* hits
    cdef Py_ssize_t count, terms
    cdef double[MOST_TERMS] weights

    def __cinit__(self, list by_term not None):
        cdef Py_ssize_t term
        self.memory, self.terms = Buffer(), len(by_term)
        if self.terms > MOST_TERMS:
            raise ValueError("there are too many terms")
        for term in range(self.terms):
            for packed in by_term[term]:
                self.add(packed, term, 0)
                self.add(packed, term, 1)

    cdef int add(self, bytes packed, int64_t term, int lane) except -1:
        cdef Py_ssize_t at, tail = self.count
        cdef int64_t hit, position
        unpack(packed, 1 << lane, self.memory)
        self.hits, self.count = <int64_t*>self.memory.data, count_of(self.memory)
        for at in range(tail, self.count):
            hit = self.hits[at]
            position = coordinate_of(hit) // (VARIANT_ROOM if hit >> LANE_SHIFT else 1)
            self.hits[at] = position << POSITION_SHIFT | term << TERM_SHIFT | hit & 3
        return merge_tail(self.memory, tail)

    def first_positions(self):
        cdef Py_ssize_t at
        cdef bint[MOST_TERMS] is_met
        found = {}
        for at in range(self.terms):
            is_met[at] = False
        for at in range(self.count):
            if not is_met[term_of(self.hits[at])]:
                is_met[term_of(self.hits[at])] = True
                found[term_of(self.hits[at])] = self.hits[at] >> POSITION_SHIFT
        return found

    cdef int take_weights(self, weights) except -1:
        for term in range(self.terms):
            self.weights[term] = weights[term]
        return 0

    cdef inline bint counts(self, int64_t hit) noexcept:
        return self.weights[term_of(hit)] > 0

    def pair_gains(self, weights, int64_t farthest):
        cdef double[MOST_TERMS] gains
        cdef Py_ssize_t at
        cdef int64_t hit, before = -1, distance
        self.take_weights(weights)
        for at in range(self.terms):
            gains[at] = 0
        for at in range(self.count):
            hit = self.hits[at]
            if not self.counts(hit):
                continue
            distance = max((hit >> POSITION_SHIFT) - (before >> POSITION_SHIFT), 1)
            if before >= 0 and term_of(hit) != term_of(before) and distance < farthest:
                gains[term_of(hit)] += 1.0 / distance / distance
                gains[term_of(before)] += 1.0 / distance / distance
            before = hit
        return [gains[at] for at in range(self.terms)]

    def best_window(self, weights, int64_t width):
        cdef int64_t[MOST_TERMS] within
        cdef Py_ssize_t at, first = 0, distinct = 0
        cdef double held = 0, best = 0
        cdef int term
        self.take_weights(weights)
        for at in range(self.terms):
            within[at] = 0
        for at in range(self.count):
            if not self.counts(self.hits[at]):
                continue
            term = term_of(self.hits[at])
            within[term] += 1
            if within[term] == 1:
                held, distinct = held + self.weights[term], distinct + 1
            while first < at and (
                (self.hits[at] >> POSITION_SHIFT) - (self.hits[first] >> POSITION_SHIFT) > width
            ):
                if self.counts(self.hits[first]):
                    term = term_of(self.hits[first])
                    within[term] -= 1
                    if not within[term]:
                        held, distinct = held - self.weights[term], distinct - 1
                first += 1
            if distinct > 1:
                best = max(best, held)
        return best

    def best_passages(self, weights, list starts not None, worth, dict gains, Py_ssize_t most):
        cdef double[4] by_rank = [worth[0], worth[1], worth[2], 0]
        cdef double[MOST_TERMS] held
        cdef double score, least = 0
        cdef Py_ssize_t at = 0, term, passage = -1
        cdef int64_t end
        cdef list best = []
        self.take_weights(weights)
        gains = gains.copy()
        while at < self.count:
            passage = bisect_right(starts, self.hits[at] >> POSITION_SHIFT, passage + 1) - 1
            if not 0 <= passage < len(starts) - 1:
                break
            for term in range(self.terms):
                held[term] = 0
            end = starts[passage + 1]
            while at < self.count and self.hits[at] >> POSITION_SHIFT < end:
                term = term_of(self.hits[at])
                held[term] = max(held[term], by_rank[self.hits[at] & 3])
                at += 1
            score = gains.pop(passage, 0) if gains else 0
            for term in range(self.terms):
                score += held[term] * self.weights[term]
            if score > least:
                best = sorted([*best, (-score, passage)])[:most]
                least = -best[-1][0] if len(best) == most else 0
        if best:
            best = sorted(best + [(-gain, number) for number, gain in gains.items()])[:most]
        return [(number, -negated) for negated, number in best]

    cdef Py_ssize_t seek(self, int64_t position) noexcept:
        """Return the place of the first hit that is not before a position."""
        cdef Py_ssize_t low = 0, high = self.count, middle
        while low < high:
            middle = low + high >> 1
            if self.hits[middle] >> POSITION_SHIFT < position:
                low = middle + 1
            else:
                high = middle
        return low

    def count_between(self, int64_t start, int64_t end):
        return self.seek(end) - self.seek(start)

    def by_block(self, int64_t start, bytes offsets not None, list blocks not None, list terms):
        cdef Places places = Places(start, offsets, blocks)
        cdef Py_ssize_t at, block = -1
        cdef list own_offsets = []
        cdef set own_terms = set()
        found = {}
        for at in range(self.seek(start), self.count):
            if not places.move_to(self.hits[at] >> POSITION_SHIFT):
                break
            if places.block != block:
                block, own_offsets, own_terms = places.block, [], set()
                found[block] = own_offsets, own_terms
            own_offsets.append(places.offset)
            own_terms.add(terms[term_of(self.hits[at])])
        return found


def blocks_at(list positions not None, int64_t start, bytes offsets not None, list blocks not None):
    cdef Places places = Places(start, offsets, blocks)
    cdef int64_t position
    found = set()
    for position in sorted(positions):
        if position >= start and places.move_to(position):
            found.add(places.block)
    return found


@cython.final
cdef class Places:
    """Stands at one position of a passage, and knows its block and its offset there."""

    cdef bytes packed
    cdef list blocks
    cdef Cursor rest
    cdef int64_t position, offset
    cdef Py_ssize_t block

    def __cinit__(self, int64_t start, bytes offsets not None, list blocks not None):
        self.position, self.packed, self.blocks = start - 1, offsets, blocks
        open_cursor(&self.rest, offsets)

    cdef bint move_to(self, int64_t position) except -1:
        """Move on, and return False if the passage ends first."""
        while self.position < position:
            if self.rest.at == self.rest.end:
                return False
            self.position, self.offset = self.position + 1, self.offset + take_number(&self.rest)
            if self.offset >> 49:
                fail()
        while self.block + 1 < len(self.blocks) and self.offset > len(self.blocks[self.block]):
            self.offset -= len(self.blocks[self.block]) + 1
            self.block += 1
        return True
