"""Tests what a later crawl changes, and that a broken site keeps its old pages."""

import os
import time

import pytest

from tests.support.site import Reply, links, moved, numbered, page, word

DATE = "Mon, 01 Jan 2024 00:00:00 GMT"


def canonical(text, target, title=""):
    return page(text, title, f'<link rel="canonical" href="{target}">')


def test_an_unchanged_site_sends_no_body_and_publishes_nothing(kit, serve):
    site = serve(numbered(5))
    kit.run("crawl", site.url)
    generation = os.readlink(kit.index / "search.db")
    site.asked.clear()
    assert kit.json("crawl")["fetched"] == {"new": 0, "changed": 0, "unchanged": 6}
    assert {asked.status for asked in site.asked} == {304, 404}
    assert os.readlink(kit.index / "search.db") == generation


def test_without_an_etag_the_date_is_sent_and_the_bytes_are_compared(kit, serve):
    own_date = '<meta name="dcterms.modified" content="2020-05-06">'
    pages = {"/": links("a"), "/a": page("otter", head=own_date)}
    site = serve(
        {p: Reply(body, headers={"Last-Modified": DATE}) for p, body in pages.items()},
        validators=False,
    )
    kit.run("crawl", site.url)
    assert kit.json("crawl")["fetched"]["unchanged"] == 2
    assert site.asked[-1].headers["If-Modified-Since"] == DATE
    assert [row["modified"][:10] for row in kit.rows("view")] == ["2024-01-01", "2020-05-06"]


def test_pages_come_change_and_go(kit, serve):
    site = serve(numbered(20))
    kit.run("crawl", site.url)
    home = links(*(f"/p{n}" for n in range(3, 20)), "/p0", "/p1", "/new")
    site.pages |= {
        "/": home,
        "/p0": Reply("", 404),
        "/p1": Reply("", 410),
        "/p3": page("heron " * 50),
        "/new": page("vole"),
    }
    kit.run("crawl")
    assert not {"/p0", "/p1", "/p2"} & set(kit.indexed())
    assert [kit.found(each) for each in ("heron", "vole", word(3))] == [["/p3"], ["/new"], []]


def test_a_failing_page_stays_with_its_links_until_its_time_is_up(kit, serve):
    site = serve(numbered(9) | {"/p0": links("deep", text="hub "), "/deep": page("heron")})
    kit.run("crawl", site.url)
    site.pages["/p0"] = Reply("", 502)
    kit.run("crawl")
    account = kit.json("why", site.origin + "/p0")
    assert (account["indexed"], account["reason"], kit.found("heron")) == (
        True,
        "server_error",
        ["/deep"],
    )
    kit.configure("spider.cnf", "KeepFailingDays 0.000001")
    time.sleep(0.1)  # that is 86 ms, and the commands above may take less
    kit.run("crawl")
    assert not {"/p0", "/deep"} & set(kit.indexed())


def test_one_result_for_each_page(kit, serve):
    pages = {
        **dict.fromkeys(("/guide/index.html", "/guide/?view=1", "/guide/"), page("otter")),
        "/print": canonical("heron, to print", "/heron"),
        "/heron": page("heron"),
        "/x": canonical("vole x", "/y"),
        "/y": canonical("vole y", "/x"),
        "/orphan": canonical("newt", "/gone"),
        "/wrong": canonical("toad", "/"),
        "/refresh": page("", head='<meta http-equiv="refresh" content="0;url=/heron">'),
    }
    site = serve({"/": links(*pages, "/heron?utm_source=x"), **pages})
    kit.run("crawl", site.url)
    assert kit.indexed() == ["/", "/guide/", "/heron", "/orphan", "/wrong", "/x"]
    assert kit.json("view", site.origin + "/refresh")["url"] == site.origin + "/heron"


BROKEN_SITES = {
    "everything gone": lambda _: {},
    "outage": lambda _: {"*": Reply("", 500), "/robots.txt": Reply("", 404)},
    "robots.txt fails": lambda pages: pages | {"/robots.txt": Reply("", 500)},
    "robots.txt forbids": lambda pages: pages | {"/robots.txt": "User-agent: *\nDisallow: /"},
    "login wall": lambda _: {"*": moved("/login", 302), "/login": page("Please log in")},
    "login for pages": lambda pages: {"/": pages["/"], "*": Reply("", 403)},
    "maintenance": lambda _: {"*": page("Back soon. " * 40)},
    "maintenance behind home": lambda pages: {"/": pages["/"], "*": page("Back soon. " * 40)},
    "blank pages": lambda pages: {"/": pages["/"], "*": lambda handler: page("", handler.path)},
    "maintenance with an id": lambda pages: {
        "/": pages["/"],
        "*": lambda h: page(f"{'Back soon. ' * 40} ref {id(h):x}{h.path}"),
    },
    "a login for each page": lambda pages: {
        "/": pages["/"],
        "*": lambda h: (
            page(f"Sign in to see {h.path} " * 20)
            if "?" in h.path
            else moved(f"/login?next={h.path}")
        ),
    },
    "own titles, one body": lambda pages: {
        "/": pages["/"],
        "*": lambda h: page("Please sign in. " * 20, h.path),
    },
    "noindex": lambda pages: {
        p: Reply(b, headers={"X-Robots-Tag": "noindex"}) for p, b in pages.items()
    },
    "no links": lambda pages: pages | {"/": page("home")},
}


