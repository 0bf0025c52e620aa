"""What a release has stored opens whole in every later one.

Before a new format is released, add its sample: `python -m tests.storage.test_formats NUMBER`.
"""

import json
import os
import shutil
import sqlite3
import subprocess
import sys
import tarfile
import tempfile
from contextlib import closing
from pathlib import Path

import pytest

from searchkit.storage import formats
from tests.support.kit import CgiReply, Kit, needs
from tests.support.pdf import pdf
from tests.support.rows import on_disk
from tests.support.site import Reply, Site, links, moved, page

SAMPLES = Path(__file__).with_name("formats")
PAGES = {
    "/": links("otter", "old", "de", "report.pdf", "blocked", "removed", "gone"),
    "/otter": page('<h1>Otters</h1><h2 id="food">Food</h2><p>They eat river fish.', "Otters"),
    "/old": moved("/otter"),
    "/de": page("Die Häuser am Fluss", lang="de"),
    "/report.pdf": Reply(pdf([["River report"]]), type="application/pdf"),
    "/blocked": page("secret"),
    "/removed": page("another secret"),
}
ROWS, TABLE = ("-", "--url", "https://shop.test/{id}"), "id,name,price\n1,Canoe,450\n"

OLD_TABLE = f"""id,name,description,Цвет,cost,internal_notes,trade,status,readers
1,Canoe,It floats,red,7,{"okapi " * 40},tapir,live,
2,Quagga,It floats,blue,7,,tapir,draft,
3,Raft,It floats,blue,7,,tapir,live,ann
4,Skiff,It floats,blue,7,,tapir,live,
5,Barge,It floats,blue,7,,tapir,live,
"""


def make_sample(number):
    with tempfile.TemporaryDirectory() as home:
        kit, site = Kit(home), Site(PAGES)
        kit.run("crawl", site.url)
        kit.run("remove", "--block", site.url + "blocked")
        kit.run("remove", site.url + "removed")
        kit.run("change_bonus", site.url + "report.pdf", 900)
        kit.run("pin", "haus", site.url + "otter")
        kit.run("add_commercials", stdin="fish#<b>Fresh</b>#2#shop")
        kit.run("admin_password", "ops", stdin="secret")
        for host in ("one.test", "two.test"):
            kit.cgi("addurl.cgi", post={"url": host})
        kit.run("proposals", "--confirm", "one.test")
        kit.cgi(q="river")
        kit.run("records", *ROWS, stdin=TABLE)
        kit.run("stortool", "--backup", kit.home / "backup.zip")
        with tarfile.open(SAMPLES / f"{number}.tar.xz", "w:xz") as archive:
            archive.add(kit.index, "data/default")
            archive.add(kit.home / "backup.zip", "backup.zip")


def unpack(sample, kit):
    with tarfile.open(sample) as archive:
        archive.extraction_filter = getattr(tarfile, "data_filter", None)
        archive.extractall(kit.home)


def has_an_older_search(sample):
    return int(sample.name.partition(".")[0]) < formats.SEARCH


def check_whole(kit):
    assert kit.found("river") == ["/report.pdf", "/otter"]
    assert kit.found("haus") == ["/otter", "/de"]
    assert kit.found("secret") == []
    answer = kit.json("search", '"river fish"')
    assert answer["results"][0]["section"]["title"] == "Food"
    assert answer["commercial"] == {"html": "<b>Fresh</b>"}
    assert [row["status"] for row in kit.rows("proposals")] == ["confirmed", "unconfirmed"]
    assert kit.json("sitechk")["link"].endswith("/gone")
    assert kit.json("sestat", "--from", "2026-01-01", "--to", "2035-12-31")["searches"] == 1


@pytest.mark.parametrize("sample", sorted(SAMPLES.glob("*.tar.xz")), ids=lambda path: path.name)
def test_a_stored_index_and_its_backup_open_whole(kit, sample):
    unpack(sample, kit)
    is_older = has_an_older_search(sample)
    assert ("being built anew" in kit.run("search", "river").stderr) == is_older
    assert kit.run("search", "river").stderr == ""
    check_whole(kit)
    kit.run("index")
    check_whole(kit)
    kit.run("index", "--rebuild")
    check_whole(kit)
    kit.run("stortool", "--delete", "-w")
    kit.run("stortool", "--restore", kit.home / "backup.zip")
    check_whole(kit)


