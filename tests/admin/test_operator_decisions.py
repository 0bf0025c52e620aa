"""Removals, blocks and rejections hold through restores, wrong clocks and other ways in.

A change of rules that removes pages says so, and says how to get them back.
"""

import time

import pytest

from searchkit.storage import locks
from searchkit.visitors.query_log import day_of
from tests.support.kit import BASE, wait_until
from tests.support.site import Reply, links, moved, numbered, page, word

PAGES = {f"{name}.html": page(f"otter {name}") for name in "abcd"}
YEAR = 365 * 86_400
OPEN_DAEMON = ("vagabond_daemon", "--once", "-outside", "-unconfirmed")


def with_clock(kit, seconds):
    """Return the environment in which Python's clock is so many seconds fast."""
    folder = kit.home / f"clock{seconds}"
    folder.mkdir(exist_ok=True)
    (folder / "sitecustomize.py").write_text(
        f"import time\nnow = time.time\ntime.time = lambda: now() + {seconds}"
    )
    return {"PYTHONPATH": str(folder)}


def run_with_clock(kit, seconds, *command):
    kit.environment |= with_clock(kit, seconds)
    try:
        return kit.run(*command)
    finally:
        del kit.environment["PYTHONPATH"]


@pytest.mark.each_backend
@pytest.mark.parametrize("crawl_db", ["sound", "damaged", "lost"])
def test_later_blocks_and_removals_outlive_a_restore(kit, crawl_db):
    backup = kit.home / "backup.zip"
    kit.crawl_files(PAGES).run("remove", BASE + "c.html")
    kit.run("crawl")
    kit.run("stortool", "--backup", backup)
    kit.run("remove", "--block", BASE + "a.html")
    kit.run("remove", BASE + "b.html")
    if crawl_db != "sound":
        (kit.index / "crawl.db").unlink()
    if crawl_db == "damaged":
        (kit.index / "crawl.db").write_text("nonsense" * 999)
    said = kit.run("stortool", "--restore", backup, "-w").stdout
    assert "Restored 2 pages" in said and "1 block, 1 removal" in said
    assert kit.indexed() == ["/c.html", "/d.html"]
    assert len(kit.rows("view")) == len(kit.run("dump").stdout.splitlines())
    kit.run("crawl")
    assert kit.indexed() == ["/b.html", "/c.html", "/d.html"]
    assert kit.reason(BASE + "a.html") == "blocked"


@pytest.mark.each_backend
@pytest.mark.parametrize("blocked", [True, False])
def test_a_restore_keeps_the_removed_pages_that_have_come_back(kit, serve, blocked):
    site, backup = serve(numbered(5)), kit.home / "backup.zip"
    kit.run("crawl", site.url)
    kit.run("stortool", "--backup", backup)
    if blocked:
        kit.run("remove", "--prefix", "--block", "-w", site.url + "p")
        kit.run("remove", "--unblock", site.url + "p")
    else:
        kit.run("remove", site.url + "p1")
    kit.run("crawl")
    for _ in range(2):
        restored = kit.json("stortool", "--restore", backup, "-w")
        assert not any(restored["kept"].values())
        assert restored["documents"] == len(kit.indexed()) == 6


def test_a_restore_leaves_out_the_removed_pages_that_have_not_come_back(kit, serve):
    site, backup = serve(numbered(5)), kit.home / "backup.zip"
    kit.run("crawl", site.url)
    kit.run("stortool", "--backup", backup)
    kit.run("remove", "--prefix", "-w", site.url + "p")
    del site.pages["/p0"]
    site.pages["/p4"] = page("corrected")
    site.pages["/p1"] = page("private", head='<meta name="robots" content="noindex">')
    kit.run("crawl")
    with locks.publish_lock(kit.folder):  # so that the page is removed, but still stored
        remove = kit.start("remove", site.url + "p2")
        wait_until(lambda: "/p2" not in kit.indexed())
        remove.kill()
        remove.wait()
    kept = kit.json("stortool", "--restore", backup, "-w")["kept"]
    assert kept["removals"] == [site.url + "p", site.url + "p2"]
    assert kit.indexed() == ["/", "/p3"]
    assert len(kit.run("dump").stdout.splitlines()) == 2


@pytest.mark.each_backend
@pytest.mark.parametrize("removal", [[BASE + "a.html"], ["--prefix", BASE + "a"]])
def test_removals_and_crawls_keep_their_order_whatever_the_clock_says(kit, removal):
    kit.write(PAGES)
    run_with_clock(kit, 3_600, "crawl", kit.files, "--base-url", BASE)
    for fast in (0, YEAR, 0, -YEAR):
        assert "Removed 1 page" in run_with_clock(kit, fast, "remove", *removal).stdout
        assert "/a.html" not in kit.found("otter")
        kit.run("crawl")
        assert "/a.html" in kit.found("otter")


