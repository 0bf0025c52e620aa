"""Pages are published at once: by `push`, by the library, and through IndexNow."""

import threading

import pytest
import requests

from searchkit import Index
from searchkit.errors import RequestError
from searchkit.visitors import indexnow
from tests.support.kit import BASE, wait_until
from tests.support.rows import on_disk
from tests.support.site import Reply, moved, numbered, page, word

pytestmark = pytest.mark.each_backend
KEY = "0123456789abcdef"


@pytest.fixture
def site(kit, serve):
    made = serve(numbered(6))
    kit.run("crawl", made.url)
    return made


def test_a_push_works_while_a_crawl_runs(kit, site):
    release = threading.Event()
    site.pages |= {
        "/p5": lambda _: release.wait(60) and page("otters " * 50),
        "/new": page("heron"),
    }
    site.asked.clear()
    crawl = kit.start("crawl")
    wait_until(lambda: "/p5" in site.paths)
    kit.run("push", site.url + "new")
    kit.run("push", site.url + "p5", "-", stdin="<p>Grüße " + "vole " * 50)
    for _ in range(2):
        assert (kit.found("heron"), kit.found("grüße")) == (["/new"], ["/p5"])
        release.set()
        assert crawl.wait(60) == 0


def slow_push(kit, site, path, answer):
    """Start a push, and return what lets its server answer and gives its exit status."""
    release = threading.Event()
    site.pages[path] = lambda _: release.wait(60) and answer
    site.asked.clear()
    push = kit.start("push", site.url + path[1:])
    wait_until(lambda: path in site.paths)
    return lambda: release.set() or push.wait(60)


def test_a_push_outlasts_a_crawl_that_ends_while_it_fetches(kit, site):
    finish = slow_push(kit, site, "/new", page("heron"))
    kit.run("crawl")
    assert finish() == 0 and kit.found("heron") == ["/new"]


@pytest.mark.parametrize("later", ["push", "block"])
def test_a_slow_push_undoes_no_later_write(kit, site, later):
    finish = slow_push(kit, site, "/p2", page("heron"))
    site.pages["/p2"] = Reply("", 404)
    kit.run(*(["push"] if later == "push" else ["remove", "--block"]), site.url + "p2", status=None)
    finish()
    assert kit.found("heron") == [] and "/p2" not in kit.indexed()
    assert "heron" not in on_disk(kit.index)


def test_a_file_stays_until_it_is_removed(kit, site):
    kit.write({"notes.md": "# Notes\n\nThe heron."})
    kit.run("push", site.url + "notes", kit.files / "notes.md")
    kit.run("stortool", "--backup", kit.home / "b.zip")
    for command in (
        ["crawl"],
        ["vagabond_daemon", "--once"],
        ["index", "--rebuild"],
        ["stortool", "--restore", kit.home / "b.zip", "-w"],
    ):
        kit.run(*command)
        assert kit.found("title:notes") == ["/notes"], command
    assert "/notes" not in site.paths
    kit.run("remove", site.url + "notes")
    kit.run("crawl")
    assert kit.found("heron") == []
    kit.run("push", site.url + "notes", "-", "--type", "txt", stdin="heron again")
    assert kit.found("heron") == ["/notes"]


def test_a_fetched_page_is_refreshed_and_leaves_when_it_is_gone(kit, site):
    site.pages |= {"/a": page("heron"), "/b": page("stork"), "/old": moved("/b")}
    for name in ("a", "old"):
        kit.run("push", site.url + name)
    site.pages["/a"] = Reply("oops", 500)
    assert "server reported an error" in kit.error("push", site.url + "a")
    site.pages["/b"] = page("crane")
    kit.run("crawl")
    assert (kit.found("heron"), kit.found("crane")) == (["/a"], ["/b"])
    for name in ("/a", "/b", "/p1"):
        del site.pages[name]
    for name in ("a", "p1"):
        assert kit.json("push", site.url + name, status=0)["reason"] == "not_found"
    assert kit.found(f"heron {word(1)}") == []
    kit.run("crawl")
    assert kit.found("crane") == []


