# Looks for a query as it was typed, in a document's title and best passages. Part of reading.pyx.

cdef bint stands_in(str word, str text, bint may_go_on) except -1:
    cdef Py_ssize_t at = text.find(word) if len(word) else -1
    while at >= 0:
        goes_on = letter_at(text, at + len(word)).isalnum()
        if not letter_at(text, at - 1).isalnum() and (may_go_on or not goes_on):
            return True
        at = text.find(word, at + len(word))
    return False


def forms_in(Reading reading not None, str query not None, bint may_go_on, double least_share):
    cdef Plan plan = reading.plan
    cdef str text = reading.document.title, lowered = text.lower(), word
    cdef bint in_title = stands_in(query.lower(), lowered, may_go_on)
    cdef bint has_all = True, is_verbatim = False, in_other_case = False, is_sought
    cdef uint64_t missing = 0
    cdef double endings = 0
    cdef int term
    cdef list unread = None
    for term in range(plan.count):
        if plan.typed_weights[term] > 0:
            has_all &= reading.first[term] != NOWHERE
            if reading.first[term] != NOWHERE or plan.terms[term].typed in lowered:
                missing |= <uint64_t>1 << term
    is_sought = in_title or may_go_on or has_all or len(plan.typed) < 2
    while True:
        for term in range(plan.count):
            if missing >> term & 1:
                word = plan.terms[term].typed
                if stands_in(word.rstrip("*"), lowered, may_go_on):
                    missing ^= <uint64_t>1 << term
                    endings += plan.typed_weights[term]
        if is_sought and stands_in(query, text, may_go_on):
            is_verbatim, is_sought = True, False
        elif is_sought and query.islower() and stands_in(query, lowered, may_go_on):
            in_other_case = True
        if unread is None and (missing or is_sought):
            unread = reading.best(least_share)
        if not (unread and (missing or is_sought)):
            return endings, is_verbatim, in_other_case, in_title
        text = "\n".join(reading.passage(unread.pop(0)).blocks)
        lowered = text.lower()
