"""Remembers what each word gives, so that the analyser runs once for each distinct word."""

cimport cython

from searchkit.core.letters cimport letter_at
from searchkit.core.words cimport next_word

cdef enum:
    LONGEST_REMEMBERED = 256
    RECENT = 8192


@cython.final
@cython.no_gc
cdef class Term:
    """A term, with room for the inverter to gather its list."""


@cython.final
@cython.no_gc
cdef class Word:
    """A word's terms, where each begins in it, and its variants."""


@cython.final
cdef class WordTable:
    def __cinit__(self, analyse):
        self.analyse = analyse
        self.clear()

    def __len__(self):
        return len(self.words) + len(self.terms)

    def clear(self):
        self.words, self.terms, self.recent = {}, {}, [None] * RECENT

    cdef Term term(self, str text):
        cdef Term term = self.terms.get(text)
        if term is None:
            term = self.terms[text] = Term.__new__(Term)
            term.text = text
        return term

    cdef Word word(self, str text):
        cdef Word word = self.words.get(text)
        if word is not None:
            return word
        terms, starts, runs = self.analyse(text)
        word = Word.__new__(Word)
        word.text, word.starts = text, tuple(starts)
        word.terms = tuple([self.term(each) for each in terms])
        variants = []
        for place, run in runs:
            variants.append(int(place))
            variants += [self.term(each) for each in run]
        word.variants = tuple(variants)
        if len(text) <= LONGEST_REMEMBERED:
            self.words[text] = word
            for each in word.terms + word.variants:
                if type(each) is Term:
                    (<Term>each).is_of_a_word = True
        return word

    cdef Word word_at(self, str text, Span span):
        cdef Py_ssize_t at, length = span.end - span.start
        cdef uint32_t slot = 0
        for at in range(span.start, span.end):
            slot = slot * 31 + <uint32_t>letter_at(text, at)
        cdef Word word = <Word>self.recent[slot % RECENT]
        if word is not None and len(word.text) == length:
            at = 0
            while at < length and letter_at(word.text, at) == letter_at(text, span.start + at):
                at += 1
            if at == length:
                return word
        word = self.word(text[span.start:span.end])
        if length <= LONGEST_REMEMBERED:
            self.recent[slot % RECENT] = word
        return word

    cdef list words_in(self, str text):
        cdef Span span = Span(0, 0)
        words = []
        while next_word(text, &span):
            words.append(self.word_at(text, span))
        return words

    def terms_in(self, str text not None):
        cdef Word word
        return [(<Term>term).text for word in self.words_in(text) for term in word.terms]

    def held_by(self, str text not None):
        cdef Word word
        return [
            (<Term>term).text
            for word in self.words_in(text)
            for term in word.terms + word.variants
            if type(term) is Term
        ]
