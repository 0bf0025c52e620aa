# Measures how the terms of a query stand in the body of one document. Part of reading.pyx.

# Here a hit is its position, the number of its term, and its rank.
cdef enum:
    MOST_TERMS = 32
    POSITION_SHIFT = 8
    TERM_SHIFT = 2
    MOST_CANDIDATES = 16

cdef struct Candidate:
    Py_ssize_t passage
    double score


cdef inline int term_of(int64_t hit) noexcept:
    return hit >> TERM_SHIFT & MOST_TERMS - 1


cdef inline Py_ssize_t count_below(
    const int64_t* numbers, Py_ssize_t low, Py_ssize_t high, int64_t number
) noexcept:
    """Return the first place from `low` whose number is not below this one. The numbers rise."""
    cdef Py_ssize_t middle
    while low < high:
        middle = low + high >> 1
        if numbers[middle] < number:
            low = middle + 1
        else:
            high = middle
    return low


cdef int keep_best(Candidate* best, int count, int most, Candidate new) noexcept:
    """Put a candidate in its place among the `most` best, and return how many those are."""
    cdef int at = count
    if not new.score > 0:
        return count
    while at and (
        new.score > best[at - 1].score
        or new.score == best[at - 1].score and new.passage < best[at - 1].passage
    ):
        best[at] = best[at - 1]
        at -= 1
    best[at] = new
    return max(min(count + 1, most), 0)


