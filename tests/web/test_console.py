"""An editor sees which searches fail and mends them, and nobody else can."""

from concurrent.futures import ThreadPoolExecutor

import pytest
import requests
from playwright.sync_api import expect

from searchkit.console.routing import TABS
from tests.support.console import EDITOR, PAGES, Editor, start
from tests.support.kit import wait_until
from tests.support.site import moved, page

HOSTILE = '<script>alert(1)</script> "x'


@pytest.fixture
def site(serve):
    return serve(PAGES)


@pytest.fixture
def url(kit, site):
    return start(kit, site)


def test_the_whole_job(tab, kit, site, url, faults_of):
    visitor = tab()
    for query in ("rubbish bin", "bin day", "bin day", HOSTILE):
        visitor.goto(url + "?q=" + requests.utils.quote(query))
        if query == "rubbish bin":
            visitor.get_by_role("link", name="Waste collection").click()
            wait_until(lambda: kit.json("sestat")["clicks"] == 1)
    visitor.reload()
    assert kit.json("sestat")["searches"] == 4

    login = {"username": "ed", "password": "pw"}
    view = tab(http_credentials=login, java_script_enabled=False)
    view.goto(url + "console.cgi")
    view.get_by_role("link", name="See what to mend").click()
    first = view.locator(".sk-console > ul > li").first
    expect(first).to_contain_text("“bin day”2 searches, 0 clicks; its best result lacks a word")
    expect(first.locator("li").first).to_contain_text("Waste collectionclicked for “rubbish bin”")
    first.get_by_role("button", name="Pin").first.press("Enter")
    expect(view.get_by_role("status")).to_contain_text("Pinned")
    view.get_by_role("link", name="bin day").click()
    expect(view.get_by_role("heading", level=2).first).to_have_text("Pinned Waste collection")

    visitor.goto(url + "?q=Bin+days")
    visitor.goto(url + "?q=bin+day")
    visitor.get_by_role("link", name="Waste collection").click()
    wait_until(lambda: kit.json("sestat")["clicks"] == 2)
    view.get_by_role("link", name="To mend").click()
    expect(view.locator("h2:text('Mended') + ul")).to_contain_text("“bin day”3 searches, 1 click")
    assert f"click\tbin day\t{site.url}waste\n" in kit.run("sestat", "--judged").stdout

    for width, scheme in ((360, "dark"), (1200, "light")):
        looks = tab(
            http_credentials=login, viewport={"width": width, "height": 800}, color_scheme=scheme
        )
        for name in TABS:
            looks.goto(url + f"console.cgi?tab={name}&q={'day,bin' * (name in 'try synonyms')}")
            assert faults_of(looks) == [], name

    view.get_by_role("link", name="Changes").click()
    view.get_by_role("button", name="Undo").click()
    expect(view.get_by_role("status")).to_contain_text("Unpinned")
    assert kit.rows("pin") == []


def test_the_dialog_logs_what_the_visitor_settled_on(tab, kit, site, url):
    site.pages["/find"] = page(f'<script src="{url}search.cgi?asset=instant.js"></script>Hello')
    view = tab()
    view.goto(site.url + "find")
    view.keyboard.press("/")
    view.get_by_role("combobox").fill("Gießen")
    wait_until(lambda: view.wait_for_timeout(50) or kit.json("sestat")["misses"])
    view.get_by_role("combobox").fill("tom")
    view.get_by_role("option", name="Tomatoes").click()
    wait_until(lambda: (found := kit.json("sestat"))["clicks"] and found["searches"] == 2)
    report = kit.json("sestat")
    assert (report["not_found"], report["clicked"]) == (
        [{"text": "Gießen", "count": 1}],
        [{"text": "tom", "count": 1}],
    )


def test_every_change_acts_at_once_and_can_be_undone(kit, site, url):
    def state():
        names = ("pin", "synonyms", "bonus", "commercials", "proposals")
        lists = [[row | {"time": 0} for row in kit.rows(name)] for name in names]
        return lists, kit.rows("remove", "--blocked"), [row["query"] for row in kit.rows("mend")]

    requests.get(url, {"q": "garbage"}, timeout=60)
    requests.post(url + "addurl.cgi", {"url": "https://other.test/"}, timeout=60)
    editor, before = Editor(url), state()
    assert "It changes none" not in editor.open("synonyms", q="garbage, rubbish").text_content()
    for tab, query, button, filled in (
        ("synonyms", "garbage, rubbish", "Save", {}),
        ("mend", "", "Dismiss", {}),
        ("try", "tomato", "Set", {"bonus": "50"}),
        ("try", "tomato", "Remove", {}),
        ("pins", "", "Add", {"query": "pay", "url": "pay.test/a", "title": HOSTILE}),
        ("commercials", "", "Add", {"word": "bin", "html": "<b>Bins</b>", "price": "2"}),
        ("proposals", "", "Reject", {}),
        ("proposals", "", "Confirm", {}),
    ):
        done = editor.send(editor.open(tab, q=query), button, **filled)
        assert state() != before and not done.xpath("//main//script | //main//b"), button
        editor.send(done, "Undo")
        assert state() == before, button
    assert kit.found("ripen") == ["/tomato"]
    assert {row["author"] for row in kit.rows("mend", "--edits")} == {"ed"}


