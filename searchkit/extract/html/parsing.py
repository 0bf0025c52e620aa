"""Parses a page for the core's walker, and tells it what each tag and attribute means."""

import re
from collections.abc import Mapping
from typing import Any, cast

from lxml import etree
from lxml.cssselect import CSSSelector

from searchkit import urls
from searchkit.core import blocks
from searchkit.core import walker as core
from searchkit.core.blocks import BODY, CHOSEN, FRAME, IGNORED, MAIN, NAVIGATION
from searchkit.core.walker import CAN_STREAM, Walker, walk_markup, walk_tree
from searchkit.errors import Error
from searchkit.extract.format import ReadOptions
from searchkit.extract.html import pagefind
from searchkit.extract.html.notes import Notes

# lxml ignores `</nav>` while a div or a cell inside is open, where a browser closes both. So such a
# page is parsed again with a mark before each of those end tags, and the walker closes them itself.
_CLOSING = (
    b"article|aside|audio|blockquote|button|canvas|datalist|details|dialog|d[dl]|fieldset|figure|"
    b"footer|form|h[1-6]|header|li|main|menu|nav|noscript|[ou]l|search|section|select|summary|svg|"
    b"template|video"
)
_END_TAG = re.compile(rb"<script\b.*?(?:</script|\Z)|</(%s)\s*>" % _CLOSING, re.I | re.S)
_TROUBLE = re.compile(r"tag mismatch|depth")
MOST_PROBLEMS = 100  # that libxml2 reports
_OPTIONS: dict[str, Any] = {"encoding": "utf-8", "huge_tree": True, "collect_ids": False}

OLDEST_LIBXML2 = (2, 14)  # before it, HTML5's entities stay undecoded

OPT_OUT = "data-searchkit-ignore"
OPT_IN = "data-searchkit-body"
CHOSEN_BY_RULE = "data-searchkit-content"

_NAVIGATION_TAGS = ("nav", "search", "dialog")
_NAVIGATION_ROLES = ("navigation", "search", "menu", "menubar", "dialog", "alertdialog")
# These are the page's frame only outside its main content; inside, they belong to the text.
_FRAME = ("header", "footer", "aside", "banner", "contentinfo", "complementary")

if etree.LIBXML_VERSION < OLDEST_LIBXML2:
    raise Error(
        "this lxml has a libxml2 before 2.14, which cannot read HTML5",
        "run `pip install --force-reinstall --only-binary lxml lxml`, for lxml's own wheel",
    )


def _table(calls: Mapping[int, str]) -> dict[str, int]:
    names = " ".join(calls.values()).split()
    return {
        name: sum(call for call, arguments in calls.items() if name in arguments.split())
        for name in names
    }


class Rules:
    END_MARK = "searchkit-end"
    KINDS = {f"h{level}": level for level in blocks.HEADINGS} | {
        "pre": blocks.CODE,
        "li": blocks.ITEM,
        "dt": blocks.TERM,
        "dd": blocks.DEFINITION,
        "blockquote": blocks.QUOTE,
        "td": blocks.CELL,
        "th": blocks.CELL,
    }
    TAGS = _table(
        {
            core.BLOCK: " ".join(KINDS) + " address article aside body caption center details "
            "dialog dir div dl fieldset figcaption figure footer form header hgroup hr legend main "
            "menu nav ol p search section summary table tr ul",
            core.ZONING: "aside dialog footer header main nav search",
            core.NOT_TEXT: "script style template title select textarea datalist iframe noembed "
            "noscript audio video canvas rt rp annotation desc defs metadata symbol",
            core.EMPHASIS: "b strong em i mark dfn",
            core.CONTROL: "input button label",
            core.SPACED: "input button label br img text tspan",
            core.NOTED: "abbr time meta html base link frame embed object",
        }
    )
    ATTRIBUTES = _table(
        {
            core.ZONING: f"role {OPT_OUT} {OPT_IN} {CHOSEN_BY_RULE} "
            f"{pagefind.BODY} {pagefind.IGNORE}",
            core.NAMING: "id name",
            core.ITEM: "itemscope itemprop",
        }
    )

    def route_of(self, reference: str) -> str:
        return urls.route_of(reference)

    def zone_of(
        self, tag: str, attributes: Mapping[str, str], zone: int, within: list[tuple[str, int]]
    ) -> int:
        role = attributes.get("role", "").lower()
        is_ignored = OPT_OUT in attributes or pagefind.IGNORE in attributes
        if CHOSEN_BY_RULE in attributes and not is_ignored:
            return CHOSEN
        if is_ignored or (zone == IGNORED and OPT_IN not in attributes):
            return IGNORED
        if pagefind.BODY in attributes:
            return CHOSEN
        if tag in _NAVIGATION_TAGS or role in _NAVIGATION_ROLES:
            return NAVIGATION
        # Also inside a frame: an unclosed header must not swallow the page.
        if tag == "main" or role == "main" or OPT_IN in attributes:
            return max(zone, MAIN)
        is_frame = zone == BODY and (tag in _FRAME or role in _FRAME)
        if is_frame and not any(outer in ("article", "section") for outer, _ in within):
            return FRAME
        return zone


def walk(markup: bytes, options: ReadOptions, is_marked: bool) -> tuple[Walker, Notes, Any]:
    """Return what a walk of UTF-8 markup found, and the root of its tree if one was made.

    Only selectors need a tree. It takes ten times a page's size in memory, and unclosed tags can
    reach its limit of depth.
    """
    selectors = {CHOSEN_BY_RULE: options.content, OPT_OUT: options.ignore}
    is_selected, notes = any(selectors.values()), Notes()
    walker = Walker(Rules(), notes)
    if CAN_STREAM and not (is_selected or options.field_rules or is_marked):
        if _may_be_misread(walk_markup(markup, walker)):
            walker = Walker(Rules(), notes := Notes())
            walk_markup(_END_TAG.sub(_marked, markup), walker)
        return walker, notes, None
    root, problems = _parsed(markup)
    if root is None:  # it has no element
        return walker, notes, None
    if _may_be_misread(problems):
        markup = _END_TAG.sub(_marked, markup)
        root, problems = _parsed(markup)
    if not is_selected and any("depth" in problem for problem in problems):
        # The tree lacks what lies too deep. lxml's events have all, also where nothing can stream.
        etree.fromstring(markup, etree.HTMLParser(target=cast(Any, walker), **_OPTIONS))
        return walker, notes, root
    for attribute, selector in selectors.items():
        for element in selected(root, selector) if selector else ():
            element.set(attribute, "")
    if is_marked:
        pagefind.show_attributes(root)
    walk_tree(root, walker)
    return walker, notes, root


def _may_be_misread(problems: list[str]) -> bool:
    return len(problems) >= MOST_PROBLEMS or any(map(_TROUBLE.search, problems))


def _parsed(markup: bytes) -> tuple[Any, list[str]]:
    parser: Any = etree.HTMLParser(**_OPTIONS)
    root = etree.fromstring(markup or b" ", parser)
    return root, [problem.message for problem in parser.error_log]


def _marked(found: re.Match[bytes]) -> bytes:
    mark = Rules.END_MARK.encode()
    return b"<%s of=%s></%s>%s" % (mark, found[1], mark, found[0]) if found[1] else found[0]


def selected(root: Any, selector: str) -> list[Any]:
    return [] if root is None else cast(list[Any], CSSSelector(selector, translator="html")(root))
