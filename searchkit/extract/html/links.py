"""Gathers a page's links by the address that they lead to."""

from urllib.parse import unquote

from searchkit import urls
from searchkit.core.blocks import HEADINGS
from searchkit.extract.document import Document, Link
from searchkit.extract.format import Original
from searchkit.extract.html.entries import Entry

LONGEST_LABEL = 120
MOST_LINK_TEXTS = 30

# One link as it is written: href, text, whether it may be followed, and its zone of the page.
Anchor = tuple[str, str, bool, int]


class Links:
    """Adds links to a document. Only in a rendered page does a `#/route` lead to another page."""

    def __init__(self, document: Document, original: Original, base: str) -> None:
        self.document = document
        self.original = original
        self.base = base
        self._by_reference: dict[str, Link | None] = {}
        self._section_routes: dict[str, str] = {}

    def add(self, anchors: list[Anchor], content_zone: int) -> None:
        """Texts from outside `content_zone` are menu texts."""
        by_reference, has_routes = self._by_reference, self.original.is_rendered
        ids = set(self.document.ids if has_routes else ())
        for href, text, follow, zone in dict.fromkeys(anchors):
            reference, _, fragment = href.partition("#")
            if has_routes and fragment.startswith(("/", "!")):
                if self._leads_to_section(href, ids):
                    continue
                reference, fragment = href, ""
            if reference not in by_reference:
                by_reference[reference] = self._link_to(href)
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
        if self._section_routes or "#" in self.original.url:
            own = self.document.anchors
            self.document.anchors = [self._section_routes.get(anchor, "") for anchor in own]

    def _leads_to_section(self, href: str, ids: set[str]) -> bool:
        """Note a link such as `#/guide?id=setup` or `#/guide#setup` to a part of this page.

        A plain anchor would replace the route, so such a link is the only address of a section.
        """
        reference, _, fragment = href.partition("#")
        route, *rest = fragment.replace("#", "?").split("?", 1)
        section = unquote("".join(rest).rpartition("=")[2])
        is_own = urls.resolve_route(self.base, f"{reference}#{route}") == self.original.url
        if is_own and section in ids:
            self._section_routes[section] = unquote(fragment)
        return is_own and section in ids

    def _link_to(self, href: str) -> Link | None:
        """Return the document's `Link` for an href, adding it if new; None if it leads nowhere."""
        root = self.original.root
        if root and href.startswith("/") and not href.startswith("//"):
            href = root + href[1:]
        resolve = urls.resolve_route if self.original.is_rendered else urls.resolve
        if target := resolve(self.base, href):
            return self.document.links.setdefault(target, Link())
        if href.strip().lower().startswith(("http", "//")):
            self.document.bad_links.append(href[:LONGEST_LABEL])
        return None

    def add_entries(self, entries: list[Entry], kept: list[int]) -> None:
        """Take the entries that stand in the blocks that were kept, and lead to another page."""
        places = dict(zip(kept, range(len(kept)), strict=True)) if entries else {}
        own, headed = self.document.links.get(self.original.url), set()
        for block, href, name in entries:
            link = self._by_reference.get(href)
            if link and link is not own and block in places and any(map(str.isalpha, name)):
                # The first heading names the page. Later ones are those of its teaser.
                if id(link) not in headed and self.document.kinds[places[block]] in HEADINGS:
                    headed.add(id(link))
                    link.entry = name
                link.entry = link.entry or name
                self.document.entries.append((places[block], name))
