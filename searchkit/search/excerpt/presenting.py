"""Makes a result of a document: its section, its excerpt and their highlights."""

from __future__ import annotations

from urllib.parse import quote

from searchkit.lazy import TYPE_CHECKING
from searchkit.search.excerpt.aspects import AspectFinder
from searchkit.search.excerpt.highlights import Highlighter
from searchkit.search.excerpt.sections import BlockFinder
from searchkit.search.excerpt.snippets import excerpt, summary
from searchkit.search.reading import Readings
from searchkit.search.results import Result, Section

if TYPE_CHECKING:
    from searchkit.search.score.meaning import Meaning

_FRAGMENT_SAFE = "!$&'()*+,;=:@/?"


class Presenter:
    def __init__(self, readings: Readings, meaning: Meaning | None = None) -> None:
        self.readings = readings
        self.meaning = meaning
        self._finders: dict[str, AspectFinder] = {}

    def result(self, number: int, score: float, passage: int | None = None) -> Result:
        """`passage` is the one to show, where the query's words do not tell."""
        reading, query_terms = self.readings[number], self.readings.reader.query_terms
        document = reading.document
        if document.stemmer not in self._finders:
            highlighter = Highlighter(query_terms, document.stemmer)
            self._finders[document.stemmer] = AspectFinder(
                BlockFinder(query_terms, highlighter), self.meaning
            )
        finder = self._finders[document.stemmer]
        highlighter, result = finder.blocks.highlighter, Result(document, score)
        result.cached = query_terms.lexicon.config.cached_copies and not document.noarchive
        best = finder.best_block(reading)
        best = best or (finder.blocks.best_block(reading) if passage is None else (passage, 0))
        if best:
            result.snippet, marked = excerpt(highlighter, reading, *best, finder.blocks.typed)
            if (shown := reading.passage(best[0])).title:
                anchor = quote(shown.anchor, safe=_FRAGMENT_SAFE)
                result.section = Section(
                    shown.title, f"{document.address.partition('#')[0]}#{anchor}"
                )
        else:
            result.snippet, marked = summary(highlighter, reading)
        found = {
            "title": highlighter.highlights(document.title),
            "snippet": highlighter.sifted(result.snippet, marked),
            "section": highlighter.highlights(result.section.title) if result.section else [],
        }
        result.highlights = {
            name: [value[:2] for value in values] for name, values in found.items()
        }
        return result
