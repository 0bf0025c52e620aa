"""Office files, mail and scans are read after a plain install, and a bad one costs one page.

`office.tar.xz` and `hidden-shapes.ppt.xz` hold files as LibreOffice 7.4 saves them;
msoffcrypto-tool then locked `locked.docx`. Pandoc makes the others here.
"""

import io
import lzma
import re
import struct
import subprocess
import tarfile
import zipfile
from email.message import EmailMessage
from pathlib import Path

import pytest
import xlwt

from tests.support.kit import BASE, program
from tests.support.pdf import pdf, scanned
from tests.support.site import Reply, links, page

HANDBOOK = """---
title: Staff handbook
author: Works council
date: 2024-03-05
---
# Arriving

Bicycles go in the cellar.

# Annual leave

Ask for a sabbatical in writing.
"""


def made_by_pandoc(suffix, text=HANDBOOK):
    command = [program("pandoc"), "--from", "markdown", "--to", suffix, "--output", "-"]
    return subprocess.run(command, input=text.encode(), capture_output=True, check=True).stdout


@pytest.fixture(scope="module")
def saved():
    with tarfile.open(Path(__file__).with_name("office.tar.xz")) as archive:
        return {each.name: archive.extractfile(each).read() for each in archive}


@pytest.fixture(scope="module")
def office(shared_kit, saved):
    forms = ("docx", "odt", "epub", "pptx")
    made = {f"pandoc.{each}": made_by_pandoc(each, f"{HANDBOOK}\nA {each}.") for each in forms}
    return shared_kit.crawl_files(made | saved)


def hits(kit, query):
    results = kit.json("search", query, "--limit", 100)["results"]
    return {each["url"].removeprefix(BASE): each for each in results}


def test_a_result_names_its_heading_or_slide(office):
    found = hits(office, "sabbatical")
    names = "pandoc.docx pandoc.odt pandoc.epub pandoc.pptx text.doc text.docx text.odt"
    assert found.keys() >= {*names.split(), "slides.ppt", "slides.odp"}
    for name in found.keys() - {"text.doc"}:
        assert found[name]["section"]["title"] == "Annual leave", name
        assert found[name]["title"] == "Staff handbook", name
    assert found["pandoc.pptx"]["section"]["url"].endswith("#slide=3")


def test_a_result_names_its_sheet(office):
    found = hits(office, "stapler")
    assert sorted(found) == ["sheets.ods", "sheets.xls", "sheets.xlsx"]
    for each in found.values():
        assert each["section"]["title"] == "Supplies"
        assert "Stapler · 12" in each["snippet"]
    assert office.found("concealed") == []


def test_the_author_and_the_date_are_the_documents_own(office):
    found = hits(office, "+council")
    assert {"pandoc.docx", "pandoc.odt", "pandoc.epub"} <= found.keys()
    assert found["pandoc.epub"]["modified"].startswith("2024-03-05")
    assert "/sheets.xlsx" in office.found("filetype:xlsx")


def test_a_password_is_named_as_the_cause(office):
    for name in ("locked.docx", "locked.odt"):
        why = office.json("why", BASE + name)
        assert (why["reason"], "password" in why["why"]) == ("unreadable", True)


def test_with_no_title_the_first_heading_or_the_name_stands_in(kit):
    kit.crawl_files(
        {
            "a.docx": made_by_pandoc("docx", "# Fire drill\n\nLeave by the stairs."),
            "Price list.csv": "item,price\nstairs,4\n",
        }
    )
    assert {each["title"] for each in hits(kit, "stairs").values()} == {
        "Fire drill",
        "Price list.csv",
    }


@pytest.mark.parametrize(
    "body",
    [
        'name,room\n"Müller, Eva",12\n'.encode(),
        '\ufeffname;room\r\n"Müller, Eva";12\r\n\r\n'.encode(),
        "sep=;\r\nname;room\r\nMüller, Eva;12\r\n".encode("cp1252"),
        "name\troom\r\nMüller, Eva\t12\r\n".encode("utf-16"),
    ],
)
def test_csv_as_spreadsheets_save_it(kit, body):
    kit.crawl_files({"staff.csv": body})
    assert hits(kit, "müller")["staff.csv"]["snippet"] == "Müller, Eva · 12"


