"""Numbers terms, and remembers what each word gives, so that it is analysed only once."""

cimport cython
from cpython.unicode cimport PyUnicode_AsUTF8AndSize
from libc.stdint cimport uint64_t
from libc.string cimport memcmp, memset

from searchkit.core.buffers cimport extend, prefetch, put_bytes
from searchkit.core.letters cimport Letters, letter_in, letters_of
from searchkit.core.words cimport next_word

cdef enum:
    LONGEST_REMEMBERED = 256
    FIRST_SLOTS = 256

# It differs from process to process, so no page can be made of words that share a slot.
cdef uint64_t SEED = <uint64_t><Py_hash_t>hash("seed")


cdef inline uint64_t mixed(uint64_t digest, uint32_t letter) noexcept:
    return (digest ^ letter) * 0x9E3779B97F4A7C15ULL


cdef inline uint32_t digest_of(const char* data, Py_ssize_t size) noexcept:
    cdef uint64_t state = SEED
    cdef Py_ssize_t at
    for at in range(size):
        state = mixed(state, <uint8_t>data[at])
    return state >> 32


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

    cdef Slot* slot_of(self, const char* data, Py_ssize_t size, uint32_t digest) noexcept:
        """Return the slot that has a key, or else the empty one that is to take it."""
        cdef uint32_t place = digest
        cdef Slot* slot = slot_at(self.slots, place)
        while slot.number:
            if slot.digest == digest:
                key = key_at(self, slot.number - 1)
                if key.size == size and (not size or not memcmp(start_of(self, key), data, size)):
                    break
            place += 1
            slot = slot_at(self.slots, place)
        return slot

    cdef int64_t number_of(self, str text) except -1:
        cdef Py_ssize_t size
        cdef const char* data = PyUnicode_AsUTF8AndSize(text, &size)
        cdef uint32_t digest = digest_of(data, size)
        cdef Slot* slot = self.slot_of(data, size, digest)
        if slot.number:
            return slot.number - 1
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
cdef class WordSet:
    cdef list words
    cdef Keys keys

    def __cinit__(self, words):
        self.words, self.keys = list(dict.fromkeys(words)), Keys(b"")
        for word in self.words:
            self.keys.number_of(word)

    def found_in(self, str text not None):
        cdef Py_ssize_t size, start = 0, end
        cdef const char* data = PyUnicode_AsUTF8AndSize(text, &size)
        cdef set found = set()
        while start < size:
            end = start
            while end < size and <uint8_t>data[end] > 32:
                end += 1
            digest = digest_of(data + start, end - start)
            slot = self.keys.slot_of(data + start, end - start, digest)
            if slot.number:
                found.add(self.words[slot.number - 1])
            start = end + 1
        return found


@cython.final
cdef class WordTable:
    """The words of one language that have been met, each known by its place in the table."""

    def __cinit__(self, Keys terms not None, Keys vocabulary not None, analyse, entries_of):
        self.terms, self.vocabulary = terms, vocabulary
        self.analyse, self.entries_of = analyse, entries_of
        self.memory, self.found_memory, self.slots = Buffer(), Buffer(), Slots()

    cdef Py_ssize_t find_words(self, str text) except -1:
        """Fill `found`, and return how many words there are.

        Each pass asks for the memory that the next will read, so that the waits overlap.
        """
        cdef Letters letters = letters_of(text)
        cdef Span span = Span(0, 0)
        cdef Py_ssize_t at, count = 0
        cdef uint64_t state
        self.found_memory.size = 0
        while next_word(text, &span):
            state = SEED
            for at in range(span.start, span.end):
                state = mixed(state, letter_in(letters, at))
            (<Found*>extend(self.found_memory, sizeof(Found)))[0] = Found(span, state >> 32, 0)
            prefetch(slot_at(self.slots, state >> 32))
            count += 1
        self.found = <Found*>self.found_memory.data
        for at in range(count):
            if slot_at(self.slots, self.found[at].digest).number:
                prefetch(word_at(self, slot_at(self.slots, self.found[at].digest).number - 1))
        for at in range(count):
            self.found[at].place = self.find(text, self.found[at])
            if word_at(self, self.found[at].place).term_count:
                prefetch(key_at(self.terms, terms_of(word_at(self, self.found[at].place))[0]))
        return count

    cdef int64_t find(self, str text, Found word) except -1:
        cdef Span span = word.span
        if span.end - span.start > LONGEST_REMEMBERED:
            return self.add(text[span.start:span.end], False)
        cdef uint32_t place = word.digest
        cdef Slot* slot = slot_at(self.slots, place)
        while slot.number:
            if slot.digest == word.digest:
                if is_spelled(word_at(self, slot.number - 1), letters_of(text), span):
                    return slot.number - 1
            place += 1
            slot = slot_at(self.slots, place)
        cdef int64_t added = self.add(text[span.start:span.end], True)
        self.slots.fill(slot, word.digest, added)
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


cdef inline bint is_spelled(Word* word, Letters letters, Span span) noexcept:
    cdef uint32_t at, differing = 0
    if word.length != span.end - span.start:
        return False
    for at in range(word.length):
        differing |= (<uint32_t*>(word + 1))[at] ^ <uint32_t>letter_in(letters, span.start + at)
    return not differing


cdef inline int put(Buffer memory, uint32_t number) except -1:
    (<uint32_t*>extend(memory, 4))[0] = number
    return 0
