"""Writes terms, filters and impacts in the cluster's query DSL. No text reaches it as syntax."""

from collections.abc import Sequence
from math import isfinite

from searchkit.index import conditions
from searchkit.index.conditions import Condition, Holding
from searchkit.index.opensearch import mapping
from searchkit.index.opensearch.cluster import Json
from searchkit.index.opensearch.selection import (
    EVERY_PAGE,
    Selection,
    all_of,
    among,
    any_of,
    query_of,
)
from searchkit.index.schema import DEFAULT, MAX_IMPACT, NUMBERS
from searchkit.index.scoring import COVERAGE, POPULARITY, TEXT, Formula

Term = tuple[str, str]
# The cluster allows a query 1,024 clauses. The rest are for saying which pages match.
MOST_SCORING_CLAUSES = 500
MOST_PHRASE_ENDINGS = 10_000
LAST_LETTER = "\U0010ffff"


class Features:
    """Stands for lists of postings that stay in the cluster."""

    def __init__(self, names: list[str]) -> None:
        self.names = names
        self.sizes: dict[Term, int] = {}

    def clauses(self, boost: float = 1) -> list[Json]:
        return [
            {"rank_feature": {"field": f"strength.{name}", "linear": {}, "boost": boost}}
            for name in self.names
        ]

    def query(self, boost: float = 1) -> Json:
        """Return a query that scores a page's greatest impact, times `boost`."""
        return {"dis_max": {"queries": self.clauses(boost)}}


def upper_bound(formula: Formula) -> tuple[list[Json], float]:
    """Return scoring clauses and a number, whose sum no page's score exceeds.

    Coverage is not squared, and popularity counts in full. A list for which no clauses are left
    counts in full for every page.
    """
    shares = formula.shares
    popularity = {"field": "popularity", "factor": shares[POPULARITY] / MAX_IMPACT, "missing": 0}
    clauses: list[Json] = [{"function_score": {"field_value_factor": popularity}}]
    parts = []
    for lists, slot, weight in formula.sources:
        parts += [(lists, weight * shares[slot], False)] if slot < len(shares) else []
        parts += [(lists, weight * shares[COVERAGE], True)] if slot == TEXT else []
    room, rest = MOST_SCORING_CLAUSES, 1e-5  # the cluster adds in single precision
    for lists, weight, is_presence in sorted(parts, key=lambda part: -part[1]):
        if len(lists.names) > room:
            rest += weight
        elif weight:
            room -= len(lists.names)
            present = {"constant_score": {"filter": lists.query(), "boost": weight}}
            clauses.append(present if is_presence else lists.query(weight / MAX_IMPACT))
    return clauses, rest


def features(terms: Sequence[Term], field: str) -> Features:
    return Features(list(dict.fromkeys(mapping.feature(*term, field) for term in terms)))


def query_for(condition: Condition) -> Json:
    match condition:
        case Selection():
            return condition.query
        case conditions.AllOf():
            needed = list(map(query_for, condition.conditions)) or [EVERY_PAGE]
            but = [any_of(list(map(query_for, condition.but)))] if condition.but else []
            return all_of(needed, but)
        case conditions.AnyOf():
            return any_of(list(map(query_for, condition.conditions)))
        case Holding():
            return _holding(condition)
        case conditions.Linked():  # keywords merge into one clause, where features take one each
            return among("linked", features(condition.terms, "linked").names)
        case conditions.Keyword():
            return among(condition.field, condition.values)
        case conditions.Between():
            return _between(condition)
        case conditions.At():
            return among("url", condition.urls)
        case conditions.Under():
            return starting("url", condition.prefix)
        case conditions.Among():
            return query_of(condition.ids)
        case conditions.PublishedBy():
            return all_of([EVERY_PAGE, {"term": {"publisher": condition.publisher}}])
    raise TypeError(condition)


def _holding(holding: Holding) -> Json:
    """Languages that have the same runs share their clauses."""
    languages: dict[tuple[tuple[str, ...], ...], list[str]] = {}
    for language, runs in holding.runs.items():
        languages.setdefault(tuple(map(tuple, runs)), []).append(language)
    parts = []
    for shared, names in languages.items():
        if shared:
            either = any_of(_in_fields(holding.fields, shared))
            in_languages = [among("stemmer", names)] if len(languages) > 1 else []
            parts.append(all_of([either, *in_languages]))
    return any_of(parts)


def _in_fields(fields: Sequence[str], runs: Sequence[Sequence[str]]) -> list[Json]:
    is_merged = tuple(fields) == DEFAULT
    words = [run for run in runs if is_merged and len(run) == 1]
    others = [run for run in runs if not (is_merged and len(run) == 1)]
    apart = [query for name in fields for query in _in_field("holds." + name, others)]
    return _in_field(mapping.ANYWHERE, words) + apart


def _between(between: conditions.Between) -> Json:
    ends = {name: at for name, at in (("gte", between.low), ("lt", between.high)) if isfinite(at)}
    if between.field in NUMBERS:
        return {"range": {between.field: ends}}
    in_range = all_of(
        [{"term": {"numbers.name": between.field}}, {"range": {"numbers.value": ends}}]
    )
    return {"nested": {"path": "numbers", "query": in_range, "ignore_unmapped": True}}


def order_by(field: str, descending: bool) -> Json:
    order = {"order": "desc" if descending else "asc", "unmapped_type": "double"}
    if field in NUMBERS:
        return {field: order}
    nested = {"path": "numbers", "filter": {"term": {"numbers.name": field}}}
    return {"numbers.value": order | {"nested": nested}}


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
    if terms:
        queries.append(among(field, terms))
    return queries


def starting(field: str, prefix: str) -> Json:
    return {"range": {field: {"gte": prefix, "lte": prefix + LAST_LETTER}}}
