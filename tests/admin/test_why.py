"""`why` names the reason for each address that is not in the index."""

import pytest

from tests.support.site import Reply, Site, links, moved, page, plain

LONG = "/d/" + "x" * 200
REASONS = {
    "/d/deep": "indexed",
    "/d/deeper": "depth",
    "/elsewhere": "out_of_scope",
    "/never-seen": "out_of_scope",
    "/d/never-seen": "never_linked",
    "/d/private": "robots",
    "/d/gone": "not_found",
    "/d/noindex": "noindex",
    "/d/header": "noindex",
    "/d/nofollow": "nofollow",
    "/d/behind-meta": "nofollow",
    "/d/hub-copy": "duplicate",
    "/d/print": "canonical",
    "/d/old": "redirect",
    "/d/empty": "empty",
    "/d/x.bak": "ignored",
    "/d/a?sort=1": "ignored",
    "/d/photo.jpg": "type",
    "/d/a/a/a/a": "repeating_path",
    LONG: "url_too_long",
}
UNLINKED = ("/d/deep", "/d/deeper", "/d/nofollow", "/d/behind-meta", "/never-seen", "/d/never-seen")


@pytest.fixture(scope="module")
def site(shared_kit):
    targets = ["hub", "meta", *(path for path in REASONS if path not in UNLINKED)]
    made = Site(
        {
            "/robots.txt": plain("User-agent: *\nDisallow: /d/private"),
            "/d/": links(*targets, text='<a rel="nofollow" href="nofollow">x</a>'),
            "/d/hub": links("deep", text="hub"),
            "/d/hub-copy": links("deep", text="hub"),
            "/d/deep": links("deeper", text="deep"),
            "/d/meta": page(
                '<a href="behind-meta">x</a>', head='<meta name="robots" content="nofollow">'
            ),
            "/d/noindex": page("x", head='<meta name="ROBOTS" content="NOINDEX">'),
            "/d/header": Reply(page("y"), headers={"X-Robots-Tag": "searchkit: noindex"}),
            "/d/print": page("print", head='<link rel="canonical" href="hub">'),
            "/d/old": moved("hub"),
            "/d/empty": "",
        }
    )
    shared_kit.configure("spider.cnf", 'IgnoreSuffix bak\nIgnoreRegex "sort="\nMaxUrlLength 100')
    shared_kit.run("crawl", made.origin + "/d/", "--depth", 2)
    made.close()
    return made


@pytest.mark.parametrize("path", REASONS, ids=lambda path: path[:20])
def test_each_absence_has_its_reason(shared_kit, site, path):
    explanation = shared_kit.json("why", site.origin + path, status=int(REASONS[path] != "indexed"))
    assert explanation["reason"] == REASONS[path]


def test_the_chain_of_links(shared_kit, site):
    rows = shared_kit.rows("stortool", "-P", f"{site.host}/d/deeper#part")
    assert [row["url"].removeprefix(site.origin) for row in rows][::3] == ["/d/", "/d/deeper"]
    printed = shared_kit.run("why", site.origin + "/d/x.bak", status=1).stdout
    assert "spider.cnf:1" in printed and "reached by" in printed


def test_a_typo_gets_the_nearest_known_address(shared_kit, site):
    assert shared_kit.json("why", site.origin + "/d/depe")["nearest"] == site.origin + "/d/deep"
    assert f"nearest is {site.origin}/d/deep" in shared_kit.error(
        "view", site.origin + "/d/depe", status=1
    )


def test_the_reasons_unpublished_page_limit_and_unlinked(kit, serve):
    site = serve({"/": links("a", "b", "c"), **{f"/{name}": page(name) for name in "abc"}})
    kit.configure("sets.cnf", f"Server {site.origin}")
    kit.configure("spider.cnf", "MaxDocsPerServer 3")
    kit.run("spider")
    assert [kit.reason(site.url + name) for name in "ac"] == ["unpublished", "page_limit"]
    site.pages["/"] = links("b", "c", "d")
    kit.run("crawl")
    assert kit.reason(site.url + "a") == "unlinked"


@pytest.mark.parametrize("base", [[], ["--base-url", "https://site.test/pub"]])
def test_a_path_means_the_address_of_its_file(kit, monkeypatch, base):
    names = ("a b.html", ".hidden/b.html", "news/c.html", "newsletter.html")
    kit.write({name: page(f"otter {name}") for name in names})
    monkeypatch.chdir(kit.home)
    kit.run("crawl", "files", *base)
    paths = ("files/a b.html", kit.files / "a b.html", "files/.hidden/b.html", "files/gone.html")
    assert list(map(kit.reason, paths)) == ["indexed", "indexed", "hidden_file", "no_file"]
    kit.run("change_bonus", "files/a b.html", 5)
    assert kit.json("view", "./files/a b.html")["bonus"] == 5
    (removed,) = kit.json("remove", "--prefix", "files/news/")["removed"]
    assert removed.endswith("/news/c.html")
    (kit.home / "current").symlink_to("files")
    assert kit.reason("current/a b.html") == "indexed"
    kit.run("remove", "--block", "files/news/c.html")
    kit.run("crawl")
    assert kit.reason("files/news/c.html") == "blocked"
