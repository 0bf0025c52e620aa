"""Turns analysed documents into the rows of a file. This runs in worker processes."""

from array import array
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any

from searchkit.index import schema
from searchkit.index.analysed import Analysed
from searchkit.index.sqlite.postings import IMPACT_SHIFT, term_key, value_key
from searchkit.index.sqlite.segment import PART_BITS

# What stands before and after the term or the value in the keys of one field's lists.
Affixes = tuple[str, str]


@dataclass
class Batch:
    documents: list[tuple[Any, ...]] = field(default_factory=list)
    parts: list[tuple[int, bytes]] = field(default_factory=list)
    positions: list[tuple[Any, ...]] = field(default_factory=list)
    lists: dict[Affixes, dict[str, bytes]] = field(default_factory=dict)  # as sparse pieces
    numbers: list[tuple[str, float, int]] = field(default_factory=list)  # field, value, document


def batch_of(documents: Iterable[Analysed]) -> Batch:
    batch = Batch()
    lists: defaultdict[Affixes, defaultdict[str, list[int]]]
    lists = defaultdict(lambda: defaultdict(list))
    for each in documents:
        number = each.header.id
        batch.documents.append(each.header.row())
        batch.parts += enumerate(each.parts, number << PART_BITS)
        batch.positions.append((number, *map(each.positions.__getitem__, schema.POSITIONAL)))
        batch.numbers += [(name, value, number) for name, value in each.numbers]
        for name, impacts in each.impacts.items():
            before, _, after = term_key(each.header.stemmer, "\0", name).partition("\0")
            by_term = lists[before, after]
            for term, impact in impacts.items():
                by_term[term].append(impact << IMPACT_SHIFT | number)
        present = 1 << IMPACT_SHIFT | number
        for name, values in each.keywords.items():
            by_value = lists[value_key(name), ""]
            for value in values:
                by_value[value].append(present)
    for affixes, by_term in lists.items():
        batch.lists[affixes] = {term: array("I", own).tobytes() for term, own in by_term.items()}
    return batch
