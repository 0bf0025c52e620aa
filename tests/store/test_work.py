"""Counts what a write does, since no test may time it."""

import sqlite3
from collections import Counter

import pytest

from searchkit import Index, workers
from searchkit.errors import Busy
from searchkit.index.sqlite.writer import SqliteWriter
from tests.support.kit import BASE
from tests.support.pdf import pdf
from tests.support.site import page

URL = BASE + "p/{id}"


def rows(count, changed=()):
    names = ("Quince" if at in changed else "Medlar" for at in range(count))
    return [{"id": at, "name": f"{name} {at}", "price": at} for at, name in enumerate(names)]


@pytest.fixture
def work(monkeypatch):
    """Counts the statements on crawl.db, the pools of workers and the whole builds."""
    counts, connect, build = Counter(), sqlite3.connect, SqliteWriter.build

    def counting(name, function):
        def counted(*arguments):
            counts[name] += 1
            return function(*arguments)

        return counted

    def traced(path, *arguments, **options):
        connection = connect(path, *arguments, **options)
        if "crawl.db" in str(path):
            connection.set_trace_callback(counting("statements", len))
        return connection

    monkeypatch.setattr(sqlite3, "connect", traced)
    monkeypatch.setattr(workers, "_start_pool", counting("pools", workers._start_pool))
    monkeypatch.setattr(SqliteWriter, "build", counting("builds", build))
    return counts


@pytest.fixture
def index(kit):
    with Index(kit.data) as opened:
        opened.records(rows(600), url=URL, name="shop")
        yield opened


WRITES = {
    "a page": lambda index: index.push(BASE + "new", page("A numbat.")),
    "a row": lambda index: index.push_records([{"id": 7, "name": "Numbat"}]),
}


@pytest.mark.parametrize("write", WRITES)
@pytest.mark.parametrize("rules", ["", f"Restrict {BASE}p/1 ann"])
def test_a_push_forks_nothing_and_rebuilds_nothing(kit, index, work, write, rules):
    if rules:
        kit.configure("access.cnf", rules)
    WRITES[write](index)
    assert (work["pools"], work["builds"]) == (0, 0)
    assert work["statements"] < 130
    assert index.search("numbat").total == 1


def test_a_small_folder_forks_nothing_unless_a_file_may_hang_its_reader(kit, work):
    kit.write({f"{at}.html": page(f"A numbat, number {at}.") for at in range(20)})
    assert Index(kit.data).crawl(kit.files).fetched["new"] == 20 and work["pools"] == 0
    kit.write({"report.html": pdf([["A report"]])})
    assert Index(kit.data).crawl(kit.files).fetched["new"] == 1 and work["pools"] == 1


def test_a_table_takes_less_than_a_statement_for_each_row(kit, work):
    Index(kit.data).records(rows(3_000), url=URL, name="shop")
    assert work["statements"] < 3_000 // 3 and work["builds"] == 1


def test_unchanged_rows_take_no_statement(index, work):
    report = index.records(rows(600, changed=[5, 9]), name="shop")
    assert report.changed == 2 and (work["pools"], work["builds"]) == (0, 0)
    assert work["statements"] < 200


def test_a_removal_is_erased_with_no_rebuild(index, work):
    index.remove(BASE + "p/3")
    assert index.status().repairs == ["the text of removed pages was erased from the search index"]
    assert (work["pools"], work["builds"]) == (0, 0)


def test_a_change_from_within_another_is_refused_and_does_not_hang(index):
    def pages():
        yield from ((f"{BASE}n/{at}", "<p>Numbat" + " x" * 60_000) for at in range(200))
        index.dismiss("bilby")

    with pytest.raises(Busy, match="in the middle of a change"):
        index.push_many(pages())
    assert index.search("numbat").total == 0
