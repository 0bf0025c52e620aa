"""Tests robots.txt and sitemaps."""

import gzip

import pytest

from searchkit.crawl.policy.robots import Robots
from tests.support.site import Reply, links, moved, numbered, page, plain

URLSET = '<urlset xmlns="http://www.sitemaps.org/schemas/sitemap/0.9">%s</urlset>'


@pytest.mark.parametrize(
    ("text", "allowed"),
    [
        ("\ufeffUser-agent: *\r\nDisallow: /p*e$\r\n", False),
        ("User-agent: *\rDisallow: /\rAllow: /page", True),
        ("User-agent: search\nDisallow: /", True),
        ("User-agent: SearchKit/1.0\nDisallow: /\nUser-agent: *\nAllow: /", False),
        ("User-agent: searchkit\nAllow: /\nUser-agent: *\nDisallow: /", True),
        ("User-agent: *\nDisallow: /other\nUser-agent: otherbot\nDisallow: /", True),
    ],
)
def test_rules(text, allowed):
    assert Robots(text.encode()).allows("http://site.test/page") is allowed


@pytest.mark.parametrize(
    ("status", "fetched"), [(404, True), (403, True), (500, False), (429, False)]
)
def test_status_rules(kit, serve, status, fetched):
    site = serve({"/": page("otter"), "/robots.txt": plain("", status)})
    kit.run("crawl", site.url, status=0 if fetched else 2)
    assert ("/" in site.paths) is fetched


def test_each_hop_of_a_redirect_obeys_robots_txt(kit, serve):
    rules = plain("User-agent: *\nDisallow: /private\n" + "#" * 600_000 + "\nDisallow: /")
    site = serve(
        {"/robots.txt": moved("/rules"), "/rules": rules, "/": links("a"), "/a": moved("/private")}
    )
    kit.run("crawl", site.url)
    assert "/a" in site.paths and "/private" not in site.paths
    assert "robots.txt disallows" in kit.json("why", site.origin + "/a")["why"]


def test_sitemaps(kit, serve):
    site = serve(
        {"/": page("home"), "/a?x=1&y=2": page("otter"), "/b": page("heron"), "/c": page("vole")}
    )
    entries = f"<url><loc>{site.origin}/a?x=1&y=2</loc><lastmod>2020-02-03</lastmod></url>"
    parts = "".join(
        f"<sitemap><loc> ORIGIN/{name} </loc></sitemap>"
        for name in ("a.xml.gz", "b.txt", "index.xml")
    )
    site.pages |= {
        "/robots.txt": plain("Sitemap: ORIGIN/index.xml"),
        "/index.xml": Reply(
            f'\ufeff\n<?xml version="1.0"?><sitemapindex>{parts}</sitemapindex>', type="text/xml"
        ),
        "/a.xml.gz": Reply(gzip.compress((URLSET % entries).encode()), type="application/gzip"),
        "/b.txt": plain("ORIGIN/b\r\n\r\nORIGIN/c\r\n"),
    }
    kit.run("crawl", site.url)
    assert kit.indexed() == ["/", "/a?x=1&y=2", "/b", "/c"]
    assert kit.json("view", site.origin + "/a?x=1&y=2")["modified"] == "2020-02-03T00:00:00Z"
    site.pages["/b.txt"] = Reply("", 500)
    kit.run("crawl")
    assert len(kit.indexed()) == 4


def test_lastmod_spares_a_fetch_where_the_server_has_no_validators(kit, serve):
    entry = URLSET % "<url><loc>ORIGIN/a</loc><lastmod>%s</lastmod></url>"
    site = serve(
        {"/": links("a"), "/a": page("otter"), "/sitemap.xml": entry % "2020-01-01"},
        validators=False,
    )
    kit.run("crawl", site.url)
    kit.run("crawl")
    assert site.paths.count("/a") == 1
    site.pages |= {"/a": page("heron"), "/sitemap.xml": entry % "2020-01-02"}
    kit.run("crawl")
    assert kit.found("heron") == ["/a"]


def test_a_sitemap_can_be_the_start_point(kit, serve):
    site = serve({"/map.xml": URLSET % "<url><loc>ORIGIN/a</loc></url>", "/a": page("otter")})
    kit.run("crawl", site.origin + "/map.xml")
    assert kit.indexed() == ["/a"]


def test_sitemap_limits(kit, serve):
    site = serve(numbered(5) | {"/": page("home")})
    site.pages["/sitemap.xml"] = URLSET % "".join(
        f"<url><loc>ORIGIN/p{n}</loc></url>" for n in range(5)
    )
    kit.configure("spider.cnf", "MaxSitemapUrls 2")
    assert "MaxSitemapUrls" in kit.run("crawl", "-q", site.url).stderr
    assert kit.indexed() == ["/", "/p0", "/p1"]
    assert "MaxSitemapUrls" in kit.json("why", site.url + "p4")["why"]
    kit.configure("spider.cnf", "MaxSitemapUrls 5")
    assert not kit.run("crawl").stderr
    assert len(kit.indexed()) == 6
    site.pages["/sitemap.xml"] = Reply(gzip.compress(b" " * 3_000_000))
    kit.configure("spider.cnf", "MaxSitemapSize 1M")
    assert "MaxSitemapSize" in kit.run("crawl").stderr
    assert "MaxSitemapSize" in (kit.data / "log" / "default_spider.log").read_text()
