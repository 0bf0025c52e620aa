"""Finds and weighs the terms of each document in a batch, by a table of weights."""

cimport cython
from libc.math cimport log, pow
from libc.stdint cimport int64_t, uint32_t

from searchkit.core.buffers cimport Buffer, contents, extend, prefetch, put_number, sortable
from searchkit.core.layout cimport MOST_FIELDS, NEW_LANE, VARIANT_ROOM
from searchkit.core.lists cimport (
    Lists,
    Posting,
    add_hit,
    count_postings,
    held_posting,
    posting_at,
    posting_of,
)
from searchkit.core.outline cimport is_heading
from searchkit.core.terms cimport (
    OPENS_RUN,
    Keys,
    Word,
    WordTable,
    key_at,
    starts_of,
    terms_of,
    variants_of,
    word_at,
)
from searchkit.core.words cimport Span

from searchkit.core import blocks as names

cdef Py_UCS4 LINK = names.LINK, TERM = names.TERM

cdef enum:
    KINDS = 128
    MOST_BYTES = 24 << 20  # of word tables, after which they start anew
    MOST_LABELS = 20_000  # whose names are remembered

include "inverting.pxi"
include "weighing.pxi"


@cython.final
cdef class Inverter:
    cdef object weights, language_of, prefix_of
    cdef Lists lists
    cdef Keys vocabulary
    cdef dict by_language, by_field

    def __cinit__(self, weights, language_of, prefix_of):
        self.weights, self.language_of, self.prefix_of = weights, language_of, prefix_of
        self.lists, self.by_field = Lists(), {}
        self.forget_words()

    cdef int forget_words(self) except -1:
        self.by_language, self.vocabulary = {}, Keys(self.prefix_of(self.weights.vocabulary))
        return 0

    def add(self, entry, lengths):
        cdef Weigher weigher = self.by_language.get(entry.header.stemmer)
        if weigher is None:
            language = self.language_of(entry.header.stemmer)
            weigher = Weigher(self.lists, self.vocabulary, language, self.weights)
            self.by_language[entry.header.stemmer] = weigher
        self.lists.begin(entry.header.id)
        starts, offsets = weigher.add_text(entry, lengths)
        referrers = weigher.weigh(entry)
        self.add_keywords(entry.keywords, entry.numbers)
        self.lists.end()
        return starts, offsets, referrers

    cdef Keys keys_of(self, str field):
        keys = self.by_field.get(field)
        if keys is None:
            keys = self.by_field[field] = Keys(self.prefix_of(field))
        return keys

    cdef int add_keywords(self, dict keywords, list numbers) except -1:
        cdef Keys keys
        for field, values in keywords.items():
            keys = self.keys_of(field)
            for value in values:
                self.lists.add_keyword(keys, keys.number_of(value))
        for field, number in numbers:
            keys = self.keys_of(field)
            self.lists.add_keyword(keys, keys.number_of(sortable(number)))
        return 0

    def finish(self):
        run, self.by_field = self.lists.finish(), {}
        sizes = [(<Weigher>weigher).table.size() for weigher in self.by_language.values()]
        if sum(sizes) > MOST_BYTES:
            self.forget_words()
        return run
