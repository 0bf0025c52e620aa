"""Marks the words of a query in a block of text, and finds where its excerpt should start."""

from searchkit.core.letters cimport letter_at
from searchkit.core.words cimport Span, next_word, word_around


cdef list marks_of_word(str text, Span word, in_word):
    return [
        (word.start + start, word.start + end, term)
        for start, end, term in in_word(text[word.start:word.end])
    ]


def marks_in(str text not None, in_word):
    cdef Span word = Span(0, 0)
    marks = []
    while next_word(text, &word):
        marks += marks_of_word(text, word, in_word)
    return marks


def marks_at(str text not None, offsets, in_word):
    cdef Span word = Span(0, 0)
    cdef Py_ssize_t offset
    marks = []
    for offset in offsets:
        if offset >= word.end:
            word = word_around(text, min(offset, len(text)))
            of_word = marks_of_word(text, word, in_word)
            if not of_word:  # an emoji has no position of its own
                return marks_in(text, in_word)
            marks += of_word
    return marks


def on_one_line(str text not None, list marks not None):
    cdef Py_ssize_t at = 0, dropped = 0, start
    line, moved = " ".join(text.split()), []
    if len(line) == len(text):
        return line, marks
    for start, end, term in marks:
        while at < min(start, len(text)):
            dropped += letter_at(text, at).isspace() and letter_at(text, at - 1).isspace()
            at += 1
        moved.append((start - dropped, end - dropped, term))
    return line, moved


def best_start(list marks not None, Py_ssize_t width):
    cdef Py_ssize_t first, at, start, end, last_end, adjoining, best = 0
    cdef double held, most = 0
    for first in range(len(marks)):
        terms, held, adjoining, last_end = [], 0, 0, -2
        for at in range(first, min(first + 20, len(marks))):
            start, end, term = marks[at]
            if end - marks[first][0] > width:
                break
            adjoining, last_end = adjoining + (start - last_end <= 1), end
            if term not in terms:
                terms.append(term)
                held += term.weight
        held += min(adjoining, 3) / 20
        if held > most + 1e-9:
            best, most = marks[first][0], held
    return best


def stands_in(str word not None, str text not None, bint may_go_on=False):
    cdef Py_ssize_t at = text.find(word) if word else -1
    while at >= 0:
        goes_on = letter_at(text, at + len(word)).isalnum()
        if not letter_at(text, at - 1).isalnum() and (may_go_on or not goes_on):
            return True
        at = text.find(word, at + len(word))
    return False