def test_a_remove_that_was_cut_off_is_finished_by_the_next_index(kit):
    kit.crawl_files(PAGES)
    with locks.publish_lock(kit.folder):
        remove = kit.start("remove", BASE + "a.html")
        wait_until(lambda: len(kit.indexed()) == 3)
        remove.kill()
        remove.wait()
    kit.run("index", "--rebuild")
    assert len(kit.indexed()) == len(kit.run("dump").stdout.splitlines()) == 3


def test_a_fast_clock_deletes_no_query_log_and_bars_no_visitor(kit):
    kit.crawl_files(PAGES).configure("searchd.cnf", "ProposalsPerHour 1")
    for days in (1, 30, 300):
        kit.configure(f"default/web/requests/{day_of(time.time() - days * 86_400)}.log", "1\tx\n")
    for days in range(3):
        kit.cgi(q="otter", environment=with_clock(kit, 2 * YEAR + days * 86_400))
    run_with_clock(kit, 2 * YEAR, "vagabond_daemon", "--once", "-l", "-confirmed")
    assert kit.json("sestat", "--days", 365)["searches"] == 3
    kit.cgi("addurl.cgi", post={"url": "one.test"}, environment=with_clock(kit, YEAR))
    assert kit.cgi("addurl.cgi", post={"url": "two.test"}).status == 200


def propose(kit, url):
    return kit.cgi("addurl.cgi", "format=json", post={"url": url}).json()["status"]


def check(kit, url):
    return kit.cgi("checkurl.cgi", url=url, format="json").json()["status"]


@pytest.fixture
def open_kit(kit):
    kit.run("lcreatedb", "default")
    kit.configure("spider.cnf", "PrivateNetwork 127.0.0.0/8")
    return kit


@pytest.mark.each_backend
def test_a_rejection_covers_the_site_by_every_way_in(open_kit, serve):
    kit = open_kit
    spam = serve({f"/{name}": page(f"spam {name}") for name in ("", "two", "linked", "moved")})
    hop = serve({"/": moved(spam.url + "moved")})
    own = serve({"/": links(spam.url + "linked", text="otter")})
    kit.run("crawl", own.url)
    for url in (spam.url, spam.url + "two", hop.url):
        assert propose(kit, url) == "proposed"
    kit.run("proposals", "--reject", spam.url)
    for url in (spam.url, spam.url + "two", spam.url.replace("http", "https") + "deep/three"):
        assert propose(kit, url) == check(kit, url) == "rejected"
    assert "will not be taken in" in kit.cgi("checkurl.cgi", url=spam.url + "two").text
    for _ in range(2):
        kit.run(*OPEN_DAEMON)
    assert not spam.asked and not kit.found("spam")
    assert kit.reason(spam.url + "moved") == "rejected"


def test_a_rejection_takes_out_what_visitors_and_the_daemon_brought(open_kit, serve):
    kit, backup = open_kit, open_kit.home / "backup.zip"
    names = ("", "two", "linked", "named")
    spam = serve({f"/{name}": page(f"spam {name}") for name in names})
    kit.run("crawl", serve({"/": links(spam.url + "linked", text="otter")}).url)
    kit.run(*OPEN_DAEMON)
    kit.run("robot", spam.url + "named")
    for url in (spam.url, spam.url + "two"):
        propose(kit, url)
    kit.run(*OPEN_DAEMON)
    assert len(kit.found("spam")) == 4
    kit.run("stortool", "--backup", backup)
    kit.run("proposals", "--reject", spam.url)
    for step in (["status"], ["crawl"], ["stortool", "--restore", backup, "-w"], ["index"]):
        kit.run(*step)
        assert kit.found("spam") == ["/named"]
        kit.run(*OPEN_DAEMON)
    assert check(kit, spam.url + "two") == "rejected"
    kit.run("proposals", "--confirm", spam.url)
    assert check(kit, spam.url) == "proposed"
    kit.run(*OPEN_DAEMON)
    assert check(kit, spam.url) == "indexed"


