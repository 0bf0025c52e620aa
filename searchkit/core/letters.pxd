from cpython.unicode cimport PyUnicode_DATA, PyUnicode_KIND, PyUnicode_READ


cdef bint is_unspaced(Py_UCS4 letter) noexcept
cdef bint clings(Py_UCS4 letter) noexcept
cdef bint is_emoji(Py_UCS4 letter) noexcept
cpdef str lower(str text)
cpdef str fold(str text)


cdef inline bint is_ascii_letter(Py_UCS4 letter) noexcept:
    return <unsigned int>((<unsigned int>letter | 32) - 97) < 26


cdef inline bint is_alnum(Py_UCS4 letter) noexcept:
    if letter < 128:
        return is_ascii_letter(letter) | (<unsigned int>(<unsigned int>letter - 48) < 10)
    return letter.isalnum()


# A text's memory, which a loop reads without looking at the object again.
cdef struct Letters:
    const void* data
    Py_ssize_t length
    int kind


cdef inline Letters letters_of(str text) except *:
    cdef Py_ssize_t length = len(text)
    return Letters(PyUnicode_DATA(text), length, PyUnicode_KIND(text))


cdef inline Py_UCS4 letter_in(Letters text, Py_ssize_t at) noexcept:
    """Return a space for a place outside the text."""
    if <size_t>at < <size_t>text.length:
        return PyUnicode_READ(text.kind, <void*>text.data, at)
    return " "


cdef inline Py_UCS4 letter_at(str text, Py_ssize_t at):
    return letter_in(letters_of(text), at)
