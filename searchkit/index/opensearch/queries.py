"""Writes conditions and impacts in the cluster's query DSL. No text reaches it as syntax.

A set of pages is such a query, which runs only when the set is counted or read.
"""

from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from math import isfinite

from searchkit.index import conditions
from searchkit.index.conditions import Condition, Holding, Matches, Term
from searchkit.index.interfaces import COVERAGE, POPULARITY, TEXT, Formula, Grades
from searchkit.index.opensearch import mapping
from searchkit.index.opensearch.cluster import Cluster, Json, encoded
from searchkit.index.opensearch.mapping import PAGE, hex_id
from searchkit.index.schema import DEFAULT, FIELDS, KEYWORDS, MAX_IMPACT, NUMBERS, impact_bits

# The cluster allows a query 1,024 clauses. The rest are for saying which pages match.
MOST_SCORING_CLAUSES = 500
MOST_PHRASE_ENDINGS = 10_000
MOST_SPANS = 200  # of addresses, each a clause. More go to a script, which is one.
_IN_SPANS = """
if (doc.url.empty) return true;
int at = Collections.binarySearch(params.bounds, doc.url.value);
return (at < 0 ? -at - 1 : at + 1) % 2 == 1;
"""
_GRADE = """
int at = Collections.binarySearch(params.bounds, doc[params.field].value);
return params.impacts[at < 0 ? -at - 1 : at + 1];
"""
LAST_LETTER = "\U0010ffff"

# The cluster gives at most 10,000 hits at once, and takes at most 65,536 values in one clause.
MOST_HITS = 5_000
MOST_VALUES = 50_000
ONLY_IDS = {"stored_fields": "_none_", "docvalue_fields": ["id"]}
EVERY_PAGE = {"term": {"kind": PAGE}}


class Selection(Matches):
    """The pages that meet a query, which runs when they are counted or listed."""

    def __init__(self, cluster: Cluster, query: Json) -> None:
        self.cluster = cluster
        self.query = query

    @cached_property
    def _count(self) -> int:
        return count_in(self.cluster.search(self.cluster.config.alias, counting(self.query)))

    def __len__(self) -> int:
        return self._count

    def __iter__(self) -> Iterator[int]:
        return map(id_of, all_hits(self.cluster, {"query": self.query, "sort": "id", **ONLY_IDS}))


class ClusterPostings:
    """Stands for postings that stay in the cluster."""

    def __init__(
        self, terms: Sequence[Term], fields: Sequence[str], sizes: dict[Term, int]
    ) -> None:
        self.terms, self.fields, self.sizes = terms, impact_bits(*fields), sizes

    def in_field(self, field: int) -> "Features":
        return features(self.terms, FIELDS[field].name)


class Features:
    """The impacts of some terms in one field."""

    def __init__(self, names: list[str]) -> None:
        self.names = names

    def clauses(self, boost: float = 1) -> list[Json]:
        return [
            {"rank_feature": {"field": f"strength.{name}", "linear": {}, "boost": boost}}
            for name in self.names
        ]

    def query(self, boost: float = 1) -> Json:
        """Return a query that scores a page's greatest impact, times `boost`."""
        return {"dis_max": {"queries": self.clauses(boost)}}


class Graded(Features):
    """The impacts that pages have by a number, or by meeting a condition."""

    def __init__(self, grades: Grades | Condition) -> None:
        super().__init__([""])
        if not isinstance(grades, Grades):
            self._query = {"constant_score": {"filter": query_for(grades), "boost": MAX_IMPACT}}
            return
        is_own = grades.field in NUMBERS
        field = grades.field if is_own else "numbers.value"
        script = {"source": _GRADE, "params": vars(grades) | {"field": field}}
        script["params"]["bounds"] = list(map(float, grades.bounds))  # type: ignore[index]
        held = {"exists": {"field": field}} if is_own else {"term": {"numbers.name": grades.field}}
        self._query = {"script_score": {"query": held, "script": script}}
        if not is_own:
            nested = {"path": "numbers", "score_mode": "max", "ignore_unmapped": True}
            self._query = {"nested": nested | {"query": self._query}}

    def in_field(self, _field: int) -> Features:
        return self

    def clauses(self, boost: float = 1) -> list[Json]:
        return [{"bool": {"must": self._query, "boost": boost}}]


def by_field(formula: Formula) -> list[tuple[Features, int, float]]:
    """Return the impacts in each field of each source, with their slot and their weight."""
    return [
        (postings.in_field(field), slot, weight)
        for postings, slots, weight in formula.sources
        for field, slot in slots.items()
    ]


