"""Makes a result of a document: its section, its excerpt and their highlights."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from itertools import chain, dropwhile, islice, takewhile
from operator import itemgetter
from typing import TYPE_CHECKING
from urllib.parse import quote

from searchkit.core import blocks as kinds
from searchkit.core.blocks import CONTINUES
from searchkit.core.excerpts import best_start, on_one_line
from searchkit.index.passages import start_of
from searchkit.search.excerpt.highlights import Highlight, Highlighter
from searchkit.search.excerpt.sections import AspectFinder, BlockFinder
from searchkit.search.query.terms import QueryTerm
from searchkit.search.reading import Reading, Readings
from searchkit.search.results import Result, Section

if TYPE_CHECKING:
    from searchkit.search.score.meaning import Meaning

Position = tuple[int, int]  # a block of the whole text, and an offset in it
Block = tuple[str, str, list[int] | None]  # its kind, its text, and its hits' offsets if known
Marked = tuple[str, list[Highlight]]
Place = tuple[int, int, int]  # a passage, a block and an offset

LENGTH = 230
LEAD = 60
FRAGMENT, MOST_OTHERS = 80, 2
LEAST_PROSE = 60
OPENING_BLOCKS = 60
BLOCKS_UNDER_A_HEADING = 6
_FRAGMENT_SAFE = "!$&'()*+,;=:@/?"
_NO_BLOCK: Block = ("", "", [])
_REST = "+"  # the kind of a long block's later pieces
_SENTENCE_ENDS = (". ", "? ", "! ", "。")
_CLAUSE_END = re.compile(r"(?<!\.\w)[.?!;:] |。")  # but not that of e.g.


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
        return block + best[1], offset + _first_shown(text, highlighter.highlights(text))

    def result(self, number: int, score: float) -> Result:
        reading, query_terms = self.readings[number], self.readings.reader.query_terms
        document, blocks = reading.document, self._finder(reading.document.stemmer).blocks
        highlighter, result = blocks.highlighter, Result(document, score)
        result.cached = query_terms.lexicon.config.cached_copies and not document.noarchive
        result.by_meaning = self.meaning is not None and number in self.meaning.added
        if best := self._best_block(reading):
            result.snippet, marked = _excerpt(highlighter, reading, *best, blocks.typed)
            if (shown := reading.passage(best[0])).title:
                anchor = quote(shown.anchor, safe=_FRAGMENT_SAFE)
                result.section = Section(
                    shown.title, f"{document.address.partition('#')[0]}#{anchor}"
                )
        else:
            result.snippet, marked = _summary(highlighter, reading)
        found = {
            "title": highlighter.highlights(document.title),
            "snippet": highlighter.sifted(result.snippet, marked),
            "section": highlighter.highlights(result.section.title) if result.section else [],
        }
        result.highlights = {
            name: [value[:2] for value in values] for name, values in found.items()
        }
        return result


def _excerpt(
    highlighter: Highlighter, reading: Reading, passage: int, block: int, wanted: set[QueryTerm]
) -> Marked:
    """Return an excerpt that starts in this block, or under it if it is a heading.

    The `wanted` terms that stand far from there in its section get fragments of their own.
    """
    title, section = reading.document.title, reading.passage(passage).title
    blocks = _as_headings(title, _blocks_from(reading, passage, block))
    first = next(blocks, _NO_BLOCK)
    if _is_heading(first):  # which the result shows already, as its title or section
        following = dropwhile(_is_heading, islice(blocks, 2 * BLOCKS_UNDER_A_HEADING))
        under = takewhile(lambda later: not _is_heading(later), following)
        blocks = _from_prose(under, BLOCKS_UNDER_A_HEADING)
        first = next(blocks, first)
    text, marks = _marked(highlighter, first)
    start = _first_shown(text, highlighter.sifted(text, marks))
    is_torn = first[0] == _REST and not start and not text[:1].isupper()
    extended = _extended(highlighter, (text, marks), start, blocks)
    whole = _cut(*extended, start, is_torn)
    if _repeats(title, whole[0]) or _repeats(section, whole[0]):
        return _summary(highlighter, reading)
    missing = (wanted & reading.first.keys()) - {mark[2] for mark in whole[1]}
    if len(wanted) < 2 or not missing:
        return whole
    missing -= {mark[2] for mark in highlighter.unsifted(f"{title} {section}")}
    if not (others := _fragments(highlighter, reading, passage, missing)):
        return whole
    needed = max(
        (mark[1] for mark in whole[1] if mark[0] == _first_of(whole[1], mark[2])), default=0
    )
    main = _cut(*extended, start, is_torn, max(LENGTH - FRAGMENT * len(others), needed + 20))
    return _joined(sorted([((passage, block, start), main), *others], key=itemgetter(0)))


def _first_of(marks: list[Highlight], term: QueryTerm) -> int:
    return next(mark[0] for mark in marks if mark[2] is term)


def _fragments(
    highlighter: Highlighter, reading: Reading, shown: int, missing: set[QueryTerm]
) -> list[tuple[Place, Marked]]:
    found: list[tuple[Place, Marked]] = []
    for term in sorted(missing, key=lambda term: (-term.weight, term.typed))[:MOST_OTHERS]:
        numbers = reading.passages_with([term])
        number = min(numbers, key=lambda other: (abs(other - shown), -other), default=None)
        is_shown = any(mark[2] is term for _, (_, marks) in found for mark in marks)
        if is_shown or number is None:
            continue
        passage = reading.passage(number)
        if passage.anchor != reading.passage(shown).anchor:
            continue
        for block, (offsets, terms) in reading.placed(number).items():
            if term in terms:
                text, marks = _marked(highlighter, ("", passage.blocks[block], offsets))
                if any(mark[2] is term for mark in marks):
                    at = _first_of(marks, term)
                    start = 0
                    if at > FRAGMENT // 2:
                        start = text.find(" ", at - FRAGMENT // 2, at) + 1 or at - FRAGMENT // 3
                    found.append(
                        ((number, block, start), _cut(text, marks, start, length=FRAGMENT))
                    )
                    break
    return found


def _joined(fragments: list[tuple[Place, Marked]]) -> Marked:
    text, marks = fragments[0][1]
    for _, (piece, of_piece) in fragments[1:]:
        text = text.removesuffix(" …") + (" " if piece.startswith("… ") else " … ")
        text, marks = text + piece, marks + _moved(of_piece, len(text))
    return text, marks


def _summary(highlighter: Highlighter, reading: Reading) -> Marked:
    """Return what stands for a page whose text holds no word of the query."""
    description, title = reading.document.description, reading.document.title
    if not _repeats(title, description):
        return _cut(description, highlighter.unsifted(description), 0)
    opening = islice(_blocks_from(reading, 0), OPENING_BLOCKS)
    blocks = _from_prose(_as_headings(title, opening), OPENING_BLOCKS)
    first = _marked(highlighter, next(blocks, _NO_BLOCK))
    return _cut(*_extended(highlighter, first, 0, blocks), 0)


def _blocks_from(reading: Reading, first: int, skipped: int = 0) -> Iterator[Block]:
    """Yield the blocks from a passage on. An empty one is a quote that is withheld."""
    for number in range(first, reading.document.passages):
        passage, placed = reading.passage(number), reading.placed(number)
        first_kinds = _REST if passage.start == CONTINUES else passage.kinds
        for at in range(skipped, len(first_kinds)):
            if text := passage.blocks[at]:
                offsets = placed[at][0] if at in placed else []
                yield first_kinds[at], text, None if passage.offsets is None else offsets
        skipped = 0


def _marked(highlighter: Highlighter, block: Block) -> Marked:
    _, text, offsets = block
    return on_one_line(text, highlighter.unsifted(text, offsets))


def _moved(marks: Iterable[Highlight], by: int) -> list[Highlight]:
    return [(start + by, end + by, query_term) for start, end, query_term in marks]


def _is_heading(block: Block) -> bool:
    return bool(block[0]) and block[0] in kinds.HEADINGS


def _repeats(title: str, text: str) -> bool:
    """Return True if a text is a title, or a part of it."""
    return len(text) <= len(title) and text.lower() in title.lower()


def _as_headings(title: str, blocks: Iterator[Block]) -> Iterator[Block]:
    """Take the first blocks for headings, whatever their markup, while they repeat the title."""
    for block in blocks:
        if not (_is_heading(block) or _repeats(title, block[1])):
            yield block
            break
        yield kinds.HEADINGS[0], *block[1:]
    yield from blocks


def _from_prose(blocks: Iterable[Block], most: int) -> Iterator[Block]:
    """Return the blocks from the first of prose on, or else from the first that is no heading."""
    rest, passed = iter(blocks), []
    for block in islice(rest, most):
        if len(block[1]) >= LEAST_PROSE and block[0] not in kinds.HEADINGS + kinds.LINK:
            return chain([block], rest)
        passed.append(block)
    return dropwhile(_is_heading, passed)


def _extended(
    highlighter: Highlighter, first: Marked, start: int, following: Iterator[Block]
) -> Marked:
    """Return the text with as many of the following blocks as the excerpt has room for."""
    text, marks = first
    for _ in range(7):
        block = next(following, _NO_BLOCK) if len(text) - start < LENGTH else _NO_BLOCK
        if not block[0] or block[0] in kinds.HEADINGS + kinds.ROW:
            break
        text += " " if block[0] == _REST or text[-1:] in ".:!?;,。" else " · "
        line, of_line = _marked(highlighter, block)
        text, marks = text + line, marks + _moved(of_line, len(text))
    return text, marks


def _first_shown(text: str, marks: list[Highlight]) -> int:
    """Return where to begin, so as to show the most of the query and to open a sentence."""
    best = best_start(marks, LENGTH - LEAD) if len(text) > LENGTH else 0
    if best <= LEAD:
        return 0
    ends = [end.end() for end in _CLAUSE_END.finditer(text, best - LEAD, best)]
    return max(ends, default=text.find(" ", best - LEAD, best) + 1 or best - LEAD // 2)


def _cut(
    text: str, marks: list[Highlight], start: int, is_torn: bool = False, length: int = LENGTH
) -> Marked:
    opens_sentence = not is_torn and (start == 0 or text[:start].endswith(_SENTENCE_ENDS))
    before, shown, after = "" if opens_sentence else "… ", text[start:], ""
    if len(shown) > length:
        space = shown.rfind(" ", length - LEAD * length // LENGTH, length + 1)
        shown, after = shown[: space if space > 0 else length].rstrip(" ·"), " …"
    within = (mark for mark in marks if start <= mark[0] and mark[1] <= start + len(shown))
    return before + shown + after, _moved(within, len(before) - start)
