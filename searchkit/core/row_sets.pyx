"""Holds the addresses and the hashes of a table's rows in far less memory than Python's sets."""

cimport cython
from libc.stdint cimport uint8_t, uint64_t
from libc.string cimport memcpy, memset

from searchkit.core.buffers cimport Buffer, extend
from searchkit.core.terms cimport Keys

cdef enum Operation:
    UNION, INTERSECTION, DIFFERENCE


@cython.final
cdef class AddressSet:
    cdef Keys numbers  # which it shares with its relatives
    cdef Buffer marks  # a byte for each number
    cdef Py_ssize_t count

    def __cinit__(self):
        self.numbers, self.marks = Keys(b""), Buffer()

    def relative(self, addresses=()):
        cdef AddressSet other = AddressSet()
        other.numbers = self.numbers
        for url in addresses:
            other.mark(self.numbers.number_of(url))
        return other

    cdef inline bint has(self, Py_ssize_t number) noexcept:
        return number < self.marks.size and self.marks.data[number]

    cdef int mark(self, Py_ssize_t number) except -1:
        cdef Py_ssize_t lacking = number + 1 - self.marks.size
        if lacking > 0:
            memset(extend(self.marks, lacking), 0, lacking)
        if not self.marks.data[number]:
            self.marks.data[number] = True
            self.count += 1
        return 0

    def add(self, str url not None):
        self.mark(self.numbers.number_of(url))

    def __contains__(self, str url not None):
        return self.count > 0 and self.has(self.numbers.number_of(url))

    def __len__(self):
        return self.count

    def __iter__(self):
        cdef Py_ssize_t number
        for number in range(self.marks.size):
            if self.has(number):
                yield self.numbers.text_of(number)

    def __or__(self, AddressSet other not None):
        return self.combined(other, UNION)

    def __and__(self, AddressSet other not None):
        return self.combined(other, INTERSECTION)

    def __sub__(self, AddressSet other not None):
        return self.combined(other, DIFFERENCE)

    cdef AddressSet combined(self, AddressSet other, Operation operation):
        cdef AddressSet found = self.relative()
        cdef Py_ssize_t number
        cdef bint is_in
        if other.numbers is not self.numbers:
            raise ValueError("the sets are no relatives")
        for number in range(max(self.marks.size, other.marks.size)):
            if operation == UNION:
                is_in = self.has(number) or other.has(number)
            elif operation == INTERSECTION:
                is_in = self.has(number) and other.has(number)
            else:
                is_in = self.has(number) and not other.has(number)
            if is_in:
                found.mark(number)
        return found


@cython.final
cdef class AddressMap:
    cdef readonly AddressSet addresses
    cdef object values

    def __cinit__(self, AddressSet relative not None, values):
        self.addresses, self.values = relative.relative(), values

    def __setitem__(self, str url not None, value):
        cdef Py_ssize_t number = self.addresses.numbers.number_of(url)
        while len(self.values) <= number:
            self.values.append(value)
        self.values[number] = value
        self.addresses.mark(number)

    def __getitem__(self, str url not None):
        cdef Py_ssize_t number = self.addresses.numbers.number_of(url)
        if not self.addresses.has(number):
            raise KeyError(url)
        return self.values[number]


# It differs from process to process, so no table can be made of rows that share a slot.
cdef uint64_t SEED = <uint64_t><Py_hash_t>hash("seed") | 1


@cython.final
cdef class HashSet:
    cdef Buffer memory
    cdef uint64_t slots

    def __cinit__(self, bytes packed not None):
        cdef Py_ssize_t at
        cdef uint64_t digest
        self.memory, self.slots = Buffer(), len(packed) // 8 * 3 // 2 + 1
        memset(extend(self.memory, 8 * self.slots), 0, 8 * self.slots)
        for at in range(0, len(packed) - 7, 8):
            memcpy(&digest, <const uint8_t*>packed + at, 8)
            self.slot_of(digest)[0] = digest

    cdef uint64_t* slot_of(self, uint64_t digest) except NULL:
        """Return the slot that has a hash, or the empty one that would take it."""
        cdef uint64_t* slots = <uint64_t*>self.memory.data
        cdef uint64_t at = (digest * SEED >> 24) % self.slots
        while slots[at] and slots[at] != digest:
            at = (at + 1) % self.slots
        return slots + at

    def __contains__(self, bytes packed not None):
        cdef uint64_t digest
        if len(packed) != 8:
            return False
        memcpy(&digest, <const uint8_t*>packed, 8)
        return self.slot_of(digest)[0] != 0
