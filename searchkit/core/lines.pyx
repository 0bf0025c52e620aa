"""Cleans text of control characters, and of needless white space."""

cimport cython
from cpython.unicode cimport PyUnicode_4BYTE_KIND, PyUnicode_FromKindAndData

from searchkit.core.buffers cimport Buffer, extend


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


@cython.boundscheck(False)
cpdef str one_line(str text):
    cdef Py_UCS4 letter, before = " "
    for letter in text:
        # One test for the usual letters and single spaces, since a branch on each space is slow.
        if (letter < " ") | (letter >= 0x7F) | ((letter == " ") & (before == " ")):
            if letter.isspace() or is_control(letter):
                return collapsed(text)
        before = letter
    return text[:-1] if before == " " else text


cdef str collapsed(str text):
    cdef Buffer memory = Buffer()
    cdef Py_UCS4* line = <Py_UCS4*>extend(memory, len(text) * sizeof(Py_UCS4))
    cdef Py_ssize_t length = 0
    cdef Py_UCS4 letter
    cdef bint owes_space = False
    for letter in text:
        if letter.isspace():
            owes_space = length > 0
        elif not is_control(letter):
            if owes_space:
                line[length], length, owes_space = " ", length + 1, False
            line[length], length = letter, length + 1
    return PyUnicode_FromKindAndData(PyUnicode_4BYTE_KIND, line, length)
