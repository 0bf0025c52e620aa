import re
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, date, datetime, timedelta, timezone

import pytest

import searchkit
from searchkit import Commercial, Index
from tests.support.kit import BASE, ROOT
from tests.support.site import Reply, links, numbered, page

MANUAL = (ROOT / "docs" / "library.md").read_text()
PAGES = {
    "a.html": page('<h1>Otters</h1><h2 id="food">Food</h2><p>river fish <a href="x.html">x</a>'),
    "b.html": page("A river heron", head='<meta name="date" content="2020-05-06">'),
}


@pytest.fixture
def index(kit):
    kit.write(PAGES)
    with Index(kit.data) as made:
        made.crawl(kit.files, base_url=BASE)
        yield made


def python(kit, script):
    """Runs a file with no guard around its code, as people write them."""
    (kit.home / "script.py").write_text(script)
    environment = kit.environment | {"PYTHONPATH": str(ROOT)}
    command = [sys.executable, kit.home / "script.py"]
    ran = subprocess.run(command, cwd=ROOT, env=environment, capture_output=True, text=True)
    assert (ran.returncode, ran.stderr) == (0, "")
    return ran.stdout


def test_the_manuals_examples_run(kit):
    examples = re.findall(r"(?s)```python\n(.*?)```", MANUAL)
    assert len(examples) > 3
    assert "#yellow-leaves" in python(kit, "".join(examples))


def test_all_that_is_offered_exists_and_is_documented():
    methods = {name for name in dir(Index) if not name.startswith("_")} - {"name", "path"}
    assert all(getattr(searchkit, name).__name__ == name for name in searchkit.__all__)
    assert {*searchkit.__all__, *methods} - set(
        re.findall(r"`(?:searchkit\.)?(\w+)", MANUAL)
    ) == set()
    with pytest.raises(AttributeError):
        searchkit.Searcher  # noqa: B018


def test_importing_loads_nothing_and_searching_loads_no_crawler(kit, index):
    script = """
import sys
before = set(sys.modules)
import searchkit
print(set(sys.modules) - before)
total = searchkit.Index().search("otter").total
print(total, {"requests", "lxml", "sqlite_utils"} & set(sys.modules))
"""
    assert python(kit, script).splitlines() == ["{'searchkit'}", "1 set()"]


def test_a_program_with_threads_is_not_run_again_by_the_workers(kit, serve):
    script = f"""
import threading
from searchkit import Index
threading.Thread(target=threading.Event().wait, daemon=True).start()
print("started")
print(Index().crawl("{serve(numbered(3)).url}").publication.documents)
"""
    assert python(kit, script) == "started\n4\n"


@pytest.mark.each_backend
def test_an_answer_is_the_commands(kit, index):
    index.add_commercials([Commercial("river", "<b>Boats</b>", 2, "yard")])
    answer = index.search("river fish", limit=5, explain=True)
    assert answer.to_json() == kit.json("search", "river fish", "--limit", 5, "--explain")
    first, second = answer.results
    assert (first.section.url, answer.commercial) == (BASE + "a.html#food", "<b>Boats</b>")
    assert second.modified == datetime(2020, 5, 6, tzinfo=UTC)
    assert [second.snippet[start:end] for start, end in second.highlights["snippet"]] == ["river"]


@pytest.mark.each_backend
def test_an_open_index_sees_what_others_change(kit, index):
    assert index.search("river").total == 2
    kit.run("remove", BASE + "a.html")
    assert index.search("river").total == index.count() == 1
    kit.configure("searchd.cnf", "Synonyms stream river")
    with ThreadPoolExecutor(4) as threads:
        assert set(threads.map(lambda _: index.search("stream").total, range(40))) == {1}
    (kit.index / "search.db").unlink(missing_ok=True)
    assert index.status().documents == index.count() == 1


