"""Tests PDF, plain text, and the types that need a converter."""

import subprocess

import pytest

from tests.support.kit import BASE, program
from tests.support.pdf import pdf
from tests.support.site import Reply, links


def test_pdf_is_read_by_page(kit):
    pages = [["River survey", "Herons stand still."], ["The king-", "fisher dives."]]
    kit.crawl_files(
        {"a.pdf": pdf(pages, "Microsoft Word - draft3.doc"), "b.pdf": pdf([["x"]], "Own title")}
    )
    (hit,) = kit.json("search", "kingfisher")["results"]
    assert hit["title"] == "River survey"
    assert hit["section"] == {"title": "Page 2", "url": BASE + "a.pdf#page=2"}
    assert (hit["type"], hit["modified"]) == ("application/pdf", "2024-01-31T09:00:00Z")
    assert kit.found('title:"own title"') == ["/b.pdf"]


def test_a_damaged_pdf_stops_nothing(kit):
    kit.crawl_files(
        {"bad.pdf": b"%PDF-1.4 nonsense", "good.txt": "\ufeffNotes\r\n\r\nan otter\r\n"}
    )
    assert [(row["url"], row["title"]) for row in kit.rows("view")] == [
        (BASE + "good.txt", "Notes")
    ]
    assert kit.reason(BASE + "bad.pdf") == "unreadable"


def test_a_vague_type_is_told_by_its_content(kit, serve):
    site = serve(
        {"/": links("get"), "/get": Reply(pdf([["An otter"]]), type="application/octet-stream")}
    )
    kit.run("crawl", site.url)
    assert kit.found("otter filetype:pdf") == ["/get"]


def test_pandoc_reads_another_type_once_it_is_configured(kit):
    kit.write({"index.html": "<p>home"})
    command = [program("pandoc"), "--standalone", "-o", kit.files / "a.rtf"]
    subprocess.run(command, input=b"The heron", check=True)
    kit.crawl_files({})
    assert kit.reason(BASE + "a.rtf") == "type"
    kit.configure("spider.cnf", 'Converter application/rtf text/html "pandoc -f rtf $in -o $out"')
    kit.run("crawl")
    assert kit.found("heron filetype:rtf") == ["/a.rtf"]


@pytest.mark.parametrize(
    ("command", "problem"),
    [
        ("sleep 30", "took more than"),
        ("false", "exited with 1"),
        ("no-such-program $in", "cannot run"),
        ("sh -c 'kill -9 $PPID'", "crashed"),
    ],
)
def test_a_failing_converter_costs_one_page(kit, command, problem):
    kit.configure(
        "spider.cnf", f'ConverterTimeout 1\nConverter application/rtf text/plain "{command}"'
    )
    kit.crawl_files({"a.rtf": "{}", **{f"{n}.html": f"<p>page {n}" for n in range(5)}})
    assert len(kit.indexed()) == 5
    assert problem in kit.json("why", BASE + "a.rtf")["detail"]


def test_a_file_name_is_never_a_command(kit):
    kit.configure("spider.cnf", 'Converter application/rtf text/plain "cat $in"')
    kit.crawl_files({"a; touch b $(c).rtf": "otter"})
    assert len(kit.found("otter")) == 1
