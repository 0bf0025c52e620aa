"""Turns a batch of documents into a run: the lists of its terms and keywords, sorted by key."""

cimport cython
from libc.stdint cimport int64_t, uint32_t

from searchkit.core.buffers cimport Buffer, contents, put_bytes, put_number
from searchkit.core.layout cimport MOST_FIELDS, NEW_LANE, PLAIN, VARIANT_ROOM
from searchkit.core.terms cimport Term, Word, WordTable
from searchkit.core.words cimport Span, next_word

cdef Py_ssize_t CHUNK = 32 << 10
# Terms tell by these whether they have been met, also when a table has served another inverter.
cdef int64_t last_serial = 0


cdef int64_t next_serial() noexcept:
    global last_serial
    last_serial += 1
    return last_serial


cpdef int impact_of(double share) noexcept:
    return <int>(min(max(share, 0), 1) * 254) + 1


@cython.final
cdef class Inverter:
    cdef bytes prefix, vocabulary_prefix
    cdef object entries_of
    cdef WordTable table
    cdef dict lists  # of this batch, by key
    cdef dict vocabulary  # the entries that the tables' words refer to
    cdef set tables
    cdef uint32_t document
    cdef int64_t serial
    cdef list met, tallied, passing, block_positions

    def __cinit__(self, bytes vocabulary_prefix not None):
        self.vocabulary_prefix, self.vocabulary, self.tables = vocabulary_prefix, {}, set()
        self.lists, self.met, self.tallied, self.passing, self.block_positions = {}, [], [], [], []

    def begin(self, uint32_t document, WordTable table not None, bytes prefix not None, entries_of):
        self.document, self.serial = document, next_serial()
        self.table, self.prefix, self.entries_of = table, prefix, entries_of
        self.tables.add(table)

    cdef int check(self, int field) except -1:
        if self.table is None or not 0 <= field < MOST_FIELDS:
            raise ValueError("no document has begun, or there is no such field")
        return 0

    cdef int meet(self, Term term) except -1:
        if term.serial != self.serial:
            if term.postings is None:
                term.postings, term.hits = Buffer.__new__(Buffer), Buffer.__new__(Buffer)
                self.lists[self.prefix + term.text.encode()] = term
                if not term.is_of_a_word:
                    self.passing.append((self.table, term.text))
            term.serial, term.hits_start = self.serial, term.hits.size
            term.fields = term.lane = term.coordinate = 0
            term.amount, term.doubt = 0, 1
            self.met.append(term)
        return 0

    cdef int add_hit(self, Term term, int lane, int64_t coordinate, int rank) except -1:
        self.meet(term)
        if lane != term.lane or coordinate < term.coordinate:
            put_number(term.hits, lane << 2 | NEW_LANE)
            term.lane, term.coordinate = lane, 0
        put_number(term.hits, coordinate - term.coordinate << 2 | rank)
        term.coordinate = coordinate
        term.fields |= 1 << (lane | 1)
        return 0

    cdef int add_amount(self, Term term, double amount) except -1:
        self.meet(term)
        if not term.amount:
            self.tallied.append(term)
        term.amount += amount
        return 0

    cdef int add_variants(self, list placed, int field, double amount) except -1:
        """`placed` has each word that has variants, with its position and its rank."""
        cdef Word word
        cdef int64_t position, coordinate = -1
        cdef int rank
        for word, position, rank in placed:
            for each in word.variants:
                if type(each) is not Term:  # a gap keeps a phrase within one variant
                    coordinate = max(coordinate + 1, (position + <int64_t>each) * VARIANT_ROOM)
                    continue
                self.add_hit(<Term>each, 2 * field + 1, coordinate, rank)
                coordinate += 1
                if amount:
                    self.add_amount(<Term>each, amount)
        return 0

    def add_body(self, list blocks not None, ranks, lengths, int64_t opening, bint offers_words):
        cdef Span span
        cdef Word word
        cdef Term term
        cdef str block
        cdef int rank
        cdef int64_t block_start = 0, at, counted = 0, tally = next_serial()
        cdef Offsets offsets = Offsets(lengths)
        self.check(0)
        placed, self.block_positions = [], []
        for block, rank in zip(blocks, ranks):
            self.block_positions.append(offsets.position)
            span.end = 0
            while 0 <= rank < NEW_LANE and next_word(block, &span):
                word = self.table.word_at(block, span)
                if word.variants:
                    placed.append((word, offsets.position, rank))
                if offers_words:
                    self.offer(word)
                for at in range(len(word.terms)):
                    term = <Term>word.terms[at]
                    self.add_hit(term, 0, offsets.position, rank)
                    self.add_amount(term, 2 if counted < opening and term.tally != tally else 1)
                    term.tally, counted = tally, counted + 1
                    offsets.add(block_start + span.start + <int64_t>word.starts[at])
            block_start += len(block) + 1
            offsets.add(block_start - 1)  # a position between blocks, which no phrase crosses
        self.add_variants(placed, 0, 1)
        return offsets.finish()

    def add_label(self, int field, blocks):
        cdef Word word
        cdef int64_t position = 0
        self.check(field)
        placed = []
        for block in blocks:
            for word in self.table.words_in(block):
                if word.variants:
                    placed.append((word, position, 0))
                for term in word.terms:
                    self.add_hit(<Term>term, 2 * field, position, 0)
                    position += 1
            position += 1
        self.add_variants(placed, field, 0)

    def tally(self, str text not None, double amount, bint repeats=False, bint only_held=False):
        cdef Word word
        cdef Term term
        cdef int64_t tally = next_serial()
        self.check(0)
        for word in self.table.words_in(text):
            for each in word.terms + word.variants:
                if type(each) is not Term:
                    continue
                term = <Term>each
                is_held = term.serial == self.serial and term.fields & 3  # in the text
                if (repeats or term.tally != tally) and (is_held or not only_held):
                    term.tally = tally
                    self.add_amount(term, amount)

    cdef void give(self, Term term, int field, double share) noexcept:
        term.fields |= 1 << 2 * field
        term.impacts[field] = impact_of(share)

    def saturate(self, int field, double half, double ceiling=1):
        cdef Term term
        self.check(field)
        for term in self.tallied:
            term.amount = max(term.amount, 0)  # a tally may take away
            self.give(term, field, ceiling * term.amount / (term.amount + half))
            term.amount = 0
        self.tallied = []

    def weigh(self, int field, terms, double share):
        cdef Term term
        self.check(field)
        for text in terms:
            term = self.table.term(text)
            self.meet(term)
            self.give(term, field, share)

    def fill(self, int field, uint32_t having, uint32_t lacking):
        cdef Term term
        self.check(field)
        filled = []
        for term in self.met:
            if term.fields & having and not term.fields & lacking:
                self.give(term, field, 0)
                filled.append(term.text)
        return filled

    def vote(self, int field, tuple terms not None, double certainty, Py_ssize_t block=-1):
        cdef Term term
        self.check(field)
        for text in terms:
            term = self.table.term(text)
            self.meet(term)
            if certainty > term.amount:
                self.add_amount(term, certainty - term.amount)
            if block >= 0:
                self.add_hit(term, 2 * field, self.block_positions[block], 0)

    def count_votes(self, int field):
        cdef Term term
        self.check(field)
        for term in self.tallied:
            term.doubt, term.amount = term.doubt * (1 - term.amount), 0
            self.give(term, field, 1 - term.doubt)
        self.tallied = []

    cdef int enter(self, Term keyword) except -1:
        if keyword.serial != self.serial:
            put_number(keyword.postings, self.document - keyword.last_document)
            keyword.serial, keyword.last_document = self.serial, self.document
            keyword.count += 1
        return 0

    def add_keywords(self, bytes prefix not None, values):
        cdef Term keyword
        cdef str value
        for value in values:
            key = prefix + value.encode("utf-8", "replace")
            keyword = self.lists.get(key)
            if keyword is None:
                keyword = self.lists[key] = Term.__new__(Term)
                keyword.postings = Buffer.__new__(Buffer)
            self.enter(keyword)

    cdef Term entry(self, str text):
        cdef Term entry = self.vocabulary.get(text)
        if entry is None:
            entry = self.vocabulary[text] = Term.__new__(Term)
            entry.text = text
        return entry

    cdef int offer(self, Word word) except -1:
        cdef Term entry
        if word.serial == self.serial:
            return 0
        if word.entries is None:
            word.entries = tuple([self.entry(each) for each in self.entries_of(word.text)])
        word.serial = self.serial
        for entry in word.entries:
            if entry.postings is None:
                entry.postings = Buffer.__new__(Buffer)
                self.lists[self.vocabulary_prefix + entry.text.encode()] = entry
            self.enter(entry)
        return 0

    def offer_words(self, str text not None):
        self.check(0)
        for word in self.table.words_in(text):
            self.offer(word)

    def end(self):
        cdef Term term
        cdef int field
        for term in self.met:
            put_number(
                term.postings,
                <int64_t>(self.document - term.last_document) << 1 | (term.fields == PLAIN),
            )
            if term.fields != PLAIN:
                put_number(term.postings, term.fields)
            for field in range(1 if term.fields == PLAIN else MOST_FIELDS):
                if term.fields >> 2 * field & 1:
                    put_bytes(term.postings, &term.impacts[field], 1)
            put_number(term.postings, term.hits.size - term.hits_start)
            term.last_document, term.count = self.document, term.count + 1
        self.met, self.tallied, self.table = [], [], None

    def finish(self, Py_ssize_t most_remembered):
        cdef Buffer chunk = Buffer()
        cdef WordTable table
        chunks = []
        for key in sorted(self.lists):
            move_list(key, self.lists[key], chunk)
            if chunk.size >= CHUNK:
                chunks.append(contents(chunk))
                chunk.size = 0
        for table, text in self.passing:  # such as names, which are seldom met again
            if text in table.terms and not (<Term>table.terms[text]).is_of_a_word:
                del table.terms[text]
        self.lists, self.passing = {}, []
        if len(self.vocabulary) + sum(map(len, self.tables)) > most_remembered:
            for table in self.tables:
                table.clear()
            self.vocabulary, self.tables = {}, set()
        return chunks + [contents(chunk)] if chunk.size else chunks


cdef int move_list(bytes key, Term term, Buffer chunk) except -1:
    """Write a list as `merging` reads it, and empty it."""
    put_number(chunk, len(key))
    put_bytes(chunk, <const char*>key, len(key))
    put_number(chunk, term.count)
    put_number(chunk, term.last_document)
    put_number(chunk, term.postings.size)
    put_number(chunk, 0 if term.hits is None else term.hits.size + 1)
    put_bytes(chunk, term.postings.data, term.postings.size)
    if term.hits is not None:
        put_bytes(chunk, term.hits.data, term.hits.size)
    term.postings = term.hits = None
    term.count = term.last_document = term.serial = 0
    return 0


@cython.final
cdef class Offsets:
    """Notes where each position stands in the text, passage by passage."""

    cdef object lengths
    cdef int64_t position, end, last
    cdef list firsts, packed
    cdef Buffer steps

    def __cinit__(self, lengths):
        self.lengths, self.firsts, self.packed, self.steps = iter(lengths), [], [], Buffer()

    cdef int add(self, int64_t offset) except -1:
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
