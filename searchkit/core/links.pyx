"""Gathers the links of a page by the address that they lead to, packs them, and inverts them.

The numbers of the pages that they lead to are stored apart, in four bytes each. Of a link there is:

    a number of flags, and then its sitemap's date, if it has one
    its texts, its menu text, its fragments and its entry's name, each after its size
"""

cimport cython
from libc.stdint cimport int64_t, uint32_t
from libc.string cimport memcpy

from searchkit.core.buffers cimport (
    Buffer,
    Cursor,
    contents,
    fail,
    open_cursor,
    put_bytes,
    put_number,
    take_bytes,
    take_number,
)
from searchkit.core.letters cimport letter_at

from urllib.parse import unquote

cdef Py_ssize_t MOST_TEXTS = 30
cdef int64_t EARLIEST = -(1 << 40)  # dates are stored as the seconds since then

cdef enum:
    FOLLOW = 1
    HAS_TEASER = 2
    HAS_DATE = 4

cdef enum Part:
    TEXTS, MENU_TEXT, FRAGMENTS, ENTRY, PARTS


@cython.final
@cython.no_gc
cdef class Link:
    cdef public bint follow, has_teaser
    cdef public object listed_date
    cdef public list texts, fragments
    cdef public str menu_text, entry

    def __cinit__(self, bint follow=False):
        self.follow, self.texts, self.fragments, self.menu_text, self.entry = follow, [], [], "", ""


def gather(anchors, int content_zone, bint has_routes, targets, dict links not None):
    cdef str href, text, reference, fragment
    cdef bint follow
    cdef int zone
    cdef Py_ssize_t mark
    cdef Link link
    cdef dict by_reference = {}
    for href, text, follow, zone in anchors:
        mark = href.find("#")
        if mark < 0 or (has_routes and letter_at(href, mark + 1) in "/!"):
            reference, fragment = href, ""
        else:
            reference, fragment = href[:mark], href[mark + 1:]
        link = by_reference.get(reference)
        if link is None:
            # The mark keeps a space before it in the address, as browsers do.
            target = targets(reference + "#" if reference.endswith(" ") and mark > 0 else reference)
            if target is None:
                continue
            link = links.get(target)
            if link is None:
                link = links[target] = Link.__new__(Link)
            by_reference[reference] = link
        link.follow |= follow
        if fragment:
            fragment = fragment.strip()
            link.fragments.append(unquote(fragment) if "%" in fragment else fragment)
        if zone != content_zone:
            link.menu_text = link.menu_text or text
        elif text and len(link.texts) < MOST_TEXTS and text not in link.texts:
            link.texts.append(text)
    return by_reference


def mark_entries(links, teased, str listed_as not None):
    cdef Link link
    for link in links:
        link.has_teaser = bool(listed_as) or link.entry in teased
        if listed_as and (link.texts or not link.menu_text):
            link.entry = listed_as


def pack_links(links, bint follow=True):
    cdef Buffer packed = Buffer()
    cdef Link link
    cdef int flags
    for link in links:
        flags = FOLLOW if follow and link.follow else 0
        if link.has_teaser:
            flags |= HAS_TEASER
        put_number(packed, flags if link.listed_date is None else flags | HAS_DATE)
        if link.listed_date is not None:
            put_number(packed, link.listed_date - EARLIEST)
        put_text(packed, lines_of(link.texts))
        put_text(packed, link.menu_text)
        put_text(packed, lines_of(link.fragments))
        put_text(packed, link.entry)
    return contents(packed)


cdef str lines_of(list texts):
    """A tab is to part the links of one page from those of the next."""
    if not texts:
        return ""
    cdef str lines = texts[0] if len(texts) == 1 else "\n".join(dict.fromkeys(texts))
    return lines.replace("\t", " ")


cdef int put_text(Buffer packed, str text) except -1:
    cdef bytes data = text.encode("utf-8", "replace") if text else b""
    put_number(packed, len(data))
    return put_bytes(packed, <const char*>data, len(data))


# Stands at one link.
cdef struct Stored:
    Cursor targets, rest
    uint32_t target
    int64_t flags, date
    Cursor[<int>PARTS] parts


cdef int open_links(Stored* link, bytes targets, bytes packed) except -1:
    open_cursor(&link.targets, targets)
    return open_cursor(&link.rest, packed)


