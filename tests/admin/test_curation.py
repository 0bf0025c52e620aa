"""Removals, blocks, bonuses, pins and commercials change what searches show."""

import random
from collections import Counter

import pytest

from searchkit.search.options import SearchOptions
from searchkit.search.searcher import Searcher
from tests.support.kit import BASE
from tests.support.site import links, numbered, page, word

pytestmark = pytest.mark.each_backend

ROWS = 'Café#<a href="/a#x">A</a>#3#acme\nC##<b>Sharp</b>#1#bolt\ncafe#B#1#bolt\n'


@pytest.fixture
def files(kit):
    return kit.crawl_files(
        {"a.html": page("otter otter"), "d/b.html": page("otter b"), "d/c.html": page("heron")}
    )


def test_a_removed_page_is_gone_everywhere_also_after_a_rollback(kit, serve):
    site = serve(numbered(3) | {"/": links("p0", "p1", "p2", "p1-copy")})
    site.pages["/p1-copy"] = site.pages["/p1"]
    kit.run("crawl", site.url)
    kit.run("index", "--rebuild")
    assert kit.cgi(q=word(1), format="json").json()["total"] == 1
    kit.run("remove", f"{site.host}/p1#part")
    assert not any((kit.index / "web" / "cache").iterdir())
    assert kit.reason(site.origin + "/p1") == "removed"
    assert word(1) not in kit.run("dump").stdout
    for step in (["--rollback"], [], []):
        assert kit.found(word(1)) == []
        assert kit.cgi(ch=site.origin + "/p1").status == 404
        assert word(1) not in kit.cgi("suggest.cgi", q="zq").text
        kit.run("index", *step)
    kit.run("crawl")
    assert kit.found(word(1)) == ["/p1"]


def test_a_block_holds_until_it_is_lifted(kit, serve):
    site = serve(numbered(12))
    kit.run("crawl", site.url)
    kit.run("remove", "--block", "--prefix", site.origin + "/p")
    site.asked.clear()
    kit.run("crawl")
    assert kit.indexed() == ["/"] and not any(path.startswith("/p") for path in site.paths)
    assert kit.reason(site.origin + "/p3") == "blocked"
    assert [row["url"] for row in kit.rows("remove", "--blocked")] == [site.origin + "/p"]
    kit.run("remove", "--unblock", site.origin + "/p")
    assert kit.indexed() == ["/"]
    kit.run("crawl")
    assert len(kit.indexed()) == 13


@pytest.mark.parametrize("command", [("view",), ("remove",), ("bonus",), ("pin", "x")])
def test_an_unknown_address_exits_1_with_the_nearest(files, command):
    assert f"nearest is {BASE}d/b.html" in files.error(*command, "SITE.test/d/b.htm", status=1)


def test_a_bonus_survives_recrawls_and_rebuilds(files):
    before = {hit["url"]: hit["score"] for hit in files.json("search", "otter")["results"]}
    files.run("change_bonus", "SITE.test/d/b.html#x", 500)
    hit = files.json("search", "otter")["results"][0]
    assert hit["score"] == pytest.approx(before[BASE + "d/b.html"] + 0.5)
    files.crawl_files({"d/b.html": page("otter changed")})
    files.run("index", "--rebuild")
    assert files.run("bonus", BASE + "d/b.html").stdout == "500\n"
    assert "whole number" in files.error("change_bonus", BASE + "a.html", "1.5")


def test_a_pin_comes_first_even_without_the_words(files):
    files.run("pin", "Ötter", BASE + "d/c.html")
    answer = files.json("search", "otter")
    assert (answer["total"], [hit["pinned"] for hit in answer["results"]]) == (
        3,
        [True, False, False],
    )
    assert files.found("otter -heron") == ["/a.html", "/d/b.html"]
    assert files.rows("pin") == [
        {"request": "Ötter", "url": BASE + "d/c.html", "contains": False, "title": "", "text": ""}
    ]
    files.run("pin", "--remove", "otter")
    assert len(files.found("otter")) == 2


@pytest.mark.parametrize("text", [ROWS, "\ufeff" + ROWS.replace("\n", "\r\n\r\n"), ROWS + ROWS])
def test_commercials_read_the_same_however_they_are_saved(files, text):
    files.run("add_commercials", stdin=text)
    rows = [(row["word"], row["html"], row["odds"]) for row in files.rows("commercials")]
    assert rows == [
        ("C#", "<b>Sharp</b>", 1),
        ("Café", '<a href="/a#x">A</a>', 0.75),
        ("cafe", "B", 0.25),
    ]


@pytest.mark.parametrize(
    "row", ["word#html#owner", "word#html#1,5#owner", "#html#1#owner", "word##1#owner"]
)
def test_a_bad_row_is_named_and_changes_nothing(files, row):
    path = files.configure("rows.txt", f"{ROWS}\n{row}")
    assert "rows.txt:5" in files.error("add_commercials", path)
    assert files.rows("commercials", status=1) == []


def test_the_draw_follows_price_and_is_outside_the_cache(files):
    files.run("add_commercials", stdin=ROWS)
    random.seed(7)
    with Searcher(files.folder) as searcher:
        drawn = Counter(searcher.commercial(SearchOptions("otter CAFE")) for _ in range(2000))
        assert searcher.commercial(SearchOptions("otter -cafe")) is None
    assert drawn["B"] / 2000 == pytest.approx(0.25, abs=0.04)
    files.configure("searchd.cnf", "CacheFiles 1")
    assert "<b>Sharp</b>" in files.cgi(q="otter c#").text
    assert "Sharp" not in (files.index / "web" / "cache" / "0.json").read_text()
    files.run("remove_commercials", stdin="c##<b>Sharp</b>#99#bolt")
    assert files.json("search", "otter c#")["commercial"] is None
