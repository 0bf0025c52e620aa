"""Parses a page once, and leads a walker through it.

lxml hands over events and builds no tree, unless the operator's selectors need one: a tree has a
depth limit that unclosed tags reach.
"""

import re
from typing import Any, cast

from lxml import etree

from searchkit.core.walker import Walker
from searchkit.extract.format import ReadOptions
from searchkit.extract.html.rules import CHOSEN_BY_RULE, OPT_OUT, Rules

# lxml ignores `</nav>` while a div or a cell inside is open, where a browser closes both. So a mark
# is put before such an end tag, and the walker closes them itself.
_END_TAG = re.compile(rb"</(nav|template|header|footer|aside|main|dialog|svg)\s*>", re.I)
_MARKED_END = f"<{Rules.END_MARK} of=\\1></{Rules.END_MARK}>\\g<0>".encode()


def walk(markup: bytes, options: ReadOptions, walker: Walker) -> Any:
    """Return the root of the page's tree, if a selector needs one. `markup` is UTF-8."""
    markup = _END_TAG.sub(_MARKED_END, markup) or b" "
    selectors = {CHOSEN_BY_RULE: options.content, OPT_OUT: options.ignore}
    root, is_too_deep = None, False
    if any(selectors.values()) or any(rule.source == "css" for rule in options.field_rules):
        parser: Any = etree.HTMLParser(encoding="utf-8", huge_tree=True)
        root = etree.fromstring(markup, parser)
        is_too_deep = any("depth" in each.message for each in parser.error_log)
    if root is None or (is_too_deep and not any(selectors.values())):
        target = cast(Any, walker)
        etree.fromstring(markup, etree.HTMLParser(target=target, encoding="utf-8", huge_tree=True))
        return root
    for attribute, selector in selectors.items():
        for element in selected(root, selector) if selector else ():
            element.set(attribute, "")
    for top in (root, *root.itersiblings("*")):  # what follows `</html>` lands beside the root
        _walk_tree(top, walker)
    walker.close()
    return root


def selected(root: Any, selector: str) -> list[Any]:
    from lxml.cssselect import CSSSelector

    return [] if root is None else cast(list[Any], CSSSelector(selector, translator="html")(root))


def _walk_tree(top: Any, walker: Walker) -> None:
    for event, element in etree.iterwalk(top, events=("start", "end", "comment", "pi")):
        if event == "start":
            walker.start(element.tag, dict(element.items()))
        elif event == "end":
            walker.end(element.tag)
        if text := element.text if event == "start" else element.tail:
            walker.data(text)
