"""Looks up the site's words in the cluster, for spelling and completion."""

from collections import Counter
from collections.abc import Iterable

from searchkit.index.opensearch import queries, selection
from searchkit.index.opensearch.cluster import Cluster, Json

MOST_AT_ONCE = 10_000
MOST_NEAR = 500


class Words:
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
            "size": min(most * self.publishers, MOST_AT_ONCE),
            "stored_fields": "_none_",
            "track_total_hits": False,
        }
        counts: Counter[str] = Counter()
        for hit in self.cluster.search(self.cluster.config.alias, body)["hits"]["hits"]:
            counts[hit["sort"][1]] += hit["sort"][0]
        return dict(counts.most_common(most))

    def counts(self, words: Iterable[str]) -> dict[str, int]:
        wanted = set(words)
        return self._counts(selection.among("word", wanted), len(wanted)) if wanted else {}

    def starting(self, prefix: str, most: int) -> dict[str, int]:
        return self._counts(queries.starting("word", prefix), most)

    def near(self, word: str, edits: int) -> dict[str, int]:
        near = {"value": word, "fuzziness": edits, "prefix_length": 1, "max_expansions": MOST_NEAR}
        return self._counts({"fuzzy": {"word": near}}, MOST_NEAR)
