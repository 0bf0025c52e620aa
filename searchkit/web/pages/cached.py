"""Shows the cached copy of a page.

The copy is built from the page's extracted text, so none of the page's own markup is in it.
"""

from __future__ import annotations

from itertools import groupby
from urllib.parse import urlencode

from searchkit.errors import RequestError
from searchkit.logs import iso_time
from searchkit.search.excerpt.highlights import Highlighter
from searchkit.search.query.terms import QueryTerm
from searchkit.text import blocks as kinds
from searchkit.web.exchange import Response, json_response
from searchkit.web.pages import forms
from searchkit.web.pages.results import readable
from searchkit.web.render.page import Page, highlighted
from searchkit.web.render.template_language import Html, escape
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
    kinds.ROW: ("td", ""),
    kinds.CELL: ("td", ""),
}
_WRAPPERS = {"li": ("<ul>", "</ul>"), "td": ("<table><tr>", "</tr></table>")}


def cached_copy(visit: Visit) -> Response:
    searcher, options = visit.searcher(), visit.options
    record = searcher.cached_copy(options["ch"])
    if record is None:
        raise RequestError(
            "There is no cached copy of that page.", code="no_cached_copy", status=404
        )
    block_kinds, blocks, anchors = record.blocks()
    if visit.format != "html":
        return _as_data(
            visit, {"url": record.url, "title": record.title, "text": "\n\n".join(blocks)}
        )

    query_terms = searcher.query_terms(options["q"], options["m"])
    typed = [
        each
        for each in dict.fromkeys(query_terms.typed)
        if each in query_terms.all and not each.stop
    ]
    colours = {query_term: at % COLOURS for at, query_term in enumerate(typed)}
    copy = _Copy(Highlighter(query_terms, record.stemmer), colours)
    text = copy.html(block_kinds, blocks, anchors)

    page = Page(visit)
    words = ({"label": each.typed, "colour": colour} for each, colour in colours.items())
    page.add(
        "cachedcopy",
        url=record.url,
        address=readable(record.url),
        plain_title=record.title,
        language=record.main_language,
        kind=forms.kind_of(record.type),
        date=iso_time(record.fetched)[:10],
        links_url=f"{visit.program}?{urlencode({'ln': record.url})}",
        link=visit.link(),
        Tcachedword=page.repeat("cachedword", words),
        text=text,
    )
    return page.response("title_cached", plain_title=record.title)


def _as_data(visit: Visit, copy: dict[str, str]) -> Response:
    from searchkit.web.pages import feeds

    return json_response(copy) if visit.format == "json" else feeds.record("copy", copy)


class _Copy:
    """A renderer of one page's text blocks as HTML, with the query terms highlighted."""

    def __init__(self, highlighter: Highlighter, colours: dict[QueryTerm, int]) -> None:
        self.highlighter = highlighter
        self.colours = colours
        self.characters_seen = 0
        self.levels: list[str] = []

    def html(self, block_kinds: str, blocks: list[str], anchors: list[str]) -> Html:
        starts = {anchor: at for at, anchor in reversed(list(enumerate(anchors)))}
        elements = [
            self._element(kind, text, anchor * (starts[anchor] == at))
            for at, (kind, text, anchor) in enumerate(
                zip(block_kinds, blocks, anchors, strict=True)
            )
        ]
        pieces = []
        for tag, run in groupby(elements, key=lambda element: element[0]):
            opening, closing = _WRAPPERS.get(tag, ("", ""))
            inside = "\n".join(markup for _, markup in run).removeprefix("</tr><tr>")
            pieces.append(f"{opening}{inside}{closing}\n")
        return Html("".join(pieces))

    def _element(self, kind: str, text: str, anchor: str) -> tuple[str, str]:
        tag, attributes = (
            (self._heading(kind), "") if kind in kinds.HEADINGS else _TAGS.get(kind, ("p", ""))
        )
        if anchor and not anchor.startswith("sk-"):
            attributes += f' id="{escape(anchor)}"'
        self.characters_seen += len(text)
        highlights = (
            self.highlighter.highlights(text)
            if self.highlighter.wanted and self.characters_seen < MOST_HIGHLIGHTED
            else []
        )
        inner = highlighted(
            text, [(start, end, self.colours.get(each, 0)) for start, end, each in highlights]
        )
        return (
            tag,
            f'{"</tr><tr>" * (kind == kinds.ROW)}<{tag}{attributes} dir="auto">{inner}</{tag}>',
        )

    def _heading(self, kind: str) -> str:
        """Return a heading's tag: below our own h1, and skipping no level, for screen readers."""
        self.levels = [level for level in self.levels if level < kind] + [kind]
        return f"h{min(len(self.levels) + 1, 6)}"
