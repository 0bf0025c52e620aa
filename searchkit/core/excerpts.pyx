"""Cuts a result's excerpt from the blocks of its text, with the marks of the query's words."""

cimport cython

from searchkit.core.letters cimport Letters, is_alnum, letter_at, letter_in, letters_of
from searchkit.core.words cimport Analysed, Span, next_word, word_around

from operator import itemgetter

from searchkit.core import blocks as names
from searchkit.core.words import humps

include "marks.pxi"

cdef str HEADINGS = names.HEADINGS
cdef Py_UCS4 LINK = names.LINK, ROW = names.ROW
cdef Py_UCS4 REST = "+"  # the kind of a long block's later pieces
cdef tuple SENTENCE_ENDS = (". ", "? ", "! ", "。")


@cython.final
cdef class Block:
    cdef Py_UCS4 kind
    cdef bint is_heading
    cdef str text
    cdef object offsets  # of its hits, or None if they are not known


cdef bint repeats(str title, str text) except -1:
    """Return True if a text is a title, or a part of it."""
    return len(text) <= len(title) and text.lower() in title.lower()


@cython.final
cdef class Blocks:
    """A document's blocks from some place on. A passage is read only when it is reached."""

    cdef object reading
    cdef str title
    cdef Py_ssize_t passage, passages, at
    cdef Py_ssize_t left  # how many more may be read; no limit if it is negative
    cdef bint is_opening  # these count as headings, whatever their markup, if they repeat the title
    cdef list waiting

    def __cinit__(self, reading, Py_ssize_t passage, Py_ssize_t at):
        self.reading, self.passage, self.at, self.waiting = reading, passage, at, []
        self.title, self.passages = reading.document.title, reading.document.passages
        self.left, self.is_opening = -1, True

    cdef Block take(self):
        """Return the next block, or None."""
        if self.waiting:
            return self.waiting.pop(0)
        while self.left and self.passage < self.passages:
            passage = self.reading.passage(self.passage)
            kinds = REST if passage.start == names.CONTINUES else passage.kinds
            while self.at < len(kinds):
                text, self.at = passage.blocks[self.at], self.at + 1
                if text:  # an empty one is a quote that is withheld
                    self.left -= 1
                    return self.block_of(kinds[self.at - 1], text)
            self.passage, self.at = self.passage + 1, 0
        return None

    cdef Block block_of(self, Py_UCS4 kind, str text):
        cdef Block block = Block.__new__(Block)
        block.kind, block.text, block.is_heading = kind, text, kind in HEADINGS
        self.is_opening = self.is_opening and (block.is_heading or repeats(self.title, text))
        block.is_heading |= self.is_opening
        if self.reading.is_placed(self.passage):
            placed = self.reading.placed(self.passage).get(self.at - 1)
            block.offsets = placed[0] if placed else ()
        return block

    cdef int skip_headings(self) except -1:
        cdef Block block = self.take()
        while block is not None and block.is_heading:
            block = self.take()
        if block is not None:
            self.waiting.insert(0, block)
        return 0

    cdef int skip_to_prose(self, Py_ssize_t least, Py_ssize_t most, bint in_section) except -1:
        """Look at `most` blocks. If none is prose, leave only those, less the first headings."""
        cdef Block block
        passed = []
        while len(passed) < most:
            block = self.take()
            if block is None or (block.is_heading and in_section):
                break
            if len(block.text) >= least and not block.is_heading and block.kind != LINK:
                self.waiting.insert(0, block)
                return 0
            passed.append(block)
        self.waiting, self.left = passed, 0
        return self.skip_headings()


