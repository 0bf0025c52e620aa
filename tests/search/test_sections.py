"""Tests which section a result links to, and what its excerpt quotes."""

import pytest

from tests.support.site import page, word

pytestmark = pytest.mark.each_backend
FILLER = "".join(f"<p>{word(n)} is one more paragraph that says nothing much." for n in range(60))
EDITED = "This page was last edited on a Tuesday, by somebody who had much time to spare."
CASES = {
    "toner": (
        f"<h2 id=t>Toner</h2><p>Order cartridge 12.</p><h2 id=s>See also</h2><p>{EDITED}",
        "t",
        "Order cartridge 12.",
    ),
    "stapler": ("<h2 id=a>Stapler</h2><h3 id=b>Refills</h3><p>Ask Ann.", "a", "Ask Ann."),
    "wal_mode": (
        f"<h2 id=toc>List</h2><li><a href=#w>wal_mode</a></li>{FILLER}"
        "<a name=w></a><hr><p><b>PRAGMA wal_mode</b><p>Sets it.",
        "w",
        "PRAGMA wal_mode · Sets it.",
    ),
    "badger": ("<ul><li><a name=i></a>A badger digs.</ul><h2>End</h2>", "i", "A badger digs."),
    '"to be or not to be"': (
        f"<p>It has to be so, or not.{FILLER}<p>Not to be, or be.{FILLER}"
        "<h2 id=h>Hamlet</h2><p>To be or not to be",
        "h",
        "To be or not to be",
    ),
    "heron": ("<p>" + "Some words go by. " * 900 + "A heron stands.", None, "A heron stands."),
}


@pytest.fixture(scope="module")
def site(shared_kit):
    bodies = (f"<h1>Notes</h1>{body}" for body, _, _ in CASES.values())
    return shared_kit.crawl_files({f"{n}.html": page(body) for n, body in enumerate(bodies)})


@pytest.mark.parametrize("query", CASES)
def test_section_and_excerpt(site, query):
    _, anchor, snippet = CASES[query]
    (hit,) = site.json("search", query)["results"]
    assert (hit["section"] and hit["section"]["url"].partition("#")[2]) == anchor
    assert hit["snippet"] == snippet


def test_a_cached_copy_joins_a_long_paragraph_again(site):
    copy = site.cgi(ch="https://site.test/5.html", format="json").json()["text"]
    assert copy == "Some words go by. " * 900 + "A heron stands."
