"""Tables come as workbooks, as databases and from the web, and a bare `crawl` reads them again."""

import io
import sqlite3
import zipfile
from contextlib import closing

import pytest

from searchkit import UsageError
from tests.extract.test_office import workbook
from tests.support.kit import BASE
from tests.support.rows import URL, found, load, result_at
from tests.support.site import Reply, page

STAFF = [
    ("id", "Title", "First name", "Last name", "Department", "Phone"),
    (1, "Professor", "Ada", "Byron", "Physics", "0123 456"),
    (2, "Dr", "Max", "Born", "History", "0123 789"),
]
ROOMS = [("id", "name"), (9, "Aula")]


def xlsx(sheets, hides_first=False):
    def cell(value):
        if isinstance(value, int):
            return f"<c><v>{value}</v></c>"
        return f'<c t="inlineStr"><is><t>{value}</t></is></c>'

    def data(rows):
        cells = ("".join(map(cell, row)) for row in rows)
        hidden = '<cols><col min="1" max="1" hidden="1"/></cols>' if hides_first else ""
        return f"{hidden}<sheetData>{''.join(f'<row>{own}</row>' for own in cells)}</sheetData>"

    return workbook([(name, "visible", data(rows)) for name, rows in sheets.items()])


def ods(sheets, hides_first=False):
    def row(values):
        cells = (f"<table:table-cell><text:p>{own}</text:p></table:table-cell>" for own in values)
        return f"<table:table-row>{''.join(cells)}</table:table-row>"

    hidden = '<table:table-column table:visibility="collapse"/>' if hides_first else ""
    tables = (
        f'<table:table table:name="{name}">{hidden}{"".join(map(row, rows))}</table:table>'
        for name, rows in sheets.items()
    )
    spaces = " ".join(
        f'xmlns:{name}="urn:oasis:names:tc:opendocument:xmlns:{name}:1.0"'
        for name in ("office", "table", "text")
    )
    body = f"<office:body><office:spreadsheet>{''.join(tables)}</office:spreadsheet></office:body>"
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w") as archive:
        archive.writestr("mimetype", "application/vnd.oasis.opendocument.spreadsheet")
        archive.writestr(
            "content.xml", f"<office:document-content {spaces}>{body}</office:document-content>"
        )
    return packed.getvalue()


def database(sheets):
    with closing(sqlite3.connect(":memory:")) as db:
        for name, (header, *rows) in sheets.items():
            db.execute(f"CREATE TABLE {name} ({', '.join(f'[{column}]' for column in header)})")
            db.executemany(f"INSERT INTO {name} VALUES ({', '.join('?' * len(header))})", rows)
        db.commit()
        return db.serialize()


@pytest.mark.parametrize("write", [xlsx, ods, database])
def test_each_format_gives_the_same_pages(kit, index, write):
    kit.write({"one": write({"Staff": STAFF}), "two": write({"Rooms": ROOMS, "Staff": STAFF})})
    for name, table in (("one", None), ("two", "staff")):
        load(index, kit.files / name, table=table)
        ada = result_at(index, 1)
        assert (found(index), ada.title) == (["1", "2"], "Ada Byron")
        assert ada.snippet == "Phone: 0123 456 · Department: Physics · Title: Professor"
    with pytest.raises(UsageError, match="Rooms, Staff"):
        load(index, kit.files / "two", table="Stuff")


@pytest.mark.parametrize("write", [xlsx, ods])
def test_a_hidden_column_is_not_published_and_opens_no_row(index, write):
    def with_hidden(name, value):
        rows = [(name, "id", "name"), (value, 1, "Ada")]
        return index.records(io.BytesIO(write({"Staff": rows}, hides_first=True)), url=URL)

    for name, value in (("Readers", "@hr"), ("status", "draft"), ("visible to", "ann")):
        with pytest.raises(UsageError, match=f"'{name}' says which rows are public, and is hidden"):
            with_hidden(name, value)
    with_hidden("nickname", "quagga")
    assert (found(index), found(index, "quagga")) == (["1"], [])


