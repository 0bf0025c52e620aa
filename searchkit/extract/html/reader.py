"""Reads HTML and XHTML.

lxml hands over events and builds no tree: a tree has a depth limit that unclosed tags reach,
and keeps nothing that follows `</html>`.
"""

import re
from collections.abc import Callable, Mapping
from typing import Any, cast

from lxml import etree

from searchkit import urls
from searchkit.extract.document import Document
from searchkit.extract.format import Format, Original
from searchkit.extract.html.links import LONGEST_LABEL, Anchor, add_links
from searchkit.extract.html.metadata import Metadata
from searchkit.extract.html.outline import BODY, FRAME, IGNORED, MAIN, NAVIGATION, Outline
from searchkit.extract.media_types import HTML_TYPES
from searchkit.text import blocks

OPT_OUT = "data-searchkit-ignore"
OPT_IN = "data-searchkit-body"

Attributes = Mapping[str, str]
_NONE: Attributes = {}

_KINDS = {f"h{level}": level for level in blocks.HEADINGS} | {
    "pre": blocks.CODE,
    "li": blocks.ITEM,
    "dt": blocks.TERM,
    "dd": blocks.DEFINITION,
    "blockquote": blocks.QUOTE,
    "td": blocks.CELL,
    "th": blocks.CELL,
}
_BLOCKS = frozenset(_KINDS) | frozenset(
    "address article aside body caption center details dialog dir div dl fieldset figcaption "
    "figure footer form header hgroup hr legend main menu nav ol p search section summary table "
    "tr ul".split()
)
_NOT_TEXT = frozenset(
    "script style template title svg select textarea datalist iframe noembed noscript audio video "
    "canvas rt rp annotation".split()
)
_EMPHASIS = frozenset(("b", "strong", "em", "i", "mark", "dfn"))
_CONTROLS = frozenset(("input", "button", "label"))
_SPACED = _CONTROLS | {"br", "img"}
_NAVIGATION_ROLES = frozenset(("navigation", "search", "menu", "menubar", "dialog", "alertdialog"))
# These are the page's frame only outside its main content; inside, they belong to the text.
_FRAME = frozenset(("header", "footer", "aside", "banner", "contentinfo", "complementary"))
_PLAIN_BLOCKS = _BLOCKS - _FRAME - {"nav", "search", "dialog", "main", "dl", "article", "section"}
_PLAIN_INLINE = frozenset(("span", "code", "wbr", "sup", "sub", "tt", "kbd", "var", "samp"))
_TELLING_ATTRIBUTES = frozenset(("id", "role", OPT_OUT, OPT_IN))
# Most elements of a technical page only colour a piece of text, and each would cost three calls.
_COLOURING = re.compile(rb'<(?:span|code)(?: class="[^"<>]*")?>([^<]*)</(?:span|code)>')


def read_html(original: Original, _most_letters: int) -> Document:
    reader = _Reader()
    parser = etree.HTMLParser(target=cast(Any, reader), encoding="utf-8", huge_tree=True)
    plainer = b"".join(_COLOURING.split(original.text().encode(errors="replace")))
    etree.fromstring(plainer or b" ", parser)
    return reader.document(original.url, original.root)


FORMAT = Format(HTML_TYPES, read_html, version=2, can_be_cut=True)


