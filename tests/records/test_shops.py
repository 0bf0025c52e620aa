"""A shop's export becomes a catalogue as it is: one result for each product."""

import gzip
import io

import pytest

from searchkit import UsageError
from tests.support.kit import BASE
from tests.support.rows import found, load, result_at

pytestmark = pytest.mark.each_backend

SHOPIFY = """Handle,Title,Body (HTML),Vendor,Type,Tags,Published,Option1 Name,Option1 Value,\
Option2 Name,Option2 Value,Variant SKU,Variant Inventory Tracker,Variant Inventory Qty,\
Variant Inventory Policy,Variant Price,Variant Compare At Price,Image Src
boot,Fell boot,<p>For <b>wet</b> hills</p>,Acme,Boots,"hiking, winter",true,Size,42,Colour,Red,\
FB-42R,shopify,0,deny,80.00,99.00,https://site.test/boot.jpg
boot,,,,,,,,43,,Blue,FB-43B,shopify,2,deny,85.00,,
boot,,,,,,,,,,,,,,,,,https://site.test/sole.jpg
cap,Wool cap,Warm,Acme,Hats,,true,Title,Default Title,,,WC1,shopify,0,deny,12.00,,
sock,Sock,Soft,Acme,Socks,,false,Size,S,,,S1,,,,3.00,,
sock,,,,,,,,M,,,S2,,,,3.00,,
"""
WOOCOMMERCE = """ID,Type,SKU,Name,Published,Visibility in catalog,Description,In stock?,Sale price,\
Regular price,Categories,Parent,Attribute 1 name,Attribute 1 value(s),Attribute 1 visible
7,variation,h-red,Hoodie - Red,1,visible,,1,35,45,,hoodie,Color,Red,
5,variable,hoodie,Hoodie,1,visible,Cosy,1,,,Clothing > Hoodies,,Color,"Red, Green",1
8,variation,h-green,Hoodie - Green,1,visible,,0,,45,,id:5,Color,Green,
9,simple,belt,Belt,1,visible,Leather,0,,20,Clothing > Accessories,,,,
"""
ITEMS = [
    ("T1-S", "Tee", "9.50 EUR", "", "in_stock", "tee", "S"),
    ("T1-M", "Tee", "11.00 EUR", "10.00 EUR", "out_of_stock", "tee", "M"),
    ("M2", 'Mug 3"', "4.00 EUR", "", "out of stock", "", ""),
]
ATTRIBUTES = "id title price sale_price availability item_group_id size link".split()
LINKED = [(*item, f"{BASE}p/{item[5] or 'mug'}") for item in ITEMS]


def feed_in_xml():
    items = (
        "".join(
            f"<g:{name}>{value}</g:{name}>" for name, value in zip(ATTRIBUTES, item, strict=True)
        )
        for item in LINKED
    )
    channel = "".join(f"<item>{item}</item>" for item in items)
    return f'<rss xmlns:g="http://base.google.com/ns/1.0"><channel>{channel}</channel></rss>'


def feed_in_text():
    return "\n".join(map("\t".join, [ATTRIBUTES, *LINKED]))


def test_shopifys_variants_are_one_product(index):
    report = load(index, SHOPIFY, url=BASE + "p/{handle}")
    assert report.ok and found(index) == ["boot", "cap"]
    boot = result_at(index, "boot")
    assert (boot.title, boot.snippet) == ("Fell boot", "For wet hills")
    assert boot.fields == {
        "brand": ["Acme"],
        "category": ["Boots"],
        "colour": ["Red", "Blue"],
        "image": [BASE + "boot.jpg", BASE + "sole.jpg"],
        "in_stock": ["true"],
        "price": [80, 85],
        "size": ["42", "43"],
        "sku": ["FB-42R", "FB-43B"],
        "tag": ["hiking", "winter"],
    }
    assert found(index, "FB-43B") == found(index, "size:43") == ["boot"]
    assert found(index, "in_stock:false") == ["cap"]
    assert "title" not in result_at(index, "cap").fields


def test_a_shop_with_no_addresses_is_told_what_to_add(index):
    with pytest.raises(UsageError, match=r"products/\{handle\}"):
        load(index, SHOPIFY, url=None)


def test_woocommerces_variations_join_their_parent_wherever_they_stand(index):
    load(index, WOOCOMMERCE)
    assert found(index) == ["5", "9"]
    hoodie = result_at(index, 5)
    assert (hoodie.title, sorted(hoodie.fields["price"])) == ("Hoodie", [35, 45])
    assert (hoodie.fields["color"], hoodie.fields["in_stock"]) == (["Red", "Green"], ["true"])
    assert found(index, "h-green") == found(index, "category:hoodies") == ["5"]
    assert found(index, "in_stock:false") == ["9"]


