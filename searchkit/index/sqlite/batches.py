"""Turns analysed documents into the rows of a generation. This runs in worker processes."""

from array import array
from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any

from searchkit.index.analysed import Analysed
from searchkit.index.postings import key_of


@dataclass
class Batch:
    """The rows that some documents add to each table of search.db."""

    documents: list[tuple[Any, ...]] = field(default_factory=list)
    texts: list[tuple[Any, ...]] = field(default_factory=list)
    matches: list[tuple[Any, ...]] = field(default_factory=list)
    postings: dict[int, bytes] = field(default_factory=dict)  # by key: see `split_entries`
    words: Counter[str] = field(default_factory=Counter)


def split_entries(entries: bytes | bytearray) -> tuple[bytes, bytes]:
    """Return a posting list's two blobs, from one array of alternating ids and impacts."""
    numbers = array("I", entries)
    return numbers[::2].tobytes(), bytes(numbers[1::2].tolist())


def batch_of(documents: Iterable[Analysed]) -> Batch:
    batch = Batch()
    lists: dict[tuple[str, int], defaultdict[str, list[int]]] = {}
    for each in documents:
        number, language = each.header.id, each.header.stemmer
        batch.documents.append(each.header.row())
        batch.texts.append((number, *each.texts))
        batch.matches.append((number, *each.columns))
        batch.words.update(each.words)
        for field_id, impacts in each.impacts.items():
            by_term = lists.setdefault((language, field_id), defaultdict(list))
            for term, impact in impacts.items():
                by_term[term] += number, impact
    for (language, field_id), by_term in lists.items():
        for term, entries in by_term.items():
            batch.postings[key_of(language, term) + field_id] = array("I", entries).tobytes()
    return batch
