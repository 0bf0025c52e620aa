"""Reads the published index from the cluster."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence, Set
from itertools import chain, islice
from typing import TypeVar

from searchkit.config.storage import StorageConfig, read_storage
from searchkit.errors import IndexUnavailable
from searchkit.index.documents import DocumentHeader, StoredDocument
from searchkit.index.interfaces import Matches, Runs, TermList, Weighted
from searchkit.index.opensearch import mapping, queries, selection, state
from searchkit.index.opensearch.cluster import Cluster, Json, Refused
from searchkit.index.opensearch.publisher import known_publisher
from searchkit.index.opensearch.queries import Feature
from searchkit.index.opensearch.selection import (
    EVERY_PAGE,
    MOST_HITS,
    ONLY_IDS,
    Selection,
    id_of,
    query_of,
)
from searchkit.index.opensearch.words import Words
from searchkit.index.postings import NAME, TEXT
from searchkit.layout import IndexFolder

Item = TypeVar("Item")

LATER_SHORTLISTS = 1_000
DOCUMENTS_AT_ONCE = 200
REMEMBERED_TERMS = 50_000
_HEADER = {"_source": mapping.LISTED}


class ClusterReader:
    """The `IndexReader` of the OpenSearch backend: see index/interfaces.py."""

    def __init__(self, folder: IndexFolder, config: StorageConfig) -> None:
        self.folder = folder
        self.config = config
        self.cluster = Cluster(config)
        notes = state.notes_in(self.cluster, config.alias)
        summary = state.merged_summary(notes)
        if summary is None:
            raise IndexUnavailable(
                f"nothing is published as {config.alias} in {self.cluster.name}",
                "run `index --rebuild` on the machine that crawls",
            )
        self.summary = summary
        self.count: int = summary["documents"]
        self.stamp = state.stamp_of(notes)
        self.overlay = state.merged_overlay(notes)
        words = Words(self.cluster, len(summary["publishers"]))
        self.word_counts, self.words_from = words.word_counts, words.words_from
        self.words_near = words.words_near
        self._holders: dict[int, int] = {}  # how many pages hold each term

    def close(self) -> None:
        self.overlay.close()
        self.cluster.close()

    def is_current(self) -> bool:
        if vars(read_storage(self.folder)) != vars(self.config):
            return False
        try:
            notes = state.notes_in(self.cluster, self.config.alias, whole=False)
        except Refused as refusal:
            if refusal.trouble.status == 401:  # a new client reads the login again
                return False
            raise
        return self.stamp == state.stamp_of(notes)

    def _select(self, query: Json) -> Selection:
        return Selection(self.cluster, query)

    def _hits(self, body: Json, options: str = "") -> list[Json]:
        body = body | {"track_total_hits": False}
        return list(self.cluster.search(self.config.alias, body, options)["hits"]["hits"])

    def _counts(self, wanted: Iterable[Json]) -> list[int]:
        replies = self.cluster.searches(self.config.alias, list(map(selection.counting, wanted)))
        return list(map(selection.count_in, replies))

    def everything(self) -> Matches:
        return self._select(EVERY_PAGE)

    def own(self) -> Matches:
        publisher = known_publisher(self.folder, self.config)
        return self._select(selection.all_of([EVERY_PAGE, {"term": {"publisher": publisher}}]))

    def any_of(self, sets: Sequence[Matches]) -> Matches:
        return self._select(selection.any_of(list(map(query_of, sets))))

    def all_of(self, sets: Sequence[Matches]) -> Matches:
        return self._select(selection.all_of(list(map(query_of, sets))))

    def holding(self, runs: Runs, columns: Iterable[str]) -> Matches:
        return self._select(queries.holding(runs, columns))

    def listed_in(self, lists: Sequence[Feature]) -> Matches:
        return self._select(selection.any_of([each.query() for each in lists]))

    def with_facet(self, kind: str, values: Iterable[str]) -> Matches:
        return self._select(queries.with_facet(kind, values))

    def under(self, prefix: str) -> Matches:
        return self._select(queries.starting("url", prefix))

    def modified_between(self, first: float, end: float) -> Matches:
        return self._select(queries.between("modified", first, end))

    def removed(self) -> Matches:
        """Return the pages that their own publisher's removals hide.

        A removal that hides nothing is left out, to save clauses.
        """
        single, prefixes = {}, []
        for publisher, url, is_prefix, time in self.overlay.removals:
            if is_prefix:
                own = {"term": {"publisher": publisher}}
                older = {"range": {"fetched": {"lte": time}}}
                prefixes.append(selection.all_of([queries.starting("url", url), own, older]))
            else:
                single[publisher, url] = time
        hidden = {
            header.id
            for publisher, url, header in self._known_as({url for _, url in single})
            if header.fetched <= single.get((publisher, url), -1)
        }
        counts = zip(prefixes, self._counts(prefixes), strict=True)
        hiding = [self._select(query) for query, count in counts if count]
        return self.any_of([hidden, *hiding]) if hiding else hidden

    def bonuses(self) -> dict[int, int]:
        given = self.overlay.bonuses
        return {
            header.id: given[publisher, url]
            for publisher, url, header in self._known_as({url for _, url in given})
            if (publisher, url) in given
        }

    def read_ahead(self, keys: Iterable[int]) -> None:
        if len(self._holders) > REMEMBERED_TERMS:
            self._holders.clear()
        unknown = list(set(keys) - self._holders.keys())
        counts = self._counts(Feature(key + TEXT).query() for key in unknown)
        self._holders.update(zip(unknown, counts, strict=True))

    def postings(self, key: int) -> Mapping[int, TermList]:
        if key not in self._holders:
            self.read_ahead([key])
        count = self._holders[key]
        return {field: Feature(key + field, count) for field in range(NAME)} if count else {}

    def name_lists(self, key: int) -> list[TermList]:
        return [Feature(key + NAME)]

    def shortlists(
        self, matches: Matches, sources: Sequence[Weighted], first: int, by_site: bool
    ) -> Iterator[list[int]]:
        scoring = queries.rough_score(sources)
        query = {"bool": {"filter": query_of(matches), "should": scoring}}
        body = {"query": query, "sort": ["_score", {"popularity": "desc"}, "id"], **ONLY_IDS}
        groups = selection.pages_of_hits(self.cluster, body, first, LATER_SHORTLISTS)
        yield list(map(id_of, next(groups)))
        for hits in self._best_of_sites(body) if by_site else groups:
            yield list(map(id_of, hits))

    def _best_of_sites(self, body: Json) -> Iterator[list[Json]]:
        """Yield each site's best hit, in groups.

        Collapsed hits cannot be paged through, so each request leaves out the sites seen.
        """
        seen: list[str] = []
        while True:
            unseen = {"bool": {"must": body["query"], "must_not": selection.among("host", seen)}}
            collapsed = {"query": unseen, "collapse": {"field": "host"}, "size": LATER_SHORTLISTS}
            hits = self._hits(body | collapsed)
            yield hits
            if len(hits) < LATER_SHORTLISTS:
                return
            seen += [hit["fields"]["host"][0] for hit in hits]

    def impacts(
        self, sources: Sequence[Sequence[Feature]], documents: Set[int]
    ) -> tuple[list[dict[int, int]], dict[int, int]]:
        """Return impacts and popularity. A named query's score for a hit is its impact."""
        held: list[dict[int, int]] = [{} for _ in sources]
        popularity = dict.fromkeys(documents, 0)
        named = [
            {"rank_feature": each.query()["rank_feature"] | {"_name": f"{at} {each.field}"}}
            for at, lists in enumerate(sources)
            for each in lists
        ]
        for pages in _in_groups(list(documents), MOST_HITS):
            for clauses in _in_groups(named, queries.MOST_SCORING_CLAUSES) or [[]]:
                body = {
                    "query": {"bool": {"filter": query_of(pages), "should": clauses}},
                    "size": len(pages),
                    **ONLY_IDS,
                    "docvalue_fields": ["id", "popularity"],
                }
                for hit in self._hits(body, "include_named_queries_score=true"):
                    page = id_of(hit)
                    popularity[page] = hit["fields"]["popularity"][0]
                    for name, score in hit.get("matched_queries", {}).items():
                        impacts = held[int(name.partition(" ")[0])]
                        impacts[page] = max(impacts.get(page, 0), round(score))
        return held, popularity

    def newest_first(self, matches: Matches, wanted: int, by_site: bool) -> list[int]:
        body = {"query": query_of(matches), "sort": [{"modified": "desc"}, "url", "id"], **ONLY_IDS}
        if by_site:
            hits: Iterable[Json] = chain.from_iterable(self._best_of_sites(body))
        else:
            hits = selection.all_hits(self.cluster, body, min(wanted, MOST_HITS))
        return list(map(id_of, islice(hits, wanted)))

    def site_sizes(self, matches: Matches) -> dict[str, int]:
        sizes: Counter[str] = Counter()
        sites: Json = {"size": MOST_HITS, "sources": [{"host": {"terms": {"field": "host"}}}]}
        body = {"query": query_of(matches), "size": 0, "aggs": {"sites": {"composite": sites}}}
        while True:
            found = self.cluster.search(self.config.alias, body)["aggregations"]["sites"]
            sizes.update({each["key"]["host"]: each["doc_count"] for each in found["buckets"]})
            if len(found["buckets"]) < MOST_HITS:
                return sizes
            sites["after"] = found["after_key"]

    def hosts(self, ids: Iterable[int]) -> dict[int, str]:
        body = {"sort": "id", **ONLY_IDS, "docvalue_fields": ["id", "host"]}
        return {id_of(hit): hit["fields"]["host"][0] for hit in self._each(ids, body)}

    def most_popular(self, matches: Matches, wanted: int) -> list[int]:
        body = {"query": query_of(matches), "sort": [{"popularity": "desc"}, "url"], **ONLY_IDS}
        return list(map(id_of, self._hits(body | {"size": wanted})))

    def _each(self, pages: Iterable[int], body: Json, at_once: int = MOST_HITS) -> Iterator[Json]:
        query = query_of(pages)
        if "match_none" in query:
            return iter(())
        return selection.all_hits(self.cluster, body | {"query": query}, at_once)

    def documents_with_text(self, ids: Iterable[int]) -> Iterator[StoredDocument]:
        body = {"sort": "id", "stored_fields": mapping.BLOBS, **_HEADER}
        return map(mapping.document_of, self._each(ids, body, DOCUMENTS_AT_ONCE))

    def headers(self, matches: Matches) -> Iterator[DocumentHeader]:
        return map(mapping.header_of, self._each(matches, {"sort": ["url", "id"], **_HEADER}))

    def _known_as(self, addresses: Set[str]) -> Iterator[tuple[str, str, DocumentHeader]]:
        """Yield publisher, URL and header for each page that has one of these URLs."""
        either = [selection.among(field, addresses) for field in ("url", "aliases") if addresses]
        body = {"sort": "id", "_source": [*mapping.LISTED, "publisher", "aliases"]}
        for hit in self._each(self._select(selection.any_of(either)), body):
            source = hit["_source"]
            for url in addresses & {source["url"], *source["aliases"]}:
                yield source["publisher"], url, mapping.header_of(hit)

    def headers_of(self, addresses: Iterable[str]) -> dict[str, DocumentHeader]:
        """Return headers by URL, preferring this machine's page to another publisher's."""
        found = list(self._known_as(set(addresses)))
        if len(found) > len({url for _, url, _ in found}):
            own = known_publisher(self.folder, self.config)
            found.sort(key=lambda each: each[0] == own)
        return {url: header for _, url, header in found}

    def aliases_of(self, url: str) -> list[str]:
        hits = self._hits({"query": {"term": {"url": url}}, "_source": ["aliases"]})
        return sorted({alias for hit in hits for alias in hit["_source"]["aliases"]})


def _in_groups(items: list[Item], size: int) -> list[list[Item]]:
    return [items[at : at + size] for at in range(0, len(items), size)]
