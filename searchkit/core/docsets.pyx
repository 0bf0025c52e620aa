"""Holds a set of documents as a bit for each id."""

cimport cython
from libc.stdint cimport uint32_t
from libc.string cimport memset

from searchkit.core.buffers cimport extend


cdef extern from *:
    int __builtin_popcountll(unsigned long long) nogil


cdef inline int64_t words_for(int64_t size) noexcept:
    return (size >> 6) + 1


@cython.final
cdef class DocSet:
    def __cinit__(self, uint32_t size, documents=()):
        self.size, self.memory = size, Buffer()
        self.bits = <uint64_t*>extend(self.memory, 8 * words_for(size))
        memset(self.bits, 0, self.memory.size)
        for document in documents:
            put(self, document)

    def add_range(self, int64_t start, int64_t end):
        while start < end:
            if start & 63 or start < 0 or start + 64 > min(end, self.size):
                put(self, start)
                start += 1
            else:
                self.bits[start >> 6] = ~<uint64_t>0
                start += 64

    def add_all(self, DocSet other not None):
        cdef int64_t at
        for at in range(words_shared(self, other)):
            self.bits[at] |= other.bits[at]

    def keep(self, DocSet other not None):
        cdef int64_t at
        for at in range(words_shared(self, other)):
            self.bits[at] &= other.bits[at]

    def discard_all(self, DocSet other not None):
        cdef int64_t at
        for at in range(words_shared(self, other)):
            self.bits[at] &= ~other.bits[at]

    def __contains__(self, int64_t document):
        return holds(self, document)

    def __bool__(self):
        return next_from(self, 0) < self.size

    def __len__(self):
        cdef int64_t at, count = 0
        for at in range(words_for(self.size)):
            count += __builtin_popcountll(self.bits[at])
        return count

    def __iter__(self):
        cdef int64_t document = next_from(self, 0)
        while document < self.size:
            yield document
            document = next_from(self, document + 1)


cdef int64_t words_shared(DocSet one, DocSet other) except -1:
    if one.size != other.size:
        raise ValueError("the sets are of different indexes")
    return words_for(one.size)
