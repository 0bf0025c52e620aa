"""Writes terms, filters and impacts in the cluster's query DSL. No text reaches it as syntax."""

from collections.abc import Sequence
from math import isfinite

from searchkit.index import conditions
from searchkit.index.conditions import Condition, Holding
from searchkit.index.format_1 import opensearch as format_1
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
from searchkit.index.scoring import Formula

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
    popularity = {"field": "popularity", "factor": formula.popularity / MAX_IMPACT, "missing": 0}
    clauses: list[Json] = [{"function_score": {"field_value_factor": popularity}}]
    parts = [(lists, weight, False) for lists, weight in formula.linear]
    parts += [(lists, weight * formula.coverage, True) for lists, weight in formula.text]
    room, rest = MOST_SCORING_CLAUSES, 1e-5  # the cluster adds in single precision
    for lists, weight, is_presence in sorted(parts, key=lambda part: -part[1]):
        if len(lists.names) > room:
            rest += weight
        elif weight:
            room -= len(lists.names)
            present = {"constant_score": {"filter": lists.query(), "boost": weight}}
            clauses.append(present if is_presence else lists.query(weight / MAX_IMPACT))
    return clauses, rest


class Translator:
    """Writes conditions as queries."""

    def __init__(self, formats: set[int]) -> None:
        """`formats` are those that the publishers have."""
        self._namers = [mapping.feature] * (2 in formats) + [format_1.feature] * (1 in formats)
        self._has_format_1 = 1 in formats

    def features(self, terms: Sequence[Term], fields: Sequence[str]) -> Features:
        names = (name(*term, field) for term in terms for field in fields for name in self._namers)
        return Features(list(dict.fromkeys(filter(None, names))))

    def query(self, condition: Condition) -> Json:
        match condition:
            case Selection():
                return condition.query
            case conditions.AllOf():
                needed = list(map(self.query, condition.conditions)) or [EVERY_PAGE]
                but = [any_of(list(map(self.query, condition.but)))] if condition.but else []
                return all_of(needed, but)
            case conditions.AnyOf():
                return any_of(list(map(self.query, condition.conditions)))
            case Holding():
                return self._holding(condition)
            case conditions.Linked():
                return self._linked(condition.terms)
            case conditions.Keyword():
                return self._keyword(condition.field, condition.values)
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

    def _linked(self, terms: Sequence[Term]) -> Json:
        """Keywords merge into one clause, where features would take one each."""
        own = among("linked", (mapping.feature(*term, "linked") for term in terms))
        old = [format_1.feature(*term, "linked") for term in terms if self._has_format_1]
        return any_of([own, *Features(old).clauses()])

    def _keyword(self, field: str, values: list[str]) -> Json:
        if not self._has_format_1:
            return among(field, values)
        return any_of(
            [among(field, values), all_of([EVERY_PAGE, format_1.keyword_query(field, values)])]
        )

    def _holding(self, holding: Holding) -> Json:
        """Languages that have the same runs share their clauses."""
        languages: dict[tuple[tuple[str, ...], ...], list[str]] = {}
        for language, runs in holding.runs.items():
            languages.setdefault(tuple(map(tuple, runs)), []).append(language)
        parts = []
        for shared, names in languages.items():
            if shared:
                either = any_of(self._in_fields(holding.fields, shared))
                own = [self._keyword("stemmer", names)] * (len(languages) > 1)
                parts.append(all_of([either, *own]))
        return any_of(parts)

    def _in_fields(self, fields: Sequence[str], runs: Sequence[Sequence[str]]) -> list[Json]:
        is_merged = tuple(fields) == DEFAULT and not self._has_format_1
        words = [run for run in runs if is_merged and len(run) == 1]
        others = [run for run in runs if not (is_merged and len(run) == 1)]
        apart = [query for name in fields for query in _in_field("holds." + name, others)]
        return _in_field(mapping.ANYWHERE, words) + apart


def _between(between: conditions.Between) -> Json:
    ends = {name: at for name, at in (("gte", between.low), ("lt", between.high)) if isfinite(at)}
    if between.field in NUMBERS:
        return {"range": {between.field: ends}}
    own = all_of([{"term": {"numbers.name": between.field}}, {"range": {"numbers.value": ends}}])
    return {"nested": {"path": "numbers", "query": own, "ignore_unmapped": True}}


def order_by(field: str, descending: bool) -> Json:
    order = {"order": "desc" if descending else "asc", "unmapped_type": "double"}
    if field in NUMBERS:
        return {field: order}
    own = {"path": "numbers", "filter": {"term": {"numbers.name": field}}}
    return {"numbers.value": order | {"nested": own}}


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


def starting(field: str, prefix: str) -> Json:
    return {"range": {field: {"gte": prefix, "lte": prefix + LAST_LETTER}}}
