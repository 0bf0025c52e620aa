"""Reads JSON-LD, and picks the objects that describe the page itself."""

import json
import re
from collections.abc import Iterator
from typing import Any, NamedTuple

from searchkit import urls

Json = dict[str, Any]
# These describe the site, or what surrounds the page's subject.
SURROUNDINGS = frozenset(
    "website organization person breadcrumblist itemlist imageobject sitenavigationelement comment "
    "review".split()
)
# A business has hundreds of types, such as Dentist, but always says where or how it is reached.
_OF_A_BUSINESS = {"address", "telephone", "openingHours", "openingHoursSpecification", "priceRange"}
_BUSINESSES = ("business", "store", "shop", "organization", "corporation", "restaurant")
_OPENING = re.compile(r"(?:\s|\ufeff|//|/\*|\*/|<!--|-->|<!\[CDATA\[|><!--|>)*")
_DECODER = json.JSONDecoder(strict=False)  # it ends with the value, whatever follows


class Microdata(NamedTuple):
    kind: str
    properties: Json
    has_headline: bool


def own_microdata(items: list[Microdata]) -> list[Json]:
    """Of several, as in a list or beside related products, the one with the headline counts."""
    surrounding = ("page", "bar", "header", "footer", "blog")
    of_page = [
        item
        for item in items
        if item.kind not in SURROUNDINGS and not item.kind.endswith(surrounding)
        if item.has_headline or not _is_business({"@type": item.kind} | item.properties)
    ]
    return [item.properties for item in of_page if len(of_page) == 1 or item.has_headline][:1]


def objects_in(scripts: list[str]) -> list[Json]:
    found: list[Json] = []
    for script in scripts:
        try:
            found += _top_objects(_DECODER.raw_decode(_OPENING.sub("", script, count=1))[0])
        except (ValueError, RecursionError):
            continue
    return found


def own_objects(found: list[Json], addresses: set[str], headline: str) -> list[Json]:
    """Return the page's subject first, and then the page. `addresses` are the page's own."""
    found = [
        item
        for item in found
        if not _types(item) & SURROUNDINGS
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
