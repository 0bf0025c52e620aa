"""Finds the lists of terms and keywords by their keys.

The root holds each leaf's first key and the number of its block. A leaf holds entries, in order:

    how much of the key before it this one shares, and the size and the bytes of the rest
    the number of documents
    the size of the postings, and the size of the hits plus 1; 0 for a keyword
    the postings and then the hits, each as bytes, or if it is long as the number of its first block
"""

cimport cython
from libc.stdint cimport int64_t, uint8_t, uint32_t
from libc.string cimport memcmp

from searchkit.core.buffers cimport (
    Buffer,
    Cursor,
    contents,
    fail,
    open_cursor,
    put_bytes,
    take_bytes,
    take_number,
)
from searchkit.core.docsets cimport DocSet
from searchkit.core.layout cimport LONGEST_INLINE
from searchkit.core.postings cimport PostingList, Scan, add_documents, count_documents
from searchkit.core.postings cimport advance as next_posting

from bisect import bisect_left, bisect_right


cdef struct Data:
    int64_t size, block
    const uint8_t* start  # NULL if it is in blocks of its own


cdef int take_data(Cursor* cursor, Data* data) except -1:
    data.start = take_bytes(cursor, data.size) if data.size <= LONGEST_INLINE else NULL
    data.block = 0 if data.start else take_number(cursor)
    return 0


@cython.final
cdef class Leaf:
    """Stands at one entry of a leaf."""

    cdef bytes block, long_postings
    cdef Cursor rest
    cdef Buffer key
    cdef int64_t count
    cdef bint is_term
    cdef Data postings, hits

    def __cinit__(self, bytes block not None):
        self.block, self.key = block, Buffer()
        open_cursor(&self.rest, block)

    cdef bint advance(self) except -1:
        if self.rest.at == self.rest.end:
            return False
        cdef int64_t shared = take_number(&self.rest)
        cdef int64_t size = take_number(&self.rest)
        if shared > self.key.size or not shared + size:
            fail()
        self.key.size = shared
        put_bytes(self.key, take_bytes(&self.rest, size), size)
        self.count = take_number(&self.rest)
        self.postings.size = take_number(&self.rest)
        size = take_number(&self.rest)
        self.is_term = size > 0
        self.hits.size = size - self.is_term
        take_data(&self.rest, &self.postings)
        take_data(&self.rest, &self.hits)
        return True

    cdef int64_t compare(self, bytes key) except? -1:
        cdef Py_ssize_t size = len(key)
        return (
            memcmp(self.key.data, <const char*>key, min(self.key.size, size))
            or self.key.size - size
        )

    cdef bint advance_to(self, bytes low) except -1:
        """Move on to the next key that is at least `low`, or return False."""
        while self.advance():
            if self.compare(low) >= 0:
                return True
        return False

    cdef bint advance_within(self, bytes low, bytes high) except -1:
        return self.advance_to(low) and self.compare(high) < 0

    cdef str text(self, Py_ssize_t skipped):
        return self.key.data[min(skipped, self.key.size):self.key.size].decode("utf-8", "replace")

    cdef int start(self, Scan* scan, read) except -1:
        """Scan its postings, with no `PostingList`: a prefix may have thousands."""
        scan.document = scan.hits_start = scan.hits_end = scan.fields = 0
        scan.is_term = self.is_term
        if self.postings.start:
            scan.rest = Cursor(self.postings.start, self.postings.start + self.postings.size)
            return 0
        self.long_postings = read(self.postings.block)
        return open_cursor(&scan.rest, self.long_postings)

    cdef PostingList posting_list(self, read):
        cdef PostingList found = PostingList.__new__(PostingList)
        found.key, found.count, found.is_term = contents(self.key), self.count, self.is_term
        found.read, found.hits_size = read, self.hits.size
        found.postings_block, found.hits_block = self.postings.block, self.hits.block
        if self.postings.start:
            found.postings = self.postings.start[:self.postings.size]
        if self.hits.start:
            found.hits = self.hits.start[:self.hits.size]
        return found


@cython.final
cdef class Dictionary:
    cdef object read
    cdef list first_keys, blocks
    cdef object last_number
    cdef bytes last_block

    def __cinit__(self, bytes root not None, read):
        cdef Cursor cursor
        self.read, self.first_keys, self.blocks = read, [], []
        open_cursor(&cursor, root)
        while cursor.at < cursor.end:
            size = take_number(&cursor)
            self.first_keys.append(take_bytes(&cursor, size)[:size])
            self.blocks.append(take_number(&cursor))

    cdef Leaf leaf(self, number):
        if number != self.last_number:  # keys that are asked for together are often neighbours
            self.last_block = self.read(self.blocks[number])
            self.last_number = number
        return Leaf(self.last_block)

    def get(self, bytes key not None):
        number = bisect_right(self.first_keys, key) - 1
        if number < 0:
            return None
        cdef Leaf leaf = self.leaf(number)
        is_there = leaf.advance_to(key) and not leaf.compare(key)
        return leaf.posting_list(self.read) if is_there else None

    cdef numbers_between(self, bytes low, bytes high):
        first = max(bisect_right(self.first_keys, low) - 1, 0)
        return range(first, bisect_left(self.first_keys, high))

    def starting(self, bytes prefix not None, bint backwards=False):
        cdef Leaf leaf
        end = after(prefix)
        numbers = self.numbers_between(prefix, end)
        for number in reversed(numbers) if backwards else numbers:
            leaf, found = self.leaf(number), []
            while leaf.advance_within(prefix, end):
                found.append(leaf.posting_list(self.read))
            yield from reversed(found) if backwards else found

    def first_documents(self, list keys not None, bytes high not None):
        cdef Leaf leaf = Leaf(b"")
        cdef Scan scan
        cdef Py_ssize_t number = -1, nearest
        found = []
        for key in keys:
            while not leaf.key.size or leaf.compare(key) < 0:
                nearest = bisect_right(self.first_keys, key) - 1
                if nearest <= number and leaf.advance_to(key):
                    break
                number = max(nearest, number + 1)
                if number == len(self.blocks):
                    return found
                leaf = self.leaf(number)
            if leaf.compare(high) >= 0:
                break
            leaf.start(&scan, self.read)
            if not next_posting(&scan):
                fail()
            found.append(scan.document)
        return found

    def add_between(
        self, DocSet documents not None, bytes low not None, bytes high not None, uint32_t fields=0
    ):
        cdef Leaf leaf
        cdef Scan scan
        for number in self.numbers_between(low, high):
            leaf = self.leaf(number)
            while leaf.advance_within(low, high):
                if leaf.hits.size or not fields:
                    leaf.start(&scan, self.read)
                    add_documents(&scan, documents, fields)

    def counts(self, bytes prefix not None, Py_ssize_t skipped, DocSet among=None):
        cdef Leaf leaf
        cdef Scan scan
        cdef int64_t count
        counts, end = {}, after(prefix)
        for number in self.numbers_between(prefix, end):
            leaf = self.leaf(number)
            while leaf.advance_within(prefix, end):
                count = leaf.count
                if among is not None:
                    leaf.start(&scan, self.read)
                    count = count_documents(&scan, among)
                if count:
                    counts[leaf.text(max(skipped, 0))] = count
        return counts


cpdef bytes after(bytes prefix):
    return prefix + b"\xff"  # which UTF-8 never has
