from collections.abc import Callable, Mapping
from typing import Protocol, type_check_only

from lxml.etree import _Element

from searchkit.core.outline import Outline

# What a tag or an attribute calls for:
BLOCK: int
ZONING: int  # ask `zone_of`
NOT_TEXT: int
EMPHASIS: int
SPACED: int  # it parts the words around it
CONTROL: int  # of a form, whose id names no section
NOTED: int  # tell `Notes.element`
ITEM: int  # tell `Notes.item`
NAMING: int  # it may be what a link's fragment names

@type_check_only
class Rules(Protocol):
    TAGS: dict[str, int]
    ATTRIBUTES: dict[str, int]
    KINDS: dict[str, str]  # of the blocks that tags open
    END_MARK: str  # a tag that closes the element named by its attribute `of`

    def zone_of(
        self, tag: str, attributes: Mapping[str, str], zone: int, within: list[tuple[str, int]]
    ) -> int: ...
    def route_of(self, reference: str) -> str: ...

@type_check_only
class Notes(Protocol):
    def element(self, walker: Walker, tag: str, attributes: Mapping[str, str]) -> str | None:
        """Return the address that it leads to, if any."""

    def item(
        self, walker: Walker, tag: str, attributes: Mapping[str, str]
    ) -> Callable[[str, int], None]:
        """Return what to call at its end, with its text and the walker's `headlines` by then."""

    def script(self, media_type: str, text: str) -> None: ...

class Walker:
    """Takes the events of `walk_markup` or `walk_tree`, or of lxml's parser as its target."""

    outline: Outline
    title: str | None
    ids: list[str]
    links: list[tuple[str, str, bool, int]]  # href, text, whether it may be followed, and zone
    emphasis: list[tuple[str, str, int]]  # text, tag and zone
    noscript: Walker | None  # what the page shows where scripts are off
    kind: str  # of the open block
    # The open articles, sections, headers and footers, each with its article's number.
    within: list[tuple[str, int]]
    headlines: int
    headline_articles: set[int]

    def __init__(self, rules: Rules, notes: Notes | None) -> None: ...
    def start(self, tag: str, given: Mapping[str, str]) -> None: ...
    def data(self, text: str) -> None: ...
    def end(self, tag: str) -> None: ...
    def close(self) -> None: ...

def walk_tree(root: _Element, walker: Walker) -> None: ...
def walk_markup(markup: bytes, walker: Walker) -> list[str]:
    """Parse UTF-8 with no tree, if `CAN_STREAM`. Return the problems that the parser reports."""

CAN_STREAM: bool
