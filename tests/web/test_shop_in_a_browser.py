"""Facets, the dialog and the completions in Chromium, on a shop's own pages."""

import gzip
import os
import signal
import subprocess

import pytest
import requests
import trustme
from playwright.sync_api import expect

from tests.support import shop
from tests.support.kit import free_port, program, wait_until
from tests.support.servers import web_server
from tests.support.site import Reply, Site, page

PICTURE = Reply('<svg xmlns="http://www.w3.org/2000/svg"/>', type="image/svg+xml")
HOSTILE = """<style>nav ul, dialog, a {display: flex; color: #fff}
nav {overflow: hidden; height: 2em}</style>"""

# Playwright cannot drive the system's Firefox, so the pages drive themselves and tell the site.
DRIVE_THE_DIALOG = """<script>onload = async () => {
  document.body.dispatchEvent(new KeyboardEvent("keydown", {key: "/", bubbles: true}));
  const root = document.querySelector("searchkit-dialog").shadowRoot;
  const input = root.querySelector("input");
  input.value = "radio kitc";
  input.dispatchEvent(new InputEvent("input"));
  while (!root.querySelector("[role=option]")) await new Promise((go) => setTimeout(go, 50));
  const first = root.querySelector("[role=option]");
  await fetch(`/told?dialog=${first.checkVisibility()}${first.pathname}`);
  location = root.querySelector(".foot a").href;
}</script>"""
TRY_THE_POLICY = """<p id=foot onclick="window.clicked = true">Footer</p><script>
document.getElementById("foot").click();
const style = getComputedStyle(document.querySelector(".sk-results")).listStyleType;
fetch(`SITEtold?style=${style}&clicked=${Boolean(window.clicked)}`, {mode: "no-cors"});
</script>"""


@pytest.fixture(scope="module")
def site():
    made = Site({f"/{name}": text for name, text in shop.PAGES.items()})
    made.pages |= {"/kitchen.svg": PICTURE, "/boat.svg": PICTURE}
    yield made
    made.close()


@pytest.fixture(scope="module")
def url(shared_kit, site):
    shared_kit.write(shop.PAGES)
    shared_kit.run("crawl", shared_kit.files, "--base-url", site.url)
    shared_kit.configure("searchd.cnf", f"AllowOrigin {site.origin}\nTrustedProxy 127.0.0.1")
    address = shared_kit.searchd() + "search.cgi"
    for script in ("instant", "suggest"):
        site.pages[f"/{script}"] = page(
            f'<nav><form action="{address}"><input name=q aria-label=Find></form></nav>'
            f"<main><h1>Shop</h1><button data-searchkit>Open</button></main>"
            f'<script src="{address}?asset={script}.js" defer></script>',
            "Shop",
            HOSTILE,
        )
    return address


@pytest.fixture
def frontend(shared_kit):
    """Yield what writes a file in `frontend/`. No later test sees it, however this one ends."""
    files = []
    yield lambda name, text: files.append(shared_kit.configure(f"frontend/{name}", text))
    for file in files:
        file.unlink()


def test_facets_need_no_javascript(tab, url):
    view = tab(java_script_enabled=False)
    view.goto(url + "?q=radio")
    titles = view.locator(".sk-result h2")
    view.get_by_role("link", name="Sony 3").click()
    view.get_by_role("link", name="Add Acme").click()
    view.get_by_label("From").fill("100")
    view.get_by_role("button", name="Set").click()
    view.get_by_label("Order").select_option(label="Price, highest first")
    view.get_by_role("button", name="Apply").click()
    expect(titles).to_have_text(["Boat radio", "Car radio", "Garden radio"])
    view.get_by_role("link", name="Remove: Brand: Sony").click()
    expect(titles).to_have_text(["Car radio"])
    view.go_back()
    expect(view.locator(".sk-thumbnail")).to_have_count(1)


@pytest.mark.parametrize(
    ("width", "scheme", "colours"),
    [
        (360, "light", ""),
        (1200, "dark", ""),
        (1200, "dark", "--sk-accent: #0a7040"),
        (360, "dark", "--sk-paper: #fff"),
        (1200, "light", "--sk-paper: #111; --sk-accent: #fc0"),
    ],
)
def test_any_colours_stay_readable(tab, url, frontend, faults_of, width, scheme, colours):
    frontend("head.incl", f"<style>:root {{ {colours} }}</style>")
    view = tab(viewport={"width": width, "height": 800}, color_scheme=scheme)
    view.goto(url + "?q=radio&f=brand:sony")
    assert faults_of(view) == []


def test_the_theme_is_one_key(tab, url, shared_kit):
    shared_kit.configure("frontend/day.cnf", "Theme light")
    view = tab(color_scheme="dark")
    view.goto(url.replace("search.cgi", "day.cgi"))
    expect(view.locator("body")).to_have_css("background-color", "rgb(255, 255, 255)")


