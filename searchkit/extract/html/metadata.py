"""Collects what a page says about itself in meta tags, link tags and structured data."""

import re
from collections.abc import Mapping
from unicodedata import normalize

from searchkit.extract.dates import parse_date
from searchkit.extract.document import LONGEST_DESCRIPTION, Document, one_line
from searchkit.extract.html.structured import Json, Microdata, objects_in, own_objects
from searchkit.text.languages import language_code

PRODUCT_TOKEN = "searchkit"
READERS = "searchkit:readers"
# In seconds. A page that waits longer to refresh is meant to be read, and is no redirect.
LONGEST_REFRESH = 10

# The date of the last change comes before the date of publication.
_DATE_NAMES = (
    "article:modified_time",
    "og:updated_time",
    "ld:datemodified",
    "datemodified",
    "dcterms.modified",
    "dc.date.modified",
    "last-modified",
    "revised",
    "article:published_time",
    "ld:datepublished",
    "datepublished",
    "dcterms.date",
    "dcterms.issued",
    "dcterms.created",
    "dc.date",
    "date",
)
_REFRESH = re.compile(r"""\s*(\d{1,9})[\d.]*\s*[;,\s]\s*(?:url\s*=\s*)?["']?([^"']+)""", re.I)
_DIRECTIVES_WITH_VALUES = ("max-", "unavailable_after")


class Metadata:
    def __init__(self) -> None:
        self.values: dict[str, str] = {}
        self.lists: dict[str, list[str]] = {}  # all values of each meta tag, microdata apart
        self.objects: list[Json] = []  # the page's own, in JSON-LD
        self.nodes: dict[str, Json] = {}  # all that have an id
        self.microdata: list[Microdata] = []
        self.robots: list[str] = []
        self.scripts: list[str] = []  # of JSON-LD
        self.readers: dict[str, list[str]] = {}

    def add_meta(self, attributes: Mapping[str, str]) -> None:
        content = attributes.get("content") or attributes.get("datetime") or ""
        for key in ("name", "property", "itemprop", "http-equiv"):
            name = attributes.get(key, "").strip().lower()
            if name in ("robots", PRODUCT_TOKEN):
                self.robots += robots_directives(content)
            elif name == READERS and content.strip():
                # A later one may be a visitor's.
                self.readers.setdefault("meta", readers_in(content))
            elif name and content:
                self.values.setdefault(name, content)
                if key != "itemprop":
                    self.lists.setdefault(name, []).append(content)

    def first(self, *names: str) -> str:
        """Return the first of the named values that is not blank."""
        texts = (one_line(self.values.get(name, "")) for name in names)
        return next(filter(None, texts), "")[:LONGEST_DESCRIPTION]

    def refresh_target(self) -> str | None:
        refresh = _REFRESH.match(self.values.get("refresh", ""))
        return refresh[2] if refresh and int(refresh[1]) <= LONGEST_REFRESH else None

    def _take_structured_data(self, addresses: set[str], headline: str) -> None:
        found = objects_in(self.scripts)
        self.nodes = {str(value["@id"]): value for value in found if "@id" in value}
        self.objects = own_objects(found, addresses, headline)
        for item in self.objects:
            for key in ("dateModified", "datePublished", "description"):
                value = item.get(key)
                value = value.get("@value") if isinstance(value, dict) else value
                if isinstance(value, str):
                    self.values.setdefault("ld:" + key.lower(), value)

    def fill(self, document: Document, url: str) -> None:
        self._take_structured_data({url, document.canonical or url}, document.headline())
        document.description = self.first(
            "description", "og:description", "dc.description", "ld:description"
        )
        document.keywords = self.first("keywords", "dc.subject")
        document.language = language_code(
            self.first("lang", "content-language", "dc.language", "og:locale")
        )
        dates = (parse_date(self.values[name]) for name in _DATE_NAMES if name in self.values)
        document.modified = next((date for date in dates if date is not None), None)
        document.robots, document.readers = self.robots, self.readers


def readers_in(text: str) -> list[str]:
    """Return the names in a list. One with a space is written in quotes."""
    names = re.findall(r'(@?)"([^"]*)"|([^\s,]+)', normalize("NFC", text))
    # A list that names nobody must not pass for no list.
    return sorted(set(map("".join, names)) - {""}) or ([","] if text.strip() else [])


def robots_directives(text: str) -> list[str]:
    """Return the directives of a robots meta tag or X-Robots-Tag header that apply to us."""
    found: list[str] = []
    for_us = True
    for directive in text.lower().split(","):
        agent, colon, rest = directive.strip().partition(":")
        if colon and agent.startswith(_DIRECTIVES_WITH_VALUES):
            continue
        if colon and " " not in agent:
            for_us, directive = agent in (PRODUCT_TOKEN, "*"), rest
        for word in directive.replace(";", " ").split() if for_us else ():
            found += ["noindex", "nofollow"] if word == "none" else [word]
    return found
