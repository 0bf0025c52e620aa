"""The served and the static search say only what is so, to one who goes back and forth."""

import re
from types import SimpleNamespace

import pytest
from playwright.sync_api import expect

from tests.support import shop
from tests.support.file_server import serving
from tests.support.site import page

BRANDS = [f"Brand{letter}" for letter in "ABCDEFGHIJKL"]
PAGES = {
    f"{brand}{number}.html": shop.product(
        f"{brand} radio {number}", brand, 10 * at + number, category=f"Kind {at}", keywords=f"T{at}"
    )
    for at, brand in enumerate(BRANDS)
    for number in range(2 if at < 9 else 1)
}
DARK = "<style>body { background: #111; color: #eee } h1, h2, p { color: #eee }</style>"


@pytest.fixture(scope="module")
def servers(shared_kit):
    kit = shared_kit
    with serving({"/": kit.files}) as files:
        kit.write(PAGES)
        kit.run("crawl", kit.files, "--base-url", files.url)
        kit.run("static", kit.files, "--data", kit.data)
        kit.configure("searchd.cnf", f"AllowOrigin {files.url}")
        yield files, kit.searchd() + "search.cgi"


@pytest.fixture(params=["served", "static"])
def search(request, servers, shared_kit):
    """The results page's address, the dialog's requests, and what writes a page with the dialog."""
    files, program = servers
    if request.param == "served":
        results, script, asking = program, f"{program}?asset=instant.js", "**/*partial=on*"
    else:
        results, script = f"{files.url}/searchkit/index.html", "/searchkit/instant.js"
        asking = "**/build.txt"

    def page_with(body, head="", lang="en"):
        text = page(f'{body}<script src="{script}" defer></script>', "Home", head, lang)
        shared_kit.write({"home.html": text})
        return f"{files.url}/home.html"

    return SimpleNamespace(results=results, asking=asking, page_with=page_with)


def test_the_controls_show_what_is_in_force(tab, search):
    view = tab()
    view.goto(search.results + "?q=*")
    expect(view).to_have_title("All results – Search")
    expect(view.locator("input[type=search]")).to_have_value("")
    view.get_by_label("To", exact=True).fill("49.99")
    view.get_by_role("button", name="Set").click()
    expect(view.locator(".sk-chips")).to_contain_text("Price: up to 49.99")
    view.get_by_label("Order").select_option("price")
    view.wait_for_url(re.compile("s=price"))
    expect(view.get_by_role("status")).to_contain_text("10 results")
    view.go_back()
    expect(view.get_by_label("Order")).to_have_value("rate")
    view.go_back()
    expect(view.get_by_label("To", exact=True)).to_have_value("")

    view.goto(search.results + "?q=radio&f=price:900..")
    expect(view.get_by_label("From")).to_have_value("900")
    expect(view.locator(".sk-chips")).to_contain_text("Price: 900 or more")
    view.goto(search.results + "?q=radio&f=brand:BrandL")
    expect(view.get_by_role("link", name="BrandL 1")).to_be_visible()
    view.goto(search.results + "?q=radio&page=99")
    expect(view.get_by_role("heading", name="There are no more results")).to_be_visible()


def test_an_empty_list_names_its_cause(tab, search):
    view = tab()
    for query, is_filtered_out in (("qqqqzz", False), ("radio", True), ("raido", True)):
        view.goto(search.results + f"?q={query}&f=brand:Nobody")
        expect(view.locator(".sk-notice")).to_contain_text("Nothing was found")
        assert ("with these filters" in view.inner_text(".sk-notice")) == is_filtered_out, query
    view.goto(search.results + "?q=radio&f=brand:3..5&range=price&from=1e2")
    expect(view.locator(".sk-chips")).to_contain_text("Brand: 3..5")
    expect(view.locator(".sk-chips")).to_contain_text("Price: 100 or more")


