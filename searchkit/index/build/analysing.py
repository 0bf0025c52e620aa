"""Hands a batch of documents to the inverter, and makes their stored parts."""

import threading
from collections.abc import Sequence
from typing import Any

import orjson

from searchkit.core.buffers import pack_pieces, pack_rising
from searchkit.core.inverter import Inverter
from searchkit.core.passages import cut
from searchkit.index import schema
from searchkit.index.build.entries import IndexEntry
from searchkit.index.build.impacts import Language, Weights
from searchkit.index.documents import PASSAGES_A_PART
from searchkit.storage import packing

_kept = threading.local()  # the inverter, which remembers words from one batch to the next


def invert(entries: Sequence[IndexEntry]) -> tuple[list[bytes], list[list[bytes]]]:
    """Return the entries' run, and each one's parts: see documents.py.

    Each step takes all entries before the next begins, so that its tables stay in the cache.
    """
    inverter = vars(_kept).pop("inverter", None) or Inverter(Weights(), Language, schema.value_key)
    cuts = [cut(entry.header.title, entry.kinds, entry.shown, entry.anchors) for entry in entries]
    found = list(map(inverter.add, entries, (lengths for _, lengths in cuts)))
    run = inverter.finish()
    _kept.inverter = inverter  # not after a failure, which leaves half a batch in it
    return run, list(map(_parts, entries, (passages for passages, _ in cuts), found))


def _parts(entry: IndexEntry, passages: list[bytes], found: tuple[Any, ...]) -> list[bytes]:
    entry.header.passages, (starts, offsets, referrers) = len(passages), found
    extras = [sorted(entry.keywords.get("aliases", ())), referrers, entry.columns]
    if entry.quotes or entry.copies:
        extras.append({schema.QUOTES: list(map(vars, entry.quotes)), schema.COPIES: entry.copies})
    parts = [orjson.dumps(extras), pack_rising(starts)]
    for first in range(0, len(passages), PASSAGES_A_PART):
        end = first + PASSAGES_A_PART
        parts.append(packing.pack(pack_pieces(passages[first:end] + offsets[first:end])))
    return parts
