"""Shows the cached copy of a page.

The copy is built from the page's extracted text, so none of the page's own markup is in it.
"""

from __future__ import annotations

from itertools import groupby
from urllib.parse import urlencode

from searchkit.core import blocks as kinds
from searchkit.core.blocks import Place
from searchkit.core.markup import Html, escape, highlighted
from searchkit.errors import RequestError
from searchkit.logs import iso_time
from searchkit.search.excerpt.highlights import Highlighter
from searchkit.search.excerpt.presenting import Position
from searchkit.web.exchange import Response
from searchkit.web.pages import narrowing
from searchkit.web.pages.results import MATCH, as_data, readable
from searchkit.web.rendering import Page, direction_of
from searchkit.web.visit import Visit

COLOURS = 6
MOST_HIGHLIGHTED = 2_000_000  # characters; the rest of a longer text has no highlights
_TAGS = {
    kinds.CODE: ("pre", ""),
    kinds.ITEM: ("li", ""),
    kinds.LINK: ("li", ""),
    kinds.TERM: ("p", ' class="sk-term"'),
    kinds.DEFINITION: ("p", ' class="sk-definition"'),
    kinds.QUOTE: ("blockquote", ""),
}
_WRAPPERS = {
    "li": ("<ul>", "</ul>"),
    "ol": ("<ol>", "</ol>"),
    "td": ('<div class="sk-scroll" tabindex="0"><table>', "</td></tr></table></div>"),
}


def cached_copy(visit: Visit) -> Response:
    searcher, options = visit.searcher(), visit.options
    record = searcher.cached_copy(options["ch"])
    if record is None:
        raise RequestError(
            "There is no cached copy of that page.", code="no_cached_copy", status=404
        )
    block_kinds, blocks, anchors = record.blocks()
    if visit.format != "html":
        plain = "\n\n".join(filter(None, blocks))
        return as_data(visit, "copy", {"url": record.address, "title": record.title, "text": plain})

    query_terms, position = searcher.locate(options.for_search(), record.id)
    labels = dict.fromkeys(
        term.label for term in query_terms.typed if term.documents and not term.stop
    )
    colours = {label: at % COLOURS for at, label in enumerate(labels)}
    copy = _Copy(Highlighter(query_terms, record.stemmer), colours, position)
    text = copy.html(block_kinds, blocks, anchors, record.columns())

    page = Page(visit)
    words = ({"label": label, "colour": colour} for label, colour in colours.items())
    page.add(
        "cachedcopy",
        url=record.address,
        address=readable(record.address),
        plain_title=record.title,
        title_dir=direction_of(record.title),
        language=record.main_language,
        kind=narrowing.kind_of(record.type),
        date=iso_time(record.fetched)[:10],
        links_url=f"{visit.program}?{urlencode({'ln': record.address})}",
        link=visit.link(page=options["page"]),
        Tcachedword=page.repeat("cachedword", words),
        text=text,
    )
    return page.response("title_cached", plain_title=record.title)


class _Table:
    """Gives the markup that leads from one cell to the next, with the empty ones between."""

    def __init__(self) -> None:
        self.column = self._next = self._row = 0
        self._spanned_until: dict[int, int] = {}  # by column

    def to(self, place: int, across: int = 1, down: int = 1) -> str:
        column, markup = abs(place), "</td>" if self.column else ""
        if place == self.column:
            return ""
        if not self.column or place < self.column:
            markup += "</tr><tr>" if self.column else "<tr>"
            self._row, self._next = self._row + 1, 1
        gaps = (
            at for at in range(self._next, column) if self._spanned_until.get(at, 0) <= self._row
        )
        markup += "<td></td>" * len(list(gaps))
        self.column, self._next = column, column + across
        self._spanned_until |= dict.fromkeys(range(column, self._next), self._row + down)
        return (
            markup
            + "<td"
            + (f' colspan="{across}"' if across > 1 else "")
            + (f' rowspan="{down}"' if down > 1 else "")
            + ">"
        )


class _Copy:
    """A renderer of one page's text blocks as HTML, with the query terms highlighted."""

    def __init__(
        self, highlighter: Highlighter, colours: dict[str, int], position: Position | None
    ) -> None:
        """A link to the copy lands at `position`."""
        self.position = position
        self.highlighter = highlighter
        self.colours = colours
        self.characters_seen = 0
        self.levels: list[str] = []

    def html(
        self, block_kinds: str, blocks: list[str], anchors: list[str], places: dict[int, Place]
    ) -> Html:
        starts = {anchor: at for at, anchor in reversed(list(enumerate(anchors)))}
        elements, table, texts = [], _Table(), list(map(self._marked, blocks))
        if self.position:
            at, offset = self.position
            before, rest = self._marked(blocks[at][:offset]), self._marked(blocks[at][offset:])
            texts[at] = Html(f'{before}<span id="{MATCH}">{rest}</span>')
        for at, (kind, text, anchor) in enumerate(zip(block_kinds, blocks, anchors, strict=True)):
            place = places.get(at) or {kinds.ROW: -1, kinds.CELL: table.column + 1}.get(kind, 0)
            if not (text or place):  # a quote that is withheld
                continue
            tag, attributes = ("div", "") if place else self._tag_of(kind)
            group = tag
            if isinstance(place, str):
                group, tag, attributes, place = "ol", "li", f' value="{escape(place)}"', 0
            if anchor and starts[anchor] == at and not anchor.startswith("sk-"):
                attributes += f' id="{escape(anchor)}"'
            markup = f'<{tag}{attributes} dir="{direction_of(text)}">{texts[at]}</{tag}>'
            if place:
                cell = table.to(*place) if isinstance(place, list) else table.to(place)
                group, markup = "td", cell + markup
            elif table.column:
                table = _Table()
            elements.append((group, markup))
        pieces = []
        for group, run in groupby(elements, key=lambda element: element[0]):
            opening, closing = _WRAPPERS.get(group, ("", ""))
            pieces += [opening, "\n".join(markup for _, markup in run), closing, "\n"]
        return Html("".join(pieces))

    def _tag_of(self, kind: str) -> tuple[str, str]:
        return (self._heading(kind), "") if kind in kinds.HEADINGS else _TAGS.get(kind, ("p", ""))

    def _marked(self, text: str) -> Html:
        self.characters_seen += len(text)
        is_marked = self.highlighter.wanted and self.characters_seen < MOST_HIGHLIGHTED
        found = self.highlighter.highlights(text) if is_marked else []
        return highlighted(
            text, [(*match[:2], self.colours.get(match[2].label, 0)) for match in found]
        )

    def _heading(self, kind: str) -> str:
        """Return a heading's tag: below our own h1, and skipping no level, for screen readers."""
        self.levels = [level for level in self.levels if level < kind] + [kind]
        return f"h{min(len(self.levels) + 1, 6)}"