@pytest.mark.parametrize(("width", "scheme"), [(360, "light"), (1200, "dark")])
def test_the_dialog(tab, url, site, shared_kit, faults_of, width, scheme):
    def logged():
        return [
            line
            for log in shared_kit.index.glob("web/requests/*")
            for line in log.read_text().splitlines()
        ]

    view, before = tab(viewport={"width": width, "height": 800}, color_scheme=scheme), len(logged())
    view.goto(site.url + "instant")
    dialog = view.get_by_role("dialog")
    for opening in (lambda: view.keyboard.press("Control+k"), view.get_by_text("Open").click):
        opening()
        expect(dialog).to_be_visible()
        view.keyboard.press("Escape")
        expect(dialog).to_be_hidden()
    view.keyboard.press("/")
    view.keyboard.type("radio kitc", delay=30)
    expect(dialog.get_by_role("option").first).to_contain_text("Kitchen radio")
    expect(dialog.get_by_role("option").first.locator("img")).to_be_visible()
    assert (dialog.bounding_box()["width"] == width) == (width < 600)
    assert faults_of(view) == []
    view.keyboard.type("hen")
    view.keyboard.press("Enter")
    expect(view).to_have_url(site.url + "kitchen.html")
    wait_until(lambda: len(logged()) >= before + 2)
    clicked = f"click\tradio kitchen\t{site.url}kitchen.html\t1"
    assert sorted(logged()[before:]) == ["6\tradio kitchen", clicked]

    view.goto(site.url + "instant")
    view.get_by_label("Find").press_sequentially("boat", delay=50)
    expect(view.get_by_label("Find")).to_have_value("boat")
    dialog.get_by_role("link", name="All results").click()
    expect(view).to_have_url(url + "?pl=en&q=boat&partial=on")


def test_the_dialog_opens_no_stale_answer_and_waits_for_an_input_method(tab, url, site):
    view, held = tab(), []
    view.route("**/*partial=on*", lambda route: held.append(route))
    view.goto(site.url + "instant")
    view.keyboard.press("/")

    def answer():
        wait_until(lambda: view.wait_for_timeout(20) or held)
        held.pop().continue_()

    method = view.context.new_cdp_session(view)
    method.send("Input.imeSetComposition", {"text": "bo", "selectionStart": 2, "selectionEnd": 2})
    view.wait_for_timeout(300)
    assert held == []
    method.send("Input.insertText", {"text": "boat"})
    wait_until(lambda: view.wait_for_timeout(20) or held)
    view.get_by_role("combobox").fill("garden")
    answer()
    wait_until(lambda: view.wait_for_timeout(20) or held)
    expect(view.get_by_role("option", selected=True)).to_have_count(0)
    answer()
    expect(view.get_by_role("option")).to_contain_text(["Garden radio"])
    view.get_by_role("combobox").fill("desk")
    expect(view.get_by_role("link", name="All results")).to_have_attribute(
        "href", url + "?pl=en&q=desk&partial=on"
    )


def test_enter_leads_to_the_results_page_when_the_dialog_cannot_read_the_answer(tab, url, site):
    view = tab()
    allowed = {"Access-Control-Allow-Origin": "*"}
    view.route("**/*format=json*", lambda route: route.fulfill(body="<p>no", headers=allowed))
    view.goto(site.url + "instant")
    with view.expect_response("**/*view=instant*"):
        view.get_by_label("Find").click()
    view.keyboard.type("car")
    view.keyboard.press("Enter")
    expect(view).to_have_url(url + "?pl=en&q=car&partial=on")


def test_the_dialog_on_a_slow_link(tab, url, site):
    view = tab(viewport={"width": 360, "height": 700})
    view.goto(site.url + "instant")
    link = view.context.new_cdp_session(view)
    slow = {"offline": False, "latency": 200, "downloadThroughput": -1, "uploadThroughput": -1}
    link.send("Network.enable")
    link.send("Network.emulateNetworkConditions", slow)
    view.keyboard.press("/")
    options, typed = view.get_by_role("option"), 0
    while not options.count():  # it answers though the keys never pause
        view.keyboard.type("radio "[typed % 6], delay=30)
        typed += 1
        assert typed < 1_000
    assert view.evaluate("getComputedStyle(document.documentElement).overflow") == "hidden"
    view.get_by_role("combobox").fill("radio")
    expect(view.get_by_role("status")).to_contain_text("6 results")
    expect(options.first.locator(".price")).to_contain_text(".")

    view.get_by_role("combobox").fill("radio garden")
    view.keyboard.press("ArrowUp")
    chosen = view.get_by_role("option", selected=True).get_attribute("href")
    expect(options.first).to_contain_text("Garden")
    view.keyboard.press("Enter")
    expect(view).to_have_url(chosen)


