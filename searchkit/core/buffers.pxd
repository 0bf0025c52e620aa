cimport cython
from libc.stdint cimport int64_t, uint8_t, uint64_t
from libc.string cimport memcpy


@cython.final
cdef class Buffer:
    cdef uint8_t* data
    cdef Py_ssize_t size, capacity


# What is left to read of some bytes. Whoever holds one must keep those bytes alive.
cdef struct Cursor:
    const uint8_t* at
    const uint8_t* end


cdef extern from *:
    void prefetch "__builtin_prefetch"(const void* address) noexcept


cdef int grow(Buffer buffer, Py_ssize_t more) except -1
cdef int fail() except -1
cpdef str sortable(double number)


cdef inline void* extend(Buffer buffer, Py_ssize_t size) except NULL:
    """Add room for so many bytes, and return its start. Earlier pointers are then void."""
    if buffer.capacity - buffer.size <= size:
        grow(buffer, size)
    buffer.size += size
    return buffer.data + buffer.size - size


cdef inline int put_bytes(Buffer buffer, const void* data, Py_ssize_t size) except -1:
    if size:
        memcpy(extend(buffer, size), data, size)
    return 0


cdef inline uint8_t* write_number(uint8_t* to, uint64_t number) noexcept:
    """Write a varint: seven bits in each byte, the lowest first. Return its end."""
    while number > 0x7F:
        to[0] = number & 0x7F | 0x80
        to, number = to + 1, number >> 7
    to[0] = number
    return to + 1


cdef inline int put_number(Buffer buffer, uint64_t number) except -1:
    if buffer.capacity - buffer.size < 10:
        grow(buffer, 10)
    buffer.size = write_number(buffer.data + buffer.size, number) - buffer.data
    return 0


cdef inline bytes contents(Buffer buffer):
    return buffer.data[:buffer.size] if buffer.size else b""


cdef inline int open_cursor(Cursor* cursor, bytes data) except -1:
    cdef Py_ssize_t size = len(data)
    cursor.at = data
    cursor.end = cursor.at + size
    return 0


cdef inline int64_t take_number(Cursor* cursor) except -1:
    """Read a varint. It has 49 bits at most, so that a sum of two cannot overflow."""
    cdef int64_t number = 0
    cdef int shift = 0
    if cursor.at < cursor.end and cursor.at[0] < 0x80:
        cursor.at += 1
        return cursor.at[-1]
    while cursor.at < cursor.end and shift < 49:
        number |= <int64_t>(cursor.at[0] & 0x7F) << shift
        cursor.at += 1
        if cursor.at[-1] < 0x80:
            return number
        shift += 7
    return fail()


cdef inline const uint8_t* take_bytes(Cursor* cursor, int64_t size) except NULL:
    if size > cursor.end - cursor.at:
        fail()
    cursor.at += size
    return cursor.at - size
