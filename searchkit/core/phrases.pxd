from libc.stdint cimport int64_t, uint32_t

from searchkit.core.buffers cimport Buffer, Cursor, fail, take_number
from searchkit.core.layout cimport MOST_FIELDS, NEW_LANE, VARIANT_ROOM

# An unpacked hit is its lane, its coordinate and its rank, in one number that sorts so.
cdef enum:
    LANE_SHIFT = 52
    RANK_BITS = 2

# Stands at one of a document's hits of a term.
cdef struct HitScan:
    Cursor rest
    int64_t lane, coordinate, rank


cdef inline bint next_hit(HitScan* scan) except -1:
    """Move on, or return False. Begin with a lane and a coordinate of 0."""
    cdef int64_t number
    while scan.rest.at < scan.rest.end:
        number = take_number(&scan.rest)
        if number & 3 == NEW_LANE:
            scan.lane, scan.coordinate = number >> 2, 0
            if scan.lane >= 2 * MOST_FIELDS:
                fail()
            continue
        scan.coordinate += number >> 2
        scan.rank = number & 3
        if scan.coordinate >> 40:
            fail()
        return True
    return False


cdef inline int64_t position_of(int64_t lane, int64_t coordinate) noexcept:
    if lane & 1:
        return <size_t>coordinate // VARIANT_ROOM
    return coordinate


cdef inline int64_t coordinate_of(int64_t hit) noexcept:
    return (hit & (<int64_t>1 << LANE_SHIFT) - 1) >> RANK_BITS


cdef inline Py_ssize_t count_of(Buffer hits) noexcept:
    return hits.size >> 3


cdef int unpack(Cursor packed, uint32_t lanes, Buffer hits) except -1
cdef int merge_tail(Buffer numbers, Py_ssize_t start, Py_ssize_t tail) except -1
cpdef list phrase_positions(run, uint32_t lanes)
