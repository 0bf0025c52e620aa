"""Walks the elements of a web page as its parser meets them, for its text and its links."""

cimport cython

from searchkit.core.lines cimport one_line
from searchkit.core.letters cimport is_ascii_letter, letter_at
from searchkit.core.outline cimport Outline, is_heading

from searchkit.core import blocks as names

cdef str TERM = names.TERM, CODE = names.CODE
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

cdef enum Action:
    END_BLOCK, END_CONTAINER, END_LINK, END_EMPHASIS, END_DRAWING, END_HIDING, END_ITEM


@cython.final
@cython.no_gc
@cython.freelist(64)
cdef class Ending:
    """What to do when an open element ends, and how things stood when it began."""

    cdef Action action
    cdef Py_ssize_t depth, piece, block, link
    cdef str tag, kind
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
    cdef dict tags, attributes, kinds
    cdef list endings
    cdef Py_ssize_t depth, last_link_end, after_number, articles
    cdef readonly Py_ssize_t headlines
    cdef str hidden_by, end_mark
    cdef Py_ssize_t hidden_depth, templates  # of the hiding element, and within it

    def __cinit__(self, rules, notes):
        self.rules, self.notes, self.end_mark = rules, notes, rules.END_MARK
        self.tags, self.attributes, self.kinds = rules.TAGS, rules.ATTRIBUTES, rules.KINDS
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
        if self.hidden_by == "noscript":
            self.noscript.data(text)
        self.outline.pieces.append(text)

    cpdef start(self, str tag, given):
        # lxml's own empty mapping is slow to ask.
        cdef dict attributes = given if type(given) is dict else NO_ATTRIBUTES
        cdef int of_tag = self.tags.get(tag, 0), calls = of_tag
        self.depth += 1
        if tag != "span":
            self.after_number = -1
        if self.hidden_by is not None:
            if self.hidden_by == "noscript":
                self.noscript.start(tag, attributes)
            self.start_hidden(tag, attributes)
            return
        for name in attributes:
            calls |= <int>self.attributes.get(name, 0)
        if tag == self.end_mark:
            self.close_up_to(attributes.get("of", "").lower())
        elif of_tag & NOT_TEXT and "shadowrootmode" not in attributes:
            self.hide(tag, attributes)
        elif tag == "button" and attributes.get("type") == "submit":
            self.hide(tag, attributes)
        else:
            self.start_shown(tag, attributes, calls)

    cdef int start_shown(self, str tag, dict attributes, int calls) except -1:
        if calls & (BLOCK | ZONING):
            self.start_block(tag, attributes, calls)
        if calls & ITEM and self.notes is not None:
            self.at_end(END_ITEM, tag).note = self.notes.item(self, tag, attributes)
        if not (calls & NAMING and self.note_names(tag, attributes, calls)):
            if self.outline.named_place:
                self.note_label(tag, attributes)
        if tag == "a" or tag == "area":
            self.start_link(tag, attributes)
        elif calls & EMPHASIS:
            self.at_end(END_EMPHASIS, tag)
        elif calls & SPACED:
            self.add_space(tag, attributes)
        elif tag == "svg":
            self.at_end(END_DRAWING, tag).note = self.title
        elif calls & NOTED and attributes and self.notes is not None:
            self.add_bare_link(self.notes.element(self, tag, attributes))
        return 0

    cpdef end(self, str tag):
        cdef list pieces = self.outline.pieces
        cdef str last = pieces[-1] if pieces and tag == "span" and self.hidden_by is None else ""
        self.after_number = len(pieces) if "0" <= letter_at(last, len(last) - 1) <= "9" else -1
        if self.hidden_by == "noscript" and self.depth > self.hidden_depth:
            self.noscript.end(tag)
        self.close_from(self.depth)
        self.depth -= 1

    cpdef close(self):
        self.outline.end_block()

    cdef Ending at_end(self, Action action, str tag):
        cdef Ending ending = Ending.__new__(Ending)
        ending.action, ending.tag, ending.depth = action, tag, self.depth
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
            if ending.tag == tag:
                return self.close_from(ending.depth)
        return 0

    cdef int start_block(self, str tag, dict attributes, int calls) except -1:
        cdef Outline outline = self.outline
        cdef int zone = outline.zone
        if calls & ZONING:
            zone = self.rules.zone_of(tag, attributes, zone, self.within[-MOST_UNCLOSED:])
        if not calls & BLOCK and zone == outline.zone:
            return 0
        outline.end_block()
        ending = self.at_end(END_BLOCK, tag)
        ending.kind, ending.zone, ending.link = outline.kind, outline.zone, len(self.links)
        outline.kind, outline.zone = self.kinds.get(tag, outline.kind), zone
        if tag == "tr":
            outline.enter_row()
        elif tag == "td" or tag == "th":
            outline.enter_cell(attributes.get("colspan", ""))
        elif tag == "dl":
            outline.list_depth += 1
        elif tag == "h1":
            self.headlines += 1
            self.headline_articles.update(filter(None, [self.within[-1][1]]))
        elif is_context(tag):
            self.articles += tag == "article"
            self.within.append((tag, self.articles if tag == "article" else self.within[-1][1]))
        return 0

    cdef int end_block(self, Ending ending) except -1:
        self.outline.leave_block(ending.kind)
        self.outline.zone = ending.zone
        if ending.tag == "dl":
            self.outline.end_list()
        elif is_context(ending.tag):
            self.within.pop()
        elif ending.tag == "aside" and ending.zone == names.MAIN:
            if self.outline.end_aside(ending.block):
                own = self.links[ending.link:]
                self.links[ending.link:] = [(*each[:3], NAVIGATION) for each in own]
        return 0

    cdef bint note_names(self, str tag, dict attributes, int calls) except -1:
        """Return False if the element has no name that a link could lead to."""
        cdef Outline outline = self.outline
        place = attributes.get("name") if tag == "a" else None
        name = attributes.get("id") or place
        if not name:
            return False
        self.ids.append(name)
        if calls & CONTROL or outline.zone <= NAVIGATION:
            pass
        elif is_heading(outline.kind) or outline.kind == TERM:
            outline.own_id = outline.own_id or name
        elif calls & BLOCK:
            outline.container_id = self.at_end(END_CONTAINER, None).note = name
        else:
            outline.loose_id = name
        if place is not None:
            self.ids.append(place)
            outline.note_place(place)
        return True

    cdef int note_label(self, str tag, dict attributes) except -1:
        """Note that a block opens in bold, or with a label that only programs are meant to see."""
        is_hidden = "display:none" in attributes.get("style", "").replace(" ", "")
        if (tag in ("b", "strong") or is_hidden) and self.outline.is_blank_from(self.outline.taken):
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

    cdef int start_link(self, str tag, dict attributes) except -1:
        if "href" in attributes:
            if self.last_link_end == len(self.outline.pieces):
                self.data(" ")  # links that touch are set apart by a style sheet
            self.at_end(END_LINK, tag).note = attributes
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
                self.emphasis.append((text, ending.tag, self.outline.zone))
        return 0

    cdef int hide(self, str tag, dict attributes) except -1:
        self.start_hidden(tag, attributes)
        self.at_end(END_HIDING, tag).note = attributes.get("type", "")
        if tag == "iframe":
            self.add_bare_link(attributes.get("src"))
        elif tag == "noscript" and self.notes is None:
            self.endings.pop()
            return 0
        elif tag == "noscript":
            self.noscript = self.noscript or Walker(self.rules, None)
            self.noscript.outline.zone = self.outline.zone
        self.hidden_by, self.hidden_depth = tag, self.depth
        return 0

    cdef int start_hidden(self, str tag, dict attributes) except -1:
        if "id" in attributes:
            self.ids.append(attributes["id"])
        if self.hidden_by != "template":
            self.add_bare_link(attributes.get("href") if tag == "a" else None)
        elif tag == "template":
            self.templates += 1
        elif tag == self.end_mark and attributes.get("of", "").lower() == "template":
            self.templates -= 1
            if self.templates < 0:
                self.close_up_to("template")
        return 0

    cdef int unhide(self, Ending ending) except -1:
        if ending.tag == "title" and self.title is None:
            self.title = one_line(self.outline.raw_since(ending.piece, LABEL_PIECES))
        elif ending.tag == "noscript":
            self.noscript.close()
        elif ending.note and self.notes is not None:
            self.notes.script(ending.note, "".join(self.outline.pieces[ending.piece:]))
        self.hidden_by, self.templates = None, 0
        return self.outline.drop_since(ending.piece)


cdef bint is_context(str tag) except -1:
    return tag in ("article", "section", "header", "footer")
