"""What the console says of a query or of a change is so."""

import time

import pytest
import requests
from playwright.sync_api import expect

from searchkit import Index, UsageError
from searchkit.visitors import daily_totals, query_log
from tests.support.console import EDITOR, PAGES, Editor, start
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
    click(url, "rubbish bin", site.url + "waste", 9)
    assert offered() == ["Waste collection"]
    site.pages["/hr"] = page("<p>Another town has its own.", "Waste collection")
    kit.run("crawl")
    assert offered() == []


def test_a_new_pin_goes_first_and_an_undo_restores_the_order(kit, site, url):
    editor = Editor(url)
    editor.send(editor.open("pins"), "Add", query="bins", url=site.url + "waste")
    done = editor.send(editor.open("pins"), "Add", query="bins", url=site.url + "tomato")
    assert f"in this order: Tomatoes ({site.url}tomato); Waste collection" in done.text_content()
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
    assert len(editor.open("blocks").xpath("//button[.='Unblock']")) == 3
    for notice, word in zip(notices, words, strict=True):
        assert "It is back in the search" in editor.send(notice, "Undo").text_content()
        assert len(kit.found(word)) == 1
    assert kit.rows("remove", "--blocked") == []

    editor.send(editor.open("blocks"), "Remove and block", url=site.url + "tomato")
    del site.pages["/tomato"]
    assert "is not in the search" in editor.send(editor.open("blocks"), "Unblock").text_content()


def notice_on(shown):
    return shown.xpath("string(//*[@role='status' or @role='alert'])")


def test_a_page_and_its_copies_are_one_block(kit, site, url):
    site.pages |= {"/": page("<a href=waste>a</a><a href=a/copy>c</a>"), "/a/copy": PAGES["/waste"]}
    kit.run("crawl", "--force")
    editor, both = Editor(url), f"{site.url}waste, with its copies: {site.url}a/copy"
    done = editor.send(editor.open("blocks"), "Remove and block", url=site.url + "a/copy")
    assert f"Blocked {both}" in notice_on(done)
    done = editor.send(editor.open("blocks"), "Unblock")
    assert f"Unblocked {both}" in notice_on(done) and kit.found("rubbish") == ["/waste"]
    editor.send(done, "Undo")
    kit.run("crawl")
    assert (len(kit.rows("remove", "--blocked")), kit.found("rubbish")) == (2, [])


def test_unblocking_fetches_only_what_was_fetched_before(kit, site, url):
    site.pages |= {"/unlinked": page("An otter"), "/p/1": page("A heron")}
    editor = Editor(url)
    with Index(kit.data) as index:
        index.records([{"id": 1, "name": "Spade"}], url=site.url + "p/{id}")
        with pytest.raises(UsageError, match="row or a file"):
            index.fetch_again(site.url + "p/1")
    assert not editor.open("try", q="spade").xpath("//button[.='Fetch again']")
    for path in ("unlinked", "p/1"):
        done = editor.send(editor.open("blocks"), "Remove and block", url=site.url + path)
        assert "is not in the search" in notice_on(editor.send(done, "Undo"))
    assert kit.found("otter") == kit.found("heron") == []


def test_a_page_that_has_left_is_said_to(kit, site, url):
    editor = Editor(url)
    kit.run("pin", "bins", site.url + "tomato")
    del site.pages["/tomato"]
    assert "has left" in notice_on(editor.send(editor.open("try", q="ripen"), "Fetch again"))
    assert "the pin shows nothing" in editor.open("pins").text_content()
    editor.send(editor.open("blocks"), "Remove and block", url=site.url + "wa", prefix="on")
    assert kit.found("rubbish") == []


def test_a_second_press_and_going_back_tell_the_truth(url):
    editor = Editor(url)
    shown = editor.open("try", q="tomato")
    editor.send(shown, "Pin")
    done = editor.send(shown, "Pin")
    assert notice_on(done).startswith("Pinned")
    editor.send(done, "Undo")
    again = requests.get(done.base_url, auth=EDITOR, timeout=60)
    assert "Pinned" not in again.text


def test_a_deleted_commercial_is_named(url):
    editor = Editor(url)
    for text in ("Ale", "Beer"):
        editor.send(editor.open("commercials"), "Add", word="pub", html=text)
    done = editor.send(editor.open("commercials"), "Delete")
    assert "Removed a commercial for “pub”: Ale" in notice_on(done)


def test_an_undone_change_leaves_the_list_of_failures_as_it_was(kit, site, url):
    ask(url, "*")
    ask(url, "otter")
    site.pages["/hr"] = page("An otter")
    kit.run("crawl")
    assert faults(kit) == {"otter": ("mended", 0)}
    ask(url, "otter")
    kit.run("pin", "otter", site.url + "tomato")
    kit.run("pin", "--remove", "otter")
    assert faults(kit) == {"otter": ("unclicked", 0)}
    click(url, "otter", site.url + "hr")
    kit.run("pin", "otter", site.url + "hr")
    click(url, "otter", site.url + "hr", 2)
    kit.run("pin", "otter", site.url + "waste")
    kit.run("pin", "--remove", "otter", site.url + "waste")
    assert faults(kit) == {"otter": ("mended", 2)}


def test_a_rejection_names_and_restores_the_proposals_that_it_covers(kit, serve, url):
    other, editor = serve({}), Editor(url)
    spam, good = (other.url + "blog/" + name for name in ("spam", "good"))
    for address in (spam, good):
        requests.post(url + "addurl.cgi", {"url": address}, timeout=60)
    done = editor.send(editor.open("proposals"), "Reject")
    assert f"blog/, such as {good}" in notice_on(done)
    editor.send(done, "Undo")
    assert [row["status"] for row in kit.rows("proposals")] == ["unconfirmed"] * 2
    confirmed = editor.send(editor.open("proposals"), "Confirm")
    kit.run("proposals", "--reject", *{spam, good} - {confirmed_of(kit)})
    assert "a rejection covers its folder" in notice_on(editor.send(confirmed, "Undo", 400))


def confirmed_of(kit):
    return next(row["url"] for row in kit.rows("proposals") if row["status"] == "confirmed")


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
    today, stored = query_log.day_of(time.time()), kit.index / "web" / daily_totals.TOTALS_FILE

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
