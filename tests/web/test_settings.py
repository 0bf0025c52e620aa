"""Tests front ends, cookies, includes, the cache, access and proposals."""

import os

import pytest

from tests.support.kit import BASE, ROOT
from tests.support.site import page, word


@pytest.fixture
def kit(kit):
    return kit.crawl_files({f"{n}.html": page(f"otter {word(n)}", f"Item {n}") for n in range(8)})


def count(kit, name="search.cgi", **options):
    return len(kit.cgi(name, q="otter", format="json", **options).json()["results"])


def test_the_url_goes_before_the_cookie_before_the_file(kit):
    kit.configure("frontend/search.cnf", "ps 2")
    cookie = {"HTTP_COOKIE": kit.cgi(ps=3, save="on").headers["Set-Cookie"].partition(";")[0]}
    assert [count(kit), count(kit, environment=cookie), count(kit, environment=cookie, ps=4)] == [
        2,
        3,
        4,
    ]
    assert count(kit, environment={"HTTP_COOKIE": "ps=5; lang=de; m=odd"}) == 5
    assert count(kit, environment={"HTTP_COOKIE": "ps=5000"}) == 2


def test_a_named_front_end_with_its_own_index_and_templates(kit):
    kit.write({"more/x.html": page("otter heron")})
    kit.run("crawl", kit.files / "more", "--index", "more")
    kit.configure("frontend/birds.cnf", "Index more\nTemplateFile de.tmpl")
    kit.configure(
        "frontend/de.tmpl",
        "Template res0 {\n<li>Treffer $number: $excerpt $Tcached\n}\n"
        "Template error_short_prefix {\nZu kurz\n}",
    )
    (kit.home / "bin").mkdir()
    kit.run("deploy", "--bin", kit.home / "bin")
    os.link(kit.home / "bin" / "searchkit", kit.home / "birds.cgi")
    assert "Treffer 1: <mark>otter</mark> heron <a" in kit.cgi("birds.cgi", q="otter").text
    assert "Zu kurz" in kit.cgi("birds.cgi", q="a*").text
    assert kit.cgi("birds.cgi", view="suggest", q="her").json()[1] == ["heron"]
    assert count(kit) == 8


def test_includes_are_verbatim_and_the_policy_lets_them_show(kit):
    head = '<link rel="stylesheet" href="https://cdn.test/a.css"><script>var $q</script>'
    for name, text in (
        ("head", head),
        ("top", "<header>Top</header>"),
        ("bottom", "<footer>End</footer>"),
    ):
        kit.configure(f"frontend/{name}.incl", text)
    reply = kit.cgi(q="otter")
    assert head + "</head>" in reply.text and reply.select("//body/*[1]/text()") == ["Top"]
    policy = reply.headers["Content-Security-Policy"]
    assert "https://cdn.test" in policy and "script-src 'self' 'sha256-" in policy


@pytest.mark.parametrize(
    ("name", "text"), [("searchd.cnf", "Alowfrom x"), ("frontend/search.cnf", "TemplateFile none")]
)
def test_a_mistake_in_configuration_is_told_to_the_log_alone(kit, name, text):
    kit.configure(name, text)
    reply = kit.cgi(q="otter")
    assert (reply.status, str(kit.data) in reply.text, str(kit.data) in reply.errors) == (
        500,
        False,
        True,
    )


def test_a_missing_index_is_a_503_without_paths(kit):
    (kit.index / "search.db").unlink()
    for format in ("html", "json", "xml", "atom"):
        reply = kit.cgi(q="otter", format=format)
        assert (
            reply.status == 503 and str(kit.home) not in reply.text and str(ROOT) not in reply.text
        )


def test_the_cache_is_used_bounded_and_never_stale(kit):
    cache = kit.index / "web" / "cache"
    assert count(kit) == 8
    (entry,) = cache.iterdir()
    entry.write_text(entry.read_text().replace("Item 0", "From the cache"))
    assert "From the cache" in kit.cgi(q="otter", format="json").text
    kit.run("change_bonus", BASE + "0.html", 1)
    assert "From the cache" not in kit.cgi(q="otter", format="json").text
    kit.crawl_files({"new.html": page("otter new"), "lutra.html": page("lutra")})
    assert count(kit) == 9
    kit.configure("searchd.cnf", "Synonyms otter lutra")
    assert count(kit) == 10
    for path in cache.iterdir():
        path.unlink()
    kit.configure("searchd.cnf", "CacheFiles 2")
    for n in range(5):
        kit.cgi(q=word(n))
    assert 1 <= len(list(cache.iterdir())) <= 2


