cimport cython


cdef struct Span:
    Py_ssize_t start, end


cdef bint next_word(str text, Span* word) except -1
cdef Span word_around(str text, Py_ssize_t at) except *


@cython.final
cdef class Analysed:
    cdef object analyse
    cdef Py_ssize_t most, longest
    cdef dict known

    cdef tuple word(self, str word)
    cdef list held_by_word(self, str word)
