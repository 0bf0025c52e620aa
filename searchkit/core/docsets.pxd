cimport cython
from libc.stdint cimport int64_t, uint64_t

from searchkit.core.buffers cimport Buffer, fail


cdef extern from *:
    int __builtin_ctzll(unsigned long long) nogil


@cython.final
cdef class DocSet:
    cdef Buffer memory
    cdef uint64_t* bits
    cdef readonly int64_t size


cdef inline bint holds(DocSet documents, int64_t document) noexcept:
    return 0 <= document < documents.size and documents.bits[document >> 6] >> (document & 63) & 1


cdef inline int put(DocSet documents, int64_t document) except -1:
    if not 0 <= document < documents.size:
        fail()
    documents.bits[document >> 6] |= <uint64_t>1 << (document & 63)
    return 0


cdef inline int64_t next_from(DocSet documents, int64_t document) noexcept:
    """Return the first document that is not below this one; `size` if there is none."""
    cdef uint64_t rest
    while document < documents.size:
        rest = documents.bits[document >> 6] >> (document & 63)
        if rest:
            return document + __builtin_ctzll(rest)
        document = (document | 63) + 1
    return documents.size