@pytest.mark.parametrize("method", ["pages", "dump", "dump_words", "left_out"])
def test_another_thread_may_continue_an_iterator(kit, index, method):
    kit.write({"empty.html": "", "void.html": ""})
    index.crawl()
    whole, begun = list(getattr(index, method)()), getattr(index, method)()
    first = next(begun)
    with ThreadPoolExecutor(1) as thread:
        assert [first, *thread.submit(list, begun).result()] == whole


def test_a_life_from_crawl_to_deletion(kit, index):
    backup = kit.home / "backup.zip"
    assert index.set_bonus(kit.files / "b.html", 900) == searchkit.Bonus(BASE + "b.html", 900)
    assert [each.link for each in index.broken_links()] == [BASE + "x.html"]
    index.back_up(backup)
    assert index.remove(BASE, prefix=True, dry_run=True).removed == [e.url for e in index.pages()]
    index.remove(BASE + "a.html", block=True)
    assert index.restore(backup).kept.blocks == [each.url for each in index.blocks()]
    assert [result.url for result in index.search("river").results] == [BASE + "b.html"]
    assert not any(each.fault for each in index.check())
    assert index.forget(kit.files).documents == 0
    index.delete()
    assert not index.exists()


def test_a_period_takes_times_and_any_number_of_days(kit, index):
    long_ago = date.today() - timedelta(3_000)
    kit.configure(f"default/web/requests/{long_ago}.log", "1\totter\n")
    assert index.queries(first=datetime.now()).searches == 0
    evening = datetime(2020, 1, 31, 23, tzinfo=timezone(timedelta(hours=-5)))
    assert list(index.queries(first=evening, last=evening).days) == ["2020-02-01"]
    assert index.queries(days=10**9).searches == index.queries(days=10**30).searches == 1
    assert kit.json("sestat", "--days", 10**9)["searches"] == 1
    with pytest.raises(searchkit.QueryError, match="A period is"):
        index.queries(days=-(10**9))


def test_a_lone_start_point_to_forget_is_one_item(kit, index):
    for forget in (str(kit.files), kit.files, [kit.files]):
        dropped = sorted(each.url for each in index.dry_run(forget=forget))
        assert dropped == [BASE + name for name in PAGES]


def test_a_crawl_that_goes_partly_wrong_reports_it(kit, serve):
    good, bad = serve({"/": links("gone", text="otter")}), serve({"/": Reply("", 401)})
    report = Index(kit.data).crawl(good.url, bad.url)
    (problem,) = report.problems
    assert not report.ok and report.fetched["new"] == 1
    assert problem.cure == "set Login, Auth or Header in secrets.cnf"
    assert {each.url: each.reason for each in report.left_out} == {good.url + "gone": "not_found"}


@pytest.mark.parametrize(
    ("call", "kind", "code"),
    [
        (lambda index: index.search("x", mode="some"), searchkit.UsageError, "bad_usage"),
        (lambda index: index.search("x", limit=0), searchkit.UsageError, "bad_usage"),
        (lambda index: index.search("-x"), searchkit.QueryError, "only_forbidden"),
        (lambda index: index.queries(first="May"), searchkit.QueryError, "bad_date"),
        (lambda index: index.crawl(BASE, depth=-1), searchkit.UsageError, "bad_usage"),
        (lambda index: index.crawl("http://127.0.0.1:1/"), searchkit.CrawlError, "error"),
        (lambda index: index.page(BASE + "c.html"), searchkit.NotFound, "not_found"),
        (lambda index: index.restore(index.path + "/none.zip"), searchkit.StorageError, "error"),
        (lambda _: Commercial("", "<b>x</b>"), searchkit.UsageError, "bad_usage"),
        (
            lambda index: Index(index.path, "x").count(),
            searchkit.IndexUnavailable,
            "index_unavailable",
        ),
    ],
)
def test_errors_are_typed_and_have_a_cure(index, call, kind, code):
    with pytest.raises(kind) as raised:
        call(index)
    error = raised.value
    assert isinstance(error, searchkit.Error) and error.code == code
    assert error.cure and str(error) == f"{error.cause}; {error.cure}"
