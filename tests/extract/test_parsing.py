"""A page reads the same with a tree and with none."""

import random
import subprocess
import sys

import pytest
from msgspec.structs import asdict

from searchkit.core.links import pack_links
from searchkit.extract.format import Original, ReadOptions
from searchkit.extract.html import parsing
from searchkit.extract.html.reader import read_html
from tests.support.kit import ROOT, SAMPLE_SITE

TAGS = "a b div dl dt h1 h2 li main nav p pre script span svg table td template title tr ul".split()
PIECES = [
    *(f"<{slash}{tag}>" for tag in TAGS for slash in ("", "/")),
    *("<a href=x.html>", "<h2 id=é>", "<img alt='an otter'>", "<!-- note -->", "<br>"),
    *("otter", " ", "12", "caf&eacute; &notin; &#x1f345;", "\n", "a < b"),
]


def read(markup):
    document = read_html(Original("https://site.test/", markup, "text/html"), ReadOptions(1 << 20))
    return asdict(document) | {"links": (list(document.links), pack_links(document.links.values()))}


def pages():
    dice = random.Random(1)
    yield from (path.read_bytes() for path in sorted(SAMPLE_SITE.rglob("*.html")))
    yield from ("".join(dice.choices(PIECES, k=40)).encode() for _ in range(400))
    yield b""


def test_a_tree_gives_what_the_stream_does(monkeypatch):
    assert parsing.CAN_STREAM
    streamed = list(map(read, pages()))
    monkeypatch.setattr(parsing, "CAN_STREAM", False)
    for markup, expected in zip(pages(), streamed, strict=True):
        assert read(markup) == expected, markup


def test_a_failure_within_the_parser_comes_out(monkeypatch):
    monkeypatch.setattr("searchkit.extract.html.notes.Notes.element", lambda *_: 1 / 0)
    with pytest.raises(ZeroDivisionError):
        read(b"<meta name=a><p>otter")


def test_an_lxml_that_cannot_read_html5_is_refused(kit):
    code = (
        "import sys, lxml.etree; lxml.etree.LIBXML_VERSION = (2, 9, 14)\n"
        "from searchkit.main import main; sys.exit(main(['crawl', sys.argv[1]]))"
    )
    command = [sys.executable, "-c", code, SAMPLE_SITE]
    ran = subprocess.run(command, cwd=ROOT, env=kit.environment, capture_output=True, text=True)
    (line,) = ran.stderr.splitlines()
    assert ran.returncode == 2 and "cannot read HTML5" in line and "pip install" in line
    assert not kit.index.exists()
