cimport cython
from libc.stdint cimport int64_t, uint8_t, uint32_t

from searchkit.core.buffers cimport Buffer
from searchkit.core.words cimport Span


cdef struct Key:
    uint32_t start, size  # of its text
    # The last batch and the last document that had it, and its place in each: see lists.pxd.
    uint32_t batch, list_number, document, posting_number
    bint is_stop_term


cdef struct Slot:
    uint32_t digest, number  # 1 more than that of what it holds


@cython.final
cdef class Slots:
    cdef Buffer memory
    cdef uint32_t mask, used

    cdef int fill(self, Slot* slot, uint32_t digest, uint32_t number) except -1


@cython.final
cdef class Keys:
    cdef bytes prefix
    cdef Buffer text, keys
    cdef Slots slots

    cdef Slot* slot_of(self, const char* data, Py_ssize_t size, uint32_t digest) noexcept
    cdef int64_t number_of(self, str text) except -1
    cdef str text_of(self, uint32_t number)


# In memory a word is followed by its letters, its terms, where each begins, and its variants.
cdef struct Word:
    uint32_t length, term_count, variant_count
    uint32_t entries  # where their count and their numbers are, once they have been asked for
    uint32_t document  # the last whose vocabulary has them

# Among the variants, this bit marks a number that opens a run: the place of its compound.
cdef enum:
    OPENS_RUN = 1 << 30


# A word of a text, and where the table has it.
cdef struct Found:
    Span span
    uint32_t digest, place


@cython.final
cdef class WordTable:
    cdef Keys terms, vocabulary
    cdef object analyse, entries_of
    cdef Buffer memory, found_memory
    cdef Slots slots
    cdef Found* found  # the words of the last text

    cdef Py_ssize_t find_words(self, str text) except -1
    cdef int64_t find(self, str text, Found word) except -1
    cdef int64_t add(self, str text, bint is_remembered) except -1
    cdef int add_entries(self, int64_t word, str text) except -1
    cdef Py_ssize_t size(self) noexcept


cdef inline Key* key_at(Keys keys, uint32_t number) noexcept:
    return <Key*>keys.keys.data + number


cdef inline const uint8_t* start_of(Keys keys, Key* key) noexcept:
    return keys.text.data + key.start


cdef inline Word* word_at(WordTable table, int64_t place) noexcept:
    """The pointer is void once the table has taken another word."""
    return <Word*>(<uint32_t*>table.memory.data + place)


cdef inline uint32_t* terms_of(Word* word) noexcept:
    return <uint32_t*>(word + 1) + word.length


cdef inline uint32_t* starts_of(Word* word) noexcept:
    return terms_of(word) + word.term_count


cdef inline uint32_t* variants_of(Word* word) noexcept:
    return starts_of(word) + word.term_count
