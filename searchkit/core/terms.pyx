"""Remembers what each word gives, so that the analyser runs once for each distinct word."""

cimport cython

from searchkit.core.words cimport Span, next_word

cdef Py_ssize_t LONGEST_REMEMBERED = 256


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
        self.analyse, self.words, self.terms = analyse, {}, {}

    def __len__(self):
        return len(self.words) + len(self.terms)

    def clear(self):
        self.words, self.terms = {}, {}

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

    cdef list words_in(self, str text):
        cdef Span span = Span(0, 0)
        words = []
        while next_word(text, &span):
            words.append(self.word(text[span.start:span.end]))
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
