"""Files keep their owner, no scratch folder is left behind, and database locks hold."""

import os
import random
import signal
import subprocess
import threading
from pathlib import Path

import pytest
import requests

from searchkit.admin import archive
from searchkit.errors import UsageError
from searchkit.store.database import CrawlDb
from tests.support.kit import BASE, free_port, needs, wait_until
from tests.support.servers import as_user
from tests.support.site import page

PAGES = {"a.html": page("otter a"), "b.html": page("otter b"), "c.html": page("otter c")}


@pytest.fixture
def owner(public_kit, checkout):
    """Return a function that runs a command as `daemon`, who owns the data folder.

    `public_kit` runs commands as root.
    """
    source, python = checkout
    user = as_user("daemon")
    os.chown(public_kit.home, user["user"], user["group"])

    def run(name, *arguments, status=0):
        command = [python, source / "bin" / name, "--data", public_kit.data, *arguments]
        ran = subprocess.run(command, env={}, capture_output=True, text=True, **user)
        assert ran.returncode == status, ran.stderr
        return ran

    public_kit.write(PAGES)
    run("crawl", public_kit.files, "--base-url", BASE)
    return run


def not_the_owners(kit):
    uid = kit.data.stat().st_uid
    return [str(path) for path in kit.data.rglob("*") if path.lstat().st_uid != uid]


def test_what_root_makes_belongs_to_the_owner(public_kit, owner):
    kit, saved = public_kit, public_kit.data / "backups" / "a.zip"
    kit.cgi("addurl.cgi", post={"url": "127.0.0.1:9"})
    kit.cgi(q="otter")
    for command in (
        ["remove", "--block", BASE + "a.html"],
        ["stortool", "--backup", saved],
        ["stortool", "--restore", saved, "-w"],
        ["stortool", "--restore", saved, "--index", "second"],
        ["lcreatedb", "third"],
        ["vagabond_daemon", "--once", "-l", "-confirmed"],
        ["stortool", "--compact"],
        ["index", "--rollback"],
        ["admin_password", "ops"],
        ["searchd", "-D", "--allow-root", "--listen", "127.0.0.1:0"],
    ):
        kit.run(*command, stdin="secret")
        assert not_the_owners(kit) == [], command
    kit.run("searchd", "-E")
    for name in ("index", "crawl", "status"):
        owner(name)


def test_what_root_writes_out_belongs_to_the_owner(public_kit, owner, monkeypatch):
    kit, judged = public_kit, public_kit.home / "judged.tsv"
    judged.write_text("topic\totter\ta.html\n")
    log = kit.data / "log" / "searchkit.log"
    monkeypatch.chdir(log.parent)
    for command in (
        ["logsplit", log.name],
        ["logsplit", log, "--out", "parts/today"],
        ["dump", "--format", "pages", "../dumped/today"],
        ["evaluate", judged, "--save", "../run.json"],
    ):
        kit.run(*command)
        assert not_the_owners(kit) == [], command
    owner("logsplit", log)


def test_status_names_the_log_parts_of_another_user(public_kit, owner):
    public_kit.configure("log/default_spider.log.1", "rotated, and never written again")
    owner("status")
    public_kit.configure("log/default_spider.log.5404", "")
    assert "default_spider.log.5404" in owner("status", status=1).stderr


def test_searchd_as_another_user_locks_the_owner_out_of_nothing(public_kit, owner):
    address = f"127.0.0.1:{free_port()}"
    public_kit.run("searchd", "-D", "--user", "nobody", "--listen", address)
    assert requests.get(f"http://{address}/?q=otter", timeout=30).ok
    assert requests.post(f"http://{address}/addurl.cgi", {"url": "a.test"}, timeout=30).ok
    assert "otter" in owner("sestat").stdout
    owner("proposals", "--reject", "a.test")
    owner("remove", BASE + "a.html")
    owner("stortool", "--backup", public_kit.home / "backup.zip")
    assert "good" in owner("status").stdout
    stranger = as_user("www-data")
    visitors_db = public_kit.index / "web" / "visitors.db"
    assert subprocess.run(["test", "-r", visitors_db], **stranger).returncode == 1


def test_status_names_the_files_of_another_user(public_kit, owner):
    public_kit.configure("searchd.cnf", "CacheFiles 5")
    owner("status")
    for name in ("crawl.lock", "generations"):
        os.chown(public_kit.index / name, 0, 0)
    for said in (owner("status", status=1).stderr, public_kit.error("status", status=1)):
        assert "crawl.lock" in said and "generations" in said and "chown -hR daemon" in said


def scratch_folders(kit):
    return [*kit.home.glob(".*.tmp"), *kit.data.glob(".*.tmp")]


@pytest.mark.parametrize("flag", ["--backup", "--restore"])
@pytest.mark.parametrize("stop", [signal.SIGTERM, signal.SIGKILL])
def test_a_stopped_backup_or_restore_leaves_no_copy(kit, flag, stop):
    kit.crawl_files(PAGES)
    (kit.index / "large").write_bytes(random.Random(1).randbytes(40 << 20))
    command = ("stortool", flag, kit.home / "backup.zip", "-w")
    kit.run("stortool", "--backup", kit.home / "backup.zip")
    with CrawlDb(kit.folder):  # a restore waits for this
        process = kit.start(*command)
        wait_until(lambda: any((each / "crawl.db").exists() for each in scratch_folders(kit)))
        process.send_signal(stop)
        assert process.wait(60) == -stop
    if stop == signal.SIGKILL:
        assert scratch_folders(kit)
        kit.run(*command)
    assert scratch_folders(kit) == []


def test_names_that_are_not_utf8_survive_a_backup(kit):
    latin = os.fsdecode(b"caf\xe9")
    kit.crawl_files(PAGES)
    files = [kit.configure(name, name[:5]) for name in (f"notes {latin}%41", f"frontend/{latin}")]
    saved = kit.home / latin / "backup.zip"
    kit.run("stortool", "--backup", saved)
    for path in files:
        path.unlink()
    kit.run("stortool", "--restore", saved, "-w")
    assert [path.read_text() for path in files] == ["notes", "front"]


def test_a_missing_file_is_no_full_disk(kit):
    said = kit.error("stortool", "--restore", kit.home / "workspace" / "backup.zip")
    assert "check the path" in said and "free some" not in said


def locks_on(path):
    own = f" {os.getpid()} "
    lines = Path("/proc/locks").read_text().splitlines()
    return [line for line in lines if own in line and f":{path.stat().st_ino} " in line]


def test_a_backup_never_opens_the_live_database_as_a_plain_file(kit):
    needs(os.path.exists("/proc/locks"), "Linux")
    live = kit.crawl_files(PAGES).index / "crawl.db"
    (kit.index / "pages").symlink_to(live)
    with CrawlDb(kit.folder) as db:
        with pytest.raises(UsageError):
            archive.back_up(db, live)
        archive.back_up(db, kit.home / "backup.zip")
        assert locks_on(live)


def test_no_checkpoint_runs_beside_a_transaction(kit):
    kit.crawl_files(PAGES)

    def checkpoint():
        with CrawlDb(kit.folder) as other:
            other.checkpoint()

    waiting = threading.Thread(target=checkpoint)
    with CrawlDb(kit.folder) as db, db.writing():
        db.set("trial", 1)
        waiting.start()
        waiting.join(3)
        assert waiting.is_alive()
    waiting.join()
