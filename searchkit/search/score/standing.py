"""Gives the parts of a score that depend on what a page is: its kind, its date and any Boost."""

from __future__ import annotations

import re
import time
from collections.abc import Iterator
from math import exp

from searchkit.index import schema
from searchkit.index.conditions import AllOf
from searchkit.index.interfaces import Grades, Postings
from searchkit.index.view import IndexView
from searchkit.search.matching import passing
from searchkit.search.query.kinds import Kinds
from searchkit.search.query.terms import QueryTerms
from searchkit.search.query.tree import Filter
from searchkit.text import fields

# The greatest share of its score that a page loses for each cause.
ACCESSORY, OTHER_KIND, PAST_EVENT, AGE, OTHER_YEAR = 0.25, 0.35, 0.5, 0.12, 0.25
LATER_EVENT, DOUBLINGS = 0.06, 10  # of the days until then
KIND_OF_ANOTHER_WORD = 0.5  # makes good this much of OTHER_KIND
JUST_PAST = 0.9  # of PAST_EVENT
# Age counts in steps, each longer than the one before. They end after some 25 years.
STEPS, FIRST_DAYS, GROWTH = 64, 90, 0.072
DAY = 86_400
YEAR = r"\b(?:19|20)\d\d\b"
_DEMOTION, _KIND, _SERVES = (schema.NUMBER_OF[name] for name in ("demotion", "kind", "serves"))

# Postings, the field of them that counts, the part of a score that it feeds, and a weight.
Part = tuple[Postings | None, int, str, float]


def of_products(query_terms: QueryTerms) -> Iterator[Part]:
    lexicon, index = query_terms.lexicon, query_terms.lexicon.index
    kinds = Kinds(lexicon, query_terms.wanted)
    if not kinds.asked:
        return
    (product,) = index.postings([kinds.product], ["demotion"])
    asked, named = index.postings([kinds.asked, kinds.named], ["kind"])
    if not kinds.is_accessory:
        yield index.postings([kinds.asked], ["serves"])[0], _SERVES, "accessory", ACCESSORY
        yield named, _KIND, "accessory", -ACCESSORY
    if index.select(kinds.things):
        yield product, _DEMOTION, "other_kind", OTHER_KIND
        yield asked, _KIND, "other_kind", -OTHER_KIND
        yield named, _KIND, "other_kind", -OTHER_KIND * KIND_OF_ANOTHER_WORD


def of_dates(index: IndexView, text: str) -> Iterator[Part]:
    """A query that names a year asks for that year's articles and events, however long ago."""
    if year := re.search(YEAR, text):
        from calendar import timegm

        ends = [timegm((int(year[0]) + later, 1, 1, 0, 0, 0)) for later in (0, 1)]
        for field in (schema.PUBLISHED, schema.ENDS):
            yield index.graded(Grades(field, ends, [255, 0, 255])), 0, "other_year", OTHER_YEAR
        return
    today = time.time() // DAY * DAY
    bounds = [today - DAY * FIRST_DAYS * (exp(GROWTH * step) - 1) for step in range(STEPS)][::-1]
    shares = [step / STEPS for step in range(STEPS, 0, -1)]
    ages = [round(255 * share) for share in shares] + [1]  # each dated article has one
    past = [round(255 * (JUST_PAST + (1 - JUST_PAST) * share)) for share in shares] + [0]
    yield index.graded(Grades(schema.PUBLISHED, bounds, ages)), 0, "age", AGE
    yield index.graded(Grades(schema.ENDS, bounds, past)), 0, "past_event", PAST_EVENT
    coming = [today + DAY * 2**step for step in range(DOUBLINGS)]
    later = [round(255 * step / DOUBLINGS) for step in range(DOUBLINGS + 1)]
    yield index.graded(Grades(schema.ENDS, coming, later)), 0, "later_event", LATER_EVENT


def boosted_by(index: IndexView, subject: str) -> Postings | None:
    """Return the pages that pass a Boost's filter, or else all by their rank in its field."""
    if subject not in index.boosted:
        name, colon, value = subject.partition(":")
        grades = passing(index, Filter(name, value)) if colon else _ranks_in(index, name)
        index.boosted[subject] = index.graded(grades)
    return index.boosted[subject]


def _ranks_in(index: IndexView, name: str) -> Grades:
    """The highest value gets the whole boost, and any other its share of the pages below that."""
    key = fields.date_key(name) if name in index.date_fields() else fields.number_key(name)
    field = "modified" if name == "date" else key
    below, counts = index.count, []
    for value, documents in index.ordered(index.select(AllOf()), field, True):
        below -= len(documents)
        counts.append((value, below))
    lowest = {round(255 * (count / counts[0][1] if counts[0][1] else 1)): v for v, count in counts}
    impacts = sorted(lowest)
    return Grades(field, [float(lowest[impact]) for impact in impacts], [0, *impacts])
