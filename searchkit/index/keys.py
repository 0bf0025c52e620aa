"""Makes the keys under which a dictionary has its lists, and looks terms up by them."""

from __future__ import annotations

from collections.abc import Iterable

from searchkit.core.dictionary import Dictionary
from searchkit.core.postings import PostingList

TERMS = b"t"
ADDRESS = "address"  # a keyword field that only the SQLite backend stores


def term_key(language: str, term: str = "") -> bytes:
    return TERMS + f"{language} {term}".encode(errors="replace")


def value_key(field: str, value: str = "") -> bytes:
    return f"v{field}:{value}".encode(errors="replace")


def term_lists(dictionary: Dictionary, language: str, term: str) -> Iterable[PostingList]:
    """Return a term's list, if it has one; for a term that ends in `*`, all that start so."""
    if term.endswith("*"):
        return dictionary.starting(term_key(language, term[:-1]))
    found = dictionary.get(term_key(language, term))
    return [found] if found else []
