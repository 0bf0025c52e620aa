"""Files of rows, as people save them, become pages."""

import codecs
import json
import random
import re
from decimal import Decimal

import pytest

from searchkit import Index, UsageError
from searchkit.extract.rows import files
from searchkit.extract.rows.delimited import Delimited
from tests.support.kit import BASE, children_of, wait_until
from tests.support.site import links, page, word
from tests.support.static import text_of

URL = BASE + "p/{id}"
CLEAN = """id,name,brand,price,code,released,description
1,Café table,Möbel,1299.5,0042,2024-03-25,"A round table; in oak, oiled."
2,Garden chair,Möbel,49.9,0517,2024-01-02,<p>Folds <b>flat</b> &amp; dries.<script>no()</script>
3,Lamp,Lux,15,42,2023-12-31,"A ""warm"" light, if 1 < 2."
"""
GERMAN = """Preisliste;;;;;;
Stand: März;;;;;;

ID;Name;Brand;Price;Code;Released;Description
1;Café table;Möbel;1.299,50;0042;25.03.2024;"A round table; in oak, oiled."
;;;;;;
2; Garden chair ;Möbel;49,90;0517;2.1.2024;"<p>Folds <b>flat</b> &amp; dries.<script>no()</script>"
3;Lamp;Lux;15;42;31.12.2023;"A ""warm"" light, if 1 < 2."
""".replace("\n", "\r\n")
ROWS = [
    dict(zip(CLEAN.partition("\n")[0].split(","), values, strict=True))
    for values in (
        (1, "Café table", "Möbel", 1299.5, "0042", "3/25/2024", "A round table; in oak, oiled."),
        (2, "Garden chair", "Möbel", "49.90", "0517", "1/2/2024", "<p>Folds flat &amp; dries.</p>"),
        (3, "Lamp", "Lux", 15, 42, "Dec 31, 2023", 'A "warm" light, if 1 < 2.'),
    )
]
SAVED = {
    "clean": CLEAN.encode(),
    "no last newline": CLEAN.strip().encode(),
    "old Mac": CLEAN.replace("\n", "\r").encode(),
    "Excel": codecs.BOM_UTF8 + GERMAN.encode(),
    "UTF-16": ("sep=;\r\n" + GERMAN).encode("utf-16"),
    "lines": "\n\n".join(map(json.dumps, ROWS)).encode(),
    "array": json.dumps(ROWS, indent=2).encode("utf-16"),
    "wrapped": json.dumps({"count": 3, "products": ROWS}).encode(),
}


def load(kit, content, *options, status=0, url=URL):
    kit.write({"rows.csv": content})
    return kit.run(
        "records", kit.files / "rows.csv", *["--url", url] * bool(url), *options, status=status
    )


def shown(kit, query="*"):
    results = kit.json("search", query)["results"]
    return sorted((own["url"], own["title"], own["snippet"], own["fields"]) for own in results)


def numbered(count, text="Plain"):
    return "id,name,description\n" + "".join(
        f"{at},{word(at)},{text} thing\n" for at in range(count)
    )


@pytest.mark.parametrize("form", SAVED)
def test_a_file_as_people_save_it_gives_the_same(kit, form, monkeypatch):
    monkeypatch.setattr(files, "CHUNK", 40)
    kit.write({"rows": SAVED[form]})
    with Index(kit.data) as index:
        assert index.records(kit.files / "rows", url=URL).added == 3

    def fields(number, brand, price, code, released):
        return {
            "brand": [brand],
            "code": [code],
            "id": [number],
            "price": [price],
            "released": [released],
        }

    assert shown(kit) == [
        (
            BASE + "p/1",
            "Café table",
            "A round table; in oak, oiled.",
            fields(1, "Möbel", 1299.5, "0042", "2024-03-25"),
        ),
        (
            BASE + "p/2",
            "Garden chair",
            "Folds flat & dries.",
            fields(2, "Möbel", 49.9, "0517", "2024-01-02"),
        ),
        (
            BASE + "p/3",
            "Lamp",
            'A "warm" light, if 1 < 2.',
            fields(3, "Lux", 15, "42", "2023-12-31"),
        ),
    ]