@pytest.mark.parametrize("write", [xlsx, database])
def test_a_second_sheet_takes_nothing_from_the_first(kit, index, write):
    kit.write({"book": write({"Staff": STAFF})})
    load(index, kit.files / "book", name=None, label="People")
    kit.write({"book": write({"Rooms": ROOMS, "Staff": STAFF})})
    assert index.crawl().ok
    with pytest.raises(UsageError, match="--name for a second table"):
        load(index, kit.files / "book", name=None, table="Rooms", label="Rooms")
    load(index, kit.files / "book", name="rooms", table="Rooms", label="Rooms")
    assert index.crawl().ok
    assert (found(index, "source:people"), found(index, "source:rooms")) == (["1", "2"], ["9"])


def test_a_query_chooses_rows_and_can_change_nothing(kit, index):
    kit.write({"staff.db": (before := database({"staff": STAFF}))})
    path = kit.files / "staff.db"
    load(index, path, sql="SELECT id, [Last name] AS name FROM staff WHERE id = 2")
    assert (found(index), result_at(index, 2).title) == (["2"], "Born")
    for sql in (
        "DELETE FROM staff RETURNING *",
        f"VACUUM INTO '{kit.files}/copy'",
        f"ATTACH '{kit.files}/copy' AS other",
        "SELECT * FROM nothing",
    ):
        with pytest.raises(UsageError):
            load(index, path, sql=sql)
    assert (path.read_bytes(), list(kit.files.iterdir())) == (before, [path])


def test_a_title_is_made_of_columns(index):
    rows = [dict(zip(STAFF[0], row, strict=True)) for row in STAFF[1:]]
    load(index, rows, title="{Last name}, {First name}")
    assert result_at(index, 2).title == "Born, Max"


def test_a_bare_crawl_reads_each_table_again(kit, serve):
    site = serve({"/": page("otter"), "/t.csv": Reply("id,name\n5,Vole\n", type="text/csv")})
    kit.write({"staff.csv": "id,name\n1,Ada\n"})
    kit.run("crawl", site.url, "--label", "News")
    kit.run("records", kit.files / "staff.csv", "--url", URL, "--label", "People")
    kit.run("records", site.url + "t.csv", "--url", URL)
    kit.run("records", "-", "--url", URL, stdin="id,name\n7,Piped\n")

    kit.write({"staff.csv": "id,name,phone\n1,Ada,1\n2,Max,2\n"})
    site.pages["/t.csv"] = Reply("id,name\n5,Stoat\n", type="text/csv")
    assert "'phone', which is withheld" in kit.run("crawl").stderr
    assert sorted(kit.found("source:people")) == ["/p/1", "/p/2"]
    assert (kit.found("source:news"), kit.found("stoat")) == (["/"], ["/p/5"])

    (kit.files / "staff.csv").unlink()
    site.pages |= {"/t.csv": Reply("down", 500), "/": page("heron")}
    said = kit.run("crawl", status=1).stderr
    assert said.count("keeps its rows") == 2 and "staff.csv" in said and "t.csv" in said
    assert kit.indexed() == ["/", "/p/1", "/p/2", "/p/5", "/p/7"]
    assert kit.found("heron") == ["/"]
    assert len(kit.json("status")["held"]) == 2
    kit.run("crawl", "--forget", kit.files / "staff.csv", "--forget", site.url + "t.csv")
    assert (kit.indexed(), kit.json("status")["held"]) == (["/", "/p/7"], [])


def test_a_table_that_is_cut_short_keeps_its_rows(kit):
    kit.write({"t.csv": "id,name\n" + "".join(f"{n},Vole {n}\n" for n in range(60))})
    kit.run("records", kit.files / "t.csv", "--url", URL)
    for text in ("id,name\n1,Vole 1\n", "", "<html>Please sign in"):
        kit.write({"t.csv": text})
        assert kit.run("crawl", "--force", status=1).stderr
        assert len(kit.indexed()) == 60


def test_labels_by_address_and_a_changed_label(kit):
    kit.configure("pages.cnf", f"Pages {BASE}wiki/ {{\nField source is Wiki\n}}")
    kit.write({"a.html": page("otter"), "wiki/b.html": page("otter wiki")})
    for label in ("News", "Blog"):
        kit.run("crawl", kit.files, "--base-url", BASE, "--label", label)
        counts = kit.json("search", "otter", "--facet", "source")["facets"]["source"]
        assert counts == [{"value": label, "count": 1}, {"value": "Wiki", "count": 1}]
    for options, left in (((), ["/a.html"]), (("--label", ""), [])):
        kit.run("crawl", kit.files, "--base-url", BASE, *options)
        assert kit.found("source:blog") == left
