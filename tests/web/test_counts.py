"""On any page of results, a link with a number beside it leads to as many results."""

import os
import random
import re
from urllib.parse import urlencode, urljoin

import lxml.html
import pytest
import requests

from tests.support import catalogue
from tests.support.file_server import serving
from tests.support.kit import BASE
from tests.support.site import page

SEEDS = range(int(os.environ.get("SEEDS", 1)))


def total_on(tree):
    counts = tree.xpath("//div[@class='sk-bar']//strong/text()")
    return int(counts[-1]) if counts else 0


def promises_on(tree):
    """Return each link that has a number, with the total that it promises."""
    values = tree.xpath("//div[@class='sk-facet']//a[@aria-current='false']")
    found = [(link.get("href"), int(link.findtext("span"))) for link in values]
    for link in tree.xpath("//p/a[contains(@href, 'some=on')][starts-with(., 'Also show')]"):
        found.append((link.get("href"), total_on(tree) + int(re.search(r"\d+", link.text)[0])))
    return found


def wander(rng, load, start, walks, **choices):
    """Follow links at random, and return how many promises were checked."""
    checked = 0
    for _ in range(walks):
        options = {name: rng.choice(values) for name, values in choices.items()}
        options |= {"q": catalogue.plain_query(rng), "s": rng.choice(["rate", "price", "date"])}
        tree = load(f"{start}?{urlencode(options)}")
        for _ in range(4):
            if added := tree.xpath("//a[@class='sk-add']/@href"):
                tree = load(urljoin(start, rng.choice(added))) if rng.random() < 0.5 else tree
            if not (promises := promises_on(tree)):
                break
            link, promised = rng.choice(promises)
            tree = load(urljoin(start, link))
            assert total_on(tree) == promised, link
            assert len(tree.xpath("//li[@class='sk-result']")) == min(promised, 10), link
            checked += 1
    return checked


def stock(kit, rng):
    pages = catalogue.pages(rng)
    kit.crawl_files(pages)
    for word in catalogue.WORDS[:4]:
        for name in rng.sample(sorted(pages), 2):
            kit.run("pin", "--contains", word, BASE + name)


@pytest.mark.each_backend
@pytest.mark.parametrize("seed", SEEDS)
def test_on_the_server(kit, seed):
    rng = random.Random(seed)
    for number, base in enumerate(("https://www.site.test/", "https://other.test/")):
        folder = kit.home / str(number)
        folder.mkdir()
        (folder / "a.html").write_text(page(f"<p>otter heron {number}", f"Other {number}"))
        (folder / "b.txt").write_text(f"otter vole {number}")
        kit.run("crawl", folder, "--base-url", base)
    stock(kit, rng)
    kit.configure("frontend/search.cnf", "Facets brand tag price lang site filetype")

    def load(url):
        return lxml.html.fromstring(requests.get(url, timeout=60).text)

    choices = {"gr": ["", "", "on"], "lang": ["", "", "de", "no"], "pl": ["", "zh-TW"]}
    assert wander(rng, load, kit.searchd() + "search.cgi", 40, **choices) > 60


@pytest.mark.parametrize("seed", SEEDS)
def test_in_a_static_search(kit, tab, seed):
    rng, view = random.Random(seed), tab()
    stock(kit, rng)
    kit.run("static", kit.files, "--data", kit.data)

    def load(url):
        view.goto(url)
        view.locator(".sk-results, .sk-notice").wait_for()
        return lxml.html.fromstring(view.content())

    with serving({"/": kit.files}) as server:
        start = server.url + "/searchkit/index.html"
        assert wander(rng, load, start, 15, lang=["", "", "de", "no"]) > 20


@pytest.mark.each_backend
def test_all_words_are_needed_whatever_the_filter(kit):
    def product(title, brand):
        return page(f"<p>{title}", title, f'<meta name="searchkit:brand" content="{brand}">')

    kit.crawl_files({"a.html": product("LCD TV", "Sony"), "b.html": product("LCD radio", "Acme")})
    reply = kit.cgi(q="lcd tv", s="brand", f="brand:Acme")
    assert reply.select("//li[@class='sk-result']") == []
    assert "No result with these filters matches well" in reply.text
    assert "only the results that match best" in reply.text and "Also show 1 " in reply.text


def test_more_from_a_site_counts_results(kit):
    kit.crawl_files(catalogue.pages(random.Random(0)))
    (result,) = kit.json("search", "otter", "--group")["results"]
    answer = kit.json("search", "otter")
    assert result["more_from_site"] + 1 == answer["total"] < answer["matches"]
