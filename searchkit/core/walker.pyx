"""Walks the elements of a web page as its parser meets them, for its text and its links."""

cimport cython

from searchkit.core.lines cimport one_line
from searchkit.core.letters cimport is_ascii_letter, letter_at
from searchkit.core.outline cimport Outline, is_heading

from searchkit.core import blocks as names

cdef Py_UCS4 TERM = names.TERM, CODE = names.CODE
cdef int NAVIGATION = names.NAVIGATION
cdef dict NO_ATTRIBUTES = {}

cpdef enum:
    # What a tag or an attribute calls for.
    BLOCK = 1
    ZONING = 2
    NOT_TEXT = 4
    EMPHASIS = 8
    SPACED = 16
    CONTROL = 32
    NOTED = 64
    ITEM = 128
    NAMING = 256

cdef enum:
    LONGEST_LABEL = 120
    LABEL_PIECES = 60
    ITEM_PIECES = 200
    MOST_UNCLOSED = 100

# The tags that have a part of their own in the walk. Numbers compare quicker than names.
cdef enum Tag:
    OTHER, LINK, AREA, ARTICLE, ASIDE, BUTTON, CELL, CONTEXT, DEFINITIONS, DRAWING, HEADLINE, MARK
    ROW, SPAN, TABLE, BULLETS, NUMBERS, LIST_ITEM

cdef dict TAGS = {
    "a": LINK, "area": AREA, "article": ARTICLE, "aside": ASIDE, "button": BUTTON, "td": CELL,
    "th": CELL, "section": CONTEXT, "header": CONTEXT, "footer": CONTEXT, "dl": DEFINITIONS,
    "svg": DRAWING, "h1": HEADLINE, "tr": ROW, "span": SPAN, "table": TABLE, "ul": BULLETS,
    "ol": NUMBERS, "li": LIST_ITEM,
}

cdef enum Action:
    END_BLOCK, END_CONTAINER, END_LINK, END_EMPHASIS, END_DRAWING, END_HIDING, END_ITEM


@cython.final
cdef class Meaning:
    """What the rules say of one tag."""

    cdef Tag tag
    cdef int calls
    cdef str name
    cdef Py_UCS4 kind  # of the block that it opens, or 0


cdef Meaning meaning_of(rules, str name):
    cdef Meaning meaning = Meaning()
    meaning.tag = MARK if name == rules.END_MARK else TAGS.get(name, OTHER)
    meaning.name, meaning.calls = name, rules.TAGS.get(name, 0)
    meaning.kind = rules.KINDS.get(name, "\0")
    return meaning


@cython.final
@cython.no_gc
@cython.freelist(64)
cdef class Ending:
    """What to do when an open element ends, and how things stood when it began."""

    cdef Action action
    cdef Py_ssize_t depth, piece, block, link
    cdef Meaning element
    cdef Py_UCS4 kind
    cdef int zone
    cdef object note


