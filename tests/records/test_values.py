"""Values are read as the database, the spreadsheet or the shop that wrote them meant them."""

import json
import sqlite3
import subprocess
from contextlib import closing
from datetime import UTC, datetime

import pytest

from searchkit import UsageError
from tests.support.kit import BASE, program
from tests.support.rows import URL, found, load, put, result_at


def titles(index):
    return [result_at(index, number).title for number in found(index)]


def column(index, name):
    return [result_at(index, number).fields.get(name) for number in found(index)]


def loaded(index, name, *cells, **options):
    """Load a column of a CSV file, and return what its rows have as that field."""
    quoted = ('"' + cell.replace('"', '""') + '"' for cell in cells)
    rows = "".join(f"{at},Kettle,{cell}\n" for at, cell in enumerate(quoted))
    load(index, f"id,name,{name}\n{rows}", **options)
    return column(index, name)


@pytest.mark.parametrize("separator", ["\t", "|"])
def test_what_sqlite3_writes_loses_no_row(kit, index, separator):
    names = ['"Big poster', "Mug", 'Vinyl 12"', '"Hamlet" in red', '"Last']
    with closing(sqlite3.connect(kit.home / "shop.db")) as db, db:
        db.execute("CREATE TABLE t (id, name)")
        db.executemany("INSERT INTO t VALUES (?, ?)", enumerate(names))
    command = [program("sqlite3"), "-header", "-separator", separator, kit.home / "shop.db"]
    load(index, subprocess.check_output([*command, "SELECT * FROM t"], text=True))
    assert titles(index) == names


def test_tabs_with_quoting_are_still_read(index):
    load(index, 'id\tname\tbody\n1\t"Vinyl 12"""\t"One\n\ntwo\tthree"\n2\t"A\tB"\t"Four\nfive"\n')
    assert titles(index) == ['Vinyl 12"', "A B"]
    assert (found(index, "three"), found(index, "five")) == (["1"], ["2"])


def test_what_postgresql_copies(index):
    rows = [
        r"id|name|body|sizes|maker|readers",
        r'1|Kettle|Steel\nshell, C:\\new|{small,"extra \\"big\\"",NULL}|\N|{}',
        r'2|Safe|Heavy|{{a,b},{c,d}}|NULL|{ann,"@Works Council"}',
        r"3|Key|In C:\new\tools|{}|Acme|CORP\nina",
    ]
    load(index, "\n".join(rows).replace("|", "\t"))
    assert column(index, "sizes") == [["small", 'extra "big"'], [*"abcd"], None]
    assert column(index, "maker") == [None, None, ["Acme"]]
    assert result_at(index, 1).snippet == r"Steel shell, C:\new"
    assert result_at(index, 3).snippet == r"In C:\new\tools"
    readable = [found(index, user=user) for user in ("", "ann", r"CORP\nina")]
    assert readable == [["1"], ["1", "2"], ["1", "3"]]


@pytest.mark.parametrize("cell", ["ann; bob", "ann|bob", "['ann', 'bob']", '["ann","bob"]'])
def test_readers_as_lists_are_written(index, cell):
    loaded(index, "readers", cell)
    assert [found(index, user=user) for user in ("", "ann", "bob")] == [[], ["0"], ["0"]]


@pytest.mark.parametrize(
    ("name", "cells", "values"),
    [
        ("tags", ["Pots &amp; Pans; R&D;Sale"], [["Pots & Pans", "R&D", "Sale"]]),
        ("brand", ["M&amp;S &frac12;", "&notes;"], [["M&S ½"], ["&notes;"]]),
        ("price", ["20", "Call 0800", "&euro;4.50", "Free"], [[20], None, [4.5], None]),
        ("price", ["Ask", "9,50", "4.50"], [None, [9.5], [4.5]]),
        ("weight", ["5", "7", "heavy"], [[5], [7], None]),
        ("model", ["1.9", "1.10", "2.0.1"], [["1.9"], ["1.10"], ["2.0.1"]]),
        ("version", ["1.0", "1.10"], [["1.0"], ["1.10"]]),
        ("zip", ["12345.0", "'10115"], [["12345"], ["10115"]]),
        ("needs", ["PHP 8", "TOP 10"], [["PHP 8"], ["TOP 10"]]),
        ("starts_at", ["1700000000", "45376"], [["2023-11-14T22:13:20Z"], ["2024-03-25"]]),
        ("created", ["1700000000000", "20240325"], [["2023-11-14T22:13:20Z"], ["2024-03-25"]]),
        ("views", ["1700000000", "45376"], [[1700000000], [45376]]),
    ],
)
def test_cells(index, name, cells, values):
    assert loaded(index, name, *cells) == values


def test_a_title_loses_its_formatting_but_not_a_tag_that_it_names(index):
    load(index, "id,name\n1,<b>Kettle</b> 2<sup>nd</sup>\n2,The <b> element\n")
    assert titles(index) == ["Kettle 2nd", "The <b> element"]


def test_an_odd_cell_is_reported_and_its_words_are_found(index):
    report = load(index, "id,name,price\n1,Stool,20\n2,Kitchen,Call us\n")
    assert report.columns[2].note == "line 3 has 'Call us', which is no number"
    assert found(index, "call") == ["2"]
    assert put(index, 3, name="Sink", price="Ask").unread == ["price"]


