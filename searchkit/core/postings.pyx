"""Reads the list of one term or keyword, whose stored form `layout.pxd` describes."""

cimport cython

from searchkit.core.buffers cimport extend, fail, open_cursor, take_bytes, take_number
from searchkit.core.docsets cimport DocSet, holds, put
from searchkit.core.layout cimport MOST_FIELDS, PIECE, PLAIN


cdef extern from *:
    int __builtin_popcount(unsigned int) nogil

cdef enum:
    LANDMARK_EVERY = 64  # postings
    MOST_PIECES = 256  # of hits, that a list keeps at hand
    IMPACT_BITS = 0x15555555


@cython.final
cdef class Impacts:
    def __cinit__(self, pairs=()):
        self.entries = Buffer.__new__(Buffer)
        for document, impact in pairs:
            self.append(<uint32_t>document, impact)

    cdef int append(self, int64_t document, uint8_t impact) except -1:
        cdef Impact* entry = <Impact*>extend(self.entries, sizeof(Impact))
        entry.document, entry.impact = document, impact
        return 0

    cdef Py_ssize_t seek(self, int64_t document) noexcept:
        """Return the place of the first entry that is not below this document."""
        cdef Py_ssize_t low = 0, high = length_of(self), middle
        while low < high:
            middle = low + high >> 1
            if (<Impact*>self.entries.data)[middle].document < document:
                low = middle + 1
            else:
                high = middle
        return low

    def __len__(self):
        return length_of(self)

    def __iter__(self):
        cdef Py_ssize_t at
        for at in range(length_of(self)):
            entry = (<Impact*>self.entries.data)[at]
            yield entry.document, entry.impact


def greatest(list lists not None):
    if len(lists) < 2:
        return lists[0]
    cdef Impacts left = greatest(lists[::2]), right = greatest(lists[1::2]), merged = Impacts()
    cdef Py_ssize_t at = 0, to = 0, left_end = len(left), right_end = len(right)
    cdef Impact* ours = <Impact*>left.entries.data
    cdef Impact* theirs = <Impact*>right.entries.data
    while at < left_end or to < right_end:
        if to == right_end or (at < left_end and ours[at].document < theirs[to].document):
            merged.append(ours[at].document, ours[at].impact)
            at += 1
        elif at == left_end or theirs[to].document < ours[at].document:
            merged.append(theirs[to].document, theirs[to].impact)
            to += 1
        else:
            merged.append(ours[at].document, max(ours[at].impact, theirs[to].impact))
            at, to = at + 1, to + 1
    return merged


@cython.final
cdef class PostingList:
    def __init__(self):
        raise TypeError("a Dictionary makes these")

    cdef int start(self, Scan* scan) except -1:
        if self.postings is None:
            self.postings = self.read(self.postings_block)
        scan.document = scan.hits_start = scan.hits_end = scan.fields = 0
        return open_cursor(&scan.rest, self.postings)

    cdef inline bint advance(self, Scan* scan) except -1:
        cdef int64_t step
        if scan.rest.at == scan.rest.end:
            return False
        step = take_number(&scan.rest)
        scan.document += step >> self.is_term
        if self.is_term:
            scan.fields = PLAIN if step & 1 else take_number(&scan.rest)
            scan.impacts = take_bytes(
                &scan.rest, 1 if step & 1 else __builtin_popcount(scan.fields & IMPACT_BITS)
            )
            scan.hits_start = scan.hits_end
            scan.hits_end += take_number(&scan.rest)
        if scan.document >> 32 or scan.hits_end > self.hits_size:
            fail()
        return True

    def add_to(self, DocSet documents not None, uint32_t fields=0):
        cdef Scan scan
        self.start(&scan)
        while self.advance(&scan):
            if scan.fields & fields or not fields:
                put(documents, scan.document)

    def count_in(self, DocSet documents not None):
        cdef Scan scan
        cdef int64_t count = 0
        self.start(&scan)
        while self.advance(&scan):
            count += holds(documents, scan.document)
        return count

    def documents(self, DocSet among=None):
        cdef Scan scan
        found = []
        self.start(&scan)
        while self.advance(&scan):
            if among is None or holds(among, scan.document):
                found.append(scan.document)
        return found

    def impacts(self):
        cdef Scan scan
        cdef int field
        cdef uint32_t left
        if self.fields is not None:
            return self.fields
        cdef list found = [None] * MOST_FIELDS
        self.start(&scan)
        while self.advance(&scan):
            field, left = 0, scan.fields & IMPACT_BITS
            while left:
                if left & 1:
                    if found[field] is None:
                        found[field] = Impacts()
                    (<Impacts>found[field]).append(scan.document, scan.impacts[0])
                    scan.impacts += 1
                field, left = field + 1, left >> 2
        self.fields = {at: impacts for at, impacts in enumerate(found) if impacts is not None}
        return self.fields

    cdef bint seek(self, int64_t document) except -1:
        """Move `place` to a document, and return True if the list has it."""
        cdef Py_ssize_t low = 0, high, middle, passed = 0
        if self.landmarks is None:
            landmarks = Buffer()
            self.start(&self.place)
            while self.advance(&self.place):
                if passed % LANDMARK_EVERY == 0:
                    (<Scan*>extend(landmarks, sizeof(Scan)))[0] = self.place
                passed += 1
            self.landmarks = landmarks
        cdef Scan* marks = <Scan*>self.landmarks.data
        high = <size_t>self.landmarks.size // sizeof(Scan)
        if not high:
            return False
        if not 0 <= document - self.place.document < LANDMARK_EVERY:
            while high - low > 1:
                middle = low + high >> 1
                low, high = (middle, high) if marks[middle].document <= document else (low, middle)
            self.place = marks[low]
        while self.place.document < document and self.advance(&self.place):
            pass
        return self.place.document == document

    cdef bytes piece(self, int64_t number):
        if self.pieces is None or len(self.pieces) > MOST_PIECES:
            self.pieces = {}
        piece = self.pieces.get(number)
        if piece is None:
            piece = self.pieces[number] = self.read(self.hits_block + number)
        return piece

    cdef bytes all_hits(self):
        cdef bytes hits = self.hits
        if hits is None:
            blocks = range(self.hits_block, self.hits_block + (self.hits_size + PIECE - 1) // PIECE)
            hits = b"".join(map(self.read, blocks))
        if len(hits) != self.hits_size:
            fail()
        return hits

    cdef bytes hits_at(self, Scan* scan):
        cdef int64_t first = scan.hits_start // PIECE, last = (scan.hits_end - 1) // PIECE
        if self.hits is not None:
            return self.hits[scan.hits_start:scan.hits_end]
        if first == last:
            around = self.piece(first)
        else:
            around = b"".join([self.piece(number) for number in range(first, last + 1)])
        return around[scan.hits_start - first * PIECE:scan.hits_end - first * PIECE]


def hits_in(list lists not None, int64_t document):
    cdef PostingList source
    found = []
    for source in lists:
        if source is None or not source.seek(document):
            continue
        if source.place.hits_end > source.place.hits_start:
            found.append(source.hits_at(&source.place))
    return found