@cython.final
cdef class Walker:
    cdef readonly Outline outline
    cdef readonly list ids, links, emphasis, within
    cdef readonly set headline_articles
    cdef readonly object title
    cdef readonly Walker noscript
    cdef object rules, notes
    cdef dict meanings, attributes
    cdef list endings
    cdef Py_ssize_t depth, last_link_end, after_number, articles, opened_at, line_number
    cdef readonly Py_ssize_t headlines
    cdef str hidden_by
    cdef bint in_noscript
    cdef Py_ssize_t numbered_block
    cdef bint is_one_line  # only a style sheet breaks the lines of its code
    cdef Py_ssize_t hidden_depth, hidden_alike  # of the hiding element; open ones of its name in it

    def __cinit__(self, rules, notes):
        self.rules, self.notes, self.meanings, self.attributes = rules, notes, {}, rules.ATTRIBUTES
        self.outline, self.ids, self.links, self.emphasis = Outline(), [], [], []
        self.endings, self.within, self.headline_articles = [], [("", 0)], set()
        self.last_link_end = self.after_number = -1

    @property
    def kind(self):
        return self.outline.kind

    cpdef data(self, str text):
        if text is None:
            return
        # A line's number in a listing of code is set apart from the code only by a style sheet.
        if self.after_number == len(self.outline.pieces):
            if is_ascii_letter(letter_at(text, 0)) or text.startswith("_"):
                self.outline.pieces.append(" ")
        if self.in_noscript:
            self.noscript.data(text)
        self.outline.pieces.append(text)

    cpdef start(self, str tag, given):
        # lxml's own empty mapping is slow to ask.
        cdef dict attributes = given if type(given) is dict else NO_ATTRIBUTES
        cdef Meaning element = self.meanings.get(tag)
        if element is None:
            element = self.meanings[tag] = meaning_of(self.rules, tag)
        cdef int calls = element.calls
        self.depth += 1
        self.opened_at = len(self.outline.pieces)
        if element.tag != SPAN:
            self.after_number = -1
        if self.hidden_by is not None:
            if self.in_noscript:
                self.noscript.start(tag, attributes)
            self.start_hidden(element, attributes)
            return
        for name in attributes:
            calls |= <int>self.attributes.get(name, 0)
        if element.tag == MARK:
            self.close_up_to(attributes.get("of", "").lower())
        elif calls & NOT_TEXT and "shadowrootmode" not in attributes:
            self.hide(element, attributes)
        elif element.tag == BUTTON and attributes.get("type") == "submit":
            self.hide(element, attributes)
        else:
            self.start_shown(element, attributes, calls)

    cdef int start_shown(self, Meaning element, dict attributes, int calls) except -1:
        if calls & (BLOCK | ZONING):
            self.start_block(element, attributes, calls)
        if calls & ITEM and self.notes is not None:
            self.at_end(END_ITEM, element).note = self.notes.item(self, element.name, attributes)
        if not (calls & NAMING and self.note_names(element, attributes)):
            if self.outline.named_place or self.outline.late_place is not None:
                self.note_label(element.name, attributes)
        if element.tag == LINK or element.tag == AREA:
            self.start_link(element, attributes)
        elif calls & EMPHASIS:
            self.at_end(END_EMPHASIS, element)
        elif calls & SPACED:
            self.add_space(element.name, attributes)
        elif element.tag == DRAWING:
            self.at_end(END_DRAWING, element).note = self.title
        elif calls & NOTED and attributes and self.notes is not None:
            self.add_bare_link(self.notes.element(self, element.name, attributes))
        return 0

    cpdef end(self, str tag):
        cdef list pieces = self.outline.pieces
        cdef str last = pieces[-1] if pieces else ""
        is_number = "0" <= letter_at(last, len(last) - 1) <= "9" and tag == "span"
        self.after_number = len(pieces) if is_number and self.hidden_by is None else -1
        if self.in_noscript and self.depth > self.hidden_depth:
            self.noscript.end(tag)
        self.close_from(self.depth)
        self.depth -= 1
        if self.outline.kind == CODE and len(pieces) == self.opened_at + 1 and len(last) < 9:
            self.set_number_apart(pieces)

    cdef int set_number_apart(self, list pieces) except -1:
        """An element of only digits numbers a line of code if it opens one, or counts on."""
        cdef str digits = pieces[-1].strip().rstrip(".:")
        cdef Py_ssize_t at = len(pieces) - 1
        if at < self.outline.taken or not (digits.isascii() and digits.isdigit()):
            return 0
        opens_line = at == self.outline.taken or pieces[at - 1].rstrip(" ").endswith("\n")
        counts_on = self.numbered_block == len(self.outline.blocks) and self.is_one_line
        counts_on = counts_on and not pieces[at - 1].endswith(" ")
        if opens_line or (counts_on and int(digits) == self.line_number + 1):
            pieces[at] = ("" if opens_line else "\n") + pieces[at].rstrip() + " "
            self.is_one_line = at == self.outline.taken or not opens_line
            self.line_number, self.numbered_block = int(digits), len(self.outline.blocks)
        self.opened_at = -2
        return 0

    cpdef close(self):
        self.outline.end_block()

    cdef Ending at_end(self, Action action, Meaning element):
        cdef Ending ending = Ending.__new__(Ending)
        ending.action, ending.element, ending.depth = action, element, self.depth
        ending.piece, ending.block = len(self.outline.pieces), len(self.outline.blocks)
        self.endings.append(ending)
        return ending

    cdef int close_from(self, Py_ssize_t depth) except -1:
        cdef Ending ending
        while self.endings and (<Ending>self.endings[-1]).depth >= depth:
            ending = self.endings.pop()
            if ending.action == END_BLOCK:
                self.end_block(ending)
            elif ending.action == END_LINK:
                self.end_link(ending)
            elif ending.action == END_CONTAINER:
                self.outline.end_container(ending.note)
            elif ending.action == END_EMPHASIS:
                self.end_emphasis(ending)
            elif ending.action == END_DRAWING:
                self.title = ending.note  # a drawing's title is not the page's
            elif ending.action == END_ITEM:
                ending.note(self.outline.raw_since(ending.piece, ITEM_PIECES), self.headlines)
            else:
                self.unhide(ending)
        return 0

    cdef int close_up_to(self, str tag) except -1:
        """End the innermost such element, with all that is open inside it."""
        cdef Ending ending
        for ending in self.endings[:-MOST_UNCLOSED - 1:-1]:
            if ending.element.name == tag:
                return self.close_from(ending.depth)
        return 0

    cdef int start_block(self, Meaning element, dict attributes, int calls) except -1:
        cdef Outline outline = self.outline
        cdef int zone = outline.zone
        if calls & ZONING:
            zone = self.rules.zone_of(element.name, attributes, zone, self.within[-MOST_UNCLOSED:])
        if not calls & BLOCK and zone == outline.zone:
            return 0
        outline.end_block()
        ending = self.at_end(END_BLOCK, element)
        ending.kind, ending.zone, ending.link = outline.kind, outline.zone, len(self.links)
        outline.kind, outline.zone = element.kind or outline.kind, zone
        if element.tag == ROW:
            outline.enter_row()
        elif element.tag == CELL:
            outline.enter_cell(attributes.get("colspan", ""), attributes.get("rowspan", ""))
        elif element.tag == TABLE:
            outline.spanned_until = {}
        elif element.tag == LIST_ITEM:
            outline.enter_item(attributes.get("value", ""))
        elif element.tag == BULLETS:
            outline.item_numbers.append(None)
        elif element.tag == NUMBERS:
            start = attributes.get("start", "")
            outline.item_numbers.append(int(start[:9]) if start.isdecimal() else 1)
        elif element.tag == DEFINITIONS:
            outline.list_depth += 1
        elif element.tag == HEADLINE:
            self.headlines += 1
            self.headline_articles.update(filter(None, [self.within[-1][1]]))
        elif element.tag == ARTICLE:
            self.articles += 1
            self.within.append((element.name, self.articles))
        elif element.tag == CONTEXT:
            self.within.append((element.name, self.within[-1][1]))
        return 0

    cdef int end_block(self, Ending ending) except -1:
        self.outline.leave_block(ending.kind)
        self.outline.zone = ending.zone
        self.outline.end_box(ending.block)
        if ending.element.tag == DEFINITIONS:
            self.outline.end_list()
        elif ending.element.tag in (BULLETS, NUMBERS):
            self.outline.item_numbers.pop()
        elif ending.element.tag in (ARTICLE, CONTEXT):
            self.within.pop()
        elif ending.element.tag == ASIDE and ending.zone == names.MAIN:
            if self.outline.end_aside(ending.block):
                menu = self.links[ending.link:]
                self.links[ending.link:] = [(*link[:3], NAVIGATION) for link in menu]
        return 0

    cdef bint note_names(self, Meaning element, dict attributes) except -1:
        """Return False if the element has no name that a link could lead to."""
        cdef Outline outline = self.outline
        place = attributes.get("name") if element.tag == LINK else None
        name = attributes.get("id") or place
        if not name:
            return False
        self.ids.append(name)
        if element.calls & CONTROL or outline.zone <= NAVIGATION:
            pass
        elif is_heading(outline.kind) or outline.kind == TERM:
            outline.own_id = outline.own_id or name
        elif element.calls & BLOCK:
            outline.container_id = self.at_end(END_CONTAINER, element).note = name
        else:
            outline.loose_id = name
        if place is not None:
            self.ids.append(place)
            outline.note_place(place)
        return True

    cdef int note_label(self, str tag, dict attributes) except -1:
        """Note that a block opens in bold, or with a label that only programs are meant to see."""
        is_hidden = "display:none" in attributes.get("style", "").replace(" ", "")
        late = self.outline.late_place
        if is_hidden and late is not None and self.outline.is_blank_from(late[1]):
            self.outline.end_block()  # a paragraph left unclosed ends before the anchor's label
        is_label = self.outline.named_place and (tag in ("b", "strong") or is_hidden)
        if is_label and self.outline.is_blank_from(self.outline.taken):
            self.outline.opens_bold = True
        return 0

    cdef int add_space(self, str tag, dict attributes) except -1:
        if tag == "img":
            alt = attributes.get("alt", "").strip()
            # One word is an icon's label or a file's name.
            self.data(f" {alt} " if " " in alt or is_heading(self.outline.kind) else " ")
            return 0
        self.data("\n" if tag == "br" else " ")
        if tag == "input" and attributes.get("type", "text").lower() in ("text", "search"):
            self.outline.forget_ids()  # they were those of a search box
        return 0

    cdef int start_link(self, Meaning element, dict attributes) except -1:
        if "href" in attributes:
            if self.last_link_end == len(self.outline.pieces):
                self.data(" ")  # links that touch are set apart by a style sheet
            self.at_end(END_LINK, element).note = attributes
        return 0

    cdef int end_link(self, Ending ending) except -1:
        cdef Outline outline = self.outline
        cdef dict attributes = ending.note
        cdef str href = attributes["href"]
        cdef str text = one_line(outline.raw_since(ending.piece, LABEL_PIECES))
        cdef bint within_page = href.startswith("#")
        if within_page and len(text) <= 2 and not text.isalnum():
            return outline.drop_since(ending.piece)  # a heading's permalink sign
        if len(outline.blocks) > ending.block:
            outline.note_card(href, ending.block)
        elif not within_page or outline.kind != TERM:
            outline.link_letters += len(text)
            if "?" in href:
                outline.control = text
            if text and outline.first_link is None and self.leads_to_a_page(href):
                outline.first_link = (href, text)
        self.last_link_end = len(outline.pieces)
        follow = "rel" not in attributes or "nofollow" not in attributes["rel"].lower()
        self.links.append((href, text[:LONGEST_LABEL], follow, outline.zone))
        return 0

    cdef bint leads_to_a_page(self, str href) except -1:
        cdef Py_ssize_t at = href.find("#")
        return at < 0 or (letter_at(href, at + 1) in "/!" and bool(self.rules.route_of(href)))

    cdef int add_bare_link(self, href) except -1:
        if href:
            self.links.append((href, "", True, NAVIGATION))
        return 0

    cdef int end_emphasis(self, Ending ending) except -1:
        if self.outline.kind != TERM and self.outline.kind != CODE:
            text = one_line(self.outline.raw_since(ending.piece, LABEL_PIECES))
            if 1 < len(text) <= LONGEST_LABEL:
                self.emphasis.append((text, ending.element.name, self.outline.zone))
        return 0

    cdef int hide(self, Meaning element, dict attributes) except -1:
        self.start_hidden(element, attributes)
        if element.name == "iframe":
            self.add_bare_link(attributes.get("src"))
        elif element.name == "noscript":
            if self.notes is None:  # this is the walker of what stands there
                return 0
            self.noscript = self.noscript or Walker(self.rules, None)
            self.noscript.outline.zone, self.in_noscript = self.outline.zone, True
        self.at_end(END_HIDING, element).note = attributes.get("type", "")
        self.hidden_by, self.hidden_depth = element.name, self.depth
        return 0

    cdef int start_hidden(self, Meaning element, dict attributes) except -1:
        if "id" in attributes:
            self.ids.append(attributes["id"])
        if element.name == self.hidden_by:
            self.hidden_alike += 1
        elif element.tag == MARK and attributes.get("of", "").lower() == self.hidden_by:
            self.hidden_alike -= 1
            if self.hidden_alike < 0:
                self.close_up_to(self.hidden_by)
        elif element.tag == LINK and self.hidden_by != "template":
            self.add_bare_link(attributes.get("href"))
        return 0

    cdef int unhide(self, Ending ending) except -1:
        if self.hidden_by == "title" and self.title is None:
            self.title = one_line(self.outline.raw_since(ending.piece, LABEL_PIECES))
        elif self.in_noscript:
            self.noscript.close()
        elif ending.note and self.notes is not None:
            self.notes.script(ending.note, "".join(self.outline.pieces[ending.piece:]))
        self.hidden_by, self.in_noscript, self.hidden_alike = None, False, 0
        return self.outline.drop_since(ending.piece)


include "tree.pxi"
include "stream.pxi"
