"""Matches and scores are those that an oracle works out, and a long page costs no more."""

import random
from pathlib import Path

import pytest

from searchkit import Index
from searchkit.index.documents import StoredDocument
from searchkit.search.options import SearchOptions
from searchkit.search.searcher import Searcher
from tests.bench.ours import QUERIES
from tests.support import oracle
from tests.support.kit import BASE, needs
from tests.support.site import page, word

MANUAL = Path("/usr/share/doc/apache2-doc/manual/en")
TOLERANCE = 0.001  # popularity is stored in a byte, after a few rounds


def random_pages(rng, count):
    def any_word():
        return word(int(60 * rng.random() ** 3))

    return [
        oracle.Page(
            list({any_word(): 0 for _ in range(rng.randint(1, 5))}),
            [*(any_word() for _ in range(rng.randint(1, 80))), word(100 + number)],
            {int(count * rng.random() ** 2) for _ in range(2)},
        )
        for number in range(count)
    ]


def crawl(kit, pages):
    def markup(own):
        menu = "".join(f'<a href="{each}.html">more</a>' for each in own.links)
        return page(f"<nav>{menu}</nav><main><p>{' '.join(own.body)}</main>", " ".join(own.title))

    kit.configure("searchd.cnf", "MaxPageSize 1000")
    kit.crawl_files({f"{number}.html": markup(each) for number, each in enumerate(pages)})


def results_by_number(kit, query):
    with Index(kit.data) as index:
        results = index.search(query, limit=1_000, explain=True).results
    scores = [round(each.score, 8) for each in results]
    assert scores == sorted(scores, reverse=True)
    return {int(each.url.removeprefix(BASE).removesuffix(".html")): each for each in results}


@pytest.mark.each_backend
def test_every_score_is_the_oracles(kit):
    rng = random.Random(1)
    pages = random_pages(rng, 400)
    crawl(kit, pages)
    expected = oracle.Oracle(pages)
    queries = [list(map(word, rng.sample(range(20), rng.randint(1, 4)))) for _ in range(12)]
    for query in queries + [each.title for each in pages[:4]]:
        found, weights = results_by_number(kit, " ".join(query)), expected.weights(query)
        assert found.keys() == set().union(*(oracle.holding(pages, [each]) for each in query))
        signals = {number: expected.of_words(number, weights) for number in found}
        sums = {number: sum(oracle.parts_of(own).values()) for number, own in signals.items()}
        for number, result in found.items():
            stages = [
                signals[number],
                expected.of_positions(number, weights),
                expected.of_form(number, weights),
            ]
            best, worst = (
                sum(other > sums[number] + margin for other in sums.values())
                for margin in (TOLERANCE, -TOLERANCE)
            )
            least = 1 + (worst <= oracle.CONTENDERS) + (worst <= oracle.FINALISTS)
            most = 1 + (best < oracle.CONTENDERS) + (best < oracle.FINALISTS)
            allowed = [oracle.parts_of(*stages[:count]) for count in range(least, most + 1)]
            given = {name: result.explain[name] for name in oracle.SHARES}
            assert given in [pytest.approx(each, abs=TOLERANCE) for each in allowed], query
            assert sum(given.values()) == pytest.approx(result.score)


@pytest.mark.each_backend
def test_the_matches_are_the_oracles_after_small_changes_too(kit):
    rng = random.Random(2)
    pages = random_pages(rng, 300)
    for _ in range(3):
        crawl(kit, pages)
        for _ in range(8):
            run = list(map(word, rng.sample(range(8), rng.randint(2, 3))))
            first, second = (oracle.holding(pages, [each]) for each in run[:2])
            starting = (oracle.holding(pages, [word(n)]) for n in (5, *range(50, 60)))
            expected = {
                f'"{" ".join(run)}"': oracle.holding(pages, run),
                f"{run[0]} -{run[1]}": first - second,
                f"{run[0]} AND {run[1]}": first & second,
                f"title:{run[0]}": {n for n, each in enumerate(pages) if run[0] in each.title},
                f"{word(5)[:-1]}*": set().union(*starting),
            }
            assert {query: set(results_by_number(kit, query)) for query in expected} == expected
        for number, other in enumerate(random_pages(rng, 7), rng.randrange(200)):
            pages[number] = other


def test_the_first_results_on_a_real_manual_are_the_best_of_all(kit):
    needs(MANUAL.is_dir(), "apache2-doc")
    kit.configure("searchd.cnf", "MaxPageSize 1000")
    kit.run("crawl", MANUAL)
    with Index(kit.data) as index:
        assert index.search("apache").total > 200
        for query in [*QUERIES, "server", "module directive", "apache http"]:
            every = sorted(
                index.search(query, limit=1_000).results, key=lambda e: (-round(e.score, 8), e.url)
            )
            assert [each.url for each in index.search(query).results] == [e.url for e in every[:10]]


def test_a_search_reads_a_few_passages_of_a_long_page(kit, monkeypatch):
    sections = [f"<h2 id=s{n}>Part {n}</h2><p>The otter swims {word(n)}." for n in range(20_000)]
    kit.crawl_files({"a.html": page("".join(sections))})
    read, passage = set(), StoredDocument.passage
    monkeypatch.setattr(StoredDocument, "passage", lambda it, n: read.add(n) or passage(it, n))
    with Searcher(kit.folder) as searcher:
        for query in (f"otter {word(19_000)}", f'"swims {word(19_000)}"', "part 19000"):
            (hit,) = searcher.search(SearchOptions(query)).results
            assert hit.section.url.endswith("#s19000") and word(19_000) in hit.snippet
    assert len(read) < 10


@pytest.mark.each_backend
def test_a_phrase_of_common_words_is_found_at_the_end_of_a_long_page(kit):
    sections = [f"<h2 id=s{n}>Part {n}</h2><p>The otter swims. A vole digs." for n in range(20_000)]
    sections[19_990] += " The vole swims."
    kit.crawl_files({"a.html": page("".join(sections))})
    (result,) = kit.json("search", '"vole swims"')["results"]
    assert result["section"]["url"].endswith("#s19990") and "vole swims" in result["snippet"]
    assert kit.found('"otter digs"') == []


def test_what_earlier_searches_have_read_changes_no_answer(kit):
    """Lists, words and documents are kept from one search to the next."""
    rng = random.Random(5)
    words = [word(n) for n in range(40)]
    texts = (" ".join(rng.choices(words, k=rng.randint(3, 900))) for _ in range(90))
    kit.crawl_files({f"{n}.html": page(f"<p>{text}") for n, text in enumerate(texts)})
    with Index(kit.data) as resident:
        for _ in range(40):
            query = " ".join(rng.sample(words, rng.randint(1, 3)))
            query = rng.choice([query, f'"{query}"', query[: -rng.randint(1, 3)]])
            with Index(kit.data) as fresh:
                wanted = fresh.search(query, partial=True).to_json()
            assert resident.search(query, partial=True).to_json() == wanted
