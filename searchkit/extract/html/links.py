"""Gathers a page's links by the address that they lead to."""

from urllib.parse import unquote

from searchkit import urls
from searchkit.extract.document import Document, Link

LONGEST_LABEL = 120
MOST_LINK_TEXTS = 30

# One link as it is written: href, text, whether it may be followed, and its zone of the page.
Anchor = tuple[str, str, bool, int]


def add_links(
    document: Document, anchors: list[Anchor], base: str, root: str, content_zone: int
) -> None:
    """Add a page's links to the document. Texts from outside `content_zone` are menu texts."""
    by_reference: dict[str, Link | None] = {}
    for href, text, follow, zone in dict.fromkeys(anchors):
        reference, _, fragment = href.partition("#")
        if reference not in by_reference:
            by_reference[reference] = _link_to(document, base, root, href)
        link = by_reference[reference]
        if link is None:
            continue
        link.follow |= follow
        if fragment:
            link.fragments.append(unquote(fragment.strip()))
        if zone != content_zone:
            link.menu_text = link.menu_text or text
        elif text and len(link.texts) < MOST_LINK_TEXTS and text not in link.texts:
            link.texts.append(text)


def _link_to(document: Document, base: str, root: str, href: str) -> Link | None:
    """Return the document's `Link` for an href, adding it if new; None if it leads nowhere."""
    if root and href.startswith("/") and not href.startswith("//"):
        href = root + href[1:]
    if target := urls.resolve(base, href):
        return document.links.setdefault(target, Link())
    if href.strip().lower().startswith(("http", "//")):
        document.bad_links.append(href[:LONGEST_LABEL])
    return None
