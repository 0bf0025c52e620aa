"""Merges the runs of all batches into the blocks of a dictionary: see `dictionary.pyx`."""

cimport cython
from libc.stdint cimport int64_t, uint8_t
from libc.string cimport memcmp

from searchkit.core.buffers cimport (
    Buffer,
    Cursor,
    contents,
    open_cursor,
    put_bytes,
    put_number,
    take_bytes,
    take_number,
)
from searchkit.core.layout cimport LONGEST_INLINE, PIECE

from heapq import heapify, heappop, heapreplace

cdef Py_ssize_t LEAF = 3_200  # bytes, after which a leaf ends


@cython.final
cdef class Run:
    """Stands at one list of a run."""

    cdef object chunks
    cdef Py_ssize_t number
    cdef bytes chunk
    cdef Cursor rest
    cdef const uint8_t* key
    cdef int64_t key_size, count, last_document
    cdef bint is_term
    cdef Cursor postings, hits

    def __cinit__(self, Py_ssize_t number, chunks):
        self.number, self.chunks = number, iter(chunks)

    cdef bint advance(self) except -1:
        while self.rest.at == self.rest.end:
            self.chunk = next(self.chunks, None)
            if self.chunk is None:
                return False
            open_cursor(&self.rest, self.chunk)
        self.key_size = take_number(&self.rest)
        self.key = take_bytes(&self.rest, self.key_size)
        self.count = take_number(&self.rest)
        self.last_document = take_number(&self.rest)
        postings_size = take_number(&self.rest)
        hits_size = take_number(&self.rest)
        self.is_term = hits_size > 0
        self.postings.at = take_bytes(&self.rest, postings_size)
        self.postings.end = self.rest.at
        self.hits.at = take_bytes(&self.rest, hits_size - self.is_term)
        self.hits.end = self.rest.at
        return True

    cdef int64_t compare(self, const uint8_t* key, int64_t size) noexcept:
        return memcmp(self.key, key, min(self.key_size, size)) or self.key_size - size

    def __lt__(self, Run other not None):
        return (self.compare(other.key, other.key_size) or self.number - other.number) < 0


@cython.final
cdef class Merger:
    cdef list runs, blocks
    cdef int64_t next_block
    cdef Buffer postings, hits, leaf, directory
    cdef bytes last_key

    def __cinit__(self, runs, int64_t first_block):
        self.runs = [Run(number, chunks) for number, chunks in enumerate(runs)]
        self.runs = [run for run in self.runs if (<Run>run).advance()]
        heapify(self.runs)
        self.next_block, self.blocks, self.last_key = first_block, [], b""
        self.postings, self.hits, self.leaf, self.directory = Buffer(), Buffer(), Buffer(), Buffer()

    def __iter__(self):
        while self.runs:
            self.merge_list()
            if self.leaf.size >= LEAF or not self.runs:
                put_number(self.directory, self.add_block(contents(self.leaf)))
                self.leaf.size = 0
                yield from self.blocks
                self.blocks = []

    def root(self):
        return contents(self.directory)

    cdef int64_t add_block(self, bytes data) except -1:
        self.blocks.append((self.next_block, data))
        self.next_block += 1
        return self.next_block - 1

    cdef int merge_list(self) except -1:
        cdef Run run = self.runs[0]
        cdef bytes key = run.key[:run.key_size]
        cdef bint is_term = run.is_term
        cdef int64_t count = 0, last_document = 0
        self.postings.size = self.hits.size = 0
        while run is not None and run.compare(key, len(key)) == 0:
            # A run counts its first document from 0.
            put_number(self.postings, take_number(&run.postings) - (last_document << is_term))
            put_bytes(self.postings, run.postings.at, run.postings.end - run.postings.at)
            put_bytes(self.hits, run.hits.at, run.hits.end - run.hits.at)
            count, last_document = count + run.count, run.last_document
            if run.advance():
                heapreplace(self.runs, run)
            else:
                heappop(self.runs)
            run = self.runs[0] if self.runs else None
        self.put_key(key)
        put_number(self.leaf, count)
        put_number(self.leaf, self.postings.size)
        put_number(self.leaf, self.hits.size + is_term)
        self.put_data(self.postings, self.postings.size)
        return self.put_data(self.hits, PIECE)

    cdef int put_key(self, bytes key) except -1:
        cdef Py_ssize_t shared = 0, most = min(len(key), len(self.last_key))
        if self.leaf.size:
            while shared < most and <char>key[shared] == <char>self.last_key[shared]:
                shared += 1
        else:
            put_number(self.directory, len(key))
            put_bytes(self.directory, <const char*>key, len(key))
        put_number(self.leaf, shared)
        put_number(self.leaf, len(key) - shared)
        self.last_key = key
        return put_bytes(self.leaf, <const char*>key + shared, len(key) - shared)

    cdef int put_data(self, Buffer data, Py_ssize_t piece) except -1:
        cdef Py_ssize_t start = 0
        if data.size <= LONGEST_INLINE:
            return put_bytes(self.leaf, data.data, data.size)
        put_number(self.leaf, self.next_block)
        while start < data.size:
            self.add_block(data.data[start:min(start + piece, data.size)])
            start += piece
        return 0
