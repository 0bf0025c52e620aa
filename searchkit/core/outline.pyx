"""Collects a page's text into blocks and sections while its markup streams past."""

cimport cython

from searchkit.core.lines cimport is_blank, one_line, without_controls

from searchkit.core import blocks as names

cdef Py_UCS4 CELL = names.CELL, CODE = names.CODE, ITEM = names.ITEM, LINK = names.LINK
cdef Py_UCS4 ROW = names.ROW, TERM = names.TERM
cdef str OPENED_BY_NAME = (
    names.HEADINGS + names.ITEM + names.TERM + names.ROW + names.PARAGRAPH + names.DEFINITION
)
cdef int FRAME = names.FRAME

cdef enum:
    TERM_LEVEL = 10  # a defined term ranks below every heading
    ITEM_LEVEL = 1_000  # and a list item below every term
    LONGEST_TERM = 120
    LONGEST_NAME = 300
    LONGEST_CONTROL = 60
    WIDEST_TABLE = 50
    FARTHEST_FROM_HEADING = 5  # blocks, for a "read more" link


@cython.final
cdef class Outline:
    def __cinit__(self):
        self.blocks, self.entries, self.links_after_heading, self.columns = [], [], [], {}
        self.pieces, self.sections, self.item_numbers, self.spanned_until = [], [], [], {}
        self.kind, self.zone = names.PARAGRAPH, names.BODY
        self.first_heading = self.control = ""
        self.unlinked_heading = -FARTHEST_FROM_HEADING - 1
        self.forget_ids()

    cdef str raw_since(self, Py_ssize_t start, Py_ssize_t most_pieces):
        if len(self.pieces) == start + 1:
            return self.pieces[start]
        return "".join(self.pieces[start:start + most_pieces])

    cdef bint is_blank_from(self, Py_ssize_t start) except -1:
        for at in range(len(self.pieces) - 1, start - 1, -1):
            if not is_blank(self.pieces[at]):
                return False
        return True

    cdef int note_place(self, str name) except -1:
        if self.is_blank_from(self.taken):
            self.named_place = name
        else:
            self.late_place = (name, len(self.pieces))
        return 0

    cdef int enter_row(self) except -1:
        self.row_begins, self.next_column, self.last_column = True, 1, 0
        self.row += 1
        return 0

    cdef int enter_cell(self, str across, str down) except -1:
        while self.spanned_until and self.spanned_until.get(self.next_column, 0) > self.row:
            self.next_column += 1
        self.column = min(max(self.next_column, 1), WIDEST_TABLE)
        self.across = min(max(int(across[:3]), 1), WIDEST_TABLE) if across.isdecimal() else 1
        self.down = max(int(down[:3]), 1) if down.isdecimal() else 1
        self.next_column = self.column + self.across
        if self.down > 1:
            for column in range(self.column, self.next_column):
                self.spanned_until[column] = self.row + self.down
        return 0

    cdef int enter_item(self, str value) except -1:
        if self.item_numbers and self.item_numbers[-1] is not None:
            number = int(value[:9]) if value.isdecimal() else self.item_numbers[-1]
            self.item_number, self.item_numbers[-1] = str(number), number + 1
        return 0

    cdef int note_cell(self, Py_UCS4 kind) except -1:
        cdef bint starts_row = not self.last_column
        cdef int place = -self.column if starts_row else self.column
        if self.across > 1 or self.down > 1:
            self.columns[len(self.blocks)] = [place, self.across, self.down]
        elif self.column != self.last_column + 1 or kind != (ROW if starts_row else CELL):
            self.columns[len(self.blocks)] = place
        self.last_column = self.column
        return 0

    cdef int forget_ids(self) except -1:
        self.own_id = self.container_id = self.loose_id = self.named_place = ""
        self.opens_bold = False
        return 0

    cdef int drop_since(self, Py_ssize_t start) except -1:
        del self.pieces[max(start, self.taken):]
        return 0

    cdef int end_block(self) except -1:
        if self.is_blank_from(self.taken):
            self.taken = len(self.pieces)
            return 0
        raw = self.raw_since(self.taken, len(self.pieces))
        self.pieces.append(" ")
        self.taken = len(self.pieces)
        self.add(without_controls(raw).strip("\n").rstrip() if self.kind == CODE else one_line(raw))
        if self.late_place is not None:
            name, start = self.late_place
            self.late_place = None
            if self.is_blank_from(start):  # it ends a paragraph left unclosed
                self.named_place = self.loose_id = name
        return 0

    cdef int leave_block(self, Py_UCS4 outer_kind) except -1:
        self.end_block()
        if self.kind == ITEM != outer_kind:
            self.close_sections(ITEM_LEVEL)
        self.kind = outer_kind
        return 0

    cdef int add(self, str text) except -1:
        cdef Py_UCS4 kind = self.kind
        if self.link_letters and (text.endswith("]") or self.control):
            text = self.without_edit_link(text)
        if not text:
            return 0
        if is_heading(kind):
            self.open_section(<int>kind - ord("0"), "")
            if kind == "1" and not self.first_heading:
                self.first_heading = text
        elif self.link_letters >= len(text) and kind != CODE and not (kind == TERM and self.own_id):
            kind = LINK
        elif kind == TERM:
            self.open_section(TERM_LEVEL + self.list_depth, "")
        elif kind == CELL and self.row_begins:
            kind = ROW
        elif self.named_place and kind == ITEM:
            self.open_section(ITEM_LEVEL, self.named_place)
        elif self.opens_bold:
            self.open_section(TERM_LEVEL + self.list_depth, self.named_place)
            kind = TERM if len(text) <= LONGEST_TERM else kind
        if self.kind == CELL and kind != TERM:
            self.note_cell(kind)
        elif self.item_number is not None and self.kind == ITEM:
            self.columns[len(self.blocks)] = self.item_number
        self.item_number = None
        self.blocks.append((text, kind, self.sections[-1][1] if self.sections else "", self.zone))
        if self.first_link is not None:
            self.note_link(text, kind)
        elif is_heading(kind):
            self.unlinked_heading = len(self.blocks) - 1
        self.row_begins, self.link_letters, self.first_link = False, 0, None
        return self.forget_ids()

    cdef int note_link(self, str block, Py_UCS4 kind) except -1:
        """Take the first link of the newest block."""
        cdef Py_ssize_t at = len(self.blocks) - 1
        cdef str href, text
        href, text = self.first_link
        opens = kind == LINK or (kind in OPENED_BY_NAME and block.startswith(text))
        if opens or ((is_heading(kind) or kind == ITEM) and 3 * len(text) > len(block)):
            self.entries.append((at, href, text[:LONGEST_NAME]))
        if at - self.unlinked_heading <= FARTHEST_FROM_HEADING and block.endswith(text):
            self.links_after_heading.append((self.unlinked_heading, href, text))
        return 0

    cdef int note_card(self, str href, Py_ssize_t first) except -1:
        """Take a link that wraps the blocks from `first` on."""
        for at in range(first, len(self.blocks)):
            if is_heading(self.blocks[at][1]):
                first = at
                break
        self.entries.append((first, href, self.blocks[first][0][:LONGEST_NAME]))
        return 0

    cdef str without_edit_link(self, str text):
        """Cut links such as `[edit]` from the end of a heading, or from a line of their own."""
        control, self.control = self.control, ""
        before, bracket, inside = text[:-1].rpartition("[")
        is_bracketed = text.endswith("]") and bracket and 0 < len(inside) <= LONGEST_CONTROL
        is_mark = is_bracketed and "]" not in inside
        if is_mark and sum(map(str.isalnum, inside)) <= self.link_letters:
            kept = before.rstrip()
            is_cut = is_heading(self.kind) if kept else bool(control)
        else:
            kept = text.removesuffix(control).rstrip()
            is_cut = is_heading(self.kind) and "" != kept != text and control[0].isalpha()
            is_cut = is_cut and "edit" in (self.first_link or ("", ""))[0].lower()
        if is_cut:
            self.link_letters, self.first_link = 0, None
        return kept if is_cut else text

    cdef int open_section(self, int level, str anchor) except -1:
        anchor = anchor or self.own_id or self.container_id or self.loose_id
        if not anchor and level > TERM_LEVEL and self.blocks and self.blocks[-1][1] == names.TERM:
            return 0  # a second name for the same definition
        if anchor:
            self.interrupted = None
        elif level < TERM_LEVEL:
            self.interrupted, self.interrupted_at = self.sections[:], len(self.blocks)
        self.close_sections(level)
        if anchor and self.zone >= FRAME:
            self.sections.append((level, anchor))
        return 0

    cdef int close_sections(self, int level) except -1:
        while self.sections and self.sections[-1][0] >= level:
            self.sections.pop()
        return 0

    cdef int end_container(self, str name) except -1:
        """End the section of an element that held only a heading and links: that was a menu."""
        self.end_block()
        if self.sections and self.sections[-1][1] == name and self.blocks[-1][1] == names.LINK:
            for _, kind, anchor, _ in reversed(self.blocks):
                if anchor != name:
                    break
                if not (is_heading(kind) or kind == names.LINK):
                    return 0
            self.sections.pop()
        return 0

    cdef int end_box(self, Py_ssize_t first) except -1:
        """After a box with a heading of its own, such as a note, its section goes on."""
        if self.interrupted is not None and first == self.interrupted_at < len(self.blocks) - 1:
            self.sections, self.interrupted = self.interrupted, None
        return 0

    cdef int end_list(self) except -1:
        self.close_sections(TERM_LEVEL + self.list_depth)
        self.list_depth -= 1
        return 0

    cdef bint end_aside(self, Py_ssize_t first) except -1:
        """Make navigation of the blocks from `first` on, if they are a menu. Return True if so."""
        kinds = "".join([block[1] for block in self.blocks[first:]])
        if kinds.count(names.LINK) < 2 or kinds.strip(names.HEADINGS + names.LINK):
            return False
        self.blocks[first:] = [(*block[:3], names.NAVIGATION) for block in self.blocks[first:]]
        return True
