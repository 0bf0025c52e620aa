"""Writes and reads bytes. A read past the end, or a wrong checksum, raises `Damaged`."""

cimport cython
from cpython.mem cimport PyMem_Free, PyMem_Realloc
from libc.stdint cimport uint32_t

from isal.isal_zlib import crc32

cdef const char* HEXADECIMAL = "0123456789abcdef"


class Damaged(Exception):
    """Stored bytes are not as they were written."""


@cython.final
cdef class Buffer:
    """Bytes that can grow. It also serves as an array of any one type."""

    def __dealloc__(self):
        PyMem_Free(self.data)


cdef int grow(Buffer buffer, Py_ssize_t more) except -1:
    cdef Py_ssize_t capacity = max(buffer.size + more + 16, 2 * buffer.capacity)
    cdef void* moved = PyMem_Realloc(buffer.data, capacity)
    if not moved:
        raise MemoryError()
    buffer.data, buffer.capacity = <uint8_t*>moved, capacity
    return 0


cdef int fail() except -1:
    raise Damaged("a number in it is out of range")


cdef uint32_t checksum(number, data) except? 0:
    # With the number in it, a sound block in another's place is found out too.
    return crc32(data, crc32(b"%d" % number))


def sealed(number, bytes data not None):
    cdef uint32_t crc = checksum(number, data)
    cdef uint8_t[4] seal = [crc & 255, crc >> 8 & 255, crc >> 16 & 255, crc >> 24]
    return data + seal[:4]


def unsealed(number, block):
    if type(block) is not bytes:
        raise Damaged("a block is missing")
    cdef bytes whole = block, data = whole[:-4]
    cdef const uint8_t* seal = <const uint8_t*>whole + len(data)
    if len(whole) < 4 or checksum(number, data) != (
        seal[0] | seal[1] << 8 | seal[2] << 16 | <uint32_t>seal[3] << 24
    ):
        raise Damaged("a block's checksum is wrong")
    return data


def pack_rising(numbers):
    cdef Buffer packed = Buffer()
    cdef int64_t number, last = 0
    for number in numbers:
        if number < last:
            raise ValueError("the numbers must not fall")
        put_number(packed, number - last)
        last = number
    return contents(packed)


def unpack_rising(bytes packed not None):
    cdef Cursor cursor
    cdef int64_t number = 0
    open_cursor(&cursor, packed)
    numbers = []
    while cursor.at < cursor.end:
        number += take_number(&cursor)
        if number >> 49:
            fail()
        numbers.append(number)
    return numbers


def pack_pieces(pieces):
    cdef Buffer packed = Buffer()
    cdef bytes piece
    for piece in pieces:
        put_number(packed, len(piece))
        put_bytes(packed, <const char*>piece, len(piece))
    return contents(packed)


def unpack_pieces(bytes packed not None):
    cdef Cursor cursor
    cdef int64_t size
    open_cursor(&cursor, packed)
    pieces = []
    while cursor.at < cursor.end:
        size = take_number(&cursor)
        pieces.append(take_bytes(&cursor, size)[:size])
    return pieces


cpdef str sortable(double number):
    cdef uint64_t bits
    cdef char[16] digits
    cdef int at
    number = number or 0.0  # and not -0
    memcpy(&bits, &number, 8)
    bits = ~bits if bits >> 63 else bits | <uint64_t>1 << 63
    for at in range(16):
        digits[at] = HEXADECIMAL[bits >> 60 - 4 * at & 15]
    return digits[:16].decode("ascii")


def number_of(str sorted_as not None):
    cdef uint64_t bits = int(sorted_as, 16)
    cdef double number
    bits = bits ^ <uint64_t>1 << 63 if bits >> 63 else ~bits
    memcpy(&number, &bits, 8)
    return number
