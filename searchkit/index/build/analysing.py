"""Hands a batch of documents to the inverter, and makes their stored parts."""

import threading
from collections.abc import Callable, Iterable

import orjson

from searchkit.core.buffers import pack_pieces, pack_rising
from searchkit.core.inverter import Inverter
from searchkit.core.passages import cut
from searchkit.index import keys, schema
from searchkit.index.build.entries import IndexEntry
from searchkit.index.build.impacts import Language, Weights
from searchkit.index.documents import PASSAGES_A_PART
from searchkit.storage import packing

_kept = threading.local()  # the inverter, which remembers words from one batch to the next


def invert(
    entries: Iterable[IndexEntry], take: Callable[[IndexEntry, list[bytes]], None]
) -> list[bytes]:
    """Return the entries' run. `take` gets each entry with its parts: see documents.py."""
    inverter = vars(_kept).pop("inverter", None) or Inverter(Weights(), Language, keys.value_key)
    for entry in entries:
        take(entry, _parts(entry, inverter))
    run = inverter.finish()
    _kept.inverter = inverter  # not after a failure, which leaves half a batch in it
    return run


def _parts(entry: IndexEntry, inverter: Inverter) -> list[bytes]:
    passages, lengths = cut(entry.header.title, entry.kinds, entry.shown, entry.anchors)
    entry.header.passages = len(passages)
    starts, offsets, referrers = inverter.add(entry, lengths)
    extras = [sorted(entry.keywords.get("aliases", ())), referrers, entry.columns]
    if entry.quotes or entry.copies:
        extras.append({schema.QUOTES: list(map(vars, entry.quotes)), schema.COPIES: entry.copies})
    parts = [orjson.dumps(extras), pack_rising(starts)]
    for first in range(0, len(passages), PASSAGES_A_PART):
        end = first + PASSAGES_A_PART
        parts.append(packing.pack(pack_pieces(passages[first:end] + offsets[first:end])))
    return parts
