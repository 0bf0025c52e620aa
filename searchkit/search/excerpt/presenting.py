"""Makes a result of a document: its section, its excerpt and their highlights."""

from __future__ import annotations

from urllib.parse import quote

from searchkit.core.excerpts import Excerpter
from searchkit.index.passages import start_of
from searchkit.lazy import TYPE_CHECKING
from searchkit.search.excerpt.highlights import Highlighter
from searchkit.search.excerpt.sections import AspectFinder, BlockFinder
from searchkit.search.query.terms import QueryTerm
from searchkit.search.reading import Reading, Readings
from searchkit.search.results import Range, Result, Section

if TYPE_CHECKING:
    from searchkit.search.score.meaning import Meaning

Position = tuple[int, int]  # a block of the whole text, and an offset in it

_FRAGMENT_SAFE = "!$&'()*+,;=:@/?"


class ExcerptRules:
    """How core/excerpts.pyx cuts. Lengths are in characters."""

    length = 230
    lead = 60  # at most, before the first word of the query
    most_blocks = 8  # that one excerpt runs over
    # A word of the query that stands far from the excerpt, in its section, gets a fragment.
    fragment, most_fragments = 80, 2
    least_prose = 60  # a shorter block is passed over, if prose follows
    opening_blocks = 60  # in which prose is looked for, for a summary
    under_heading = 6  # and for an excerpt that would start at a heading


class Presenter:
    def __init__(self, readings: Readings, meaning: Meaning | None = None) -> None:
        self.readings = readings
        self.meaning = meaning
        self._by_language: dict[str, tuple[AspectFinder, Excerpter[QueryTerm]]] = {}

    def _for_language(self, reading: Reading) -> tuple[AspectFinder, Excerpter[QueryTerm]]:
        if (language := reading.document.stemmer) not in self._by_language:
            query_terms = self.readings.query_terms
            blocks = BlockFinder(self.readings, Highlighter(query_terms, language))
            self._by_language[language] = (
                AspectFinder(self.readings, blocks, self.meaning),
                Excerpter(blocks.highlighter, blocks.typed, ExcerptRules),
            )
        return self._by_language[language]

    def _best_block(self, finder: AspectFinder, reading: Reading) -> tuple[int, int] | None:
        """Return a passage and a block of it. With no word of the query, meaning chooses."""
        if best := finder.best_block(reading):
            return best
        if self.meaning and reading.number in self.meaning.added:
            return self.meaning.passages[reading.number], 0
        return finder.blocks.best_block(reading)

    def position(self, number: int) -> Position | None:
        """Return where a document's excerpt starts, unless it is only its summary."""
        reading = self.readings[number]
        finder, excerpter = self._for_language(reading)
        if not (best := self._best_block(finder, reading)):
            return None
        block, offset = start_of(map(reading.passage, range(best[0] + 1)))
        text = reading.passage(best[0]).blocks[best[1]]
        marks = finder.blocks.highlighter.highlights(text)
        return block + best[1], offset + excerpter.first_shown(text, marks)

    def result(self, number: int, score: float) -> Result:
        reading, query_terms = self.readings[number], self.readings.query_terms
        document, (finder, excerpter) = reading.document, self._for_language(reading)
        highlighter, result = finder.blocks.highlighter, Result(document, score)
        result.cached = query_terms.lexicon.config.cached_copies and not document.noarchive
        result.by_meaning = self.meaning is not None and number in self.meaning.added
        if best := self._best_block(finder, reading):
            result.snippet, marked = excerpter.excerpt(reading, *best)
            if (shown := reading.passage(best[0])).title:
                anchor = quote(shown.anchor, safe=_FRAGMENT_SAFE)
                result.section = Section(
                    shown.title, f"{document.address.partition('#')[0]}#{anchor}"
                )
        else:
            result.snippet, marked = excerpter.summary(reading)
        found = {
            "title": highlighter.highlights(document.title),
            "snippet": highlighter.without_lone(result.snippet, marked),
            "section": highlighter.highlights(result.section.title) if result.section else [],
        }
        result.highlights = {
            name: [value[:2] for value in values] for name, values in found.items()
        }
        if result.fields and result.snippet in ("", document.title):
            from searchkit.search.cards import card_of

            def marks_in(text: str) -> list[Range]:
                return [highlight[:2] for highlight in highlighter.highlights(text)]

            card, marks = card_of(document.title, result.fields, marks_in)
            if card:
                result.snippet, result.highlights["snippet"], result.is_card = card, marks, True
        return result
