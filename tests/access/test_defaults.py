"""With no access.cnf, or one that misses, nothing leaks; and what is open stays open."""

import os
import time

import pytest
import requests

from searchkit.visitors.query_log import day_of
from tests.support.kit import BASE
from tests.support.site import Reply, links, moved, numbered, page

pytestmark = pytest.mark.each_backend
READERS = '<meta name="searchkit:readers" content="{}">'


def finders(kit, query, users=("", "ann", "bob")):
    """Return the users who find something."""
    return [user for user in users if kit.found(query, "--as", user)]


@pytest.fixture
def wiki(kit, serve):
    site = serve(
        {"/": links("hr/pay", "menu"), "/hr/pay": page("severance"), "/menu": page("lunch")}
    )
    kit.configure("secrets.cnf", f"Auth {site.host} crawler secret")
    return site


def test_credentials_close_pages_and_the_crawl_names_the_line_that_opens_them(kit, wiki):
    said = kit.run("crawl", wiki.url).stdout
    assert "3 pages fetched with credentials" in said and f"`Public {wiki.url}`" in said
    assert finders(kit, "lunch") == ["ann", "bob"]
    assert "any signed-in user" in kit.run("why", wiki.url + "menu").stdout
    assert f"`Public {wiki.url}`" in kit.run("push", wiki.url + "menu").stdout
    kit.run("push", wiki.url + "new", "-", stdin="<p>bonuses")
    assert finders(kit, "bonuses") == ["ann", "bob"]
    kit.configure("access.cnf", f"Restrict {wiki.url}hr/ ann")
    assert (finders(kit, "lunch"), finders(kit, "severance")) == (["ann", "bob"], ["ann"])
    kit.configure("access.cnf", f"Restrict {wiki.url}hr/ ann\nPublic {wiki.url}")
    assert (finders(kit, "lunch"), finders(kit, "severance")) == (["", "ann", "bob"], ["ann"])


def test_only_a_secret_header_closes_pages_and_a_crawl_without_it_opens_them(kit, serve):
    site = serve({"/": page("lunch")})
    for file, header, anonymous in [
        ("spider.cnf", "Accept-Language de", [""]),
        ("secrets.cnf", "X-Token abc", []),
        ("secrets.cnf", None, [""]),
        ("spider.cnf", "Authorization abc", []),
    ]:
        kit.configure(file, f"Header {site.host} {header}" if header else "")
        kit.run("crawl", site.url)
        assert finders(kit, "lunch", [""]) == anonymous, header


def test_a_rule_fits_a_file_by_its_path_and_through_a_link(kit):
    kit.write({"hr/pay.html": page("severance"), "open/menu.html": page("lunch")})
    (kit.files / "open/link.html").symlink_to("../hr/pay.html")
    (kit.home / "share").symlink_to(kit.files)
    kit.run("crawl", kit.home / "share", "--base-url", BASE)
    for prefix in (f"{kit.files}/hr/", f"{kit.home}/share/hr", f"{BASE}hr/"):
        kit.configure("access.cnf", f"Public {BASE}open/\nRestrict {prefix} ann")
        assert (finders(kit, "severance"), len(finders(kit, "lunch"))) == (["ann"], 3)
        kit.run("status")


def test_a_rule_that_decides_nothing_is_named(kit):
    kit.crawl_files({"hr/pay.html": page("severance")})
    for rules, cause in [
        (f"Restrict {BASE}HR/ ann", f"access.cnf:1: Restrict {BASE}HR/ fits no page"),
        (f"Public {BASE}\nRestrict {BASE}hr/ ann", f"since Public {BASE} fits first"),
    ]:
        kit.configure("access.cnf", rules)
        assert cause in kit.error("status", status=1)
        assert cause in kit.error("crawl", "--dry-run", status=1)


def test_private_files_are_for_the_shell_until_a_rule_says_otherwise(kit):
    names = {"a.html": "otter", "b.html": "badger", "own/c.html": "heron", "d.md": "vole"}
    kit.write({name: f"<p>{text}" for name, text in names.items()})
    kit.files.chmod(0o755)
    (kit.files / "b.html").chmod(0o600)
    (kit.files / "own").chmod(0o700)
    assert "2 pages whose file" in kit.run("crawl", kit.files, "--base-url", BASE).stdout
    assert [len(finders(kit, each)) for each in names.values()] == [3, 0, 0, 3]
    assert kit.found("badger") == ["/b.html"]
    kit.configure("access.cnf", f"Restrict {kit.files}/own/ ann")
    assert finders(kit, "heron") == ["ann"]
    kit.files.chmod(0o700)  # now no file has fewer readers than the folder
    kit.run("crawl")
    assert len(finders(kit, "badger")) == 3