def test_arrow_keys_walk_the_sort_menu_and_enter_applies_it(tab, search):
    view = tab()
    view.goto(search.results + "?q=radio")
    menu = view.get_by_label("Order")
    for _ in range(2):
        menu.press("ArrowDown")
    expect(view.get_by_role("button", name="Apply")).to_be_visible()
    assert view.url.endswith("?q=radio")
    menu.press("Enter")
    view.wait_for_url(re.compile("s=price"))


def test_a_phone_has_a_result_on_its_first_screen(tab, search, faults_of):
    view = tab(viewport={"width": 360, "height": 640})
    view.goto(search.results + "?q=radio&f=price:..100")
    expect(view.locator(".sk-result").first).to_be_in_viewport(ratio=1)
    view.get_by_text("Filters", exact=True).click()
    assert faults_of(view) == []
    view.get_by_role("link", name="BrandA 2").click()
    expect(view.locator(".sk-result")).to_have_count(2)


@pytest.mark.parametrize("javascript", [True, False])
def test_results_between_dark_includes(tab, servers, shared_kit, faults_of, javascript):
    files = [
        shared_kit.configure("frontend/head.incl", DARK),
        shared_kit.configure("frontend/top.incl", "<header>Our shop</header>"),
    ]
    view = tab(color_scheme="dark", java_script_enabled=javascript)
    try:
        view.goto(servers[1] + "?q=radio")
    finally:
        for file in files:
            file.unlink()
    paper = "rgb(20, 23, 28)" if javascript else "rgb(255, 255, 255)"
    expect(view.locator(".sk")).to_have_css("background-color", paper)
    ink = view.locator(".sk").evaluate("column => getComputedStyle(column).color")
    expect(view.locator(".sk-facet h2").first).to_have_css("color", ink)
    assert not javascript or faults_of(view) == []


@pytest.mark.parametrize(
    ("head", "system", "scheme"), [(DARK, "light", "dark"), ("", "dark", "light")]
)
def test_the_dialog_has_the_sites_scheme_and_opens_from_a_radio_button(
    tab, search, head, system, scheme
):
    view = tab(color_scheme=system)
    view.goto(search.page_with("<input type=radio aria-label=Dark>", head))
    view.get_by_role("radio").press("/")
    expect(view.get_by_role("dialog")).to_have_css("color-scheme", scheme)


@pytest.mark.parametrize(("lang", "label"), [("", "Schließen"), ("fr", "Fermer"), ("en", "Close")])
def test_the_dialog_speaks_the_pages_language_or_else_the_readers(tab, search, lang, label):
    view = tab(locale="de-AT")
    view.goto(search.page_with("<p>Home", lang=lang))
    view.keyboard.press("/")
    expect(view.get_by_role("button", name=label)).to_be_visible()


@pytest.mark.parametrize("earlier", ["zzzz", "BrandA"])
def test_a_stalled_dialog_shows_no_earlier_answer(tab, servers, search, earlier):
    view, held, is_stalled = tab(), [], False
    view.route(search.asking, lambda route: held.append(route) if is_stalled else route.continue_())
    view.goto(search.page_with("<p>Home"))
    view.keyboard.press("/")
    box, status = view.get_by_role("combobox"), view.get_by_role("status")
    box.fill(earlier)
    expect(status).to_contain_text(re.compile("Nothing|results"))
    is_stalled = True
    view.clock.set_system_time("2040-01-01")  # so that a static search looks for a later build
    box.fill("BrandL")
    expect(status).to_have_text("Searching…")
    expect(view.get_by_role("option")).to_have_count(0)
    held[-1].continue_()
    expect(view.get_by_role("option").first).to_contain_text("BrandL")


