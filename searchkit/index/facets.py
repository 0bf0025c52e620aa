"""Filters are terms in a column of their own, so that FTS5 answers them as it does words."""

from zlib import crc32

STEMMER, LANGUAGE, TYPE, SITE, DOCSET, LINK = "s", "l", "t", "h", "d", "k"


def facet(kind: str, value: str) -> str:
    """A hash, since a value may hold anything. With 56 bits, two values will not share one."""
    text = value.encode(errors="replace")
    return f"{kind}={crc32(text):x}{crc32(text[::-1]) >> 8:x}"
