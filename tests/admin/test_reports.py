"""The reports give the right rows, and show them only to an index's administrators."""

import csv
import os
import pty
import subprocess
import sys
import time

from searchkit.visitors import logins
from searchkit.visitors.query_log import day_of
from tests.support.kit import BASE, ROOT
from tests.support.site import Reply, links, moved, page

OPS = {"REMOTE_USER": "ops"}


def problems(kit, origin, *options):
    rows = kit.rows("sitechk", *options)
    return [
        (row["page"].removeprefix(origin), row["link"].removeprefix(origin), row["problem"])
        for row in rows
    ]


def test_sitechk_and_servrep(kit, serve):
    home = links(
        "a#yes", "a#no", "a#top", "old#yes", "old#nay", "gone", "to-gone", "#self", "error"
    )
    site = serve(
        {
            "/": home,
            "/a": page('<p id="yes">a'),
            "/old": moved("/a"),
            "/to-gone": moved("/gone"),
            "/error": Reply("", 500),
        }
    )
    kit.run("crawl", site.url)
    broken = [
        ("/", "/#self", "anchor"),
        ("/", "/a#nay", "anchor"),
        ("/", "/a#no", "anchor"),
        *(("/", p, "broken") for p in ("/error", "/gone", "/to-gone")),
    ]
    assert problems(kit, site.origin) == broken
    assert set(problems(kit, site.origin, "--redirects")) - set(broken) == {
        ("/", "/old", "redirect")
    }
    report = kit.json("servrep")
    assert [report[key] for key in ("site", "documents", "left_out", "failed")] == [
        site.host,
        2,
        2,
        2,
    ]
    site.pages["/a"] = page('<p id="no">a <a name="nay"></a>')
    kit.run("crawl")
    assert [link for _, link, kind in problems(kit, site.origin) if kind == "anchor"] == [
        "/#self",
        "/a#yes",
    ]


def test_sitechk_asks_the_disk_about_a_folder(kit):
    kit.crawl_files(
        {
            "a.html": links("sub/", "sub/#no", "x.png", "lost.png", "/lost.html"),
            "sub/index.html": "b",
            "x.png": "",
        }
    )
    assert [link for _, link, _ in problems(kit, BASE)] == [
        "lost.html",
        "lost.png",
        "sub/index.html#no",
    ]


def test_sestat_counts_queries_words_and_trends(kit):
    kit.crawl_files({"a.html": "otter heron"})
    days_ago = {
        days: kit.index / "web" / "requests" / f"{day_of(time.time() - days * 86_400)}.log"
        for days in (40, 500)
    }
    days_ago[40].parent.mkdir(parents=True)
    days_ago[40].write_text("1\theron\n" * 3)
    days_ago[500].write_text("1\tancient\n")
    for query in ("the Otter", "THE OTTER", "heron", "=SUM(A1)"):
        kit.cgi(q=query)
    found = kit.json("sestat")
    assert found["requests"][0] == {"text": "the Otter", "count": 2}
    assert found["words"][0] == {"text": "otter", "count": 2}
    assert found["risers"][0] == {"text": "otter", "count": 2, "before": 0}
    assert found["fallers"] == [{"text": "heron", "count": 1, "before": 3}]
    assert ["not_found", "'=SUM(A1)", "1", ""] in csv.reader(
        kit.run("sestat", "--csv").stdout.splitlines()
    )
    assert not days_ago[500].exists()


def test_the_pages_show_only_the_indexes_of_their_admin(kit):
    kit.crawl_files({"a.html": links("<b>.html")})
    for name in ("hers", "his"):
        kit.run("lcreatedb", name)
    assert kit.cgi("sestat.cgi", environment=OPS).status == 403
    kit.configure("searchd.cnf", "AdminUser ops")
    kit.configure("hers/searchd.cnf", "AdminUser ops other")
    kit.cgi(q="<i>otter")
    reply = kit.cgi("sestat.cgi", environment=OPS)
    assert reply.select("//select[@name='index']/option/@value") == ["default", "hers"]
    assert reply.select("//section//bdi/text()")[0] == "<i>otter"
    assert reply.select("count(//svg[@role='img']/rect)") == 30
    asked = [
        kit.cgi("servrep.cgi", index=name, environment=OPS).status
        for name in ("hers", "his", "none", "../x")
    ]
    assert asked == [200, 403, 403, 403]
    on_the_web = kit.cgi("sitechk.cgi", format="csv", environment=OPS).text
    in_the_shell = kit.run("sitechk", "--csv", status=1).stdout
    assert on_the_web.splitlines() == f"\ufeff{in_the_shell}".splitlines()


def test_logsplit_writes_a_file_for_each_code(kit):
    log = kit.configure(
        "log/x.log",
        "\ufeff5404 warning [t] a\r\n\r\n4002 error [t] b\n5404 warning [t] c\n../x y\n",
    )
    assert {row["code"]: row["lines"] for row in kit.rows("logsplit", log)} == {
        "4002": 1,
        "5404": 2,
        "other": 1,
    }
    assert log.with_name("x.log.5404").read_text() == "5404 warning [t] a\n5404 warning [t] c\n"


def test_a_remembered_password_ends_with_its_login(kit):
    kit.run("lcreatedb", "default")
    logins.set_login(kit.folder, "ann", "first password")
    tries = ["first password", "first password", "second password", ""]
    assert [logins.verifies(kit.folder, "ann", typed) for typed in tries] == [1, 1, 0, 0]
    assert not logins.verifies(kit.folder, "bob", "first password")
    logins.set_login(kit.folder, "ann", "second password")
    assert [logins.verifies(kit.folder, "ann", typed) for typed in tries] == [0, 0, 1, 0]
    logins.set_login(kit.folder, "ann", None)
    assert not any(logins.verifies(kit.folder, "ann", typed) for typed in tries)


def test_no_password_at_the_prompt_changes_nothing(kit):
    kit.run("lcreatedb", "default")
    ours, theirs = pty.openpty()
    streams = {"stdin": theirs, "stdout": subprocess.DEVNULL, "stderr": subprocess.PIPE}
    command = [sys.executable, ROOT / "bin" / "admin_password", "ops"]
    with subprocess.Popen(command, env=kit.environment, start_new_session=True, **streams) as ran:
        assert ran.stderr.read(10) == b"Password: "
        os.write(ours, b"\x04")
        assert b"nothing was changed" in ran.stderr.read()
    os.close(ours)
    os.close(theirs)
