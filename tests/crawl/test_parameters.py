"""Filters, pagers and calendars end by themselves, and every item is still reached."""

import random
from urllib.parse import urlsplit

import pytest

from tests.support import apps
from tests.support.site import Reply, links, page, word

FILTERS = {
    name: [f"{name[0]}{letter}" for letter in "abcd"]
    for name in "colour size brand fit use".split()
}


def posts(kit):
    return {int(path[6:]) for path in kit.indexed() if path.startswith("/post/")}


@pytest.mark.parametrize("carries_filters", [False, True])
def test_a_shops_filters_end_and_every_product_is_found(kit, serve, carries_filters):
    site = serve(apps.shop(150, FILTERS, carries_filters=carries_filters))
    report = kit.json("crawl", site.url, status=0)
    assert posts(kit) == set(range(150))
    assert {"colour", "sort"} <= set(report["parameters"])
    first = len(site.asked)
    assert first < 900  # of over a million addresses
    refused = next(row["url"] for row in kit.rows("why") if row["reason"] == "parameter")
    assert "gave nothing new" in kit.run("why", refused, status=1).stdout
    assert "colour" in kit.run("crawl").stdout
    assert len(site.asked) < 2.3 * first


def test_a_long_pager_of_known_items_is_followed_to_its_end(kit, serve):
    pages = {f"/post/{n}": apps.post(n, "none") for n in range(241)}
    for at in range(81):
        shown = apps.teasers(range(3 * at, min(3 * at + 3, 241)))
        pages[f"/list?page={at}"] = apps.listing("All", f'{shown}<a href="?page={at + 1}">Next</a>')
    pages["/"] = links(*(f"/post/{n}" for n in range(240)), "/list?page=0")
    kit.run("crawl", serve(pages).url)
    assert posts(kit) == set(range(241))


def test_pages_that_a_parameter_names_are_all_read(kit, serve):
    def answer(handler):
        number = int(urlsplit(handler.path).query.rpartition("=")[2] or 0)
        following = "".join(
            f'<a href="/?id={n}">more</a>' for n in (2 * number + 1, 2 * number + 2) if n < 150
        )
        return page(f"<p>{'Not yet.' if 20 < number < 50 else apps.story(number)}</p>{following}")

    kit.run("crawl", serve({"*": answer, "/robots.txt": Reply("", 404)}).url)
    assert kit.found(word(149)) == ["/?id=149"]


@pytest.mark.parametrize("address", ["/calendar?month={}", "/calendar/{}"])
def test_a_calendar_with_random_teasers_ends(kit, serve, address):
    def month(handler):
        if not handler.path.startswith("/calendar"):
            return Reply("gone", 404)
        at = int(handler.path.replace("=", "/").rpartition("/")[2])
        steps = "".join(f'<a href="{address.format(at + step)}">Step</a>' for step in (-1, 1))
        return apps.listing(f"Month {at}", apps.teasers(random.sample(range(30), 3)) + steps)

    pages = {f"/post/{n}": apps.post(n, "none") for n in range(30)}
    site = serve({"/": links(*pages, address.format(5_000)), **pages, "*": month})
    kit.configure("spider.cnf", "MaxBarrenPages 100")
    kit.run("crawl", site.url)
    assert posts(kit) == set(range(30)) and len(site.asked) < 200


def test_copies_and_login_links_are_left_but_not_what_a_sitemap_lists(kit, serve):
    def answer(handler):
        path = urlsplit(handler.path).path
        if path == "/login":
            return page("<p>Give your password.")
        if not path.startswith("/post/"):
            return Reply("gone", 404)
        more = f'<a href="?reply=1">Reply</a> <a href="/login?to={path}">Sign in</a></main>'
        return apps.post(int(path[6:]), "none").replace("</main>", more)

    listed = "<urlset><url><loc>ORIGIN/post/79?reply=1</loc></url></urlset>"
    sitemap = Reply(listed, type="application/xml")
    site = serve(
        {"/": links(*(f"/post/{n}" for n in range(80))), "/sitemap.xml": sitemap, "*": answer}
    )
    assert kit.json("crawl", site.url)["parameters"] == ["reply", "to"]
    assert sum("?" in path for path in site.paths) < 70 and "/post/79?reply=1" in site.paths
