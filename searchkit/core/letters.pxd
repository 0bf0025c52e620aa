from cpython.unicode cimport PyUnicode_DATA, PyUnicode_KIND, PyUnicode_READ


cdef bint is_unspaced(Py_UCS4 letter) noexcept
cdef bint clings(Py_UCS4 letter) noexcept
cdef bint is_emoji(Py_UCS4 letter) noexcept
cpdef str lower(str text)
cpdef str fold(str text)


cdef inline bint is_ascii_letter(Py_UCS4 letter) noexcept:
    return "a" <= letter <= "z" or "A" <= letter <= "Z"


cdef inline bint is_alnum(Py_UCS4 letter) noexcept:
    if letter < 128:
        return is_ascii_letter(letter) or "0" <= letter <= "9"
    return letter.isalnum()


cdef inline Py_UCS4 letter_at(str text, Py_ssize_t at):
    """Return a space for a place outside the text."""
    if 0 <= at < len(text):
        return PyUnicode_READ(PyUnicode_KIND(text), PyUnicode_DATA(text), at)
    return " "
