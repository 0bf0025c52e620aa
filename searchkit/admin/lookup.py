"""Finds the document that an operator means by an address or a path."""

import os
from collections.abc import Iterable

from rapidfuzz import process
from rapidfuzz.distance import OSA

from searchkit import urls
from searchkit.errors import NotFound, UsageError
from searchkit.search.searcher import Searcher
from searchkit.store.records import Listing


def meanings(typed: str) -> list[str]:
    """The addresses that the text may stand for, the likeliest first."""
    if not typed.strip():
        raise UsageError("the address is empty; write it like https://example.org/page.html")
    as_file = urls.of_file("file://", os.fsencode(os.path.abspath(typed)))
    if typed.startswith(("/", ".")):
        return [as_file, as_file + "/"]
    return urls.spellings(typed) + [as_file, as_file + "/"] * os.path.exists(typed)


def nearest_of(typed: str, known: Iterable[str]) -> str | None:
    found = process.extractOne(meanings(typed)[0], known, scorer=OSA.distance)
    return found[0] if found else None


def document(searcher: Searcher, typed: str) -> Listing:
    for url in meanings(typed):
        if listing := searcher.find(url):
            return listing
    known = (each.url for each in searcher.listings())
    nearest = nearest_of(typed, known)
    hint = f"the nearest is {nearest}" if nearest else "the index is empty"
    raise NotFound(f"{typed} is not in the index; {hint}; `why` tells why")
