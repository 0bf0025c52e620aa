# Marks the words of a query in a block of text. Part of excerpts.pyx.
#
# A mark is a start, an end and a term of the query.

cdef list NO_MARKS = []


cdef class Marker:
    cdef readonly dict wanted
    cdef Analysed analysed
    cdef dict known
    cdef bint has_runs, marks_lone_stop_words

    def __init__(self, dict wanted not None, Analysed analysed not None, has_runs, lone_stop_words):
        self.wanted, self.analysed, self.known = wanted, analysed, {}
        self.has_runs, self.marks_lone_stop_words = has_runs, lone_stop_words

    cdef list marks_of(self, str word):
        cdef list terms = self.analysed.held_by_word(word)
        for term in terms:
            if term in self.wanted:
                is_plain = word.isascii() and word.isalpha()
                return self.in_plain_word(word, terms) if is_plain else self.in_word(word)
        return NO_MARKS

    cdef list in_plain_word(self, str word, list terms):
        """The terms of a word of letters alone are its own, and then those of its humps."""
        cdef Py_ssize_t start = 0
        cdef str hump
        if terms[0] in self.wanted:
            return [(0, len(word), self.wanted[terms[0]])]
        marks = []
        for hump, term in zip(humps(word), terms[1:]):
            if term in self.wanted:
                marks.append((start, start + len(hump), self.wanted[term]))
            start += len(hump)
        return marks

    cdef bint add_marks(self, list marks, str text, Span span) except -1:
        """Add those of one word, and return False if it has none."""
        cdef Py_ssize_t start, end
        word = text[span.start:span.end]
        cdef list found = self.known.get(word)
        if found is None:
            found = self.known[word] = self.marks_of(word)
        for start, end, term in found:
            marks.append((span.start + start, span.start + end, term))
        return len(found) > 0

    cpdef list all_marks(self, str text, offsets=None):
        cdef Span word = Span(0, 0)
        cdef Py_ssize_t offset
        if text is None or self.known is None:
            raise TypeError("there is no text, or no query")
        marks = []
        if offsets is None:
            while next_word(text, &word):
                self.add_marks(marks, text, word)
            return marks
        for offset in offsets:
            if offset >= word.end:
                word = word_around(text, min(offset, len(text)))
                if not self.add_marks(marks, text, word):  # an emoji has no position of its own
                    return self.all_marks(text)
        return marks

    cpdef list without_lone(self, str text, list marks):
        cdef Py_ssize_t at
        if self.has_runs and marks:
            marks = self.without_strays(text, marks)
        if self.marks_lone_stop_words:
            return marks
        return [
            marks[at]
            for at in range(len(marks))
            if not marks[at][2].stop or touch(marks, at - 1) or touch(marks, at)
        ]

    def highlights(self, str text not None):
        return self.without_lone(text, self.all_marks(text))


cdef bint touch(list marks, Py_ssize_t left) except -1:
    """Return True if a mark and the next have little more than a space between them."""
    return 0 <= left < len(marks) - 1 and marks[left + 1][0] - marks[left][1] <= 2


cdef list moved(list marks, Py_ssize_t by):
    cdef Py_ssize_t start, end
    return [(start + by, end + by, term) for start, end, term in marks] if by else marks


cdef set terms_of(list marks):
    return {mark[2] for mark in marks}


cdef Py_ssize_t first_of(list marks, term) except -2:
    for mark in marks:
        if mark[2] is term:
            return mark[0]
    return -1


cdef bint is_on_one_line(str text) except -1:
    cdef Letters letters = letters_of(text)
    cdef Py_ssize_t at
    cdef Py_UCS4 letter, before = " "
    for at in range(letters.length):
        letter = letter_in(letters, at)
        if not " " < letter < 0x7F and letter.isspace() and (letter != " " or before == " "):
            return False
        before = letter
    return before != " "


cdef tuple on_one_line(str text, list marks):
    """Return the text with its white space collapsed, and where the marks are then."""
    cdef Py_ssize_t at = 0, dropped = 0, start
    if is_on_one_line(text):
        return text, marks
    line, found = " ".join(text.split()), []
    for start, end, term in marks:
        while at < min(start, len(text)):
            dropped += letter_at(text, at).isspace() and letter_at(text, at - 1).isspace()
            at += 1
        found.append((start - dropped, end - dropped, term))
    return line, found


cdef Py_ssize_t best_start(list marks, Py_ssize_t width) except -1:
    """Return the start of the window whose terms weigh most, more so if they adjoin."""
    cdef Py_ssize_t first, at, opening, start, end, last_end, adjoining, best = 0
    cdef double held, most = 0
    for first in range(len(marks)):
        terms, held, adjoining, last_end, opening = [], 0, 0, -2, marks[first][0]
        for at in range(first, min(first + 20, len(marks))):
            start, end, term = marks[at]
            if end - opening > width:
                break
            adjoining, last_end = adjoining + (start - last_end <= 1), end
            if term not in terms:
                terms.append(term)
                held += term.weight
        held += min(adjoining, 3) / 20
        if held > most + 1e-9:
            best, most = opening, held
    return best
