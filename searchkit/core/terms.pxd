cimport cython
from libc.stdint cimport int64_t, uint8_t, uint32_t

from searchkit.core.buffers cimport Buffer
from searchkit.core.layout cimport MOST_FIELDS
from searchkit.core.words cimport Span


@cython.final
@cython.no_gc
cdef class Term:
    cdef str text
    cdef bint is_of_a_word
    # Its list so far, while a batch is inverted:
    cdef Buffer postings, hits
    cdef uint32_t count, last_document
    # What the present document has of it:
    cdef int64_t serial  # of the last document that had it
    cdef uint32_t fields
    cdef uint8_t[MOST_FIELDS] impacts
    cdef uint8_t lane
    cdef int64_t coordinate
    cdef Py_ssize_t hits_start
    cdef double amount, doubt
    cdef int64_t tally  # the last that counted it


@cython.final
@cython.no_gc
cdef class Word:
    cdef str text
    cdef tuple terms, starts
    # Runs of terms. Before each stands the place in `terms` of the compound that it belongs to.
    cdef tuple variants
    cdef tuple entries  # in the vocabulary, once an inverter has asked
    cdef int64_t serial


@cython.final
cdef class WordTable:
    cdef object analyse
    cdef dict words, terms
    cdef list recent  # words, by a hash that needs no string to be made

    cdef Term term(self, str text)
    cdef Word word(self, str text)
    cdef Word word_at(self, str text, Span span)
    cdef list words_in(self, str text)
