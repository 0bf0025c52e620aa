"""Finds a page's fields in its JSON-LD, microdata and meta tags, and by the operator's rules."""

from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from html import unescape
from typing import Any

from lxml import etree

from searchkit import urls
from searchkit.extract.document import Document
from searchkit.extract.fields import FieldRule, set_field
from searchkit.extract.html.metadata import Metadata
from searchkit.extract.html.structured import SURROUNDINGS, Json
from searchkit.text.fields import IMAGE

OWN = "searchkit:"
MOST_KEYWORDS = 10  # more are no tags, but bait for search engines
# By field: its paths in schema.org's terms, and its meta tags.
_SOURCES = {
    "author": ("author creator", "author article:author dc.creator citation_author"),
    "tag": ("keywords", "article:tag book:tag video:tag"),
    "category": ("category articleSection", "article:section product:category category"),
    "brand": ("brand manufacturer", "product:brand og:brand brand"),
    "sku": ("sku offers.sku hasVariant.sku", "product:retailer_item_id product:sku sku"),
    "price": (
        "offers.price offers.lowPrice offers.priceSpecification.price offers.offers.price "
        "hasVariant.offers.price price",
        "product:price:amount og:price:amount price",
    ),
    IMAGE: ("image thumbnailUrl", "og:image og:image:url twitter:image"),
}
_ADDRESSES = {"img": "src", "link": "href", "source": "src"}


def add_fields(
    document: Document, metadata: Metadata, text: str, base: str, rules: Sequence[FieldRule]
) -> None:
    page = _Page(metadata, text)

    def give(name: str, texts: Iterable[str], is_number: bool = False) -> bool:
        if name == IMAGE:
            texts = (urls.resolve(base, each) or "" for each in texts if each.strip())
        return set_field(document, name, texts, is_number)

    for rule in rules:
        if rule.name not in document.fields and rule.source != "url":
            give(rule.name, page.by_rule(rule), rule.is_number)
    for name, values in metadata.lists.items():
        if name.startswith(OWN) and name.removeprefix(OWN) not in document.fields:
            give(name.removeprefix(OWN), values)
    for name in _SOURCES.keys() - document.fields.keys():
        any(give(name, each) for each in page.built_in(name))
    document.fields = dict(sorted(document.fields.items()))


class _Page:
    def __init__(self, metadata: Metadata, text: str) -> None:
        self.metadata = metadata
        self.text = text

    @cached_property
    def _root(self) -> Any:
        parser = etree.HTMLParser(encoding="utf-8", huge_tree=True)
        root = etree.fromstring(self.text.encode(errors="replace") or b" ", parser)
        return etree.Element("html") if root is None else root

    @cached_property
    def _objects(self) -> list[Json]:
        if "itemprop" not in self.text:
            return self.metadata.objects
        scopes = self._root.xpath("//*[@itemscope][not(@itemprop) or @itemprop='mainEntity']")
        kinds = [(each.get("itemtype", "").rpartition("/")[2].lower(), each) for each in scopes]
        own = [
            each
            for kind, each in kinds
            if kind not in SURROUNDINGS
            and not kind.endswith(("page", "bar", "header", "footer", "blog"))
        ]
        # Of several, as in a list or beside related products, the one with the headline counts.
        own = own if len(own) == 1 else [each for each in own if each.find(".//h1") is not None]
        return [*self.metadata.objects, *map(_item, own[-1:])]

    def built_in(self, name: str) -> Iterator[list[str]]:
        """Yield the values that each source gives, the most telling first."""
        paths, tags = _SOURCES[name]
        for own in self._objects:
            for path in paths.split():
                found = self._at(own, path.split("."), name == IMAGE)
                yield _split(found) if name == "tag" else found
        for tag in filter(self.metadata.lists.__contains__, tags.split()):
            found = self.metadata.lists[tag]
            yield [each for each in found if name == IMAGE or "://" not in each]
        keywords = self.metadata.lists.get("keywords", []) if name == "tag" else []
        if len(keywords) == 1 and 1 < len(_split(keywords)) <= MOST_KEYWORDS:
            yield _split(keywords)

    def by_rule(self, rule: FieldRule) -> list[str]:
        if rule.source == "meta":
            return self.metadata.lists.get(rule.argument.lower(), [])
        if rule.source == "jsonld":
            steps = rule.argument.split(".")
            return [
                each for own in self._objects for each in self._at(own, steps, rule.name == IMAGE)
            ]
        from lxml.cssselect import CSSSelector

        selected: Any = CSSSelector(rule.argument, translator="html")(self._root)
        return list(map(_value, selected[:100]))

    def _at(self, node: object, steps: list[str], is_address: bool) -> list[str]:
        if isinstance(node, list):
            flat = (each for each in node[:100] if not isinstance(each, list))
            return [text for each in flat for text in self._at(each, steps, is_address)]
        if isinstance(node, dict):
            node = self.metadata.nodes.get(str(node.get("@id")), {}) | node
            if steps:
                return self._at(node.get(steps[0]), steps[1:], is_address)
            keys = ("url", "contentUrl") if is_address else ("name", "@value", "value")
            node = next(filter(None, map(node.get, keys)), None)
        if steps or isinstance(node, bool) or not isinstance(node, str | int | float):
            return []
        return [str(node)] if is_address else [unescape(str(node))] * ("://" not in str(node))


def _split(texts: list[str]) -> list[str]:
    return [each for text in texts for each in text.split(",")]


def _value(element: Any) -> str:
    named = element.get(_ADDRESSES.get(element.tag, "content")) or element.get("datetime")
    return str(named or "".join(element.itertext()))


def _item(scope: Any, depth: int = 0) -> Json:
    """Return an item of microdata as JSON-LD would give it."""
    item: Json = {}
    waiting = list(scope)[::-1]
    while waiting:
        element = waiting.pop()
        if not isinstance(element.tag, str):
            continue
        is_item = "itemscope" in element.attrib
        for name in element.get("itemprop", "").split()[:3] if depth < 3 else ():
            item.setdefault(name, []).append(
                _item(element, depth + 1) if is_item else _value(element)
            )
        waiting += [] if is_item else list(element)[::-1]
    # JSON-LD has one name and one address.
    return item | {key: item[key][0] for key in ("name", "url", "contentUrl") if key in item}
