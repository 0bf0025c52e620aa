# Part of inverter.pyx: notes where a document's terms stand, and tallies them.


# A word that has variants, which are added after the terms of its field.
cdef struct Placed:
    int64_t word, position
    int rank


@cython.final
cdef class Offsets:
    """Notes where each position stands in the text, passage by passage."""

    cdef object lengths
    cdef int64_t position, end, last
    cdef list firsts, packed
    cdef Buffer steps

    def __cinit__(self, lengths):
        self.lengths, self.firsts, self.packed, self.steps = iter(lengths), [], [], Buffer()

    cdef inline int add(self, int64_t offset) except -1:
        while offset >= self.end:
            self.end_passage()
            self.firsts.append(self.position)
            self.last, self.end = self.end, self.end + next(self.lengths)
        put_number(self.steps, max(offset - self.last, 0))
        self.last = max(offset, self.last)
        self.position += 1
        return 0

    cdef int end_passage(self) except -1:
        if self.firsts:
            self.packed.append(contents(self.steps))
        self.steps.size = 0
        return 0

    cdef tuple finish(self):
        self.end_passage()
        return self.firsts + [self.position], self.packed


cdef class Tallier:
    """Reads the texts of one language into the postings of the present document."""

    cdef Lists lists
    cdef WordTable table
    cdef Keys terms
    cdef Buffer placed, tallied, found, offered, block_positions
    cdef uint32_t tally_number
    cdef int64_t position  # in a field other than the body

    def __cinit__(self, Lists lists not None, Keys vocabulary not None, language, weights):
        self.lists, self.terms = lists, Keys(language.prefix)
        self.table = WordTable(self.terms, vocabulary, language.analyse, language.entries_of)
        self.placed, self.tallied, self.found = Buffer(), Buffer(), Buffer()
        self.offered, self.block_positions = Buffer(), Buffer()
        for text in language.stop_terms:
            number = self.terms.number_of(text)
            key_at(self.terms, number).is_stop_term = True

    @cython.final
    cdef inline int add_amount(self, Posting* posting, double amount) except -1:
        if not posting.amount:
            (<uint32_t*>extend(self.tallied, 4))[0] = posting - posting_at(self.lists, 0)
        posting.amount += amount
        return 0

    @cython.final
    cdef inline int offer(self, int64_t place, str text, Span span) except -1:
        """Note a word's entries in the vocabulary."""
        cdef Word* word = word_at(self.table, place)
        cdef uint32_t at
        if word.document == self.lists.serial:
            return 0
        word.document = self.lists.serial
        if not word.entries:
            self.table.add_entries(place, text[span.start:span.end])
        cdef uint32_t* entries = <uint32_t*>word_at(self.table, word_at(self.table, place).entries)
        for at in range(entries[0]):
            (<uint32_t*>extend(self.offered, 4))[0] = entries[1 + at]
            prefetch(key_at(self.table.vocabulary, entries[1 + at]))
        return 0

    @cython.final
    cdef int offer_words(self, str text) except -1:
        cdef Py_ssize_t number
        for number in range(self.table.find_words(text)):
            self.offer(self.table.found[number].place, text, self.table.found[number].span)
        return 0

    @cython.final
    cdef int add_block(
        self, str block, int rank, Offsets offsets, int64_t start, int64_t* opening, bint offers
    ) except -1:
        """Add hits to the body. Each of the first `opening` counts once more, if it is new."""
        cdef Py_ssize_t number
        cdef Span span
        cdef Posting* posting
        cdef Word* word
        cdef int64_t place
        cdef uint32_t at
        for number in range(self.table.find_words(block)):
            place, span = self.table.found[number].place, self.table.found[number].span
            if offers:
                self.offer(place, block, span)
            word = word_at(self.table, place)
            if word.variant_count:
                (<Placed*>extend(self.placed, sizeof(Placed)))[0] = Placed(
                    place, offsets.position, rank
                )
            for at in range(word.term_count):
                posting = posting_of(self.lists, self.terms, terms_of(word)[at])
                self.add_amount(posting, 2 if opening[0] > 0 and not posting.fields else 1)
                add_hit(self.lists, posting, 0, offsets.position, rank)
                opening[0] -= 1
                offsets.add(start + span.start + starts_of(word)[at])
        return 0

    @cython.final
    cdef int add_label(self, int field, str text) except -1:
        """Add hits to another field, from `position` on."""
        cdef Py_ssize_t number
        cdef Word* word
        cdef int64_t place
        cdef uint32_t at
        for number in range(self.table.find_words(text)):
            place = self.table.found[number].place
            word = word_at(self.table, place)
            if word.variant_count:
                (<Placed*>extend(self.placed, sizeof(Placed)))[0] = Placed(place, self.position, 0)
            for at in range(word.term_count):
                posting = posting_of(self.lists, self.terms, terms_of(word)[at])
                add_hit(self.lists, posting, 2 * field, self.position, 0)
                self.position += 1
        self.position += 1
        return 0

    @cython.final
    cdef int end_field(self, int field, double amount) except -1:
        """Add the variants of its words, and tally each with this amount."""
        cdef Placed* placed = <Placed*>self.placed.data
        cdef Py_ssize_t number
        cdef uint32_t at, variant
        cdef int64_t coordinate = -1, position
        for number in range(<Py_ssize_t>(self.placed.size // sizeof(Placed))):
            word = word_at(self.table, placed[number].word)
            for at in range(word.variant_count):
                variant = variants_of(word)[at]
                if variant & OPENS_RUN:  # a gap keeps a phrase within one variant
                    position = placed[number].position + (variant ^ OPENS_RUN)
                    coordinate = max(coordinate + 1, position * VARIANT_ROOM)
                    continue
                posting = posting_of(self.lists, self.terms, variant)
                add_hit(self.lists, posting, 2 * field + 1, coordinate, placed[number].rank)
                coordinate += 1
                if amount:
                    self.add_amount(posting, amount)
        self.placed.size = self.position = 0
        return 0

    @cython.final
    cdef Py_ssize_t find_terms(self, str text, bint with_variants) except -1:
        """Put the numbers of a text's terms into `found`, and return how many there are."""
        cdef Py_ssize_t number
        cdef uint32_t at
        self.found.size = 0
        for number in range(self.table.find_words(text)):
            place = self.table.found[number].place
            word = word_at(self.table, place)
            for at in range(word.term_count):
                (<uint32_t*>extend(self.found, 4))[0] = terms_of(word)[at]
            for at in range(word.variant_count if with_variants else 0):
                if not variants_of(word)[at] & OPENS_RUN:
                    (<uint32_t*>extend(self.found, 4))[0] = variants_of(word)[at]
        return self.found.size >> 2

    @cython.final
    cdef inline uint32_t found_at(self, Py_ssize_t at) noexcept:
        return (<uint32_t*>self.found.data)[at]

    @cython.final
    cdef int tally(self, str text, double amount, bint repeats, bint only_held) except -1:
        """Add an amount to each term of a text. `only_held` takes those that the body has."""
        cdef Posting* posting
        cdef Py_ssize_t at
        self.tally_number += 1
        for at in range(self.find_terms(text, True)):
            if only_held:
                posting = held_posting(self.lists, self.terms, self.found_at(at))
                if not (posting and posting.fields & 3):
                    continue
            posting = posting_of(self.lists, self.terms, self.found_at(at))
            if repeats or posting.tally != self.tally_number:
                posting.tally = self.tally_number
                self.add_amount(posting, amount)
        return 0

    @cython.final
    cdef inline Posting* tallied_at(self, Py_ssize_t at) noexcept:
        return posting_at(self.lists, (<uint32_t*>self.tallied.data)[at])

    @cython.final
    cdef void saturate(self, int field, double half, double ceiling) noexcept:
        """Turn the tally into impacts."""
        cdef Py_ssize_t at
        for at in range(self.tallied.size >> 2):
            posting = self.tallied_at(at)
            amount = max(posting.amount, 0)  # a tally may take away
            give(posting, field, ceiling * amount / (amount + half))
            posting.amount = 0
        self.tallied.size = 0


cdef inline void give(Posting* posting, int field, double share) noexcept:
    """Give a term the impact, from 1 to 255, that stands for a share from 0 to 1."""
    posting.fields |= 1 << 2 * field
    posting.impacts[field] = <int>(min(max(share, 0), 1) * 254) + 1
