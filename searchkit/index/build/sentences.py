"""Hashes a page's sentences, so that the pages which share one can be found without reading them.

A sentence is known by its start and by its end, since a history or an export puts marks beside it.
A short heading or cell is too common by itself, and is known together with the text around it.
"""

import re
from collections.abc import Iterator, Sequence, Set
from hashlib import blake2b
from itertools import accumulate
from typing import NamedTuple

from searchkit.core import blocks, passages
from searchkit.core.lines import bare_letters
from searchkit.extract.document import Document
from searchkit.index.feed import SentenceSource
from searchkit.index.passages import Quote

WINDOW, LEAST_ALONE, LEAST_WITH_STOP = 40, 20, 10  # bytes of letters
_END = re.compile(r"(?<=[.!?])\s+|(?<=[…。！？])|\n|\Z")
_CLAUSE_END = re.compile(r"==+|[|·]|\s[-–—>*+#]+\s|:\s")


class Sentence(NamedTuple):
    block: int
    start: int
    end: int
    hashes: set[int]


def hash_of(data: bytes) -> int:
    return int.from_bytes(blake2b(data, digest_size=8).digest(), signed=True)


def _spans(document: Document) -> Iterator[tuple[int, int, int]]:
    """A link's text is another page's name: see `quoting.py`."""
    for at, (kind, text) in enumerate(zip(document.kinds, document.blocks, strict=True)):
        start = 0
        for stop in _END.finditer(text) if kind != blocks.LINK else ():
            if stop.start() > start:
                yield at, start, stop.start()
            start = stop.end()


def hashes_of(text: str) -> set[int]:
    """Return the hashes that a sentence has wherever it stands."""
    parts = (bare_letters(part).encode() for part in {text, *_CLAUSE_END.split(text)})
    least = LEAST_WITH_STOP if text.endswith((".", "!", "。")) and " " in text else LEAST_ALONE
    ends = ((part[:WINDOW], part[-WINDOW:]) for part in parts if len(part) >= least)
    return {hash_of(end) for pair in ends for end in pair}


def sentences_of(document: Document) -> Iterator[Sentence]:
    spans = list(_spans(document))
    texts = [document.blocks[at][start:end] for at, start, end in spans]
    letters = [bare_letters(text).encode() for text in texts]
    whole = b"".join(letters)
    for span, text, sentence_terms, end in zip(
        spans, texts, letters, accumulate(map(len, letters)), strict=True
    ):
        hashes, start = hashes_of(text), end - len(sentence_terms)
        if 0 < len(sentence_terms) < WINDOW:
            windows = whole[start : start + WINDOW], whole[max(end - WINDOW, 0) : end]
            hashes.update(hash_of(window) for window in windows if len(window) >= LEAST_ALONE)
        yield Sentence(*span, hashes)


def quotes_in(document: Document, kept: Set[int], sources: Sequence[SentenceSource]) -> list[Quote]:
    """Return what the blocks that are no boilerplate share with each source."""
    having: dict[int, list[Sentence]] = {}
    for sentence in sentences_of(document) if sources else ():
        for digest in sentence.hashes if sentence.block in kept else ():
            having.setdefault(digest, []).append(sentence)
    quotes = []
    for source in sources:
        quote = Quote(source.url, source.protections, [], [], [])
        spans = {sentence[:3] for digest in source.hashes for sentence in having.get(digest, ())}
        for at, start, end in sorted(spans):
            _add(quote, document.blocks[at], start, end)
        if quote.texts():
            quotes.append(quote)
    return quotes


def _add(quote: Quote, text: str, start: int, end: int) -> None:
    """A long block is stored in pieces, and a sentence may lie across two."""
    (quote.blocks if end - start == len(text) else quote.runs).append(text[start:end])
    offset = 0
    for piece in passages.pieces_of(text) if len(text) > passages.LONGEST_BLOCK else ():
        if offset < end and start < offset + len(piece):
            part = piece[max(start - offset, 0) : end - offset].strip()
            if part and part != text[start:end]:
                quote.runs.append(part)
        offset += len(piece)
