"""Makes the keys under which a dictionary has its lists, and looks terms up by them."""

from __future__ import annotations

from collections.abc import Iterable
from struct import pack

from searchkit.core.dictionary import Dictionary
from searchkit.core.postings import PostingList

TERMS = b"t"
ADDRESS = "address"  # a keyword field that only the SQLite backend needs


def term_key(language: str, term: str = "") -> bytes:
    return TERMS + f"{language} {term}".encode(errors="replace")


def value_key(field: str, value: str = "") -> bytes:
    return f"v{field}:{value}".encode(errors="replace")


def sortable(number: float) -> str:
    """Return a text that sorts as the number does."""
    bits = int.from_bytes(pack(">d", number + 0.0), "big")  # the sum is never -0
    return f"{bits ^ ((1 << 64) - 1 if bits >> 63 else 1 << 63):016x}"


def term_lists(dictionary: Dictionary, language: str, term: str) -> Iterable[PostingList]:
    """Return a term's list, if it has one; for a term that ends in `*`, all that start so."""
    if term.endswith("*"):
        return dictionary.starting(term_key(language, term[:-1]))
    found = dictionary.get(term_key(language, term))
    return [found] if found else []
