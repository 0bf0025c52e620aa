"""Tests which pages a start URL, a folder or a run of `robot` takes in."""

import os

import pytest

from tests.support.kit import BASE
from tests.support.site import Reply, links, moved, numbered, page


def test_a_crawl_stays_on_its_host_and_under_its_folder(kit, serve):
    other = serve({"/docs/x": page("other")})
    site = serve(
        {
            "/docs/": links("a", "../up", "login", other.origin + "/docs/x"),
            "/docs/a": page("otter"),
            "/docs/login": moved("/up"),
        }
    )
    kit.run("crawl", site.origin + "/docs/")
    assert kit.indexed() == ["/docs/", "/docs/a"]
    assert "/up" not in site.paths and not other.asked


def test_the_scope_moves_with_the_start_url(kit, serve):
    new = serve({"/new/": links("a", "/out"), "/new/a": page("otter")})
    kit.run("crawl", serve({"*": moved(new.origin + "/new/")}).origin + "/old/")
    assert kit.indexed() == ["/new/", "/new/a"]


@pytest.mark.parametrize(
    ("start", "first"), [("/docs/", "/docs/intro/"), ("/docs/", "/docs"), ("/docs", "/docs/")]
)
def test_a_folder_that_leads_into_itself_stays_the_scope(kit, serve, start, first):
    site = serve(
        {
            start: moved(first),
            first: links("/docs/a", "/blog"),
            "/docs/a": page("a"),
            "/blog": page("b"),
        }
    )
    kit.run("crawl", site.origin + start)
    assert set(kit.indexed()) == {first, "/docs/a"}


def test_a_rule_that_is_added_during_a_pause_holds_for_the_rest(kit, serve):
    kit.configure("sets.cnf", f"Server {serve(numbered(30)).origin}")
    kit.run("crawl", "--max-pages", 3)
    kit.configure("spider.cnf", "IgnoreRegex /p2")
    kit.run("crawl")
    assert len(kit.indexed()) == 20


def test_options_are_remembered_and_a_start_point_can_be_forgotten(kit, serve):
    site = serve({"/": links("a"), "/a": links("b", text="a"), "/b": page("b")})
    kit.run("crawl", site.url, "--depth", 1)
    kit.crawl_files({"f.html": "file"})
    kit.run("crawl")
    assert kit.indexed() == ["/", "/a", "/f.html"]
    kit.run("crawl", site.url)
    assert kit.indexed() == ["/", "/a", "/b", "/f.html"]
    assert len(kit.rows("crawl", "--forget", site.host, "--dry-run")) == 3
    kit.run("crawl", "--forget", site.host)
    assert kit.indexed() == ["/f.html"]
    assert str(kit.files) in kit.error("crawl", "--forget", site.host)


def test_a_page_stays_while_any_source_reaches_it(kit, serve):
    site = serve(numbered(2))
    kit.run("crawl", site.url)
    kit.run("robot", site.origin + "/p1")
    kit.run("crawl", "--forget", site.url)
    assert kit.indexed() == ["/p1"]


def test_max_pages(kit, serve):
    site = serve(numbered(9))
    kit.run("crawl", site.url, "--max-pages", 4)
    assert len(kit.indexed()) == 4 == len([path for path in site.paths if "." not in path])


@pytest.mark.parametrize(
    ("flags", "expected"),
    [
        ((), ["/d/", "/d/in", "/far", "/up"]),
        (("-l",), ["/d/", "/d/in", "/up"]),
        (("-local", "-Local"), ["/d/", "/d/in"]),
    ],
)
def test_robot_flags(kit, serve, flags, expected):
    kit.configure("spider.cnf", "PrivateNetwork 127.0.0.0/8")
    other = serve({"/far": page("far")})
    site = serve(
        {
            "/d/": links("in", "/up", other.origin + "/far"),
            "/d/in": links("deep", text="in"),
            "/up": page("up", "Up there"),
        }
    )
    printed = kit.run("robot", *flags, "-v", "-i", site.origin + "/d/", 1).stdout
    assert kit.indexed() == expected
    assert "/d/in: new" in printed and "text/html" in printed


def test_a_folder_is_walked_whole_but_for_dot_files_and_links_out(kit, tmp_path):
    kit.write(
        {
            "a b/é#1%.html": "otter",
            ".git/x.html": "secret",
            "x.php": "<html><?php $a->secret ?>",
            "sub/index.html": "sub",
            "home.html": '<a href="sub/">vole</a>',
        }
    )
    (tmp_path / "private.html").write_text("secret")
    (kit.files / "out.html").symlink_to(tmp_path / "private.html")
    (kit.files / "loop").symlink_to(kit.files)
    os.mkfifo(kit.files / "pipe.html")
    (kit.files / os.fsdecode(b"caf\xe9.html")).write_text("latin")
    kit.crawl_files({})
    assert kit.indexed() == [
        "/a%20b/%C3%A9%231%25.html",
        "/caf%E9.html",
        "/home.html",
        "/sub/",
    ]
    assert "/sub/" in kit.found("vole")
    reasons = [kit.reason(BASE + path) for path in ("out.html", ".git/x.html", "none.html")]
    assert reasons == ["leaves_folder", "hidden_file", "no_file"]


def test_a_folder_that_is_missing_keeps_its_pages(kit):
    kit.crawl_files({"a.html": "otter"})
    kit.files.rename(kit.home / "unmounted")
    assert str(kit.files) in kit.error("crawl")
    assert kit.indexed() == ["/a.html"]


def test_list_links(kit, serve):
    site = serve(
        {
            "/": moved("/d/"),
            "/d/": links("a#x", "a", "//other.test/b", "mailto:x@y"),
            "/none": page(""),
        }
    )
    assert kit.run("list_links", site.url).stdout.split() == [
        site.origin + "/d/a",
        "http://other.test/b",
    ]
    kit.run("list_links", site.origin + "/none", status=1)
    assert "404" in kit.error("list_links", site.origin + "/missing")


@pytest.mark.parametrize(
    ("start", "cause"),
    [
        ("http://", "not a web address"),
        ("./nowhere", "no folder"),
        ("http://me:pw@127.0.0.1/", "secrets.cnf"),
    ],
)
def test_a_bad_start_point_gets_one_line(kit, start, cause):
    assert cause in kit.error("crawl", start)


def test_a_start_url_that_cannot_be_read_is_not_remembered(kit, serve):
    site = serve({"/": Reply("", 404)})
    assert "HTTP 404" in kit.error("crawl", site.url)
    site.close()
    assert "connection failed" in kit.error("crawl", site.url)
    assert "nothing to crawl" in kit.error("crawl")
    assert "not published" in kit.error("search", "x")