class _Reader:
    """The target of lxml's parser, which calls `start`, `data`, `end` and `close`."""

    def __init__(self) -> None:
        self.outline = Outline()
        self.data = self.outline.pieces.append
        self.metadata = Metadata()
        self.title: str | None = None
        self.base: str | None = None
        self.ids: list[str] = []
        self.links: list[Anchor] = []
        self.emphasis: list[tuple[str, str, int]] = []
        self._depth = 0
        self._last_link_end = -1
        self._hidden_by = ""
        self._in_article = False
        # What to do when each open element ends: (its depth, function, argument).
        self._endings: list[tuple[int, Callable[..., None], object]] = [(-1, print, None)]

    def start(self, tag: str, attributes: Attributes) -> None:
        self._depth += 1
        attributes = attributes or _NONE  # lxml's own empty mapping is slow to ask
        if self._hidden_by:
            self._start_hidden(tag, attributes)
        elif not _TELLING_ATTRIBUTES.isdisjoint(attributes):
            self._start_any(tag, attributes)
        elif tag in _PLAIN_BLOCKS:  # this and the next two are fast paths for most elements
            outline = self.outline
            outline.end_block()
            self._endings.append((self._depth, outline.leave_block, outline.kind))
            outline.kind = _KINDS.get(tag, outline.kind)
            outline.row_begins |= tag == "tr"
        elif tag == "a" and "name" not in attributes:
            self._start_link(attributes)
        elif tag not in _PLAIN_INLINE:
            self._start_any(tag, attributes)

    def end(self, _tag: str) -> None:
        endings = self._endings
        while endings[-1][0] == self._depth:
            _, finish, argument = endings.pop()
            finish(argument)
        self._depth -= 1

    def close(self) -> None:
        self.outline.end_block()

    def _at_end(self, finish: Callable[..., None], argument: object) -> None:
        self._endings.append((self._depth, finish, argument))

    def _start_any(self, tag: str, attributes: Attributes) -> None:
        if tag in _NOT_TEXT:
            self._hide(tag, attributes)
            return
        if tag in _BLOCKS or (
            attributes and ("role" in attributes or OPT_OUT in attributes or OPT_IN in attributes)
        ):
            self._start_block(tag, attributes)
        if attributes and (name := attributes.get("id") or (tag == "a" and attributes.get("name"))):
            self._note_id(name, tag)
            if tag == "a" and "name" in attributes:
                self.ids.append(attributes["name"])
                self.outline.note_place(attributes["name"])
        elif self.outline.named_place:
            self._note_label(tag, attributes)
        if tag == "a" or tag == "area":
            self._start_link(attributes)
        elif tag in _EMPHASIS:
            self._at_end(self._end_emphasis, (tag, len(self.outline.pieces)))
        elif tag in _SPACED:
            self._add_space(tag, attributes)
        elif attributes and tag not in _BLOCKS:
            self._note_metadata(tag, attributes)

    def _start_block(self, tag: str, attributes: Attributes) -> None:
        outline = self.outline
        zone = self._zone_of(tag, attributes)
        if tag not in _BLOCKS and zone == outline.zone:
            return
        outline.end_block()
        self._at_end(self._end_block, (tag, outline.kind, outline.zone, self._in_article))
        outline.zone = zone
        outline.kind = _KINDS.get(tag, outline.kind)
        if tag == "tr":
            outline.row_begins = True
        elif tag == "dl":
            outline.list_depth += 1
        elif tag in ("article", "section"):
            self._in_article = True

    def _zone_of(self, tag: str, attributes: Attributes) -> int:
        zone = self.outline.zone
        role = attributes.get("role", "").lower()
        if OPT_OUT in attributes or (zone == IGNORED and OPT_IN not in attributes):
            return IGNORED
        if tag in ("nav", "search", "dialog") or role in _NAVIGATION_ROLES:
            return NAVIGATION
        # Also inside a frame: an unclosed header must not swallow the page.
        if tag == "main" or role == "main" or OPT_IN in attributes:
            return MAIN
        if zone == BODY and not self._in_article and (tag in _FRAME or role in _FRAME):
            return FRAME
        return zone

    def _end_block(self, outer: tuple[str, str, int, bool]) -> None:
        outline = self.outline
        tag, kind, zone, self._in_article = outer
        outline.leave_block(kind)
        outline.zone = zone
        if tag == "dl":
            outline.end_list()

    def _note_id(self, name: str, tag: str) -> None:
        outline = self.outline
        self.ids.append(name)
        if tag in _CONTROLS or outline.zone <= NAVIGATION:
            return
        if outline.kind in blocks.HEADINGS or outline.kind == blocks.TERM:
            outline.own_id = outline.own_id or name
        elif tag in _BLOCKS:
            outline.container_id = name
            self._at_end(outline.end_container, name)
        else:
            outline.loose_id = name

    def _note_label(self, tag: str, attributes: Attributes) -> None:
        """Note that a block opens in bold, or with a label that only programs are meant to see."""
        is_hidden = "display:none" in attributes.get("style", "").replace(" ", "")
        if (tag in ("b", "strong") or is_hidden) and self.outline.is_between_blocks():
            self.outline.opens_bold = True

    def _add_space(self, tag: str, attributes: Attributes) -> None:
        if tag == "br":
            self.data("\n")
        elif tag == "img" and self.outline.kind in blocks.HEADINGS:
            self.data(f" {attributes.get('alt', '')} ")
        else:
            self.data(" ")
            if tag == "input" and attributes.get("type", "text").lower() in ("text", "search"):
                self.outline.forget_ids()  # they were those of a search box

    def _start_link(self, attributes: Attributes) -> None:
        if "href" in attributes:
            pieces = self.outline.pieces
            if self._last_link_end == len(pieces):
                pieces.append(" ")  # links that touch are set apart by a style sheet
            self._endings.append((self._depth, self._end_link, (attributes, len(pieces))))

    def _end_link(self, link: tuple[Attributes, int]) -> None:
        attributes, start = link
        outline = self.outline
        href, text = attributes["href"], outline.text_since(start)
        within_page = href[:1] == "#"
        if within_page and len(text) <= 2 and not text.isalnum():
            outline.drop_since(start)  # a heading's permalink sign
            return
        if not within_page or outline.kind != blocks.TERM:
            outline.link_letters += len(text)
        self._last_link_end = len(outline.pieces)
        follow = "rel" not in attributes or "nofollow" not in attributes["rel"].lower()
        self.links.append((href, text[:LONGEST_LABEL], follow, outline.zone))

    def _end_emphasis(self, emphasis: tuple[str, int]) -> None:
        tag, start = emphasis
        outline = self.outline
        if outline.kind not in (blocks.TERM, blocks.CODE):
            text = outline.text_since(start)
            if 1 < len(text) <= LONGEST_LABEL:
                self.emphasis.append((text, tag, outline.zone))

    def _note_metadata(self, tag: str, attributes: Attributes) -> None:
        values = self.metadata.values
        if tag == "meta" or (tag == "time" and "itemprop" in attributes):
            self.metadata.add_meta(attributes)
        elif tag == "html":
            values.setdefault("lang", attributes.get("lang") or attributes.get("xml:lang", ""))
        elif tag == "base" and self.base is None:
            self.base = attributes.get("href")
        elif tag == "frame":
            self._add_bare_link(attributes.get("src"))
        elif tag == "link":
            relations = attributes.get("rel", "").lower().split()
            if "canonical" in relations:
                values.setdefault("canonical", attributes.get("href", ""))
            elif "next" in relations or ("alternate" in relations and "hreflang" in attributes):
                self._add_bare_link(attributes.get("href"))

    def _add_bare_link(self, href: str | None) -> None:
        if href:
            self.links.append((href, "", True, NAVIGATION))

    def _hide(self, tag: str, attributes: Attributes) -> None:
        self._start_hidden(tag, attributes)
        self._hidden_by = tag
        self._at_end(self._unhide, (attributes.get("type", ""), len(self.outline.pieces)))
        if tag == "iframe":
            self._add_bare_link(attributes.get("src"))

    def _start_hidden(self, tag: str, attributes: Attributes) -> None:
        if "id" in attributes:
            self.ids.append(attributes["id"])
        if tag == "a" and self._hidden_by != "template":
            self._add_bare_link(attributes.get("href"))

    def _unhide(self, hidden: tuple[str, int]) -> None:
        media_type, start = hidden
        if self._hidden_by == "title" and self.title is None:
            self.title = self.outline.text_since(start)
        elif media_type.lower() == "application/ld+json":
            self.metadata.add_structured_data("".join(self.outline.pieces[start:]))
        self.outline.drop_since(start)
        self._hidden_by = ""

    def document(self, url: str, root: str) -> Document:
        document = Document(ids=self.ids)
        self.outline.fill(document)
        self.metadata.fill(document)
        document.title = self.title or self.metadata.first("og:title") or self.outline.first_heading
        zone = self.outline.content_zone()
        emphasis = [(text, tag) for text, tag, where in self.emphasis if where == zone]
        document.emphasis = [text for text, tag in emphasis if tag != "dfn"]
        document.defined = [text for text, tag in emphasis if tag == "dfn"]

        base = (self.base and urls.resolve(url, self.base)) or url
        if canonical := self.metadata.values.get("canonical"):
            document.canonical = urls.resolve(base, canonical)
        if target := self.metadata.refresh_target():
            document.refresh = urls.resolve(base, target)
        add_links(document, self.links, base, root, zone)
        return document