def test_confirming_a_rejected_site_undoes_the_whole_rejection(open_kit, serve):
    kit = open_kit
    site = serve({f"/{name}": page(f"heron {name}") for name in ("", "two", "linked")})
    kit.run("crawl", serve({"/": links(site.url + "linked", text="otter")}).url)
    kit.run(*OPEN_DAEMON)
    proposed = [site.url, site.url + "two"]
    for url in proposed:
        propose(kit, url)
    kit.run("vagabond_daemon", "-unconfirmed", "--once")
    for verdict in ("--reject", "--confirm"):
        assert kit.json("proposals", verdict, site.url)["urls"] == proposed
    assert kit.rows("proposals", "--rejected") == []
    assert "rejected" not in {kit.reason(site.url + name) for name in ("", "two", "linked")}
    kit.run(*OPEN_DAEMON)
    assert sorted(kit.found("heron")) == ["/", "/linked", "/two"]


def test_confirming_a_site_that_was_not_rejected_keeps_the_rejections_under_it(open_kit, serve):
    kit, site = open_kit, serve({}).url
    for url in (site, site + "spam/", site + "spam/a", site + "waiting"):
        propose(kit, url)
    kit.run("proposals", "--reject", site + "spam/")
    assert kit.json("proposals", "--confirm", site)["urls"] == [site]
    assert check(kit, site + "spam/a") == "rejected"


def test_a_rejection_spares_other_folders_and_what_was_confirmed(open_kit):
    kit = open_kit
    for url in ("http://h.test/bob/", "http://good.test/", "http://good.test/x.html"):
        propose(kit, url)
    kit.run("proposals", "--confirm", "http://good.test/")
    kit.run("proposals", "--reject", "all")
    told = {
        "http://www.h.test/bob/a": "rejected",
        "http://h.test/bob": "rejected",
        "http://h.test/bobby": "unknown",
        "http://good.test/x.html": "rejected",
        "http://good.test/": "proposed",
        "http://good.test/y.html": "unknown",
    }
    assert {url: check(kit, url) for url in told} == told
    kit.run("proposals", "--reject", "http://h.test/")
    assert check(kit, "http://h.test/bobby") == "rejected"


def test_an_accepted_site_is_proposed_until_it_is_published(open_kit, serve):
    kit, site = open_kit, serve({"/": page("otter")})
    kit.run("index", "--rebuild")
    kit.run("index", "--rollback")  # which pauses publishing
    propose(kit, site.url)
    kit.run(*OPEN_DAEMON)
    assert "/" in site.paths and check(kit, site.url) == "proposed"
    kit.run("index")
    assert check(kit, site.url) == "indexed"
    kit.run(*OPEN_DAEMON)
    kit.run("remove", site.url)
    assert check(kit, site.url) == "unknown"


def test_a_changed_option_says_what_it_removed_and_how_to_get_it_back(kit, serve):
    site = serve(numbered(6))
    kit.run("crawl", site.url, "--max-pages", 50)
    warning = kit.run("crawl", "-q", "--depth", 0, site.url).stderr
    assert "removed 6 pages" in warning
    kit.run(*warning.split("`")[-2].split())
    assert len(kit.indexed()) == 7
    assert f"`crawl {site.url} --max-pages 50`" in warning
    assert kit.run("crawl").stderr == ""


@pytest.mark.parametrize(
    ("name", "text", "count"), [("sets.cnf", "", 7), ("spider.cnf", "IgnoreRegex /p[12]", 2)]
)
def test_a_changed_file_says_what_it_removed(kit, serve, name, text, count):
    kit.configure("sets.cnf", f"Server {serve(numbered(6)).origin}")
    kit.run("crawl")
    kit.configure(name, text)
    warning = kit.run("crawl", "-q").stderr
    assert f"removed {count} pages" in warning and f"undo the change to {name}" in warning


def test_a_single_page_that_is_deleted_or_blocked_fails_no_later_crawl(kit, serve):
    site, other = serve(numbered(3)), serve({f"/q{n}": page(word(n)) for n in range(3)})
    kit.run("crawl", site.url)
    kit.run("robot", other.url + "q0")
    kit.run("crawl", "--depth", 0, other.url + "q1")
    kit.run("crawl", other.url + "q2")
    gone = other.pages.pop("/q0")
    kit.run("crawl")
    other.pages["/q1"] = Reply("", 410)
    kit.run("remove", "--block", other.url + "q2")
    kit.configure("spider.cnf", "MaxLoss 100")
    assert kit.run("crawl", "-q").stderr == ""
    assert len(kit.indexed()) == 4
    other.pages["/q0"] = gone.replace(word(0), "heron")
    kit.run("crawl")
    assert kit.found("heron") == ["/q0"]
    kit.run("robot", other.url + "q1", status=2)


def test_a_start_point_that_is_gone_names_the_way_out(kit, serve):
    site, other = serve(numbered(3)), serve({"/": page("heron")})
    kit.run("crawl", site.url, other.url)
    other.pages.clear()
    assert f"`crawl --forget {other.url}`" in kit.error("crawl", status=1)
