cpdef str one_line(str text)
cpdef str without_controls(str text)
cdef bint is_blank(str text) noexcept
