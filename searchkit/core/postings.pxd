cimport cython
from libc.stdint cimport int64_t, uint8_t, uint32_t

from searchkit.core.buffers cimport Buffer, Cursor, fail, take_bytes, take_number
from searchkit.core.docsets cimport DocSet, holds, put
from searchkit.core.layout cimport IMPACT_BITS, PLAIN


cdef extern from *:
    int __builtin_popcount(unsigned int) nogil
    int __builtin_ctz(unsigned int) nogil


# Stands at one posting of a list.
cdef struct Scan:
    Cursor rest
    int64_t document, hits_start, hits_end
    uint32_t fields
    bint is_term
    const uint8_t* impacts


@cython.final
cdef class PostingList:
    cdef readonly bytes key
    cdef readonly int64_t count
    cdef bint is_term
    cdef object read
    # Each is either at hand, or in the blocks from this number on.
    cdef bytes postings, hits
    cdef int64_t postings_block, hits_block, hits_size
    cdef dict pieces
    cdef bytes window  # the hits that were last read, which start at `window_start`
    cdef int64_t window_start
    # What `survey` has found.
    cdef Buffer landmarks
    cdef uint32_t all_fields
    cdef int64_t in_first_field
    cdef Scan place

    cdef int start(self, Scan* scan) except -1
    cdef int survey(self, DocSet documents, uint32_t fields) except -1
    cdef bint seek(self, int64_t document) except -1
    cdef bytes piece(self, int64_t number)
    cdef bytes all_hits(self)
    cdef int open_hits(self, Cursor* hits, int64_t start, int64_t end) except -1
    cdef bint open_first(self, Cursor* hits, int64_t most) except -1


cdef inline bint advance(Scan* scan) except -1:
    """Move on to the next posting, or return False. Most are PLAIN, and have three bytes."""
    cdef const uint8_t* at = scan.rest.at
    if not (scan.is_term and scan.rest.end - at > 2 and at[0] & 0x81 == 1 and at[2] < 0x80):
        return advance_over_any(scan)
    scan.document += at[0] >> 1
    scan.fields, scan.impacts, scan.rest.at = PLAIN, at + 1, at + 3
    scan.hits_start, scan.hits_end = scan.hits_end, scan.hits_end + at[2]
    return True


cdef inline bint advance_over_any(Scan* scan) except -1:
    cdef int64_t step
    if scan.rest.at == scan.rest.end:
        return False
    step = take_number(&scan.rest)
    scan.document += step >> scan.is_term
    if scan.is_term:
        if step & 1:
            scan.fields, scan.impacts = PLAIN, take_bytes(&scan.rest, 1)
        else:
            scan.fields = take_number(&scan.rest)
            scan.impacts = take_bytes(&scan.rest, __builtin_popcount(scan.fields & IMPACT_BITS))
        scan.hits_start = scan.hits_end
        scan.hits_end += take_number(&scan.rest)
    if scan.document >> 32 or scan.hits_end >> 49:
        fail()
    return True


cdef inline void shorten(Cursor* hits, int64_t most) noexcept:
    """Keep the whole numbers among the first `most` bytes."""
    hits.end = hits.at + min(hits.end - hits.at, most)
    while hits.end > hits.at and hits.end[-1] & 0x80:
        hits.end -= 1


cdef inline int lowest_field(uint32_t fields) noexcept:
    return __builtin_ctz(fields) >> 1


cdef inline int add_documents(Scan* scan, DocSet documents, uint32_t fields) except -1:
    while advance(scan):
        if scan.fields & fields or not fields:
            put(documents, scan.document)
    return 0


cdef inline int64_t count_documents(Scan* scan, DocSet documents) except -1:
    cdef int64_t count = 0
    while advance(scan):
        count += holds(documents, scan.document)
    return count
