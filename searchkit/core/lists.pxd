cimport cython
from libc.stdint cimport int64_t, uint8_t, uint32_t, uint64_t

from searchkit.core.buffers cimport Buffer, extend
from searchkit.core.layout cimport MOST_FIELDS, NEW_LANE
from searchkit.core.terms cimport Key, Keys, key_at


# What the present document has of one term.
cdef struct Posting:
    uint32_t term, list_number, fields
    uint8_t[MOST_FIELDS] impacts
    uint8_t lane  # of its last hit
    int64_t coordinate
    Py_ssize_t hits_size, hits_end  # the second, as they are written
    # For the inverter to weigh it:
    double amount, doubt
    uint32_t tally


cdef struct Hit:
    uint32_t posting_number
    uint64_t stored


@cython.final
cdef class Lists:
    cdef uint32_t batch, serial, document  # the serial counts all documents, whatever their ids
    cdef Buffer lists, keys, records  # of the batch
    cdef Buffer postings, hits  # of the document

    cdef int begin(self, uint32_t document) except -1
    cdef int open_posting(self, Keys terms, uint32_t term) except -1
    cdef int add_keywords(self, Keys values, const uint32_t* numbers, Py_ssize_t count) except -1
    cdef int add_keyword(self, Keys values, uint32_t value) except -1
    cdef int end(self) except -1
    cdef list finish(self)
    cdef int64_t list_of(self, Keys keys, Key* key, bint is_term) except -1


cdef inline Py_ssize_t count_postings(Lists lists) noexcept:
    return <size_t>lists.postings.size // sizeof(Posting)


cdef inline Posting* posting_at(Lists lists, uint32_t number) noexcept:
    """The pointer is void once the document has met another term."""
    return <Posting*>lists.postings.data + number


cdef inline Posting* held_posting(Lists lists, Keys terms, uint32_t term) noexcept:
    cdef Key* key = key_at(terms, term)
    return posting_at(lists, key.posting_number) if key.document == lists.serial else NULL


cdef inline Posting* posting_of(Lists lists, Keys terms, uint32_t term) except NULL:
    cdef Key* key = key_at(terms, term)
    if key.document != lists.serial:
        lists.open_posting(terms, term)
    return posting_at(lists, key.posting_number)


cdef inline int note_number(Lists lists, Posting* posting, uint64_t stored) except -1:
    cdef Hit* hit = <Hit*>extend(lists.hits, sizeof(Hit))
    hit.posting_number, hit.stored = posting - posting_at(lists, 0), stored
    posting.hits_size += 1
    while stored > 0x7F:
        stored >>= 7
        posting.hits_size += 1
    return 0


cdef inline int add_hit(
    Lists lists, Posting* posting, int lane, int64_t coordinate, int rank
) except -1:
    if lane != posting.lane or coordinate < posting.coordinate:
        note_number(lists, posting, lane << 2 | NEW_LANE)
        posting.lane, posting.coordinate = lane, 0
    note_number(lists, posting, coordinate - posting.coordinate << 2 | rank)
    posting.coordinate = coordinate
    posting.fields |= 1 << (lane | 1)
    return 0
