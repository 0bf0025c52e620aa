"""Defines the indexes and documents in the cluster, and converts pages to and from them.

Each publisher has an index `ALIAS.PUBLISHER.NUMBER-SUFFIX` for each of its last two builds, and one
`ALIAS.PUBLISHER.overlay`. The alias names every publisher's live build and overlay. A build has a
document for each page and each word, one summary, and a count of the deliveries that it has taken.
The cluster is given our own terms and impacts, so it analyses nothing, and its scores only choose
candidates.
"""

from base64 import b64decode, b64encode
from hashlib import sha1
from typing import Any

from searchkit.config.storage import StorageConfig
from searchkit.errors import IndexUnavailable
from searchkit.index.analysed import MATCH_COLUMNS, Analysed
from searchkit.index.documents import COLUMNS, DocumentHeader, StoredDocument
from searchkit.index.postings import key_of

Json = dict[str, Any]

PAGE, WORD, SUMMARY, OVERLAY = "page", "word", "summary", "overlay"
DELIVERIES = "deliveries"
LISTED = COLUMNS.split(", ")
BLOBS = ["terms", "layout", "text"]
LONGEST_KEYWORD = 8_000

_KEYWORD = {"type": "keyword", "ignore_above": LONGEST_KEYWORD}
_TERMS = {"type": "text", "analyzer": "whitespace", "norms": False}
_BLOB = {"type": "binary", "store": True}
_MAPPING = {
    "dynamic": False,
    "_source": {"excludes": ["holds", "strength", *BLOBS]},
    "properties": {
        **dict.fromkeys(("kind", "publisher", "id", "url", "aliases", "host", "word"), _KEYWORD),
        **dict.fromkeys(BLOBS, _BLOB),
        "modified": {"type": "long"},
        "fetched": {"type": "double"},
        "popularity": {"type": "short"},
        "documents": {"type": "integer"},
        "holds": {"properties": dict.fromkeys(MATCH_COLUMNS, _TERMS)},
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


def feature(key: int) -> str:
    """Return the name of the rank feature that stands for one posting list."""
    return f"{key:x}"


def as_text(blob: bytes) -> str:
    return b64encode(blob).decode()


def page_source(page: Analysed, publisher: str, popularity: int, aliases: list[str]) -> Json:
    header, language = page.header, page.header.stemmer
    return {
        **dict(zip(LISTED, header.row(), strict=True)),
        "id": page_id(publisher, header.url),
        "kind": PAGE,
        "publisher": publisher,
        "aliases": aliases,
        "popularity": popularity,
        **dict(zip(BLOBS, map(as_text, page.texts), strict=False)),
        "holds": dict(zip(MATCH_COLUMNS, page.columns, strict=True)),
        "strength": {
            feature(key_of(language, term) + field): impact
            for field, impacts in page.impacts.items()
            for term, impact in impacts.items()
        },
    }


def _row(hit: Json) -> tuple[Any, ...]:
    source = hit["_source"]
    return int(source["id"], 16), *map(source.__getitem__, LISTED[1:])


def header_of(hit: Json) -> DocumentHeader:
    return DocumentHeader(*_row(hit))


def document_of(hit: Json) -> StoredDocument:
    if "fields" not in hit:  # an update or a reindex in the cluster keeps only the source
        raise IndexUnavailable("a page was changed in the cluster", "run `index --rebuild`")
    return StoredDocument(*_row(hit), *(b64decode(hit["fields"][name][0]) for name in BLOBS))
