"""What the console says of a query or of a change is so."""

import time

import pytest
import requests
from playwright.sync_api import expect

from searchkit import Index
from searchkit.visitors import daily_totals, query_log
from tests.support.console import PAGES, Editor, start
from tests.support.kit import wait_until
from tests.support.site import page


@pytest.fixture
def site(serve):
    return serve(PAGES)


@pytest.fixture
def url(kit, site):
    return start(kit, site)


def ask(url, query, times=1, **options):
    for _ in range(times):
        requests.get(url, {"q": query, **options}, timeout=60)


def click(url, query, address, times=1):
    for _ in range(times):
        told = {"q": query, "url": address, "position": 1}
        requests.post(url + "search.cgi?view=click", told, timeout=60)


def faults(kit):
    return {row["query"]: (row["fault"], row["clicks"]) for row in kit.rows("mend")}


def test_a_pinned_query_stays_mended_and_counts_later_clicks(kit, site, url):
    for query in ("tomato", "bin day"):
        ask(url, query)
    click(url, "bin day", site.url + "tomato", 2)
    for query in ("tomato", "bin days"):
        kit.run("pin", query, site.url + "waste")
    assert faults(kit) == {"tomato": ("mended", 0), "bin day": ("mended", 0)}
    for query in ("tomato", "bin day"):
        click(url, query, site.url + "waste")
    for number in range(25):
        ask(url, f"zzz{number}", 2)
    found = faults(kit)
    assert (found["tomato"], found["bin day"], len(found)) == (("mended", 1), ("mended", 1), 22)


def test_a_search_that_a_filter_emptied_is_no_failure(kit, url):
    ask(url, "tomato", type="pdf")
    report = kit.json("sestat")
    assert (report["searches"], report["unclicked"], faults(kit)) == (1, [], {})


def test_a_synonym_is_offered_only_where_clicks_agree(kit, site, url):
    def offered():
        return [remedy["synonym"] for remedy in kit.json("mend")["remedies"] if remedy["synonym"]]

    ask(url, "rubbish bin")
    assert offered() == []
    click(url, "rubbish bin", site.url + "waste", 3)
    assert offered() == ["Waste collection"]
    click(url, "rubbish bin", site.url + "tomato", 2)
    assert offered() == []


def test_a_new_pin_goes_first_and_an_undo_restores_the_order(kit, site, url):
    editor = Editor(url)
    editor.send(editor.open("pins"), "Add", query="bins", url=site.url + "waste")
    done = editor.send(editor.open("pins"), "Add", query="bins", url=site.url + "tomato")
    assert "in this order: Tomatoes; Waste collection" in done.text_content()
    assert "follows 2 other pins" in kit.run("pin", "bins", site.url + "hr").stdout
    editor.send(editor.open("pins"), "Put first")
    assert kit.found("bins") == ["/waste", "/tomato", "/hr"]
    shown = editor.open("pins")
    shown.xpath("//ul[@class='sk-items']/li")[0].drop_tree()
    editor.send(editor.send(shown, "Delete"), "Undo")
    assert kit.found("bins") == ["/waste", "/tomato", "/hr"]


def test_undoing_blocks_brings_each_page_back(kit, site, url):
    site.pages |= {"/": page("<a href=waste>a</a><a href=tomato>b</a><a href=copy/of/it>c</a>")}
    site.pages["/copy/of/it"] = PAGES["/waste"]
    kit.write({"a.html": page("<p>An otter swims.", "Otter")})
    kit.run("crawl")
    kit.run("crawl", kit.files)
    editor, words = Editor(url), ("rubbish", "ripen", "otter")
    notices = [editor.send(editor.open("try", q=word), "Remove") for word in words]
    assert len(editor.open("blocks").xpath("//button[.='Unblock']")) == 4
    for notice, word in zip(notices, words, strict=True):
        assert "It is back in the search" in editor.send(notice, "Undo").text_content()
        assert len(kit.found(word)) == 1
    assert kit.rows("remove", "--blocked") == []

    editor.send(editor.open("blocks"), "Remove and block", url=site.url + "tomato")
    del site.pages["/tomato"]
    assert "is not in the search" in editor.send(editor.open("blocks"), "Unblock").text_content()


def test_a_confirmed_site_is_refreshed_and_leaves_with_its_verdict(kit, serve, url):
    other, editor = serve({"/": page("Herons nest here")}), Editor(url)
    requests.post(url + "addurl.cgi", {"url": other.url}, timeout=60)
    confirmed = editor.send(editor.open("proposals"), "Confirm")
    kit.run("crawl")
    other.pages["/"] = page("Egrets nest here")
    editor.send(editor.open("overview"), "Crawl again")
    wait_until(lambda: "crawl ended well" in editor.open("overview").text_content())
    assert kit.found("egrets") == ["/"]
    editor.send(confirmed, "Undo")
    assert kit.found("egrets") == []
    kit.run("crawl")
    assert (kit.found("egrets"), kit.json("proposals")["status"]) == ([], "unconfirmed")


def test_the_focus_stays_at_the_row_and_buttons_have_their_own_names(tab, kit, site, url):
    for number, query in enumerate(("tomato bin", "rubbish bin", "secret bin", "zzz")):
        ask(url, query, 5 - number)
    view = tab(http_credentials={"username": "ed", "password": "pw"}, java_script_enabled=False)
    view.goto(url + "console.cgi?tab=mend")
    names = view.locator("main button").evaluate_all("all => all.map((one) => one.ariaLabel)")
    assert len(set(names)) == len(names) > 6
    expect(view.locator("li li").first).to_contain_text(site.url + "tomato")
    view.get_by_role("button", name=f"Pin: rubbish bin, {site.url}waste").press("Enter")
    expect(view.get_by_role("status")).to_be_focused()
    for _ in range(2):
        view.keyboard.press("Tab")
    expect(view.get_by_role("link", name="“secret bin”")).to_be_focused()


def test_daily_totals_read_only_what_is_new(kit, site):
    kit.run("crawl", site.url)
    today, stored = query_log.day_of(time.time()), kit.index / "web" / daily_totals.NAME

    def totals():
        with Index(kit.data) as index:
            report = index.queries(days=1)
        return report.days[today], report.failures_by_day[today], report.clicks_by_day[today]

    query_log.note(kit.folder, "a weak", 3, 30)
    query_log.note(kit.folder, "b", 3, 30, query_log.WEAK)
    assert totals() == (2, 1, 0)
    query_log.note(kit.folder, "c", 0, 30)
    query_log.note_click(kit.folder, "b", site.url, 1, 30)
    stored.write_text(stored.read_text().replace("[2,", "[1002,"))
    assert totals() == (1003, 2, 1)
    stored.write_text('{"x": [null')
    assert totals() == (3, 2, 1)
