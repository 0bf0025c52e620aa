"""Takes a page's translations from `hreflang` links, in its head, its headers or a sitemap."""

import re
from collections.abc import Iterable
from itertools import islice

from searchkit import urls
from searchkit.text.languages import tag_of

MOST_ALTERNATES = 200


def alternates_in(base: str, links: Iterable[tuple[str, str]]) -> dict[str, str]:
    """Take each link's `hreflang` and target, and return the addresses by their tags."""
    found = {}
    for written, target in islice(links, MOST_ALTERNATES):
        tag = tag_of(written)
        if re.fullmatch(r"[a-z0-9-]{2,20}", tag) and (address := urls.resolve(base, target)):
            found[tag] = address
    return found
