"""Encodes filter values as terms, so that a backend matches them as it does words."""

from zlib import crc32

STEMMER, LANGUAGE, TYPE, SITE, DOCSET, LINK = "s", "l", "t", "h", "d", "k"


def facet(kind: str, value: str) -> str:
    """Return the term that stands for a filter value.

    It is a hash, since a value may hold anything. With 56 bits, collisions are negligible.
    """
    text = value.encode(errors="replace")
    return f"{kind}={crc32(text):x}{crc32(text[::-1]) >> 8:x}"
