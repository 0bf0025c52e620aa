"""Tests generations, boilerplate, PageRank, dumps, and rebuilding for a new analyser."""

import json
import os
import shutil
import subprocess
import sys

import lxml.etree
import pytest

from searchkit.index.build.revision import SHAPING
from searchkit.index.build.site import LinkGraph
from searchkit.search.options import SearchOptions
from searchkit.search.searcher import Searcher
from tests.support.kit import ROOT
from tests.support.site import links, page, word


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
        assert searcher.search(SearchOptions("otter")).total == 1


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
    for sources in ([], [], [1], [1, 2]):
        graph.add(sources)
    assert list(graph.ranks(0.85, 30, 0.002)[1:]) == pytest.approx(
        [1, 1 + 0.85 / 2, 1 + 0.85 / 2 + 0.85 * 1.425]
    )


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


def test_a_python_with_newer_unicode_rebuilds_the_index(kit):
    kit.crawl_files({f"{n}.html": page(f"otter {n}") for n in range(30)})
    # Python runs this file as it starts.
    (kit.home / "sitecustomize.py").write_text(
        "import unicodedata; unicodedata.unidata_version = '99.0.0'"
    )
    kit.environment["PYTHONPATH"] = str(kit.home)
    assert len(kit.found("otter")) == 30
    assert kit.json("index")["refreshed"]


def test_a_change_to_how_pages_are_weighed_rebuilds_the_index(kit):
    kit.crawl_files({f"{n}.html": page(f"otter {n}") for n in range(30)})
    copy = shutil.copytree(ROOT / "searchkit", kit.home / "copy" / "searchkit")

    def index():
        command = [sys.executable, "-m", "searchkit", "index", "--json"]
        return json.loads(subprocess.check_output(command, cwd=copy.parent, env=kit.environment))

    assert not index()["published"]
    source = copy / "index" / "build" / "impacts.py"
    for written, edited, rebuilds in (
        ("# The text's", "# A new line.\n    # A text's", False),
        ("# a word in the title", "# a title's word", False),
        ('"""A field that', '"""One field.\n\n    It', False),
        ("saturation: float = ", "saturation: float = 1 + ", True),
    ):
        assert written in source.read_text()
        source.write_text(source.read_text().replace(written, edited))
        assert index()["refreshed"] == rebuilds


@pytest.mark.parametrize("pattern", SHAPING)
def test_the_revision_watches_files_that_exist(pattern):
    assert list((ROOT / "searchkit").glob(pattern))
