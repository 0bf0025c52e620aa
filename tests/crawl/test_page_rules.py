"""Tests pages.cnf, --ignore-noindex, pages with no text, and what `view` shows of them."""

import pytest

from tests.support import apps
from tests.support.kit import BASE
from tests.support.pdf import pdf
from tests.support.site import Reply, links, page, word

ARTICLE = page(
    '<nav>Menu</nav><div id="story"><h1>Otters</h1><p>They swim. <span class="edit">Amend</span>'
    '</div><div id="comments"><p>What a heron!</div>'
)


def cuts(kit, name):
    return {each["text"]: each["cut"] for each in kit.json("view", BASE + name)["text"]}


@pytest.mark.each_backend
def test_view_shows_what_a_selector_will_do_and_index_applies_it(kit):
    kit.crawl_files({"a.html": ARTICLE, "news/b.html": ARTICLE.replace("swim", "dive")})
    assert cuts(kit, "a.html") == {
        "Menu": "navigation",
        "Otters": "",
        "They swim. Amend": "",
        "What a heron!": "",
    }
    kit.configure("pages.cnf", '\ufeffignore ".edit"\r\nPages "/news/.*" { Content "#story" }\r\n')
    assert "Ignore" in cuts(kit, "a.html")["Amend"]
    shown = kit.run("view", BASE + "news/b.html").stdout
    assert "cut (outside Content in pages.cnf, or data-pagefind-body):\n    What a heron!" in shown
    (kit.files / "a.html").unlink()
    kit.run("index")
    assert kit.found("amend") == [] and kit.found("heron") == ["/a.html"]
    kit.configure("pages.cnf", "")
    kit.run("index")
    assert len(kit.found("amend")) == 2


@pytest.mark.parametrize("line", ['Content "p >"', 'Ignore "x|y"', "Content #story", "Listing 3"])
def test_a_mistake_is_named_with_its_line(kit, line):
    kit.crawl_files({"a.html": ARTICLE})
    kit.configure("pages.cnf", "\n" + line)
    for command in ("index", "crawl"):
        assert "pages.cnf:2" in kit.error(command)
    assert kit.found("heron") == ["/a.html"]


def test_the_operator_says_what_is_a_listing(kit, serve):
    pages = apps.blog("heading")
    pages["/"] += '<a href="/digest">Digest</a>'
    pages["/digest"] = apps.listing("Digest", f'<p>{apps.story(4)} See <a href="/post/4">this</a>.')
    kit.run("crawl", serve(pages).url)
    assert sorted(kit.found(word(4))) == ["/digest", "/post/4"]
    kit.configure("pages.cnf", "Pages /digest { Listing yes }\nPages /tag/ { Listing no }")
    kit.run("index")
    assert sorted(kit.found(word(4))) == ["/post/4", "/tag/voles/"]
    assert kit.found("digest")[0] == "/digest"


def test_noindex_is_ignored_on_request_and_robots_txt_is_not(kit, serve):
    tag = '<meta name="robots" content="noindex,nofollow">'
    site = serve(
        {
            "/": page('<p>Otters <a href="b">b</a> <a href="c">c</a>', head=tag),
            "/b": Reply(page("Voles"), headers={"X-Robots-Tag": "none"}),
            "/c": page("Newts"),
            "/robots.txt": Reply("User-agent: *\nDisallow: /c", type="text/plain"),
        }
    )
    other = serve({"/": links("a", text="Owls"), "/a": page("Wrens", head=tag)})
    assert "--ignore-noindex" in kit.run("crawl", site.url, status=1).stderr
    kit.run("crawl", site.url, "--ignore-noindex")
    kit.run("crawl", other.url)
    assert kit.json("crawl")["fetched"]["unchanged"] == 4
    assert kit.indexed() == ["/", "/", "/b"]
    kit.run("crawl", site.url, "--force")
    assert kit.indexed() == ["/"]


def test_pages_with_no_text_are_counted_apart(kit):
    bare = {"scan.pdf": pdf([[]]), "photo.html": page("<h1>Weir</h1><img src=w.jpg>", "Weir")}
    kit.write(bare | {"a.html": ARTICLE})
    ran = kit.run("crawl", kit.files, "--base-url", BASE, status=1)
    assert "2 of 3 pages have no text" in ran.stderr
    assert "have no text" in kit.json("status", status=1)["problems"][0]
    assert kit.found("weir") == ["/photo.html"] and kit.reason(BASE + "scan.pdf") == "scan"
    assert "by its title only" in kit.run("why", BASE + "photo.html").stdout
    kit.write({"b.html": page("Voles")})
    assert kit.json("crawl", status=0)["outcomes"] == {"indexed": 2, "no_text": 1, "scan": 1}
    kit.run("status")
