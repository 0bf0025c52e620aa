"""Reads a passage, as `passages.pyx` has cut it, from the group that it is stored in."""

cimport cython

from searchkit.core.buffers cimport Cursor, fail, open_cursor, take_bytes, take_number

from searchkit.core import blocks as names

cdef str BLOCK_END = names.BLOCK_END


@cython.final
@cython.no_gc
cdef class Passage:
    def __cinit__(self, str stored not None, bytes offsets):
        cdef list parts = stored.split(BLOCK_END)
        if len(parts) < 5 or len(parts[3]) != len(parts) - 4:
            fail()
        self.start, self.anchor, self.title, self.kinds = parts[0], parts[1], parts[2], parts[3]
        self.blocks, self.offsets = parts[4:], offsets


cdef Py_ssize_t skip_pieces(Cursor* rest, Py_ssize_t most) except -1:
    cdef Py_ssize_t count = 0
    while count < most and rest.at < rest.end:
        take_bytes(rest, take_number(rest))
        count += 1
    return count


def passage_in(bytes group not None, Py_ssize_t number):
    cdef Cursor rest
    cdef Py_ssize_t size, count
    open_cursor(&rest, group)
    count = skip_pieces(&rest, len(group)) // 2
    if not 0 <= number < count:
        fail()
    open_cursor(&rest, group)
    skip_pieces(&rest, number)
    size = take_number(&rest)
    text = take_bytes(&rest, size)[:size].decode("utf-8", "replace")
    skip_pieces(&rest, count - 1)
    size = take_number(&rest)
    return Passage.__new__(Passage, text, take_bytes(&rest, size)[:size])
