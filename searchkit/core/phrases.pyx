"""Unpacks hits, and finds where terms follow one another."""

from searchkit.core.buffers cimport Cursor, extend, fail, open_cursor, put_bytes, take_number
from searchkit.core.docsets cimport DocSet, holds, put
from searchkit.core.layout cimport MOST_FIELDS, NEW_LANE, VARIANT_ROOM
from searchkit.core.postings cimport PostingList, Scan


cdef int unpack(bytes packed, uint32_t lanes, Buffer hits) except -1:
    """Append the hits that lie in these lanes."""
    cdef Cursor cursor
    cdef int64_t number, lane = 0, coordinate = 0
    open_cursor(&cursor, packed)
    while cursor.at < cursor.end:
        number = take_number(&cursor)
        if number & 3 == NEW_LANE:
            lane, coordinate = number >> 2, 0
        else:
            coordinate += number >> 2
        if lane >= 2 * MOST_FIELDS or coordinate >> 40:
            fail()
        if number & 3 != NEW_LANE and lanes >> lane & 1:
            (<int64_t*>extend(hits, 8))[0] = (
                lane << LANE_SHIFT | coordinate << RANK_BITS | number & 3
            )
    return 0


cdef int merge_tail(Buffer numbers, Py_ssize_t tail) except -1:
    """Sort numbers that are sorted both before the place `tail` and from there on."""
    cdef Py_ssize_t left = tail, right = count_of(numbers) - tail
    if not (left and right):
        return 0
    cdef Buffer copy = Buffer()
    put_bytes(copy, numbers.data + 8 * tail, 8 * right)
    cdef int64_t* merged = <int64_t*>numbers.data
    cdef int64_t* later = <int64_t*>copy.data
    while right:
        if left and merged[left - 1] > later[right - 1]:
            left -= 1
            merged[left + right] = merged[left]
        else:
            right -= 1
            merged[left + right] = later[right]
    return 0


cdef void keep_followed(Buffer starts, Buffer others, int64_t distance) noexcept:
    cdef int64_t* ours = <int64_t*>starts.data
    cdef int64_t* theirs = <int64_t*>others.data
    cdef Py_ssize_t at, to = 0, kept = 0
    cdef int64_t wanted
    for at in range(count_of(starts)):
        wanted = (ours[at] >> RANK_BITS) + distance
        while to < count_of(others) and theirs[to] >> RANK_BITS < wanted:
            to += 1
        if to < count_of(others) and theirs[to] >> RANK_BITS == wanted:
            ours[kept] = ours[at]
            kept += 1
    starts.size = 8 * kept


def phrase_positions(run, uint32_t lanes):
    cdef Buffer starts = Buffer(), hits
    cdef Py_ssize_t at
    for distance, alternatives in enumerate(run):
        hits = Buffer() if distance else starts
        for packed in alternatives:
            at = count_of(hits)
            unpack(packed, lanes, hits)
            merge_tail(hits, at)
        if distance:
            keep_followed(starts, hits, distance)
        if not starts.size:
            break
    cdef int64_t* found = <int64_t*>starts.data
    return [
        coordinate_of(found[at]) // (VARIANT_ROOM if found[at] >> LANE_SHIFT & 1 else 1)
        for at in range(count_of(starts))
    ]


def add_phrase(DocSet documents not None, list run not None, uint32_t lanes):
    cdef PostingList rarest = None, term
    cdef Buffer starts = Buffer(), hits = Buffer()
    cdef Scan scan
    cdef Py_ssize_t distance
    for term in run:
        if term is None:
            return
        if rarest is None or term.count < rarest.count:
            rarest = term
    if rarest is None:
        return
    rarest.start(&scan)
    while rarest.advance(&scan):
        if holds(documents, scan.document) or not all_hold(run, scan.document, lanes):
            continue
        starts.size = 0
        for distance in range(len(run)):
            term, hits.size = run[distance], 0
            unpack(term.hits_at(&term.place), lanes, hits if distance else starts)
            if distance:
                keep_followed(starts, hits, distance)
            if not starts.size:
                break
        if starts.size:
            put(documents, scan.document)


cdef bint all_hold(list run, int64_t document, uint32_t lanes) except -1:
    cdef PostingList term
    cdef uint32_t fields = (lanes | lanes << 1) & 0xAAAAAAAAU
    for term in run:
        if not (term.seek(document) and term.place.fields & fields):
            return False
    return True


def coordinates(packed_hits):
    cdef Buffer hits = Buffer()
    cdef Py_ssize_t at
    for packed in packed_hits:
        unpack(packed, 0xFFFFFFFFU, hits)
    cdef int64_t* found = <int64_t*>hits.data
    return [(found[at] >> LANE_SHIFT, coordinate_of(found[at])) for at in range(count_of(hits))]
