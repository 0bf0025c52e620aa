"""Knows the exports of Shopify, WooCommerce and Google Merchant, each by one table of columns.

Columns are named here as `cells.words_of` gives them, and cells go by `cells.key_of`.
"""

import re
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from datetime import date

from searchkit.extract.rows.cells import Cells, Value, as_text, words_of
from searchkit.text import fields

# What a column may become, beside a field of a given name or a `title`, a `text` or an `image`:
INPUT = "<input>"  # other columns are worked out from it
OWN_NAME = "<own>"  # a field of its own name, and of its values' type
_OPTION = "Option: "  # and then the name of one, such as Size
STOCK = "Can be ordered"
# Only the metafields of Shopify's own taxonomy are sure to be for customers.
_SHOPIFY_ATTRIBUTE = re.compile(r"(.+)_\(product_metafields_shopify_")
_SHORTCODE = re.compile(r"\[(?:/[a-z][\w-]*|[a-z]+_\w+|[a-z][\w-]* [^][]*=[^][]*)\]")  # WordPress's
_OFF = ("0", "0.0", "false")
_NO_OPTIONS = (fields.IMAGE, fields.PRICE, fields.CURRENCY, fields.IN_STOCK, fields.SOURCE)

Added = dict[str, list[Value]]  # cells by their columns' names. An empty one takes a cell away


@dataclass(frozen=True)
class Shop:
    name: str
    known_by: tuple[str, ...]  # patterns, of which each must fit some column
    columns: Mapping[str, str]  # by a pattern for those that customers see, what they become
    # It takes a row and its product's first row.
    work_out: Callable[[Cells, Cells], Added]
    # The keys that name a row's product. The first that has a value counts.
    product: tuple[str, ...]
    path: str = ""  # of a product's page, as an example for --url
    # By key: the values with which a product is for sale. An empty cell says nothing.
    public: Mapping[str, tuple[str, ...]] = field(default_factory=dict)

    def target_of(self, name: str) -> str:
        """Return what a column becomes; nothing if the shop does not show it."""
        if name.startswith(_OPTION):
            option = fields.name_for(name.removeprefix(_OPTION))
            is_free = fields.is_name(option) and option not in _NO_OPTIONS
            return option if is_free else fields.name_for(name)
        words = words_of(name)
        return next((to for names, to in self.columns.items() if re.fullmatch(names, words)), "")


def text_in(cells: Cells, *keys: str) -> str:
    """Return the first value of the first of these columns that has one."""
    return next((as_text(cells[key][0]) for key in keys if cells.get(key)), "")


def _stock(can_be_ordered: bool) -> Added:
    return {STOCK: [str(can_be_ordered).lower()]}


def _is_today_within(first: str, last: str) -> bool:
    today = date.today().isoformat()
    return (first[:10] or today) <= today <= (last[:10] or today)


def _of_shopify(row: Cells, first: Cells) -> Added:
    """Only a product's first row names its options. A later row may hold just a picture."""
    added: Added = {"Handle": row["url_handle"]} if "url_handle" in row else {}  # its older name
    for number in "123":
        name = text_in(first, f"option{number}_name")
        value = text_in(row, f"option{number}_value")
        if name == "Title":  # which stands where the shop has named no option
            is_only = value.startswith("Default") or value == text_in(first, "title")
            name = "" if is_only else "Variant"
        if name and value:
            added[_OPTION + name] = [value]
    for key in row:
        if attribute := _SHOPIFY_ATTRIBUTE.match(key):
            values = text_in(row, key).split(";")
            added.setdefault(_OPTION + attribute[1], []).extend(map(str.strip, values))
    if not text_in(row, "variant_price", "price", "option1_value"):
        return added
    is_counted = text_in(row, "variant_inventory_tracker", "inventory_tracker")
    policy = text_in(row, "variant_inventory_policy", "continue_selling_when_out_of_stock")
    count = fields.plain_number(text_in(row, "variant_inventory_qty", "inventory_quantity"))
    if not is_counted or policy.lower() in ("continue", "true"):
        return added | _stock(True)
    return added if count is None else added | _stock(count > 0)  # several warehouses give none


