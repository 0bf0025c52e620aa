"""Answers a search from the cluster: the OpenSearch backend's `IndexReader`."""

from base64 import b64decode
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from functools import partial
from heapq import heapify, heappop
from itertools import chain, groupby
from typing import TypeVar

from searchkit.config.storage import StorageConfig, read_storage
from searchkit.core.buffers import unpack_pieces, unsealed
from searchkit.core.dictionary import Dictionary
from searchkit.core.docsets import DocSet
from searchkit.core.postings import hits_in, list_of
from searchkit.core.scoring import Scorer
from searchkit.errors import IndexUnavailable, Vanished
from searchkit.index import schema
from searchkit.index.conditions import Condition, Term
from searchkit.index.documents import COLUMNS, StoredDocument
from searchkit.index.interfaces import Formula, Grades, HitReader, Measured, Tie
from searchkit.index.opensearch import queries, state
from searchkit.index.opensearch.cluster import Cluster, Json, Refused
from searchkit.index.opensearch.queries import (
    MOST_HITS,
    ONLY_IDS,
    ClusterPostings,
    Features,
    Selection,
    features,
    id_of,
    query_of,
)
from searchkit.index.opensearch.store import known_publisher
from searchkit.layout import IndexFolder
from searchkit.storage import formats

Item = TypeVar("Item")
FIRST_CANDIDATES = 400
LATER_CANDIDATES = 1_000
# When a document's parts are first read, those of the documents listed with it come too.
DOCUMENTS_AT_ONCE = 100
HITS_AT_ONCE = 25
REMEMBERED_TERMS = 50_000

WORDS_AT_ONCE = 10_000
MOST_NEAR = 500


