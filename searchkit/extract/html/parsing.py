"""Parses a page, and leads a walker through it."""

import re
from typing import Any, cast

from lxml import etree
from lxml.cssselect import CSSSelector

from searchkit.core.walker import Walker, walk_tree
from searchkit.extract.format import ReadOptions
from searchkit.extract.html.rules import CHOSEN_BY_RULE, OPT_OUT, Rules

# lxml ignores `</nav>` while a div or a cell inside is open, where a browser closes both. So a mark
# is put before such an end tag, and the walker closes them itself.
_END_TAG = re.compile(rb"</(nav|template|header|footer|aside|main|dialog|svg)\s*>", re.I)
_MARKED_END = f"<{Rules.END_MARK} of=\\1></{Rules.END_MARK}>\\g<0>".encode()
_OPTIONS: dict[str, Any] = {"encoding": "utf-8", "huge_tree": True, "collect_ids": False}
LARGEST_TREE = 8 << 20  # bytes of markup


def walk(markup: bytes, options: ReadOptions, walker: Walker) -> Any:
    """Return the root of the page's tree, if one was made. `markup` is UTF-8.

    A tree is quickest, and selectors need one. But unclosed tags can reach its limit of depth, and
    it takes ten times a page's size in memory. Such pages are read as a stream of events.
    """
    markup = _END_TAG.sub(_MARKED_END, markup) or b" "
    selectors = {CHOSEN_BY_RULE: options.content, OPT_OUT: options.ignore}
    is_selected, root, is_too_deep = any(selectors.values()), None, False
    if len(markup) <= LARGEST_TREE or is_selected or options.field_rules:
        parser: Any = etree.HTMLParser(**_OPTIONS)
        root = etree.fromstring(markup, parser)
        is_too_deep = any("depth" in problem.message for problem in parser.error_log)
    if root is None or (is_too_deep and not is_selected):
        etree.fromstring(markup, etree.HTMLParser(target=cast(Any, walker), **_OPTIONS))
        return root
    for attribute, selector in selectors.items():
        for element in selected(root, selector) if selector else ():
            element.set(attribute, "")
    walk_tree(root, walker)
    return root


def selected(root: Any, selector: str) -> list[Any]:
    return [] if root is None else cast(list[Any], CSSSelector(selector, translator="html")(root))
