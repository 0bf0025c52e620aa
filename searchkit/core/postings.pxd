cimport cython
from libc.stdint cimport int64_t, uint8_t, uint32_t

from searchkit.core.buffers cimport Buffer, Cursor


cdef struct Impact:
    uint32_t document
    uint8_t impact


# Stands at one posting of a list.
cdef struct Scan:
    Cursor rest
    int64_t document, hits_start, hits_end
    uint32_t fields
    const uint8_t* impacts


@cython.final
cdef class Impacts:
    cdef Buffer entries

    cdef int append(self, int64_t document, uint8_t impact) except -1
    cdef Py_ssize_t seek(self, int64_t document) noexcept


@cython.final
cdef class PostingList:
    cdef readonly bytes key
    cdef readonly int64_t count
    cdef bint is_term
    cdef object read
    # Each is either at hand, or in the blocks from this number on.
    cdef bytes postings, hits
    cdef int64_t postings_block, hits_block, hits_size
    cdef dict pieces, fields
    cdef Buffer landmarks
    cdef Scan place

    cdef int start(self, Scan* scan) except -1
    cdef bint advance(self, Scan* scan) except -1
    cdef bint seek(self, int64_t document) except -1
    cdef bytes piece(self, int64_t number)
    cdef bytes all_hits(self)
    cdef bytes hits_at(self, Scan* scan)


cdef inline Py_ssize_t length_of(Impacts impacts) noexcept:
    return <size_t>impacts.entries.size // sizeof(Impact)