@pytest.mark.parametrize("write", [feed_in_xml, feed_in_text])
@pytest.mark.parametrize("pack", [bytes, gzip.compress])
def test_a_merchant_feed_needs_no_option(index, write, pack):
    index.records(io.BytesIO(pack(write().encode())), name="feed")
    assert found(index) == ["mug", "tee"]
    tee, mug = result_at(index, "tee").fields, result_at(index, "mug")
    assert (tee["price"], tee["currency"], tee["size"]) == ([9.5, 10], ["EUR"], ["S", "M"])
    assert (tee["in_stock"], mug.fields["in_stock"], mug.title) == (["true"], ["false"], 'Mug 3"')
    assert found(index, "T1-M") == ["tee"]


def test_any_table_can_be_grouped_and_its_fields_renamed(index):
    rows = "id,name,size,RRP\n1,Coat,S,10\n2,Hat,S,5\n1,Coat,M,12\n"
    with pytest.raises(UsageError, match="--group"):
        load(index, rows)
    report = load(index, rows, group="id", field="price=RRP")
    assert (found(index), report.variants) == (["1", "2"], 1)
    assert result_at(index, 1).fields == {"id": [1], "price": [10, 12], "size": ["S", "M"]}


def test_a_variant_that_is_not_public_adds_nothing_to_its_product(index):
    load(index, "id,name,size,status\n1,Coat,S,live\n1,Coat,quagga,draft\n", group="id")
    assert (found(index), found(index, "quagga")) == (["1"], [])


def test_the_readers_of_one_variant_guard_its_product(index):
    rows = "id,name,size,readers\n1,Coat,S,\n1,Coat,M,ann\n"
    load(index, rows, group="id")
    assert (found(index, user=""), found(index, user="ann")) == ([], ["1"])
    with pytest.raises(UsageError, match="readers"):
        load(index, rows + "1,Coat,L,bob\n", group="id")


@pytest.mark.parametrize(("some", "none"), [("In stock", "Out of stock"), ("17", "0"), ("3", "-1")])
def test_any_column_can_say_what_is_in_stock(index, some, none):
    rows = f"id,name,Left\n1,Coat,{none}\n1,Coat,{some}\n2,Hat,{none}\n"
    load(index, rows, group="id", field="in_stock=Left")
    assert [result_at(index, at).fields["in_stock"] for at in (1, 2)] == [["true"], ["false"]]


def test_shopifys_newer_columns(index):
    rows = (
        "Title,URL handle,Vendor,Price,Option1 name,Option1 value,"
        "Color (product.metafields.shopify.color-pattern),Bin (product.metafields.custom.bin)\n"
        "Ski,ski,Acme,9,Title,166cm,red; green,quagga\nStool,stool,Acme,9,Title,Stool,,\n"
    )
    load(index, rows, url=BASE + "p/{URL handle}")
    assert not any(load(index, rows, url=BASE + "p/{handle}").changes().values())
    assert found(index, "color:green") == found(index, "variant:166cm") == ["ski"]
    assert found(index, "quagga") == found(index, "variant:stool") == []


def test_wordpress_markup_is_no_text(index):
    text = "[vc_row][caption id=3]Very[/caption] <!-- wp:paragraph -->cosy [sic][/vc_row]"
    load(index, WOOCOMMERCE.replace("Cosy", text))
    assert result_at(index, 5).snippet == "Very cosy [sic]"


def test_a_feeds_details_are_found(index):
    detail = "<g:attribute_name>Sole</g:attribute_name><g:attribute_value>Cork</g:attribute_value>"
    feed = feed_in_xml().replace(
        "</item>", f"<g:product_detail>{detail}</g:product_detail></item>", 1
    )
    index.records(io.BytesIO(feed.encode()), name="feed")
    assert found(index, "cork") == ["tee"]


def test_woocommerces_switches_may_be_saved_as_decimals(index):
    rows = WOOCOMMERCE.replace(",1,", ",1.0,").replace(",0,", ",0.0,")
    load(index, rows.replace("Accessories,,,,", "Accessories,,Bin,quagga,0.0"))
    assert (found(index), found(index, "in_stock:false")) == (["5", "9"], ["9"])
    assert found(index, "quagga") == []
