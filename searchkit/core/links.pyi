from collections.abc import Callable, Container, Iterable
from typing import TypeAlias

# A target, whether it may be followed, the texts, the menu text, the fragments, a sitemap's date,
# the entry's name, and whether text follows that name. Several texts or fragments are a line each.
_Row: TypeAlias = tuple[str, bool, str, str, str, int | None, str, bool]

class Link:
    """All the links from one page to one address."""

    follow: bool
    texts: list[str]  # of links in the main content
    menu_text: str  # of a link in navigation
    fragments: list[str]
    entry: str  # the name under which the page lists it, if it does

    def __init__(self, follow: bool = False) -> None: ...

def gather(
    anchors: Iterable[tuple[str, str, bool, int]],
    content_zone: int,
    has_routes: bool,
    targets: Callable[[str], str | None],
    links: dict[str, Link],
) -> dict[str, Link]:
    """Add a walker's links to `links`, and return those by their hrefs without fragments.

    `targets` gives the address of such an href, if it leads anywhere. With `has_routes`, a fragment
    that starts with / or ! is part of the address.
    """

def rows_of(
    links: dict[str, Link], follow: bool, teased: Container[str], listed_as: str
) -> list[_Row]:
    """Return the links as they are stored. `listed_as` makes an entry of each in the content."""
