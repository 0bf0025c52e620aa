"""Measures the signals that come from the postings alone, and so are cheap for any match."""

from __future__ import annotations

from collections.abc import Iterable, Iterator

from searchkit.index import schema
from searchkit.index.conditions import Among, Matches
from searchkit.index.interfaces import BUILT_IN, Formula, Measured, Source
from searchkit.search.query.terms import TERM_FIELDS, QueryTerms
from searchkit.text import editions

# A name that is only part of the query counts for this much of its share.
PART_NAME = 0.55
COMPLETED_NAME = 0.9
# This part of the text signal is for how early the words stand, which takes their positions.
EARLY_PART = 0.12
# The causes for which a page loses a share of its score.
LOSSES = (schema.LISTING, schema.OLD_EDITION, schema.SOLD_OUT)
# And those that depend on the query or on the day: see standing.py.
STANDING = ("accessory", "other_kind", "past_event", "later_event", "age", "other_year")
MOST_NAMED_EDITIONS = 4
ROUNDING = 1e-8
BOOST = "boost "  # and then its field or its filter, as a part of a score
_DEMOTION, _NAME = schema.NUMBER_OF["demotion"], schema.NUMBER_OF["name"]


def _sources(query_terms: QueryTerms, slots: dict[str, int]) -> Iterator[Source]:
    """Yield each of the lists that feed a signal or a loss. They reach every match."""
    by_field = {schema.NUMBER_OF[field]: slots[schema.SIGNALS[field]] for field in TERM_FIELDS}
    for query_term in query_terms.all:
        if query_term.postings:
            yield query_term.postings, by_field, query_term.weight
    for at, name in enumerate(query_terms.names):
        if name.postings:
            share = name.weight * (COMPLETED_NAME if name.is_completed else PART_NAME)
            yield name.postings, {_NAME: slots["name"]}, share if at else 1

    # The edition that a query names is not too old for it.
    lexicon, named = query_terms.lexicon, map(editions.name_of, query_terms.text.split())
    causes = [*([loss] for loss in LOSSES), list(filter(None, named))[:MOST_NAMED_EDITIONS]]
    groups = [
        [
            (language, schema.demotion_term(cause))
            for language in lexicon.analysers
            for cause in group
        ]
        for group in causes
    ]
    effects = [*((loss, 1) for loss in LOSSES), (schema.OLD_EDITION, -1)]
    lists = lexicon.index.postings(groups, ["demotion"])
    for postings, (loss, weight) in zip(lists, effects, strict=True):
        if postings:
            yield postings, {_DEMOTION: slots[loss]}, weight


def _standing(query_terms: QueryTerms, slots: dict[str, int]) -> Iterator[Source]:
    from searchkit.search.score import standing

    index, boosts = query_terms.lexicon.index, query_terms.lexicon.config.boosts
    parts: list[standing.Part] = [
        (standing.boosted_by(index, subject), 0, BOOST + subject, 1) for subject in boosts
    ]
    parts += standing.of_products(query_terms) if index.has_flag(schema.PRODUCT) else ()
    parts += standing.of_dates(index, query_terms.text) if index.has_flag(schema.DATED) else ()
    for postings, field, name, weight in parts:
        if postings:
            yield postings, {field: slots[name]}, weight


class Signals:
    def __init__(self, query_terms: QueryTerms, shares: dict[str, float]) -> None:
        index = self.index = query_terms.lexicon.index
        boosts = query_terms.lexicon.config.boosts
        has_standing = boosts or index.has_flag(schema.PRODUCT) or index.has_flag(schema.DATED)
        self._losses = LOSSES + STANDING if has_standing else LOSSES
        self._shares = shares | {"text": shares["text"] * (1 - EARLY_PART)}
        if query_terms.typed and not query_terms.all:  # only their meaning has found pages
            self._shares["coverage"] = 0
        self._shares |= {BOOST + subject: share for subject, share in boosts.items()}
        names = [*BUILT_IN, *(name for name in self._shares if name not in BUILT_IN)]
        self._slot_of = {name: slot for slot, name in enumerate([*names, *self._losses])}
        sources = list(_sources(query_terms, self._slot_of))
        sources += _standing(query_terms, self._slot_of) if has_standing else ()
        self._formula = Formula(sources, [self._shares[name] for name in names], len(self._losses))
        self._measured: dict[int, Measured] = {}

    def in_order(self, matches: Matches) -> Iterator[Measured]:
        """Measure the matches, and yield them by the sums of their signals, less their losses."""
        for measured in self.index.scored(matches, self._formula):
            self._measured[measured[1]] = measured
            yield measured

    def has(self, document: int) -> bool:
        return document in self._measured

    def measure(self, documents: Iterable[int]) -> None:
        if unknown := [document for document in documents if document not in self._measured]:
            for document in unknown:  # in a cluster, one may have gone
                self._measured[document] = (0, document, 1, [0] * len(self._slot_of))
            list(self.in_order(self.index.select(Among(unknown))))

    def sum_of(self, document: int, gain: float = 0) -> float:
        """Return the sum of a document's signals, with a `gain` by others, less its losses."""
        negated, _, kept_share, _ = self._measured[document]
        return gain * kept_share - negated

    def of(self, document: int, signal: str) -> float:
        """Return a signal, from 0 to 1, of a document that has been measured."""
        return self._measured[document][3][self._slot_of[signal]]

    def parts(self, document: int) -> dict[str, float]:
        """Return what each signal adds to its sum, before its losses."""
        values, slot_of = self._measured[document][3], self._slot_of
        return {name: share * values[slot_of[name]] for name, share in self._shares.items()}

    def losses(self, document: int, score: float) -> dict[str, float]:
        """Return what each cause takes from a score, as negative parts of it."""
        parts = {}
        for cause in self._losses:
            if (share := self.of(document, cause)) > ROUNDING:
                parts[cause] = -score * share
                score += parts[cause]
        return parts