@pytest.mark.parametrize(
    "front",
    [
        "---\ndraft: true\n---",
        "---\nprivate: yes\n---",
        "+++\ndraft = true\n+++",
        "---\r\nPublished: False\r\n---",
    ],
)
def test_a_draft_is_not_indexed(kit, front):
    kit.crawl_files({"a.md": f"{front}\notter", "b.md": "---\ndraft: false\n---\notters"})
    assert (kit.indexed(), kit.reason(BASE + "a.md")) == (["/b.md"], "noindex")


def test_a_redirect_closes_its_target_unless_an_open_address_gives_that(kit, serve):
    site = serve(
        {
            "/": links("hr/pay", "hr/old", "hr/both", "both", text="welcome "),
            "/hr/pay": moved("/go/1"),
            "/go/1": moved("/files/1"),
            "/files/1": page('severance <a href="/files/1">this</a>'),
            "/hr/old": moved("/"),
            "/hr/both": moved("/files/2"),
            "/both": moved("/files/2"),
            "/files/2": page("holidays"),
        }
    )
    kit.run("crawl", site.url)
    kit.configure("access.cnf", f"Restrict {site.url}hr/ ann")
    assert [len(finders(kit, each)) for each in ("severance", "welcome", "holidays")] == [1, 3, 3]


def test_a_listing_withholds_what_it_repeats_and_keeps_the_rest(kit, wiki):
    teaser = "Redundancies are planned for the spring, in every department."
    wiki.pages["/hr/pay"] = page(f"<p>{teaser}<p>More.", "Severance terms")
    item = f'<h2 id="severance-terms"><a href="hr/pay">Severance terms</a></h2><p>{teaser}'
    head = f'<meta name="description" content="{teaser}">'
    wiki.pages["/"] = page(f"{item}<p>Our canteen opens at noon.", "Start", head)
    kit.run("crawl", wiki.url)
    kit.configure("access.cnf", f"Restrict {wiki.url}hr/ ann\nPublic {wiki.url}")
    for _ in ("at once", "after index"):
        assert finders(kit, "severance") == finders(kit, "redundancies") == ["ann"]
        shown = kit.cgi(q="canteen").text + kit.cgi(ch=wiki.url).text
        shown += kit.cgi("suggest.cgi", q="sev").text + kit.cgi(q="severence").text
        assert "opens at noon" in shown
        assert "severance" not in shown.lower() and "Redundancies" not in shown
        assert teaser in kit.cgi(ch=wiki.url, environment={"REMOTE_USER": "ann"}).text
        kit.run("index")


def test_new_readers_act_through_a_pause_the_guard_and_a_restore(kit, serve):
    site = serve(numbered(10) | {"/p0": page("severance")})
    kit.run("crawl", site.url)
    kit.run("stortool", "--backup", kit.home / "old.zip")
    kit.run("index", "--rebuild")
    kit.run("index", "--rollback")
    site.pages |= {f"/p{n}": Reply("", 404) for n in range(1, 10)}
    site.pages["/p0"] = page("severance", head=READERS.format("ann"))
    assert "old pages are kept" in kit.run("crawl", status=1).stderr
    assert finders(kit, "severance") == ["ann"]
    for command in (["index", "--rebuild"], ["index", "--rollback"]):
        kit.run(*command)
        assert finders(kit, "severance") == ["ann"]
    kit.run("stortool", "-w", "--restore", kit.home / "old.zip")
    assert finders(kit, "severance") == ["ann"]


def test_a_restore_opens_nothing_that_today_is_closed(kit, wiki):
    kit.configure("access.cnf", f"Public {wiki.url}")
    kit.run("crawl", wiki.url)
    kit.run("stortool", "--backup", kit.home / "old.zip")
    (kit.index / "access.cnf").unlink()
    kit.configure("searchd.cnf", "AllowFrom 10.0.0.1")
    assert "now comments" in kit.run("stortool", "-w", "--restore", kit.home / "old.zip").stderr
    assert (finders(kit, "lunch"), kit.cgi(q="lunch").status) == (["ann", "bob"], 403)


def test_closing_a_page_leaves_its_copy_open(kit, serve):
    site = serve({"/": links("a", "b/c"), "/a": page("otter", "Pay"), "/b/c": page("otter", "Pay")})
    kit.run("crawl", site.url)
    kit.configure("access.cnf", f"Restrict {site.url}a ann")
    assert kit.found("otter", "--as", "") == ["/b/c"]
    assert "otter" in kit.cgi(ch=site.url + "b/c").text
    assert kit.cgi(ch=site.url + "a").status == 404
    kit.configure("access.cnf", "# no rules")
    site.pages["/a"] = page("otter and severance", "Pay", READERS.format("ann"))
    kit.run("push", site.url + "a")
    assert (kit.found("otter", "--as", ""), finders(kit, "severance")) == (["/b/c"], ["ann"])


