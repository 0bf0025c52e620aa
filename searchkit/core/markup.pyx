"""Writes HTML: escapes text, marks words in it, and fills templates."""

from searchkit.core.letters cimport Letters, letter_in, letters_of


class Html(str):
    """Text that the program has already made safe."""

    __slots__ = ()


cdef object HTML = Html, MISSING = object()


cpdef str escape(text):
    cdef str plain = text if type(text) is str else str(text)
    cdef Letters letters = letters_of(plain)
    cdef Py_ssize_t at
    for at in range(letters.length):
        if letter_in(letters, at) in "&<>\"'":
            plain = plain.replace("&", "&amp;").replace("<", "&lt;").replace(">", "&gt;")
            return plain.replace('"', "&quot;").replace("'", "&#39;")
    return plain


def highlighted(str text not None, highlights):
    cdef Py_ssize_t at = 0, start, end
    pieces = []
    for highlight in highlights:
        start, end = highlight[0], highlight[1]
        pieces.append(escape(text[at:start]))
        pieces.append(f'<mark class="sk-w{highlight[2]}">' if len(highlight) > 2 else "<mark>")
        pieces.append(escape(text[start:end]))
        pieces.append("</mark>")
        at = end
    pieces.append(escape(text[at:]))
    return HTML("".join(pieces))


cdef class Filler:
    cdef public dict texts
    cdef object compiled, formatted

    def __init__(self, dict texts not None, compiled, formatted):
        self.texts, self.compiled, self.formatted = texts, compiled, formatted

    cpdef render(self, name, dict values, dict shared=None):
        cdef str used, suffix
        first, places = self.compiled(self.texts.get(name, ""))
        pieces = [first]
        for used, suffix, wanted, following in places:
            value = values.get(used, MISSING)
            if value is MISSING and shared is not None:
                value = shared.get(used, MISSING)
            if value is MISSING and used[0] == "T":
                value = self.render(used[1:], values, shared)
            elif value is MISSING or value is None:
                value = "$" if used == "$" else ""
            if suffix:
                value = self.formatted(used, str(value), suffix, wanted)
            elif type(value) is not HTML:
                value = escape(value)
            pieces.append(value)
            pieces.append(following)
        return HTML("".join(pieces))