@pytest.mark.parametrize("trouble", ["refused", "502", "hangs"])
def test_the_dialog_outlasts_an_outage(browser, url, site, trouble):
    def fail(route):
        if trouble == "502":
            route.fulfill(status=502, headers={"Access-Control-Allow-Origin": "*"})
        elif trouble == "refused":
            route.abort()

    with browser.new_context() as context:
        view = context.new_page()
        is_down = False
        view.route(url + "*", lambda route: fail(route) if is_down else route.continue_())
        view.goto(site.url + "instant")
        is_down = True
        view.keyboard.press("/")
        with view.expect_request("**/*q=boa*"):
            view.keyboard.type("boa")
        if trouble != "hangs":
            expect(view.get_by_role("status")).to_contain_text("does not answer")
        is_down = False
        view.keyboard.type("t" * (trouble == "hangs"))
        expect(view.get_by_role("option").first).to_contain_text("Boat", timeout=20_000)


def test_the_sort_menu_acts_at_once_and_agrees_after_back(tab, url):
    view = tab()
    view.goto(url + "?q=radio")
    view.get_by_label("Order").select_option("price")
    view.wait_for_url("**s=price*")
    view.go_back()
    expect(view.get_by_label("Order")).to_have_value("rate")
    expect(view.get_by_text("Cached copy").first).to_be_hidden()


@pytest.mark.parametrize("theme", ["", "Theme both"])
def test_a_sites_includes_keep_their_colours(tab, url, frontend, faults_of, theme):
    header = '<header style="background: #eee">Our <a href="/">shop</a></header>'
    frontend("top.incl", header)
    frontend("search.cnf", theme)
    view = tab(color_scheme="dark")
    view.goto(url + "?q=radio")
    assert faults_of(view) == []


def test_the_dialog_and_the_policy_in_firefox(url, site, frontend, tmp_path):
    def told():
        return [each.partition("?")[2] for each in site.paths if each.startswith("/told")]

    script = f'<script src="{url}?asset=instant.js" defer></script>'
    site.pages["/firefox"] = page(script + DRIVE_THE_DIALOG)
    (tmp_path / "user.js").write_text('user_pref("network.dns.disabled", true);')
    command = [program("firefox-esr"), "--headless", "--profile", tmp_path, site.url + "firefox"]
    frontend("bottom.incl", TRY_THE_POLICY.replace("SITE", site.url))
    environment = os.environ | {"HOME": str(tmp_path)}
    with subprocess.Popen(command, env=environment, start_new_session=True) as firefox:
        try:
            wait_until(lambda: len(told()) == 2, 120)
        finally:
            os.killpg(firefox.pid, signal.SIGKILL)
    assert told() == ["dialog=true/kitchen.html", "style=none&clicked=true"]


def test_the_dialog_is_small(url):
    assert len(gzip.compress(requests.get(url + "?asset=instant.js", timeout=60).content)) < 15_000


def test_completions_under_a_sites_own_styles(tab, url, site):
    view = tab()
    view.goto(site.url + "suggest")
    box = view.get_by_role("combobox")
    box.press_sequentially("gar")
    view.get_by_role("option", name="Garden radio").hover()
    box.press("Enter")
    expect(view).to_have_url(url + "?q=gar")
    view.goto(site.url + "suggest")
    box.press_sequentially("gar")
    expect(view.get_by_role("listbox")).to_be_visible()
    box.press("Escape")
    expect(view.get_by_role("listbox")).to_be_hidden()
    box.press("d")
    view.get_by_role("option", name="Garden radio").click()
    expect(view).to_have_url(site.url + "garden.html")


def test_tls_in_front(public_kit, url):
    authority, port, pem = trustme.CA(), free_port(), public_kit.home / "server.pem"
    authority.issue_cert("127.0.0.1").private_key_and_cert_chain_pem.write_to_path(pem)
    authority.cert_pem.write_to_path(public_kit.home / "ca.pem")
    lines = public_kit.run("deploy", "--cgi", public_kit.home, "--print", "nginx").stdout
    lines = lines.replace("127.0.0.1:8080", url.split("/")[2])
    lines += f"listen 127.0.0.1:{port} ssl; ssl_certificate {pem}; ssl_certificate_key {pem};"
    with web_server("nginx", public_kit.home, lines):
        secure = f"https://127.0.0.1:{port}/search/search.cgi"
        for form in ("opensearch", "atom"):
            options = {"q": "radio", "format": form}
            reply = requests.get(secure, options, verify=public_kit.home / "ca.pem", timeout=60)
            assert f'"{secure}?' in reply.text
