"""Collects what a page says about itself in meta tags, link tags and structured data.

Headers and sitemaps give directives, readers and translations in the same forms.
"""

import json
import re
from collections.abc import Iterable, Iterator, Mapping
from itertools import islice
from typing import Any, NamedTuple
from unicodedata import normalize

from searchkit import urls
from searchkit.extract.dates import parse_date
from searchkit.extract.document import LONGEST_DESCRIPTION, Document, one_line
from searchkit.text.languages import language_code, tag_of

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
_PUBLISHING = frozenset(_DATE_NAMES[_DATE_NAMES.index("article:published_time") :]) - {
    "ld:datepublished"  # which a site's plain pages have too
}
_ARTICLE = re.compile(r"(?!tech)\w*article|\w*(?:blog|media)posting|report")
_REFRESH = re.compile(r"""\s*(\d{1,9})[\d.]*\s*[;,\s]\s*(?:url\s*=\s*)?["']?([^"']+)""", re.I)
_DIRECTIVES_WITH_VALUES = ("max-", "unavailable_after")

Json = dict[str, Any]
# These describe the site, or what surrounds the page's subject.
_SURROUNDINGS = frozenset(
    "website organization person breadcrumblist itemlist imageobject sitenavigationelement comment "
    "review".split()
)
# A business has hundreds of types, such as Dentist, but always says where or how it is reached.
_OF_A_BUSINESS = {"address", "telephone", "openingHours", "openingHoursSpecification", "priceRange"}
_BUSINESSES = ("business", "store", "shop", "organization", "corporation", "restaurant")
_OPENING = re.compile(r"(?:\s|\ufeff|//|/\*|\*/|<!--|-->|<!\[CDATA\[|><!--|>)*")
_DECODER = json.JSONDecoder(strict=False)  # it ends with the value, whatever follows

MOST_ALTERNATES = 200


class Microdata(NamedTuple):
    kind: str
    properties: Json
    has_headline: bool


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
        for key in filter(attributes.__contains__, ("name", "property", "itemprop", "http-equiv")):
            name = attributes[key].strip().lower()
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
        for name in names:
            if name in self.values and (text := one_line(self.values[name])):
                return text[:LONGEST_DESCRIPTION]
        return ""

    def refresh_target(self) -> str | None:
        refresh = _REFRESH.match(self.values.get("refresh", ""))
        return refresh[2] if refresh and int(refresh[1]) <= LONGEST_REFRESH else None

    def _take_structured_data(self, addresses: set[str], headline: str) -> None:
        found = _objects_in(self.scripts)
        self.nodes = {str(value["@id"]): value for value in found if "@id" in value}
        self.objects = _own_objects(found, addresses, headline)
        for item in self.objects:
            for key in ("dateModified", "datePublished", "description"):
                value = item.get(key)
                value = value.get("@value") if isinstance(value, dict) else value
                if isinstance(value, str):
                    self.values.setdefault("ld:" + key.lower(), value)

    def published(self, stated: int | None) -> int | None:
        """Return the date of an article. `stated` is the page's own date, of its last change.

        Any page may say when it was changed. Only one that says when it was published is dated.
        """
        for item in self.objects:
            if any(map(_ARTICLE.fullmatch, _types(item))):
                return parse_date(self.values.get("ld:datepublished")) or stated
        names = [name for name in _DATE_NAMES if name in self.values]
        return stated if not names or not _PUBLISHING.isdisjoint(names) else None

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


def alternates_in(base: str, links: Iterable[tuple[str, str]]) -> dict[str, str]:
    """Take each link's `hreflang` and target, and return the addresses by their tags."""
    found = {}
    for written, target in islice(links, MOST_ALTERNATES):
        tag = tag_of(written)
        if re.fullmatch(r"[a-z0-9-]{2,20}", tag) and (address := urls.resolve(base, target)):
            found[tag] = address
    return found


def own_microdata(items: list[Microdata]) -> list[Json]:
    """Of several, as in a list or beside related products, the one with the headline counts."""
    surrounding = ("page", "bar", "header", "footer", "blog")
    of_page = [
        item
        for item in items
        if item.kind not in _SURROUNDINGS and not item.kind.endswith(surrounding)
        if item.has_headline or not _is_business({"@type": item.kind} | item.properties)
    ]
    return [item.properties for item in of_page if len(of_page) == 1 or item.has_headline][:1]


def _objects_in(scripts: list[str]) -> list[Json]:
    found: list[Json] = []
    for script in scripts:
        try:
            found += _top_objects(_DECODER.raw_decode(_OPENING.sub("", script, count=1))[0])
        except (ValueError, RecursionError):
            continue
    return found


def _own_objects(found: list[Json], addresses: set[str], headline: str) -> list[Json]:
    """Return the page's subject first, and then the page. `addresses` are the page's own."""
    found = [
        item
        for item in found
        if not _types(item) & _SURROUNDINGS
        if not _is_business(item) or _is_subject(item, addresses, headline)
    ]
    variants = [item for item in found if item.keys() & {"isVariantOf", "inProductGroupWithID"}]
    for group in (item for item in found if "productgroup" in _types(item)):
        group.setdefault("hasVariant", variants)
    subjects = [item for item in found if not any(name.endswith("page") for name in _types(item))]
    pages = [item for item in found if item not in subjects[:50]]
    # A lone subject is the page's even if it gives another host's name, as on a staging site.
    if len(subjects) > 1:
        here = [subject for subject in subjects if _address(subject, addresses) in addresses]
        subjects = here or [subject for subject in subjects if _address(subject, addresses) is None]
    return subjects + pages


def _is_business(item: Json) -> bool:
    is_named_so = any(name.endswith(_BUSINESSES) for name in _types(item) - {"workshop"})
    return is_named_so or (bool(_OF_A_BUSINESS & item.keys()) and "offers" not in item)


def _is_subject(business: Json, addresses: set[str], headline: str) -> bool:
    """Every page of a site may describe its owner. A directory's page describes another."""
    is_here = business.get("url") and _address(business, addresses) in addresses
    return bool(is_here) or business.get("name") == headline


def _top_objects(parsed: object) -> Iterator[Json]:
    for item in parsed if isinstance(parsed, list) else [parsed]:
        if isinstance(item, dict):
            yield item
            yield from _top_objects(item.get("@graph"))
            if isinstance(item.get("mainEntity"), dict):
                yield item["mainEntity"]


def _types(found: Json) -> set[str]:
    given = found.get("@type", "webpage")
    names = given if isinstance(given, list) else [given]
    return {str(name).rpartition("/")[2].lower() for name in names}


def _address(found: Json, addresses: set[str]) -> str | None:
    given = found.get("url") or found.get("mainEntityOfPage") or found.get("@id")
    given = given.get("@id") if isinstance(given, dict) else given
    return urls.resolve(min(addresses), given) if isinstance(given, str) else None
