"""Groups the blocks of a text into passages."""

from searchkit.core.outline cimport is_heading

from searchkit.core import blocks as names

cdef Py_UCS4 TERM = names.TERM
cdef Py_ssize_t MOST_HEADINGS = 8  # in a row, before another passage starts


def first_blocks(
    str kinds not None,
    list blocks not None,
    list anchors not None,
    Py_ssize_t usual_length,
    Py_ssize_t longest_block,
):
    cdef Py_ssize_t at, added, first = 0, length = 0
    cdef bint joins, follows_label = False, may_grow = False
    cdef Py_UCS4 kind
    firsts = []
    for at in range(len(blocks)):
        kind, added = kinds[at], len(blocks[at])
        if follows_label and length <= usual_length:  # the text under a heading stays with it
            joins = added <= longest_block and not (is_heading(kind) and at - first > MOST_HEADINGS)
        else:
            joins = not is_heading(kind) and length + added <= usual_length
        if may_grow and joins and anchors[at] == anchors[first]:
            length += added
        else:
            first, length, may_grow = at, added, added <= longest_block
            firsts.append(at)
        follows_label = is_heading(kind) or kind == TERM
    return firsts
