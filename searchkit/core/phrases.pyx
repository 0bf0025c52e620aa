"""Unpacks hits, and finds where terms follow one another."""

from libc.string cimport memcpy

from searchkit.core.buffers cimport extend, open_cursor
from searchkit.core.docsets cimport DocSet, holds, put
from searchkit.core.layout cimport PIECE
from searchkit.core.postings cimport PostingList, Scan, advance

# A phrase's possible start has this in the place of a rank, once the next term is found after it.
cdef enum:
    FOLLOWED = 3


cdef int unpack(Cursor packed, uint32_t lanes, Buffer hits) except -1:
    """Append the hits that lie in these lanes."""
    cdef HitScan scan = HitScan(packed, 0, 0, 0)
    cdef int64_t* to = <int64_t*>extend(hits, 8 * (packed.end - packed.at))
    while next_hit(&scan):
        if lanes >> scan.lane & 1:
            to[0] = scan.lane << LANE_SHIFT | scan.coordinate << RANK_BITS | scan.rank
            to += 1
    hits.size = <char*>to - <char*>hits.data
    return 0


cdef int merge_tail(Buffer numbers, Py_ssize_t start, Py_ssize_t tail) except -1:
    """Sort the numbers from `start`, which are sorted both before the place `tail` and after."""
    cdef Py_ssize_t left = tail - start, right = count_of(numbers) - tail
    cdef bint is_left
    if not (left and right):
        return 0
    cdef int64_t* later = <int64_t*>extend(numbers, 8 * right)
    cdef int64_t* merged = <int64_t*>numbers.data + start
    memcpy(later, merged + left, 8 * right)
    numbers.size -= 8 * right
    while left and right:  # with no branch, as none could be foreseen
        is_left = merged[left - 1] > later[right - 1]
        merged[left + right - 1] = max(merged[left - 1], later[right - 1])
        left, right = left - is_left, right - (not is_left)
    memcpy(merged, later, 8 * right)
    return 0


cdef int mark_followed(Buffer starts, Cursor packed, uint32_t lanes, int64_t distance) except -1:
    cdef HitScan scan = HitScan(packed, 0, 0, 0)
    cdef int64_t* start = <int64_t*>starts.data
    cdef int64_t* end = start + count_of(starts)
    cdef int64_t wanted
    while start < end and next_hit(&scan):
        if not lanes >> scan.lane & 1:
            continue
        wanted = (scan.lane << LANE_SHIFT - RANK_BITS | scan.coordinate) - distance
        while start < end and start[0] >> RANK_BITS <= wanted:
            if start[0] >> RANK_BITS == wanted:
                start[0] |= FOLLOWED
            start += 1
    return 0


cdef void keep_followed(Buffer starts) noexcept:
    cdef int64_t* found = <int64_t*>starts.data
    cdef Py_ssize_t at, kept = 0
    for at in range(count_of(starts)):
        if found[at] & FOLLOWED == FOLLOWED:
            found[kept] = found[at] ^ FOLLOWED
            kept += 1
    starts.size = 8 * kept


cpdef list phrase_positions(run, uint32_t lanes):
    cdef Buffer starts = Buffer.__new__(Buffer)
    cdef Cursor hits
    cdef Py_ssize_t at, distance
    for distance, alternatives in enumerate(run):
        for packed in alternatives:
            open_cursor(&hits, packed)
            if distance:
                mark_followed(starts, hits, lanes, distance)
            else:
                at = count_of(starts)
                unpack(hits, lanes, starts)
                merge_tail(starts, 0, at)
        if distance:
            keep_followed(starts)
        if not starts.size:
            break
    cdef int64_t* found = <int64_t*>starts.data
    return [
        position_of(found[at] >> LANE_SHIFT, coordinate_of(found[at]))
        for at in range(count_of(starts))
    ]


def add_phrase(DocSet documents not None, list run not None, uint32_t lanes):
    cdef PostingList rarest = None, term
    cdef Buffer starts = Buffer()
    cdef Scan scan
    for term in run:
        if term is None:
            return
        if rarest is None or term.count < rarest.count:
            rarest = term
    if rarest is None:
        return
    rarest.start(&scan)
    while advance(&scan):
        if holds(documents, scan.document) or not all_hold(run, scan.document, lanes):
            continue
        if follow(run, lanes, starts):
            put(documents, scan.document)


cdef bint all_hold(list run, int64_t document, uint32_t lanes) except -1:
    cdef PostingList term
    cdef uint32_t fields = (lanes | lanes << 1) & 0xAAAAAAAAU
    for term in run:
        if not (term.seek(document) and term.place.fields & fields):
            return False
    return True


cdef bint follow(list run, uint32_t lanes, Buffer starts) except -1:
    """Return True if the terms follow one another in the document that their lists stand at."""
    cdef PostingList term, lead = run[0]
    cdef Py_ssize_t at, lead_at = 0
    cdef Cursor hits
    cdef int64_t most = PIECE
    cdef bint has_more
    for at, term in enumerate(run):  # the fewest hits are unpacked, and the others only passed
        if size_of(&term.place) < size_of(&lead.place):
            lead, lead_at = term, at
    # A huge page is read only as far as it takes to find the phrase.
    while True:
        starts.size, has_more = 0, lead.open_first(&hits, most)
        unpack(hits, lanes, starts)
        for at, term in enumerate(run):
            if at != lead_at and starts.size:
                has_more |= term.open_first(&hits, most)
                mark_followed(starts, hits, lanes, at - lead_at)
                keep_followed(starts)
        if starts.size or not has_more:
            return starts.size > 0
        most *= 6


cdef inline int64_t size_of(Scan* place) noexcept:
    return place.hits_end - place.hits_start


def coordinates(packed_hits):
    cdef HitScan scan
    found = []
    for packed in packed_hits:
        scan.lane = scan.coordinate = 0
        open_cursor(&scan.rest, packed)
        while next_hit(&scan):
            found.append((scan.lane, scan.coordinate))
    return found
