"""Gathers the links of a page by the address that they lead to."""

cimport cython

from searchkit.core.letters cimport letter_at

from urllib.parse import unquote

cdef Py_ssize_t MOST_TEXTS = 30


@cython.final
cdef class Link:
    cdef public bint follow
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


def rows_of(dict links not None, bint follow, teased, str listed_as not None):
    cdef Link link
    return [
        (
            target,
            follow and link.follow,
            "\n".join(link.texts),
            link.menu_text,
            "\n".join(dict.fromkeys(link.fragments)) if link.fragments else "",
            None,
            listed_as if listed_as and (link.texts or not link.menu_text) else link.entry,
            bool(listed_as) or link.entry in teased,
        )
        for target, link in links.items()
    ]
