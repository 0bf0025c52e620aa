"""Picks the commercial (a sponsored result) for a query."""

from __future__ import annotations

from searchkit.config.searchd import SearchConfig
from searchkit.errors import QueryError
from searchkit.index.overlay import Overlay
from searchkit.search.query.parser import parse
from searchkit.search.query.tree import wanted_words
from searchkit.text.analysis import words_of

MOST_WORDS = 4


def key_of(text: str) -> str:
    """Return the key of a commercial's word: the text without case, accents or punctuation."""
    return " ".join(word for piece in text.split() for word in words_of(piece))


def draw(overlay: Overlay, config: SearchConfig, text: str, mode: str) -> str | None:
    """Return the HTML of one matching commercial, drawn with odds in proportion to price."""
    if not overlay.connections:
        return None
    try:
        wanted = wanted_words(parse(text, mode, config))
    except QueryError:
        return None
    words = key_of(" ".join(term.text for term in wanted)).split()
    spans = ((start, start + n) for start in range(len(words)) for n in range(1, MOST_WORDS + 1))
    offers = overlay.commercials({" ".join(words[start:end]) for start, end in spans})
    if not offers:
        return None
    from random import choices

    prices = [price for _, price in offers]
    return choices(offers, prices if any(prices) else None)[0][0]
