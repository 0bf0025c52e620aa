"""Merges the runs of all batches into the blocks of a dictionary: see `dictionary.pyx`.

A run holds lists in the order of their keys, each as:

    the size and the bytes of its key
    the number of its documents, and the last one's id
    the size of the postings, and the size of the hits plus 1; 0 for a keyword
    the postings, and the hits
"""

cimport cython
from libc.stdint cimport int64_t, uint8_t
from libc.string cimport memcmp

from searchkit.core.buffers cimport (
    Buffer,
    Cursor,
    contents,
    fail,
    open_cursor,
    put_bytes,
    put_number,
    take_bytes,
    take_number,
)
from searchkit.core.docsets cimport DocSet, holds
from searchkit.core.layout cimport CHUNK, LONGEST_INLINE, PIECE
from searchkit.core.postings cimport PostingList, Scan, advance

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

    cdef bint next_term(self) except -1:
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

    cdef inline bint precedes(self, Run other) noexcept:
        return (self.compare(other.key, other.key_size) or self.number - other.number) < 0


@cython.final
cdef class Merger:
    cdef list runs  # a heap
    cdef int64_t next_block
    cdef Buffer postings, hits, leaf, directory
    cdef bytes last_key

    def __cinit__(self, runs, int64_t first_block):
        self.runs = [Run(number, chunks) for number, chunks in enumerate(runs)]
        self.runs = [run for run in self.runs if (<Run>run).next_term()]
        for at in reversed(range(len(self.runs))):
            self.sink(at)
        self.next_block, self.last_key = first_block, b""
        self.postings, self.hits, self.leaf, self.directory = Buffer(), Buffer(), Buffer(), Buffer()

    def __iter__(self):
        cdef Buffer data
        cdef Py_ssize_t start, piece
        while self.runs:
            self.merge_list()
            for data in (self.postings, self.hits):
                if data.size <= LONGEST_INLINE:
                    put_bytes(self.leaf, data.data, data.size)
                    continue
                put_number(self.leaf, self.next_block)
                start, piece = 0, PIECE if data is self.hits else data.size
                while start < data.size:
                    yield self.numbered(data.data[start:min(start + piece, data.size)])
                    start += piece
            if self.leaf.size >= LEAF or not self.runs:
                put_number(self.directory, self.next_block)
                yield self.numbered(contents(self.leaf))
                self.leaf.size = 0

    def root(self):
        return contents(self.directory)

    @cython.boundscheck(False)
    @cython.wraparound(False)
    cdef void sink(self, Py_ssize_t at) noexcept:
        cdef list runs = self.runs
        cdef Py_ssize_t child = 2 * at + 1
        while child < len(runs):
            if child + 1 < len(runs) and (<Run>runs[child + 1]).precedes(<Run>runs[child]):
                child += 1
            if (<Run>runs[at]).precedes(<Run>runs[child]):
                return
            runs[at], runs[child] = runs[child], runs[at]
            at, child = child, 2 * child + 1

    cdef tuple numbered(self, bytes block):
        self.next_block += 1
        return self.next_block - 1, block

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
            if not run.next_term():
                self.runs[0] = self.runs[-1]
                self.runs.pop()
            self.sink(0)
            run = self.runs[0] if self.runs else None
        self.put_key(key)
        put_number(self.leaf, count)
        put_number(self.leaf, self.postings.size)
        return put_number(self.leaf, self.hits.size + is_term)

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


def run_without(lists, DocSet erased not None, DocSet doubted not None, keeps):
    cdef Buffer chunk = Buffer(), postings = Buffer(), hits = Buffer()
    cdef PostingList source
    for source in lists:
        if source is None:
            raise ValueError("there is no list")
        copy_list(source, erased, doubted, keeps, postings, hits, chunk)
        if chunk.size >= CHUNK:
            yield contents(chunk)
            chunk.size = 0
    yield contents(chunk)


cdef int copy_list(
    PostingList source,
    DocSet erased,
    DocSet doubted,
    keeps,
    Buffer postings,
    Buffer hits,
    Buffer chunk,
) except -1:
    cdef Scan scan, before
    cdef int64_t count = 0, last = 0, kept_from = 0
    cdef bint is_hitless, is_plain
    cdef bytes all_hits = source.all_hits()
    cdef const char* stored_hits = all_hits
    postings.size = hits.size = 0
    source.start(&scan)
    before = scan
    while advance(&scan):
        if scan.hits_end > len(all_hits):
            fail()
        is_hitless = source.is_term and scan.hits_start == scan.hits_end
        if holds(erased, scan.document) or (
            is_hitless and holds(doubted, scan.document) and not keeps(source.key, scan.document)
        ):
            put_bytes(hits, stored_hits + kept_from, scan.hits_start - kept_from)
            kept_from = scan.hits_end
        else:
            is_plain = take_number(&before.rest) & source.is_term
            put_number(postings, scan.document - last << source.is_term | is_plain)
            put_bytes(postings, before.rest.at, scan.rest.at - before.rest.at)
            count, last = count + 1, scan.document
        before.rest = scan.rest
    put_bytes(hits, stored_hits + kept_from, scan.hits_end - kept_from)
    if count:
        put_number(chunk, len(source.key))
        put_bytes(chunk, <const char*>source.key, len(source.key))
        put_number(chunk, count)
        put_number(chunk, last)
        put_number(chunk, postings.size)
        put_number(chunk, hits.size + source.is_term)
        put_bytes(chunk, postings.data, postings.size)
        put_bytes(chunk, hits.data, hits.size)
    return 0
