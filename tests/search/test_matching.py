"""Tests boolean, phrase and field matches against a naive scan, and words in many scripts."""

import random

import pytest

from searchkit.errors import RequestError
from searchkit.search.options import MODES, RANKINGS, SearchOptions
from searchkit.search.searcher import Searcher
from tests.support.kit import BASE, path_of
from tests.support.site import page

pytestmark = pytest.mark.each_backend

WORDS = "fox owl red barn vole newt toad".split()


def found(searcher, query, mode="any", rank="tuned"):
    params = SearchOptions(query, mode=mode, limit=100)
    params.correct, params.rank = False, rank
    return [path_of(hit.url) for hit in searcher.search(params).results]


def random_query(rng, depth):
    """Return a query's text, and a function that tells whether a page matches it."""
    if depth == 0 or rng.random() < 0.3:
        words, field = (
            " ".join(rng.choices(WORDS, k=rng.choice((1, 1, 2, 3)))),
            rng.choice(("", "", "title", "text")),
        )
        text = f'"{words}"' if " " in words else words
        fields = [field] if field else ["title", "text"]
        return f"{field}:{text}" if field else text, lambda doc: any(
            f" {words} " in f" {doc[f]} " for f in fields
        )
    (left, in_left), (right, in_right) = (random_query(rng, depth - 1) for _ in "lr")
    return rng.choice(
        [
            (f"({left} AND {right})", lambda doc: in_left(doc) and in_right(doc)),
            (f"(+{left} +{right})", lambda doc: in_left(doc) and in_right(doc)),
            (f"({left} OR {right})", lambda doc: in_left(doc) or in_right(doc)),
            (f"({left} {right})", lambda doc: in_left(doc) or in_right(doc)),
            (f"({left} NOT {right})", lambda doc: in_left(doc) and not in_right(doc)),
            (f"({left} -{right})", lambda doc: in_left(doc) and not in_right(doc)),
            (f"(+{left} {right})", in_left),
        ]
    )


@pytest.mark.parametrize("seed", range(3))
def test_results_equal_a_naive_scan(kit, seed):
    rng = random.Random(seed)
    docs = {
        f"/{n}.html": {
            "title": " ".join(rng.choices(WORDS, k=2)),
            "text": " ".join([*rng.choices(WORDS, k=rng.randint(1, 7)), str(n)]),
        }
        for n in range(30)
    }
    kit.crawl_files(
        {
            path[1:]: page(doc["text"], doc["title"], lang=rng.choice(("en", "de")))
            for path, doc in docs.items()
        }
    )
    with Searcher(kit.folder) as searcher:
        for _ in range(120):
            query, matches = random_query(rng, 3)
            expected = sorted(path for path, doc in docs.items() if matches(doc))
            assert sorted(found(searcher, query, rank=rng.choice(RANKINGS))) == expected, query


PAGES = {
    "cpp": ("en", "Learn C++ with std::map and os.path.join in 3.11.2"),
    "c": ("en", "Learn C, and the force of habit"),
    "camel": ("en", "Use FileReader on Wi-Fi, with --force and max_connections"),
    "hamlet": ("en", "To be or not to be connected"),
    "cells": ("en", "<table><tr><td>green<td>tea</table> a theme"),
    "de": ("de", "Die Häuser am Fußweg"),
    "fr": ("fr", "Une méthode développée l’été"),
    "ru": ("ru", "Красивые книги"),
    "zh": ("zh", "我们喜欢北京"),
    "ja": ("ja", "図書館で本を読む"),
    "ko": ("ko", "도서관에서 책을"),
    "th": ("th", "ฉันชอบกินข้าวผัด"),
    "hi": ("hi", "किताबें"),
    "unmarked": ("", "Los niños comen las manzanas en el jardín de la casa con sus amigos"),
}


@pytest.fixture(scope="module")
def searcher(shared_kit):
    files = {
        f"{n}/index.html": page(text, "·", lang=lang)
        for n, (lang, text) in enumerate(PAGES.values())
    }
    dated = '<meta name="date" content="2020-05-06"><meta name="keywords" content="kiwi">'
    files["sub/dated.html"] = page(
        '<h2>Lemon</h2>plum <a href="../0/">x</a> <a href="http://out.test/">y</a>', "Dated", dated
    )
    files["sub/note.txt"] = "plum"
    with Searcher(shared_kit.crawl_files(files).folder) as made:
        yield made


@pytest.mark.parametrize(
    ("query", "names"),
    [
        ("c++", "cpp"),
        ("c", "c"),
        ("+path.join", "cpp"),
        ("3.11", "cpp"),
        ("filereader", "camel"),
        ("reader", "camel"),
        ('"use filereader"', "camel"),
        ("wifi", "camel"),
        ("maxConnections", "camel"),
        ("--force", "camel c"),
        ('"to be or not to be"', "hamlet"),
        ('"to be or to be"', ""),
        ("the connected", "hamlet camel"),
        ("connecti*", "camel hamlet"),
        ('"green tea"', ""),
        ("haus", "de"),
        ("FUSSWEG", "de"),
        ("développer", "fr"),
        ('"methode developpee"', "fr"),
        ("ete", "fr"),
        ("книга", "ru"),
        ("北京", "zh"),
        ("京", "zh"),
        ('"北京喜欢"', ""),
        ("図書館", "ja"),
        ("도서관", "ko"),
        ("ข้าวผัด", "th"),
        ("किताब", "hi"),
        ("manzana lang:es", "unmarked"),
    ],
)
def test_words(searcher, query, names):
    expected = [f"/{list(PAGES).index(name)}/index.html" for name in names.split()]
    expected = [path.replace("/0/index.html", "/0/") for path in expected]  # as a link calls it
    got = found(searcher, query)
    assert (sorted(got) == sorted(expected)) if "*" in query else got == expected


@pytest.mark.parametrize(
    ("query", "paths"),
    [
        ("plum filetype:txt", ["/sub/note.txt"]),
        ("plum -filetype:TXT", ["/sub/dated.html"]),
        ("plum site:other.test", []),
        ("site:Site.Test/sub/n", ["/sub/note.txt"]),
        ("heading:lemon +keywords:kiwi", ["/sub/dated.html"]),
        ("heading:plum", []),
        ("url:sub/dated", ["/sub/dated.html"]),
        ("before:2020-05-07", ["/sub/dated.html"]),
        ("before:2020-05-06", []),
        ("after:2020-05 before:2021", ["/sub/dated.html"]),
        ("lemon after:0001 before:9999-12-31", ["/sub/dated.html"]),
        (f"link:{BASE}0/index.html", ["/sub/dated.html"]),
        ("link:out.test", ["/sub/dated.html"]),
    ],
)
def test_fields_and_filters(searcher, query, paths):
    assert found(searcher, query) == paths


def test_no_query_breaks_a_search(searcher):
    rng = random.Random(4)
    pieces = [
        *"AND OR NOT ( ) \" + - * : ^ ' title: site: link: after: cat:".split(),
        *"learn force c++ é 北京 ﷺ _ . % \\ {".split(),
        *" " * 12,
    ]
    answered = 0
    for _ in range(1200):
        params = SearchOptions(
            "".join(rng.choices(pieces, k=rng.randint(1, 9))), mode=rng.choice(MODES)
        )
        params.rank = rng.choice(RANKINGS)
        searcher.complete(params)
        try:
            answered += bool(searcher.search(params).results)
        except RequestError as refusal:
            assert refusal.status == 400
    assert answered > 100