@cython.final
@cython.no_gc
cdef class Hits:
    """The hits of up to MOST_TERMS terms, in order. A term with no weight is near to nothing."""

    cdef Buffer memory
    cdef int64_t* hits
    cdef Py_ssize_t count
    cdef bint is_cut
    cdef int64_t[MOST_TERMS] unread_from  # the position, for a term whose later hits are left out

    def __cinit__(self):
        self.memory = Buffer.__new__(Buffer)

    cdef Hits copy(self):
        cdef Hits copied = Hits.__new__(Hits)
        put_bytes(copied.memory, self.memory.data, self.memory.size)
        copied.hits, copied.count = <int64_t*>copied.memory.data, self.count
        copied.is_cut, copied.unread_from = self.is_cut, self.unread_from
        return copied

    cdef int64_t add(self, list lists, int64_t term, bint is_cut) except -1:
        """Add a term's hits in the body. Return the first one's position."""
        cdef Py_ssize_t tail = self.count
        cdef int64_t first = NOWHERE
        self.add_merged(lists, 0, len(lists), term, is_cut)
        if count_of(self.memory) > tail:
            first = (<int64_t*>self.memory.data)[tail] >> POSITION_SHIFT
        merge_tail(self.memory, 0, tail)
        self.hits, self.count = <int64_t*>self.memory.data, count_of(self.memory)
        self.is_cut |= is_cut
        return first

    cdef int add_merged(
        self, list lists, Py_ssize_t low, Py_ssize_t high, int64_t term, bint is_cut
    ) except -1:
        """Append the hits of some lists in order. A prefix has dozens, so halves are merged."""
        cdef Py_ssize_t start = count_of(self.memory), tail
        if high - low == 1:
            return self.add_list(lists[low], term, is_cut)
        self.add_merged(lists, low, low + high >> 1, term, is_cut)
        tail = count_of(self.memory)
        self.add_merged(lists, low + high >> 1, high, term, is_cut)
        return merge_tail(self.memory, start, tail)

    cdef int add_list(self, bytes packed, int64_t term, bint is_cut) except -1:
        """The hits in the body come first: those of the term, and then those as a variant."""
        cdef HitScan scan
        cdef Py_ssize_t start = count_of(self.memory), tail, lane
        cdef int64_t position = 0
        cdef int64_t* to
        scan.lane = scan.coordinate = 0
        open_cursor(&scan.rest, packed)
        cdef bint has_next = next_hit(&scan)
        for lane in range(2):
            if not has_next or scan.lane != lane:
                continue
            tail = count_of(self.memory)
            to = <int64_t*>extend(self.memory, 8 * (scan.rest.end - scan.rest.at + 1))
            while has_next and scan.lane == lane:
                position = position_of(lane, scan.coordinate)
                to[0] = position << POSITION_SHIFT | term << TERM_SHIFT | scan.rank
                to += 1
                has_next = next_hit(&scan)
            self.memory.size = <char*>to - <char*>self.memory.data
            merge_tail(self.memory, start, tail)
            if is_cut and not has_next:
                self.unread_from[term] = max(self.unread_from[term], position + 1)
        return 0

    cdef Py_ssize_t seek(self, int64_t position) noexcept:
        """Return the place of the first hit that is not before a position."""
        return count_below(self.hits, 0, self.count, position << POSITION_SHIFT)

    cdef void add_pair_gains(self, double* gains, double* weights, int64_t farthest) noexcept:
        """Give each term the inverse square distances to the other terms next to it."""
        cdef Py_ssize_t at
        cdef int64_t hit, before = -1, distance
        for at in range(self.count):
            hit = self.hits[at]
            if not weights[term_of(hit)] > 0:
                continue
            distance = max((hit >> POSITION_SHIFT) - (before >> POSITION_SHIFT), 1)
            if distance < farthest and before >= 0 and term_of(hit) != term_of(before):
                gains[term_of(hit)] += 1.0 / distance / distance
                gains[term_of(before)] += 1.0 / distance / distance
            before = hit

    cdef double best_window(self, double* weights, int64_t width, int terms) noexcept:
        """Return the most weight that a window holds, of those with several of so many terms."""
        cdef int[MOST_TERMS] within
        cdef Py_ssize_t at, first = 0, distinct = 0
        cdef double held = 0, best = 0
        cdef int term
        memset(within, 0, sizeof(within))
        for at in range(self.count):
            term = term_of(self.hits[at])
            if not weights[term] > 0:
                continue
            within[term] += 1
            if within[term] == 1:
                held, distinct = held + weights[term], distinct + 1
            while first < at and (
                (self.hits[at] >> POSITION_SHIFT) - (self.hits[first] >> POSITION_SHIFT) > width
            ):
                term = term_of(self.hits[first])
                if weights[term] > 0:
                    within[term] -= 1
                    if not within[term]:
                        held, distinct = held - weights[term], distinct - 1
                first += 1
            if distinct > 1:
                best = max(best, held)
                if distinct == terms:
                    break
        return best

    cdef list best_passages(
        self, double* weights, int terms, double* worth, Buffer starts, dict gains, int most
    ):
        """Return the best passages with their scores. `gains` are by passage, and are used up.

        A term adds its weight times the `worth` of its best rank there. One that is too common to
        be read to the end is taken to stand in all later passages, with the least worth.
        """
        cdef int64_t* start = <int64_t*>starts.data
        cdef double[MOST_TERMS] held
        cdef double score
        cdef Py_ssize_t at = 0, term, passage = -1
        cdef int64_t position
        cdef Candidate[MOST_CANDIDATES + 1] best
        cdef int count = 0
        most = min(most, MOST_CANDIDATES)
        while at < self.count:
            position = self.hits[at] >> POSITION_SHIFT
            passage = count_below(start, passage + 1, count_of(starts), position + 1) - 1
            if not 0 <= passage < count_of(starts) - 1:
                break
            for term in range(terms):
                held[term] = worth[0] if 0 < self.unread_from[term] <= position else 0
            while True:
                term = term_of(self.hits[at])
                held[term] = max(held[term], worth[self.hits[at] & 3])
                at += 1
                if at == self.count or self.hits[at] >> POSITION_SHIFT >= start[passage + 1]:
                    break
            score = gains.pop(passage, 0) if gains else 0
            for term in range(terms):
                score += held[term] * weights[term]
            count = keep_best(best, count, most, Candidate(passage, score))
        for passage, score in gains.items() if count else ():
            count = keep_best(best, count, most, Candidate(passage, score))
        return [(best[at].passage, best[at].score) for at in range(count)]


@cython.final
cdef class Places:
    """Stands at one position of a passage, and knows its block and its offset there."""

    cdef bytes packed
    cdef list blocks
    cdef Cursor rest
    cdef int64_t position, offset
    cdef Py_ssize_t block

    def __cinit__(self, int64_t start, Passage passage not None):
        self.position, self.packed, self.blocks = start - 1, passage.offsets or b"", passage.blocks
        open_cursor(&self.rest, self.packed)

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