@pytest.mark.parametrize(
    ("content", "options", "cause"),
    [
        (CLEAN + "2,Again,,,,,\n", (), "line 3 and line 5: both have the address"),
        (CLEAN + "4,Cut,Lu", (), "line 5: the row has 3 cells"),
        (CLEAN + "4,a,b,c,d,e,f,g\n", (), "line 5: the row has 8 cells"),
        (CLEAN + '4,Cut,,,,,"It was', (), "line 5: a quote is not closed"),
        (CLEAN + ",Nameless,,,,,\n", (), "line 5: the column 'id' must hold one value"),
        (CLEAN + "..,Above,,,,,\n", (), "line 5: the column 'id' must hold one value"),
        (CLEAN + "Total,,,1364.4,,,\n", (), "line 5: the row seems to be a total"),
        (CLEAN.encode("cp1252"), (), "line 2: the text is not UTF-8"),
        ("id,name,Größe\n1,a,b\n".encode("cp1252"), (), "'Gr??e': the text is not UTF-8"),
        ('{"id": 1, "size": {"\\ud800": 2}}', (), "'size.?': the text is not UTF-8"),
        (CLEAN, ("--skip", "cots"), "there is no column 'cots'"),
        ("id,name,Name\n1,a,b\n", (), "two columns are named"),
        ("sku,name\n1,a\n", (), "there is no column 'id'; the columns are: sku, name"),
        (
            "id;weight\n1;1,250\n",
            ("--field", "weight"),
            "line 2: '1,250', in the column 'weight', can be read in two",
        ),
        ("id,date\n1,01/02/2024\n", ("--field", "date"), "give --dates dmy or --dates mdy"),
        ("id,readers\n1,ann\n", ("--skip", "readers"), "who may find a row"),
        ('{"id": 1, "readers": {"a": "b"}}', (), "nested too deeply"),
        ('{"id": 1}\n{"id": 2}\n{"id": \n{"id": 4}\n', (), "line 3: the row is cut off"),
        ('[{"id": 1},\n{"id": 2}', (), "line 2: a comma or the array's end is missing"),
        ('[{"id": 1},\n7]', (), "line 2: the row is no JSON object"),
        ("", (), "has no rows"),
        ("id,name\n", (), "has no rows"),
        (b"PK\3\4", (), "the workbook cannot be read"),
    ],
)
def test_a_bad_file_is_named_and_changes_nothing(shared_kit, content, options, cause):
    if not shared_kit.index.exists():
        load(shared_kit, CLEAN)
    published = (shared_kit.index / "search.db").stat()
    assert cause in load(shared_kit, content, *options, status=2).stderr
    assert (shared_kit.index / "search.db").stat().st_mtime_ns == published.st_mtime_ns


def test_options_settle_what_is_ambiguous(kit):
    load(
        kit,
        "id;name;weight;date\n1;Bär;1,250;01/02/2024\n".encode("cp1252"),
        "--encoding",
        "cp1252",
        "--decimal",
        ",",
        "--dates",
        "dmy",
    )
    (result,) = kit.json("search", "bär")["results"]
    assert (result["fields"]["weight"], result["modified"]) == ([1.25], "2024-02-01T00:00:00Z")


def test_a_value_cannot_leave_the_host(kit):
    load(kit, "id,name\n@evil.test/x?a#b,One\n../../admin,Two\n")
    assert kit.indexed() == ["/p/%40evil.test%2Fx%3Fa%23b", "/p/..%2F..%2Fadmin"]
    for pattern in ("https://{id}.site.test/", "https://site.test{id}", "{id}", "https://a\\{id}/"):
        assert "scheme and host" in load(kit, CLEAN, url=pattern, status=2).stderr
    for address in ("javascript:alert(1)", "file:///etc/passwd", "/p/1", "https://a:b@site.test/"):
        assert (
            "is no web address" in load(kit, f"url,name\n{address},A\n", url=None, status=2).stderr
        )


def test_what_columns_become(kit):
    row = {
        "url": BASE + "a",
        "Product Name": "Kettle",
        "about": "It boils water quickly, and then switches itself off. " * 2,
        "size": {"height cm": 24, "colours": ["red", "blue"]},
        "variants": [{"ean": "4006381333931"}, {"ean": "4006381333948"}],
        "cost": {"net": 7},
        "price": "12,50 €",
        "in stock": True,
        "site": "north",
        "色": "赤",
        "article": Decimal(884213),
        "image": "/a.jpg",
        "note": None,
    }
    with Index(kit.data) as index:
        report = index.records([row], name="shop", skip="cost")
        assert [column.role for column in report.columns[:3]] == ["address", "title", "text"]
        assert index.search("4006381333948").total == index.search("884213").total == 1
        assert index.search("boiling").results[0].fields == {
            "article": [884213],
            "currency": ["EUR"],
            "色": ["赤"],
            "image": [BASE + "a.jpg"],
            "in_stock": ["true"],
            "price": [12.5],
            "site_1": ["north"],
            "size_colours": ["red", "blue"],
            "size_height_cm": [24],
            "variants_ean": ["4006381333931", "4006381333948"],
        }
        with pytest.raises(UsageError, match="row 2: the row is no object"):
            index.records([row, "text"])


