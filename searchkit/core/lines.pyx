"""Cleans text of control characters, of needless white space, or of all but its letters."""

from cpython.unicode cimport PyUnicode_4BYTE_KIND, PyUnicode_FromKindAndData

from searchkit.core.buffers cimport Buffer, extend
from searchkit.core.letters cimport Letters, is_alnum, letter_in, letters_of


cdef inline bint is_control(Py_UCS4 letter) noexcept:
    if letter < 0x7F:
        return letter < 32 and letter not in "\t\n"
    return letter <= 0x9F or 0xD800 <= letter <= 0xDFFF or letter in "\xad\ufeff\ufffe\uffff"


cdef bint is_blank(str text) noexcept:
    cdef Py_UCS4 letter
    for letter in text:
        if not letter.isspace():
            return False
    return True


cpdef str without_controls(str text):
    cdef Py_UCS4 letter
    for letter in text:
        if is_control(letter):
            return "".join([letter for letter in text if not is_control(letter)])
    return text


cpdef str one_line(str text):
    cdef Letters letters = letters_of(text)
    cdef Py_ssize_t at
    cdef Py_UCS4 letter, before = " "
    for at in range(letters.length):
        letter = letter_in(letters, at)
        # One test for the usual letters and single spaces, since a branch on each space is slow.
        if (letter < " ") | (letter >= 0x7F) | ((letter == " ") & (before == " ")):
            if letter.isspace() or is_control(letter):
                return collapsed(letters)
        before = letter
    return text[:-1] if before == " " else text


cdef str collapsed(Letters letters):
    cdef Buffer memory = Buffer.__new__(Buffer)
    cdef Py_UCS4* line = <Py_UCS4*>extend(memory, letters.length * sizeof(Py_UCS4))
    cdef Py_ssize_t at, length = 0
    cdef Py_UCS4 letter
    cdef bint is_space, follows_space = True
    for at in range(letters.length):
        letter = letter_in(letters, at)
        if not " " <= letter < 0x7F:
            if letter.isspace():
                letter = " "
            elif is_control(letter):
                continue
        # A needless space is written over, which takes no branch.
        is_space = letter == " "
        line[length] = letter
        length += not (is_space & follows_space)
        follows_space = is_space
    if length and follows_space:
        length -= 1
    return PyUnicode_FromKindAndData(PyUnicode_4BYTE_KIND, line, length)


def bare_letters(str text not None):
    cdef str lowered = text.lower()
    cdef Letters letters = letters_of(lowered)
    cdef Buffer memory = Buffer.__new__(Buffer)
    cdef Py_UCS4* kept = <Py_UCS4*>extend(memory, letters.length * sizeof(Py_UCS4))
    cdef Py_ssize_t at, length = 0
    for at in range(letters.length):
        kept[length] = letter_in(letters, at)
        length += is_alnum(kept[length])
    return PyUnicode_FromKindAndData(PyUnicode_4BYTE_KIND, kept, length)
