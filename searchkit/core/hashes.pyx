"""Hashes what pages say, to tell which of them say the same."""

from libc.stdint cimport uint8_t, uint32_t, uint64_t
from libc.string cimport memset

from searchkit.core.buffers cimport Buffer, contents, extend
from searchkit.core.letters cimport Letters, is_alnum, letter_in, letters_of

# A sentence is known by its first letters, so that one which a teaser cuts short is known too.
cdef Py_ssize_t OPENING = 32
cdef uint64_t START = 14695981039346656037ULL, PRIME = 1099511628211ULL


cdef uint32_t lowered(Py_UCS4 letter) noexcept:
    return <Py_UCS4>letter.lower()[0]


cdef inline uint64_t mixed(uint64_t digest, Py_UCS4 letter) noexcept:
    """Take a letter into an FNV-1a hash, without its case."""
    return (digest ^ (<uint32_t>letter | 32 if letter < 128 else lowered(letter))) * PRIME


cdef inline uint32_t folded(uint64_t digest) noexcept:
    return digest ^ digest >> 32


def hash_of(str text not None):
    cdef uint64_t digest = START
    cdef Py_UCS4 letter
    for letter in text:
        digest = (digest ^ <uint32_t>letter) * PRIME
    return folded(digest)


cdef struct Sentence:
    uint64_t digest
    Py_ssize_t letters, end
    bint is_ended  # by a stop, and not by the end of its block


cdef enum:
    ALNUM = 1
    STOP = 2


cdef uint8_t class_of(Py_UCS4 letter) noexcept:
    if letter in ".!?…。！？":
        return STOP
    return ALNUM if is_alnum(letter) else 0


# Asking a table takes no branch that letters and spaces would take differently.
cdef uint8_t[256] CLASSES = [class_of(code) for code in range(256)]


cdef int read_on(Sentence* sentence, str text) except -1:
    """Read a text from the sentence's `end` up to the next stop."""
    cdef Letters letters = letters_of(text)
    cdef Sentence read = sentence[0]  # which can stay in registers
    cdef Py_UCS4 letter
    cdef uint8_t found
    while read.end < letters.length and not read.is_ended:
        letter = letter_in(letters, read.end)
        found = CLASSES[<uint32_t>letter] if letter < 256 else class_of(letter)
        if read.letters < OPENING and found == ALNUM:
            read.digest = mixed(read.digest, letter)
        read.end += 1
        read.letters += found & ALNUM
        if found == STOP and read.letters:
            read.is_ended = letter > 127 or letter_in(letters, read.end).isspace()
    sentence[0] = read
    return 0


cdef int sort(uint32_t* hashes, Py_ssize_t count) except -1:
    """Sort by each byte in turn. That is several times as quick as qsort, which calls back."""
    cdef Buffer memory = Buffer()
    cdef uint32_t* spare = <uint32_t*>extend(memory, 4 * count)
    cdef uint32_t[257] starts
    cdef Py_ssize_t at
    cdef int shift, byte
    for shift in range(0, 32, 8):
        memset(starts, 0, sizeof(starts))
        for at in range(count):
            starts[(hashes[at] >> shift & 255) + 1] += 1
        for byte in range(256):
            starts[byte + 1] += starts[byte]
        for at in range(count):
            byte = hashes[at] >> shift & 255
            spare[starts[byte]] = hashes[at]
            starts[byte] += 1
        hashes, spare = spare, hashes
    return 0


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
    sort(found, hashes.size >> 2)
    cdef Buffer sketch = Buffer()
    for at in range(hashes.size >> 2):
        if not at or found[at] != found[at - 1]:
            for later in range(4):
                (<uint8_t*>extend(sketch, 1))[0] = found[at] >> 8 * later
    return contents(sketch)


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


cpdef double share_in(str text, bytes sketch) except -1:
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
    return <double>known / letters if letters else 1.0


def known_blocks(
    list blocks not None, Py_ssize_t start, Py_ssize_t end, bytes sketch, double least
):
    cdef Py_ssize_t at
    return [at for at in range(start, end) if share_in(blocks[at], sketch) >= least]


def has_any(bytes sketch not None, list texts not None):
    for text in texts if sketch else ():
        if share_in(text, sketch) == 1:
            return True
    return False


cdef Py_ssize_t SLOTS = 1 << 16  # for distinct words; the rest of a longer text is not counted


cdef uint64_t add_new_words(str text, uint64_t* table, Py_ssize_t slots, Py_ssize_t* room):
    """Enter a text's words in a hash table, and return the sum of the hashes that were new."""
    cdef uint64_t digest = START, total = 0
    cdef bint has_digit = False
    cdef Py_ssize_t at, slot
    cdef Py_UCS4 letter
    cdef Letters letters = letters_of(text)
    for at in range(letters.length + 1):
        letter = letter_in(letters, at)
        if is_alnum(letter):
            digest = mixed(digest, letter)
            has_digit |= letter <= "9" or (letter > 127 and letter.isdigit())
        elif digest != START:
            slot = folded(digest) & slots - 1
            while table[slot] and table[slot] != digest:
                slot = slot + 1 & slots - 1
            if room[0] and not (has_digit or table[slot]):
                table[slot], room[0] = digest, room[0] - 1
                total += digest * (digest >> 29 | 1)
            digest, has_digit = START, False
    return total


def shape_of(str text not None, str but not None):
    cdef Buffer memory = Buffer()
    cdef Py_ssize_t slots = 64
    while slots < min(len(text) + len(but), SLOTS):
        slots *= 2
    cdef Py_ssize_t room = slots * 3 // 4
    memset(extend(memory, 8 * slots), 0, 8 * slots)
    add_new_words(but, <uint64_t*>memory.data, slots, &room)
    return f"{add_new_words(text, <uint64_t*>memory.data, slots, &room):016x}"
