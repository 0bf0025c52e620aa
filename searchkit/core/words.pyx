"""Splits text into words, a word into compounds, and those into parts and humps.

A word stands between spaces or brackets: `os.path_name`. Its compounds are `os` and `path_name`,
and the parts of the second are `path` and `name`.
"""

cimport cython

from searchkit.core.letters cimport (
    Letters,
    clings,
    is_alnum,
    is_ascii_letter,
    is_emoji,
    is_unspaced,
    letter_at,
    letter_in,
    letters_of,
)

cdef Py_ssize_t LONGEST_WITH_HUMPS = 64  # a longer part is no name
cdef tuple APOSTROPHES = ("'", "\u2019")
cdef tuple JOINTS = ("-", "_", "__", "\u2010", "\u2011") + APOSTROPHES


cdef inline bint divides(Py_UCS4 letter) noexcept:
    if is_ascii_letter(letter):
        return False
    if letter > 127:
        return letter.isspace()
    return letter <= 32 or letter in '(),;=[]{}<>"/'


cdef inline bint is_punctuation(Py_UCS4 letter) noexcept:
    """No term depends on these at either end of a word."""
    return letter in ".:!?'*“”‘’«»…·–—→¶"


cdef inline bint is_between_words(Py_UCS4 letter) noexcept:
    return letter == " " or not is_ascii_letter(letter) and (
        divides(letter) or is_punctuation(letter)
    )


cdef bint next_word(str text, Span* word) except -1:
    """Move on to the next word, or return False. Begin with a span that ends at 0."""
    cdef Letters letters = letters_of(text)
    cdef Py_ssize_t at = word.end
    while at < letters.length and is_between_words(letter_in(letters, at)):
        at += 1
    word.start = at
    while not divides(letter_in(letters, at)):
        at += 1
    while at > word.start and is_punctuation(letter_in(letters, at - 1)):
        at -= 1
    word.end = at
    return at > word.start


cdef Span word_around(str text, Py_ssize_t at) except *:
    cdef Span word
    while not divides(letter_at(text, at - 1)):
        at -= 1
    word.end = max(at, 0)
    next_word(text, &word)
    return word


def split(str text not None):
    cdef Span word = Span(0, 0)
    words = []
    while next_word(text, &word):
        words.append(text[word.start:word.end])
    return words


@cython.final
cdef class Analysed:
    def __cinit__(self, analyse, Py_ssize_t most, Py_ssize_t longest):
        self.analyse, self.most, self.longest, self.known = analyse, most, longest, {}

    cdef tuple word(self, str word):
        """Return a word's terms, and those together with its variants'."""
        cdef tuple found = self.known.get(word)
        if found is None:
            terms, _, variants = self.analyse(word)
            others = [term for _, run in variants for term in run]
            found = terms, terms + others if others else terms
            if len(self.known) >= self.most:
                self.known.clear()
            if len(word) <= self.longest:
                self.known[word] = found
        return found

    cdef list held_by_word(self, str word):
        return self.word(word)[1]

    def terms_in(self, str text not None):
        return [term for word in split(text) for term in self.word(word)[0]]

    def held_by(self, str text not None):
        return [term for word in split(text) for term in self.held_by_word(word)]


@cython.final
@cython.no_gc
cdef class Part:
    cdef readonly str text
    cdef readonly Py_ssize_t start, end
    cdef readonly bint unspaced


cdef Part part_of(str word, Py_ssize_t start, Py_ssize_t end):
    cdef Part part = Part.__new__(Part)
    part.text, part.start, part.end = word[start:end], start, end
    part.unspaced = is_unspaced(word[start])
    return part


cdef bint is_decimal_point(str word, Py_ssize_t at):
    return (
        letter_at(word, at) == "."
        and letter_at(word, at - 1).isdecimal()
        and letter_at(word, at + 1).isdecimal()
    )


cdef Py_ssize_t end_of_part(str word, Py_ssize_t start):
    cdef Py_ssize_t at = start + 1
    cdef Py_UCS4 letter = letter_at(word, at)
    if is_unspaced(word[start]):
        while is_unspaced(letter_at(word, at)):
            at += 1
        return at
    while (
        (is_alnum(letter) and not is_unspaced(letter))
        or clings(letter)
        or is_decimal_point(word, at)
    ):
        at += 1
        letter = letter_at(word, at)
    if letter == "+" and letter_at(word, at + 1) == "+":  # C++
        return at if is_ascii_letter(letter_at(word, at + 2)) else at + 2
    if letter == "#" and is_ascii_letter(word[at - 1]):  # C#
        letter = letter_at(word, at - 2)
        if not (is_alnum(letter) or letter == "_" or is_ascii_letter(letter_at(word, at + 1))):
            return at + 1
    return at


def compounds(str word not None):
    cdef Part part, before = None
    cdef Py_ssize_t at = 0
    cdef list groups = []
    while at < len(word):
        if not (is_alnum(word[at]) or is_unspaced(word[at])):
            at += 1
            continue
        part = part_of(word, at, end_of_part(word, at))
        at = part.end
        joint = "" if before is None else word[before.end:min(part.start, before.end + 3)]
        if joint in APOSTROPHES and part.text in ("s", "S"):
            continue  # a possessive is a word ending
        if joint in JOINTS and not (part.unspaced or before.unspaced):
            groups[-1].append(part)
        else:
            groups.append([part])
        before = part
    return groups


def emoji_in(str word not None):
    cdef Py_ssize_t at
    return [[part_of(word, at, at + 1)] for at in range(len(word)) if is_emoji(word[at])]


cdef Py_ssize_t end_of_hump(str text, Py_ssize_t start):
    """Return where the hump ends that begins here, in ASCII. A sign begins none."""
    cdef Py_ssize_t at = start
    if letter_at(text, at).isdecimal():
        while letter_at(text, at).isdecimal() or is_decimal_point(text, at):
            at += 1
        return at
    while letter_at(text, at).isupper():
        at += 1
    if at - start > 1 and letter_at(text, at).islower():
        is_plural = letter_at(text, at) == "s" and not letter_at(text, at + 1).islower()
        return at + 1 if is_plural else at - 1  # URLs, but URL and Reader
    while letter_at(text, at).islower():
        at += 1
    return at


cdef Py_ssize_t end_of_run(str text, Py_ssize_t start):
    """Return where a number ends, or the text before one."""
    cdef Py_ssize_t at = start + 1
    if "0" <= letter_at(text, start) <= "9":
        while letter_at(text, at) in "0123456789.":
            at += 1
    else:
        while at < len(text) and not "0" <= letter_at(text, at) <= "9":
            at += 1
    return at


def humps(str text not None):
    cdef Py_ssize_t start = 0, end
    cdef bint is_ascii = text.isascii()
    cdef list found = []
    while start < len(text) <= LONGEST_WITH_HUMPS:
        end = end_of_hump(text, start) if is_ascii else end_of_run(text, start)
        if end > start:
            found.append(text[start:end])
        start = max(end, start + 1)
    return found if len(found) > 1 else []
