"""What a static search takes from a built site: its markup for Pagefind, and which files."""

import re

from tests.support.site import page
from tests.support.static import text_of
from tests.support.static_site import build, visiting


def test_markup_for_pagefind_is_honoured(kit, tab):
    post = """<header><span data-pagefind-meta="title">Own title</span></header>
    <main><p>Outside quince.<div data-pagefind-body><h1>Post</h1><p>Inside medlar.
    <p data-pagefind-ignore>Ignored sloe. <span data-pagefind-filter="Fruit Kind">Pome</span></p>
    <p data-pagefind-ignore="all"><span data-pagefind-filter="secret">Damson</span></p></div></main>
    <a title="Ann" data-pagefind-filter="author[title], tag:a, b"></a>
    <i data-pagefind-filter="lang:C"></i>
    <i data-pagefind-meta="date:2024-05-06"></i>
    <img src="/icon.svg" alt="" data-pagefind-meta="image[src], image_alt[alt]">"""
    ran = build(kit, {"post.html": page(post, "Post"), "about.html": page("<p>A medlar.", "About")})
    assert "Left out 1 page without data-pagefind-body" in ran.stdout
    assert re.findall("quince|sloe|damson|about.html", text_of(kit.files / "searchkit")) == []
    with visiting(kit, tab) as (view, _):
        (result,) = view.search("medlar", filters=["fruit_kind:pome"])["results"]
        assert (result["title"], result["modified"]) == ("Own title", "2024-05-06T00:00:00Z")
        image = [view.top + "icon.svg"]
        assert result["fields"] == {
            "author": ["Ann"],
            "fruit_kind": ["Pome"],
            "image": image,
            "lang_1": ["C"],
            "tag": ["a, b"],
        }


def test_more_markup_for_pagefind(kit):
    text = "<h1>Orchard</h1><p>Some trees. <span {}>A quince</span> grows here. Number {}."
    weights = ("", "data-pagefind-weight=0.2", "data-pagefind-weight=5")
    pages = {f"{at}.html": page(text.format(weight, at)) for at, weight in enumerate(weights)}
    pages["post.html"] = page(
        '<p>Look: <img alt="Medlar" title="Rosaceae" src="a.png" data-pagefind-index-attrs="alt">'
        '<i data-pagefind-default-meta="title:Site, author:Staff"></i>'
        '<i data-pagefind-default-meta="section:Blog"></i>'
        '<b data-pagefind-filter="kind">Pome<script>var x</script><style>b {}</style></b>',
        "Own title",
    )
    kit.crawl_files(pages)
    assert kit.found("quince") == ["/2.html", "/0.html", "/1.html"]
    results = kit.json("search", "quince", "--explain")["results"]
    heavy, plain, light = (result["explain"]["text"] for result in results)
    assert heavy > 1.2 * plain and plain > 1.2 * light
    (result,) = kit.json("search", "medlar")["results"]
    assert (result["title"], result["fields"]) == (
        "Own title",
        {"kind": ["Pome"], "section": ["Blog"]},
    )
    assert kit.found("rosaceae") == []


def test_files_for_programs_are_no_pages(kit):
    names = "robots.txt llms.txt llms-full.txt LICENSE js/app.js.LICENSE.txt a/index.txt b.html.md"
    names += " THIRD-PARTY-NOTICES.txt google0123456789abcdef.html search.html searchindex.js"
    files = {name: f"Words of {name}" for name in (*names.split(), "notes.txt", "b.txt")}
    files |= {name: page(f"<p>Page {name}", name) for name in ("a/index.html", "b.html", "c.html")}
    build(kit, files | {"c.txt": '1:"$Sreact.fragment"\n2:I[39756,[]]'}, "--data", kit.data)
    found = [url.rpartition("/files/")[2] for url in kit.indexed()]
    assert found == ["a/index.html", "b.html", "b.txt", "c.html", "notes.txt"]
    assert kit.reason(kit.files / "robots.txt") == "site_file"
