"""Says what each tag and attribute means to the core's walker, and which zone an element opens."""

from collections.abc import Mapping

from searchkit import urls
from searchkit.core import blocks, walker
from searchkit.core.blocks import BODY, CHOSEN, FRAME, IGNORED, MAIN, NAVIGATION
from searchkit.extract.html import pagefind

OPT_OUT = "data-searchkit-ignore"
OPT_IN = "data-searchkit-body"
CHOSEN_BY_RULE = "data-searchkit-content"

_NAVIGATION_TAGS = ("nav", "search", "dialog")
_NAVIGATION_ROLES = ("navigation", "search", "menu", "menubar", "dialog", "alertdialog")
# These are the page's frame only outside its main content; inside, they belong to the text.
_FRAME = ("header", "footer", "aside", "banner", "contentinfo", "complementary")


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
            walker.BLOCK: " ".join(KINDS) + " address article aside body caption center details "
            "dialog dir div dl fieldset figcaption figure footer form header hgroup hr legend main "
            "menu nav ol p search section summary table tr ul",
            walker.ZONING: "aside dialog footer header main nav search",
            walker.NOT_TEXT: "script style template title select textarea datalist iframe noembed "
            "noscript audio video canvas rt rp annotation desc defs metadata symbol",
            walker.EMPHASIS: "b strong em i mark dfn",
            walker.CONTROL: "input button label",
            walker.SPACED: "input button label br img text tspan",
            walker.NOTED: "abbr time meta html base link frame embed object",
        }
    )
    ATTRIBUTES = _table(
        {
            walker.ZONING: f"role {OPT_OUT} {OPT_IN} {CHOSEN_BY_RULE} "
            f"{pagefind.BODY} {pagefind.IGNORE}",
            walker.NAMING: "id name",
            walker.ITEM: "itemscope itemprop",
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
