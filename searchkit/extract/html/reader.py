"""Reads HTML and XHTML.

lxml hands over events and builds no tree: a tree has a depth limit that unclosed tags reach,
and keeps nothing that follows `</html>`.
"""

from collections.abc import Callable, Mapping
from typing import Any, cast

from lxml import etree

from searchkit import urls
from searchkit.extract.document import Document
from searchkit.extract.format import Format, Original, ReadOptions
from searchkit.extract.html import dating, shell, zones
from searchkit.extract.html.fields import add_fields
from searchkit.extract.html.links import LONGEST_LABEL, Anchor, Links
from searchkit.extract.html.markup import CHOSEN_BY_RULE, END_MARK, OPT_IN, OPT_OUT, prepared
from searchkit.extract.html.metadata import Metadata
from searchkit.extract.html.outline import Outline
from searchkit.extract.html.zones import BODY, CHOSEN, FRAME, IGNORED, MAIN, NAVIGATION
from searchkit.extract.media_types import HTML_TYPES
from searchkit.text import blocks

# A shell's `noscript` stands for the page if it has more words than a plea to allow scripts.
LEAST_NOSCRIPT_WORDS = 12
MOST_UNCLOSED = 100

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
    "script style template title select textarea datalist iframe noembed noscript audio video "
    "canvas rt rp annotation desc defs metadata symbol".split()
)
_EMPHASIS = frozenset(("b", "strong", "em", "i", "mark", "dfn"))
_TABULAR = frozenset(("tr", "td", "th"))
_CONTROLS = frozenset(("input", "button", "label"))
_SPACED = _CONTROLS | {"br", "img", "text", "tspan"}
_NAVIGATION_ROLES = frozenset(("navigation", "search", "menu", "menubar", "dialog", "alertdialog"))
# These are the page's frame only outside its main content; inside, they belong to the text.
_FRAME = frozenset(("header", "footer", "aside", "banner", "contentinfo", "complementary"))
_CONTEXTS = frozenset(("article", "section", "header", "footer"))
_PLAIN_BLOCKS = _BLOCKS - _FRAME - _CONTEXTS - {"nav", "search", "dialog", "main", "dl", "h1"}
_PLAIN_INLINE = frozenset(("span", "code", "wbr", "sup", "sub", "tt", "kbd", "var", "samp"))
_ZONING_ATTRIBUTES = frozenset(("role", OPT_OUT, OPT_IN, CHOSEN_BY_RULE))
_TELLING_ATTRIBUTES = _ZONING_ATTRIBUTES | {"id"}
_EMBEDDING = {"frame": "src", "embed": "src", "object": "data"}


def read_html(original: Original, options: ReadOptions) -> Document:
    text = original.text()
    markup = prepared(text, options)
    reader = _read(markup, _NOT_TEXT)
    document = reader.document(original, options)
    add_fields(document, reader.metadata, text, reader.base_of(original.url), options.field_rules)
    if original.is_rendered:
        return document
    document.is_shell = shell.is_shell(document, markup)
    if (document.is_shell or not document.blocks) and b"<noscript" in markup.lower():
        fallback = _read(markup, _NOT_TEXT - {"noscript"}).document(original, options)
        telling = (each for each in fallback.blocks if "javascript" not in each.lower())
        words = " ".join(each for each in telling if each not in document.blocks).split()
        if len(words) >= LEAST_NOSCRIPT_WORDS:
            fallback.refresh, fallback.robots = document.refresh, document.robots
            fallback.is_shell, fallback.fields = document.is_shell, document.fields
            return fallback
    return document


def _read(markup: bytes, not_text: frozenset[str]) -> "_Reader":
    reader = _Reader(not_text)
    parser = etree.HTMLParser(target=cast(Any, reader), encoding="utf-8", huge_tree=True)
    etree.fromstring(markup, parser)
    return reader


FORMAT = Format(HTML_TYPES, read_html, version=3, can_be_cut=True)