class ClusterReader:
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
        formats.check_is_current(
            summary["format"], f"{config.alias} in {self.cluster.name}", formats.CLUSTER
        )
        self.summary = summary
        self.stamp = state.stamp_of(notes)
        self.publisher = known_publisher(folder, config)
        self.overlay = state.merged_overlay(notes)
        self.vocabulary = _Vocabulary(self.cluster, len(summary["publishers"]))
        self._sizes: dict[Term, int] = {}  # how many pages hold each term
        self._hits = _Hits(self.cluster)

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

    def select(self, condition: Condition) -> Selection:
        return Selection(self.cluster, queries.query_for(condition))

    def postings(
        self, groups: Sequence[Sequence[Term]], fields: Sequence[str]
    ) -> list[ClusterPostings | None]:
        if "text" not in fields:
            return [ClusterPostings(terms, fields, {}) if terms else None for terms in groups]
        self._count_holders({term for terms in groups for term in terms})
        held = (
            {term: self._sizes[term] for term in terms if self._sizes[term]} for terms in groups
        )
        return [ClusterPostings(list(sizes), fields, sizes) if sizes else None for sizes in held]

    def _count_holders(self, terms: set[Term]) -> None:
        if len(self._sizes) > REMEMBERED_TERMS:
            self._sizes.clear()
        unknown = list(terms - self._sizes.keys())
        lists = (features([term], "text") for term in unknown)
        bodies = [queries.counting(postings.query()) for postings in lists]
        replies = self.cluster.searches(self.config.alias, bodies)
        self._sizes.update(zip(unknown, map(queries.count_in, replies), strict=True))

    def graded(self, grades: Grades | Condition) -> queries.Graded:
        return queries.Graded(grades)

    def scored(self, matches: Selection, formula: Formula) -> Iterator[Measured]:
        """The cluster gives the matches by an upper bound. Each is scored once it could be next."""
        clauses, rest = queries.upper_bound(formula)
        query = {"bool": {"filter": matches.query, "should": clauses}}
        body = {"query": query, "sort": ["_score", "id"], **ONLY_IDS}
        waiting: list[Measured] = []
        for hits in queries.pages_of_hits(self.cluster, body, FIRST_CANDIDATES, LATER_CANDIDATES):
            waiting += self._measured(list(map(id_of, hits)), formula) if hits else []
            heapify(waiting)
            while waiting and hits and -waiting[0][0] > hits[-1]["sort"][0] + rest:
                yield self._hits.expect(heappop(waiting))
        yield from map(self._hits.expect, sorted(waiting))

    def _measured(self, documents: list[int], formula: Formula) -> list[Measured]:
        parts = queries.by_field(formula)
        *columns, popularity = self._impacts([lists for lists, _, _ in parts], documents)
        sources = [
            ([list_of(pair for pair in enumerate(column) if pair[1])], {0: slot}, weight)
            for column, (_, slot, weight) in zip(columns, parts, strict=True)
        ]
        scorer = Scorer(sources, formula.shares, formula.losses, bytes(popularity))
        rows = DocSet(len(documents), range(len(documents)))
        best = scorer.best(rows, len(documents))
        return [(negated, documents[row], kept, slots) for negated, row, kept, slots in best]

    def hits(self, terms: Sequence[Term]) -> HitReader:
        return partial(self._hits.of, terms)

    def end_search(self) -> None:
        self._hits.forget()

    def _impacts(self, lists: Sequence[Features], documents: Sequence[int]) -> list[list[int]]:
        """Return the documents' impacts in each list, and last of all their popularity.

        A named clause tells its own score for each hit, and that is the impact.
        """
        rows = {document: row for row, document in enumerate(documents)}
        columns = [[0] * len(documents) for _ in range(len(lists) + 1)]
        named = [
            {kind: query | {"_name": f"{column} {at}"} for kind, query in clause.items()}
            for column, in_column in enumerate(lists)
            for at, clause in enumerate(in_column.clauses())
        ]
        for pages in _in_groups(list(documents), MOST_HITS):
            for clauses in _in_groups(named, queries.MOST_SCORING_CLAUSES) or [[]]:
                body = {
                    "query": {"bool": {"filter": query_of(pages), "should": clauses}},
                    "size": len(pages),
                    "track_total_hits": False,
                    **ONLY_IDS,
                    "docvalue_fields": ["id", "popularity"],
                }
                found = self.cluster.search(
                    self.config.alias, body, "include_named_queries_score=true"
                )
                for hit in found["hits"]["hits"]:
                    row = rows[id_of(hit)]
                    columns[-1][row] = hit["fields"]["popularity"][0]
                    for name, score in hit.get("matched_queries", {}).items():
                        column = columns[int(name.partition(" ")[0])]
                        column[row] = max(column[row], round(score))
        return columns

    def ordered(self, matches: Selection, field: str, descending: bool) -> Iterator[Tie]:
        by_field = queries.order_by(field, descending)
        body = {"query": matches.query, "sort": [by_field, "url", "id"], **ONLY_IDS}
        groups = queries.pages_of_hits(self.cluster, body, FIRST_CANDIDATES, MOST_HITS)
        for value, tied in groupby(chain.from_iterable(groups), lambda hit: hit["sort"][0]):
            if value in (None, "Infinity", "-Infinity"):  # those with no value come last
                return
            yield value, list(map(id_of, tied))

    def counts(self, matches: Selection, field: str, start: str = "") -> dict[str, int]:
        buckets = self._buckets(matches, {"value": field}, start)
        return {bucket["key"]["value"]: bucket["doc_count"] for bucket in buckets}

    def groups_by_value(
        self, matches: Selection, field: str, start: str, by: str
    ) -> dict[str, list[str]]:
        found: dict[str, list[str]] = {}
        for bucket in self._buckets(matches, {"value": field, "by": by}, start):
            groups = found.setdefault(bucket["key"]["value"], [])
            groups += [bucket["key"]["by"]] * bucket["doc_count"]
        return found

    def _buckets(self, matches: Selection, fields: dict[str, str], start: str) -> Iterator[Json]:
        """Yield each combination of the fields' values in which `value` starts so."""
        sources = [{name: {"terms": {"field": field}}} for name, field in fields.items()]
        values: Json = {"size": MOST_HITS, "sources": sources}
        if start:
            values["after"] = dict.fromkeys(fields, "") | {"value": start}
        body = {"query": matches.query, "size": 0, "aggs": {"values": {"composite": values}}}
        while True:
            found = self.cluster.search(self.config.alias, body)["aggregations"]["values"]
            held = [
                bucket for bucket in found["buckets"] if bucket["key"]["value"].startswith(start)
            ]
            yield from held
            if len(held) < MOST_HITS:
                return
            values["after"] = found["after_key"]

    def documents(self, ids: Iterable[int]) -> Iterator[StoredDocument]:
        query = query_of(ids)
        if "match_none" in query:
            return
        body = {
            "query": query,
            "sort": ["url", "id"],
            "_source": [*COLUMNS, "publisher", "aliases"],
        }
        for hits in queries.pages_of_hits(self.cluster, body, MOST_HITS, MOST_HITS):
            for group in _in_groups([hit["_source"] for hit in hits], DOCUMENTS_AT_ONCE):
                parts = _Parts(self.cluster, group)
                yield from (_document(source, parts) for source in group)