@cython.final
cdef class Excerpter:
    cdef Marker marker
    cdef set wanted
    cdef Py_ssize_t length, lead, fragment, most_fragments, most_blocks
    cdef Py_ssize_t least_prose, opening_blocks, under_heading

    def __cinit__(self, Marker marker not None, set wanted not None, rules):
        self.marker, self.wanted, self.length, self.lead = marker, wanted, rules.length, rules.lead
        self.fragment, self.most_fragments = rules.fragment, rules.most_fragments
        self.most_blocks, self.least_prose = rules.most_blocks, rules.least_prose
        self.opening_blocks, self.under_heading = rules.opening_blocks, rules.under_heading

    def summary(self, reading):
        cdef str description = reading.document.description
        if not repeats(reading.document.title, description):
            return self.cut(description, self.marker.all_marks(description), 0, self.length, False)
        cdef Blocks blocks = Blocks(reading, 0, 0)
        blocks.left = self.opening_blocks
        blocks.skip_to_prose(self.least_prose, self.opening_blocks, False)
        text, marks = self.marked(blocks.take())
        text, marks = self.extended(text, marks, 0, blocks)
        return self.cut(text, marks, 0, self.length, False)

    def excerpt(self, reading, Py_ssize_t passage, Py_ssize_t block):
        cdef Blocks blocks = Blocks(reading, passage, block)
        cdef Block first = blocks.take()
        cdef str section = reading.passage(passage).title
        if first is not None and first.is_heading:  # which the result shows already
            blocks.left = 2 * self.under_heading
            blocks.skip_headings()
            blocks.skip_to_prose(self.least_prose, self.under_heading, True)
            first = blocks.take() or first
        text, marks = self.marked(first)
        cdef Py_ssize_t start = self.first_shown(text, self.marker.without_lone(text, marks))
        is_torn = first is not None and first.kind == REST and not (start or text[:1].isupper())
        text, marks = self.extended(text, marks, start, blocks)
        whole, shown = self.cut(text, marks, start, self.length, is_torn)
        if repeats(blocks.title, whole) or repeats(section, whole):
            return self.summary(reading)
        missing = (self.wanted & reading.held) - terms_of(shown) if len(self.wanted) > 1 else None
        if missing:
            missing -= terms_of(self.marker.all_marks(f"{blocks.title} {section}"))
        others = self.fragments(reading, passage, missing) if missing else None
        if not others:
            return whole, shown
        ends = [end for opening, end, term in shown if opening == first_of(shown, term)]
        length = max(self.length - self.fragment * len(others), max(ends, default=0) + 20)
        others.insert(0, ((passage, block, start), self.cut(text, marks, start, length, is_torn)))
        return joined(others)

    cdef tuple marked(self, Block block):
        if block is None:
            return "", []
        return on_one_line(block.text, self.marker.all_marks(block.text, block.offsets))

    cdef tuple extended(self, str text, list marks, Py_ssize_t start, Blocks following):
        """Return the text with as many of the following blocks as the excerpt has room for."""
        cdef Block block
        for _ in range(self.most_blocks - 1):
            block = following.take() if len(text) - start < self.length else None
            if block is None or block.is_heading or block.kind == ROW:
                break
            text += " " if block.kind == REST or text[-1:] in ".:!?;,。" else " · "
            line, of_line = self.marked(block)
            text, marks = text + line, marks + moved(of_line, len(text))
        return text, marks

    cpdef Py_ssize_t first_shown(self, str text, list marks) except -1:
        cdef Py_ssize_t at, best = 0
        if len(text) > self.length:
            best = best_start(marks, self.length - self.lead)
        if best <= self.lead:
            return 0
        for at in reversed(range(best - self.lead, best)):
            if letter_at(text, at) == "。":
                return at + 1
            if at + 1 < best and ends_clause(text, at):
                return at + 2
        return text.find(" ", best - self.lead, best) + 1 or best - self.lead // 2

    cdef tuple cut(self, str text, list marks, Py_ssize_t start, Py_ssize_t length, bint is_torn):
        cdef Py_ssize_t space, opening, end
        opens_sentence = not is_torn and (start == 0 or text.endswith(SENTENCE_ENDS, 0, start))
        before, shown, after = "" if opens_sentence else "… ", text[start:start + length + 1], ""
        if len(shown) > length:
            space = shown.rfind(" ", length - self.lead * length // self.length)
            shown, after = shown[:space if space > 0 else length].rstrip(" ·"), " …"
        within = [
            (opening, end, term)
            for opening, end, term in marks
            if start <= opening and end <= start + len(shown)
        ]
        return before + shown + after, moved(within, len(before) - start)

    cdef list fragments(self, reading, Py_ssize_t shown, set missing):
        """Return a piece of the same section for each of the heaviest terms, with its place."""
        found, met = [], set()
        for term in sorted(missing, key=heaviest_first)[:self.most_fragments]:
            if term in met or (number := reading.nearest_with(term, shown)) is None:
                continue
            if reading.passage(number).anchor != reading.passage(shown).anchor:
                continue
            if (fragment := self.fragment_with(reading, number, term)) is not None:
                _, (_, marks) = fragment
                found.append(fragment)
                met |= terms_of(marks)
        return found

    cdef tuple fragment_with(self, reading, number, term):
        cdef Py_ssize_t at, start = 0, lead = self.fragment // 2
        for block, (offsets, terms) in reading.placed(number).items():
            if term not in terms:
                continue
            text = reading.passage(number).blocks[block]
            marks = self.marker.all_marks(text, offsets if reading.is_placed(number) else None)
            text, marks = on_one_line(text, marks)
            at = first_of(marks, term)
            if at > lead:
                start = text.find(" ", at - lead, at) + 1 or at - self.fragment // 3
            if at >= 0:
                return (number, block, start), self.cut(text, marks, start, self.fragment, False)
        return None


def heaviest_first(term):
    return -term.weight, term.typed


cdef bint ends_clause(str text, Py_ssize_t at) except -1:
    cdef Py_UCS4 before = letter_at(text, at - 1)
    if letter_at(text, at - 2) == "." and (is_alnum(before) or before == "_"):  # as in e.g.
        return False
    return letter_at(text, at) in ".?!;:" and letter_at(text, at + 1) == " "


cdef tuple joined(list fragments):
    """Return the fragments as one text, in the order of their places."""
    fragments.sort(key=itemgetter(0))
    text, marks = fragments[0][1]
    for _, (piece, of_piece) in fragments[1:]:
        text = text.removesuffix(" …") + (" " if piece.startswith("… ") else " … ")
        text, marks = text + piece, marks + moved(of_piece, len(text))
    return text, marks
