import json
import os
import random
import sqlite3
from contextlib import closing

import lxml.etree
import pytest

from searchkit.index.popularity import LinkGraph
from searchkit.search.results import Query
from searchkit.search.searcher import Searcher
from tests.support.kit import BASE
from tests.support.site import links, page, word

WORDS = [word(n) for n in range(25)] + ["FileReader", "Wi-Fi", "北京"]


def everything(kit):
    requests = [
        *WORDS,
        *(f'"{a} {b}"' for a, b in zip(WORDS, WORDS[1:], strict=False)),
        "zqb*",
        f"link:{BASE}3.html",
    ]
    with Searcher(kit.folder) as searcher:
        pages = [
            {hit.listing.url for hit in searcher.search(Query(each, limit=100)).hits}
            for each in requests
        ]
        return pages, searcher.db.words_from("", 10_000)


def test_small_changes_find_what_a_rebuild_finds(kit):
    rng = random.Random(5)

    def random_page():
        link = f'<a href="{rng.randrange(95)}.html">{rng.choice(WORDS)}</a>'
        return page(f"<p>{' '.join(rng.choices(WORDS, k=4))} {link}", rng.choice(WORDS))

    kit.crawl_files({f"{n}.html": random_page() for n in range(90)})
    amended = 0
    for step in range(5):
        kit.write({f"{rng.randrange(90)}.html": random_page(), f"{90 + step}.html": random_page()})
        (kit.files / f"{step}.html").unlink()
        amended += not kit.json("crawl")["index"]["refreshed"]
        before = everything(kit)
        kit.run("index", "--rebuild", "-j", 1)
        assert everything(kit) == before
    assert amended == 5


def test_rollback_pauses_publishing_until_the_next_index(kit):
    kit.crawl_files({"a.html": "otter"})
    assert "no earlier generation" in kit.error("index", "--rollback")
    kit.crawl_files({"b.html": "heron"})
    kit.run("index", "--rollback")
    assert "paused" in kit.run("crawl").stderr
    assert kit.indexed() == ["/a.html"]
    kit.run("index")
    kit.crawl_files({"c.html": "vole"})
    assert len(kit.indexed()) == 3
    assert len(os.listdir(kit.index / "generations")) == 2


def test_an_open_search_keeps_its_generation(kit):
    kit.crawl_files({"a.html": "otter"})
    with Searcher(kit.folder) as searcher:
        for text in ("heron", "vole"):
            kit.crawl_files({"a.html": text})
        assert searcher.search(Query("otter")).total == 1


@pytest.mark.parametrize(
    ("name", "command"),
    [
        ("crawl.db", ["crawl"]),
        ("search.db", ["search", "x"]),
        ("search.db", ["index", "--rebuild"]),
        ("overlay.db", ["search", "x"]),
    ],
)
def test_a_newer_format_is_refused_by_name_and_left_alone(kit, name, command):
    kit.crawl_files({"a.html": "otter"})
    kit.run("change_bonus", BASE + "a.html", 1)
    with closing(sqlite3.connect(kit.index / name)) as connection:
        connection.execute("PRAGMA user_version = 99")
    before = (kit.index / name).read_bytes()
    assert "format 99" in kit.error(*command)
    assert (kit.index / name).read_bytes() == before


def test_a_damaged_crawl_db_leaves_the_search_working(kit):
    kit.crawl_files({"a.html": "otter"})
    (kit.index / "crawl.db").write_bytes(b"nonsense" * 1000)
    assert "stortool --restore" in kit.error("crawl")
    kit.run("stortool", "--check", status=1)
    assert kit.found("otter") == ["/a.html"]


def test_blocks_that_a_site_repeats_do_not_match(kit):
    def framed(n):
        menu = '<div><a href="0.html">Pricing</a></div><div>Acme gazette</div>'
        return page(
            f"{menu}<h2>{word(n)}</h2><p>Example</p><p>own text {n}</p><div>Copyright Acme</div>"
        )

    kit.crawl_files({f"{n}.html": framed(n) for n in range(6)})
    assert [kit.found(each) for each in ("pricing", "gazette", "copyright")] == [[], [], []]
    assert len(kit.found("example")) == 6


def test_pages_that_differ_only_in_their_headings_keep_their_text(kit):
    kit.crawl_files(
        {f"{n}.html": page(f"<h1>Page {n}</h1><p>the otter swims</p>") for n in range(6)}
    )
    assert len(kit.found("otter")) == 6


def test_text_that_only_some_pages_share_stays(kit):
    towns = ["Edinburgh"] * 6 + ["Perth"] * 4
    kit.crawl_files(
        {f"{n}.html": page(f"<p>{word(n)}<p>In {town}") for n, town in enumerate(towns)}
    )
    assert len(kit.found("edinburgh")) == 6


def test_pagerank():
    graph = LinkGraph()
    for sources in ([], [1], [1, 2]):
        graph.add(sources)
    assert graph.ranks()[1:] == pytest.approx([1, 1 + 0.85 / 2, 1 + 0.85 / 2 + 0.85 * 1.425])


def test_dump(kit, serve):
    site = serve({"/": links("a", text="<p>Otter otter</p>"), "/a": page("otter &lt;", "A & B")})
    kit.run("crawl", site.url)
    home, other = (json.loads(line) for line in kit.run("dump").stdout.splitlines())
    assert (home["words"], home["forward_links"]) == ({"link": 1, "otter": 2}, [other["url"]])
    assert other["backward_links"] == [site.url]
    assert kit.run("dump", "--format", "words").stdout == "link 1 1\notter 1 2 2 1\n"
    tree = lxml.etree.fromstring(kit.run("dump", "--format", "xml").stdout.encode())
    assert tree.xpath("page[2]/title/text()") == ["A & B"]
    kit.run("dump", "--format", "pages", kit.home / "out")
    assert (kit.home / "out" / "2").read_text() == f"{site.origin}/a\n1\n{site.pages['/a']}"
    assert "already holds" in kit.error("dump", "--format", "pages", kit.home / "out")
