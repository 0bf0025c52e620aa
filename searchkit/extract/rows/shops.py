"""Knows the exports of Shopify, WooCommerce and Google Merchant, and what their shops show.

Columns are named here as `cells.words_of` gives them.
"""

import re
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from datetime import date

from searchkit.extract.rows.cells import Cells, as_text, words_of

_VISIBLE = re.compile(r"attribute_\d+_visible")


def _hidden_by_woocommerce(cells: Cells) -> Iterator[str]:
    """An attribute may be marked as not shown, and a sale may be planned or over."""
    for key in cells:
        if _VISIBLE.fullmatch(key) and as_text(cells[key][0]) == "0":
            yield from (key.removesuffix("visible") + end for end in ("name", "value(s)"))
    today = date.today().isoformat()
    starts, ends = (
        as_text(cells.get(f"date_sale_price_{which}", [today])[0])[:10]
        for which in ("starts", "ends")
    )
    if not starts <= today <= ends:
        yield "sale_price"


@dataclass(frozen=True)
class Shop:
    name: str
    known_by: tuple[str, ...]  # patterns, of which each must fit some column
    shown: str  # a pattern for the columns that customers see
    # By key: the values with which a product is for sale. An empty cell says nothing.
    public: Mapping[str, tuple[str, ...]] = field(default_factory=dict)
    # A variant's row names its product's row in `parent`, by one of the `identities`.
    parent: str = ""
    identities: Mapping[str, str] = field(default_factory=dict)  # keys, each with its prefix
    hidden_keys: Callable[[Cells], Iterable[str]] = lambda _: ()  # of cells that it does not show

    def shows(self, name: str) -> bool:
        return bool(re.fullmatch(self.shown, words_of(name)))


def _shopify(handle: str) -> Shop:
    return Shop(
        "Shopify",
        (words_of(handle), "title", "vendor|option 1 name", "(?:variant )?(?:price|sku)"),
        r"(?:url )?handle|title|body html|description|vendor|product category|(?:product )?type"
        r"|tags|option \d (?:name|value)|(?:variant )?(?:sku|price|compare at price|barcode)"
        r"|image src|product image url|image alt text|variant image(?: url)?"
        r"|seo (?:title|description)",
        {"status": ("active",), "published_on_online_store": ("true",)},
        parent=handle,
        identities={handle: ""},
    )


SHOPS = (
    _shopify("handle"),
    _shopify("url_handle"),
    Shop(
        "WooCommerce",
        ("name", "visibility in catalog|is featured|backorders allowed|sold individually"),
        r"id|sku|gtin upc ean or isbn|name|(?:short )?description|in stock|(?:sale|regular) price"
        r"|(?:weight|length|width|height)(?: \w+)?|categories|tags|brands|images"
        r"|attribute \d+ (?:name|value s)",
        {"published": ("1", "true"), "visibility_in_catalog": ("visible", "search")},
        parent="parent",
        identities={"sku": "", "id": "id:"},
        hidden_keys=_hidden_by_woocommerce,
    ),
    Shop(
        "Google Merchant",
        ("id", "title", "link", "image link", "availability"),
        r"id|title|description|link|(?:additional )?image link|availability(?: date)?"
        r"|(?:sale )?price|brand|gtin|mpn|condition|product (?:type|detail|highlight)"
        r"|google product category|color|size(?: type| system)?|gender|age group|material|pattern"
        r"|item group id|product (?:length|width|height|weight)|energy efficiency class",
    ),
)


def shop_of(names: Iterable[str]) -> Shop | None:
    words = list(map(words_of, names))
    fitting = (
        shop
        for shop in SHOPS
        if all(any(re.fullmatch(mark, name) for name in words) for mark in shop.known_by)
    )
    return next(fitting, None)
