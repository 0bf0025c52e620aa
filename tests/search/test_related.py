"""`related:URL`, by a page's rarest words and by meaning."""

import pytest

from tests.support.kit import BASE
from tests.support.related import PAGES
from tests.support.site import page

pytestmark = pytest.mark.each_backend
OTTER = f"related:{BASE}otter.html"


@pytest.fixture
def site(kit):
    return kit.crawl_files(PAGES)


def test_the_rarest_words_find_the_pages(site):
    first, second, *_ = site.json("search", OTTER, "--explain")["results"]
    assert [first["url"], second["url"]] == [BASE + "mink.html", BASE + "heron.html"]
    assert first["explain"] == {"related": first["score"]} and first["snippet"]
    assert "/otter.html" not in site.found(OTTER)
    assert site.found(OTTER + "#diet") == site.found(OTTER)


def test_it_combines_with_words_and_filters(site):
    assert site.found(f"{OTTER} wades") == ["/heron.html"]
    assert site.found(f"{OTTER} -mink")[0] == "/heron.html"
    assert site.found(f"crayfish -{OTTER}") == ["/otter.html"]
    assert site.found(f"{OTTER} lang:de") == []
    many = " OR ".join(f"{OTTER}?{n}" for n in range(6))
    assert "limit is 5" in site.error("search", many)


def test_a_closed_page_is_like_one_that_is_not_there(site):
    site.configure("access.cnf", f"Restrict {BASE}mink @staff")
    assert site.found(OTTER, "--as", "")[0] == "/heron.html"
    for address in (BASE + "mink.html", BASE + "nowhere.html", "no:address"):
        assert site.found(f"related:{address}", "--as", "") == []


def test_a_field_of_that_name_still_filters(site):
    site.crawl_files({"a.html": page("<p>x", "A", '<meta name="searchkit:related" content="b">')})
    assert site.found("related:b") == ["/a.html"]


def test_meaning_needs_no_word_in_common(site, model):
    assert "/seal.html" not in site.found(OTTER)
    site.run("index", "--semantic", model)
    assert set(site.found(OTTER)[:3]) == {"/mink.html", "/heron.html", "/seal.html"}
