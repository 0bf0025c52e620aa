"""Tests excerpts, highlights, suggestions, and the `search` and `evaluate` commands."""

import json

import pytest

from searchkit.search.options import SearchOptions
from searchkit.search.searcher import Searcher
from tests.support.kit import BASE
from tests.support.site import page

pytestmark = pytest.mark.each_backend

FILLER = "The river runs past the mill and under the bridge. " * 30
MANUAL = f"""<h1 id="top">Manual</h1><p>{FILLER}</p><p>See zoo.feed and the checkpoints.</p>
<h2 id="wal mode">Activating</h2><p>{FILLER} A journal needs its checkpoint daily. {FILLER}</p>
<h2 id="calls">Calls</h2><dl><dt id="zoo.Keeper.feed">feed(animal)</dt>
<dd>Gives an 🦦 its FileReader.</dd></dl>"""


@pytest.fixture(scope="module")
def kit(shared_kit):
    described = page("nothing here", "Walrus", '<meta name="description" content="All about it">')
    shared_kit.configure("searchd.cnf", 'Synonyms car automobile "motor vehicle"\nStopwords please')
    return shared_kit.crawl_files(
        {
            "manual.html": page(MANUAL, "Manual"),
            "described.html": described,
            "car.html": page("please receive a car", "Road tax rules"),
            "auto.html": page("an automobile on the road"),
            "motor.html": page("a motor vehicle"),
            "zh.html": page("我们喜欢北京大学", lang="zh"),
        }
    )


def top(kit, query):
    hit = kit.json("search", query)["results"][0]
    return hit, [hit["snippet"][start:end] for start, end in hit["marks"]["snippet"]]


def test_the_excerpt_is_the_best_passage_of_the_best_section(kit):
    hit, highlighted = top(kit, "journals checkpoint")
    assert hit["section"] == {"title": "Activating", "url": BASE + "manual.html#wal%20mode"}
    assert hit["snippet"].startswith("A journal needs") and len(hit["snippet"]) < 250
    assert highlighted == ["journal", "checkpoint"]


@pytest.mark.parametrize("query", ["Keeper.feed", "feed"])
def test_a_name_leads_to_its_definition(kit, query):
    assert top(kit, query)[0]["section"]["url"].endswith("#zoo.Keeper.feed")


@pytest.mark.parametrize(
    ("query", "highlighted"),
    [
        ("reader", ["Reader"]),
        ("北京大学", ["北京大学"]),
        ('"needs its checkpoint"', ["needs", "its", "checkpoint"]),
        ("the journal", ["journal"]),
    ],
)
def test_highlights(kit, query, highlighted):
    assert top(kit, query)[1] == highlighted


def test_a_match_in_the_title_alone_shows_the_description(kit):
    hit, _ = top(kit, "walrus")
    assert (hit["snippet"], hit["marks"]["title"], hit["section"]) == (
        "All about it",
        [[0, 6]],
        None,
    )


def test_synonyms_and_stop_words(kit):
    assert kit.found("car")[0] == "/car.html"
    for query in ("cars", "+motor +vehicle"):
        assert sorted(kit.found(query)) == ["/auto.html", "/car.html", "/motor.html"]
    assert kit.found('"car"') == kit.found("please") == ["/car.html"]
    assert kit.found("please walrus") == ["/described.html"]


@pytest.mark.parametrize(
    ("typed", "suggestion", "corrected"),
    [
        ("recieve", "receive", True),
        ("title:Walruss", "title:Walrus", True),
        ("+title:Walruss", "+title:Walrus", False),
        ("river brigde", "river bridge", False),
        ("journals", None, False),
        ("qqqqqq", None, False),
        ("+walruss +river", None, False),
    ],
)
def test_spelling(kit, typed, suggestion, corrected):
    answer = kit.json("search", typed)
    assert (answer["query"], answer["suggestion"], answer["corrected"]) == (
        typed,
        suggestion,
        corrected,
    )


def test_completions(kit):
    with Searcher(kit.folder) as searcher:
        assert list(searcher.complete(SearchOptions("checkp"))) == ["checkpoint", "checkpoints"]
        assert list(searcher.complete(SearchOptions("zoo.f"))) == ["zoo.feed"]
        assert next(iter(searcher.complete(SearchOptions("road r")))) == "Road tax rules"
        assert searcher.complete(SearchOptions("walrus riv")) == {}


def test_stdin_gets_an_answer_a_line_and_goes_on_after_an_error(kit):
    ran = kit.run(
        "search", "--json", stdin="\ufeffwalrus\r\n\n-only\n" + "x" * 9000 + "\nqqqq\n", status=2
    )
    answers = [json.loads(line) for line in ran.stdout.splitlines()]
    assert [each.get("total", each.get("error", {}).get("code")) for each in answers] == [
        1,
        "only_forbidden",
        "limit",
        0,
    ]


def test_json_is_whole_where_the_terminal_is_not_utf8(kit, monkeypatch):
    monkeypatch.setitem(kit.environment, "PYTHONIOENCODING", "ascii")
    assert "🦦" in top(kit, "reader")[0]["snippet"]


def test_the_shell_prints_results_with_greps_status(kit):
    printed = kit.run("search", "journal", "-walrus", "--explain").stdout
    assert "manual.html#wal%20mode" in printed and "score" in printed and "\x1b" not in printed
    assert "Nothing found" in kit.run("search", "--qqqq", status=1).stdout
    assert "--jsno is no option" in kit.error("search", "walrus", "--jsno")
    assert "MaxPageSize" in kit.error("search", "walrus", "--limit", 101)


def test_evaluate(kit, tmp_path):
    judged, saved = tmp_path / "judged.tsv", tmp_path / "run.json"
    judged.write_bytes(
        "\ufeffname\tfeed\tmanual.html#zoo.Keeper.feed\r\n\r\n"
        "topic\troad tax\tauto.html\r\ntopic\tqqqq\tcar.html\r\n".encode()
    )
    kinds = kit.json("evaluate", judged, "--save", saved, "--min", 0.5, status=0)["kinds"]
    assert kinds["name"] == {"queries": 1, "mrr": 1, "ndcg": 1, "success": 1, "section": 1}
    assert kinds["topic"] == {
        "queries": 2,
        "mrr": 0.25,
        "ndcg": 0.3155,
        "success": 0,
        "section": None,
    }
    worse = kit.json(
        "evaluate", judged, "--mode", "all", "--compare", saved, "--min", 0.5, status=1
    )["worse"]
    assert [(each["request"], each["before"], each["now"]) for each in worse] == [
        ("road tax", 2, None)
    ]
    judged.write_text("name feed manual.html")
    assert "judged.tsv:1" in kit.error("evaluate", judged)


def test_two_words_find_the_page_about_the_one_that_the_site_writes(kit):
    kit.crawl_files(
        {
            "key.html": page("<p>AUTOINCREMENT gives each row a new number.", "Autoincrement"),
            "table.html": page("<p>A key may have AUTOINCREMENT.", "Tables"),
            "faq.html": page("<p>Is autoincrement slow?", "Questions"),
            "vacuum.html": page(
                "<p>In auto mode, it frees one increment.", "Auto vacuum increments"
            ),
        }
    )
    assert kit.found("auto increment")[0] == "/key.html"
