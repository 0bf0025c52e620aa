"""Finds where a query's terms stand in a document, from their hits, and which passages are best."""

cimport cython
from libc.stdint cimport int64_t, uint32_t, uint64_t
from libc.string cimport memset

from searchkit.core.buffers cimport (
    Buffer,
    Cursor,
    extend,
    fail,
    open_cursor,
    put_bytes,
    take_number,
)
from searchkit.core.letters cimport letter_at
from searchkit.core.phrases cimport (
    HitScan,
    count_of,
    merge_tail,
    next_hit,
    phrase_positions,
    position_of,
)
from searchkit.core.postings cimport shorten
from searchkit.core.stored cimport Passage

from searchkit.core import blocks as names

cdef int64_t NOWHERE = <int64_t>1 << 50
cdef int64_t LONGEST_NUMBER = 8  # in bytes
cdef set NO_BLOCKS = set()

include "hits.pxi"


cdef int take_weights(double* to, weights, Py_ssize_t count) except -1:
    for at in range(count):
        to[at] = weights[at]
    return 0


@cython.final
cdef class Plan:
    cdef list terms, typed, phrases
    cdef object name, hits_of, rules
    cdef int count, best_passages
    cdef double[MOST_TERMS] weights, typed_weights
    cdef double[4] worth
    cdef double early, pair, whole, pairs_part, window_part, whole_part
    cdef int64_t farthest, window, most_hits
    cdef uint32_t body, as_written, names

    def __cinit__(self, terms, weights, typed_weights, typed, phrases, name, hits_of, rules):
        self.terms, self.count = list(terms), len(terms)
        if self.count > MOST_TERMS:
            raise ValueError("there are too many terms")
        take_weights(self.weights, weights, self.count)
        take_weights(self.typed_weights, typed_weights, self.count)
        self.typed, self.phrases, self.name = list(typed), list(phrases), name
        self.hits_of, self.rules = hits_of, rules
        take_weights(self.worth, rules.worth, 3)
        self.best_passages, self.most_hits = rules.best_passages, rules.most_hits
        self.early, self.pair, self.whole = rules.early, rules.pair, rules.whole
        self.farthest, self.window = rules.farthest, rules.window
        self.pairs_part, self.window_part, self.whole_part = rules.parts
        self.body, self.as_written, self.names = rules.body, rules.as_written, rules.names


