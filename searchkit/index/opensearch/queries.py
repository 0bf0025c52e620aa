"""Writes terms, filters and impacts in the cluster's query DSL. No text reaches it as syntax."""

from collections.abc import Iterable, Sequence
from math import isfinite

from searchkit.index import facets
from searchkit.index.interfaces import Runs, Weighted
from searchkit.index.opensearch.cluster import Json
from searchkit.index.opensearch.mapping import feature
from searchkit.index.opensearch.selection import all_of, among, any_of

# The cluster allows a query 1,024 clauses. The rest are for saying which pages match.
MOST_SCORING_CLAUSES = 500
MOST_PHRASE_ENDINGS = 10_000
LAST_LETTER = "\U0010ffff"


class Feature:
    """A handle on a posting list that stays in the cluster, as a rank feature."""

    def __init__(self, key: int, documents: int = 0) -> None:
        self.field = "strength." + feature(key)
        self.documents = documents

    def __len__(self) -> int:
        return self.documents

    def query(self, boost: float = 1) -> Json:
        return {"rank_feature": {"field": self.field, "linear": {}, "boost": boost}}


def max_impact_of(lists: Sequence[Feature], boost: float = 1) -> Json:
    return {"dis_max": {"queries": [each.query(boost) for each in lists]}}


def rough_score(sources: Sequence[Weighted]) -> list[Json]:
    """Return scoring clauses for the heaviest sources, as many as the clause limit allows."""
    clauses, room = [], MOST_SCORING_CLAUSES
    for lists, step, flat in sorted(sources, key=lambda each: each[1], reverse=True):
        if (needed := len(lists) * (1 + bool(flat))) <= room:
            room -= needed
            clauses.append(max_impact_of(lists, step))
            if flat:
                clauses.append({"constant_score": {"filter": max_impact_of(lists), "boost": flat}})
    return clauses


def holding(runs: Runs, columns: Iterable[str]) -> Json:
    """Return the query for `IndexReader.holding`. Languages with equal runs share clauses."""
    fields = ["holds." + column for column in columns]
    languages: dict[tuple[tuple[str, ...], ...], list[str]] = {}
    for language, each in runs.items():
        languages.setdefault(tuple(map(tuple, each)), []).append(language)
    parts = []
    for shared, names in languages.items():
        if shared:
            either = any_of([query for field in fields for query in _in_field(field, shared)])
            own = [with_facet(facets.STEMMER, names)] * (len(languages) > 1)
            parts.append(all_of([either, *own]))
    return any_of(parts)


def _in_field(field: str, runs: Sequence[Sequence[str]]) -> list[Json]:
    queries: list[Json] = []
    terms = []
    for run in runs:
        text = " ".join(run)
        if not text.endswith("*"):
            if len(run) > 1:
                queries.append({"match_phrase": {field: text}})
            else:
                terms.append(text)
        elif len(run) > 1:
            open_ended = {"query": text[:-1], "max_expansions": MOST_PHRASE_ENDINGS}
            queries.append({"match_phrase_prefix": {field: open_ended}})
        else:
            queries.append({"prefix": {field: text[:-1]}})
    return queries + [among(field, terms)] * bool(terms)


def with_facet(kind: str, values: Iterable[str]) -> Json:
    return among("holds.facets", (facets.facet(kind, value) for value in values))


def starting(field: str, prefix: str) -> Json:
    return {"range": {field: {"gte": prefix, "lte": prefix + LAST_LETTER}}}


def between(field: str, first: float, end: float) -> Json:
    bounds = {name: at for name, at in (("gte", first), ("lt", end)) if isfinite(at)}
    return {"range": {field: bounds}}
