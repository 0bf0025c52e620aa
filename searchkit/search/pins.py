"""Finds the pins for a query. They match it in any case, order and word ending."""

from __future__ import annotations

from searchkit.index.documents import DocumentHeader
from searchkit.search import matching
from searchkit.search.query.lexicon import Lexicon
from searchkit.search.results import Result
from searchkit.text.analysis import Analyser, fold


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
        (set(signed_terms(known, pinned)), set(signed_terms(known, typed)))
        for known in lexicon.analysers.values()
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
