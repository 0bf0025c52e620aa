# Part of inverter.pyx: gives a document's terms their impacts. index/build/impacts.py has the table
# of weights, and says what each means.


cdef int checked(int field) except -1:
    if not 0 <= field < MOST_FIELDS:
        raise ValueError("there is no such field")
    return field


@cython.final
cdef class Weigher(Tallier):
    cdef object weights, language
    cdef list labels, naming_blocks  # as plain tuples, which are quicker to take apart
    cdef dict remembered  # by a way of finding names, the terms of each label's names
    cdef int[KINDS] ranks
    cdef double[KINDS] prominence
    cdef int name_field, heading_field, link_field, linked_field
    cdef Py_ssize_t longest_label
    # Of the present document:
    cdef str kinds
    cdef list blocks

    def __cinit__(self, lists, vocabulary, language, weights):
        self.weights, self.language, self.remembered = weights, language, {}
        for kind in range(KINDS):
            self.ranks[kind] = weights.ranks.get(chr(kind), weights.usual_rank)
            self.prominence[kind] = weights.prominence.get(chr(kind), 0)
            if not 0 <= self.ranks[kind] < NEW_LANE:
                raise ValueError("there is no such rank")
        self.name_field = checked(weights.fields["name"])
        self.heading_field = checked(weights.fields["heading"])
        self.link_field = checked(weights.fields["link_text"])
        self.linked_field = checked(weights.fields["linked"])
        self.longest_label = weights.longest_label
        self.labels = [tuple(label) for label in weights.labels]
        self.naming_blocks = [
            [(names_in, "".join(by_kind), by_kind, longest) for names_in, by_kind, longest in group]
            for group in weights.naming.blocks
        ]

    cdef inline int kind_at(self, Py_ssize_t at) except -1:
        """Return 0 for a block that only repeats another page."""
        return <uint32_t>self.kinds[at] % KINDS if <str?>self.blocks[at] else 0

    cdef tuple add_text(self, entry, lengths):
        """Add the hits and the vocabulary. Return the passages' first positions and offsets."""
        cdef Offsets offsets = Offsets(lengths)
        cdef int64_t start = 0, opening = self.weights.opening_terms
        cdef Py_ssize_t at
        cdef list shown = entry.shown
        cdef str unquoted = entry.unquoted
        self.kinds, self.blocks, self.offered.size = entry.kinds, entry.blocks, 0
        self.placed.size = self.tallied.size = self.block_positions.size = self.position = 0
        for at in range(len(self.blocks)):
            (<int64_t*>extend(self.block_positions, 8))[0] = offsets.position
            rank = self.ranks[self.kind_at(at)]
            self.add_block(self.blocks[at], rank, offsets, start, &opening, unquoted is None)
            start += len(shown[at]) + 1
            offsets.add(start - 1)  # a position between blocks, which no phrase crosses
        self.end_field(0, 1)
        for at in range(len(self.blocks)):
            if is_heading(self.kind_at(at)):
                self.add_label(self.heading_field, self.blocks[at])
        self.end_field(self.heading_field, 0)
        cdef dict labels = entry.labels
        for name, field, _, is_offered in self.labels:
            self.add_label(checked(field), labels[name])
            self.end_field(field, 0)
            if is_offered:
                self.offer_words(labels[name])
        self.offer_words(unquoted or "")
        self.lists.add_keywords(
            self.table.vocabulary, <uint32_t*>self.offered.data, self.offered.size >> 2
        )
        return offsets.finish()

    cdef dict weigh(self, entry):
        """Return the pages that each term comes from which only links give the document."""
        cdef dict inbound = entry.inbound, labels = entry.labels
        weights = self.weights
        self.weigh_text(entry)
        self.weigh_headings(entry)
        for name, field, short, _ in self.labels:
            if name == "title":
                self.weigh_label(field, f"{entry.own_title} {entry.implied}", short, True)
            elif short:
                self.weigh_label(field, labels[name], short, False)
        for text, count in inbound.items():
            self.tally(text, 1 + log(count), False, False)
        self.saturate(self.link_field, grown(weights.link_saturation, len(inbound)), 1)
        self.weigh_names(entry)
        for text, share in (<dict?>entry.demotions).items():
            posting = posting_of(self.lists, self.terms, self.terms.number_of(text))
            give(posting, checked(weights.fields["demotion"]), share)
        for name, text in entry.marked:
            self.mark(checked(weights.fields[name]), text)
        linked = self.fill_in()
        return self.referrers(entry, linked) if linked or entry.menu_texts else linked

    cdef int mark(self, int field, str text) except -1:
        """Give the terms of a text a full impact in a field."""
        cdef Py_ssize_t at
        for at in range(self.find_terms(text, False)):
            give(posting_of(self.lists, self.terms, self.found_at(at)), field, 1)
        return 0

    cdef int weigh_text(self, entry) except -1:
        cdef Py_ssize_t length = 0
        weights = self.weights
        self.tally(entry.own_title, weights.title_repeats, True, False)
        if entry.implied:
            self.tally(entry.implied, weights.title_repeats, False, False)
        for text in entry.values:
            self.tally(text, 1, False, False)
        for text, weight in entry.weights:
            self.tally(text, max(weight**2, weights.least_weight) - 1, True, True)
        for text in self.blocks:
            length += len(text)
        cdef double effect = weights.length_effect, relative = length / entry.average_length
        cdef double half = <double>weights.saturation * (1 - effect + effect * relative)
        cdef double links = <double>weights.list_discount * self.kinds.count(LINK)
        self.saturate(0, half, 1 - links / max(len(self.kinds), 1))
        return 0

    cdef int weigh_headings(self, entry) except -1:
        cdef Py_ssize_t at, count = len(entry.emphasis) + len(entry.defined)
        cdef str text
        cdef uint32_t kind
        weights, seen = self.weights, set()
        for text in entry.emphasis:  # which may lie in a block that was cut
            self.tally(text, weights.emphasis, False, True)
        for text in entry.defined:
            self.tally(text, weights.defined, False, True)
        for text in entry.values:
            self.tally(text, weights.value, False, False)
        for text, weight in entry.weights:
            if weight > 1 and len(text) <= self.longest_label:
                self.tally(text, (weight - 1) * weights.by_weight, False, True)
                count += 1
        for at in range(len(self.blocks)):
            kind, text = self.kind_at(at), self.blocks[at]
            if self.prominence[kind] and (kind, text) not in seen:
                seen.add((kind, text))
                text = text.partition("(")[0] if kind == TERM else text
                self.tally(text[:self.longest_label], self.prominence[kind], False, True)
        self.saturate(self.heading_field, grown(weights.heading_saturation, count + len(seen)), 1)
        return 0

    cdef int weigh_label(self, int field, str text, double short, bint skips_stop_terms) except -1:
        cdef Py_ssize_t at, count = self.find_terms(text, True)
        cdef bint has_content = False
        for at in range(count if skips_stop_terms else 0):
            has_content |= not key_at(self.terms, self.found_at(at)).is_stop_term
        for at in range(count):
            if not (has_content and key_at(self.terms, self.found_at(at)).is_stop_term):
                self.add_amount(posting_of(self.lists, self.terms, self.found_at(at)), 1)
        count = self.tallied.size >> 2
        for at in range(count):
            give(self.tallied_at(at), field, pow(short / count, 0.5))
            self.tallied_at(at).amount = 0
        self.tallied.size = 0
        return 0

    cdef int weigh_names(self, entry) except -1:
        cdef Py_ssize_t at
        cdef dict certainties, firsts = {}
        cdef list anchors = entry.anchors
        cdef str anchor
        naming = self.weights.naming
        self.vote(naming.title, entry.own_title, -1)
        self.count_votes()
        for group in self.naming_blocks:
            for names_in, kinds, certainties, longest in <list>group:
                self.vote_for_blocks(names_in, kinds, certainties, longest)
            self.count_votes()
        for at in range(len(anchors) - 1, -1, -1):
            if anchors[at] and (not at or anchors[at] != anchors[at - 1]):
                firsts[anchors[at]] = at
        for anchor, at in firsts.items():
            if "=" not in anchor:
                self.vote(naming.anchor, anchor.partition("(")[0], at)
        self.count_votes()
        for text in entry.values:
            self.vote(naming.value, text, -1)
        for text in entry.defined:
            self.vote(naming.defined, text, -1)
        for text in entry.emphasis:
            self.vote(naming.emphasis, text, -1)
        self.count_votes()
        self.vote(naming.path, entry.labels["path"].rpartition("/")[2], -1)
        self.count_votes()
        for text in entry.menu_texts:
            self.vote(naming.menu, text, -1)
        for text, count in (<dict>entry.inbound).items():
            names_in, certainty = naming.link
            self.vote((names_in, certainty * count / (count + 1)), text, -1)
        return self.count_votes()

    cdef int vote_for_blocks(
        self, names_in, str kinds, dict certainties, Py_ssize_t longest
    ) except -1:
        cdef Py_ssize_t at
        cdef Py_UCS4 kind
        for at in range(len(self.blocks)):
            kind = self.kind_at(at)
            if kind in kinds and len(<str>self.blocks[at]) <= longest:
                self.vote((names_in, certainties[kind]), self.blocks[at], at)
        return 0

    cdef int vote(self, tuple evidence, str text, Py_ssize_t block) except -1:
        """Note evidence for the names in a text, with a hit at its block, if it is one."""
        cdef double certainty = evidence[1]
        if block >= self.block_positions.size >> 3:
            raise ValueError("there are more anchors than blocks")
        for term in self.names_in(evidence[0], text[:self.longest_label]):
            posting = posting_of(self.lists, self.terms, term)
            if certainty > posting.amount:
                self.add_amount(posting, certainty - posting.amount)
            if block >= 0:
                position = (<int64_t*>self.block_positions.data)[block]
                add_hit(self.lists, posting, 2 * self.name_field, position, 0)
        return 0

    cdef int count_votes(self) except -1:
        """Take each name's best vote. Several counts combine as independent probabilities."""
        cdef Py_ssize_t at
        for at in range(self.tallied.size >> 2):
            posting = self.tallied_at(at)
            posting.doubt, posting.amount = posting.doubt * (1 - posting.amount), 0
            give(posting, self.name_field, 1 - posting.doubt)
        self.tallied.size = 0
        return 0

    cdef set names_in(self, finder, str text):
        """Return the numbers of the names in a label. A site repeats its labels."""
        cdef dict known = self.remembered.get(finder)
        cdef Py_ssize_t at, count
        if known is None or len(known) > MOST_LABELS:
            known = self.remembered[finder] = {}
        cdef set found = known.get(text)
        if found is None:
            found = known[text] = set()
            for name in finder(text):
                count = self.find_terms(name, False)
                if count == 1:  # which is its own key
                    found.add(self.found_at(0))
                    continue
                terms = [self.terms.text_of(self.found_at(at)) for at in range(count)]
                key = self.weights.name_key(terms, self.language.stop_terms)
                if key:
                    found.add(self.terms.number_of(key))
        return found

    cdef dict fill_in(self):
        """Give every term that finds the document an impact in its text.

        Return those that only links give it, each with an empty set.
        """
        cdef uint32_t in_page = self.weights.in_page, in_links = 1 << 2 * self.link_field
        cdef Py_ssize_t at
        cdef dict linked = {}
        for at in range(count_postings(self.lists)):
            posting = posting_at(self.lists, at)
            if posting.fields & (in_page | in_links) and not posting.fields & 1:
                give(posting, 0, 0)
            if posting.fields & in_links and not posting.fields & in_page:
                give(posting, self.linked_field, 0)
                linked[posting.term] = set()
        return linked

    cdef dict referrers(self, entry, dict linked):
        """The words that only a menu gives it, in a name, are listed too, after a tab."""
        cdef Py_ssize_t at
        cdef dict named = {}
        for text in entry.menu_texts:
            for at in range(self.find_terms(text, False)):
                posting = held_posting(self.lists, self.terms, self.found_at(at))
                if not (posting and posting.fields & 1):
                    named[self.found_at(at)] = set()
        if linked or named:
            self.note_pages(entry.links.pages(), entry.links.texts, linked | named)
        if named:
            self.note_pages(entry.links.pages(), entry.links.menu_texts, named)
        pairs = [(self.terms.text_of(term), sorted(pages)) for term, pages in linked.items()]
        pairs += [("\t" + self.terms.text_of(term), sorted(pages)) for term, pages in named.items()]
        return dict(sorted(pairs))

    cdef int note_pages(self, pages, str texts, dict by_term) except -1:
        cdef Py_ssize_t at
        cdef str text
        for page, text in zip(pages, texts.split("\t")):
            for at in range(self.find_terms(text, True)):
                found = by_term.get(self.found_at(at))
                if found is not None:
                    (<set>found).add(page)
        return 0


cdef inline double grown(tuple saturation, Py_ssize_t count) except? -1:
    """Return the amount that earns half an impact, among so many labels."""
    return <double>saturation[0] + count / <double>saturation[1]
