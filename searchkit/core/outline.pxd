cimport cython


@cython.final
cdef class Outline:
    cdef readonly list blocks, entries, links_after_heading
    cdef readonly dict columns
    cdef readonly str first_heading
    cdef list pieces
    cdef Py_ssize_t taken  # how many of the pieces are in blocks
    cdef Py_UCS4 kind
    cdef int zone, list_depth
    cdef bint row_begins
    cdef int column, next_column, last_column, across, down
    cdef Py_ssize_t row
    cdef dict spanned_until  # by column, the row in which a cell from above ends
    cdef list item_numbers  # the next of each open list; None in one with bullets
    cdef str item_number  # of the next block
    cdef Py_ssize_t link_letters, unlinked_heading
    cdef tuple first_link  # of the open block: href and text
    cdef str control  # the text of a link in it that may act on the page, as "edit" does
    # Ids that could name the next block: its own, its container's, any other before it.
    cdef str own_id, container_id, loose_id
    # An `<a name>` before the next block. It starts a section if that is bold, or a list item.
    cdef str named_place
    cdef bint opens_bold
    cdef tuple late_place  # one after text, and the piece after it
    cdef list sections  # the open ones, each as its level and its anchor
    cdef list interrupted  # those that a heading with no anchor has closed
    cdef Py_ssize_t interrupted_at  # that heading's block

    cdef str raw_since(self, Py_ssize_t start, Py_ssize_t most_pieces)
    cdef bint is_blank_from(self, Py_ssize_t start) except -1
    cdef int note_place(self, str name) except -1
    cdef int enter_row(self) except -1
    cdef int enter_cell(self, str across, str down) except -1
    cdef int enter_item(self, str value) except -1
    cdef int note_cell(self, Py_UCS4 kind) except -1
    cdef int forget_ids(self) except -1
    cdef int drop_since(self, Py_ssize_t start) except -1
    cdef int end_block(self) except -1
    cdef int leave_block(self, Py_UCS4 outer_kind) except -1
    cdef int add(self, str text) except -1
    cdef int note_link(self, str block, Py_UCS4 kind) except -1
    cdef int note_card(self, str href, Py_ssize_t first) except -1
    cdef str without_edit_link(self, str text)
    cdef int open_section(self, int level, str anchor) except -1
    cdef int close_sections(self, int level) except -1
    cdef int end_container(self, str name) except -1
    cdef int end_box(self, Py_ssize_t first) except -1
    cdef int end_list(self) except -1
    cdef bint end_aside(self, Py_ssize_t first) except -1


cdef inline bint is_heading(Py_UCS4 kind) noexcept:
    return "1" <= kind <= "6"