@pytest.mark.each_backend
def test_a_rerun_updates_and_removes_under_the_guard(kit):
    def run(content, *options, status=0):
        report = json.loads(load(kit, content, "--json", *options, status=status).stdout)
        return report["added"], report["changed"], report["removed"]

    assert run(numbered(20)) == (20, 0, 0)
    assert run(numbered(20)) == (0, 0, 0)
    edited = numbered(19).replace(f"{word(3)},Plain", f"{word(3)},Quince") + "30,New,One\n"
    assert run(edited) == (1, 1, 1)
    assert (kit.found("quince"), kit.found(f'"{word(19)}"')) == (["/p/3"], [])
    assert kit.reason(BASE + "p/19") == "row_gone"
    assert kit.json("why", BASE + "p/3")["sources"] == ["records rows.csv"]
    assert run(edited[:-2], status=1) == (0, 0, 0)  # cut off in its last cell
    assert run(numbered(19)[:-4], status=1) == (0, 1, 0)
    assert run(numbered(4), status=1) == (0, 0, 0)
    kit.run("index", "--rebuild")
    assert len(kit.found("thing")) == 19 and len(kit.indexed()) == 20
    assert run(numbered(4), "--force") == (0, 0, 16)
    assert kit.json("stortool")["stored_versions"] == 4
    kit.run("records", "-", "--url", BASE + "other/{id}", "--name", "other", stdin=numbered(2))
    kit.run("crawl", "--forget", "rows.csv")
    assert kit.indexed() == ["/other/0", "/other/1"]


@pytest.mark.each_backend
def test_a_record_is_a_page_like_any(kit):
    load(
        kit,
        "id,name,colour,code,readers\n1,Mug,red,042,\n2,Mug,blue,42,\n"
        "3,Secret mug,ochre,7,@hr ann\n",
    )
    kit.run("index")
    answer = kit.json("search", "mug", "--as", "", "--facet", "colour")
    assert [own["value"] for own in answer["facets"]["colour"]] == ["blue", "red"]
    assert kit.found("secret", "--as", "ann") == ["/p/3"]
    assert re.search(r"id: 3(?!\.)", kit.run("search", "secret").stdout)
    assert (kit.found("code:042"), sorted(kit.found("code:40..50"))) == (["/p/1"], ["/p/1", "/p/2"])
    kit.run("static", "--output", kit.home / "out")
    assert "ochre" not in text_of(kit.home / "out") and "p/2" in text_of(kit.home / "out")
    kit.run("remove", BASE + "p/2", "--block", "-w")
    assert (
        "1 blocked"
        in load(kit, (kit.files / "rows.csv").read_text().replace("042,", "042,bob")).stdout
    )
    assert kit.found("mug", "--as", "") == []
    kit.run("stortool", "--backup", kit.home / "backup.zip")
    kit.run("stortool", "--restore", kit.home / "backup.zip", "-w")
    assert kit.found("mug", "--as", "bob") == ["/p/1"]
    assert kit.json("status")["problems"] == []


def test_a_crawl_leaves_a_record_alone_until_its_row_is_gone(kit, serve):
    site = serve(
        {
            "/": links("/p/0", "/p/1"),
            "/p/0": page("Crawled medlar"),
            "/p/1": links("/far", text="Sloe "),
            "/far": page("Damson"),
        }
    )
    kit.run("crawl", site.url)
    load(kit, numbered(2), url=site.url + "p/{id}")
    kit.run("crawl")
    assert (kit.found("medlar"), len(kit.found("thing"))) == ([], 2)
    load(kit, numbered(2).replace(f"0,{word(0)},Plain thing\n", ""), url=site.url + "p/{id}")
    assert kit.found("thing") == ["/p/1"]
    kit.run("crawl")
    assert (kit.found("medlar"), kit.found("damson")) == (["/p/0"], ["/far"])
    kit.run("crawl", "--forget", "rows.csv")
    kit.run("crawl")
    assert (kit.found("thing"), kit.found("sloe")) == ([], ["/p/1"])


