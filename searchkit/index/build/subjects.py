"""Tells from a page's fields whether it is a product, an event or a person, and what follows."""

import re
from collections.abc import Mapping
from functools import lru_cache
from itertools import pairwise
from typing import NamedTuple

from searchkit.text import fields, measures, products

SOLD_OUT_DEMOTION = 0.45  # the share of its score that such a product loses
_OF_PRODUCTS = frozenset((fields.PRICE, fields.IN_STOCK, "sku", "brand"))
_OF_PEOPLE = frozenset((*fields.FIRST_NAMES, *fields.LAST_NAMES, "department", "position", "room"))
_OF_NO_EVENT = frozenset((*fields.FIRST_NAMES, *fields.LAST_NAMES, "position", "sku", "brand"))
_CATEGORIES = (fields.CATEGORY, "categories", "type", "product_type")
_STOCK = re.compile(r"(?:is_?)?(?:in_?stock|available)|availability|stock(?:_status)?")
_START = re.compile(r"(?:event_)?(?:starts?|begins?)(?:_?(?:date|time|at|on))?|event_date")
_END = re.compile(r"(?:event_)?ends?(?:_?(?:date|time|at|on))?")
_MAY_IMPLY = re.compile(r"[\dA-Z](?:(?<=\d)(?<![\w.]\d)|[A-Z]{3})")  # a size, or an abbreviation

Fields = Mapping[str, fields.Values]
# The words that say what it is, those that say what it serves, and others that its name implies.
Product = tuple[str, str, str]


class Roles(NamedTuple):
    """What a page's fields are for, as their names tell."""

    is_product: bool
    is_person: bool
    stock: list[str]
    times: list[str]  # of an event, its end first
    categories: list[str]


class _Category(NamedTuple):
    kinds: list[str]  # that its last level names
    broader: list[str]  # and those above
    is_of_accessories: bool = False


@lru_cache(1_024)
def roles_of(names: tuple[str, ...]) -> Roles:
    is_product = not _OF_PRODUCTS.isdisjoint(names)
    has_contacts = any(map(fields.is_contact, names))
    starts = list(filter(_START.fullmatch, names)) if _OF_NO_EVENT.isdisjoint(names) else []
    return Roles(
        is_product,
        not is_product and (has_contacts or not _OF_PEOPLE.isdisjoint(names)),
        list(filter(_STOCK.fullmatch, names)),
        [*filter(_END.fullmatch, names), *starts] if starts else [],
        [name for name in _CATEGORIES if name in names],
    )


def end_of_event(page_fields: Fields, roles: Roles) -> float | None:
    for name in roles.times:
        if times := [
            time for value in page_fields[name] if (time := fields.seconds_in(str(value)))
        ]:
            return max(times)
    return None


def is_sold_out(page_fields: Fields, roles: Roles) -> bool:
    return all(
        fields.says_sold_out(str(value)) for name in roles.stock for value in page_fields[name]
    )


def product_of(title: str, page_fields: Fields, roles: Roles, is_english: bool) -> Product:
    paths = (path for name in roles.categories for path in page_fields[name])
    categories = [_read_category(str(path)) for path in paths]
    is_accessory = any(category.is_of_accessories for category in categories)
    own, served = products.read_name(title, is_accessory) if is_english else ([], [])
    shorter, sizes = [], []
    if _MAY_IMPLY.search(title):
        shorter, sizes = products.shorter_forms(title, own), measures.words_in(title)
    kinds = own + shorter
    if categories:
        kinds += _kinds_among(categories, title, own, served)
    if len(codes := page_fields.get("sku", [])) == 1 and str(codes[0]).isalnum():
        kinds.append(str(codes[0]))
    return " ".join(kinds), " ".join(served), " ".join(shorter + sizes)


def _kinds_among(
    categories: list[_Category], title: str, own: list[str], served: list[str]
) -> list[str]:
    """A `Ladder hook` may be filed under Ladders, and a `Paint brush` somewhere below Paint."""
    is_served = set(map(products.singular_of, served))
    before = {one for one, next_one in pairwise(title.lower().split()) if [next_one] == own[:1]}
    is_modifier = is_served.union(map(products.singular_of, before))
    return [
        kind
        for category in categories
        for kinds, others in ((category.kinds, is_served), (category.broader, is_modifier))
        for kind in kinds
        if products.singular_of(kind) not in others
    ]


@lru_cache(4_096)
def _read_category(category: str) -> _Category:
    """A level such as `Cameras & Optics` holds too much to say what a thing under it is."""
    *above, last = fields.paths_to(category.lower())[-1].split(fields.LEVEL)
    broader = [kind for level in above if len(own := _kinds_in(level)) == 1 for kind in own]
    kinds = _kinds_in(last)
    if accessories := list(filter(products.is_accessory, broader + kinds)):
        is_all = not re.search("&| and ", last) or accessories == (broader + kinds)[-2:]
        return _Category(accessories, [], is_all)
    return _Category(kinds, broader)


def _kinds_in(level: str) -> list[str]:
    names = (name.split() for name in re.split("&|,|/| and ", level))
    places = (
        (words, products.place_of_kind(words, products.end_of_name(words))) for words in names
    )
    return [words[at] for words, at in places if at >= 0]
