# Chooses the block of a document that answers a query best. Part of reading.pyx.
#
# A set of the plan's terms is a number with a bit for each.

cdef class BlockChooser:
    cdef Plan plan
    cdef dict bits, kind_worth
    cdef str naming_kinds
    cdef uint64_t content, typed
    cdef double least_share, in_order, quoted, in_title, in_passage, around, half_around

    def __init__(self, Plan plan not None, dict wanted not None, rules):
        cdef int term
        self.plan, self.content, self.typed = plan, 0, 0
        for term in range(plan.count):
            self.content |= <uint64_t>(plan.weights[term] > 0) << term
            self.typed |= <uint64_t>(plan.typed_weights[term] > 0) << term
        self.bits = {key: 1 << plan.terms.index(query_term) for key, query_term in wanted.items()}
        self.kind_worth, self.naming_kinds = rules.kind_worth, rules.naming_kinds
        self.least_share, self.in_order = rules.least_share, rules.in_order
        self.quoted, self.in_title = rules.quoted, rules.in_title
        self.in_passage, self.around = rules.in_passage, rules.around
        self.half_around = rules.half_around

    cdef double weight(self, uint64_t terms) noexcept:
        cdef double weight = 0
        cdef int term
        for term in range(self.plan.count):
            if terms >> term & 1:
                weight += self.plan.weights[term]
        return weight

    cdef dict terms_by_block(self, Reading reading, number):
        cdef uint64_t terms
        if reading.is_placed(number):
            found = [(block, placed[1]) for block, placed in reading.placed(number).items()]
        else:
            found = enumerate(map(self.marked_terms, reading.passage(number).blocks))
        held = {}
        for block, query_terms in found:
            terms = 0
            for term, query_term in enumerate(self.plan.terms):
                terms |= <uint64_t>(query_term in query_terms) << <int>term
            if terms & self.content:
                held[block] = terms & self.content
        return held

    def held(self, Reading reading not None, number):
        return {
            block: {term for at, term in enumerate(self.plan.terms) if terms >> at & 1}
            for block, terms in self.terms_by_block(reading, number).items()
        }

    def best_block(self, Reading reading not None):
        cdef double score, most = 0
        cdef list candidates = sorted(reading.best(self.least_share))
        best = None
        for number in candidates:
            held = self.terms_by_block(reading, number)
            if not held:
                continue
            if len(held) == len(candidates) == 1:
                return number, next(iter(held))
            score, block = self.best_of(reading, number, held)
            score += self.surroundings(reading, number, held) if len(candidates) > 1 else 1
            if score > most + 1e-6:
                best, most = (number, block), score
        return best

    cdef tuple best_of(self, Reading reading, number, dict held):
        cdef Passage passage = reading.passage(number)
        cdef double score, most = 0
        cdef uint64_t terms
        cdef bint has_all
        best, in_order = 0, reading.blocks_at(number, reading.in_order())
        quoted = [reading.blocks_at(number, positions) for positions in reading.phrases()]
        for block, terms in held.items():
            score = self.weight(terms) + (self.in_order if block in in_order else 0)
            for blocks in quoted:
                score += self.quoted if block in blocks else 0
            kind, has_all = passage.kinds[block], terms & self.typed == self.typed
            score *= <double>self.kind_worth.get(kind, 1)
            if kind in self.naming_kinds and (has_all or reading.named()):
                score += self.naming(passage, block, has_all)
            if score > most + 1e-9:
                best, most = block, score
        return most, best

    cdef double surroundings(self, Reading reading, Py_ssize_t number, dict held) except -1:
        """Return what a passage gains from its section's title, and from the hits around."""
        cdef Passage passage = reading.passage(number)
        cdef uint64_t in_title = 0, in_blocks = 0, terms
        cdef double holding = len(held) + reading.has_hits(number + 1)
        heading = passage.blocks[0] if passage.kinds[0] in names.HEADINGS else ""
        for key in self.keys_in(passage.title or heading):
            in_title |= <uint64_t>self.bits.get(key, 0)
        for terms in held.values():
            in_blocks |= terms
        if passage.start != names.OPENS_SECTION:
            holding += reading.has_hits(number - 1)
        return (
            self.in_title * self.weight(in_title)
            + self.in_passage * self.weight(in_title | in_blocks)
            + self.around * holding / (holding + self.half_around)
        )
