"""Tells the classes of letters that Unicode's own properties do not, and folds text to compare."""

# Each table holds the first and the last letter of its ranges, in order.
# Scripts written without spaces, and Korean, whose particles cling to the word.
cdef str UNSPACED = (
    "\u0e01\u0e3a\u0e40\u0e4e\u0e81\u0ecd\u1000\u103f\u1100\u11ff\u1780\u17d3\u3005\u3007"
    "\u3041\u309a\u309d\u309f\u30a1\u30fa\u30fc\u30ff\u3131\u318e\u3400\u9fff\uac00\ud7a3"
    "\uf900\ufaff\uff66\uff9f\U00020000\U0003134f"
)
# Combining marks and invisible joiners, at which Hindi, Arabic and Hebrew words must not be cut.
cdef str CLINGING = (
    "\u00ad\u00ad\u0300\u036f\u0483\u0489\u0591\u05bd\u05bf\u05bf\u05c1\u05c2\u05c4\u05c5"
    "\u05c7\u05c7\u0610\u061a\u064b\u065f\u0670\u0670\u06d6\u06dc\u06df\u06e8\u06ea\u06ed"
    "\u0900\u0963\u0981\u0df3\u0f71\u0fbc\u1ab0\u1aff\u1dc0\u1dff\u200c\u200d\u2060\u2060"
    "\ufeff\ufeff"
)
cdef str EMOJI = "\u2600\u27bf\u2b50\u2b50\U0001f300\U0001f3fa\U0001f400\U0001faff"
# Marks that writers leave out at will. Those that make another letter stay, as in が and ि.
cdef str OPTIONAL = (
    "\u0300\u036f\u0591\u05c7\u0610\u061a\u0640\u0640\u064b\u065f\u0670\u0670\u06d6\u06ed"
    "\u093c\u093c"
)
cdef tuple OWN_LETTERS = ("и\u0306", "у\u0306", "і\u0308")  # й, ў and ї

cdef dict PLAIN = str.maketrans(
    dict(zip("ıłøđðħŧςىیک", "iloddhtσييك"))
    | {"æ": "ae", "œ": "oe", "þ": "th"}
    | {chr(zero + digit): str(digit) for zero in (0x660, 0x6F0, 0x966) for digit in range(10)}
)
cdef dict VISIBLE = str.maketrans("\u2019\u02bc", "''", "\u00ad\u200c\u200d\u2060\ufeff")


cdef bint is_in(Py_UCS4 letter, str ranges) noexcept:
    cdef Py_ssize_t at
    for at in range(0, len(ranges), 2):
        if letter <= <Py_UCS4>ranges[at + 1]:
            return letter >= <Py_UCS4>ranges[at]
    return False


cdef bint is_unspaced(Py_UCS4 letter) noexcept:
    return letter > 127 and is_in(letter, UNSPACED)


cdef bint clings(Py_UCS4 letter) noexcept:
    return letter > 127 and is_in(letter, CLINGING)


cdef bint is_emoji(Py_UCS4 letter) noexcept:
    return letter > 127 and is_in(letter, EMOJI)


cdef object unicodedata = None


cdef str normalised(str form, str text):
    global unicodedata
    if unicodedata is None:  # a search in ASCII is spared the import
        import unicodedata
    return unicodedata.normalize(form, text)


cpdef str lower(str text):
    if text.isascii():
        return text.lower()
    return normalised("NFKC", text.translate(VISIBLE)).casefold().replace("i\u0307", "i")


cpdef str fold(str text):
    cdef Py_ssize_t at
    if text.isascii():
        return text.lower()
    apart = normalised("NFD", lower(text))
    kept = [
        apart[at]
        for at in range(len(apart))
        if not is_in(apart[at], OPTIONAL) or apart[max(at - 1, 0):at + 1] in OWN_LETTERS
    ]
    return normalised("NFC", "".join(kept)).translate(PLAIN)


def with_counted_digits(str text not None):
    cdef list parts = []
    cdef Py_ssize_t at = 0, done = 0, first, size = len(text)
    cdef bint is_fraction
    while at < size:
        first = at
        while at < size and "0" <= text[at] <= "9":
            at += 1
        if at == first:
            at += 1
            continue
        is_fraction = first > 1 and text[first - 1] == "." and "0" <= text[first - 2] <= "9"
        if not is_fraction:
            parts.append(text[done:first])
            while first < at - 1 and text[first] == "0":
                first += 1
            parts.append(f"{min(at - first, 99):02}")
            done = first
    parts.append(text[done:])
    return "".join(parts)