@pytest.mark.parametrize("fault", BROKEN_SITES)
def test_a_broken_site_keeps_its_old_pages(kit, serve, fault):
    pages = numbered(8)
    site = serve(pages)
    kit.run("crawl", site.url)
    site.pages = BROKEN_SITES[fault](pages)
    assert "--force" in kit.run("crawl", "-q", status=1).stderr
    kit.run("index", "--rebuild")
    assert len(kit.found("otters")) == 8 and "/" in kit.found("home")
    site.pages = pages
    kit.run("crawl")
    assert kit.indexed() == sorted(pages)


def test_a_changed_setting_does_not_hide_a_broken_site(kit, serve):
    site = serve(numbered(8))
    kit.run("crawl", site.url)
    site.pages["/"] = page("Database error")
    kit.run("crawl", status=1)
    kit.configure("spider.cnf", "IgnoreRegex /p7")
    kit.run("crawl", site.url, "--delay", 0.001, status=1)
    assert len(kit.indexed()) == 8


def test_a_new_limit_or_converter_reads_unchanged_pages_again(kit):
    kit.configure("spider.cnf", 'MaxDocSize 1K\nConverter application/rtf text/plain "echo wrong"')
    kit.crawl_files({"a.html": "filler " * 300 + "otter", "b.rtf": "heron"})
    kit.configure("spider.cnf", "Converter application/rtf text/plain cat")
    kit.run("crawl")
    assert [kit.found(each) for each in ("otter", "heron", "wrong")] == [
        ["/a.html"],
        ["/b.rtf"],
        [],
    ]


@pytest.mark.parametrize("status", [404, 500])
def test_force_accepts_the_loss(kit, serve, status):
    site = serve(numbered(8))
    kit.run("crawl", site.url)
    site.pages |= {f"/p{n}": Reply("", status) for n in range(1, 8)}
    kit.run("crawl", status=1)
    kit.run("crawl", "--force")
    assert kit.indexed() == ["/", "/p0"]


def test_small_rounds_cannot_drain_a_site(kit, serve):
    site = serve(numbered(19))
    kit.run("crawl", site.url)
    statuses = []
    for first in range(0, 12, 3):
        site.pages |= {f"/p{n}": Reply("", 404) for n in range(first, first + 3)}
        statuses.append(kit.run("crawl", status=None).returncode)
    assert (statuses, len(kit.indexed())) == ([0, 0, 1, 1], 14)


def test_a_site_that_moves_loses_nothing(kit, serve):
    site = serve(numbered(8))
    kit.run("crawl", site.url)
    site.pages = numbered(8, "/moved/p")
    kit.run("crawl")
    assert kit.indexed() == sorted(site.pages)


def test_a_server_that_is_down_exits_2_and_keeps_the_pages(kit, serve):
    site = serve(numbered(8))
    kit.run("crawl", site.url)
    site.close()
    assert "old pages are kept" in kit.error("crawl")
    assert len(kit.indexed()) == 9


@pytest.mark.parametrize("way", ["forget", "reject"])
def test_a_site_that_is_dropped_is_no_loss_to_one_that_links_to_it(kit, serve, way):
    other = serve(numbered(6))
    site = serve({"/": links(*(other.origin + path for path in other.pages), text="home")})
    kit.run("crawl", site.url)
    if way == "forget":
        kit.run("crawl", other.url)
    else:
        kit.cgi("addurl.cgi", post={"url": other.url})
        said = kit.run("vagabond_daemon", "--once", "-v", "-unconfirmed").stdout
        assert "proposals --confirm" in said
        kit.run("proposals", "--confirm", "all")
        kit.run("vagabond_daemon", "--once", "-l", "-confirmed")
    assert len(kit.indexed()) == 8
    kit.run(*(("crawl", "--forget") if way == "forget" else ("proposals", "--reject")), other.url)
    assert kit.indexed() == ["/"]
    kit.run("crawl")
    assert kit.json("stortool")["documents"] == 1


def test_forgetting_a_site_lifts_no_hold_on_one_that_it_links_to(kit, serve):
    site = serve(numbered(6))
    other = serve({"/": links(*(site.origin + path for path in site.pages), text="other")})
    kit.run("crawl", site.url, other.url)
    home, site.pages["/"] = site.pages["/"], page("home")
    kit.run("crawl", status=1)
    kit.run("crawl", "--forget", other.url)
    assert len(kit.indexed()) == 7
    (held,) = kit.json("status", status=0)["held"]
    assert "6 of 7 pages" in held and "`crawl` with --force" in held
    site.pages["/"] = home
    kit.run("crawl")
    assert kit.json("status")["held"] == []
