"""Tests that crawls of endless sites end, and that large real sites are crawled whole."""

import calendar

import pytest

from searchkit.crawl.policy.traps import repeats_itself
from tests.support.site import Reply, links, page, word


@pytest.mark.parametrize(
    ("path", "repeats"),
    [
        ("/a/b/a/b/a/b", True),
        ("/a/a/a/x", True),
        ("/?a=1&a=1&a=1", True),
        ("/std/std/x", False),
        ("/01/01/01/", False),
        ("/a/ab/a/ab", False),
    ],
)
def test_repeating_paths(path, repeats):
    assert repeats_itself("http://site.test" + path) is repeats


def numbered_page(make):
    return lambda handler: (
        make(int(handler.path.partition("=")[2])) if "=" in handler.path else Reply("", 404)
    )


def test_a_calendar_ends_while_a_longer_real_pagination_goes_on(kit, serve):
    def month(n):
        return page(
            f"No events in {calendar.month_name[n % 12 + 1]} {n // 12}. "
            f'Request a{n * 7919:x}0. <a href="?m={n - 1}">back</a> '
            f'<a href="?m={n + 1}">on</a>'
        )

    def header(n):
        return page(
            f'Page {n} <a href="/item{n}">item {n}</a> <a href="?p={min(n + 1, 149)}">next</a>'
        )

    items = {f"/item{n}": page(word(n)) for n in range(150)}
    lists = {f"/list?p={n}": header(n) for n in range(150)}
    site = serve(
        {"/": links("/cal?m=24000", "/list?p=0"), "*": numbered_page(month), **items, **lists}
    )
    kit.configure("spider.cnf", "MaxBarrenPages 40")
    kit.run("crawl", site.url)
    assert kit.found(word(149)) == ["/item149"]
    assert len([path for path in site.paths if "cal" in path]) < 450
    assert "barren" in {row["reason"] for row in kit.rows("why")}


def test_a_site_that_answers_every_path_ends(kit, serve):
    def sorry(handler):
        return links("help/", "shop/", "blog/", "news/", text=f"Sorry, {handler.path} is not here")

    site = serve({"/": links("x/", "real"), "/real": page("otter"), "*": sorry})
    kit.run("crawl", site.url)
    assert kit.found("otter") == ["/real"]
    assert len(site.asked) < 150


def test_a_catalogue_that_differs_only_in_numbers_is_no_trap(kit, serve):
    parts = {f"/part{n}": page(f"Bearing {n}") for n in range(300)}
    lists = {
        f"/list{n}": links(f"list{n + 1}", *list(parts)[n * 20 : n * 20 + 20]) for n in range(15)
    }
    kit.configure("spider.cnf", "MaxBarrenPages 20")
    kit.run("crawl", serve({"/": links("list0"), **lists, **parts}).url)
    assert set(parts) <= set(kit.indexed())


def test_folders_with_the_same_listing_are_all_read(kit, serve):
    days = {f"/{m}/{d}/": links("report", text="Index ") for m in range(3) for d in range(25)}
    months = {f"/{m}/": links(*(f"{d}/" for d in range(25)), text="Index ") for m in range(3)}
    reports = {path + "report": page(word(n)) for n, path in enumerate(days)}
    kit.run("crawl", serve({"/": links(*months, text="Index "), **months, **days, **reports}).url)
    assert set(reports) <= set(kit.indexed())
