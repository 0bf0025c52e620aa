# cython: boundscheck=False, wraparound=False
"""Adds up vectors, and takes their dot products."""

cimport cython
from cpython.buffer cimport PyBUF_SIMPLE, PyBUF_WRITABLE, PyBuffer_Release, PyObject_GetBuffer
from libc.math cimport sqrt
from libc.stdint cimport int8_t, int16_t, int32_t
from libc.string cimport memcpy, memset

from searchkit.core.buffers cimport Buffer, contents, extend

cdef enum:
    STRIDE = 32  # a loop of a fixed length becomes vector instructions
    MOST_WIDTH = 8_192  # so that no dot product overflows
    UNIT = 1_024  # the length of a direction


@cython.final
cdef class Bytes:
    """Holds on to the memory of another object."""

    cdef Py_buffer view

    def __cinit__(self, owner, bint is_written=False):
        PyObject_GetBuffer(owner, &self.view, PyBUF_WRITABLE if is_written else PyBUF_SIMPLE)

    def __dealloc__(self):
        PyBuffer_Release(&self.view)


cdef inline int32_t dot(const int8_t* row, const int16_t* other, Py_ssize_t width) noexcept:
    cdef int32_t total = 0
    cdef Py_ssize_t at
    while width >= STRIDE:
        for at in range(STRIDE):
            total += <int16_t>row[at] * other[at]
        row, other, width = row + STRIDE, other + STRIDE, width - STRIDE
    for at in range(width):
        total += row[at] * other[at]
    return total


@cython.final
cdef class Matrix:
    cdef Bytes numbers, scales
    cdef Py_ssize_t count, width

    def __cinit__(self, numbers, scales, Py_ssize_t width):
        self.numbers, self.scales, self.width = Bytes(numbers), Bytes(scales), width
        self.count = self.scales.view.len // sizeof(float)
        if not 0 < width <= MOST_WIDTH or self.numbers.view.len != self.count * width:
            raise ValueError("the vectors do not match their scales")

    cdef const int8_t* row(self, Py_ssize_t number, float* scale) except NULL:
        if not 0 <= number < self.count:
            raise IndexError("there is no such vector")
        memcpy(scale, <float*>self.scales.view.buf + number, sizeof(float))
        return <int8_t*>self.numbers.view.buf + number * self.width

    cdef double cosine(self, Py_ssize_t number, bytes direction) except? -2:
        cdef float scale
        cdef const int8_t* row = self.row(number, &scale)
        if len(direction) != 2 * self.width:
            raise ValueError("the direction is of another width")
        cdef double found = <double>dot(row, <int16_t*><char*>direction, self.width) * scale / UNIT
        return found if -2 < found < 2 else 0  # else its scale is damaged

    def direction(self, rows):
        cdef Buffer memory = Buffer(), found = Buffer()
        cdef double* sums = <double*>extend(memory, self.width * sizeof(double))
        cdef int16_t* numbers = <int16_t*>extend(found, self.width * sizeof(int16_t))
        cdef const int8_t* row
        cdef float scale
        cdef double squares = 0
        cdef Py_ssize_t at
        memset(sums, 0, memory.size)
        for number in rows:
            row = self.row(number, &scale)
            for at in range(self.width):
                sums[at] += row[at] * <double>scale
        for at in range(self.width):
            squares += sums[at] * sums[at]
        if not 0 < squares < 1e300:
            return b""
        for at in range(self.width):
            numbers[at] = <int16_t>(sums[at] * UNIT / sqrt(squares) + UNIT + 0.5) - UNIT
        return contents(found)

    def cosines(self, rows, bytes direction not None):
        return [self.cosine(number, direction) for number in rows]

    def closer_than(
        self, double least, Py_ssize_t start, Py_ssize_t end, bytes direction not None
    ):
        cdef list found = []
        cdef double cosine
        cdef Py_ssize_t number
        for number in range(start, end):
            cosine = self.cosine(number, direction)
            if cosine >= least:
                found.append((cosine, number))
        return found


cdef inline void add_row(float* target, const float* source, Py_ssize_t width) noexcept:
    cdef float[STRIDE] some  # a copy cannot overlap the target
    cdef Py_ssize_t at
    while width >= STRIDE:
        memcpy(some, source, sizeof(some))
        for at in range(STRIDE):
            target[at] += some[at]
        target, source, width = target + STRIDE, source + STRIDE, width - STRIDE
    for at in range(width):
        target[at] += source[at]


def add_rows(target, target_rows, source, source_rows, Py_ssize_t width):
    cdef Bytes sums = Bytes(target, True), terms = Bytes(source)
    cdef Bytes to = Bytes(target_rows), taken = Bytes(source_rows)
    cdef Py_ssize_t at, one, other, size = width * sizeof(float)
    if not 0 < width <= MOST_WIDTH or to.view.len != taken.view.len:
        raise ValueError("the rows do not match")
    for at in range(to.view.len // 4):
        one, other = (<int32_t*>to.view.buf)[at], (<int32_t*>taken.view.buf)[at]
        if not (0 <= one < sums.view.len // size and 0 <= other < terms.view.len // size):
            raise IndexError("there is no such vector")
        add_row(<float*>sums.view.buf + one * width, <float*>terms.view.buf + other * width, width)
