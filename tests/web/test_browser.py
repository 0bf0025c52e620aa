"""Tests the pages in Chromium, served by lighttpd and by searchd."""

import tempfile
from pathlib import Path

import pytest
from playwright.sync_api import expect

from tests.support.kit import SAMPLE_SITE, Kit
from tests.support.servers import checkout_lines, web_server
from tests.support.site import Site, links, page


@pytest.fixture(scope="module")
def site():
    pages = {
        f"/{path.relative_to(SAMPLE_SITE)}": path.read_text()
        for path in SAMPLE_SITE.rglob("*.html")
    }
    pages["/ar.html"] = page(
        '<h1>حديقة</h1><p>water ماء في الحديقة <a href="gone">رابط</a></p>', "حديقة", lang="ar"
    )
    made = Site({"/": links("index.html", "ar.html"), **pages})
    yield made
    made.close()


@pytest.fixture(scope="module")
def kit(public, site):
    made = Kit(tempfile.mkdtemp(dir=public))
    Path(made.home).chmod(0o755)
    made.run("crawl", site.url)
    made.run(
        "add_commercials",
        stdin='water#<a href="/cans" style="font-weight:700">Watering cans</a>#1#shop',
    )
    made.run("admin_password", "ops", stdin="secret")
    yield made
    made.close()


@pytest.fixture(scope="module")
def searchd(kit):
    return kit.searchd()


@pytest.fixture(scope="module", params=["lighttpd", "searchd"])
def url(request, kit):
    if request.param == "searchd":
        yield request.getfixturevalue("searchd")
        return
    checkout, _ = request.getfixturevalue("checkout")
    kit.run("deploy", "--cgi", kit.home / "cgi", "--web-group", "www-data", status=None)
    with web_server(
        "lighttpd", kit.home, checkout_lines("lighttpd", checkout, kit.data)
    ) as address:
        yield address + "search.cgi"


@pytest.mark.parametrize("javascript", [True, False])
def test_a_visit(tab, url, site, javascript):
    view = tab(java_script_enabled=javascript)
    view.goto(url + "?ps=2")
    view.get_by_label("Search for").fill("water")
    view.keyboard.press("Enter")
    expect(view.get_by_role("region", name="Sponsored result")).to_contain_text("Watering cans")
    view.get_by_role("link", name="Next").last.click()
    expect(view.get_by_role("status")).to_contain_text("3–4 of")

    view.get_by_label("Search for").fill("yellow leaves")
    view.get_by_role("button", name="Search").click()
    view.get_by_role("link", name="Yellow leaves").click()
    expect(view).to_have_url(site.origin + "/growing/tomatoes.html#yellow-leaves")
    view.go_back()
    view.get_by_text("Details").first.click()
    view.get_by_role("link", name="Cached copy").first.click()
    expect(view.get_by_role("article").get_by_role("heading", name="Yellow leaves")).to_be_visible()

    view.get_by_role("link", name="Propose a site").click()
    view.get_by_label("Address of the site").fill(f"127.0.0.1:9/{javascript}")
    view.get_by_role("button", name="Propose").click()
    expect(view.get_by_role("status")).to_contain_text("has been proposed")


def test_a_completion_is_picked_by_keyboard(tab, url):
    view = tab()
    view.goto(url)
    box = view.get_by_role("combobox", name="Search for")
    box.press_sequentially("compo")
    expect(view.get_by_role("option").first).to_have_text("compost")
    box.press("Escape")
    expect(box).to_have_attribute("aria-expanded", "false")
    box.press("ArrowDown")
    expect(box).to_have_attribute("aria-expanded", "true")
    box.press("ArrowDown")
    expect(view.get_by_role("option", selected=True)).to_have_text("compost")
    box.press("Enter")
    expect(view.get_by_role("heading", level=2).first).to_contain_text("Making compost")


def test_one_tag_adds_completions_to_a_page_of_the_site(tab, kit, searchd, site):
    kit.configure("searchd.cnf", f"AllowOrigin {site.origin}")
    site.pages["/form"] = (
        f'<form action="{searchd}search.cgi"><input name="q"></form>'
        f'<script src="{searchd}search.cgi?asset=suggest.js" defer></script>'
    )
    view = tab()
    view.goto(site.origin + "/form")
    view.get_by_role("combobox").press_sequentially("slu")
    view.get_by_role("option", name="slugs", exact=True).click()
    expect(view).to_have_url(searchd + "search.cgi?q=slugs")


PAGES = (
    "? ?q=water&ps=3&page=2 ?q=حديقة+watr&lang=ar ?q=qqqq ?q=-only "
    "?view=advanced ?view=help addurl.cgi "
    "checkurl.cgi?url=x.test ?ch=SITE/garden/plots.html&q=plot ?ch=SITE/garden/visit.html "
    "?ln=SITE/growing/soil.html sitechk.cgi servrep.cgi sestat.cgi"
)


@pytest.mark.parametrize(("width", "theme"), [(360, "light"), (1200, "dark")])
def test_every_page_is_accessible_and_fits(tab, searchd, site, faults_of, width, theme):
    login = {"username": "ops", "password": "secret"}
    view = tab(viewport={"width": width, "height": 800}, color_scheme=theme, http_credentials=login)
    faults = {}
    for path in PAGES.replace("SITE", site.origin).split():
        view.goto(searchd + path)
        if path == "?":
            view.get_by_role("combobox").press_sequentially("wat")
            expect(view.get_by_role("listbox")).to_be_visible()
        found = faults_of(view)
        faults |= {path: found} if found else {}
    assert faults == {}
