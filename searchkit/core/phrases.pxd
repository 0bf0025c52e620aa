from libc.stdint cimport int64_t, uint32_t

from searchkit.core.buffers cimport Buffer

# An unpacked hit is its lane, its coordinate and its rank, in one number that sorts so.
cdef enum:
    LANE_SHIFT = 52
    RANK_BITS = 2


cdef inline int64_t coordinate_of(int64_t hit) noexcept:
    return (hit & (<int64_t>1 << LANE_SHIFT) - 1) >> RANK_BITS


cdef inline Py_ssize_t count_of(Buffer hits) noexcept:
    return hits.size >> 3


cdef int unpack(bytes packed, uint32_t lanes, Buffer hits) except -1
cdef int merge_tail(Buffer numbers, Py_ssize_t tail) except -1