def _of_woocommerce(row: Cells, first: Cells) -> Added:
    """An attribute may be marked as not shown, and a sale may be planned or over."""
    added: Added = {} if row is first else {"Name": [], "ID": []}
    for key in row:
        start = key.removesuffix("_value(s)")
        name = text_in(row, f"{start}_name") if start != key else ""
        if name and text_in(row, f"{start}_visible").lower() not in _OFF:
            added[_OPTION + name] = row[key]
    for key in filter(row.get, ("description", "short_description")):
        added[key] = [_SHORTCODE.sub(" ", text_in(row, key))]
    is_on_sale = _is_today_within(*(text_in(row, f"date_sale_price_{end}") for end in _ENDS))
    if price := (is_on_sale and row.get("sale_price")) or row.get("regular_price"):
        added["Price"] = price
    if (stock := text_in(row, "in_stock?")) and not text_in(row, "type").startswith("variable"):
        added |= _stock(stock.lower() not in _OFF)  # it may be `backorder`
    return added


def _of_merchant(row: Cells, _first: Cells) -> Added:
    added: Added = {"url": row.get("link", [])}
    first, _, last = text_in(row, "sale_price_effective_date").partition("/")
    if row.get("sale_price") and _is_today_within(first.strip(), last.strip()):
        added["price"] = row["sale_price"]
    if row.get("product_type") or text_in(row, "google_product_category").isdigit():
        added["google_product_category"] = []
    if colours := text_in(row, "color"):
        added["color"] = [colour.strip() for colour in colours.split("/")]
    if availability := text_in(row, "availability"):
        added |= _stock(not fields.says_sold_out(availability))
    return added


_ENDS = ("starts", "ends")
SHOPS = (
    Shop(
        "Shopify",
        ("(?:url )?handle", "title", "vendor|option 1 name", "(?:variant )?(?:price|sku)"),
        {
            "title": "title",
            "body html|(?:seo )?description": "text",
            "image src|product image url": "image",
            "vendor": "brand",
            "(?:product )?type|product category": "category",
            "tags": "tag",
            "(?:variant )?sku": "sku",
            "(?:variant )?barcodes?": "barcode",
            "(?:variant )?price": "price",
            "can be ordered": "in_stock",
            r"(?:url )?handle|option \d (?:name|value)": INPUT,
        },
        _of_shopify,
        product=("handle", "url_handle"),
        path="products/{handle}",
        public={"status": ("active",), "published_on_online_store": ("true",)},
    ),
    Shop(
        "WooCommerce",
        ("name", "visibility in catalog|is featured|backorders allowed|sold individually"),
        {
            "name": "title",
            "(?:short )?description": "text",
            "images": "image",
            "brands": "brand",
            "categories": "category",
            "tags": "tag",
            "sku": "sku",
            "gtin upc ean or isbn": "gtin",
            "price": "price",
            "can be ordered": "in_stock",
            r"id|(?:weight|length|width|height)(?: \w+)?": OWN_NAME,
            r"(?:sale|regular) price|in stock|attribute \d+ (?:name|value s)": INPUT,
        },
        _of_woocommerce,
        product=("parent",),
        path="?p={ID}",
        public={"published": ("1", "1.0", "true"), "visibility_in_catalog": ("visible", "search")},
    ),
    Shop(
        "Google Merchant",
        ("id", "title", "link", "price|availability", "image link|availability"),
        {
            "title": "title",
            "description|summary|product highlight|product detail(?: attribute value)?": "text",
            "image link": "image",
            "product type|google product category": "category",
            "id": "sku",
            "price": "price",
            "can be ordered": "in_stock",
            "size": "size",
            "brand|gtin|mpn|condition|color|size (?:type|system)|gender|age group|material|pattern"
            "|product (?:length|width|height|weight)|energy efficiency class": OWN_NAME,
            "link|availability|sale price|item group id": INPUT,
        },
        _of_merchant,
        product=("item_group_id", "link"),
    ),
)
MERCHANT_COLUMNS = ("id", "title", "link")  # by which a feed's header is found, with no --url


def shop_of(names: Iterable[str]) -> Shop | None:
    words = list(map(words_of, names))
    fitting = (
        shop
        for shop in SHOPS
        if all(any(re.fullmatch(mark, name) for name in words) for mark in shop.known_by)
    )
    return next(fitting, None)
