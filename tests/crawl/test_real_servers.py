"""Tests what real servers do: cookies, encodings, downloads and headers on a 304."""

import brotli
import pytest

from searchkit.crawl.policy.robots import Robots
from tests.support.pdf import pdf
from tests.support.site import Reply, links, moved, page

OTTER = page("<p>An otter swims.")


def test_a_hosts_cookies_are_kept_for_the_crawl_and_for_that_host(kit, serve):
    def guarded(body):
        return lambda asked: (
            body if "seen=1" in asked.headers.get("Cookie", "") else moved("/check", 302)
        )

    check = Reply("", 302, headers={"Location": "/", "Set-Cookie": "seen=1"})
    site = serve({"/": guarded(links("a")), "/a": guarded(OTTER), "/check": check})
    other = serve({"/": page("vole")}, address="127.0.0.2")
    kit.run("crawl", site.url, other.url, "--delay", 0.1)
    assert kit.found("otter") == ["/a"]
    assert not any("Cookie" in each.headers for each in other.asked)


@pytest.mark.parametrize(
    ("coding", "body", "reason"),
    [
        ("br", brotli.compress(OTTER.encode()), "indexed"),
        ("br", brotli.compress(OTTER.encode() + b" " * (1 << 28), quality=1), "indexed"),
        ("br", brotli.compress(OTTER.encode())[:-5], "broken_download"),
        ("UTF-8", OTTER, "indexed"),
        ("squeeze", OTTER, "unknown_encoding"),
    ],
    ids=["brotli", "bomb", "cut off", "charset", "unknown"],
)
def test_content_encodings(kit, serve, coding, body, reason):
    site = serve({"/": links("a"), "/a": Reply(body, headers={"Content-Encoding": coding})})
    kit.configure("spider.cnf", "MaxDocSize 1M")
    kit.run("crawl", site.url)
    assert kit.reason(site.url + "a") == reason
    assert kit.found("otter") == ["/a"] * (reason == "indexed")


def test_a_pdf_is_read_whatever_its_type_with_its_name_links_and_fields(kit, serve):
    widget = "<< /Subtype /Widget /FT /Tx /Rect [0 0 9 9] /V ({}) /Ff {} >>"
    link = "<< /Subtype /Link /Rect [0 0 9 9] /A << /S /URI /URI (/next) >> >>"
    marks = widget.format("heron", 0) + widget.format("sesame", 1 << 13) + link
    named = {"Content-Disposition": "attachment; filename*=UTF-8''f%C3%A4hre_times.pdf"}
    pages = {
        "/get?id=1": Reply(
            pdf([["Boats leave at nine."]], "", marks),
            type="application/force-download",
            headers=named,
        ),
        "/b.pdf": Reply(pdf([["Die Br\xa8ucke, don\xb4t cross"]]), type="image/png"),
    }
    kit.run("crawl", serve({"/": links(*pages), **pages, "/next": OTTER}).url)
    assert kit.found("fähre") == kit.found("heron") == ["/get?id=1"]
    assert kit.found("sesame") == [] and kit.found("otter") == ["/next"]
    assert kit.json("search", "brücke")["results"][0]["title"] == "Die Brücke, don´t cross"


def test_a_304_can_bring_noindex_and_is_not_fetched_twice_for_the_same_header(kit, serve):
    def tagged(directive):
        return Reply(OTTER, headers={"ETag": '"1"', "X-Robots-Tag": directive})

    site = serve({"/": links("a"), "/a": tagged("noarchive")})
    kit.run("crawl", site.url)
    kit.run("crawl")
    assert site.paths.count("/a") == 2
    site.pages["/a"] = tagged("noindex")
    kit.run("crawl")
    assert kit.reason(site.url + "a") == "noindex"


def test_the_longest_rule_is_measured_in_octets():
    robots = Robots(b"User-agent: *\nAllow: /*?p=\nDisallow: /admin/")
    assert not robots.allows("http://a.test/admin/x?p=1")
