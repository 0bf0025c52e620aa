"""Finds a page's fields in its JSON-LD, microdata and meta tags, and by the operator's rules."""

import re
from collections.abc import Iterable, Iterator, Sequence
from html import unescape
from itertools import islice
from typing import Any

from searchkit import urls
from searchkit.extract.document import Document, FieldRule, set_field, set_prices
from searchkit.extract.html.metadata import Json, Metadata, own_microdata
from searchkit.extract.html.notes import stated_value
from searchkit.extract.html.pagefind import seen_text
from searchkit.extract.html.parsing import selected
from searchkit.text.fields import CURRENCY, IMAGE, IN_STOCK, PRICE, number_in, says_sold_out

OWN = "searchkit:"
MOST_KEYWORDS = 10  # more are no tags, but bait for search engines
MOST_OFFERS, DEEPEST_OFFER = 30, 4
# The types of a price, or of a part of one, that is not what the thing itself is sold for.
_NOT_ASKED = re.compile(
    "List(?!Item)|Strikethrough|MSRP|SRP|Invoice|Advertised|Charge|Fee|Installment|Downpayment",
    re.I,
)
_TYPES = ("@type", "priceType", "priceComponentType")
_DELIVERY = re.compile(r"(?:shipping|delivery|postage|versand)\w*(?: (?:cost|fee|charge)s?)?", re.I)
_UNITS = ("unitCode", "unitText")
_PIECES = ("1", "1.0", "c62", "h87", "ea", "each", "piece", "item")  # with UN/CEFACT's codes
_AVAILABILITY = [f"{way}offers.availability" for way in ("", "offers.", "hasVariant.")]
# By field: its paths in schema.org's terms, and its meta tags.
_SOURCES = {
    "author": ("author creator", "author article:author dc.creator citation_author"),
    "tag": ("keywords", "article:tag book:tag video:tag"),
    "category": ("category articleSection", "article:section product:category category"),
    "brand": ("brand manufacturer", "product:brand og:brand brand"),
    "sku": ("sku offers.sku hasVariant.sku", "product:retailer_item_id product:sku sku"),
    "starts": ("startDate", "event:start_time"),
    "ends": ("endDate", "event:end_time"),
    IMAGE: ("image thumbnailUrl", "og:image og:image:url twitter:image"),
}


def add_fields(
    document: Document,
    metadata: Metadata,
    root: Any,
    base: str,
    rules: Sequence[FieldRule],
    marked: dict[str, list[str]],
    defaults: dict[str, list[str]],
) -> None:
    page = _Page(metadata, root)

    def give(name: str, texts: Iterable[str], is_number: bool = False) -> bool:
        if name == IMAGE:
            texts = (urls.resolve(base, text) or "" for text in texts if text.strip())
        return set_field(document, name, texts, is_number)

    for rule in rules:
        if rule.name not in document.fields and rule.source not in ("url", "is"):
            give(rule.name, page.by_rule(rule), rule.is_number)
    for name, values in metadata.lists.items():
        if name.startswith(OWN) and name.removeprefix(OWN) not in document.fields:
            give(name.removeprefix(OWN), values)
    for name, values in marked.items():
        if name not in document.fields:
            give(name, values)
    for name in _SOURCES.keys() - document.fields.keys():
        for values in page.built_in(name):
            if give(name, values):
                break
    if PRICE not in document.fields:
        for offers in page.offers():
            if set_prices(document, offers):
                break
    if IN_STOCK not in document.fields and (stock := page.availability()):
        give(IN_STOCK, [str(not all(map(says_sold_out, stock))).lower()])
    for name, values in defaults.items():
        if name not in document.fields:
            give(name, values)
    if PRICE in document.fields and CURRENCY not in document.fields:
        stated = (currency for offers in page.offers() for _, currency in offers)
        give(CURRENCY, [next(filter(None, stated), "").upper()])
    document.fields = dict(sorted(document.fields.items()))


