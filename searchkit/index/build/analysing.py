"""Hands a batch of documents to the inverter, and makes their stored parts."""

import threading
from collections.abc import Iterable, Sequence
from typing import Any

import msgspec

from searchkit.core.buffers import pack_pieces, pack_rising
from searchkit.core.inverter import Inverter
from searchkit.core.passages import cut
from searchkit.index import schema
from searchkit.index.build.entries import IndexEntry
from searchkit.index.build.impacts import Language, Weights
from searchkit.index.documents import PASSAGES_A_PART, DocumentHeader
from searchkit.storage import packing

Stored = tuple[DocumentHeader, list[bytes]]
_kept = threading.local()  # the inverter, which remembers words from one batch to the next


def invert(groups: Iterable[Sequence[IndexEntry]]) -> tuple[list[bytes], list[Stored]]:
    """Return the entries' run, and each one's header and parts: see documents.py.

    Each step takes a whole group before the next begins, so that its tables stay in the cache.
    """
    inverter = vars(_kept).pop("inverter", None) or Inverter(Weights(), Language, schema.value_key)
    stored: list[Stored] = []
    for entries in groups:
        cuts = [cut(each.header.title, each.kinds, each.shown, each.anchors) for each in entries]
        found = list(map(inverter.add, entries, (lengths for _, lengths in cuts)))
        stored += map(_stored, entries, (passages for passages, _ in cuts), found)
    run = inverter.finish()
    _kept.inverter = inverter  # not after a failure, which leaves half a batch in it
    return run, stored


def _stored(entry: IndexEntry, passages: list[bytes], found: tuple[Any, ...]) -> Stored:
    entry.header.passages, (starts, offsets, referrers) = len(passages), found
    extras = [sorted(entry.keywords.get("aliases", ())), referrers, entry.columns]
    if entry.quotes or entry.copies:
        extras.append({schema.QUOTES: list(map(vars, entry.quotes)), schema.COPIES: entry.copies})
    parts = [msgspec.json.encode(extras), pack_rising(starts)]
    for first in range(0, len(passages), PASSAGES_A_PART):
        end = first + PASSAGES_A_PART
        parts.append(packing.pack(pack_pieces(passages[first:end] + offsets[first:end])))
    return entry.header, parts