class _Reader:
    """The target of lxml's parser, which calls `start`, `data`, `end` and `close`."""

    def __init__(self, not_text: frozenset[str]) -> None:
        self.not_text = not_text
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
        self._nested = 0  # templates within the one that hides
        self._times: list[dating.Time] = []
        self._headline_articles: set[int] = set()
        self._articles = 0
        # The open elements that give a context, each with its article's number.
        self._within: list[tuple[str, int]] = [("", 0)]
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
            if tag in _TABULAR:
                outline.enter_table_part(tag, attributes.get("colspan", ""))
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
        if tag == END_MARK:
            self._close_up_to(attributes.get("of", "").lower())
            return
        is_submit = tag == "button" and attributes.get("type") == "submit"
        if is_submit or (tag in self.not_text and "shadowrootmode" not in attributes):
            self._hide(tag, attributes)
            return
        if tag in _BLOCKS or (attributes and not _ZONING_ATTRIBUTES.isdisjoint(attributes)):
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
        elif tag == "svg":
            self._at_end(self._end_drawing, (tag, self.title))
        elif attributes and tag not in _BLOCKS:
            self._note_metadata(tag, attributes)

    def _close_up_to(self, tag: str) -> None:
        """End the innermost such element, with all that is open inside it."""
        endings = self._endings
        for depth, _, argument in endings[: -MOST_UNCLOSED - 1 : -1]:
            if isinstance(argument, tuple) and argument[0] == tag:
                while endings[-1][0] >= depth:
                    _, finish, argument = endings.pop()
                    finish(argument)
                return

    def _end_drawing(self, drawing: tuple[str, str | None]) -> None:
        self.title = drawing[1]  # a drawing's title is not the page's

    def _start_block(self, tag: str, attributes: Attributes) -> None:
        outline = self.outline
        zone = self._zone_of(tag, attributes)
        if tag not in _BLOCKS and zone == outline.zone:
            return
        outline.end_block()
        self._at_end(
            self._end_block, (tag, outline.kind, outline.zone, len(outline.blocks), len(self.links))
        )
        outline.zone = zone
        outline.kind = _KINDS.get(tag, outline.kind)
        if tag in _TABULAR:
            outline.enter_table_part(tag, attributes.get("colspan", ""))
        elif tag == "dl":
            outline.list_depth += 1
        elif tag == "h1" and self._within[-1][1]:
            self._headline_articles.add(self._within[-1][1])
        elif tag in _CONTEXTS:
            self._articles += tag == "article"
            self._within.append((tag, self._articles if tag == "article" else self._within[-1][1]))

    def _is_in_article(self) -> bool:
        return any(tag in ("article", "section") for tag, _ in self._within[-MOST_UNCLOSED:])

    def _zone_of(self, tag: str, attributes: Attributes) -> int:
        zone = self.outline.zone
        role = attributes.get("role", "").lower()
        if CHOSEN_BY_RULE in attributes and OPT_OUT not in attributes:
            return CHOSEN
        if OPT_OUT in attributes or (zone == IGNORED and OPT_IN not in attributes):
            return IGNORED
        if tag in ("nav", "search", "dialog") or role in _NAVIGATION_ROLES:
            return NAVIGATION
        # Also inside a frame: an unclosed header must not swallow the page.
        if tag == "main" or role == "main" or OPT_IN in attributes:
            return max(zone, MAIN)
        if zone == BODY and (tag in _FRAME or role in _FRAME) and not self._is_in_article():
            return FRAME
        return zone

    def _end_block(self, outer: tuple[str, str, int, int, int]) -> None:
        outline = self.outline
        tag, kind, zone, first_block, first_link = outer
        outline.leave_block(kind)
        outline.zone = zone
        if tag == "dl":
            outline.end_list()
        elif tag in _CONTEXTS:
            self._within.pop()
        elif tag == "aside" and zone == MAIN and outline.end_aside(first_block):
            self.links[first_link:] = [(*each[:3], NAVIGATION) for each in self.links[first_link:]]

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
        elif tag == "img":
            alt = attributes.get("alt", "").strip()
            # One word is an icon's label or a file's name.
            self.data(f" {alt} " if " " in alt or self.outline.kind in blocks.HEADINGS else " ")
        else:
            self.data(" ")
            if tag == "input" and attributes.get("type", "text").lower() in ("text", "search"):
                self.outline.forget_ids()  # they were those of a search box

    def _start_link(self, attributes: Attributes) -> None:
        if "href" in attributes:
            pieces = self.outline.pieces
            if self._last_link_end == len(pieces):
                pieces.append(" ")  # links that touch are set apart by a style sheet
            link = (attributes, len(pieces), len(self.outline.blocks))
            self._endings.append((self._depth, self._end_link, link))

    def _end_link(self, link: tuple[Attributes, int, int]) -> None:
        attributes, start, first_block = link
        outline = self.outline
        href, text = attributes["href"], outline.text_since(start)
        within_page = href[:1] == "#"
        if within_page and len(text) <= 2 and not text.isalnum():
            outline.drop_since(start)  # a heading's permalink sign
            return
        if len(outline.blocks) > first_block:
            outline.entries.note_card(href, first_block)
        elif not within_page or outline.kind != blocks.TERM:
            outline.link_letters += len(text)
            if "?" in href:
                outline.control = text
            if text and not outline.first_link and ("#" not in href or urls.route_of(href)):
                outline.first_link = (href, text)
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
        if tag == "time" and "datetime" in attributes:
            self._note_time(attributes)
        elif tag == "meta":
            self.metadata.add_meta(attributes)
        elif tag == "html":
            values.setdefault("lang", attributes.get("lang") or attributes.get("xml:lang", ""))
        elif tag == "base" and self.base is None:
            self.base = attributes.get("href")
        elif tag in _EMBEDDING:
            self._add_bare_link(attributes.get(_EMBEDDING[tag]))
        elif tag == "link":
            relations = attributes.get("rel", "").lower().split()
            if "canonical" in relations:
                values.setdefault("canonical", attributes.get("href", ""))
            elif "next" in relations or ("alternate" in relations and "hreflang" in attributes):
                self._add_bare_link(attributes.get("href"))

    def _note_time(self, attributes: Attributes) -> None:
        outline, (context, article) = self.outline, self._within[-1]
        self.metadata.add_meta(attributes)
        if len(self._times) < dating.MOST_TIMES:
            place = (len(outline.blocks), article, context in ("header", "footer"))
            in_list = outline.kind in (blocks.ITEM, blocks.CELL)
            self._times.append(dating.Time(attributes["datetime"], *place, in_list))

    def _add_bare_link(self, href: str | None) -> None:
        if href:
            self.links.append((href, "", True, NAVIGATION))

    def _hide(self, tag: str, attributes: Attributes) -> None:
        self._start_hidden(tag, attributes)
        self._hidden_by = tag
        self._at_end(self._unhide, (tag, attributes.get("type", ""), len(self.outline.pieces)))
        if tag == "iframe":
            self._add_bare_link(attributes.get("src"))

    def _start_hidden(self, tag: str, attributes: Attributes) -> None:
        if "id" in attributes:
            self.ids.append(attributes["id"])
        if self._hidden_by != "template":
            self._add_bare_link(attributes.get("href") if tag == "a" else None)
        elif tag == "template":
            self._nested += 1
        elif tag == END_MARK and attributes.get("of", "").lower() == "template":
            self._nested -= 1
            if self._nested < 0:
                self._close_up_to("template")

    def _unhide(self, hidden: tuple[str, str, int]) -> None:
        _, media_type, start = hidden
        if self._hidden_by == "title" and self.title is None:
            self.title = self.outline.text_since(start)
        elif media_type.lower() == "application/ld+json":
            self.metadata.scripts.append("".join(self.outline.pieces[start:]))
        self.outline.drop_since(start)
        self._hidden_by, self._nested = "", 0

    def base_of(self, url: str) -> str:
        return (self.base and urls.resolve(url, self.base)) or urls.without_route(url)

    def document(self, original: Original, options: ReadOptions) -> Document:
        document, outline, url = Document(ids=self.ids), self.outline, original.url
        base = self.base_of(url)
        # All the routes of an app share the canonical link of its shell.
        canonical = self.metadata.values.get("canonical")
        if canonical and ("#" not in url or urls.route_of(canonical)):
            document.canonical = (urls.resolve_route if "#" in url else urls.resolve)(
                base, canonical
            )
        if target := self.metadata.refresh_target():
            document.refresh = urls.resolve(base, target)
        kept = outline.fill(document, options.lists_cuts)
        self.metadata.fill(document, url)
        document.title = self.title or self.metadata.first("og:title") or outline.first_heading
        zone = zones.content_zone(outline.blocks)
        emphasis = [(text, tag) for text, tag, where in self.emphasis if where == zone]
        document.emphasis = [text for text, tag in emphasis if tag != "dfn"]
        document.defined = [text for text, tag in emphasis if tag == "dfn"]

        links = Links(document, original, base)
        links.add(self.links, zone)
        links.add_entries(outline.entries.all(), kept)
        if document.modified is None and self._times:
            is_list = any(document.kinds[at] in blocks.HEADINGS for at, _ in document.entries)
            articles = self._headline_articles
            document.modified = dating.own_date(self._times, outline.blocks, articles, is_list)
        return document
