"""Tests the text, links and metadata that are extracted from HTML."""

import pytest

from searchkit.extract.format import Original
from searchkit.extract.html.metadata import robots_directives
from searchkit.extract.registry import Extractor

URL = "http://site.test/dir/page.html"


def read(markup, content_type="text/html"):
    body = markup.encode() if isinstance(markup, str) else markup
    return Extractor(1 << 24, 1 << 24).read(Original(URL, body, content_type))


@pytest.mark.parametrize(
    ("markup", "blocks"),
    [
        ("", []),
        ("<dl><dt>tea<dd>pot</dl><table><tr><td>a<td>b</table>", ["tea", "pot", "a", "b"]),
        (
            "<b>Ot</b>ter data<wbr>base Fahr&shy;plan left<br>right",
            ["Otter database Fahrplan left right"],
        ),
        ('<a href="a">Home</a><a href="b">About</a>', ["Home About"]),
        (
            "a<script>x</script><style>x</style><!--x--><template>x</template><svg><title>x</title></svg>",
            ["a"],
        ),
        ("<header>x</header><nav>x</nav><p>a</p><aside>x</aside><footer>x</footer>", ["a"]),
        ("<p>x</p><main><header>a</header><nav>x</nav>b</main>", ["a", "b"]),
        ("<title>t</title><main>a</main>", ["a"]),
        ("<div><header><h1>a</h1>x</header><p>b</div>", ["a", "b"]),
        ('<nav><a href="x">x</a><p>a', ["a"]),
        ("<main></main><p>a", ["a"]),
        ("<header>x<main>a</main>", ["a"]),
        ("<article><header>a</header></article>", ["a"]),
        ("<p>a <span data-searchkit-ignore>x</span>", ["a"]),
        ("x<div data-searchkit-body>a</div>", ["a"]),
        ("<pre>\n if a:\n   b\n</pre>", [" if a:\n   b"]),
        ('<h2 id="a">Title<a href="#a">¶</a></h2>', ["Title"]),
        ("<p>a</p></body></html><p>b", ["a", "b"]),
        ("<font>" * 5000 + "a", ["a"]),
        ("<p>a\x1e\x1b[31m&#27;b", ["a [31mb"]),
    ],
    ids=lambda value: str(value)[:30],
)
def test_main_text(markup, blocks):
    assert read(markup).blocks == blocks


@pytest.mark.parametrize(
    ("body", "content_type"),
    [
        ('<meta charset="iso-8859-2"><p>Łódź'.encode("iso-8859-2"), "text/html"),
        ("<p>Łódź".encode("cp1250"), "text/html; charset=Windows-1250"),
        ("<p>Łódź".encode("utf-16"), "text/html"),
        ("<p>Łódź".encode("utf-8-sig"), "text/html; charset=latin1"),
        ('<?xml version="1.0" encoding="UTF-8"?><p>Łódź</p>'.encode(), "application/xhtml+xml"),
    ],
)
def test_charsets(body, content_type):
    assert read(body, content_type).blocks == ["Łódź"]


def test_each_block_knows_its_section():
    document = read(
        '<p>a<section id="s"><span id="old"></span><h2>S</h2><p>b</p>'
        '<dl><dt id="t">T</dt><dd>c</dd></dl><p>d</p><h3>No id</h3></section>'
        '<h2><a name="n"></a>N</h2><h2>Bare</h2>'
    )
    assert document.anchors == ["", "s", "s", "t", "t", "s", "s", "n", ""]


@pytest.mark.parametrize(
    ("markup", "anchors"),
    [
        ("<h2 id=h>H</h2><a name=n></a><hr><p><b>B</b><p>a<h2>H</h2>", ["h", "n", "n", ""]),
        ("<p><a name=n></a><strong>Note:</strong> a", ["n"]),
        ("<a name=n></a><h style='display: none'>B</h><p><b>B</b>", ["n", "n"]),
        ("<h2 id=h>H</h2><ul><li><a name=n></a>a<li>b</ul>", ["h", "n", "h"]),
        ("<ol><a name=n></a><li class=c id=i><p>a<p>b</ol>c", ["n", "n", ""]),
        ("<a name=n></a><p>a <b>b</b><p><b>c</b>", ["", ""]),
        ("<p>a <a name=n></a><b>b</b>", [""]),
        ("<a name=n></a><li><a href=x>menu</a>", [""]),
        (
            "<div id=box><form id=f><input id=q><input type=submit id=go></form></div><h1>H</h1>",
            [""],
        ),
        ("<nav id=menu><span id=burger></span></nav><h1>H</h1>", [""]),
        ("<div id=menu><h2>Menu</h2><li><a href=x>X</a></div><p>a", ["menu", "menu", ""]),
        ("<section id=s><h4>f()</h4></section><p>a", ["s", "s"]),
    ],
)
def test_what_starts_a_section(markup, anchors):
    assert read(markup).anchors == anchors


def test_links():
    found = read(
        '<base href="/base/"><nav><a href="menu">Menu</a></nav><a href="a#x">Text</a>'
        '<a href="b" rel="ugc NoFollow">B</a><map><area href="m"></map><iframe src="i"></iframe>'
        '<a href="mailto:a@b">m</a><a href="http://[bad">bad</a>'
    )
    links = {url.removeprefix("http://site.test/base/"): link for url, link in found.links.items()}
    assert list(links) == ["menu", "a", "b", "m", "i"]
    assert (links["menu"].menu_text, links["menu"].texts) == ("Menu", [])
    assert (links["a"].texts, links["a"].fragments, links["b"].follow) == (["Text"], ["x"], False)
    assert found.bad_links == ["http://[bad"]


def test_metadata():
    document = read(
        '<html LANG="pt_BR"><title> A\n title </title><META NAME="Description" CONTENT="About">'
        '<meta property="article:published_time" content="2020-01-01">'
        '<script type="application/ld+json">{"dateModified": "2021-01-01T01:00:00+01:00"}</script>'
        '<link rel="canonical" href="../c"><meta http-equiv="REFRESH" content="0;URL=\'r\'">'
    )
    assert (document.title, document.description, document.language) == ("A title", "About", "pt")
    assert document.modified == 1_609_459_200
    assert (document.canonical, document.refresh) == (
        "http://site.test/c",
        "http://site.test/dir/r",
    )


@pytest.mark.parametrize(
    "head",
    [
        '<meta http-equiv=refresh content="600;url=x">',
        '<noscript><meta http-equiv=refresh content="0;url=x"></noscript>',
    ],
)
def test_a_slow_or_scriptless_refresh_is_no_redirect(head):
    assert read(head + "<p>a").refresh is None


@pytest.mark.parametrize(
    ("text", "directives"),
    [
        ("NOINDEX, follow", ["noindex", "follow"]),
        ("none", ["noindex", "nofollow"]),
        ("otherbot: noindex, nofollow", []),
        ("otherbot: noindex, searchkit: noarchive", ["noarchive"]),
        ("max-image-preview: none, noarchive", ["noarchive"]),
    ],
)
def test_robots_directives(text, directives):
    assert robots_directives(text) == directives
