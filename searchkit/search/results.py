"""Defines what a search returns. Its JSON is a contract: keys are only ever added."""

from __future__ import annotations

from datetime import datetime

from searchkit.index.documents import DocumentHeader
from searchkit.lazy import Any
from searchkit.logs import as_datetime, iso_time

# A start and an end, in characters. The end is exclusive.
Range = tuple[int, int]


class Section:
    """The part of a page that answers the query best: its title, and a URL with its anchor."""

    def __init__(self, title: str, url: str) -> None:
        self.title = title
        self.url = url


class Translation:
    """The same page in another language: a code such as `de`, or `zh-tw` beside `zh-cn`."""

    def __init__(self, lang: str, url: str) -> None:
        self.lang = lang
        self.url = url


class Version:
    """The same page in another version of its manual."""

    def __init__(self, version: str, url: str) -> None:
        self.version = version
        self.url = url


class Wish:
    """Words of a query, such as `under 50`, with the filter or the order that they became."""

    def __init__(self, text: str, filter: str, sort: str) -> None:
        self.text = text
        self.filter = filter
        self.sort = sort


class FacetValue:
    """One value of a field, with the number of matches that have it."""

    def __init__(self, value: str | float, count: int) -> None:
        self.value = value
        self.count = count

    def __repr__(self) -> str:
        return f"<FacetValue {self.value!r} {self.count}>"


class Result:
    """One page that a search found.

    `snippet` is a plain-text excerpt, and `size` is in bytes. `more_from_site` counts the site's
    other matches when results are grouped. `cached` is True if a stored copy may be shown.
    """

    def __init__(self, header: DocumentHeader, score: float) -> None:
        self.url: str = header.address
        self.title: str = header.title
        self.snippet: str = ""
        self.score: float = score
        self.size: int = header.size
        self.modified: datetime | None = as_datetime(header.modified)
        self.type: str = header.type
        self.language: str | None = header.main_language or None
        self.fields: dict[str, list[str | float]] = header.field_values()
        # The words that match, in the title, the snippet and the section's title.
        self.highlights: dict[str, list[Range]] = {"title": [], "snippet": [], "section": []}
        self.pinned: bool = False
        self.by_meaning: bool = False  # it holds no word of the query
        self.more_from_site: int = 0
        self.section: Section | None = None
        self.translations: list[Translation] = []
        self.versions: list[Version] = []
        self.is_card: bool = False  # it has no text, so its snippet shows its fields
        self.cached: bool = True
        self.explain: dict[str, float] | None = None  # what each signal adds to the score

    def __repr__(self) -> str:
        return f"<Result {self.url} {self.score:.3f}>"

    def to_json(self) -> dict[str, Any]:
        found = {
            "url": self.url,
            "title": self.title,
            "snippet": self.snippet,
            "score": round(self.score, 6),
            "size": self.size,
            "modified": self.modified and iso_time(self.modified.timestamp()),
            "type": self.type,
            "language": self.language,
            "fields": self.fields,
            # `marks` is the JSON key for highlights.
            "marks": {name: list(map(list, marks)) for name, marks in self.highlights.items()},
            "pinned": self.pinned,
            "by_meaning": self.by_meaning,
            "more_from_site": self.more_from_site,
            "section": self.section and {"title": self.section.title, "url": self.section.url},
            "translations": list(map(vars, self.translations)),
            "versions": list(map(vars, self.versions)),
            "cached": self.cached,
        }
        if self.explain is not None:
            found["explain"] = {name: round(part, 6) for name, part in self.explain.items()}
        return found


class Answer:
    """One page of the results for a query, with the totals and any spelling suggestion."""

    def __init__(self, query: str, page: int) -> None:
        self.query = query
        self.page = page
        self.total: int = 0  # what can be paged through: results, or sites when grouped
        self.matches: int = 0  # pages, with each translation
        self.results: list[Result] = []
        self.facets: dict[str, list[FacetValue]] = {}
        self.ranges: dict[str, dict[str, float]] = {}  # the `min` and `max` of each number facet
        self.tabs: list[FacetValue] = []  # each `source`, after all results under an empty value
        self.wishes: list[Wish] = []
        self.suggestion: str | None = None
        self.has_suggested: bool = False  # the suggestion's words were searched too
        self.corrected: bool = False  # and nothing matched as typed
        self.by_meaning: int = 0  # how many of the matches hold no word of the query
        self.lacks_words: bool = False  # the first result lacks a word of the query
        self.excluded: list[str] = []  # the words and phrases whose pages were left out
        self.with_some_words: int = 0  # matches that an order other than `rate` leaves out
        self.preferred_language: str | None = None  # the reader's, if translations were in it
        self.commercial: str | None = None  # HTML

    def __repr__(self) -> str:
        return f"<Answer to {self.query!r}: {len(self.results)} of {self.total}>"

    def to_json(self) -> dict[str, Any]:
        """Return the object that `search --json` prints."""
        return {
            "query": self.query,
            "total": self.total,
            "matches": self.matches,
            "page": self.page,
            "suggestion": self.suggestion,
            "has_suggested": self.has_suggested,
            "corrected": self.corrected,
            "by_meaning": self.by_meaning,
            "lacks_words": self.lacks_words,
            "excluded": self.excluded,
            "with_some_words": self.with_some_words,
            "preferred_language": self.preferred_language,
            "results": [result.to_json() for result in self.results],
            "facets": {name: list(map(vars, counts)) for name, counts in self.facets.items()},
            "ranges": self.ranges,
            "tabs": list(map(vars, self.tabs)),
            "wishes": list(map(vars, self.wishes)),
            "commercial": None if self.commercial is None else {"html": self.commercial},
        }
