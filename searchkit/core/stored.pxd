cimport cython


@cython.final
@cython.no_gc
cdef class Passage:
    cdef public str start, anchor, title, kinds
    cdef public list blocks
    cdef public bytes offsets