cdef inline bint advance(Stored* link) except -1:
    cdef int part
    if link.targets.at == link.targets.end:
        if link.rest.at != link.rest.end:
            fail()
        return False
    memcpy(&link.target, take_bytes(&link.targets, 4), 4)
    link.flags = take_number(&link.rest)
    link.date = take_number(&link.rest) + EARLIEST if link.flags & HAS_DATE else 0
    for part in range(<int>PARTS):
        link.parts[part].at = take_bytes(&link.rest, take_number(&link.rest))
        link.parts[part].end = link.rest.at
    return True


cdef inline Py_ssize_t size_of(Stored* link, Part part) noexcept:
    return link.parts[<int>part].end - link.parts[<int>part].at


cdef str text_of(Stored* link, Part part):
    return link.parts[<int>part].at[:size_of(link, part)].decode("utf-8", "replace")


def unpack_links(bytes targets not None, bytes packed not None, wanted=None):
    cdef Stored stored
    cdef Link link
    cdef dict links = {}
    open_links(&stored, targets, packed)
    while advance(&stored):
        if wanted is not None and stored.target not in wanted:
            continue
        link = links[stored.target] = Link(stored.flags & FOLLOW)
        link.has_teaser = stored.flags & HAS_TEASER != 0
        link.listed_date = stored.date if stored.flags & HAS_DATE else None
        link.menu_text, link.entry = text_of(&stored, MENU_TEXT), text_of(&stored, ENTRY)
        if size_of(&stored, TEXTS):
            link.texts = text_of(&stored, TEXTS).split("\n")
        if size_of(&stored, FRAGMENTS):
            link.fragments = text_of(&stored, FRAGMENTS).split("\n")
    return links


def entries_in(bytes targets not None, bytes packed not None):
    cdef Stored link
    cdef list entries = []
    open_links(&link, targets, packed)
    while advance(&link):
        if size_of(&link, ENTRY):
            entries.append((link.target, text_of(&link, ENTRY), link.flags & HAS_TEASER != 0))
    return sorted(entries)


@cython.final
cdef class LinkInverter:
    """Keeps all links in one buffer, which takes less memory than objects for each page.

    Of a link it has the place of the one before it to the same page, its source, and two texts.
    """

    cdef dict landings, last_places
    cdef Buffer gathered
    cdef bint of_fragments

    def __cinit__(self, dict landings not None, bint of_fragments=False):
        self.landings, self.last_places, self.of_fragments = landings, {}, of_fragments
        self.gathered = Buffer()
        put_number(self.gathered, 0)  # so that no link has the place 0

    def add(self, uint32_t source, bytes targets not None, bytes packed not None):
        cdef Stored link
        open_links(&link, targets, packed)
        while advance(&link):
            if not (size_of(&link, FRAGMENTS) if self.of_fragments else link.flags & FOLLOW):
                continue
            page = self.landings.get(link.target)
            if page is None or (page == source and not self.of_fragments):
                continue
            before = self.last_places.get(page, 0)
            self.last_places[page] = self.gathered.size
            put_number(self.gathered, before)
            put_bytes(self.gathered, &source, 4)
            put_part(self.gathered, &link, FRAGMENTS if self.of_fragments else TEXTS)
            if not self.of_fragments:
                put_part(self.gathered, &link, MENU_TEXT)

    def take(self, page):
        cdef Cursor link
        cdef Py_ssize_t place = self.last_places.pop(page, 0)
        if not place:
            return b"", "", ""
        cdef Buffer sources = Buffer(), texts = Buffer(), menu_texts = Buffer()
        cdef list places = []
        link.end = self.gathered.data + self.gathered.size
        while place:
            link.at = self.gathered.data + place
            place = take_number(&link)
            places.append(link.at - self.gathered.data)
        for place in reversed(places):
            link.at = self.gathered.data + place
            put_bytes(sources, take_bytes(&link, 4), 4)
            copy_text(&link, texts)
            if not self.of_fragments:
                copy_text(&link, menu_texts)
        return contents(sources), texts_in(texts), texts_in(menu_texts)


cdef int put_part(Buffer buffer, Stored* link, Part part) except -1:
    put_number(buffer, size_of(link, part))
    return put_bytes(buffer, link.parts[<int>part].at, size_of(link, part))


cdef int copy_text(Cursor* link, Buffer texts) except -1:
    cdef Py_ssize_t size = take_number(link)
    put_bytes(texts, take_bytes(link, size), size)
    return put_number(texts, ord("\t"))


cdef str texts_in(Buffer texts):
    return texts.data[:texts.size - 1].decode("utf-8", "replace") if texts.size else ""
