"""A site generator's folder, and a feed, are crawled as the site that they stand for."""

import pytest

from tests.support.kit import BASE
from tests.support.site import Reply, links, page


def sitemap(*entries):
    listed = (f"<url><loc>{url}</loc><lastmod>{date}</lastmod></url>" for url, date in entries)
    return f"<urlset>{''.join(listed)}</urlset>"


BUILT = {
    "index.html": links("voles/", "old/index.html", text="Welcome"),
    "404.html": page("<p>Oops, no otter here"),
    "de/404/index.html": page("<p>Kein otter hier"),
    "otters/index.html": page("<h1>A</h1><h2 id=food>Food</h2><p>An otter eats eels"),
    "voles/index.html": page("<p>Voles gnaw"),
    "old/index.html": page("<p>Newts hide"),
    "status/404.html": page("<p>The status for a lost page"),
    "status/301.html": page("<p>The status for a moved page"),
    "sitemap.xml": sitemap(("https://elsewhere.test/blog/otters/", "2019-05-14")),
}


@pytest.mark.each_backend
def test_addresses_dates_and_error_pages(kit):
    kit.crawl_files(BUILT)
    (hit,) = kit.json("search", "otter")["results"]
    assert (hit["url"], hit["modified"][:10]) == (BASE + "otters/", "2019-05-14")
    assert hit["section"]["url"] == BASE + "otters/#food"
    assert (kit.found("gnaw"), kit.found("newts")) == (["/voles/"], ["/old/index.html"])
    assert len(kit.found("status")) == 2 and kit.reason(BASE + "404.html") == "error_page"
    assert kit.reason(BASE + "otters/") == kit.reason(BASE + "otters/index.html") == "indexed"

    kit.crawl_files({"sitemap.xml": sitemap((BASE + "otters/", "2020-01-02"))})
    assert kit.json("search", "otter")["results"][0]["modified"][:10] == "2020-01-02"


@pytest.mark.parametrize("path", ["voles/", "voles/index.html"])
def test_either_address_closes_pins_and_blocks_the_page(kit, path):
    kit.crawl_files(BUILT)
    kit.run("pin", "newts", BASE + path)
    assert kit.found("newts")[0] == "/voles/"
    kit.configure("access.cnf", f"Restrict {BASE}{path} clerk")
    assert kit.found("gnaw", "--as", "") == []
    kit.run("remove", "--block", BASE + path)
    kit.run("crawl")
    assert kit.found("gnaw") == []


def test_sitechk_counts_a_folder_and_its_index_page_once(kit, serve):
    home = links("index.html", "gone.html", text="Welcome")
    site = serve({"/": home, "/index.html": home})
    kit.run("crawl", site.url)
    assert [row["page"] for row in kit.rows("sitechk")] == [site.url]


@pytest.mark.parametrize("path", ["/news/feed/", "/news/all.atom"])
def test_a_feed_as_the_start_address(kit, serve, path):
    entries = (
        '<entry><link href="ORIGIN/2024/a"/></entry><entry><link href="http://b.test/"/></entry>'
    )
    feed = Reply(f"<feed>{entries}</feed>", type="application/atom+xml")
    site = serve({path: feed, "/2024/a": links("/shop", text="Otters"), "/shop": page("Buy")})
    for _ in range(2):
        kit.run("crawl", site.origin + path)
        assert kit.indexed() == ["/2024/a"]


def test_force_fetches_what_a_stale_sitemap_calls_unchanged(kit, serve):
    listed = Reply(sitemap(("ORIGIN/a", "2021-03-04")), type="application/xml")
    site = serve({"/": page("Home"), "/sitemap.xml": listed, "/a": page("heron")}, validators=False)
    kit.run("crawl", site.url)
    site.pages["/a"] = page("otter")
    kit.run("crawl")
    assert kit.found("otter") == [] and "--force" in kit.run("why", site.url + "a").stdout
    kit.run("crawl", "--force")
    assert kit.found("otter") == ["/a"]