def test_two_editors_lose_nothing(kit, site, url):
    one, other = Editor(url), Editor(url, ("other", "pw"))
    pages = [editor.open("try", q="tomato") for editor in (one, other)]
    done = one.send(pages[0], "Set", bonus="10")
    assert "set meanwhile" in other.send(pages[1], "Set", 409, bonus="20").text_content()
    other.send(other.open("try", q="tomato"), "Set", bonus="20")
    one.send(done, "Undo", 409)
    form = one.open("pins")
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(lambda n: one.send(form, "Add", query=f"q{n}", url=site.url), range(8)))
    assert (kit.json("bonus", site.url + "tomato")["bonus"], len(kit.rows("pin"))) == (20, 8)


def test_nobody_else_reads_or_changes_anything(kit, site, url):
    for login, status in ((None, 401), (("ed", "wrong"), 401), (("visitor", "pw"), 403)):
        assert requests.get(url + "console.cgi", auth=login, timeout=60).status_code == status
    editor, pin = Editor(url), {"query": "a", "url": site.url}
    form = editor.open("pins")
    editor.send(form, "Add", 403, token="", **pin)
    editor.send(form, "Add", 403, {"Sec-Fetch-Site": "same-site"}, **pin)
    Editor(url, ("other", "pw")).send(form, "Add", 403, **pin)
    editor.open("pins", **dict(form.forms[-1].form_values()) | pin)
    assert kit.rows("pin") == []
    kit.configure("searchd.cnf", "")
    assert requests.get(url + "console.cgi", auth=EDITOR, timeout=60).status_code == 403


def test_under_cgi_it_shows_the_commands(kit, site):
    kit.run("crawl", site.url)
    kit.configure("searchd.cnf", "AdminUser ed")
    kit.run("synonyms", "bin day", "waste")
    reply = kit.cgi("console.cgi", tab="synonyms", environment={"REMOTE_USER": "ed"})
    assert not reply.select("//form[@method='post']")
    assert reply.select("//code/text()") == [
        "searchkit synonyms --index=default --remove -- 'bin day' waste"
    ]


def test_a_recrawl_outlives_the_request_and_fetches_confirmed_sites(kit, site, serve, url):
    other = serve({"/": page("Herons nest here")})
    requests.post(url + "addurl.cgi", {"url": other.url}, timeout=60)
    assert kit.json("status")["proposals"] == 1
    assert "wait: 1" in requests.get(url + "servrep.cgi", auth=EDITOR, timeout=60).text
    editor = Editor(url)
    editor.send(editor.open("proposals"), "Confirm")
    site.pages["/waste"] = page("Otters now", "Waste collection")
    assert "Running" in editor.send(editor.open("overview"), "Crawl again").text_content()
    wait_until(lambda: "crawl ended well" in editor.open("overview").text_content())
    assert (kit.found("otters"), kit.found("herons")) == (["/waste"], ["/"])


def test_only_clicks_that_could_have_happened_count(kit, site, url):
    def click(path, position=1):
        told = {"q": "bin", "url": site.url + path, "position": position}
        assert requests.post(url + "search.cgi?view=click", told, timeout=60).status_code == 204
        return kit.json("sestat")["clicks"]

    kit.configure("access.cnf", f"Restrict {site.url}hr ed")
    assert [click("hr"), click("made-up"), click("waste", "0"), click("waste#top")] == [0, 0, 0, 1]
    kit.configure("searchd.cnf", "ClickLog no")
    assert click("waste") == 1


def test_a_refused_form_keeps_what_was_typed(kit, site, url):
    editor = Editor(url)
    typed = {"query": "a", "url": "news/a.html", "title": "News", "text": "Kept"}
    refused = editor.send(editor.open("pins"), "Add", 400, **typed)
    assert typed.items() <= dict(refused.forms[-1].form_values()).items()
    alone = requests.get(url + "console.cgi?tab=synonyms&q=shovel", auth=EDITOR, timeout=60)
    assert (alone.status_code, 'value="shovel"' in alone.text) == (400, True)


def test_a_pin_can_be_changed_after_its_page_has_moved(kit, site, url):
    editor, pin = Editor(url), {"query": "می\u200cخواهم", "url": site.url + "waste"}
    editor.send(editor.open("pins"), "Add", **pin)
    assert "so already" in editor.send(editor.open("pins"), "Add", **pin).text_content()
    site.pages |= {"/waste": moved("/bins"), "/bins": PAGES["/waste"]}
    kit.run("crawl")
    editor.send(editor.open("pins"), "Save", title="Bins")
    assert [row["title"] for row in kit.rows("pin")] == ["Bins"]
    editor.send(editor.open("pins"), "Delete")
    assert kit.rows("pin") == []


def test_a_query_that_finds_only_closed_pages_is_not_mended(kit, site, url):
    kit.configure("access.cnf", f"Restrict {site.url}hr ed")
    requests.get(url, {"q": "salaries"}, timeout=60)
    assert kit.json("mend")["fault"] == "closed"
