"""Represents sets of pages as queries, which run only when a set is counted or read."""

from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property

from searchkit.index.conditions import Matches
from searchkit.index.opensearch.cluster import Cluster, Json, encoded
from searchkit.index.opensearch.mapping import PAGE, hex_id

# The cluster gives at most 10,000 hits at once, and takes at most 65,536 values in one clause.
MOST_HITS = 5_000
MOST_VALUES = 50_000
ONLY_IDS = {"stored_fields": "_none_", "docvalue_fields": ["id"]}
EVERY_PAGE = {"term": {"kind": PAGE}}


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
