"""Hashes what pages say, to tell which of them say the same."""

cimport cython
from libc.stdint cimport uint32_t, uint64_t
from libc.stdlib cimport qsort

from searchkit.core.buffers cimport Buffer, extend
from searchkit.core.letters cimport is_alnum, letter_at

# A sentence is known by its first letters, so that one which a teaser cuts short is known too.
cdef Py_ssize_t OPENING = 32
cdef uint64_t START = 14695981039346656037ULL


cdef inline uint64_t mixed(uint64_t digest, Py_UCS4 letter) noexcept:
    """Take a letter into an FNV-1a hash, without its case."""
    cdef Py_UCS4 lowered = <uint32_t>letter | 32 if letter < 128 else letter.lower()[0]
    return (digest ^ <uint32_t>lowered) * 1099511628211ULL


cdef inline uint32_t folded(uint64_t digest) noexcept:
    return digest ^ digest >> 32


cdef struct Sentence:
    uint64_t digest
    Py_ssize_t letters, end
    bint is_ended  # by a stop, and not by the end of its block


@cython.boundscheck(False)
@cython.wraparound(False)
cdef int read_on(Sentence* sentence, str text) except -1:
    """Read a text from the sentence's `end` up to the next stop."""
    cdef Py_UCS4 letter
    while sentence.end < len(text) and not sentence.is_ended:
        letter = text[sentence.end]
        sentence.end += 1
        if is_alnum(letter):
            if sentence.letters < OPENING:
                sentence.digest = mixed(sentence.digest, letter)
            sentence.letters += 1
        elif sentence.letters and letter in ".!?…。！？":
            sentence.is_ended = letter > 127 or letter_at(text, sentence.end).isspace()
    return 0


cdef int rising(const void* left, const void* right) noexcept nogil:
    cdef uint32_t one = (<uint32_t*>left)[0], other = (<uint32_t*>right)[0]
    return (one > other) - (one < other)


def sketch_of(list blocks not None, Py_ssize_t most):
    cdef Buffer hashes = Buffer()
    cdef Sentence sentence
    cdef Py_ssize_t at, later
    cdef str text
    for at, text in enumerate(blocks):
        sentence.end = 0
        while sentence.end < len(text) and hashes.size < 4 * most:
            sentence = Sentence(START, 0, sentence.end, False)
            read_on(&sentence, text)
            (<uint32_t*>extend(hashes, 4))[0] = folded(sentence.digest)
        # A teaser may run a heading and the next block together.
        if text and not sentence.is_ended and sentence.letters < OPENING and hashes.size < 4 * most:
            for later in range(at + 1, min(at + 8, len(blocks))):
                if sentence.letters < OPENING:
                    sentence.end = 0
                    read_on(&sentence, blocks[later][:4 * OPENING])
            (<uint32_t*>extend(hashes, 4))[0] = folded(sentence.digest)
    if not hashes.size:
        return b""
    cdef uint32_t* found = <uint32_t*>hashes.data
    qsort(found, hashes.size >> 2, 4, rising)
    sketch = bytearray()
    for at in range(hashes.size >> 2):
        if not at or found[at] != found[at - 1]:
            for later in range(4):
                sketch.append(found[at] >> 8 * later & 0xFF)
    return bytes(sketch)


cdef bint has(bytes sketch, uint32_t digest) except -1:
    cdef Py_ssize_t low = 0, high = len(sketch) >> 2, middle
    cdef const unsigned char* data
    cdef uint32_t found
    while low < high:
        middle = low + high >> 1
        data = <const unsigned char*>sketch + 4 * middle
        found = data[0] | data[1] << 8 | data[2] << 16 | <uint32_t>data[3] << 24
        if found == digest:
            return True
        low, high = (middle + 1, high) if found < digest else (low, middle)
    return False


def share_in(str text not None, bytes sketch not None):
    cdef Sentence sentence
    cdef Py_ssize_t letters = 0, known = 0
    sentence.end = 0
    while sentence.end < len(text):
        sentence = Sentence(START, 0, sentence.end, False)
        read_on(&sentence, text)
        if has(sketch, folded(sentence.digest)):
            known += sentence.letters
        elif known and sentence.letters < OPENING and len(text) - sentence.end < 4:
            continue  # it may be cut short, or be "Read more"
        letters += sentence.letters
    return known / letters if letters else 1.0


cdef set word_hashes(str text):
    cdef set found = set()
    cdef uint64_t digest = START
    cdef bint has_digit = False
    cdef Py_UCS4 letter
    for letter in text + " ":
        if is_alnum(letter):
            digest = mixed(digest, letter)
            has_digit |= letter.isdigit()
        elif digest != START:
            if not has_digit:
                found.add(digest >> 4)
            digest, has_digit = START, False
    return found


def shape_of(str text not None, str but not None):
    cdef uint64_t total = 0, digest
    for digest in word_hashes(text) - word_hashes(but):
        total += digest * (digest >> 29 | 1)
    return f"{total:016x}"
