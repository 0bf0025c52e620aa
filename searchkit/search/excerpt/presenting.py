"""Makes a result of a document: its section, its excerpt and their highlights."""

from __future__ import annotations

from typing import TYPE_CHECKING
from urllib.parse import quote

from searchkit.index.passages import start_of
from searchkit.search.excerpt.aspects import AspectFinder
from searchkit.search.excerpt.highlights import Highlighter
from searchkit.search.excerpt.sections import BlockFinder
from searchkit.search.excerpt.snippets import excerpt, first_shown, summary
from searchkit.search.reading import Reading, Readings
from searchkit.search.results import Result, Section

if TYPE_CHECKING:
    from searchkit.search.score.meaning import Meaning

Position = tuple[int, int]  # a block of the whole text, and an offset in it

_FRAGMENT_SAFE = "!$&'()*+,;=:@/?"


class Presenter:
    def __init__(self, readings: Readings, meaning: Meaning | None = None) -> None:
        self.readings = readings
        self.meaning = meaning
        self._finders: dict[str, AspectFinder] = {}

    def _finder(self, language: str) -> AspectFinder:
        if language not in self._finders:
            query_terms = self.readings.reader.query_terms
            blocks = BlockFinder(query_terms, Highlighter(query_terms, language))
            self._finders[language] = AspectFinder(blocks, self.meaning)
        return self._finders[language]

    def _best_block(self, reading: Reading) -> tuple[int, int] | None:
        """Return a passage and a block of it. With no word of the query, meaning chooses."""
        finder = self._finder(reading.document.stemmer)
        if best := finder.best_block(reading):
            return best
        if self.meaning and reading.number in self.meaning.added:
            return self.meaning.passages[reading.number], 0
        return finder.blocks.best_block(reading)

    def position(self, number: int) -> Position | None:
        """Return where a document's excerpt starts, unless it is only its summary."""
        reading = self.readings[number]
        if not (best := self._best_block(reading)):
            return None
        block, offset = start_of(map(reading.passage, range(best[0] + 1)))
        text = reading.passage(best[0]).blocks[best[1]]
        highlighter = self._finder(reading.document.stemmer).blocks.highlighter
        return block + best[1], offset + first_shown(text, highlighter.highlights(text))

    def result(self, number: int, score: float) -> Result:
        reading, query_terms = self.readings[number], self.readings.reader.query_terms
        document, blocks = reading.document, self._finder(reading.document.stemmer).blocks
        highlighter, result = blocks.highlighter, Result(document, score)
        result.cached = query_terms.lexicon.config.cached_copies and not document.noarchive
        result.by_meaning = self.meaning is not None and number in self.meaning.added
        if best := self._best_block(reading):
            result.snippet, marked = excerpt(highlighter, reading, *best, blocks.typed)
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
