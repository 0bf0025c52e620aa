"""An article comes before the lists that show it, and the current version before old ones."""

import pytest

from tests.support import apps
from tests.support.kit import BASE
from tests.support.site import page, word


@pytest.mark.parametrize("style", apps.TEASERS)
def test_what_a_list_repeats_counts_for_the_post(kit, serve, style):
    site = serve(apps.blog(style))
    kit.run("crawl", site.url)
    assert kit.found(word(4)) == kit.found(word(1_004)) == ["/post/4"]
    assert kit.found("latest") == ["/"]
    assert "/tag/voles/" in kit.found("voles")
    assert "is a listing of 4 pages" in kit.run("why", site.url + "tag/voles/").stdout
    assert kit.json("why", site.url + "post/4")["detail"] == ""
    dates = [each["modified"] for each in kit.json("search", "news", "--sort", "date")["results"]]
    assert dates == [f"2020-01-{day:02}T00:00:00Z" for day in range(12, 2, -1)]


@pytest.mark.each_backend
def test_a_post_comes_before_the_tag_that_lists_only_it(kit, serve):
    site = serve(
        {
            "/": apps.listing("Latest", apps.teasers([1, 2, 3])),
            "/tag/herons/": apps.listing("herons", apps.teasers([1])),
            **{f"/post/{n}": apps.post(n, "herons" if n == 1 else "none") for n in (1, 2, 3)},
        }
    )
    site.pages["/post/1"] = site.pages["/post/1"].replace("</article>", "<p>Herons fish.</article>")
    kit.run("crawl", site.url)
    post, tag = kit.json("search", "herons", "--explain")["results"]
    assert post["url"].endswith("/post/1") and "listing" not in post["explain"]
    assert tag["explain"]["listing"] < 0
    assert sum(tag["explain"].values()) == pytest.approx(tag["score"], abs=1e-3)
    assert kit.found(word(1)) == ["/post/1"]


def test_contents_glossaries_and_directories_keep_what_is_their_own(kit):
    def items(form):
        return "".join(form.format(n=n, name=apps.title(n), own=word(700 + n)) for n in range(9))

    link = '<a href="{n}.html">{name}</a>'
    pages = {f"{n}.html": apps.post(n, "none") for n in range(9)}
    pages["contents.html"] = apps.listing("Contents", items(f"<li>{link}"))
    meaning = "A thing that is called {own} by the people who live along this river."
    pages["glossary.html"] = apps.listing("Glossary", items(f"<dt>{link}<dd>{meaning}"))
    pages["staff.html"] = apps.listing(
        "Staff", items(f"<table><tr><td>{link}<td>room{{n}}</table>")
    )
    kit.crawl_files(pages)
    for name in ("contents", "glossary", "staff"):
        assert kit.found(name) == [f"/{name}.html"]
    assert kit.found(word(703)) == ["/glossary.html"]
    assert kit.found("room3") == ["/staff.html"]
    assert kit.found(word(1_003))[0] == "/3.html"
    assert "/contents.html" not in kit.found(word(1_003))


def manual(version, more=""):
    text = f"<p>This is release {version}. A backup copies every table to a folder. {more}"
    return page(f"<main><h1>Backups</h1>{text}</main>", "Backups")


@pytest.mark.each_backend
@pytest.mark.parametrize(
    ("folders", "current"),
    [("1.9 1.10 dev", "1.10"), ("v1 v2 stable v3", "stable"), ("2.0 3.0rc1 1.0", "2.0")],
)
def test_the_current_version_comes_first_unless_one_is_named(kit, folders, current):
    named = folders.split()[0]
    extra = {name: "Backups, backups." * (name != current) for name in folders.split()}
    kit.crawl_files({f"en/{name}/b.html": manual(name, more) for name, more in extra.items()})
    assert kit.found("backups")[0] == f"/en/{current}/b.html"
    assert kit.found(f"backups {named}")[0] == f"/en/{named}/b.html"
    old = next(name for name in extra if name != current)
    assert f"below {BASE}en/{current}/b.html" in kit.json("why", f"{BASE}en/{old}/b.html")["why"]


def test_of_equal_copies_the_current_version_is_kept(kit):
    kit.crawl_files({f"{name}/b.html": manual("") for name in ("1.0", "latest", "2.0")})
    assert kit.indexed() == ["/latest/b.html"]


def test_numbered_folders_are_no_versions(kit):
    kit.crawl_files({f"item/{n}/index.html": manual(n) for n in (1, 2, 3)})
    results = kit.json("search", "backups", "--explain")["results"]
    assert len(results) == 3 and not any("old_version" in each["explain"] for each in results)


def test_a_list_whose_teasers_hold_headings_or_a_whole_post_comes_after_the_posts(kit):
    def body(n):
        return f"<p>{apps.story(n)}<h2>Part {word(2_000 + n)}</h2><p>{apps.story(100 + n)}"

    def entry(n, text):
        return f'<article><h1><a href="/{n}.html">{apps.title(n)}</a></h1>{text}</article>'

    def listing(name, first, *others):
        more = (entry(n, body(n)[:480] + f'…<a href="/{n}.html">read more</a>') for n in others)
        return page(f"{entry(first, body(first))}<h1>Other articles</h1>{''.join(more)}", name)

    pages = {f"{n}.html": page(entry(n, body(n)), apps.title(n)) for n in range(12)}
    pages |= {f"tag{n}.html": listing(f"Tag {n}", *range(n, 12, 3)) for n in range(3)}
    pages |= {f"index{n}.html": listing(f"Page {n}", *range(4 * n, 4 * n + 4)) for n in range(3)}
    kit.crawl_files(pages)
    for n in (0, 4, 7):
        for own in (word(n), word(2_000 + n), word(100 + n)):
            assert kit.found(own) == [f"/{n}.html"]


@pytest.mark.each_backend
def test_everything_is_listed_by_popularity_where_a_site_has_listings(kit, serve):
    posts = {f"/post/{n}": apps.post(n, "none") for n in (1, 2, 3)}
    for n in (1, 2):
        posts[f"/post/{n}"] = posts[f"/post/{n}"].replace(
            "</article>", '<p>There is more in <a href="/post/3">the sequel</a>.</article>'
        )
    kit.run("crawl", serve({"/": apps.listing("Latest", apps.teasers([1, 2, 3])), **posts}).url)
    assert next(path for path in kit.found("*") if path in posts) == "/post/3"
