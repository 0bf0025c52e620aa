"""`status` mends an index, and `stortool` checks, backs up, restores, compacts and deletes it."""

import json
import os
import pty
import sqlite3
import subprocess
import sys
import zipfile
from contextlib import closing

import pytest

from tests.support.kit import BASE, ROOT
from tests.support.site import page


@pytest.fixture
def kit(kit):
    return kit.crawl_files(
        {"a.html": page("otter a"), "b.html": page("otter b"), "c.html": page("otter c")}
    )


def damage(path):
    with path.open("r+b") as file:
        file.seek(-3000, 2)
        file.write(b"x" * 3000)


@pytest.mark.parametrize(
    "harm", [damage, lambda path: path.unlink(), lambda path: path.write_bytes(b"")]
)
def test_status_publishes_a_missing_or_damaged_index_anew(kit, harm):
    harm(kit.index / "search.db")
    kit.run("stortool", "--check", status=1)
    assert "published anew" in kit.run("status").stdout
    assert len(kit.found("otter")) == 3
    kit.run("stortool", "--check")


def test_a_damaged_overlay_hides_everything_until_it_is_mended(kit):
    kit.run("remove", BASE + "a.html")
    (kit.index / "overlay.db").write_text("nonsense")
    assert "`status`" in kit.error("search", "otter")
    kit.run("status")
    assert len(kit.found("otter")) == 2


def test_status_of_all_indexes_names_a_problem(kit):
    kit.run("lcreatedb", "second")
    kit.configure("second/sets.cnf", "Sever x")
    rows = kit.rows("status", "--all", status=1)
    assert [(row["index"], row["documents"], row["healthy"]) for row in rows] == [
        ("default", 3, True),
        ("second", 0, False),
    ]
    assert "exists already" in kit.error("lcreatedb", "second")


def test_status_does_not_undo_a_rollback(kit):
    kit.crawl_files({"bad.html": page("spam")})
    kit.run("index", "--rollback")
    (kit.index / "search.db").unlink()
    kit.run("status")
    assert len(kit.indexed()) == 3


def test_blocks_outlive_a_lost_crawl_db(kit):
    kit.run("remove", "--block", BASE + "a.html")
    (kit.index / "crawl.db").unlink()
    assert "crawl.db is missing" in kit.error("status", status=1)
    assert kit.crawl_files({}).indexed() == ["/b.html", "/c.html"]
    assert "nearest" in kit.error("remove", "--block", "b.html", status=1)


def test_a_backup_holds_no_backup_and_needs_no_sound_visitors_db(kit):
    kit.configure("default/web/visitors.db", "junk" * 100)
    assert "visitors.db is damaged" in kit.error("status", status=1)
    kit.run("crawl")
    for day in ("mon", "tue"):
        kit.run("stortool", "--backup", kit.index / "backups" / f"{day}.zip")
    assert zipfile.ZipFile(kit.index / "backups" / "tue.zip").namelist() == [
        "backup.json",
        "crawl.db",
    ]


def state(kit):
    commands = (
        ["search", "otter lutra"],
        ["bonus"],
        ["pin"],
        ["commercials"],
        ["proposals"],
        ["remove", "--blocked"],
    )
    return [kit.rows(*command) for command in commands] + [kit.json("sestat")["searches"]]


def test_a_backup_restores_everything(kit):
    kit.configure("searchd.cnf", "Synonyms otter lutra")
    kit.configure("secrets.cnf", "Auth a.test b c")
    kit.configure("frontend/site.cnf", "ps 5")
    kit.run("change_bonus", BASE + "b.html", 40)
    kit.run("pin", "x", BASE + "b.html")
    kit.run("add_commercials", stdin="otter#Ad#1#me")
    kit.run("remove", "--block", BASE + "c.html")
    kit.run("index")
    for host in ("one.test", "two.test"):
        kit.cgi("addurl.cgi", post={"url": host})
    kit.cgi(q="otter")
    kit.run("proposals", "--confirm", "one.test")
    before, backup = state(kit), kit.home / "backup.zip"
    kit.run("stortool", "--backup", backup)
    kit.run("stortool", "--delete", "-w")
    (kit.data / "frontend" / "site.cnf").unlink()
    kit.run("stortool", "--restore", backup)
    assert state(kit) == before
    assert (kit.data / "frontend" / "site.cnf").read_text() == "ps 5"
    assert {path.stat().st_mode & 0o777 for path in (backup, kit.index / "secrets.cnf")} == {0o600}
    kit.run("crawl", kit.files, "--base-url", BASE)


