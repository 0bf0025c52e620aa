"""News, events, people and products are ranked, narrowed and sorted as their owners would."""

from urllib.parse import parse_qs

import lxml.etree
import pytest

from tests.support import campus
from tests.support.kit import path_of
from tests.support.site import page

pytestmark = pytest.mark.each_backend


@pytest.fixture(scope="module")
def site(shared_kit):
    return campus.build(shared_kit)


@pytest.fixture(scope="module")
def search(site):
    with site.library() as index:
        yield index.search


def names(answer):
    return [path_of(each.url).split("/")[-1].removesuffix(".html") for each in answer.results]


@pytest.mark.parametrize(
    ("query", "first", "later", "part"),
    [
        ("orion tv", "tv", "remote", "accessory"),
        ("OR40X100", "tv", "stand", "accessory"),
        ("orion remote control", "remote", "tv", "other_kind"),
        ("ladder", "ladder", "hook", "accessory"),
        ("paint", "paint", "brush", "other_kind"),
        ("open day", "open-next", "open-late", "later_event"),
        ("red running shoe", "shoe", "gone", "sold_out"),
        ("open day", "open-next", "open-past", "past_event"),
        ("tuition fees", "fees-new", "fees-old", "age"),
        (f"tuition fees {campus.LONG_AGO}", "fees-old", "fees-new", "other_year"),
    ],
)
def test_each_rule_shows_in_the_explanation(search, query, first, later, part):
    answer = search(query, explain=True)
    parts = dict(zip(names(answer), (each.explain for each in answer.results), strict=True))
    assert names(answer)[0] == first
    assert parts[later][part] < 0
    for result in answer.results:
        assert sum(result.explain.values()) == pytest.approx(result.score, abs=1e-5)


def test_a_department_finds_its_people_as_cards(search):
    ada, *_ = search("physics").results
    assert (ada.title, ada.modified) == ("Ada Byron", None)
    assert ada.snippet == "Department: Physics · Phone: 0123 456 · Room: B12 · Title: Professor"
    assert [ada.snippet[start:end] for start, end in ada.highlights["snippet"]] == ["Physics"]


def test_versions_are_one_result(search):
    for query, shown, other in (("focus", "3.1", "2.0"), ("focus 2.0", "2.0", "3.1")):
        result = search(query).results[0]
        assert (path_of(result.url), result.fields["version"][0]) == (
            f"/docs/{shown}/focus.html",
            shown,
        )
        assert [own.version for own in result.versions] == [other]
    assert search("focus").total == search("focus version:2.0").total == 1


def test_a_category_is_a_tree(search):
    def counted(query):
        return {own.value: own.count for own in search(query, facets="category").facets["category"]}

    assert sorted(names(search("category:shoes"))) == ["gone", "sandal", "shoe"]
    assert sorted(names(search("category:running"))) == ["gone", "shoe"]
    assert counted("source:shop") == {"Home": 10, "Shoes": 3, "Video": 3, "Ladders": 2, "Paint": 2}
    assert counted("category:shoes") == {"Shoes": 3, "Shoes > Running": 2, "Shoes > Sandals": 1}
    assert search("category:shoes", facets="price").ranges == {"price": {"min": 45, "max": 688}}


def test_orders_and_dates(search):
    shoes = "category:shoes"
    assert names(search(shoes, sort="in_stock:desc,price")) == ["shoe", "sandal", "gone"]
    assert names(search(shoes, sort="title:desc")) == ["sandal", "shoe", "gone"]
    assert names(search("source:shop", sort="memory"))[:3] == ["shoe", "tv", "sandal"]
    assert names(search("red shoe", sort="brand", some_words=True)) == names(search("red shoe"))
    assert names(search("released:today..")) == ["gone"]
    assert names(search("released:2021..today")) == ["remote"]
    by_price = search("orion tv", sort="price")
    assert (names(by_price), by_price.with_some_words) == (["tv"], 2)


@pytest.mark.parametrize(
    ("query", "first"),
    [
        ("2 inch pipe", "pipe"),
        ('2" pipe', "pipe"),
        ('1/2" pipe', "thin"),
        ("4x8 panel", "panel"),
        ("2x4 panel", "small"),
        ("2x6", "stud"),
        ("shelves", "shelf"),
        ("stainless steel sinl", "sink"),
        ("sinl wave inverter", "sine"),
    ],
)
def test_what_shoppers_type(search, query, first):
    assert names(search(query))[0] == first


