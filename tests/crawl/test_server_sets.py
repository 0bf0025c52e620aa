"""Tests the scope that sets.cnf describes."""

from searchkit.config.sets import read_sets
from searchkit.crawl.policy.scope import StartPoint
from searchkit.crawl.policy.server_sets import ServerSets
from searchkit.store.sources import SourceRecord
from tests.support.site import links, moved, numbered, page

PAGES = {
    "/overview": links(
        "/news/1", "/news/2", "/list?p=1", "/other", "/papers/a-print", text="overview"
    ),
    "/papers/": links("a", "drafts/b", text="papers"),
    "/list?p=1": links("/papers/listed", text="list"),
    **{
        path: page(path)
        for path in (
            "/news/1",
            "/news/2",
            "/other",
            "/papers/a",
            "/papers/listed",
            "/papers/drafts/b",
            "/papers/a-print",
        )
    },
}
RULES = """Server %s {
    Start /overview
    Disallow ".*PRINT.*"
    NoFolder /papers/drafts/
    Folder /papers/
    Document /news/1
    Allow "/list\\?.*" NoIndex
}"""


def test_the_first_rule_that_matches_decides(kit, serve):
    site = serve(PAGES)
    kit.configure("sets.cnf", RULES % site.host)
    kit.run("spider", "-N", 2, "default")
    assert "not published" in kit.error("view")
    kit.run("deltamerge", "default")
    assert kit.indexed() == ["/news/1", "/papers/", "/papers/a", "/papers/listed"]
    assert not {"/other", "/news/2", "/papers/drafts/b", "/papers/a-print"} & set(site.paths)
    assert "sets.cnf:4" in kit.json("why", site.origin + "/papers/drafts/b")["detail"]
    assert kit.reason(site.origin + "/list?p=1") == "rule_noindex"


def test_pages_that_a_changed_rule_excludes_leave_without_force(kit, serve):
    site = serve(numbered(12))
    kit.configure("sets.cnf", f"Server {site.origin}")
    kit.run("crawl")
    kit.configure("sets.cnf", f"Server {site.origin} {{ Disallow /p[^0] }}")
    asked = len(site.asked)
    assert len(kit.rows("crawl", "--dry-run", status=0)) == 11
    assert (len(site.asked), len(kit.indexed())) == (asked, 13)
    kit.run("crawl")
    assert kit.indexed() == ["/", "/p0"]
    kit.configure("sets.cnf", "")
    kit.run("crawl")
    assert kit.indexed() == []


def test_outside_links(kit, serve):
    outside = serve(
        {"/linked": links("deeper", text="linked"), "/start": page("start")}, address="127.0.0.2"
    )
    unlisted = serve({}, address="127.0.0.3")
    site = serve({"/": links(outside.origin + "/linked", unlisted.url)})
    kit.configure("spider.cnf", "PrivateNetwork 127.0.0.0/8")
    rules = (
        f'Server {site.origin}\nOutServers "127\\.0\\.0\\.2" {{ Start /start  Allow / NoFollow }}\n'
    )
    kit.configure("sets.cnf", rules + "FollowOutsideLinks no")
    kit.run("crawl")
    assert kit.indexed() == ["/", "/start"]
    assert kit.reason(outside.origin + "/linked") == "outside_link"
    kit.configure("sets.cnf", rules + "FollowOutsideLinks yes")
    kit.run("crawl")
    assert kit.indexed() == ["/", "/linked", "/start"]
    assert not unlisted.asked


def test_categories_and_a_page_in_two_server_sets(kit, serve):
    site = serve({"/": links("a/", "b/"), "/a/": page("otter a"), "/b/": page("otter b")})
    sets = f'Docset A 1 {{ Server {site.origin}/a/ }}\nDocset "All" 2 {{ Server {site.origin} }}'
    kit.configure("sets.cnf", sets)
    kit.configure(
        "dir.cnf",
        'Category Top { Category "Sub Ü" { Docset 1 } }\nCategory Other { Docset 1  Docset 2 }',
    )
    assert "two server sets" in kit.run("crawl").stderr
    for name in ("top", '"Top/sub u"', "1"):
        assert kit.found(f"otter cat:{name}") == ["/a/"]
    assert sorted(kit.found("otter cat:other")) == ["/a/", "/b/"]


def test_a_server_that_moves_to_another_port_keeps_crawling(kit, serve):
    new = serve(numbered(2))
    old = serve({"*": lambda handler: moved(new.origin + handler.path)})
    kit.configure("sets.cnf", f"Server {old.origin}")
    kit.run("crawl")
    assert kit.indexed() == ["/", "/p0", "/p1"]


def test_subdomains(kit):
    kit.configure("sets.cnf", "Server *.site.test")
    wildcard = ServerSets(SourceRecord("sets", "", {}), read_sets(kit.folder))
    assert wildcard.seeds() == ["https://site.test/"]
    assert wildcard.seeds_on_meeting("https://a.b.site.test/x") == ["https://a.b.site.test/"]
    for source in (
        wildcard,
        StartPoint(SourceRecord("start", "https://www.site.test/", {"subdomains": True})),
    ):
        assert not source.judge("https://a.b.site.test/x").refusal
        assert source.judge("https://evilsite.test/").refusal == "out_of_scope"
        assert source.named_host("https://site.test.evil.test/") == ""