def test_an_empty_dialog_notices_the_end_of_an_outage(browser, servers, shared_kit):
    files, program = servers
    shared_kit.write({"out.html": page(f'<script src="{program}?asset=instant.js"></script>Home')})
    with browser.new_context() as context:
        view = context.new_page()
        # A route that is set on a loaded page may miss that page's next request.
        view.route("**/*view=instant*", lambda route: route.abort())
        view.goto(files.url + "/out.html")
        view.keyboard.press("/")
        expect(view.get_by_role("status")).to_contain_text("Trying again")
        view.unroute("**/*view=instant*")
        expect(view.get_by_role("status")).to_be_empty()


@pytest.mark.parametrize("script", ["results.js", "searchkit.js"])
def test_the_static_page_outlasts_a_script_that_fails(browser, servers, script):
    with browser.new_context() as context:
        view = context.new_page()
        view.route(f"**/{script}*", lambda route: route.abort(), times=3)
        view.goto(servers[0].url + "/searchkit/index.html?q=radio")
        expect(view.locator(".sk-result")).to_have_count(10, timeout=20_000)


@pytest.mark.parametrize("is_slow", [False, True])
def test_a_reopened_dialog_offers_no_deleted_page(kit, tab, is_slow):
    home = page('<script src="searchkit/instant.js" defer></script><link rel=icon href=data:,>Home')
    kit.write({"index.html": home, "old.html": page("<p>An aardvark.", "Old")})
    kit.run("static", kit.files)
    with serving({"/": kit.files}) as server:
        view, is_stalled = tab(), False
        view.route("**/build.txt", lambda route: None if is_stalled else route.continue_())
        view.goto(server.url)
        view.get_by_role("button", name="Search").click()
        view.get_by_role("combobox").fill("aardvark")
        expect(view.get_by_role("option")).to_have_count(1)
        view.keyboard.press("Escape")
        (kit.files / "old.html").unlink()
        kit.run("static", kit.files)
        is_stalled = is_slow
        view.keyboard.press("/")
        assert view.get_by_role("option").count() == 0
        if is_slow:
            expect(view.get_by_role("option")).to_have_count(1, timeout=20_000)
            view.unroute("**/build.txt")  # which lets the held request go on
        expect(view.get_by_role("status")).to_have_text("Nothing was found")


def test_a_static_dialog_takes_over_a_themes_box_or_adds_a_button(tab, servers, shared_kit):
    body = (
        "<style>@media (max-width: 500px) { aside { display: none } }</style>"
        '<aside><form action="../search.html"><input name=query aria-label=Find><button>Go</button>'
        "</form></aside><input type=search aria-label=Rows>"
        '<script src="/searchkit/instant.js" defer></script>'
    )
    shared_kit.write({"theme/a.html": page(body)})
    view = tab()
    view.goto(servers[0].url + "/theme/a.html")
    dialog, button = view.get_by_role("dialog"), view.locator("searchkit-button button")
    view.get_by_label("Rows").fill("x")
    expect(dialog).to_have_count(0)
    expect(button).to_be_hidden()
    for opener in (view.get_by_label("Find"), view.get_by_text("Go")):
        opener.click()
        expect(dialog).to_be_visible()
        view.keyboard.press("Escape")
    view.set_viewport_size({"width": 360, "height": 640})
    button.click()
    expect(dialog).to_be_visible()


def test_a_static_dialog_takes_the_place_of_a_themes_own(tab, servers, shared_kit):
    body = (
        '<a href="#" data-bs-toggle="modal" data-bs-target="#mkdocs_search_modal">Find</a>'
        '<div role="main" style="background: white">Text</div>'
        '<script>document.addEventListener("click", () => (document.title = "Own"), true)</script>'
        '<script src="/searchkit/instant.js" defer></script>'
    )
    shared_kit.write({"theme/b.html": page(body, "Theme", DARK)})
    view = tab()
    view.goto(servers[0].url + "/theme/b.html")
    view.get_by_text("Find").click()
    expect(view.get_by_role("dialog")).to_have_css("color-scheme", "light")
    expect(view).to_have_title("Theme")
