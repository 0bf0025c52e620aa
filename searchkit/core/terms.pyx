"""Numbers terms, and remembers what each word gives, so that it is analysed only once."""

cimport cython
from cpython.unicode cimport (
    PyUnicode_AsUTF8AndSize,
    PyUnicode_DATA,
    PyUnicode_KIND,
    PyUnicode_READ,
)
from libc.stdint cimport uint64_t
from libc.string cimport memcmp, memset

from searchkit.core.buffers cimport extend, put_bytes

cdef enum:
    LONGEST_REMEMBERED = 256
    FIRST_SLOTS = 256

# It differs from process to process, so no page can be made of words that share a slot.
cdef uint64_t SEED = <uint64_t><Py_hash_t>hash("seed")


cdef inline uint64_t mixed(uint64_t digest, uint32_t letter) noexcept:
    return (digest ^ letter) * 0x9E3779B97F4A7C15ULL


@cython.final
cdef class Slots:
    """A hash table's slots. What is not in its own slot is in one of the next."""

    def __cinit__(self):
        self.memory, self.mask = empty_slots(FIRST_SLOTS), FIRST_SLOTS - 1

    cdef int fill(self, Slot* slot, uint32_t digest, uint32_t number) except -1:
        cdef uint32_t at, place
        slot[0], self.used = Slot(digest, number + 1), self.used + 1
        if 2 * self.used <= self.mask:
            return 0
        cdef Buffer before = self.memory
        cdef Slot* old = <Slot*>before.data
        self.memory = empty_slots(2 * (<Py_ssize_t>self.mask + 1))
        self.mask = 2 * self.mask + 1
        for at in range(self.mask // 2 + 1):
            place = old[at].digest
            while old[at].number and slot_at(self, place).number:
                place += 1
            if old[at].number:
                slot_at(self, place)[0] = old[at]
        return 0


cdef Buffer empty_slots(Py_ssize_t count):
    cdef Buffer memory = Buffer.__new__(Buffer)
    memset(extend(memory, count * sizeof(Slot)), 0, count * sizeof(Slot))
    return memory


cdef inline Slot* slot_at(Slots slots, uint32_t place) noexcept:
    return <Slot*>slots.memory.data + (place & slots.mask)


@cython.final
cdef class Keys:
    """The keys of lists that start with one prefix, each with a number."""

    def __cinit__(self, bytes prefix not None):
        self.prefix, self.text, self.keys, self.slots = prefix, Buffer(), Buffer(), Slots()

    cdef int64_t number_of(self, str text) except -1:
        cdef Py_ssize_t size, at
        cdef const char* data = PyUnicode_AsUTF8AndSize(text, &size)
        cdef uint64_t state = SEED
        for at in range(size):
            state = mixed(state, <uint8_t>data[at])
        cdef uint32_t digest = state >> 32, place = digest
        cdef Slot* slot = slot_at(self.slots, place)
        cdef Key* key
        while slot.number:
            if slot.digest == digest:
                key = key_at(self, slot.number - 1)
                if key.size == size and (not size or not memcmp(start_of(self, key), data, size)):
                    return slot.number - 1
            place += 1
            slot = slot_at(self.slots, place)
        if self.text.size + size >= OPENS_RUN:
            raise MemoryError()
        key = <Key*>extend(self.keys, sizeof(Key))
        key[0] = Key(self.text.size, size, 0, 0, 0, 0, False)
        put_bytes(self.text, data, size)
        self.slots.fill(slot, digest, self.slots.used)
        return self.slots.used - 1

    cdef str text_of(self, uint32_t number):
        cdef Key* key = key_at(self, number)
        return start_of(self, key)[:key.size].decode() if key.size else ""


@cython.final
cdef class WordTable:
    """The words of one language that have been met, each known by its place in the table."""

    def __cinit__(self, Keys terms not None, Keys vocabulary not None, analyse, entries_of):
        self.terms, self.vocabulary = terms, vocabulary
        self.analyse, self.entries_of = analyse, entries_of
        self.memory, self.slots = Buffer(), Slots()

    cdef int64_t find(self, str text, Span span) except -1:
        cdef Py_ssize_t at, length = span.end - span.start
        if length > LONGEST_REMEMBERED:
            return self.add(text[span.start:span.end], False)
        cdef uint32_t[LONGEST_REMEMBERED] letters
        cdef int kind = PyUnicode_KIND(text)
        cdef void* data = PyUnicode_DATA(text)
        cdef uint64_t state = SEED
        for at in range(length):
            letters[at] = PyUnicode_READ(kind, data, span.start + at)
            state = mixed(state, letters[at])
        cdef uint32_t digest = state >> 32, place = digest
        cdef Slot* slot = slot_at(self.slots, place)
        cdef Word* word
        while slot.number:
            if slot.digest == digest:
                word = word_at(self, slot.number - 1)
                if word.length == length and not memcmp(word + 1, letters, 4 * length):
                    return slot.number - 1
            place += 1
            slot = slot_at(self.slots, place)
        cdef int64_t added = self.add(text[span.start:span.end], True)
        self.slots.fill(slot, digest, added)
        return added

    cdef int64_t add(self, str text, bint is_remembered) except -1:
        cdef int64_t place = self.memory.size >> 2
        cdef Py_UCS4 letter
        cdef list terms, starts, runs, run
        cdef uint32_t variant_count = 0
        terms, starts, runs = self.analyse(text)
        if place >= OPENS_RUN or len(starts) < len(terms):
            raise ValueError("the table is full, or a term has no start")
        extend(self.memory, sizeof(Word))
        if is_remembered:
            for letter in text:
                put(self.memory, letter)
        for term in terms:
            put(self.memory, self.terms.number_of(term))
        for at in range(len(terms)):
            put(self.memory, starts[at])
        for compound, run in runs:
            put(self.memory, OPENS_RUN | <uint32_t>compound)
            for term in run:
                put(self.memory, self.terms.number_of(term))
            variant_count += 1 + len(run)
        length = len(text) if is_remembered else 0
        word_at(self, place)[0] = Word(length, len(terms), variant_count, 0, 0)
        return place

    cdef int add_entries(self, int64_t word, str text) except -1:
        cdef list entries = self.entries_of(text)
        word_at(self, word).entries = self.memory.size >> 2
        put(self.memory, len(entries))
        for entry in entries:
            put(self.memory, self.vocabulary.number_of(entry))
        return 0

    cdef Py_ssize_t size(self) noexcept:
        """Return roughly how many bytes it takes."""
        return self.memory.size + self.terms.keys.size + self.terms.text.size


cdef inline int put(Buffer memory, uint32_t number) except -1:
    (<uint32_t*>extend(memory, 4))[0] = number
    return 0