def upper_bound(formula: Formula) -> tuple[list[Json], float]:
    """Return scoring clauses and a number, whose sum no page's score exceeds.

    Coverage is not squared, and popularity counts in full. A list for which no clauses are left
    counts in full for every page.
    """
    shares = formula.shares
    popularity = {"field": "popularity", "factor": shares[POPULARITY] / MAX_IMPACT, "missing": 0}
    clauses: list[Json] = [{"function_score": {"field_value_factor": popularity}}]
    parts = []
    for lists, slot, weight in by_field(formula):
        is_gain = slot < len(shares) and shares[slot] > 0
        parts += [(lists, weight * shares[slot], False)] if is_gain else []
        parts += [(lists, weight * shares[COVERAGE], True)] if slot == TEXT else []
    room, rest = MOST_SCORING_CLAUSES, 1e-5  # the cluster adds in single precision
    if not any(is_presence for _, _, is_presence in parts):
        rest += shares[COVERAGE]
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
        case conditions.Marked():
            return _either(features(condition.terms, condition.field).clauses())
        case conditions.Keyword():
            return among(condition.field, condition.values)
        case conditions.Between():
            return _between(condition)
        case conditions.At():
            return among("url", condition.urls)
        case conditions.Under():
            return starting("url", condition.prefix)
        case conditions.Spans():
            return _spans(condition.bounds)
        case conditions.Among():
            return query_of(condition.ids)
        case conditions.PublishedBy():
            return all_of([EVERY_PAGE, {"term": {"publisher": condition.publisher}}])
    raise TypeError(condition)


def _spans(bounds: list[str]) -> Json:
    if len(bounds) > 2 * MOST_SPANS:
        script = {"source": _IN_SPANS, "params": {"bounds": bounds}}
        return all_of([{"script": {"script": script}}, EVERY_PAGE])
    ends = (bounds[at : at + 2] for at in range(0, len(bounds), 2))
    return _either(
        [{"range": {"url": dict(zip(("gte", "lt"), two, strict=False))}} for two in ends]
    )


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
    if field in NUMBERS or field in KEYWORDS:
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


def all_of(queries: Sequence[Json], but: Sequence[Json] = ()) -> Json:
    return (
        queries[0]
        if len(queries) == 1 and not but
        else {"bool": {"filter": queries, "must_not": but}}
    )


def any_of(queries: Sequence[Json]) -> Json:
    """Return the union of the queries, merging like clauses since the cluster allows 1,024."""
    values: dict[str, set[str]] = {}
    limited: dict[bytes, tuple[Json, list[Json]]] = {}  # those that end in the same filter
    others = []
    for query in _alternatives(queries):
        parts = query.get("bool", {})
        if "terms" in query:
            ((field, listed),) = query["terms"].items()
            values.setdefault(field, set()).update(listed)
        elif len(parts.get("filter", ())) == 2 and not parts["must_not"]:
            particular, shared = parts["filter"]
            limited.setdefault(encoded(shared), (shared, []))[1].append(particular)
        elif "match_none" not in query:
            others.append(query)
    others += [among(field, listed) for field, listed in values.items()]
    return _either(
        others + [all_of([any_of(of_shared), shared]) for shared, of_shared in limited.values()]
    )


def _alternatives(queries: Sequence[Json]) -> Iterator[Json]:
    for query in queries:
        inner = query.get("bool", {}).get("should")
        yield from _alternatives(inner) if inner else [query]


def _either(queries: Sequence[Json]) -> Json:
    if len(queries) < 2:
        return queries[0] if queries else {"match_none": {}}
    return {"bool": {"should": queries, "minimum_should_match": 1}}


def among(field: str, values: Iterable[str]) -> Json:
    """Return a query for the documents whose field has one of the values."""
    listed = sorted(values)
    starts = range(0, len(listed), MOST_VALUES)
    return _either([{"terms": {field: listed[at : at + MOST_VALUES]}} for at in starts])


def query_of(pages: Iterable[int]) -> Json:
    return pages.query if isinstance(pages, Selection) else among("id", map(hex_id, pages))


def id_of(hit: Json) -> int:
    return int(hit["fields"]["id"][0], 16)


def pages_of_hits(cluster: Cluster, body: Json, first: int, later: int) -> Iterator[list[Json]]:
    """Yield all hits: `first` of them, then `later` at a time. `body` must sort with no ties."""
    body = body | {"size": first, "track_total_hits": False}
    while True:
        hits = cluster.search(cluster.config.alias, body)["hits"]["hits"]
        yield hits
        if len(hits) < body["size"]:
            return
        body |= {"size": later, "search_after": hits[-1]["sort"]}


def all_hits(cluster: Cluster, body: Json, at_once: int = MOST_HITS) -> Iterator[Json]:
    return (hit for hits in pages_of_hits(cluster, body, at_once, at_once) for hit in hits)


def counting(query: Json) -> Json:
    return {"query": query, "size": 0, "track_total_hits": True}


def count_in(reply: Json) -> int:
    return int(reply["hits"]["total"]["value"])
