"""Tabs, cards, trees and chips on a small screen: served and static, as a page and as a dialog."""

from contextlib import closing

import pytest
from playwright.sync_api import expect

from searchkit.text.fields import SOLD_OUT
from tests.support import campus
from tests.support.kit import BASE
from tests.support.site import Site, page
from tests.support.static_site import build, visiting
from tests.web.test_static import outline

PHONE = {"viewport": {"width": 360, "height": 740}}
QUERIES = [
    *("orion tv", "OR40X100", "orion remote control", "red running shoe", "open day", "physics"),
    *("tuition fees", f"tuition fees {campus.LONG_AGO}", "focus", "focus 2.0", "category:running"),
    *("2 inch pipe", '1/2" pipe', "4x8 panel", "stainless steel sinl", "sinl wave inverter"),
    *("red shoes under 50", "cheapest copper pipe", "over $500", "released:2021..today"),
    *("ladder", "paint", "2x6", "shelves", "cheapest 2 inch copper pipe", "price:$600..$700"),
]
OPTIONS = [
    ("category:shoes", {"sort": "in_stock:desc,price", "facets": ["category", "price"]}),
    ("source:shop", {"sort": "memory", "facets": ["category"]}),
    ("red", {"sort": "title:desc"}),
    ("orion tv", {"sort": "price"}),
    ("cheapest red", {"sort": "price:desc"}),
    ("orion rem", {"partial": True}),
]


@pytest.fixture(scope="module")
def site(shared_kit):
    campus.build(shared_kit).configure("searchd.cnf", "Boost sold 10\nBoost source:People 5")
    build(shared_kit, {}, "--data", shared_kit.data)
    return shared_kit


@pytest.fixture(params=["served", "static"])
def visitor(request, site, tab):
    """Yield a tab on a page that has the dialog. Its `results` is the results page's address."""
    if request.param == "static":
        with visiting(site, tab, **PHONE) as (view, _):
            view.results = view.top + "searchkit/index.html"
            yield view
        return
    with closing(Site({})) as home:
        view = tab(**PHONE)
        settings = site.index / "searchd.cnf"
        settings.write_text(f"{settings.read_text()}\nAllowOrigin {home.origin}")
        view.results = site.searchd() + "search.cgi"
        script = f'<script src="{view.results}?asset=instant.js" defer></script>'
        home.pages["/"] = page(f"<main><h1>Home</h1></main>{script}", "Home")
        view.goto(home.url)
        yield view
        site.run("searchd", "-E")


def test_the_static_search_answers_as_the_server_does(site, tab):
    with visiting(site, tab) as (view, _), site.library() as index:
        for query, options in [*((query, {}) for query in QUERIES), *OPTIONS]:
            served, static = index.search(query, **options).to_json(), view.search(query, **options)
            assert outline(static, view.top, 2) == outline(served, BASE, 2), query
            for key in ("snippet", "fields"):
                assert static["results"][0][key] == served["results"][0][key], query
            assert len(static["results"][0]["versions"]) == len(served["results"][0]["versions"])


def test_the_results_page(visitor, faults_of):
    view = visitor
    tabs, results = view.locator(".sk-sources a"), view.locator(".sk-result")
    view.goto(view.results + "?q=physics+red+orion")
    expect(tabs).to_have_text(["All 8", "People 1", "Shop 6", "Site 1"])
    tabs.nth(1).click()
    expect(results).to_contain_text(["Phone: 0123 456"])
    expect(tabs.nth(1)).to_have_attribute("aria-current", "true")
    assert faults_of(view) == []
    view.go_back()
    expect(results).to_have_count(8)

    for label, left in (("Shoes 3", 3), ("Running 2", 2)):
        view.locator(".sk-unfold").click()
        view.locator(".sk-facets a", has_text=label).click()
        expect(results).to_have_count(left)
    expect(results.last).to_contain_text("Sold out")
    assert faults_of(view) == []

    view.goto(view.results + "?q=red+shoes+under+50")
    expect(results).to_have_count(2)
    view.locator(".sk-chips a", has_text="50").click()
    expect(results).to_have_count(3)


def test_the_dialog(visitor, faults_of):
    view = visitor
    options = view.get_by_role("option")

    def press(name):
        view.get_by_role("button", name=name).click()

    view.keyboard.press("/")
    view.get_by_role("combobox").fill("physics red orion ")
    press("People 1")
    expect(options).to_contain_text(["Phone: 0123 456"])
    assert faults_of(view) == []
    press("Shop 6")
    press("Shoes 3")
    press("Running 2")
    expect(options).to_contain_text(["Shoe Pro", "Sold out"])
    assert faults_of(view) == []

    view.get_by_role("combobox").fill("")
    view.get_by_role("combobox").fill("red shoes under 50")
    expect(view.get_by_role("button", name="under 50")).to_be_visible()
    expect(options).to_have_count(2)
    press("under 50")
    expect(options).to_have_count(3)


def test_a_browser_knows_each_way_to_say_sold_out(kit, tab):
    gone = [*SOLD_OUT, "Out of stock", "https://schema.org/SoldOut"]
    stocks = [*gone, "In stock"]
    rows = "".join(f"{at},Kettle k{at},{stock}\n" for at, stock in enumerate(stocks))
    kit.crawl_files({"a.html": page("Welcome")})
    kit.run(
        "records", "-", "--url", BASE + "{id}", "--name", "shop", stdin=f"id,name,in_stock\n{rows}"
    )
    build(kit, {}, "--data", kit.data)
    with visiting(kit, tab) as (view, _):
        for at, stock in enumerate(stocks):
            view.goto(f"{view.top}searchkit/index.html?q=%22k{at}%22")
            expect(view.locator(".sk-results > li")).to_have_count(1)
            expect(view.locator(".sk-soldout")).to_have_count(int(stock in gone))
