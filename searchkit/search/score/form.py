"""The signal `form`: the words have the endings that were typed, and the query stands verbatim."""

from __future__ import annotations

from searchkit.core.excerpts import stands_in
from searchkit.search.score.finalists import Finalist

LEAST_SHARE = 0.85  # of what the best passage holds, for another to be read
# The parts of the signal. The third is for a verbatim query, as far as it is the page's name.
ENDINGS, VERBATIM, VERBATIM_NAME, IN_TITLE = 0.15, 0.35, 0.4, 0.1
OTHER_CASE = 0.7  # of a verbatim query, for a visitor who typed no capitals


def measure(finalist: Finalist) -> float:
    """Look in the title, and then in the best passages for as long as anything is missing."""
    query, reading, text = finalist.query, finalist.reading, finalist.document.title
    typed, shares, may_go_on = query.verbatim, query.typed_content, query.is_unfinished
    lowered = text.lower()
    in_title = stands_in(typed.lower(), lowered, may_go_on)
    missing = [term for term in shares if term in reading.held or term.typed in lowered]
    may_be_verbatim = in_title or may_go_on or len(query.typed) < 2 or shares.keys() <= reading.held
    endings, verbatim, unread = 0.0, 0.0, None
    while True:
        for term in tuple(missing):
            if stands_in(term.typed.rstrip("*"), lowered, may_go_on):
                missing.remove(term)
                endings += shares[term]
        if may_be_verbatim and stands_in(typed, text, may_go_on):
            verbatim, may_be_verbatim = 1, False
        elif may_be_verbatim and typed.islower() and stands_in(typed, lowered, may_go_on):
            verbatim = OTHER_CASE
        if not (missing or may_be_verbatim):
            break
        if unread is None:
            unread = reading.best(LEAST_SHARE)
        if not unread:
            break
        text = "\n".join(reading.passage(unread.pop(0)).blocks)
        lowered = text.lower()
    named = VERBATIM + VERBATIM_NAME * finalist.signal("name")
    return ENDINGS * endings + named * verbatim + IN_TITLE * in_title