def test_mail_includes_its_attachments(kit):
    mail = EmailMessage()
    mail["Subject"], mail["From"] = "Grüße from the fair", "desk@site.test"
    mail["Date"] = "Tue, 05 Mar 2024 10:00:00 +0000"
    mail.set_content("The stand is booked.")
    for name, body in {
        "rules.docx": made_by_pandoc("docx"),
        "map.pdf": pdf([["Hall seven"]]),
        "broken.docx": b"PK nothing",
    }.items():
        mail.add_attachment(body, "application", "octet-stream", filename=name)
    kit.crawl_files({"fair.eml": mail.as_bytes()})
    hit = hits(kit, "sabbatical")["fair.eml"]
    assert (hit["title"], hit["modified"]) == ("Grüße from the fair", "2024-03-05T10:00:00Z")
    assert hit["section"]["title"] == "rules.docx"
    assert kit.found("+booked +seven") == ["/fair.eml"]
    assert "without broken.docx" in kit.json("why", BASE + "fair.eml")["why"]


def test_a_download_is_known_by_its_name_and_a_converter_goes_first(kit, serve):
    headers = {"Content-Disposition": 'attachment; filename="rules.odt"'}
    download = Reply(made_by_pandoc("odt"), type="application/octet-stream", headers=headers)
    kit.run("crawl", serve({"/": links("get?id=1"), "/get?id=1": download}).url)
    assert kit.found("sabbatical") == ["/get?id=1"]
    odt = "application/vnd.oasis.opendocument.text"
    kit.configure("spider.cnf", f'Converter {odt} text/plain "echo converted"')
    kit.run("index")
    assert (kit.found("sabbatical"), kit.found("converted")) == ([], ["/get?id=1"])


