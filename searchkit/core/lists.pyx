"""Gathers the postings of a batch of documents, and sorts them into a run: see `merging.pyx`.

Postings are only appended as records, and are moved to their lists at the end, when the sizes of
those are known. So no list needs memory of its own.
"""

cimport cython
from libc.string cimport memcpy, memset

from searchkit.core.buffers cimport prefetch, put_bytes, put_number, write_number
from searchkit.core.layout cimport CHUNK, PLAIN
from searchkit.core.terms cimport start_of


cdef struct List:
    Py_ssize_t key_start, key_size
    uint32_t count, last_document
    bint is_term
    # While a run is written, these two tell where the next bytes go.
    Py_ssize_t postings_size, hits_size


# It is followed by one posting and its hits.
cdef struct Record:
    uint32_t list_number, posting_size, hits_size


cdef struct Sorted:
    const uint8_t* key
    Py_ssize_t key_size
    List* entry


cdef enum:
    LONGEST_POSTING = 3 * 10 + MOST_FIELDS
    FEW_KEYS = 16


@cython.final
cdef class Lists:
    def __cinit__(self):
        self.lists, self.keys, self.records = Buffer(), Buffer(), Buffer()
        self.postings, self.hits, self.batch = Buffer(), Buffer(), 1

    cdef int begin(self, uint32_t document) except -1:
        self.document, self.serial = document, self.serial + 1
        self.postings.size = self.hits.size = 0
        return 0

    cdef int64_t list_of(self, Keys keys, Key* key, bint is_term) except -1:
        cdef List* entry
        if key.batch != self.batch:
            key.batch, key.list_number = self.batch, <size_t>self.lists.size // sizeof(List)
            entry = <List*>extend(self.lists, sizeof(List))
            entry[0] = List(self.keys.size, len(keys.prefix) + key.size, 0, 0, is_term, 0, 0)
            put_bytes(self.keys, <const char*>keys.prefix, len(keys.prefix))
            put_bytes(self.keys, start_of(keys, key), key.size)
        return key.list_number

    cdef int open_posting(self, Keys terms, uint32_t term) except -1:
        cdef Key* key = key_at(terms, term)
        cdef uint32_t list_number = self.list_of(terms, key, True)
        expect(self, key)
        key.document, key.posting_number = self.serial, count_postings(self)
        cdef Posting* posting = <Posting*>extend(self.postings, sizeof(Posting))
        memset(posting, 0, sizeof(Posting))
        posting.term, posting.list_number, posting.doubt = term, list_number, 1
        return 0

    cdef int add_keywords(self, Keys values, const uint32_t* numbers, Py_ssize_t count) except -1:
        cdef Py_ssize_t at
        for at in range(count):
            expect(self, key_at(values, numbers[at]))
        for at in range(count):
            self.add_keyword(values, numbers[at])
        return 0

    cdef int add_keyword(self, Keys values, uint32_t value) except -1:
        cdef Key* key = key_at(values, value)
        cdef uint8_t[LONGEST_POSTING] stored
        if key.document == self.serial:
            return 0
        key.document = self.serial
        cdef uint32_t number = self.list_of(values, key, False)
        step = self.document - (<List*>self.lists.data)[number].last_document
        add_record(self, number, stored, write_number(stored, step) - stored, 0)
        return 0

    cdef int end(self) except -1:
        cdef uint8_t[LONGEST_POSTING] stored
        cdef Py_ssize_t at
        cdef Posting* posting
        for at in range(count_postings(self)):
            posting = posting_at(self, at)
            step = self.document - (<List*>self.lists.data)[posting.list_number].last_document
            size = write_posting(stored, posting, step) - stored
            add_record(self, posting.list_number, stored, size, posting.hits_size)
            posting.hits_end = self.records.size - posting.hits_size
        cdef Hit* hits = <Hit*>self.hits.data
        cdef uint8_t* records = self.records.data
        for at in range(<Py_ssize_t>(self.hits.size // sizeof(Hit))):
            posting = posting_at(self, hits[at].posting_number)
            posting.hits_end = write_number(records + posting.hits_end, hits[at].stored) - records
        return 0

    cdef list finish(self):
        cdef Py_ssize_t at, count = <size_t>self.lists.size // sizeof(List)
        cdef Buffer memory = Buffer(), run = Buffer()
        cdef Sorted* order = <Sorted*>extend(memory, 2 * count * sizeof(Sorted))
        cdef List* entry
        for at in range(count):
            entry = <List*>self.lists.data + at
            order[at] = Sorted(self.keys.data + entry.key_start, entry.key_size, entry)
        sort(order, order + count, count, 0)
        cdef Py_ssize_t chunk_start = 0
        ends = [0]
        for at in range(count):
            make_room(run, order[at].key, order[at].entry)
            if run.size - chunk_start >= CHUNK or at == count - 1:
                ends.append(run.size)
                chunk_start = run.size
        move_records(self, run.data)
        self.lists.size = self.keys.size = self.records.size = 0
        self.batch += 1
        return [run.data[ends[at]:ends[at + 1]] for at in range(len(ends) - 1)]


cdef inline void expect(Lists lists, Key* key) noexcept:
    """Ask for the memory of a list that is soon to grow."""
    if key.batch == lists.batch:
        prefetch(<List*>lists.lists.data + key.list_number)


cdef inline uint8_t* write_posting(uint8_t* to, Posting* posting, uint64_t step) noexcept:
    cdef uint32_t left = posting.fields
    cdef int field = 0
    to = write_number(to, step << 1 | (left == PLAIN))
    if left != PLAIN:
        to = write_number(to, left)
    while left:
        if left & 1:
            to[0] = posting.impacts[field]
            to += 1
        field, left = field + 1, left >> 2
    return write_number(to, posting.hits_size)


cdef inline int add_record(
    Lists lists, uint32_t number, uint8_t* posting, Py_ssize_t size, Py_ssize_t hits_size
) except -1:
    """It leaves room for the hits."""
    cdef List* entry = <List*>lists.lists.data + number
    cdef Record record = Record(number, size, hits_size)
    cdef uint8_t* to = <uint8_t*>extend(lists.records, sizeof(Record) + size + hits_size)
    memcpy(to, &record, sizeof(Record))
    copy(to + sizeof(Record), posting, size)
    entry.count, entry.last_document = entry.count + 1, lists.document
    entry.postings_size += size
    entry.hits_size += hits_size
    return 0


cdef inline void copy(uint8_t* to, const uint8_t* source, Py_ssize_t size) noexcept:
    """Most are so short that a call of memcpy would cost more."""
    if size > 16:
        memcpy(to, source, size)
        return
    while size:
        size -= 1
        to[size] = source[size]


cdef void sort(Sorted* order, Sorted* spare, Py_ssize_t count, Py_ssize_t depth) noexcept:
    """Sort keys that agree up to `depth`, byte by byte, which is quicker than qsort.

    The largest part is sorted by the loop, which keeps the recursion shallow.
    """
    cdef uint32_t[258] starts
    cdef uint32_t[257] sizes
    cdef Py_ssize_t at, part, largest
    while count > FEW_KEYS:
        memset(sizes, 0, sizeof(sizes))
        for at in range(count):
            sizes[part_of(order[at], depth)] += 1
        largest = part_of(order[0], depth)
        if sizes[largest] < count:
            starts[0] = 0
            for part in range(257):
                starts[part + 1] = starts[part] + sizes[part]
                if sizes[part] > sizes[largest]:
                    largest = part
            for at in range(count):
                part = part_of(order[at], depth)
                spare[starts[part]] = order[at]
                starts[part] += 1
            memcpy(order, spare, count * sizeof(Sorted))
            for part in range(1, 257):
                if sizes[part] > 1 and part != largest:
                    sort(order + starts[part] - sizes[part], spare, sizes[part], depth + 1)
            order, count = order + starts[largest] - sizes[largest], sizes[largest]
        if not largest:
            return
        depth += 1
    sort_few(order, count, depth)


cdef inline int part_of(Sorted one, Py_ssize_t depth) noexcept:
    return one.key[depth] + 1 if depth < one.key_size else 0


cdef void sort_few(Sorted* order, Py_ssize_t count, Py_ssize_t depth) noexcept:
    cdef Py_ssize_t at, place
    for at in range(1, count):
        place = at
        while place and precedes(order[place], order[place - 1], depth):
            order[place], order[place - 1] = order[place - 1], order[place]
            place -= 1


cdef inline bint precedes(Sorted one, Sorted other, Py_ssize_t depth) noexcept:
    while part_of(one, depth) and part_of(one, depth) == part_of(other, depth):
        depth += 1
    return part_of(one, depth) < part_of(other, depth)


cdef int make_room(Buffer run, const uint8_t* key, List* entry) except -1:
    """Write all of a list but its postings and its hits, and note where those go."""
    cdef Py_ssize_t postings_size = entry.postings_size, hits_size = entry.hits_size
    put_number(run, entry.key_size)
    put_bytes(run, key, entry.key_size)
    put_number(run, entry.count)
    put_number(run, entry.last_document)
    put_number(run, postings_size)
    put_number(run, hits_size + entry.is_term)
    entry.postings_size, entry.hits_size = run.size, run.size + postings_size
    extend(run, postings_size + hits_size)
    return 0


cdef void move_records(Lists lists, uint8_t* run) noexcept:
    cdef const uint8_t* at = lists.records.data
    cdef Record record
    cdef List* entry
    while at < lists.records.data + lists.records.size:
        memcpy(&record, at, sizeof(Record))
        entry, at = <List*>lists.lists.data + record.list_number, at + sizeof(Record)
        copy(run + entry.postings_size, at, record.posting_size)
        copy(run + entry.hits_size, at + record.posting_size, record.hits_size)
        entry.postings_size += record.posting_size
        entry.hits_size += record.hits_size
        at += record.posting_size + record.hits_size
