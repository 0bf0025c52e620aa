"""Queries and pages that come near the cluster's own limits get the answers that SQLite gives."""

import shutil

import pytest

from searchkit.errors import RequestError
from searchkit.index.conditions import Holding
from searchkit.index.schema import POSITIONAL
from searchkit.search.options import SearchOptions
from searchkit.search.searcher import Searcher
from tests.support import opensearch
from tests.support.kit import BASE, Kit
from tests.support.site import page, word

pytestmark = pytest.mark.opensearch

HOSTS, PAGES = 3, 150
DEEP = "/".join(["d" * 200] * 8)


@pytest.fixture(scope="module")
def both(tmp_path_factory, cluster):
    """Yield two searchers of the same pages: one on SQLite, and one on OpenSearch."""
    kit = Kit(tmp_path_factory.mktemp("sqlite"))
    for host in range(HOSTS):
        texts = {n: f"<p>otter {'otter ' * (n % 9)}{word(n)} host{host}" for n in range(PAGES)}
        kit.write({f"{host}/{n}.html": page(text) for n, text in texts.items()})
    kit.write(
        {
            f"0/{DEEP}/a.html": page("<p>deep"),
            "0/long.html": page(f"<p>{'x' * 40_000} {'北' * 300} after", "t" * 40_000),
            "0/many.html": page("<p>" + " ".join(map(word, range(1_000, 41_000)))),
            "0/de.html": page("<p>Häuser otter", lang="de"),
            "0/fr.html": page("<p>maisons otter", lang="fr"),
        }
    )
    for host in range(HOSTS):
        kit.run("crawl", kit.files / str(host), "--base-url", BASE.replace("site", f"site{host}"))
    moved = Kit(tmp_path_factory.mktemp("opensearch"))
    shutil.copytree(kit.data, moved.data, symlinks=True)
    kit.run("index", "--rebuild")
    with opensearch.chosen(moved, cluster):
        moved.run("index", "--rebuild")
        with Searcher(kit.folder) as first, Searcher(moved.folder) as second:
            yield first, second


def query(text, **options):
    made = SearchOptions(text, limit=100)
    vars(made).update(options)
    return made


def answers(both, text, **options):
    return [searcher.search(query(text, **options)) for searcher in both]


@pytest.mark.parametrize(
    "text",
    [
        " ".join(map(word, range(256))),
        " ".join(f"+{word(n)}" for n in range(1_000, 1_256)),
        "otter " + " ".join(f"-{word(n)}" for n in range(255)),
        # Each language stems these in its own way.
        "otter " + " ".join(f"-{word(n)}ings" for n in range(255)),
        '"' + " ".join(map(word, range(1_000, 1_256))) + '"',
        " ".join(f"title:{word(n)}" for n in range(200)) + " deep",
        "".join(f"{word(n)} OR (otter AND (" for n in range(15)) + "deep" + "))" * 15,
        "zqb*",
        '"otter zqb*"',
        "x" * 4_000,
        "北" * 200,
        "after",
        word(40_999),
        f"site:site0.test/{DEEP}/",
        "otter after:0001 before:9999",
        "otter \udcff",
        "otter site:\udcff",
        "otter link:http://a.test/\udcff",
        'otter* \\ / ~ ^ {"match_all":{}}',
    ],
    ids=lambda text: ascii(text[:30]),
)
def test_the_same_pages_match(both, text):
    first, second = answers(both, text)
    assert (second.total, len(second.results)) == (first.total, len(first.results))
    if first.total <= 100:
        assert {hit.url for hit in second.results} == {hit.url for hit in first.results}


@pytest.mark.parametrize("rank", ["tuned", "classic", "frequency"])
@pytest.mark.parametrize("sort", ["rate", "date"])
def test_paging_reaches_every_match_once(both, rank, sort):
    for searcher in both:
        queries = [query("otter", page=n, rank=rank, sort=sort) for n in range(1, 7)]
        urls = [hit.url for each in queries for hit in searcher.search(each).results]
        assert len(urls) == len(set(urls)) == HOSTS * PAGES + 2


@pytest.mark.parametrize("sort", ["rate", "date"])
def test_grouping(both, sort):
    first, second = (
        sorted((hit.url.split("/")[2], hit.more_from_site) for hit in answer.results)
        for answer in answers(both, "otter", group=True, sort=sort)
    )
    assert first == second and len(first) == HOSTS


def test_more_clauses_than_the_cluster_allows_get_a_message(both):
    phrases = {"english": [[word(n), "otter"] for n in range(2_000)]}
    with pytest.raises(RequestError, match="too complex"):
        len(both[1].index.select(Holding(phrases, POSITIONAL)))