@cython.final
cdef class Reading:
    cdef Plan plan
    cdef readonly object number
    cdef public object document
    cdef readonly set held
    cdef Hits hits
    cdef int64_t[MOST_TERMS] first
    cdef Buffer starts
    cdef list best_found, in_order_found, named_found, phrases_found
    cdef dict whole_lists, passages, placed_found

    def __cinit__(self, Plan plan not None, number):
        cdef int term
        self.plan, self.number, self.hits, self.held = plan, number, Hits.__new__(Hits), set()
        self.whole_lists, self.passages, self.placed_found = {}, {}, {}
        for term in range(plan.count):
            self.first[term] = self.add_hits(self.hits, plan.terms[term], term)
            if self.first[term] != NOWHERE:
                self.held.add(plan.terms[term])

    cdef int64_t add_hits(self, Hits hits, query_term, int term) except -1:
        cdef list lists = self.first_hits(query_term, self.plan.most_hits)
        return hits.add(lists, term, query_term not in self.whole_lists) if lists else NOWHERE

    cdef list first_hits(self, query_term, int64_t most):
        """Return about `most` bytes of a term's hits, from all its lists together."""
        cdef Cursor hits
        cdef bytes packed
        cdef int64_t size = 0
        cdef list lists = self.whole_lists.get(query_term)
        if lists is not None:
            return lists
        lists = self.plan.hits_of[query_term](self.number, most + LONGEST_NUMBER)
        for packed in lists:
            size += len(packed)
        if size <= most:
            self.whole_lists[query_term] = lists
            return lists
        for at, packed in enumerate(lists):
            open_cursor(&hits, packed)
            shorten(&hits, most * len(packed) // size + LONGEST_NUMBER)
            lists[at] = packed[:hits.end - hits.at]
        return lists

    cdef list positions(self, run, uint32_t lanes, bint reads_on):
        """Return where a run of terms stands. If it `reads_on`, that is until it is found."""
        cdef int64_t most = self.plan.most_hits
        cdef list lists, steps
        cdef bint has_more
        while True:
            steps, has_more = [], False
            for term in run:
                if not (lists := self.first_hits(term, most)):
                    return []
                steps.append(lists)
                has_more |= term not in self.whole_lists
            found = phrase_positions(steps, lanes)
            if found or not (reads_on and has_more):
                return found
            most *= 6

    cdef list phrases(self):
        cdef Plan plan = self.plan
        if self.phrases_found is None:
            self.phrases_found = [self.positions(run, plan.body, True) for run in plan.phrases]
        return self.phrases_found

    cdef list named(self):
        if self.named_found is None:
            self.named_found = self.positions([self.plan.name], self.plan.names, True)
        return self.named_found

    def is_named(self):
        return bool(self.named() or any(self.phrases()))

    cdef list in_order(self):
        """Return where the whole query stands as it was typed, if it has several terms."""
        cdef Plan plan = self.plan
        if self.in_order_found is None:
            self.in_order_found = []
            for term in plan.typed:
                if not (term in self.held or term.stop):
                    return self.in_order_found
            if len(plan.typed) > 1:
                self.in_order_found = self.positions(plan.typed, plan.as_written, False)
        return self.in_order_found

    def by_positions(self):
        cdef Plan plan = self.plan
        cdef double* weights = plan.typed_weights
        cdef double[MOST_TERMS] gains
        cdef double early = 0, pairs = 0, window = 0, whole = len(self.in_order())
        cdef int term, held = 0
        for term in range(plan.count):
            gains[term] = 0
            if weights[term] > 0 and self.first[term] != NOWHERE:
                early += weights[term] * plan.early / (plan.early + self.first[term])
                held += 1
        if held > 1:
            self.hits.add_pair_gains(gains, weights, plan.farthest)
            for term in range(plan.count):
                pairs += weights[term] * gains[term] / (gains[term] + plan.pair)
            window = self.hits.best_window(weights, plan.window, held)
        whole /= whole + plan.whole
        return early, plan.pairs_part * pairs + plan.window_part * window + plan.whole_part * whole

    cdef int64_t* passage_starts(self) except NULL:
        cdef Cursor packed
        cdef int64_t position = 0
        cdef Buffer starts
        if self.starts is None:
            stored, starts = self.document.packed_starts(), Buffer.__new__(Buffer)
            open_cursor(&packed, stored)
            while packed.at < packed.end or not starts.size:
                position += take_number(&packed)
                if position >> 49:
                    fail()
                (<int64_t*>extend(starts, 8))[0] = position
            self.starts = starts
        return <int64_t*>self.starts.data

    cdef int64_t start_of(self, Py_ssize_t passage) except -1:
        cdef int64_t* starts = self.passage_starts()
        if not 0 <= passage < count_of(self.starts):
            fail()
        return starts[passage]

    cdef set passages_at(self, list positions):
        cdef int64_t* starts = self.passage_starts()
        cdef Py_ssize_t count = count_of(self.starts)
        cdef int64_t position
        return {
            count_below(starts, 0, count, position + 1) - 1
            for position in positions
            if starts[0] <= position < starts[count - 1]
        }

    def nearest_with(self, query_term, Py_ssize_t passage):
        cdef int term = self.plan.terms.index(query_term)
        cdef Py_ssize_t after = self.hits.seek(self.start_of(passage)), before = after - 1
        while after < self.hits.count and term_of(self.hits.hits[after]) != term:
            after += 1
        while before >= 0 and term_of(self.hits.hits[before]) != term:
            before -= 1
        found = self.passages_at([
            self.hits.hits[at] >> POSITION_SHIFT
            for at in (before, after)
            if 0 <= at < self.hits.count
        ])
        return -min([(abs(other - passage), -other) for other in found])[1] if found else None

    cpdef list best(self, double least_share):
        cdef Plan plan = self.plan
        if self.best_found is None:
            self.passage_starts()
            gains = {}
            if self.named():
                gains = dict.fromkeys(self.passages_at(self.named()), plan.rules.named)
            for positions in self.phrases() if plan.phrases else ():
                for number in self.passages_at(positions):
                    gains[number] = gains.get(number, 0) + plan.rules.quoted
            self.best_found = self.hits.best_passages(
                plan.weights, plan.count, plan.worth, self.starts, gains, plan.best_passages
            )
        cdef double score, least = least_share * self.best_found[0][1] if self.best_found else 0
        return [number for number, score in self.best_found if score >= least]

    def best_by(self, weights, worth, dict others not None, int most):
        cdef double[MOST_TERMS] by_term
        cdef double[4] by_rank = [worth[0], worth[1], worth[2], 0]
        cdef Hits hits = self.hits
        cdef int term
        take_weights(by_term, weights, self.plan.count)
        for term, query_term in enumerate(self.plan.terms):
            if query_term in others and self.first_hits(others[query_term], self.plan.most_hits):
                hits = self.hits.copy() if hits is self.hits else hits
                self.add_hits(hits, others[query_term], term)
        self.passage_starts()
        return hits.best_passages(by_term, self.plan.count, by_rank, self.starts, {}, most)

    cdef bint has_hits(self, Py_ssize_t number) except -1:
        cdef int64_t* starts = self.passage_starts()
        if not 0 <= number < count_of(self.starts) - 1:
            return False
        return self.hits.seek(starts[number + 1]) > self.hits.seek(starts[number])

    cpdef Passage passage(self, number):
        cdef Passage passage = self.passages.get(number)
        if passage is None:
            passage = self.passages[number] = self.document.passage(number)
        return passage

    cpdef bint is_placed(self, number) except -1:
        return not self.hits.is_cut and self.passage(number).offsets is not None

    cpdef dict placed(self, number):
        cdef Py_ssize_t at, block = -1
        cdef list offsets = None
        cdef set terms = None
        found = self.placed_found.get(number)
        if found is not None:
            return found
        cdef int64_t start = self.start_of(number)
        cdef Places places = Places(start, self.passage(number))
        found = self.placed_found[number] = {}
        for at in range(self.hits.seek(start), self.hits.count):
            if not places.move_to(self.hits.hits[at] >> POSITION_SHIFT):
                break
            if places.block != block:
                block, offsets, terms = places.block, [], set()
                found[block] = offsets, terms
            offsets.append(places.offset)
            terms.add(self.plan.terms[term_of(self.hits.hits[at])])
        return found

    cdef set blocks_at(self, number, list positions):
        """Return the blocks of a passage in which any of these positions lies."""
        cdef int64_t position, start = self.start_of(number), end = self.start_of(number + 1)
        cdef list within = [position for position in positions if start <= position < end]
        if not within:
            return NO_BLOCKS
        cdef Places places = Places(start, self.passage(number))
        return {places.block for position in sorted(within) if places.move_to(position)}


include "choosing.pxi"
include "forms.pxi"
