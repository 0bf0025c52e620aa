"""Meaning and `related:` in the static search, in a browser."""

import re

import pytest

from tests.support import related
from tests.support.file_server import serving
from tests.support.kit import BASE
from tests.support.meaning import ASIDE_QUERIES, ASIDES, GOUT, PAGES, SHORT_AND_LONG
from tests.support.site import page
from tests.support.static import files_of, text_of
from tests.support.static_site import build, visiting

# By its words, the query finds this first, and by meaning the page about leave.
DAYS = {"days.html": page("<p>The logs are kept for days and days, then deleted.", "Logging")}
QUERY = "days holiday"


@pytest.fixture
def semantic(kit, model):
    """The options for a build. The data folder stands in for a cache that has the model."""
    return "--semantic", model, "--cache", kit.data


def test_the_section_that_has_the_words_wins_over_a_closer_one(kit, tab, semantic):
    build(kit, PAGES | ASIDES, *semantic)
    with visiting(kit, tab) as (view, _):
        for query in ASIDE_QUERIES:
            assert view.search(query)["results"][0]["section"]["title"] == "Soup"


def test_length_does_not_count_against_a_page_that_the_query_names(kit, tab, semantic):
    build(kit, PAGES | SHORT_AND_LONG, *semantic)
    with visiting(kit, tab) as (view, _):
        assert view.found("reasons for gout")[:2] == ["long.html", "short.html"]


def test_it_finds_pages_and_sections_as_the_server_does(kit, tab, semantic):
    build(kit, PAGES | GOUT | DAYS, *semantic)
    kit.run("crawl", kit.files, "--base-url", BASE, *semantic[:2])
    with visiting(kit, tab) as (view, _):
        for query in ("holiday", "irregular pulse", "can gout be cured", "why do people get gout"):
            static, served = (
                view.search(query)["results"][0],
                kit.json("search", query)["results"][0],
            )
            assert static["url"].removeprefix(view.top) == served["url"].removeprefix(BASE)
            assert (static["section"] or {}).get("title") == (served["section"] or {}).get("title")
            assert (static["by_meaning"], static["snippet"]) == (
                served["by_meaning"],
                served["snippet"],
            )
            assert static["score"] == pytest.approx(served["score"], abs=0.15)
        assert view.search("irregular pulse")["by_meaning"] == 1
        assert view.found("holiday", semantic=False) == []
        for nothing in (
            "qxzv wkjf",
            "volcano",
            '"holiday"',
            "irregular pulse -clinic",
            "holiday lang:de",
        ):
            assert view.found(nothing) == [], nothing


def test_a_crowded_site_gets_shorter_vectors_that_still_answer(kit, tab, model, monkeypatch):
    build(kit, PAGES | GOUT)
    monkeypatch.setattr("searchkit.static.meaning.LARGEST_PIECE", 0)
    with kit.library() as index:
        index.static(kit.files, semantic=model, cache=kit.data)
    assert '"width":192' in text_of(kit.files / "searchkit")
    with visiting(kit, tab) as (view, _):
        assert view.found("irregular pulse")[0] == "heart.html"


def test_a_rebuild_embeds_only_what_changed_and_gives_the_same_bytes(kit, semantic):
    assert "Embedded 4 passages" in build(kit, PAGES, *semantic).stdout
    first = files_of(kit.files / "searchkit")
    assert "Embedded 0 passages" in build(kit, {}, *semantic).stdout
    assert files_of(kit.files / "searchkit") == first
    assert "Embedded 1 passage." in build(kit, DAYS, *semantic).stdout
    second = files_of(kit.files / "searchkit")
    (cache,) = kit.data.glob("vectors-*.db")
    cache.write_bytes(b"torn" * 999)
    assert "Embedded 5 passages" in build(kit, {}, *semantic).stdout
    assert files_of(kit.files / "searchkit") == second
    assert "published" in build(kit, {}, *semantic[:3], kit.files / "c", status=2).stderr


def test_a_closed_page_shapes_no_vector(kit, semantic):
    def vectors():
        build(kit, {}, "--data", kit.data, *semantic)
        entry = (kit.files / "searchkit" / "searchkit.js").read_text()
        return entry.partition('"meaning":"')[2][:12]  # it is a hash of all their pieces

    kit.write(PAGES)
    kit.run("crawl", kit.files, "--base-url", BASE, *semantic[:2])
    without = vectors()
    kit.configure("access.cnf", f"Restrict {BASE}hr/ @hr")
    kit.write({"hr/plan.html": page("<p>The clinic will close. " * 9, "Quaggaplan")})
    assert vectors() == without != ""
    assert "quaggaplan" not in text_of(kit.files / "searchkit")


def titles(items):
    return [text.split("\n")[0] for text in items.all_inner_texts()]


@pytest.mark.parametrize("place", ["dialog", "page"])
def test_words_come_first_and_stay_under_the_readers_hand(kit, tab, semantic, place):
    build(
        kit, PAGES | DAYS | {"trip.html": page("<p>We travel to the beach.", "Vacation")}, *semantic
    )
    head = (kit.files / "searchkit" / "searchkit.js").read_text().partition('"meaning":"')[2][:12]
    for is_reaching in (False, True):
        with visiting(kit, tab) as (view, _):
            held = []
            view.route(f"**/{head}.bin", lambda route, _, held=held: held.append(route))
            if place == "dialog":
                view.click("button")
                view.get_by_role("combobox").fill(QUERY + " ")
            else:
                view.goto(f"{view.top}searchkit/?q={QUERY}")
            items = view.get_by_role("option") if place == "dialog" else view.locator(".sk-result")
            items.nth(1).wait_for()
            assert titles(items) == ["Logging", "Annual leave"]
            if is_reaching:
                items.first.hover()
            while not held:
                view.wait_for_timeout(20)
            held[0].continue_()
            items.nth(2).wait_for()
            in_order = [own["title"] for own in view.evaluate(SEARCH, [QUERY + " ", place])]
            assert in_order[:2] != ["Logging", "Annual leave"]
            kept = ["Logging", "Annual leave", "Vacation"]
            assert titles(items) == (kept if is_reaching else in_order)
            view.get_by_text("3 results").wait_for()


SEARCH = """async ([query, place]) => {
  const { search } = await import(place === "page" ? "./searchkit.js" : "./searchkit/searchkit.js");
  return (await search(query)).results;
}"""


def test_related_pages(kit, tab, semantic):
    for options in ((), semantic):
        build(kit, related.PAGES, *options)
        with visiting(kit, tab) as (view, _):
            found = view.found(f"related:{view.top}otter.html")
            assert found[0] in ("mink.html", "heron.html") and "otter.html" not in found
            assert ("seal.html" in found[:3], "heron.html" in found[:3]) == (bool(options), True)
            for spelling in ("/docs/v1/otter.html", "/docs/v1/otter?from=feed#diet"):
                assert view.found(f"related:{spelling}") == found
            assert view.found("related:/docs/v1/otter.html wades") == ["heron.html"]
            assert view.found("related:/docs/v1/nowhere.html") == []


def test_the_recipe_lists_related_pages_under_an_article(kit, tab):
    html, script = related.recipe()
    html = re.sub(r"(?s)  const address.*?json\(\);\n", lambda _: script, html)
    build(kit, related.PAGES | {"otter.html": related.PAGES["otter.html"] + html})
    with serving({"/": kit.files}) as server:
        view = tab()
        view.goto(server.url + "/otter.html")
        view.locator("#related a").first.click()
        view.wait_for_url("**/mink.html")
