"""Tests the rankings. Each signal has a tiny site in which `z.html` has to outrank `a.html`."""

import pytest

from tests.support.kit import BASE
from tests.support.site import links, page, word

pytestmark = pytest.mark.each_backend

FILLER = "one two three four five six seven eight nine ten "


def meta(name, content):
    return f'<meta name="{name}" content="{content}">'


# signal: (query, the worse page, the better page, other pages)
CASES = {
    "title": ("otter", page("otter a", "Other news"), page("otter z", "Otter news")),
    "headings": (
        "otter",
        page("<p>otter facts<h2>more text</h2>"),
        page("<p>more text<h2>otter facts</h2>"),
    ),
    "keywords": ("otter", page("otter a"), page("otter z", head=meta("keywords", "otter"))),
    "description": (
        "otter",
        page("otter a"),
        page("otter z", head=meta("description", "An otter")),
    ),
    "text": ("otter", page("otter vole vole a"), page("otter otter otter z")),
    "text, early": ("otter", page(FILLER + "otter"), page("otter " + FILLER)),
    "coverage": (
        "otter heron",
        page("otter " * 20),
        page(f"otter {FILLER * 8} heron"),
        page("heron"),
    ),
    "nearness": ("red fox", page(f"red {FILLER} fox"), page(f"{FILLER} fox red")),
    "form": ("connection", page("connecting a"), page("connection z")),
    "name": (
        "tide table",
        page("<h2>table of tide times</h2>x"),
        page("<h2>Tide table</h2>of times y"),
    ),
    "link_text": (
        "otter",
        page("otter a"),
        page("otter z"),
        page('<a href="a.html">some page</a> <a href="z.html">otter page</a>'),
    ),
    "popularity": ("otter", page("otter a"), page("otter z"), links("z.html")),
}


@pytest.mark.parametrize("case", CASES)
def test_signal(kit, case):
    query, *pages = CASES[case]
    kit.crawl_files(dict(zip(("a.html", "z.html", "other.html"), pages, strict=False)))
    hits = {
        hit["url"].removeprefix(BASE): hit
        for hit in kit.json("search", query, "--explain")["results"]
    }
    signal = case.partition(",")[0]
    assert hits["z.html"]["explain"][signal] > hits["a.html"]["explain"][signal]
    assert hits["z.html"]["score"] > hits["a.html"]["score"]
    assert all(
        hit["score"] == pytest.approx(sum(hit["explain"].values()), abs=1e-4)
        for hit in hits.values()
    )


def test_the_address_counts_and_shares_can_be_set(kit):
    kit.crawl_files(
        {"a.html": page("otter otter", "Otter"), "otter.html": page("otter z", "Other")}
    )
    assert kit.found("otter") == ["/a.html", "/otter.html"]
    kit.configure("searchd.cnf", "UrlWeight 90")
    assert kit.found("otter") == ["/otter.html", "/a.html"]


def scores(kit, query, rank):
    hits = kit.json("search", query, "--rank", rank)["results"]
    return [(hit["url"], hit["score"]) for hit in hits]


def test_classic_sums(kit):
    kit.write(
        {
            "fox/den.html": page("fox owl", "Fox", meta("keywords", "fox")),
            "b.html": page("owl", "B"),
        }
    )
    kit.run("crawl", kit.files, "--base-url", "https://owl.test/")
    kit.run("change_bonus", "owl.test/b.html", -7)
    # fox: 1000, text 1, keywords 10, title 100, path 1000. owl: 1000, text 1, host 2000.
    assert scores(kit, "fox owl", "classic") == [
        ("https://owl.test/fox/den.html", 2111 + 3001),
        ("https://owl.test/b.html", 3001 - 7),
    ]


def test_classic_gives_a_root_more_for_its_host(kit, serve):
    site = serve({"/": page('<a href="a">x</a>', "Home"), "/a": page("a")})
    kit.run("crawl", f"localhost:{site.port}")
    assert [score for _, score in scores(kit, "localhost", "classic")] == [1000 + 4000, 1000 + 2000]


def test_frequency_sums(kit):
    kit.crawl_files({"a.html": page("fox fox fox owl"), "b.html": page("fox fox owl owl newt")})
    a, b = BASE + "a.html", BASE + "b.html"
    assert scores(kit, "fox", "frequency") == [(a, 3), (b, 2)]
    assert scores(kit, "fox AND owl", "frequency") == [(b, 2), (a, 1)]
    assert scores(kit, "fox AND owl OR newt", "frequency") == [(b, 3), (a, 1)]


def test_paging_past_the_candidates_shows_each_page_once(kit):
    kit.crawl_files({f"{n}.html": page(f"{'otter ' * (n % 7 + 1)} {word(n)}") for n in range(260)})
    kit.run("change_bonus", BASE + "0.html", 1000)
    kit.run("change_bonus", BASE + "6.html", -1000)
    answers = [kit.json("search", "otter", "--limit", 70, "--page", n) for n in range(1, 5)]
    hits = [hit for answer in answers for hit in answer["results"]]
    assert len({hit["url"] for hit in hits}) == len(hits) == answers[0]["total"] == 260
    assert (hits[0]["url"], hits[-1]["url"]) == (BASE + "0.html", BASE + "6.html")
    assert [hit["score"] for hit in hits] == sorted((hit["score"] for hit in hits), reverse=True)


def test_sort_by_date_and_group_by_site(kit, serve):
    dated = {
        f"/{year}": page(f"otter {word(year)}", head=meta("date", f"{year}-01-01"))
        for year in (2019, 2021, 2020)
    }
    kit.run(
        "crawl", serve({"/": links(*dated), **dated}).url, serve({"/": page("otter, undated")}).url
    )
    assert kit.found("otter", "--sort", "date") == ["/2021", "/2020", "/2019", "/"]
    grouped = kit.json("search", "otter", "--group")
    assert (grouped["total"], grouped["matches"]) == (2, 4)
    assert sorted(hit["more_from_site"] for hit in grouped["results"]) == [0, 2]