class _Page:
    def __init__(self, metadata: Metadata, root: Any) -> None:
        self.metadata = metadata
        self.root = root
        self._objects = metadata.objects + own_microdata(metadata.microdata)

    def built_in(self, name: str) -> Iterator[list[str]]:
        """Yield the values that each source gives, the most telling first."""
        paths, tags = _SOURCES[name]
        for item in self._objects:
            for path in paths.split():
                found = self._at(item, path.split("."), name == IMAGE)
                yield _split(found) if name == "tag" else found
        for tag in filter(self.metadata.lists.__contains__, tags.split()):
            found = self.metadata.lists[tag]
            yield [value for value in found if name == IMAGE or "://" not in value]
        keywords = self.metadata.lists.get("keywords", []) if name == "tag" else []
        if len(keywords) == 1 and 1 < len(_split(keywords)) <= MOST_KEYWORDS:
            yield _split(keywords)

    def availability(self) -> list[str]:
        """Return that of each offer, such as `https://schema.org/InStock`."""
        paths = [path.split(".") for path in _AVAILABILITY]
        found = [v for item in self._objects for path in paths for v in self._at(item, path, True)]
        tags = ("product:availability", "og:availability")
        return found or [value for tag in tags for value in self.metadata.lists.get(tag, ())]

    def offers(self) -> Iterator[list[tuple[str, str]]]:
        """Yield the prices that each source gives, each with its currency."""
        for item in self._objects:
            yield list(islice(self._offers_in(item, "", DEEPEST_OFFER), MOST_OFFERS))
        for prefix in ("product:sale_price:", "product:price:", "og:price:"):
            if prices := self.metadata.lists.get(prefix + "amount"):
                currency = self.metadata.first(prefix + "currency", "product:price:currency")
                yield [(price, currency) for price in prices]
        if prices := self.metadata.lists.get(PRICE):
            currency = self.metadata.first("currency", "pricecurrency")
            yield [(price, currency) for price in prices]

    def _offers_in(self, node: object, currency: str, depth: int) -> Iterator[tuple[str, str]]:
        listed = node[:MOST_OFFERS] if isinstance(node, list) else [node]
        items = [
            self.metadata.nodes.get(str(item.get("@id")), {}) | item
            for item in listed
            if isinstance(item, dict) and depth
        ]
        asked = [item for item in items if depth == DEEPEST_OFFER or self._is_asked(item)]
        # A rent or a price by the kilo counts only where the thing has no other.
        for item in [item for item in asked if not self._measure(item)] or asked:
            stated = next(iter(self._at(item, ["priceCurrency"], False)), currency)
            prices = self._at(item, ["price"], False) or self._at(item, ["lowPrice"], False)
            inner = (
                offer
                for name in ("offers", "priceSpecification", "hasVariant")
                for offer in self._offers_in(item.get(name), stated, depth - 1)
            )
            if prices and not stated:
                stated = next(inner, ("", ""))[1]
            yield from [(price, stated) for price in prices] or inner

    def _is_asked(self, price: Json) -> bool:
        """Return False for a list price, a delivery charge, a price per 100 g and the like."""
        types = " ".join(str(price.get(key, "")) for key in _TYPES)
        is_delivery = _DELIVERY.fullmatch("".join(self._at(price, ["name"], False)))
        is_special = "validForMemberTier" in price or "appliesToDeliveryMethod" in price
        is_for_comparing = number_in(self._measure(price)) == 100
        return not (_NOT_ASKED.search(types) or is_delivery or is_special or is_for_comparing)

    def _measure(self, price: Json) -> str:
        """Return the quantity that a price is for, such as `100 GRM`, unless that is one piece.

        With a `valueReference`, the quantity is the package's, and this is its price.
        """
        if self._at(price, ["referenceQuantity", "valueReference"], False):
            return ""
        paths = [["referenceQuantity", key] for key in _UNITS] + [[key] for key in _UNITS]
        parts = (
            part
            for path in (["referenceQuantity"], *paths)
            for part in self._at(price, path, False)
        )
        return " ".join(part for part in parts if part.lower() not in _PIECES)

    def by_rule(self, rule: FieldRule) -> list[str]:
        if rule.source == "meta":
            return self.metadata.lists.get(rule.argument.lower(), [])
        if rule.source == "jsonld":
            steps = rule.argument.split(".")
            return [
                inner
                for item in self._objects
                for inner in self._at(item, steps, rule.name == IMAGE)
            ]
        return [
            stated_value(match.tag, match.attrib, rule.name == IMAGE) or seen_text(match)
            for match in selected(self.root, rule.argument)[:100]
        ]

    def _at(self, node: object, steps: list[str], is_address: bool) -> list[str]:
        if isinstance(node, list):
            flat = (item for item in node[:100] if not isinstance(item, list))
            return [text for item in flat for text in self._at(item, steps, is_address)]
        if isinstance(node, dict):
            node = self.metadata.nodes.get(str(node.get("@id")), {}) | node
            if steps:
                return self._at(node.get(steps[0]), steps[1:], is_address)
            keys = ("url", "contentUrl") if is_address else ("name", "@value", "value")
            node = next(filter(None, map(node.get, keys)), None)
        if steps or isinstance(node, bool) or not isinstance(node, str | int | float):
            return []
        if is_address:
            return [str(node)]
        return [] if "://" in str(node) else [unescape(str(node))]


def _split(texts: list[str]) -> list[str]:
    return [part for text in texts for part in text.split(",")]