class _Vocabulary:
    """The vocabulary of all publishers. Each counts its own words, and the counts are summed."""

    is_exact = True

    def __init__(self, cluster: Cluster, publishers: int) -> None:
        self.cluster = cluster
        self.publishers = publishers

    def _counts(self, query: Json, most: int) -> dict[str, int]:
        """Return word counts, commonest first. Using sort values avoids reading documents."""
        body = {
            "query": query,
            "sort": [{"documents": "desc"}, "word"],
            "size": min(most * self.publishers, WORDS_AT_ONCE),
            "stored_fields": "_none_",
            "track_total_hits": False,
        }
        counts: Counter[str] = Counter()
        for hit in self.cluster.search(self.cluster.config.alias, body)["hits"]["hits"]:
            counts[hit["sort"][1]] += hit["sort"][0]
        return dict(counts.most_common(most))

    def counts(self, words: Iterable[str]) -> dict[str, int]:
        wanted = set(words)
        return self._counts(queries.among("word", wanted), len(wanted)) if wanted else {}

    def starting(self, prefix: str, most: int) -> dict[str, int]:
        return self._counts(queries.starting("word", prefix), most)

    def near(self, word: str, edits: int) -> dict[str, int]:
        near = {"value": word, "fuzziness": edits, "prefix_length": 1, "max_expansions": MOST_NEAR}
        return self._counts({"fuzzy": {"word": near}}, MOST_NEAR)


class _Hits:
    """Fetches the hits of the documents that one search asks about, several at once."""

    def __init__(self, cluster: Cluster) -> None:
        self.cluster = cluster
        self.forget()

    def forget(self) -> None:
        self._expected: list[int] = []
        self._known: dict[int, Dictionary] = {}

    def expect(self, measured: Measured) -> Measured:
        self._expected.append(measured[1])
        return measured

    def of(self, terms: Sequence[Term], document: int, most: int) -> list[bytes]:
        if document not in self._known:
            likely = [other for other in self._expected if other not in self._known]
            self._fetch({document, *likely[:HITS_AT_ONCE]})
        dictionary = self._known[document]
        lists = [postings for term in terms for postings in schema.term_lists(dictionary, *term)]
        return hits_in(lists, 0, most)

    def _fetch(self, documents: set[int]) -> None:
        self._known |= dict.fromkeys(documents, Dictionary(b"", bytes))  # one may have gone
        body = {"query": query_of(documents), "sort": "id", **ONLY_IDS, "stored_fields": ["hits"]}
        for hit in queries.all_hits(self.cluster, body | {"_source": False}):
            for stored in hit["fields"].get("hits", ()):
                root, *blocks = unpack_pieces(unsealed(0, b64decode(stored)))
                self._known[id_of(hit)] = Dictionary(root, blocks.__getitem__)


class _Parts:
    """Fetches the parts of some documents, when the first of them is needed."""

    def __init__(self, cluster: Cluster, sources: list[Json]) -> None:
        self.cluster = cluster
        self.versions = {int(source["id"], 16): source["version"] for source in sources}
        self._stored: dict[int, list[str]] | None = None

    def read(self, document: int, number: int) -> bytes:
        if self._stored is None:
            self._stored = dict(self._fetch())
        if document not in self._stored:
            raise Vanished("a page was changed in the cluster", "run `index --rebuild`")
        return unsealed(number, b64decode(self._stored[document][number]))

    def _fetch(self) -> Iterator[tuple[int, list[str]]]:
        stored = {"stored_fields": ["parts"], "_source": ["id", "version"]}
        body = {"query": query_of(self.versions), "sort": "id", **stored}
        for hit in queries.all_hits(self.cluster, body):
            document, fields = int(hit["_source"]["id"], 16), hit.get("fields")
            # An update or a reindex in the cluster keeps only the source.
            if fields and hit["_source"]["version"] == self.versions[document]:
                yield document, fields["parts"]


class _ClusterDocument(StoredDocument):
    listed_aliases: list[str]

    def aliases(self) -> list[str]:
        return self.listed_aliases


def _document(source: Json, parts: _Parts) -> StoredDocument:
    columns = map(source.get, COLUMNS[1:])
    document = _ClusterDocument(parts.read, int(source["id"], 16), *columns)
    document.listed_aliases, document.publisher = source["aliases"], source["publisher"]
    return document


def _in_groups(items: list[Item], size: int) -> list[list[Item]]:
    return [items[at : at + size] for at in range(0, len(items), size)]