def test_no_mishap_opens_a_closed_row(kit):
    closed = "id,name,Readers:\n1,Kettle,\n2,Merger,@board\n"
    load(kit, closed)
    assert "cut off" in load(kit, closed[:-7], status=1).stderr
    assert "readers of 1 closed row stay" in load(kit, "id,name\n1,Pot\n2,Merger\n").stderr
    assert "closed row stay" in load(kit, "id,name\n2,Other\n", "--name", "other").stderr
    assert kit.found("*", "--as", "") == kit.found("pot") == ["/p/1"]
    load(kit, closed.replace("@board", ""))
    assert kit.found("merger", "--as", "") == ["/p/2"]


def test_losses_add_up(kit):
    assert [load(kit, numbered(count), status=None).returncode for count in (40, 31, 24)] == [
        0,
        0,
        1,
    ]


def test_a_killed_run_changes_nothing(kit):
    load(kit, numbered(5))
    kit.write({"rows.csv": numbered(20_000, "Quince")})
    process = kit.start("records", kit.files / "rows.csv", "--url", URL)
    # Its workers start once it has stored the first rows.
    wait_until(lambda: children_of(process.pid))
    process.kill()
    process.wait()
    for command in (["index"], ["push", BASE + "a", "-"], ["index", "--rebuild"]):
        kit.run(*command, stdin=page("A page."))
        assert (kit.found("quince"), len(kit.found("plain"))) == ([], 5)
    assert "no change" in load(kit, numbered(5)).stdout


def test_exports_as_they_come(kit):
    header = "id,_id,title.rendered,मूल,माल,_price,price,images,updated,sizes,text"
    rows = [
        '1,a,AT&amp;T,x,y,4,"₹1,25,000","https://a.test/1.jpg, https://a.test/2.jpg",'
        "0000-00-00 00:00:00,10-12-14,Mail <bob@a.test> &amp; 1<2 zebra",
        "2,b,B,x,y,4,24.50 CAD,,2024-05-06 07:08:09,20-10-12,",
    ]
    load(kit, "\n".join([header, *rows]), "--skip", "_price", "--skip", "_id")
    (_, title, text, first), (*_, second) = shown(kit)
    assert (title, text) == ("AT&T", "Mail <bob@a.test> & 1<2 zebra")
    assert (first["price"], second["price"], second["currency"]) == ([125_000], [24.5], ["CAD"])
    assert (len(first["image"]), first["sizes"], first["माल"]) == (2, ["10-12-14"], ["y"])
    told = load(kit, "id,name,weight\n1,A,5\n2,B,6\n3,C,5-7\n", "--name", "other").stdout
    assert "field weight (line 4 has '5-7')" in told


def test_pushed_rows_are_read_as_the_file_was(kit):
    load(
        kit,
        "id;Имя;Цвет;Город;weight;zip;updated\n1;А;белый;Уфа;1.299,50;01234;13/02/2024\n",
        "--title",
        "имя",
    )
    row = {
        "Имя": "Нож",
        "Город": "Казань",
        "weight": "1.250",
        "zip": 10115,
        "updated": "03/02/2024",
    }
    with Index(kit.data) as index:
        index.push_records([row], url=BASE + "p/2")
        (result,) = index.search("нож").results
    assert result.fields == {"город": ["Казань"], "weight": [1250], "zip": ["10115"]}
    assert (result.title, result.modified.month) == ("Нож", 2)


@pytest.mark.parametrize("seed", range(20))
def test_plain_chunks_read_as_single_rows_do(seed, monkeypatch):
    dice = random.Random(seed)
    cells = ["a", " b ", '"c, d"', "7", '"e ""f"""', "é"]
    odd = ["", "id,name", '9,"two\nlines"', ",nameless", "Total,", "1,2,3", '1,"open']
    lines = [f"{at},{dice.choice(cells)}" for at in range(30)]
    lines.insert(dice.randrange(31), dice.choice(odd))
    text = dice.choice(["\n", "\r\n"]).join(["id,name", *lines])

    def read():
        reader = Delimited(iter(text.splitlines(keepends=True)), [["id"]], 10_000)
        try:
            chunks = list(reader.chunks(4, 1_000))
        except UsageError as error:
            return str(error)
        rows = (zip(places, *columns.values(), strict=True) for places, columns in chunks)
        return [row for some in rows for row in some], reader.last_line

    quickly = read()
    monkeypatch.setattr(Delimited, "_plain_columns", lambda *_: [])
    assert read() == quickly
