"""Reads and merges the summaries and overlays, together called notes, of all publishers."""

import sqlite3
from base64 import b64decode
from collections import Counter
from hashlib import sha1
from typing import Any

from searchkit.errors import IndexUnavailable
from searchkit.index.opensearch.cluster import Cluster, Json, Refused
from searchkit.index.opensearch.mapping import OVERLAY, SUMMARY
from searchkit.index.overlay import Overlay
from searchkit.storage import databases, formats
from searchkit.storage.overlays import in_newest_format

MOST_NOTES = 10_000


def notes_in(cluster: Cluster, index: str, whole: bool = True) -> list[Json]:
    """Return the summaries and overlays, each with its `kind`, `publisher` and `stamp`.

    Unless `whole` is true, only the stamps are fetched.
    """
    body = {
        "query": {"terms": {"kind": [SUMMARY, OVERLAY]}},
        "sort": ["publisher", "kind"],
        "size": MOST_NOTES,
        "_source": whole or ["stamp"],
    }
    try:
        hits = cluster.search(index, body)["hits"]["hits"]
    except Refused as refusal:
        if "index_not_found_exception" in refusal.trouble.types:
            return []
        raise
    notes = [hit["_source"] for hit in hits]
    for note in notes if whole else ():
        formats.check_number(note["format"], f"{index} in {cluster.name}", formats.CLUSTER)
    return notes


def stamp_of(notes: list[Json]) -> str:
    return sha1(" ".join(note["stamp"] for note in notes).encode()).hexdigest()


def merged_summary(notes: list[Json]) -> dict[str, Any] | None:
    summaries = {note["publisher"]: note["summary"] for note in notes if note["kind"] == SUMMARY}
    if not summaries:
        return None
    merged: dict[str, Any] = {
        "published": max(summary["published"] for summary in summaries.values()),
        "format": min(note["format"] for note in notes if note["kind"] == SUMMARY),
        "publishers": {name: summary["documents"] for name, summary in summaries.items()},
    }
    for name in ("scopes", "access"):
        merged[name] = [item for summary in summaries.values() for item in summary.get(name, ())]
    merged["currencies"] = max(
        (summary.get("currencies", {}) for summary in summaries.values()), key=len
    )
    for name in ("documents", "hosts"):
        merged[name] = sum(summary[name] for summary in summaries.values())
    for name in ("languages", "types"):
        counts = sum((Counter(summary[name]) for summary in summaries.values()), Counter[str]())
        merged[name] = dict(counts.most_common())
    return merged


def merged_overlay(notes: list[Json]) -> Overlay:
    connections = {}
    try:
        for note in (note for note in notes if note["kind"] == OVERLAY):
            publisher = note["publisher"]
            connection = sqlite3.connect(":memory:", check_same_thread=False)
            connection.deserialize(b64decode(note["file"]))
            if not formats.of(connection):
                raise sqlite3.DatabaseError("it has no format version")
            connections[publisher] = in_newest_format(connection, f"{publisher}'s overlay")
        summaries = (note for note in notes if note["kind"] == SUMMARY)
        return Overlay(connections, {note["publisher"]: note["summary"] for note in summaries})
    except databases.DAMAGE as error:
        raise IndexUnavailable(
            f"an overlay in the cluster is damaged ({error})", "run `status` on each crawl machine"
        ) from None
