"""Pages have fields, by which they are found, filtered, counted and sorted."""

import lxml.etree
import pytest

from searchkit import Index
from searchkit.text.fields import number_in
from tests.support import shop
from tests.support.kit import BASE, Kit, path_of
from tests.support.site import page

pytestmark = pytest.mark.each_backend


@pytest.fixture(scope="module")
def radios(shared_kit):
    return shared_kit.crawl_files(shop.PAGES)


@pytest.fixture(scope="module")
def search(radios):
    with Index(radios.data) as index:
        yield index.search


def names(answer):
    return " ".join(path_of(each.url)[1:].partition(".")[0] for each in answer.results)


def test_fields_need_no_configuration(radios):
    results = radios.json("search", "radio")["results"]
    assert {path_of(each["url"]): each["fields"] for each in results} == {
        "/kitchen.html": {
            "brand": ["Sony"],
            "image": [BASE + "kitchen.svg"],
            "price": [99.5],
            "sku": ["KR-100"],
        },
        "/garden.html": {"brand": ["Sony"], "category": ["Outdoors"], "price": [100]},
        "/car.html": {"brand": ["Acme"], "currency": ["$"], "price": [180]},
        "/boat.html": {
            "brand": ["SÖNY"],
            "image": [BASE + "boat.svg"],
            "currency": ["EUR"],
            "price": [1299],
        },
        "/desk.html": {
            "brand": ["Bang & Olufsen"],
            "colour": ["teal", "<b>red</b>"],
            "price": [250],
        },
        "/guide.md": {"author": ["Front desk"], "tag": ["care", "repair"]},
    }


@pytest.mark.parametrize(
    ("query", "found"),
    [
        ("brand:sony", "kitchen garden boat"),
        ('Brand:"bang & olufsen"', "desk"),
        ("brand:bang", ""),
        ("price:100..250", "garden car desk"),
        ("price:..100", "kitchen garden"),
        ("price:1000.. radio", "boat"),
        ("price:99.5", "kitchen"),
        ("price:cheap", ""),
        ("radio -brand:sony", "car desk guide"),
        ("brand:acme OR tag:care", "car guide"),
        ("outdoors", "garden"),
        ("maker:acme", "car"),
    ],
)
def test_filters(search, query, found):
    assert names(search(query, sort="price")) == found


def test_sorting_puts_pages_without_the_field_last(search, radios):
    assert names(search("radio", sort="price:desc")) == "boat desk car garden kitchen guide"
    assert names(search("radio -brand:sony", sort="brand")) == "car desk guide"
    assert "price" in radios.error("search", "radio", "--sort", "prize")
    assert radios.cgi(q="radio", s="prize", format="json").status == 400


def test_facets_count_all_matches(search, radios):
    for _ in range(3):  # a server counts in another way once it is asked again
        facets = search(
            "radio -car", limit=1, facets=["brand", "filetype", "site", "nothing"]
        ).to_json()["facets"]
        assert {name: [tuple(each.values()) for each in own] for name, own in facets.items()} == {
            "brand": [("Sony", 3), ("Bang & Olufsen", 1)],
            "filetype": [("html", 4), ("md", 1)],
            "site": [("site.test", 5)],
            "nothing": [],
        }
    found = radios.json("search", "brand:acme", "--facet", "price")
    assert found["facets"] == {"price": [{"value": 180.0, "count": 1}]}


def test_the_web_takes_any_value_within_a_field_and_all_fields_together(radios):
    query = "f=brand:sony&f=brand:acme&f=price:100..&facet=brand&s=price"
    found = radios.cgi(query=query + "&format=json").json()
    assert [each["title"] for each in found["results"]] == [
        "Garden radio",
        "Car radio",
        "Boat radio",
    ]
    assert [each["count"] for each in found["facets"]["brand"]] == [2, 1]
    xml = lxml.etree.fromstring(radios.cgi("sxml.cgi", query=query).body)
    assert xml.xpath('//facets/field[@name="brand"]/value/@count') == ["2", "1"]
    desk = radios.cgi(q="desk")
    assert "&lt;b&gt;red" in desk.text and not desk.select("//b")


def test_a_hidden_page_is_in_no_facet(radios, search):
    radios.configure("access.cnf", f"Restrict {BASE}desk @hr")
    answer = search("radio", facets=["brand", "colour"], as_user="")
    (radios.index / "access.cnf").unlink()
    assert [each.value for each in answer.facets["brand"]] == ["Sony", "Acme"]
    assert answer.facets["colour"] == []


def test_rules_act_at_the_next_index_and_limits_hold(tmp_path):
    kit = Kit(tmp_path)
    flood = "".join(
        f'<meta name="searchkit:f{n % 110}" content="{n} {"x" * 210}">' for n in range(12100)
    )
    head = '<meta name="Product:Weight" content="1,5 kg">'
    kit.crawl_files(
        {
            "2024/a.html": page("<p>otter <i class=name>Red</i>", head=head),
            "b.html": shop.product("Vole", "Acme", 1, gtin="123"),
            "c.html": page("flood", head=flood),
        }
    )
    (hit,) = kit.json("search", "flood")["results"]
    assert (len(hit["fields"]), len(hit["fields"]["f0"]), len(hit["fields"]["f0"][0])) == (
        100,
        100,
        200,
    )
    rules = [
        'Field colour css "p .name"',
        "Field weight number meta product:weight",
        "Field gtin jsonld gtin",
        'Field year url "/([0-9]{4})/"',
    ]
    kit.configure("pages.cnf", "\r\n".join(rules))
    kit.run("index")
    assert kit.found("colour:red weight:1..2 year:2020..2030") == ["/2024/a.html"]
    assert kit.found("gtin:123") == ["/b.html"]
    for mistake in ("Field site css p", "Field a xpath p", "Field a url x", 'Field a css "p["'):
        kit.configure("pages.cnf", mistake)
        assert "pages.cnf:1" in kit.error("index")


def test_numbers_as_shops_write_them():
    written = {
        "$1,299.00": 1299,
        "1.299,00 €": 1299,
        "1 299 kr": 1299,
        "12,50": 12.5,
        "1,299": 1299,
        "0.125": 0.125,
        "1.250": 1.25,
        "0,125": 0.125,
        "-3": -3,
        "free": None,
    }
    assert {text: number_in(text) for text in written} == written