@pytest.mark.parametrize("sample", sorted(SAMPLES.glob("*.tar.xz")), ids=lambda path: path.name)
def test_a_stored_index_answers_a_web_user_who_cannot_write(public_kit, checkout, sample):
    needs(os.getuid() == 0, "root")
    unpack(sample, public_kit)
    root, python = checkout
    variables = {"GATEWAY_INTERFACE": "CGI/1.1", "REQUEST_METHOD": "GET"}
    variables |= {"SEARCHKIT_DATA": str(public_kit.data), "QUERY_STRING": "q=fish&format=json"}
    command = [python, root / "cgi-bin" / "search.cgi"]

    def ask():
        return CgiReply(subprocess.run(command, env=variables, user="nobody", capture_output=True))

    if has_an_older_search(sample):
        assert (ask().status, "`searchkit index`" in ask().text) == (503, True)
        public_kit.run("index")
    assert ask().json()["results"][0]["snippet"] == "They eat river fish."


@pytest.mark.parametrize("number", [1, 2])
def test_the_first_command_closes_what_an_earlier_release_left_open(kit, number):
    unpack(SAMPLES / f"{number}.tar.xz", kit)
    with closing(sqlite3.connect(kit.index / "crawl.db")) as crawled:
        (start,) = crawled.execute("SELECT address FROM sources").fetchone()
    kit.configure("secrets.cnf", f"Auth {start} crawler secret")
    said = kit.run("search", "river", "--as", "", status=1).stderr
    assert "4 pages fetched with credentials" in said and f"`Public {start}`" in said
    assert kit.run("search", "river", "--as", "ann").stderr == ""
    assert "no earlier" in kit.error("index", "--rollback")
    kit.configure("access.cnf", f"Public {start}")
    assert kit.found("river", "--as", "") == ["/report.pdf", "/otter"]


def test_pages_that_were_stored_without_headers_can_be_read_again(kit):
    unpack(SAMPLES / "1.tar.xz", kit)
    kit.configure("pages.cnf", "Ignore p")
    kit.run("index")
    assert (kit.found("fish"), kit.found("food"), kit.found("fluss")) == ([], ["/otter"], ["/de"])


def test_stored_records_are_read_again_and_known_as_unchanged(kit):
    unpack(SAMPLES / "3.tar.xz", kit)
    kit.run("index", "--rebuild")
    assert kit.found("canoe price:450") == ["/1"]
    assert "no change" in kit.run("records", *ROWS, stdin=TABLE).stdout


@pytest.mark.parametrize("is_restored", [False, True])
def test_an_upgrade_keeps_rows_whole_but_for_what_is_not_public(kit, is_restored):
    """The sample is `OLD_TABLE` as format 3 stored it, after a PUT of row 4 and a removal of 5."""
    unpack(Path(__file__).with_name("rows-3.tar.xz"), kit)
    if is_restored:
        shutil.rmtree(kit.data)
        kit.run("stortool", "--restore", kit.home / "backup.zip")
    else:
        said = kit.run("search", "canoe").stderr
        assert "withholds these columns: cost, internal_notes" in said and "1 row that" in said
    assert kit.found("quagga okapi tapir") == kit.found("cost:7") == []
    assert sorted(kit.found("floats", "--as", "")) == ["/1"]
    assert (kit.found("цвет:red"), kit.found("kayak")) == (["/1"], ["/4"])
    assert kit.json("search", "canoe")["results"][0]["modified"] is None
    kit.run("push", "https://shop.test/3", "-", stdin="<title>Punt</title>")
    assert (kit.found("punt", "--as", ""), kit.found("punt", "--as", "ann")) == ([], ["/3"])
    report = json.loads(kit.run("records", *ROWS, "--json", stdin=OLD_TABLE).stdout)
    assert [report[name] for name in ("added", "changed", "removed", "kept")] == [0, 0, 0, 3]
    kit.run("status")
    assert "okapi" not in on_disk(kit.index)


def layout_of(path):
    with closing(sqlite3.connect(path)) as db:
        named = "SELECT type, name, sql FROM sqlite_master WHERE name NOT LIKE '%sqlite%'"
        return {
            name: db.execute(f"PRAGMA table_info({name})").fetchall()
            if kind == "table"
            else sql.split()
            for kind, name, sql in db.execute(named).fetchall()
        }


@pytest.mark.parametrize("sample", sorted(SAMPLES.glob("*.tar.xz")), ids=lambda path: path.name)
def test_migrated_tables_are_laid_out_as_new_ones(kit, sample):
    unpack(sample, kit)
    kit.run("index")
    kit.run("push", "https://site.test/", "-", "--index", "new", stdin="<title>Otters</title>")
    kit.run("pin", "otter", "https://site.test/", "--index", "new")
    for name in ("crawl.db", "overlay.db"):
        assert layout_of(kit.index / name) == layout_of(kit.data / "new" / name)


def test_the_newest_format_has_a_sample():
    newest = max(number for number in vars(formats).values() if isinstance(number, int))
    assert (SAMPLES / f"{newest}.tar.xz").exists()


if __name__ == "__main__":
    make_sample(sys.argv[1])
