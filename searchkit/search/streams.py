"""Finds terms in a document's stream, whose format text/analysis.py describes."""

from __future__ import annotations

from itertools import accumulate, repeat
from os.path import commonprefix

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable


def places_of(stream: str, terms: list[str], most: int) -> list[int]:
    """Return the offsets of the first `most` occurrences of any of the terms.

    One pass over their common prefix finds them all.
    """
    if not terms:
        return []
    shared = commonprefix(terms)  # noqa: RUF071  letter by letter is what is meant
    wanted = " " + shared + " " * (len(terms) == 1)
    places: list[int] = []
    at = stream.find(wanted)
    while at >= 0 and len(places) < most:
        if len(terms) == 1 or stream[at + 1 : stream.find(" ", at + 1)] in terms:
            places.append(at)
        at = stream.find(wanted, at + max(len(wanted) - 1, 1))
    return places


def blocks_with(stream: str, terms: list[str], most: int) -> Iterable[int]:
    """Return the block index of each of the first `most` occurrences of any of the terms.

    Splitting and counting keep the loop out of Python.
    """
    if len(terms) == 1:
        between = stream.split(f" {terms[0]} ", most)[:-1]
        return accumulate(map(str.count, between, repeat("|")))
    places = places_of(stream, terms, most)
    return accumulate(map(stream.count, repeat("|"), [0, *places], places))
