"""A document as indexing hands it to a backend."""

from dataclasses import dataclass

from searchkit.index.documents import DocumentHeader


@dataclass
class Analysed:
    """All but the first two are by the name of a field: see `schema.py`."""

    header: DocumentHeader
    parts: list[bytes]
    positions: dict[str, str]  # the terms in order, with spaces between
    impacts: dict[str, dict[str, int]]
    keywords: dict[str, set[str]]
    numbers: list[tuple[str, float]]