def test_why_tells_what_a_push_has_found(kit, site):
    hidden = '<meta name="robots" content="noindex"><title>Voles</title>'
    site.pages |= {"/down": Reply("", 500), "/hidden": hidden, "/old": moved("/p1")}
    reasons = {"gone": "not_found", "down": "server_error", "hidden": "noindex", "old": "redirect"}
    for path in reasons:
        kit.run("push", site.url + path, status=None)
    assert {path: kit.reason(site.url + path) for path in reasons} == reasons
    kit.run("crawl")
    assert {kit.reason(site.url + path) for path in reasons} == {"unlinked"}


def test_pushes_obey_blocks_access_and_limits(kit):
    kit.configure("spider.cnf", "MaxDocSize 1K\nMaxFileSize 2K")
    kit.configure("access.cnf", f"Restrict {BASE}hr/ @hr")
    kit.run("push", BASE + "hr/pay", "-", stdin="<p>severance " + "x " * 900 + "ending")
    assert [kit.found("severance", *user) for user in ([], ["--as", ""])] == [["/hr/pay"], []]
    assert kit.found("ending") == []
    assert "larger than the limit" in kit.error(
        "push", BASE + "hr/pay", "-", stdin="%PDF-" + "x" * 3000
    )
    assert "cannot be read" in kit.error("push", BASE + "hr/pay", "-", stdin="%PDF-torn")
    assert kit.found("severance") == ["/hr/pay"]
    kit.run("remove", "--block", BASE + "hr/pay")
    assert "blocked" in kit.error("push", BASE + "hr/pay", "-", stdin="<p>again")


def test_many_pushes_leave_few_files(kit):
    with Index(kit.data) as index:
        pushed = index.push_many((f"{BASE}{n}", f"<p>otter {word(n)}") for n in range(250))
        assert len(pushed) == 250 and all(each.indexed for each in pushed)
        for n in range(30):
            index.push(f"{BASE}new{n}", f"<h1>Héron {word(n)}</h1>text", type="text/html")
            assert index.search("heron").total == n + 1
    assert len(list(kit.index.glob("generations/*.db"))) < 10


def test_indexnow(kit, site):
    kit.configure("searchd.cnf", f"IndexNowKey {KEY}\nRequireUser yes")
    url = kit.searchd() + "indexnow.cgi"

    def get(**options):
        return kit.cgi("indexnow.cgi", **{"key": KEY, "url": site.url + "a"} | options).status

    def post(addresses, host=site.host):
        return requests.post(
            url, json={"host": host, "key": KEY, "urlList": addresses}, timeout=60
        ).status_code

    refused = [
        get(key=""),
        get(key="short"),
        get(key=KEY[::-1]),
        get(url="x"),
        get(url="http://other.test/"),
    ]
    assert refused == [400, 422, 403, 400, 422]
    assert [post([site.url], "other.test"), post([site.url] * 10_001), post("x"), post([1])] == [
        422,
        400,
        400,
        400,
    ]
    assert requests.post(url, data="{", timeout=60).status_code == 400
    assert not indexnow.queued(kit.folder)

    site.pages |= {"/a": page("heron"), "/b": page("stork")}
    assert get() == 200
    kit.run("crawl")
    assert kit.found("heron") == ["/a"]
    kit.run("vagabond_daemon", "-d", "-l", "-confirmed")
    assert post([f"{site.url}b#{'x' * 60}{n}" for n in range(10_000)]) == 200
    assert wait_until(lambda: kit.found("stork")) == ["/b"]


def test_the_queue_is_bounded_and_not_trusted(kit, site, serve, monkeypatch):
    other = serve({"*": page("heron")})
    monkeypatch.setattr(indexnow, "MOST_WAITING", 1)
    indexnow.submit(kit.folder, [other.host + "/"], [other.url])
    with pytest.raises(RequestError) as raised:
        indexnow.submit(kit.folder, [site.host + "/"], [site.url])
    assert raised.value.status == 429
    kit.run("vagabond_daemon", "--once", "-l")
    assert (other.asked, indexnow.queued(kit.folder)) == ([], {})


def test_an_outage_cannot_drain_the_index_through_pushes(kit, site):
    site.pages.clear()
    with Index(kit.data) as index:
        index.push_many((f"{site.url}p{n}", None) for n in range(6))
        assert index.count() == 7
