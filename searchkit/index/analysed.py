"""Defines the form in which an analysed document is handed to a backend."""

from dataclasses import dataclass

from searchkit.index.documents import DocumentHeader

# The columns in which phrases, fields and filters are matched.
MATCH_COLUMNS = (
    "title",
    "text",
    "heading",
    "keywords",
    "description",
    "path",
    "host",
    "url",
    "facets",
)


@dataclass
class Analysed:
    """All that a backend stores of one document."""

    header: DocumentHeader
    texts: tuple[bytes, bytes, bytes, bytes]  # packed: terms, layout, text and labels
    columns: tuple[str, ...]  # the terms of each of MATCH_COLUMNS
    impacts: dict[int, dict[str, int]]  # by field and term: see postings.py
    words: set[str]  # what spelling and completion may offer
