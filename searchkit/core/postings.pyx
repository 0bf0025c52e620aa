"""Reads the list of one term or keyword, whose stored form `layout.pxd` describes."""

cimport cython

from searchkit.core.buffers cimport contents, extend, open_cursor, put_bytes, put_number
from searchkit.core.docsets cimport next_from
from searchkit.core.layout cimport PIECE

cdef enum:
    LANDMARK_EVERY = 8  # postings
    MOST_PIECES = 256  # of hits, that a list keeps at hand

# A place between two postings, from which a scan can go on.
cdef struct Landmark:
    uint32_t document, offset
    int64_t hits_end


@cython.final
cdef class PostingList:
    def __init__(self):
        raise TypeError("a Dictionary makes these")

    cdef int start(self, Scan* scan) except -1:
        if self.postings is None:
            self.postings = self.read(self.postings_block)
        scan.document = scan.hits_start = scan.hits_end = scan.fields = 0
        scan.is_term = self.is_term
        return open_cursor(&scan.rest, self.postings)

    cdef int survey(self, DocSet documents, uint32_t fields) except -1:
        """Learn what scoring and seeking need. The same pass serves `add_to`."""
        cdef Scan scan
        cdef Buffer landmarks = Buffer.__new__(Buffer)
        cdef int64_t passed = 0, in_first_field = 0
        cdef uint32_t all_fields = 0
        self.start(&scan)
        cdef const uint8_t* first = scan.rest.at
        while True:
            if passed % LANDMARK_EVERY == 0:
                (<Landmark*>extend(landmarks, sizeof(Landmark)))[0] = Landmark(
                    scan.document, scan.rest.at - first, scan.hits_end
                )
            if not advance(&scan):
                break
            passed += 1
            all_fields |= scan.fields
            in_first_field += scan.fields & 1
            if scan.fields & fields:
                put(documents, scan.document)
        self.landmarks, self.all_fields, self.in_first_field = landmarks, all_fields, in_first_field
        return self.start(&self.place)

    def add_to(self, DocSet documents not None, uint32_t fields=0):
        cdef Scan scan
        if fields and self.landmarks is None:
            self.survey(documents, fields)
        elif self.all_fields & fields or not fields:
            self.start(&scan)
            add_documents(&scan, documents, fields)

    def count_in(self, DocSet documents not None):
        cdef Scan scan
        self.start(&scan)
        return count_documents(&scan, documents)

    def documents(self, DocSet among=None):
        cdef Scan scan
        found = []
        self.start(&scan)
        while advance(&scan):
            if among is None or holds(among, scan.document):
                found.append(scan.document)
        return found

    def impacts(self):
        cdef Scan scan
        cdef uint32_t left
        found = []
        self.start(&scan)
        while advance(&scan):
            left = scan.fields & IMPACT_BITS
            while left:
                found.append((scan.document, lowest_field(left), scan.impacts[0]))
                scan.impacts += 1
                left &= left - 1
        return found

    cdef bint seek(self, int64_t document) except -1:
        """Move `place` to a document, and return True if the list has it."""
        if self.landmarks is None:
            self.survey(None, 0)
        cdef Scan* place = &self.place
        cdef Landmark* marks = <Landmark*>self.landmarks.data
        cdef Py_ssize_t low = 0, high = <size_t>self.landmarks.size // sizeof(Landmark), middle
        if not (place.fields and 0 <= document - place.document < LANDMARK_EVERY):
            while high - low > 1:
                middle = low + high >> 1
                low, high = (middle, high) if marks[middle].document < document else (low, middle)
            if not (place.fields and marks[low].document <= place.document <= document):
                place.rest.at = <const uint8_t*>self.postings + marks[low].offset
                place.document, place.hits_end = marks[low].document, marks[low].hits_end
                place.fields = 0  # it stands at no posting
        while (place.document < document or not place.fields) and advance(place):
            pass
        return place.fields and place.document == document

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

    cdef int open_hits(self, Cursor* hits, int64_t start, int64_t end) except -1:
        """Point at some of the list's hits. They stay there until the next call."""
        cdef int64_t first = start // PIECE, last = (end - 1) // PIECE
        if end > self.hits_size:
            fail()
        if self.window is None:
            self.window = self.hits or b""
        if start == end:
            return open_cursor(hits, b"")
        if self.hits is None and (
            start < self.window_start or end > self.window_start + len(self.window)
        ):
            self.window = b"".join([self.piece(number) for number in range(first, last + 1)])
            self.window_start = first * PIECE
        open_cursor(hits, self.window)
        take_bytes(hits, start - self.window_start)
        hits.at = take_bytes(hits, end - start)
        hits.end = hits.at + (end - start)
        return 0

    cdef bint open_first(self, Cursor* hits, int64_t most) except -1:
        """Point at up to `most` bytes of the hits at `place`. Return True if there are more."""
        cdef int64_t start = self.place.hits_start, size = self.place.hits_end - start
        if not 0 < most < size:
            return self.open_hits(hits, start, start + size)
        self.open_hits(hits, start, start + most)
        shorten(hits, most)
        return True


cdef inline int put_plain(Buffer postings, int64_t step, uint8_t impact) except -1:
    put_number(postings, step << 1 | 1)
    put_bytes(postings, &impact, 1)
    put_number(postings, 0)
    return 0


cdef PostingList plain_list(Buffer postings):
    cdef PostingList made = PostingList.__new__(PostingList)
    made.is_term, made.postings, made.hits = True, contents(postings), b""
    return made


def list_of(impacts):
    cdef Buffer postings = Buffer()
    cdef uint32_t document, last = 0
    cdef uint8_t impact
    for document, impact in impacts:
        put_plain(postings, document - last, impact)
        last = document
    return plain_list(postings)


def graded_list(Py_ssize_t size, steps):
    cdef bytearray column = bytearray(size)
    cdef uint8_t* impacts = column
    cdef DocSet documents
    cdef uint8_t impact
    cdef int64_t document, last = 0
    for documents, impact in steps:
        document = next_from(documents, 0)
        while document < min(documents.size, size):
            impacts[document] = impact
            document = next_from(documents, document + 1)
    cdef Buffer postings = Buffer()
    for document in range(size):
        if impacts[document]:
            put_plain(postings, document - last, impacts[document])
            last = document
    return plain_list(postings)


def summary_of(list lists not None):
    cdef PostingList source
    cdef uint32_t fields = 0
    cdef int64_t holders = 0
    for source in lists:
        if source is not None:
            if source.landmarks is None:
                source.survey(None, 0)
            fields |= source.all_fields
            holders += source.in_first_field
    return fields, holders


def memory_of(list lists not None):
    cdef PostingList source
    cdef Py_ssize_t size = 0
    for source in lists:
        if source is not None:
            size += len(source.postings or b"") + len(source.hits or b"")
            size += len(source.window or b"") + PIECE * len(source.pieces or ())
            size += 0 if source.landmarks is None else source.landmarks.capacity
    return size


def hits_in(list lists not None, int64_t document, int64_t most):
    cdef PostingList source
    cdef Cursor hits
    found = []
    for source in lists:
        if source is None or not source.seek(document):
            continue
        source.open_first(&hits, most)
        if hits.end > hits.at:
            found.append(hits.at[:hits.end - hits.at])
    return found