def test_a_search_works_without_its_web_folder(kit):
    (kit.index / "web").write_text("not a folder")
    assert count(kit) == 8
    assert kit.cgi("addurl.cgi", post={"url": "new.test"}).status == 503


def test_queries_are_logged_without_their_visitors(kit):
    kit.cgi(q="otter\r\nforged", environment={"REMOTE_ADDR": "127.0.0.9", "HTTP_COOKIE": "id=abc"})
    (log,) = (kit.index / "web" / "requests").iterdir()
    assert log.read_text() == "8\totter forged\tweak\n"


@pytest.mark.parametrize(
    ("settings", "environment", "status"),
    [
        ("AllowFrom localhost", {}, 200),
        ("AllowFrom 10.0.0.0/8", {}, 403),
        ("AllowFrom 10.0.0.0/8", {"REMOTE_ADDR": "::ffff:10.1.2.3"}, 200),
        ("AllowFrom 10.0.0.0/8", {"HTTP_X_FORWARDED_FOR": "10.0.0.1"}, 403),
        ("AllowFrom 10.0.0.0/8\nTrustedProxy 127.0.0.1", {"HTTP_X_FORWARDED_FOR": "10.0.0.1"}, 200),
        (
            "AllowFrom 10.0.0.0/8\nTrustedProxy 127.0.0.1",
            {"HTTP_X_FORWARDED_FOR": "10.0.0.1, 192.0.2.1"},
            403,
        ),
        ("RequireUser yes", {"HTTP_X_FORWARDED_USER": "ops", "HTTP_REMOTE_USER": "ops"}, 403),
        ("RequireUser", {"REMOTE_USER": "ops"}, 200),
    ],
)
def test_access(kit, settings, environment, status):
    kit.configure("searchd.cnf", settings)
    for name in ("search.cgi", "suggest.cgi"):
        assert kit.cgi(name, q="otter", environment=environment).status == status


def test_cors_cached_copies_and_proposals_are_settings(kit):
    def allowed(origin):
        return kit.cgi(q="x", format="json", environment={"HTTP_ORIGIN": origin}).headers[
            "Access-Control-Allow-Origin"
        ]

    assert allowed("https://a.test") is None
    kit.configure("searchd.cnf", "AllowOrigin https://a.test\nCachedCopies no\nProposals off")
    assert [allowed("https://a.test"), allowed("https://b.test")] == ["https://a.test", None]
    assert kit.cgi(ch=BASE + "1.html").status == 404
    assert kit.cgi("addurl.cgi", post={"url": "new.test"}).status == 403
    text = kit.cgi(q="otter").text
    assert "Cached copy" not in text and "Propose" not in text


def test_proposals(kit):
    def status_of(url):
        return kit.cgi("checkurl.cgi", url=url, format="json").json()["status"]

    kit.configure("searchd.cnf", "ProposalsPerHour 2")
    kit.cgi("addurl.cgi", url="by-get.test")
    statuses = [
        kit.cgi("addurl.cgi", post={"url": url}).status
        for url in ("A.test", "file:///etc", "x" * 17_000, "b.test", "c.test")
    ]
    assert statuses == [200, 400, 413, 200, 429]
    assert (
        kit.cgi(
            "addurl.cgi", post={"url": "d.test"}, environment={"REMOTE_ADDR": "127.0.0.2"}
        ).status
        == 200
    )
    assert [status_of(url) for url in ("site.test/1.html#x", "http://a.test", "by-get.test")] == [
        "indexed",
        "proposed",
        "unknown",
    ]
    assert [row["status"] for row in kit.rows("proposals")] == ["unconfirmed"] * 3
    assert b"127.0.0" not in (kit.index / "web" / "visitors.db").read_bytes()