def test_a_score_does_not_tell_what_a_closed_page_holds(kit):
    kit.configure("access.cnf", f"Restrict {BASE}hr/ ann")
    kit.crawl_files({"hr/a.html": page("severance"), "b.html": page("lunch")})
    first, second = (
        kit.json("search", f"lunch {other}", "--as", "")["results"][0]["score"]
        for other in ("severance", "zqzqzqzqz")
    )
    assert first == second


def test_a_name_may_have_spaces(kit):
    kit.configure("searchd.cnf", "TrustedProxy 127.0.0.1")
    kit.configure("access.cnf", f'Restrict {BASE}a @hr\nRestrict {BASE}b "@Domain Users"')
    named = READERS.format("&quot;@Domain Users&quot;")
    kit.crawl_files(
        {"a.html": page("x a"), "b.html": page("x b"), "c.html": page("x c", "", named)}
    )
    for groups, total in [("hr applicants", 0), ("Domain Users", 2), ("hr, Domain Users", 3)]:
        environment = {"REMOTE_USER": "eva", "HTTP_X_FORWARDED_GROUPS": groups}
        assert kit.cgi(environment=environment, q="x", format="json").json()["total"] == total
    kit.configure("access.cnf", f'Restrict {BASE}b @"Domain Users"')
    assert 'in quotes: "@Domain Users"' in kit.error("search", "x", "--as", "eva")


def test_a_visitors_login_does_not_open_the_reports(kit):
    kit.crawl_files({"a.html": page("otter")})
    kit.run("admin_password", "ann", stdin="secret")
    url = kit.searchd() + "sestat.cgi"
    for name, text, status in [
        ("searchd.cnf", "", 200),
        ("searchd.cnf", "RequireUser yes", 403),
        ("searchd.cnf", "", 200),
        ("access.cnf", f"Restrict {BASE} ann", 403),
        ("searchd.cnf", "AdminUser ann", 200),
    ]:
        kit.configure(name, text)
        assert requests.get(url, auth=("ann", "secret"), timeout=60).status_code == status, text


def test_where_a_login_is_required_an_anonymous_user_finds_nothing(kit):
    kit.crawl_files({"a.html": page("otter")}).configure("searchd.cnf", "RequireUser yes")
    assert finders(kit, "otter") == ["ann", "bob"]


@pytest.mark.parametrize("command", ["index", "status"])
def test_what_is_removed_or_too_old_leaves_the_disk(kit, command):
    kit.crawl_files({f"{n}.html": page(f"otter {n}") for n in range(30)})
    kit.crawl_files({"secret.html": page("severance", "Zebrafish")})
    kit.cgi(q="zebrafish")
    kit.run("remove", BASE + "secret.html")
    kit.configure("searchd.cnf", "RequestLogDays 30")
    for log in (kit.index / "web/requests").iterdir():
        log.rename(log.with_name(f"{day_of(time.time() - 31 * 86_400)}.log"))
    recent = kit.configure(f"default/web/requests/{day_of(time.time() - 86_400)}.log", "1\tx\n")
    kit.run(command)
    stored = b"".join(path.read_bytes() for path in kit.index.rglob("*") if path.is_file()).lower()
    assert b"zebrafish" not in stored and b"severanc" not in stored
    assert os.listdir(recent.parent) == [recent.name]
    kit.configure("searchd.cnf", "RequestLogDays 0")
    kit.run(command)
    assert os.listdir(recent.parent) == []


def test_a_lifted_block_stays_lifted_after_a_restore(kit):
    kit.crawl_files({"a.html": page("otter"), "b.html": page("badger")})
    kit.run("remove", "--block", BASE + "a.html")
    kit.run("stortool", "--backup", kit.home / "old.zip")
    kit.run("remove", "--unblock", BASE + "a.html")
    kit.run("stortool", "-w", "--restore", kit.home / "old.zip")
    kit.run("crawl")
    assert kit.found("otter") == ["/a.html"]


def test_the_daemon_takes_in_no_stranger_unless_told_to(kit, serve):
    proposed, linked, target = (serve({"/": page(text)}) for text in ("spam", "eggs", "ham"))
    own = serve({"/own/": links(linked.url, "/away", text="otter"), "/away": moved(target.url)})
    kit.configure("spider.cnf", "PrivateNetwork 127.0.0.0/8")
    kit.run("crawl", own.url + "own/")
    kit.cgi("addurl.cgi", post={"url": proposed.url})
    assert kit.run("vagabond_daemon", "--once").stderr == ""
    assert proposed.asked == linked.asked == target.asked == []
    kit.run("vagabond_daemon", "--once", "-outside", "-unconfirmed")
    assert kit.found("spam") == kit.found("eggs") == ["/"]
