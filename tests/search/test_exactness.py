"""The best results are those that scoring every match gives, and a long page costs no more."""

import random
from itertools import islice
from pathlib import Path

import pytest

from searchkit.index.documents import StoredDocument
from searchkit.search.params import SearchParams
from searchkit.search.searcher import Searcher
from tests.bench.ours import QUERIES
from tests.support.kit import needs
from tests.support.scan import disagreements
from tests.support.site import page, word

MANUAL = Path("/usr/share/doc/apache2-doc/manual/en")


def random_site(rng, count):
    def words(most):
        return " ".join(word(int(60 * rng.random() ** 3)) for _ in range(rng.randint(1, most)))

    def link():
        return f'<a href="{int(count * rng.random() ** 2)}.html">{words(2)}</a>'

    return {
        f"{n}.html": page(f"<h1>{words(3)}</h1><p>{words(80)} {link()} {link()}", words(3))
        for n in range(count)
    }


@pytest.mark.each_backend
def test_the_order_is_that_of_a_plain_scan(kit):
    rng = random.Random(1)
    pages = random_site(rng, 500)
    kit.crawl_files(pages)
    queries = [" ".join(map(word, rng.sample(range(60), rng.randint(1, 4)))) for _ in range(12)]
    queries += ["zqb*", f'"{word(0)} {word(1)}"', f"{word(0)} -{word(9)}", "lang:en"]
    for changes in ({}, dict(islice(random_site(rng, 500).items(), 7))):
        kit.crawl_files(changes)
        with Searcher(kit.folder) as searcher:
            assert disagreements(searcher, queries) == []


def test_the_order_is_that_of_a_plain_scan_on_a_real_manual(kit):
    needs(MANUAL.is_dir(), "apache2-doc")
    kit.run("crawl", MANUAL)
    with Searcher(kit.folder) as searcher:
        assert searcher.count > 200
        assert (
            disagreements(searcher, [*QUERIES, "server", "module directive", "apache http"]) == []
        )


def test_a_search_reads_a_few_passages_of_a_long_page(kit, monkeypatch):
    sections = [f"<h2 id=s{n}>Part {n}</h2><p>The otter swims {word(n)}." for n in range(20_000)]
    kit.crawl_files({"a.html": page("".join(sections))})
    read, passage = set(), StoredDocument.passage
    monkeypatch.setattr(StoredDocument, "passage", lambda it, n: read.add(n) or passage(it, n))
    with Searcher(kit.folder) as searcher:
        for query in (f"otter {word(19_000)}", f'"swims {word(19_000)}"', "part 19000"):
            (hit,) = searcher.search(SearchParams(query)).results
            assert hit.section.url.endswith("#s19000") and word(19_000) in hit.snippet
    assert len(read) < 10
