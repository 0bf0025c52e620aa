"""Cuts a text into passages, in the form that index/passages.py reads."""

from searchkit.core.outline cimport is_heading

from searchkit.core import blocks as names

cdef Py_UCS4 TERM = names.TERM
cdef str BLOCK_END = names.BLOCK_END

cpdef enum:
    LONGEST_BLOCK = 1_600

cdef enum:
    USUAL_LENGTH = 800
    LONGEST_SECTION_TITLE = 100
    MOST_HEADINGS = 8  # in a row, before another passage starts


cdef list first_blocks(str kinds, list blocks, list anchors):
    """Return where passages start. Each lies within one section, and a longer block is alone."""
    cdef Py_ssize_t at, added, first = 0, length = 0
    cdef bint joins, follows_label = False, may_grow = False
    cdef Py_UCS4 kind
    firsts = []
    for at in range(len(blocks)):
        kind, added = kinds[at], len(blocks[at])
        if follows_label and length <= USUAL_LENGTH:  # the text under a heading stays with it
            joins = added <= LONGEST_BLOCK and not (is_heading(kind) and at - first > MOST_HEADINGS)
        else:
            joins = not is_heading(kind) and length + added <= USUAL_LENGTH
        if may_grow and joins and anchors[at] == anchors[first]:
            length += added
        else:
            first, length, may_grow = at, added, added <= LONGEST_BLOCK
            firsts.append(at)
        follows_label = is_heading(kind) or kind == TERM
    return firsts


def cut(str page_title not None, str kinds not None, list blocks not None, list anchors not None):
    cdef Py_ssize_t at, first, end, top = 0  # the first heading
    cdef list firsts = first_blocks(kinds, blocks, anchors) + [len(blocks)]
    cdef list passages = [], lengths = []
    cdef dict titles = {}
    cdef str anchor, text, start
    while top < len(kinds) and not is_heading(kinds[top]):
        top += 1
    for at in range(len(firsts) - 1):
        first, end = firsts[at], firsts[at + 1]
        anchor, text, start = anchors[first], blocks[first], names.OPENS_BLOCK
        if anchor not in titles:
            start = names.OPENS_SECTION
            is_page_title = first <= top and text in page_title
            titles[anchor] = title_of(anchor, kinds[first], text, is_page_title)
        if len(text) <= LONGEST_BLOCK:
            text = BLOCK_END.join(blocks[first:end])
            passages.append(stored(start, anchor, titles[anchor], kinds[first:end], text))
            lengths.append(len(text) + 1)
            continue
        for text in pieces_of(text):
            passages.append(stored(start, anchor, titles[anchor], kinds[first], text))
            lengths.append(len(text))
            start = names.CONTINUES
        lengths[-1] += 1
    return passages, lengths


cdef bytes stored(str start, str anchor, str title, str kinds, str text):
    return BLOCK_END.join((start, anchor, title, kinds, text)).encode()


cdef str title_of(str anchor, Py_UCS4 kind, str first_block, bint is_page_title):
    if anchor.startswith("page="):
        return f"Page {anchor[5:]}"
    if anchor.startswith("slide=") and not is_heading(kind):
        return f"Slide {anchor[6:]}"
    if not anchor or (is_page_title and not anchor.startswith(("slide=", "sheet="))):
        return ""
    if len(first_block) > LONGEST_SECTION_TITLE:
        return first_block[:LONGEST_SECTION_TITLE].rpartition(" ")[0] + " …"
    return first_block


cpdef list pieces_of(str text):
    cdef Py_ssize_t start = 0, end, at
    cdef list pieces = []
    while len(text) > LONGEST_BLOCK and len(text) - start > LONGEST_BLOCK * 3 // 4:
        end = start + USUAL_LENGTH + 200
        for ending in (". ", "\n", "。", " "):
            at = text.rfind(ending, start + USUAL_LENGTH // 2, end)
            if at > 0:
                end = at + len(ending)
                break
        pieces.append(text[start:end])
        start = end
    return pieces + [text[start:]]
