"""Tests the markup of real sites: where the text is, its date, its language, and Markdown."""

import json

import pytest

from searchkit.extract.dates import parse_date
from searchkit.extract.format import Original
from searchkit.extract.registry import Extractor
from searchkit.extract.sitemap import read_sitemap
from searchkit.text.guess import languages_of
from tests.support.kit import BASE
from tests.support.site import page

URL = "https://a.test/post"
LONG = "<p>The heron waits by the weir until the light goes, and then it flies home.</p>" * 4


def read(body, kind="text/html", url=URL):
    return Extractor(1 << 20, 1 << 20).read(Original(url, body.encode(), kind))


@pytest.mark.parametrize(
    "body",
    [
        f"<main><p>Loading…</p></main><div hidden><h1>Birds</h1>{LONG}</div>",
        f'<div id="root"></div><noscript>{LONG}</noscript>',
        f"<p>Hello.</p><aside><h1>Birds</h1>{LONG}</aside>",
        '<bird-card><template shadowrootmode="open"><p>A heron</p></template></bird-card>',
        "<p>A map</p><svg><title>Icon</title><text>heron</text></svg>",
        '<p><img src="a.jpg" alt="A grey heron">',
        "<p>Hello<nav><div>Menu</nav><p>A heron",
        "<pre><span>7</span><span>heron</span></pre>",
    ],
)
def test_text_is_found_wherever_it_stands(body):
    assert "heron" in " ".join(read(page(body)).blocks).split()


def test_a_heading_loses_its_edit_link():
    control = '<span>[</span><a href="/w?action=edit&section=1">edit</a><span>]</span>'
    document = read(page(f'<h2 id="t">Toner<span>{control}</span></h2><p>See <a href="b">[1]</a>'))
    assert document.blocks == ["Toner", "See [1]"]


def time(day):
    return f'<time datetime="{day}">then</time>'


def structured(*objects):
    return f'<script type="application/ld+json">{json.dumps({"@graph": objects})}</script><p>Text'


@pytest.mark.parametrize(
    ("body", "day"),
    [
        (f"<article><header><h1>A</h1>{time('2014-05-06')}</header>{LONG}</article>", "2014-05-06"),
        (
            f"<article><h1>A</h1><ul><li>{time('2020-01-01')}</ul>{LONG}"
            f"<footer>{time('2014-05-06')}</footer></article>"
            f"<article><footer>{time('2021-01-01')}</footer>A comment</article>",
            "2014-05-06",
        ),
        (f"<h1>A</h1><p>The fair of {time('1999-01-01')} drew more people than any before.", None),
        (
            structured(
                {"@type": "WebSite", "dateModified": "2001-01-01"},
                {"@type": "Article", "url": "/other", "datePublished": "2002-01-01"},
                {
                    "@type": "Article",
                    "url": URL,
                    "citation": {"dateModified": "2003-01-01"},
                    "datePublished": "2014-05-06",
                },
            ),
            "2014-05-06",
        ),
    ],
)
def test_the_date_is_the_pages_own(body, day):
    assert read(page(body)).modified == parse_date(day)


@pytest.mark.parametrize(
    ("body", "is_shell"),
    [
        ('<div id="app"></div><script src="a.js"></script>', True),
        ("<p>Please enable JavaScript.<script>go()</script>", True),
        ('<nav><a href="/">Home</a></nav><app-root></app-root><script src="a.js"></script>', True),
        (f'{LONG}<div id="comments"></div><script src="a.js"></script>', False),
        ('<p>We open at nine.<script src="count.js"></script>', False),
        ('<div id="app"></div>', False),
        ('<p>Type some words.<form></form><div id="search-results"></div><script>', False),
        ('<p>Our vacancies.<div id="results"></div><script src="a.js"></script>', True),
    ],
)
def test_a_shell_is_told_by_its_structure(body, is_shell):
    assert read(page(body, "Title")).is_shell == is_shell


@pytest.mark.parametrize(
    "front",
    [
        "---\r\nlayout: post\r\ntitle: Herons\r\ndate: 2014-05-06\r\n---\r\n",
        '\ufeff+++\ntitle = "Herons"\ndate = 2014-05-06\n+++\n',
    ],
)
def test_markdown_shows_no_markup(front):
    document = read(
        front + "## The *grey* one\n\nIt **waits** [here](b.md).", "text/plain", URL + ".md"
    )
    assert (document.title, document.modified) == ("Herons", parse_date("2014-05-06"))
    assert document.blocks == ["The grey one", "It waits here."]
    assert list(document.links) == ["https://a.test/b.md"]


def test_a_feed_is_a_sitemap_and_one_flaw_spoils_no_other_entry():
    feed = b'<feed><entry><link rel="edit" href="/e"/><link href="/a"/></entry></feed>'
    flawed = b"<urlset><url><loc>/x&nbsp;</loc></url><url><loc>/p?a=1&amp;b=2</loc></url></urlset>"
    assert [each.url for each in read_sitemap(feed, URL, 999, 9)] == ["https://a.test/a"]
    assert read_sitemap(flawed, URL, 999, 9)[1].url == "https://a.test/p?a=1&b=2"


@pytest.mark.parametrize(
    ("text", "code"),
    [
        ("Видрата плува в реката всяка сутрин и спи под стария мост до нашето село.", "bg"),
        ("Ūdra kiekvieną rytą plaukia upe ir miega po senuoju tiltu prie mūsų kaimo.", "lt"),
        ("x = f(y);", ""),
    ],
)
def test_languages(text, code):
    assert languages_of([text]) == code


@pytest.mark.each_backend
def test_a_page_in_two_languages_is_analysed_and_filtered_as_both(kit):
    german = "<p>Die Häuser am Fluss stehen seit vielen Jahren leer, und niemand will sie kaufen."
    kit.crawl_files({"a.html": page(LONG + german * 4, lang="de"), "b.html": page("vole")})
    for query in ("haus lang:de", "haus lang:en", "waiting", '"heron waits"'):
        assert kit.found(query) == ["/a.html"]
    assert kit.json("view", BASE + "a.html")["language"] == "de"
