"""The daemon crawls proposals and rechecks pages, and none of its jobs holds up another."""

import os
import threading

import pytest

from searchkit.admin.daemon import pause_after
from tests.support.kit import wait_until
from tests.support.site import Reply, links, numbered, page

QUICK = "-l -confirmed -check_period 0.3 -search_period 0.3 -publish_period 0".split()


def once(kit, *options, status=0):
    return kit.run("vagabond_daemon", "--once", *options, status=status)


def test_a_job_waits_the_rest_of_its_period_and_at_least_half():
    assert [pause_after(60, worked) for worked in (10, 45, 500)] == [50, 30, 30]


def test_a_visitors_proposal_is_confirmed_crawled_and_found(kit, serve):
    kit.run("lcreatedb", "default")
    site = serve({"/d/": links("a", "/up"), "/d/a": page("otter"), "/up": page("up")})
    url = site.origin + "/d/"
    kit.cgi("addurl.cgi", post={"url": url})
    assert once(kit).stderr == ""
    assert not site.asked
    kit.run("vagabond_daemon", "-d", *QUICK)
    assert "already" in kit.error("vagabond_daemon", "-d")
    kit.run("proposals", "--confirm", url)
    wait_until(
        lambda: kit.cgi("checkurl.cgi", url=url, format="json").json()["status"] == "indexed"
    )
    kit.run("stop_daemon")
    kit.run("stop_daemon", status=1)
    once(kit, "-l", "-confirmed")
    assert kit.indexed() == ["/d/", "/d/a"]
    kit.run("proposals", "--reject", url)
    assert kit.indexed() == []


def test_an_unconfirmed_proposal_gets_no_credentials_and_harms_no_page(kit, serve):
    site = serve({"/d/": links("a"), "/d/a": page("otter"), "/admin": page("secret")})
    kit.run("robot", site.origin + "/d/", 1)
    kit.cgi("addurl.cgi", post={"url": site.origin + "/admin"})
    once(kit, "-unconfirmed")
    kit.configure("secrets.cnf", f"PrivateNetwork 127.0.0.0/8\nAuth {site.host} a b")
    once(kit, "-unconfirmed")
    assert "/admin" not in site.paths
    assert kit.indexed() == ["/d/", "/d/a"]
    kit.configure("secrets.cnf", "PrivateNetwork 127.0.0.0/8")
    once(kit, "-confirmed")
    assert "/admin" not in site.paths
    once(kit, "-unconfirmed")
    assert kit.found("secret") == ["/admin"]


def test_a_round_checks_the_oldest_and_an_idle_one_publishes_nothing(kit, serve):
    site = serve(numbered(5))
    kit.run("crawl", site.url)
    generation = os.readlink(kit.index / "search.db")
    site.asked.clear()
    for _ in range(2):
        once(kit, "-check_nb", 3)
    assert sorted(path for path in site.paths if "." not in path) == sorted(site.pages)
    assert os.readlink(kit.index / "search.db") == generation


@pytest.mark.parametrize(
    ("options", "grown"),
    [
        (["-l", "-L"], ["/d/new"]),
        (["-l"], ["/d/new", "/up"]),
        ([], ["/d/new", "/up"]),
        (["-outside"], ["/d/new", "/far", "/up"]),
        (["-l", "-L", "-growth_depth", 2], ["/d/new", "/d/newer"]),
        (["-growth_depth", 0], []),
    ],
)
def test_the_options_bound_which_new_links_the_daemon_follows(kit, serve, options, grown):
    other = serve({"/far": page("far")}, address="127.0.0.2")
    site = serve(
        {
            "/d/": links("gone"),
            "/d/gone": page("gone"),
            "/d/new": links("newer", text="new"),
            "/d/newer": page("newer"),
            "/up": page("up"),
        }
    )
    kit.configure("spider.cnf", "PrivateNetwork 127.0.0.0/8")
    kit.run("crawl", site.origin + "/d/")
    site.pages |= {
        "/d/": links("new", "/up", other.origin + "/far", text="heron "),
        "/d/gone": Reply("", 410),
    }
    once(kit, *options)
    assert kit.indexed() == ["/d/", *grown]
    assert kit.found("heron") == ["/d/"]
    kit.run("crawl", "--forget", "daemon")
    assert kit.indexed() == ["/d/", *(path for path in grown if path.startswith("/d/"))]


def test_sets_cnf_binds_growth_and_small_rounds_cannot_drain_a_site(kit, serve):
    site = serve(numbered(15) | {"/private": page("private")})
    kit.configure("sets.cnf", f"Server {site.origin} {{ Disallow /private }}")
    kit.run("crawl")
    site.pages = {"/": site.pages["/"] + '<a href="private">x</a>'}
    statuses = [once(kit, "-check_nb", 3, status=None).returncode for _ in range(4)]
    assert "/private" not in site.paths
    assert statuses[-1] == 1 and len(kit.indexed()) >= 12


def test_a_slow_job_stops_no_other_and_the_daemon_gives_way(kit, serve):
    release = threading.Event()
    site, slow = serve(numbered(3)), serve({"/": lambda _: release.wait(100) and page("slow")})
    kit.run("crawl", site.url)
    kit.cgi("addurl.cgi", post={"url": slow.url})
    kit.run("proposals", "--confirm", "all")
    daemon = kit.start("vagabond_daemon", *QUICK)
    wait_until(lambda: "/" in slow.paths)
    site.pages["/p1"] = page("heron " * 50)
    wait_until(lambda: kit.found("heron"))
    site.pages["/p2"] = page("vole " * 50)
    kit.run("crawl", site.url)
    assert kit.found("vole") == ["/p2"]
    daemon.terminate()
    assert daemon.wait(60) == 0
    release.set()


def test_a_failing_job_stops_no_other(kit):
    kit.crawl_files({"a.html": "otter"})
    kit.cgi(q="otter")
    kit.configure("spider.cnf", "Nonsense")
    assert "the job check failed" in once(kit, "-cache_max", 0, status=1).stderr
    assert not any((kit.index / "web" / "cache").iterdir())


def test_a_bare_crawl_with_force_lifts_a_hold_on_a_proposed_site(kit, serve):
    kit.run("lcreatedb", "default")
    site = serve(numbered(8))
    kit.cgi("addurl.cgi", post={"url": site.url})
    kit.run("proposals", "--confirm", "all")
    once(kit, "-l", "-confirmed")
    site.pages = {path: site.pages[path] for path in ("/", "/p0")}
    assert "`crawl` with --force" in once(kit, "-l", "-confirmed", status=1).stderr
    kit.run("crawl", "--force")
    assert kit.indexed() == ["/", "/p0"]
    once(kit, "-l", "-confirmed")