def test_words_about_a_price_become_a_filter_or_an_order(search):
    answer = search("red shoes under 50")
    assert names(answer) == ["shoe", "gone"]
    assert [vars(wish) for wish in answer.wishes] == [
        {"text": "under 50", "filter": "price:..50", "sort": ""}
    ]
    assert names(search("cheapest copper pipe")) == ["thin", "pipe"]
    assert names(search("cheapest 2 inch copper pipe")) == ["pipe"]
    assert names(search("over $500")) == names(search("price:$600..$700")) == ["sandal"]
    assert names(search("pipe $6-$8")) == ["pipe"]
    chosen = search("cheapest red under 50", sort="price:desc", filters={"price": "600.."})
    assert (names(chosen), chosen.wishes) == (["sandal"], [])
    assert "sandal" in names(search("red shoes under 50", correct=False))
    assert search("pipe under 2 inch").wishes == search('"under 50"').wishes == []


def test_a_phrase_of_the_site_is_no_price(kit):
    price = '<meta name="searchkit:price" content="70">'
    kit.crawl_files({"a.html": page("<p>Football for the under 12 team", "Ball", price)})
    assert kit.found("football under 12") == ["/a.html"]
    assert kit.found("football under 13") == []


def test_a_product_in_another_language_is_of_no_other_kind(kit):
    price = '<meta name="searchkit:price" content="7">'
    pages = {f"{code}.html": page(f"<p>Mug {code}", "Mug", price, code) for code in ("en", "fr")}
    results = kit.crawl_files(pages).json("search", "mug", "--explain")["results"]
    assert [result["explain"].get("other_kind") for result in results] == [None, None]


def test_boosts(kit):
    campus.build(kit)
    kit.configure("searchd.cnf", "Boost sold 10\nBoost source:People -5")
    assert kit.json("search", "pro", "--explain")["results"][0]["explain"]["boost sold"] == 0.1
    (ada,) = kit.json("search", "ada", "--explain")["results"]
    assert ada["explain"]["boost source:People"] == -0.05
    assert kit.found("source:shop")[:3] == ["/p/shoe", "/p/remote", "/p/tv"]
    kit.configure("searchd.cnf", "Boost slod 10")
    assert "the nearest field is sold" in kit.run("status", status=1).stderr
    for mistake in ("Boost sold", "Boost sold many", "Boost sold 500", "Boost source: 5"):
        kit.configure("searchd.cnf", mistake)
        assert "searchd.cnf:1" in kit.error("search", "ada")


def test_each_tab_counts_what_it_lists(site):
    tabs = site.cgi(q="physics red orion", f="source:People").select("//nav[@class='sk-sources']/a")
    assert [tab.text_content() for tab in tabs] == ["All 8", "People 1", "Shop 6", "Site 1"]
    for tab in tabs:
        listed = site.cgi(query=tab.get("href").partition("?")[2])
        assert len(listed.select("//li[@class='sk-result']")) == int(tab.findtext("span"))
    in_dialog = site.cgi(q="red", tabs="on", facet="category", format="json").json()
    assert [tab["count"] for tab in in_dialog["tabs"]] == [3, 0, 3, 0]
    assert [own["count"] for own in in_dialog["facets"]["category"]] == [3, 2, 1]


def test_a_chip_takes_away_only_its_own_words(site):
    links = site.cgi(q="cheapest pipe under 9").select("//ul[@class='sk-chips']//a/@href")
    assert [parse_qs(link.partition("?")[2])["q"] for link in links] == [
        ["cheapest pipe"],
        ["pipe under 9"],
    ]


def test_an_event_shows_its_own_day(site):
    days = site.cgi(q="open day").select("//li[@class='sk-result']//time/text()")
    assert days == [campus.day(30), campus.day(300), campus.day(-300)]


def test_lists_are_whole_in_xml(site):
    root = lxml.etree.fromstring(site.cgi(q="focus -otter", format="xml").body)
    assert root.xpath("//versions/item/version/text()") == ["2.0"]
    assert root.xpath("excluded/item/text()") == ["otter"]


def test_a_source_has_its_own_template(site):
    text = "Template res0_People {\n<li class=person>$title, $f_phone, $f_none.</li>\n}\n"
    site.configure("frontend/own.tmpl", text)
    file = site.configure("frontend/search.cnf", "TemplateFile own.tmpl")
    try:
        reply = site.cgi(q="byron orion")
        assert site.json("status")["problems"] == []
    finally:
        file.unlink()
    assert [own.text_content() for own in reply.select("//li[@class='person']")] == [
        "Ada Byron, 0123 456, ."
    ]
    assert len(reply.select("//li[@class='sk-result']")) == 3
