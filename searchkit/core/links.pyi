from collections.abc import Callable, Container, Iterable

class Link:
    """All the links from one page to one address."""

    follow: bool
    texts: list[str]  # of links in the main content
    menu_text: str  # of a link in navigation
    fragments: list[str]
    entry: str  # the name under which the page lists it, if it does
    has_teaser: bool  # text follows that name
    listed_date: int | None  # of a sitemap's entry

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

def mark_entries(links: Iterable[Link], teased: Container[str], listed_as: str) -> None:
    """Note the names that text follows. `listed_as` makes an entry of each link in the content."""

def pack_links(links: Iterable[Link], follow: bool = True) -> bytes: ...
def unpack_links(
    targets: bytes, packed: bytes, wanted: Container[int] | None = None
) -> dict[int, Link]:
    """Return the links by the pages that they lead to: all, or those to the wanted pages."""

def entries_in(targets: bytes, packed: bytes) -> list[tuple[int, str, bool]]:
    """Return each entry's page, its name, and whether it has a teaser, by page."""

class LinkInverter:
    """Gathers the links that may be followed to some pages, or else their links' fragments."""

    def __init__(self, landings: dict[int, int], of_fragments: bool = False) -> None:
        """`landings` has the page that a link counts for, by the page that it names."""

    def add(self, source: int, targets: bytes, packed: bytes) -> None: ...
    def take(self, page: int) -> tuple[bytes, str, str]:
        """Return the sources in four bytes each, their texts or fragments, and their menu texts.

        The texts of one source are a line each, and a tab stands between those of two.
        """