def test_any_currency_is_read_and_shown_with_its_decimals(kit, index):
    cells = ["15.00 MYR", "RM 16", "1.250 KWD", "Rp 9000", "17 Kč", "NT$18", "19 kr", "0.00005 €"]
    assert loaded(index, "price", *cells) == [[n] for n in (15, 16, 1.25, 9000, 17, 18, 19, 5e-5)]
    assert column(index, "currency") == [[c] for c in "MYR MYR KWD IDR CZK TWD kr EUR".split()]
    shown = kit.cgi(q="*").select("//*[@class='sk-price']//text()")
    assert {"KWD\xa01.250", "NT$18.00", "MYR\xa015.00", "€0.00005"} <= set(shown)


def test_a_rows_date_is_its_own_or_none(index):
    load(index, [{"id": 1, "name": "Fair", "updated_at": 1400000000}, {"id": 2, "name": "Ball"}])
    put(index, 3, name="Race")
    dates = [result_at(index, number).modified for number in (1, 2, 3)]
    assert dates == [datetime.fromtimestamp(1400000000, UTC), None, None]


def test_an_id_that_was_saved_as_a_fraction(index):
    load(index, "id,name\n1.0,Kettle\n20.0,Mug\n")
    load(index, "id,name\n3.0,Scope\n3.1,Terms\n", name="clauses")
    load(index, "version,name\n4.0,Notes\n", name="releases", url=BASE + "p/{version}")
    assert found(index) == ["1", "20", "3.0", "3.1", "4.0"]
    with pytest.raises(UsageError, match="line 2: a spreadsheet has rounded"):
        load(index, "id,name\n4.00638E+12,Kettle\n")


def test_a_pushed_field_keeps_its_type(index):
    put(index, 1, name="A", build="1.10", area="12345", weight=2, version=3)
    put(index, 2, name="B", build="1.9", area=10115, weight="2.50", version="3.10")
    assert column(index, "build") == [["1.10"], ["1.9"]]
    assert column(index, "area") == [["12345"], ["10115"]]
    assert (column(index, "weight"), column(index, "version")) == ([[2], [2.5]], [["3"], ["3.10"]])


def test_a_field_keeps_its_type_in_a_rerun(index):
    loaded(index, "size", "S", "M")
    assert loaded(index, "size", "38", "40") == [["38"], ["40"]]
    assert loaded(index, "size", "38", "40", field="size") == [[38], [40]]


def test_a_brand_may_be_named_total(index):
    load(index, "brand,id,name,price\nAlder,1,Chain oil,4\nTotal,2,Motor oil,\n")
    makers = "name,founded,city\nTotal,1924,\nAlder,1990,Exton\n"
    load(index, makers, name="makers", url=BASE + "p/{name}")
    assert found(index, "total") == ["2", "Total"]


def test_a_column_keeps_its_name_in_any_script(kit, index):
    load(index, "id,name,Цвет,Μέγεθος,मूल देश\n1,Нож,белый,S,भारत\n2,Меч,серый,L,नेपाल\n")
    assert found(index, "Цвет:белый") == found(index, "मूल_देश:भारत") == ["1"]
    assert kit.cgi(q="*").select("//*[@class='sk-facet']/h2/text()") == ["Μέγεθος", "Цвет", "मूल देश"]
    answer = kit.cgi(f="цвет:серый", s="μέγεθος", format="json").json()
    assert [result["title"] for result in answer["results"]] == ["Меч"]


@pytest.mark.parametrize("form", ["csv", "quoted", "json", "values"])
def test_a_huge_row_is_refused_in_little_memory(kit, form):
    rows = {
        "csv": lambda: "id,name,text\n1,A," + "word " * 3_600_000 + "\n",
        "quoted": lambda: 'id,name,text\n1,A,"' + "a line of words\n" * 1_200_000 + '"\n',
        "json": lambda: json.dumps({"id": 1, "text": "word " * 3_600_000}),
        "values": lambda: json.dumps({"id": 1, "sizes": [10] * 4_000_000}),
    }
    kit.write({"rows": rows[form]()})
    kit.ulimits = {"v": 400_000}
    assert "line " in kit.error("records", kit.files / "rows", "--url", URL)


def test_a_stray_quote_that_would_take_in_rows_is_refused(index):
    with pytest.raises(UsageError, match="seems to take in the rows"):
        load(index, 'id\tname\tsize\n1\t"Big\n2\tMug\tsmall\n3"\t12\n')


def test_lists_as_python_prints_them(index):
    cells = ["('s', 'm')", "['s' 'm']", "[\"s\", 'm']"]
    assert loaded(index, "sizes", *cells) == [["s", "m"]] * 3


def test_a_count_is_no_date_for_a_word_in_its_name(index):
    assert loaded(index, "units_released", "45000", "44000") == [[45_000], [44_000]]


def test_a_price_in_thousandths_is_not_ambiguous(index):
    assert loaded(index, "price", "KWD 1.250", "KWD 12,500") == [[1.25], [12.5]]


def test_a_version_that_json_has_as_a_number_keeps_its_zero(index):
    load(index, '{"id": 1, "name": "Tool", "version": 1.10}\n')
    assert column(index, "version") == [["1.10"]]


def test_a_number_of_any_length_keeps_its_digits(index):
    load(index, f'{{"id": {10**30 + 1}, "name": "Kettle", "batch": 1e25}}')
    assert found(index) == [str(10**30 + 1)]
    assert column(index, "batch") == [[str(10**25)]]
