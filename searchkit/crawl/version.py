"""Defines one version of a page, as extraction makes it and crawl.db stores it."""

from dataclasses import dataclass, field

# In the place of a link's menu text, this marks an entry of a sitemap index.
NESTED_SITEMAP = "\tsitemap"
FEED_ENTRY = "\tentry"
# In the place of an entry's name, this marks a link on a page that pages.cnf calls a listing.
ANY_NAME = "\tlisted"


# All the links from one version to one address: see core/links.pyi. Pages have so many that these
# are plain tuples.
StoredLink = tuple[str, bool, str, str, str, int | None, str, bool]


def bare_link(
    target: str, menu_text: str = "", listed_date: int | None = None, alternates: str = ""
) -> StoredLink:
    return target, True, "", menu_text, "", listed_date, alternates, False


@dataclass
class Version:
    """What one fetch of a page contained: its text, links and original bytes."""

    reader: int  # changes whenever the same bytes would be read differently
    digest: str  # of the bytes, and of the headers that change how they are read
    type: str
    size: int
    fingerprint: str = ""  # of the title and the main text
    shape: str = ""  # of the set of words, without numbers
    gist: bytes | None = None  # see `traps.gist_of`
    sketch: bytes | None = None  # see extract/sketches.py
    length: int = 0
    title: str = ""
    headline: str = ""
    language: str = ""
    modified: int | None = None
    unfit: str = ""  # why it cannot be indexed, if so: a key of `reasons.REASONS`
    textless: str = ""  # why it has no words beyond its title, if so: another such key
    readers: str = ""  # those that the page names itself, as JSON
    is_shell: bool = False
    is_rendered: bool = False
    ignores_robots: bool = False
    canonical: str | None = None
    ids: str | None = None  # a line each; None where a link's #fragment cannot be checked
    document: bytes | None = None  # packed
    original: bytes | None = None  # packed
    headers: str | None = None  # the rest of the `Original`, as JSON
    links: list[StoredLink] = field(default_factory=list)
