"""Parses a page, and leads a walker through it."""

import re
from typing import Any, cast

from lxml import etree
from lxml.cssselect import CSSSelector

from searchkit.core.walker import CAN_STREAM, Walker, walk_markup, walk_tree
from searchkit.errors import Error
from searchkit.extract.format import ReadOptions
from searchkit.extract.html import pagefind
from searchkit.extract.html.notes import Notes
from searchkit.extract.html.rules import CHOSEN_BY_RULE, OPT_OUT, Rules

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

if etree.LIBXML_VERSION < OLDEST_LIBXML2:
    raise Error(
        "this lxml has a libxml2 before 2.14, which cannot read HTML5",
        "run `pip install --force-reinstall --only-binary lxml lxml`, for lxml's own wheel",
    )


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
    if root is None or _may_be_misread(problems):
        markup = _END_TAG.sub(_marked, markup) or b" "
        root, problems = (None, []) if root is None else _parsed(markup)
    is_too_deep = any("depth" in problem for problem in problems)
    if root is None or (is_too_deep and not is_selected):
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
