"""A small change is published as a small file, and a hidden page shows in no way."""

import os
import shutil

import pytest

from tests.support.kit import BASE, Kit
from tests.support.site import page, word

PAGES = {f"{n}.html": page(f"<p>otter {word(n)}") for n in range(200)}


def files(kit):
    return {each.name: each.stat().st_mtime_ns for each in os.scandir(kit.index / "generations")}


def test_small_files_stand_beside_the_base_and_are_merged(kit):
    base = files(kit.crawl_files(PAGES))
    for n in range(9):
        kit.crawl_files({f"{n}.html": page(f"<p>heron {word(n)}")})
        assert base.items() <= files(kit).items() and len(files(kit)) <= 5
    assert (len(kit.found("heron")), kit.json("search", "otter")["total"]) == (9, 191)
    kit.run("index", "--rollback")
    assert len(kit.found("heron")) == 8
    kit.run("index")
    assert len(kit.found("heron")) == 9
    for _ in range(2):
        kit.run("index", "--rebuild")
    assert len(files(kit)) == 2 and not base.keys() & files(kit).keys()


def test_a_host_that_lacks_the_base_is_told_what_to_copy(kit):
    kit.crawl_files(PAGES).crawl_files({"0.html": page("heron")})
    host = Kit(kit.home / "host")
    host.index.mkdir(parents=True)
    shutil.copy(kit.index / "search.db", host.index)
    assert "copy the folder `generations` too" in host.error("search", "heron")
    shutil.copytree(kit.index / "generations", host.index / "generations")
    assert host.found("heron") == ["/0.html"]


def test_the_words_of_a_replaced_page_are_not_offered(kit):
    kit.crawl_files(PAGES | {"a.html": page("<p>zeppelin")}).crawl_files(
        {"a.html": page("<p>vole")}
    )
    assert kit.cgi(view="suggest", q="zepp").json()[1] == []


@pytest.mark.each_backend
def test_a_removed_page_gives_no_words_and_no_link_text(kit):
    secret = '<p>zeppelin <a href="b.html">takeover</a> <a href="c.html">merger</a>'
    other = '<p>zeppelins <a href="c.html">merger</a>'
    bodies = {"a.html": secret, "b.html": "<p>heron", "c.html": "<p>vole", "d.html": other}
    kit.crawl_files({name: page(body) for name, body in bodies.items()})
    assert sorted(kit.found("takeover")) == ["/a.html", "/b.html"]
    assert kit.json("search", "takeovre")["suggestion"] == "takeover"
    kit.run("remove", "--block", BASE + "a.html")
    assert kit.found("takeover") == []
    assert sorted(kit.found("merger")) == ["/c.html", "/d.html"]
    assert kit.json("search", "takeovre")["suggestion"] is None
    assert kit.json("search", "zepelin")["suggestion"] == "zeppelins"
    assert kit.cgi(view="suggest", q="zepp").json()[1] == ["zeppelins"]
