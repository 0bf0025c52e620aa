"""Finds what the operator has set for a query: its pins, and a commercial (a sponsored result).

A pin matches a query in any case, order and word ending.
"""

from __future__ import annotations

from searchkit.config.searchd import SearchConfig
from searchkit.errors import QueryError
from searchkit.index.documents import DocumentHeader
from searchkit.index.overlay import Overlay
from searchkit.search import matching
from searchkit.search.query.lexicon import Lexicon
from searchkit.search.query.parser import parse
from searchkit.search.query.tree import wanted_words
from searchkit.search.results import Result
from searchkit.text.analysis import Analyser, fold, words_of

MOST_WORDS = 4  # in a commercial's key


def pin_key(query: str) -> str:
    """Return the key of a pinned query. Signs stay, since `red -fox` is not `red fox`."""
    return " ".join(fold(query).split()).rstrip("?!.")


def signed_terms(analyser: Analyser, text: str) -> list[str]:
    """Return a text's terms, with a minus before those of a forbidden word."""
    return [
        ("-" if word.startswith("-") else "") + term
        for word in text.split()
        for term in analyser.terms_in(word)
    ]


def _fits(lexicon: Lexicon, pinned: str, contains: bool, typed: str) -> bool:
    if pinned == typed:
        return True
    # Most pins share no word with the query, and are not worth stemming.
    if not all(next(filter(str.isalnum, word), "") in typed for word in pinned.split()):
        return False
    pairs = (
        (set(signed_terms(analyser, pinned)), set(signed_terms(analyser, typed)))
        for analyser in lexicon.analysers.values()
    )
    return any(held and (held <= asked if contains else held == asked) for held, asked in pairs)


class Pinned:
    """What is pinned for a query, as far as the user may see it."""

    def __init__(self, lexicon: Lexicon, queries: list[str]) -> None:
        self.documents: list[int] = []
        self.labels: dict[int, tuple[str, str]] = {}  # the title and text that a pin gives one
        self.outside: list[Result] = []  # addresses that are not indexed
        index, keys = lexicon.index, list(map(pin_key, queries))
        for key, url, contains, title, text in index.overlay.pins():
            if not any(_fits(lexicon, key, contains, typed) for typed in keys):
                continue
            if document := matching.find_document(index, url):
                if document.id not in self.documents:
                    self.documents.append(document.id)
                self.labels.setdefault(document.id, (title, text))
            elif (
                title and index.may_lead_to(url) and all(url != other.url for other in self.outside)
            ):
                header = DocumentHeader(0, url, "", "", title, "text/html", "", 0, None, 0)
                self.outside.append(result := Result(header, 0))
                result.snippet, result.pinned, result.cached = text, True, False

    def relabel(self, document: int, result: Result) -> None:
        title, text = self.labels.get(document, ("", ""))
        if title:
            result.title, result.highlights["title"] = title, []
        if text:
            result.snippet, result.highlights["snippet"] = text, []


def key_of(text: str) -> str:
    """Return the key of a commercial's word: the text without case, accents or punctuation."""
    return " ".join(word for piece in text.split() for word in words_of(piece))


def draw_commercial(overlay: Overlay, config: SearchConfig, text: str, mode: str) -> str | None:
    """Return the HTML of one matching commercial, drawn with odds in proportion to price."""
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
