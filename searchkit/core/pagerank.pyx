"""Computes PageRank."""

cimport cython
from libc.stdint cimport uint32_t

from searchkit.core.buffers cimport Buffer, extend

from array import array


@cython.final
cdef class LinkGraph:
    cdef Buffer sources, ends
    cdef Py_ssize_t size

    def __cinit__(self):
        self.sources, self.ends = Buffer(), Buffer()

    def add(self, sources):
        cdef uint32_t source
        for source in sorted(set(sources)):
            (<uint32_t*>extend(self.sources, sizeof(uint32_t)))[0] = source
        (<Py_ssize_t*>extend(self.ends, sizeof(Py_ssize_t)))[0] = self.sources.size >> 2
        self.size += 1

    def ranks(self, double damping, int most_rounds, double converged):
        cdef Buffer memory = Buffer()
        cdef double* ranks = <double*>extend(memory, 2 * self.size * sizeof(double))
        cdef double* passing = ranks + self.size  # the share of its rank that each link carries
        cdef uint32_t* sources = <uint32_t*>self.sources.data
        cdef Py_ssize_t* ends = <Py_ssize_t*>self.ends.data
        cdef Py_ssize_t page, link
        cdef double rank, before, total = self.size
        for page in range(self.size):
            ranks[page], passing[page] = 1, 0
        for link in range(self.sources.size >> 2):
            if sources[link] >= self.size:
                raise ValueError("a link comes from a page that was not added")
            passing[sources[link]] += 1
        for page in range(self.size):
            passing[page] = damping / max(passing[page], 1)
        for _ in range(most_rounds):
            before, total = total, 0
            for page in range(self.size):
                rank = 1
                for link in range(ends[page - 1] if page else 0, ends[page]):
                    rank += ranks[sources[link]] * passing[sources[link]]
                ranks[page] = rank
                total += rank
            if total - before < converged * before:
                break
        return array("d", memory.data[:self.size * sizeof(double)] if self.size else b"")
