"""Prepares a page's markup for the reader."""

import re
from typing import Any

from lxml import etree

from searchkit.extract.format import ReadOptions

OPT_OUT = "data-searchkit-ignore"
OPT_IN = "data-searchkit-body"
CHOSEN_BY_RULE = "data-searchkit-content"
# lxml ignores `</nav>` while a div or a cell inside is open, where a browser closes both. So this
# element is put before such an end tag, and the reader closes them itself.
END_MARK = "searchkit-end"

_END_TAG = re.compile(rb"</(nav|template|header|footer|aside|main|dialog|svg)\s*>", re.I)
_MARKED_END = f"<{END_MARK} of=\\1></{END_MARK}>\\g<0>".encode()
# A line's number in a listing of code is set apart from the code only by a style sheet.
_AFTER_NUMBER = re.compile(rb"</span>(?<=\d</span>)(?=(?:<span[^<>]*>)?[A-Za-z_])")
# Most elements of a technical page only colour a piece of text, and each would cost three calls.
_COLOURING = re.compile(rb'<(?:span|code)(?: class="[^"<>]*")?>([^<]*)</(?:span|code)>')


def prepared(text: str, options: ReadOptions) -> bytes:
    markup = text.encode(errors="replace")
    if options.content or options.ignore:
        markup = _with_selected(markup, {CHOSEN_BY_RULE: options.content, OPT_OUT: options.ignore})
    markup = b"".join(_COLOURING.split(_AFTER_NUMBER.sub(b"</span> ", markup)))
    return _END_TAG.sub(_MARKED_END, markup) or b" "


def _with_selected(markup: bytes, selectors: dict[str, str]) -> bytes:
    """Give each attribute to the elements that its selector matches."""
    from lxml.cssselect import CSSSelector

    root = etree.fromstring(markup or b" ", etree.HTMLParser(encoding="utf-8", huge_tree=True))
    if root is None:
        return markup
    for attribute, selector in selectors.items():
        found: Any = CSSSelector(selector, translator="html")(root) if selector else ()
        for element in found:
            element.set(attribute, "")
    return etree.tostring(root.getroottree(), method="html", encoding="utf-8")
