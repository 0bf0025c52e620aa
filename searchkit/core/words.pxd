cdef struct Span:
    Py_ssize_t start, end


cdef bint next_word(str text, Span* word) except -1
cdef Span word_around(str text, Py_ssize_t at) except *
