"""Gathers a page's links by where they lead, and notes those that may be entries of a list.

Whether they are is told at indexing, from the pages that they lead to.
"""

import re
from collections import Counter
from functools import cached_property, lru_cache
from itertools import filterfalse
from urllib.parse import quote, unquote

from searchkit import urls
from searchkit.core.blocks import HEADINGS
from searchkit.core.links import gather
from searchkit.core.outline import Outline
from searchkit.extract.document import LONGEST_TITLE, Document, Link
from searchkit.extract.format import Original

LONGEST_BAD_LINK = 120

MOST_KNOWN = 5_000
_ASCII = bytes(range(128))
Entry = tuple[int, str, str]  # a block's number, the link's href, and the name


@lru_cache(16)
def _known_targets(_folder: str, _root: str) -> dict[str, str]:
    """Return where hrefs lead from one folder. Its pages share most of their links."""
    return {}


# One link as it is written: href, text, whether it may be followed, and its zone of the page.
Anchor = tuple[str, str, bool, int]


class Links:
    """Adds links to a document. Only in a rendered page does a `#/route` lead to another page."""

    def __init__(self, document: Document, original: Original, base: str) -> None:
        self.document = document
        self.original = original
        self.base = base
        self._by_reference: dict[str, Link] = {}
        self._section_routes: dict[str, str] = {}
        self._known = _known_targets(urls.folder_of(base), original.root)

    def add(self, anchors: list[Anchor], content_zone: int) -> None:
        """Texts from outside `content_zone` are menu texts."""
        document, has_routes = self.document, self.original.is_rendered
        if has_routes:
            ids = set(document.ids)
            anchors = [anchor for anchor in anchors if not self._leads_to_section(anchor[0], ids)]
        self._by_reference = gather(anchors, content_zone, has_routes, self._target, document.links)
        document.bad_links = list(dict.fromkeys(document.bad_links))
        if own := document.links.get(self.original.url):  # the link check then has less to do
            own.fragments = list(filterfalse(set(document.ids).__contains__, own.fragments))
        if self._section_routes or "#" in self.original.url:
            document.anchors = [self._section_routes.get(anchor, "") for anchor in document.anchors]

    def _leads_to_section(self, href: str, ids: set[str]) -> bool:
        """Note a link such as `#/guide?id=setup` or `#/guide#setup` to a part of this page.

        A plain anchor would replace the route, so such a link is the only address of a section.
        """
        reference, _, fragment = href.partition("#")
        if not fragment.startswith(("/", "!")):
            return False
        route, *rest = fragment.replace("#", "?").split("?", 1)
        section = unquote("".join(rest).rpartition("=")[2])
        is_own = urls.resolve_route(self.base, f"{reference}#{route}") == self.original.url
        if is_own and section in ids:
            self._section_routes[section] = unquote(fragment)
        return is_own and section in ids

    @cached_property
    def _charset(self) -> str:
        charset = self.original.charset()
        return "utf-8" if charset.startswith("utf") else charset

    def _with_encoded_query(self, href: str) -> str:
        """A browser sends a query string in its page's charset, and a path in UTF-8."""
        address, hash_sign, fragment = href.partition("#")
        path, mark, query = address.partition("?")
        if not query.isascii():
            query = quote(query, _ASCII, self._charset, "replace")
        return path + mark + query + hash_sign + fragment

    def _target(self, href: str) -> str | None:
        href = href if href.isascii() else self._with_encoded_query(href)
        if known := self._known.get(href):
            return known
        root, absolute = self.original.root, href
        if root and href.startswith("/") and not href.startswith("//"):
            absolute = root + href[1:]
        target = (urls.resolve_route if self.original.is_rendered else urls.resolve)(
            self.base, absolute
        )
        if target is None:
            if href.strip().lower().startswith(("http", "//")):
                self.document.bad_links.append(href[:LONGEST_BAD_LINK])
        elif (
            "#" not in href and not urls.depends_on_page(absolute) and len(self._known) < MOST_KNOWN
        ):
            self._known[href] = target
        return target

    def add_entries(self, entries: list[Entry], kept: list[int]) -> None:
        """Take the entries that stand in the blocks that were kept, and lead to another page."""
        places = dict(zip(kept, range(len(kept)), strict=True)) if entries else {}
        to_itself, headed = self.document.links.get(self.original.url), set()
        for block, href, name in entries:
            link = self._by_reference.get(href)
            if link and link is not to_itself and block in places and any(map(str.isalpha, name)):
                # The first heading names the page. Later ones are those of its teaser.
                if id(link) not in headed and self.document.kinds[places[block]] in HEADINGS:
                    headed.add(id(link))
                    link.entry = name
                link.entry = link.entry or name
                self.document.entries.append((places[block], name))


def entries_of(outline: Outline) -> list[Entry]:
    """A link stands for its heading if it has a word of it, or its text serves other links."""
    uses = Counter(text for _, text in {link[1:] for link in outline.links_after_heading})
    found = [entry for entry in outline.entries if uses.get(entry[2], 0) < 2]
    for at, href, text in outline.links_after_heading:
        heading, kind, _, _ = outline.blocks[at]
        word = re.search(r"\w{4,}", heading[:LONGEST_TITLE].lower())
        if kind != "1" and (uses[text] > 1 or (word and word[0] in href)):
            found.append((at, href, heading[:LONGEST_TITLE]))
    return sorted(found)