def test_a_bad_backup_changes_nothing_and_a_good_one_replaces_a_damaged_database(kit):
    backup, cut = kit.home / "backup.zip", kit.home / "cut.zip"
    kit.run("stortool", "--backup", backup)
    cut.write_bytes(backup.read_bytes()[:-200])
    assert "nothing was changed" in kit.error("stortool", "--restore", cut, "-w")
    assert "left alone" in kit.error("stortool", "--backup", kit.files / "a.html")
    (kit.index / "crawl.db").write_text("nonsense")
    kit.run("stortool", "--restore", backup, stdin="y\n")
    assert kit.json("stortool", "-S")["documents"] == 3


@pytest.mark.parametrize("flag", ["-C", "--delete"])
def test_what_destroys_asks_first(kit, flag):
    kit.run("stortool", flag, "default", stdin="n\n", status=1)
    unanswered = kit.run("stortool", flag, status=2)
    question, error = unanswered.stderr.splitlines()
    assert "[y/N]" in question and "-w" in error and unanswered.stdout == ""
    assert len(kit.indexed()) == 3
    kit.run("stortool", flag, stdin="y\n")
    kit.run("search", "otter", status=1 if flag == "-C" else 2)


@pytest.mark.parametrize(
    ("command", "typed", "prompt"),
    [
        (["stortool", "--restore", "backup.zip"], "y\n", "[y/N]"),
        (["stortool", "-C"], "y\n", "[y/N]"),
        (["stortool", "--delete"], "y\n", "[y/N]"),
        (["remove", "--prefix", BASE], "y\n", "[y/N]"),
        (["search"], "otter\n\x04", "search>"),
    ],
)
def test_a_prompt_stays_out_of_the_json(kit, command, typed, prompt):
    kit.run("stortool", "--backup", kit.home / "backup.zip")
    ours, theirs = pty.openpty()
    os.write(ours, typed.encode())
    ran = subprocess.run(
        [sys.executable, ROOT / "bin" / "searchkit", *command, "--json"],
        cwd=kit.home,
        env=kit.environment,
        stdin=theirs,
        capture_output=True,
        text=True,
        timeout=60,
    )
    os.close(ours)
    os.close(theirs)
    assert ran.returncode == 0 and prompt in ran.stderr
    assert json.loads(ran.stdout)


def test_compact_gives_space_back(kit):
    kit.crawl_files({"big.html": page(" ".join(map(str, range(50_000))))})
    kit.run("remove", BASE + "big.html")
    assert kit.json("stortool", "--compact")["freed_bytes"] > 100_000
    assert len(kit.found("otter")) == 3


@pytest.mark.parametrize(
    ("files", "named"),
    [
        ({"search.cnf": b"Indx x"}, "search.cnf:1"),
        ({"a.cnf": b"TemplateFile a.tmpl", "a.tmpl": b"Template top {\n$nope\n}"}, "a.tmpl:2"),
        ({"a.cnf": b"Index defualt"}, "no index 'defualt'"),
        ({"a.cnf": b"ps 500"}, "MaxPageSize"),
        ({"a.cnf": b"db yesterday"}, "not a date"),
        ({"top.incl": b"caf\xe9"}, "top.incl"),
    ],
)
def test_a_mistake_in_a_front_end_is_found(kit, files, named):
    for name, content in files.items():
        kit.configure(f"frontend/{name}", "").write_bytes(content)
    assert named in kit.error("status", "-q", status=1)
    assert named in kit.error("crawl", "--dry-run")


def test_a_rollback_counts_no_removed_page(kit):
    kit.crawl_files({"d.html": page("otter d")})
    kit.run("remove", BASE + "a.html")
    assert kit.json("index", "--rollback")["documents"] == len(kit.indexed()) == 2


@pytest.mark.parametrize(
    "garbled", ["pages SET protection", "changes SET detail", "curation SET value"]
)
def test_garbled_values_stop_no_restore_and_open_no_page(kit, garbled):
    kit.crawl_files({"a.html": page("otter"), "b.html": page("otter two")})
    kit.run("stortool", "--backup", kit.home / "backup.zip")
    kit.crawl_files(
        {"b.html": page("otter two", head='<meta name="searchkit:readers" content="ann">')}
    )
    kit.run("records", "-", "--url", "https://shop.test/{id}", stdin="id,name\n1,Canoe\n")
    with closing(sqlite3.connect(kit.index / "crawl.db")) as crawled, crawled:
        crawled.execute(f"UPDATE {garbled} = '{{\"x'")
    kit.run("stortool", "--restore", kit.home / "backup.zip", "-w")
    assert "/b.html" not in kit.found("otter", "--as", "")
    assert "/b.html" in kit.found("otter", "--as", "ann")
