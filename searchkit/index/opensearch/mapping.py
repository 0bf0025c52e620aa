"""Defines the indexes and documents in the cluster.

Each publisher has an index `ALIAS.PUBLISHER.NUMBER-SUFFIX` for each of its last two builds, and one
`ALIAS.PUBLISHER.overlay`. The alias names every publisher's live build and overlay. A build has a
document for each page and each word, one summary, and a count of the deliveries that it has taken.
The cluster is given our own terms and impacts, so it analyses nothing, and its scores only choose
candidates.
"""

from base64 import b64encode
from hashlib import sha1

from searchkit.config.storage import StorageConfig
from searchkit.index import schema
from searchkit.index.opensearch.cluster import Json

PAGE, WORD, SUMMARY, OVERLAY = "page", "word", "summary", "overlay"
DELIVERIES = "deliveries"
LONGEST_KEYWORD = 8_000
_KEYWORD = {"type": "keyword", "ignore_above": LONGEST_KEYWORD}
_TERMS = {"type": "text", "analyzer": "whitespace", "norms": False}
# The terms of all default fields, so that a plain word takes one of a query's 1,024 clauses.
ANYWHERE = "holds.anywhere"
# These are only searched, or stored apart from the source.
_UNREAD = [
    "holds",
    "strength",
    "linked",
    "parts",
    "hits",
    "numbers",
    *sorted(set(schema.KEYWORDS) - {"host", "aliases", "page"}),
]
_MAPPING = {
    "dynamic": False,
    "_source": {"excludes": _UNREAD},
    "properties": {
        **dict.fromkeys(
            ("kind", "publisher", "id", "url", "word", "linked", *schema.KEYWORDS), _KEYWORD
        ),
        **{name: {"type": "double"} for name in schema.NUMBERS},
        # Pages choose these names, so they must not become the cluster's own fields.
        "numbers": {
            "type": "nested",
            "properties": {"name": _KEYWORD, "value": {"type": "double"}},
        },
        "parts": {"type": "binary", "store": True},
        "hits": {"type": "binary", "store": True},  # a dictionary of the page alone
        "popularity": {"type": "short"},
        "documents": {"type": "integer"},
        "holds": {
            "properties": dict.fromkeys(schema.POSITIONAL, _TERMS)
            | dict.fromkeys(schema.DEFAULT, _TERMS | {"copy_to": ANYWHERE})
            | {"anywhere": _TERMS | {"index_options": "docs"}}
        },
        "strength": {"type": "rank_features"},  # the impacts
    },
}


def index_body(config: StorageConfig, shards: int) -> Json:
    # Nothing shows until `index` asks for a refresh, at its end.
    settings: Json = {"number_of_shards": shards, "refresh_interval": -1}
    return {"settings": settings | _replicas(config), "mappings": _MAPPING}


def _replicas(config: StorageConfig) -> Json:
    if config.replicas is None:
        return {"auto_expand_replicas": "0-1"}
    return {"number_of_replicas": config.replicas}


def page_id(publisher: str, url: str) -> str:
    """Return a page's id in the cluster.

    It is a hash, so a changed page replaces itself and publishers need not agree on numbers.
    """
    return sha1(url.encode()).hexdigest()[:20] + sha1(publisher.encode()).hexdigest()[:12]


def hex_id(number: int) -> str:
    return f"{number:032x}"


def word_id(word: str) -> str:
    return "w " + word


def feature(language: str, term: str, field: str) -> str:
    """Return the name of a list among a page's rank features. A name may hold no dot."""
    return f"{field}:{language}:{term.replace('.', '/')}"


def as_text(blob: bytes) -> str:
    return b64encode(blob).decode()
