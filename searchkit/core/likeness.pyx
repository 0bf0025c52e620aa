# cython: boundscheck=False, wraparound=False, cdivision=True
"""Finds the pages that share each page's rarest terms, for a static search."""

cimport cython
from libc.math cimport log
from libc.stdint cimport int32_t, int64_t
from libc.string cimport memset

from searchkit.core.buffers cimport (
    Buffer,
    Cursor,
    extend,
    fail,
    open_cursor,
    take_bytes,
    take_number,
)


# A page with its impact, or the start of a term's postings with the term's weight.
cdef struct Weighed:
    int32_t number
    float weight


cdef Weighed* zeroed(Buffer memory, Py_ssize_t count) except NULL:
    memory.size = 0
    return <Weighed*>memset(extend(memory, count * sizeof(Weighed)), 0, count * sizeof(Weighed))


cdef inline void offer(Weighed* best, Py_ssize_t room, int32_t number, float weight) noexcept:
    """Keep the heaviest in order. Of equal ones, the earlier stays ahead."""
    if weight <= best[room - 1].weight:
        return
    while room > 1 and best[room - 2].weight < weight:
        best[room - 1], room = best[room - 2], room - 1
    best[room - 1] = Weighed(number, weight)


@cython.final
cdef class RareTerms:
    cdef Buffer postings, rarest, sums, touched, best
    cdef Py_ssize_t pages, terms

    def __cinit__(self, int32_t pages, int32_t terms):
        if pages < 0 or terms < 1:
            raise ValueError("there is no room for terms")
        self.pages, self.terms = pages, terms
        self.postings, self.rarest, self.sums = Buffer(), Buffer(), Buffer()
        self.touched, self.best = Buffer(), Buffer()
        zeroed(self.rarest, self.pages * self.terms)
        zeroed(self.sums, self.pages)
        zeroed(self.touched, self.pages)

    def add(self, Py_ssize_t count, bytes postings not None):
        cdef Cursor cursor
        cdef int64_t step, page = 0
        cdef int32_t start = self.postings.size // sizeof(Weighed)
        cdef float impact, rarity = log(1 + (self.pages - count + 0.5) / (count + 0.5))
        open_cursor(&cursor, postings)
        try:
            while cursor.at < cursor.end:
                step = take_number(&cursor)
                page, impact = page + (step >> 2), take_bytes(&cursor, 1)[0] / 255.0
                if step & 2:
                    take_number(&cursor)
                if page >= self.pages:
                    fail()
                (<Weighed*>extend(self.postings, sizeof(Weighed)))[0] = Weighed(page, impact)
                if not step & 1:  # else only links to the page have the term
                    offer(self.rarest_of(page), self.terms, start, rarity * impact)
        finally:
            (<Weighed*>extend(self.postings, sizeof(Weighed)))[0] = Weighed(-1, 0)

    cdef Weighed* rarest_of(self, Py_ssize_t page) noexcept:
        return <Weighed*>self.rarest.data + page * self.terms

    def most_like(self, Py_ssize_t page, int32_t most):
        if not 0 <= page < self.pages or most < 1:
            raise ValueError("there is no such page")
        cdef Weighed* sums = <Weighed*>self.sums.data
        cdef Weighed* touched = <Weighed*>self.touched.data
        cdef Weighed* best = zeroed(self.best, most)
        cdef Weighed* posting
        cdef Weighed term
        cdef Py_ssize_t at, count = 0
        cdef float total = 0
        for term in self.rarest_of(page)[:self.terms]:
            if not term.weight:
                break
            total, posting = total + term.weight, <Weighed*>self.postings.data + term.number
            while posting.number >= 0:
                if not sums[posting.number].number:
                    touched[count].number, count = posting.number, count + 1
                    sums[posting.number].number = True
                sums[posting.number].weight += term.weight * posting.weight
                posting += 1
        for at in range(count):
            offer(best, most, touched[at].number, sums[touched[at].number].weight)
            sums[touched[at].number] = Weighed(0, 0)
        return [(best[at].number, best[at].weight / total) for at in range(most) if best[at].weight]