def with_member(body, name, content):
    packed = io.BytesIO()
    with (
        zipfile.ZipFile(io.BytesIO(body)) as old,
        zipfile.ZipFile(packed, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as new,
    ):
        for each in old.namelist():
            new.writestr(each, content if each == name else old.read(each))
    return packed.getvalue()


def test_a_bomb_or_a_damaged_file_costs_one_page(kit, saved):
    kit.configure("spider.cnf", "MaxDocSize 1M")
    bomb, laughs = (
        b" " * (20 << 20),
        "".join(f'<!ENTITY a{n + 1} "{f"&a{n};" * 9}">' for n in range(12)),
    )
    bad = {
        "bomb.docx": with_member(saved["text.docx"], "word/document.xml", bomb),
        "bomb.ods": with_member(saved["sheets.ods"], "content.xml", bomb),
        "laughs.odt": with_member(
            saved["text.odt"],
            "content.xml",
            f'<!DOCTYPE p [<!ENTITY a0 "ha">{laughs}]><p>&a12;</p>',
        ),
        "noise.xlsx": b"no workbook",
        **{f"half-{name}": saved[name][:700] for name in ("text.doc", "text.odt", "sheets.xlsx")},
    }
    kit.crawl_files(bad | {"good.html": page("otter")})
    assert kit.indexed() == ["/good.html"]
    assert {kit.reason(BASE + name) for name in bad} == {"unreadable"}
    assert "16 times MaxDocSize" in kit.json("why", BASE + "bomb.docx")["why"]


def test_a_vast_sheet_keeps_its_words(kit):
    kit.configure("spider.cnf", "MaxCells 100")
    kit.crawl_files({"a.csv": "".join(f"{n},{n + 7000}\n" for n in range(500)) + "total,1"})
    assert (kit.found("7010"), kit.found("7400"), kit.found("total")) == (
        ["/a.csv"],
        [],
        ["/a.csv"],
    )
    assert "MaxCells" in kit.json("why", BASE + "a.csv")["why"]


def test_a_scan_is_read_once_when_ocr_is_set(kit):
    tesseract, tools = program("tesseract"), kit.home / "tools"
    tools.mkdir()
    (tools / "tesseract").write_text(
        f'#!/bin/sh\necho "$@" >> {tools}/calls\nexec {tesseract} "$@"'
    )
    (tools / "tesseract").chmod(0o755)
    kit.environment["PATH"] = f"{tools}:{kit.environment['PATH']}"
    scan = scanned(pdf([["Minutes of the meeting"], ["The boiler will be replaced"]]))
    kit.crawl_files(
        {"scan.pdf": scan, "typed.pdf": pdf([["Typed"], ["words"]]), "a.txt": "one\n\ntwo"}
    )
    assert kit.reason(BASE + "scan.pdf") == "scan"
    assert "Ocr eng" in kit.run("why", BASE + "scan.pdf").stdout

    kit.configure("spider.cnf", "Ocr eng")
    kit.run("index")
    assert hits(kit, "boiler")["scan.pdf"]["section"]["url"].endswith("#page=2")
    kit.run("crawl")
    kit.run("index", "--rebuild")
    assert kit.found("boiler") == ["/scan.pdf"]
    assert (tools / "calls").read_text().count("stdout") == 2

    kit.configure("spider.cnf", "Ocr eng klingon")
    assert "klingon" in kit.error("crawl")


def edited(body, name, *changes):
    """Return an archive in which one member has these replacements, each made once."""
    with zipfile.ZipFile(io.BytesIO(body)) as archive:
        text = archive.read(name).decode()
    for pattern, replacement in changes:
        text, count = re.subn(pattern, replacement, text, count=1, flags=re.S)
        assert count, pattern
    return with_member(body, name, text)


def test_what_a_presentation_hides_is_left_out_and_slides_keep_their_numbers(kit, saved):
    slides = made_by_pandoc(
        "pptx", "# Blank\n\n# Secret\n\nBicycles\n\n# Open\n\nsabbatical\n\n# Last\n\nshape"
    )
    slides = edited(slides, "ppt/slides/slide1.xml", ("<p:sp>.*</p:sp>", ""))
    slides = edited(slides, "ppt/slides/slide2.xml", ("<p:sld ", '<p:sld show="0" '))
    slides = edited(slides, "ppt/slides/slide4.xml", ('(<p:cNvPr id="3")', r'\1 hidden="1"'))
    style = (
        '<style:style style:name="off" style:family="drawing-page">'
        '<style:drawing-page-properties presentation:visibility="hidden"/></style:style>'
    )
    impress = edited(
        saved["slides.odp"],
        "content.xml",
        ("<office:automatic-styles>", r"\g<0>" + style),
        ('(</draw:page><draw:page [^>]*?draw:style-name=")[^"]*', r"\1off"),
    )
    kit.crawl_files({"a.pptx": slides, "a.odp": impress})
    assert kit.found("bicycles") == kit.found("secret") == kit.found("shape") == []
    found = hits(kit, "sabbatical")
    assert [found[name]["section"]["url"][-8:] for name in ("a.pptx", "a.odp")] == ["#slide=3"] * 2


def test_hidden_shapes_and_layers_are_left_out(kit, saved):
    with lzma.open(Path(__file__).with_name("hidden-shapes.ppt.xz")) as file:
        deck = file.read()
    # LibreOffice marks no group as hidden, so the mark takes the place of the group's bounds.
    bounds = deck.rindex(b"\x01\x00\x09\xf0", 0, deck.index("hidgroup".encode("utf-16-le")))
    mark = struct.pack("<HHIHI", 0x13, 0xF00B, 16, 0x3BF, 0x20002)
    kit.crawl_files({"a.ppt": deck, "b.ppt": deck[:bounds] + mark + deck[bounds + len(mark) :]})
    assert kit.found("hidshape hidshapeb hidprintonly") == []
    assert sorted(kit.found("+visone +vistwo")) == ["/a.ppt", "/b.ppt"]
    assert kit.found("hidgroup hidgroupb") == ["/a.ppt"]
    layered = edited(
        saved["slides.odp"], "styles.xml", ('name="layout"', r'\g<0> draw:display="none"')
    )
    kit.crawl_files({"b.odp": layered, "c.odp": saved["slides.odp"]})
    assert kit.found("sabbatical") == ["/c.odp"]


def test_hidden_rows_and_columns_of_an_xls_file_are_left_out(kit):
    book = xlwt.Workbook()
    first, second = book.add_sheet("Staff"), book.add_sheet("Rooms")
    for number, cells in enumerate(
        [["otter", "salary", 7], ["bonus"], [51, 48213, 52], ["folded"]]
    ):
        for column, cell in enumerate(cells):
            first.write(number, column, cell)
    first.col(1).hidden = first.row(1).hidden = first.row(3).hidden = True
    first.row(3).level = 1
    second.write(1, 1, "heron")
    book.save(file := io.BytesIO())
    kit.crawl_files({"a.xls": file.getvalue()})
    assert kit.found("salary") == kit.found("bonus") == kit.found("48213") == []
    assert kit.found("+otter +51 +52 +folded +heron") == ["/a.xls"]


def workbook(sheets):
    """Return an xlsx file. A sheet is its name, its state, and the XML inside it."""
    office = "http://schemas.openxmlformats.org/officeDocument/2006/relationships"
    main = 'xmlns="http://schemas.openxmlformats.org/spreadsheetml/2006/main"'
    package = "http://schemas.openxmlformats.org/package/2006"

    def relations(kind, targets):
        own = (
            f'<Relationship Id="r{n}" Type="{office}/{kind}" Target="{t}"/>'
            for n, t in enumerate(targets)
        )
        return f'<Relationships xmlns="{package}/relationships">{"".join(own)}</Relationships>'

    listed = (
        f'<sheet name="{name}" sheetId="{n + 1}" state="{state}" r:id="r{n}"/>'
        for n, (name, state, _) in enumerate(sheets)
    )
    paths = [f"worksheets/sheet{n}.xml" for n in range(len(sheets))]
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w") as archive:
        archive.writestr("[Content_Types].xml", f'<Types xmlns="{package}/content-types"/>')
        archive.writestr("_rels/.rels", relations("officeDocument", ["xl/workbook.xml"]))
        archive.writestr("xl/_rels/workbook.xml.rels", relations("worksheet", paths))
        book = f'<workbook {main} xmlns:r="{office}"><sheets>{"".join(listed)}</sheets></workbook>'
        archive.writestr("xl/workbook.xml", book)
        for path, (_, _, inside) in zip(paths, sheets, strict=True):
            archive.writestr(f"xl/{path}", f"<worksheet {main}>{inside}</worksheet>")
    return packed.getvalue()


def test_what_a_workbook_hides_is_left_out(kit, saved):
    def row(number, *texts, hidden=0):
        cells = (
            f'<c r="{column}{number}" t="inlineStr"><is><t>{text}</t></is></c>'
            for column, text in zip("AB", texts, strict=False)
        )
        return f'<row r="{number}" hidden="{hidden}">{"".join(cells)}</row>'

    first = row(1, "otter", "salary") + row(2, "bonus", hidden=1)
    sheets = [
        (
            "One",
            "visible",
            f'<cols><col min="2" max="2" hidden="1"/></cols><sheetData>{first}</sheetData>',
        ),
        ("Off", "hidden", f"<sheetData>{row(1, 'x&#10;&#10;Three&#10;severance')}</sheetData>"),
        ("Three", "visible", f"<sheetData>{row(1, 'badger')}</sheetData>"),
    ]
    row_of_stapler = "<table:table-row ((?:(?!<table:table-row ).)*?Stapler)"
    calc = edited(
        saved["sheets.ods"],
        "content.xml",
        (row_of_stapler, r'<table:table-row table:visibility="collapse" \1'),
    )
    kit.crawl_files({"a.xlsx": workbook(sheets), "a.ods": calc})
    assert kit.indexed() == ["/a.ods", "/a.xlsx"]
    assert kit.found("severance salary bonus stapler") == []
    assert hits(kit, "otter")["a.xlsx"]["section"]["title"] == "One"
    assert hits(kit, "badger")["a.xlsx"]["section"]["title"] == "Three"


def test_a_filter_or_a_group_excuses_only_the_rows_that_it_hides(kit):
    def row(number, text, more):
        cell = f'<c r="A{number}" t="inlineStr"><is><t>{text}</t></is></c>'
        return f'<row r="{number}" {more}>{cell}</row>'

    hidden, grouped = 'hidden="1" ', 'outlineLevel="1"'
    rows = row(1, "otter", "") + row(2, "filtered", hidden) + row(4, "salary", hidden)
    rows += row(6, "heron", grouped) + row(7, "bonus", hidden + grouped)
    rows += row(9, "folded", hidden + grouped)
    chosen = '<filterColumn colId="0"><filters><filter val="x"/></filters></filterColumn>'
    sheet = f'<sheetData>{rows}</sheetData><autoFilter ref="A1:A2">{chosen}</autoFilter>'
    kit.crawl_files({"a.xlsx": workbook([("One", "visible", sheet)])})
    assert (kit.found("salary bonus"), kit.found("+filtered +folded +heron")) == ([], ["/a.xlsx"])


def test_hidden_and_deleted_text_is_left_out(kit):
    runs = (
        '<w:p><w:del w:id="1" w:author="a"><w:r><w:delText>severance</w:delText></w:r></w:del>'
        "<w:r><w:rPr><w:vanish/></w:rPr><w:t>salary</w:t></w:r></w:p>"
    )
    word = edited(made_by_pandoc("docx"), "word/document.xml", ("<w:body>", r"\g<0>" + runs))
    section = (
        '<text:section text:name="s" text:display="none"><text:p>bonus</text:p></text:section>'
    )
    writer = edited(
        made_by_pandoc("odt", "A sabbatical."), "content.xml", ("<office:text>", r"\g<0>" + section)
    )
    kit.crawl_files({"a.docx": word, "a.odt": writer})
    assert (kit.found("severance salary bonus"), len(kit.found("sabbatical"))) == ([], 2)
