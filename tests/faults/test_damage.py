"""Tests that full disks, failed writes and damaged files are reported and lose nothing."""

import os
import random
import sqlite3
import subprocess
from contextlib import closing

import pytest
import requests

from searchkit import Index, IndexUnavailable
from tests.faults import amount
from tests.faults.corpus import QUERIES, WORDS, documents, matched, random_page
from tests.support.kit import BASE

WRITERS = (["crawl"], ["index", "--rebuild"], ["stortool", "--compact"])


def fill(kit, rng):
    kit.crawl_files({f"{n}.html": random_page(rng, 60, 8) for n in range(60)})
    return documents(kit), matched(kit)


def grow(kit, rng):
    noise = (rng.randbytes(8_000).hex(" ", 4) for _ in range(40))
    kit.write({f"new{n}.txt": text for n, text in enumerate(noise)})


@pytest.fixture
def small_disk(kit):
    kit.data.mkdir()
    mount = ["mount", "-t", "tmpfs", "-o", "size=24m", "searchkit", kit.data]
    if os.geteuid() or subprocess.run(mount, capture_output=True).returncode:
        pytest.skip("needs the right to mount a small disk")
    yield kit.data
    subprocess.run(["umount", "--lazy", kit.data], check=True)


@pytest.mark.parametrize("seed", range(amount(2, 24)))
def test_a_full_disk_is_named_and_loses_nothing(kit, small_disk, seed):
    rng = random.Random(seed)
    before, command = fill(kit, rng), WRITERS[seed % len(WRITERS)]
    grow(kit, rng)
    disk, filler = os.statvfs(small_disk), small_disk / "filler"
    left = rng.choice([0, rng.randrange(100_000), rng.randrange(1_200_000)])
    filler.write_bytes(bytes(disk.f_bavail * disk.f_frsize - left))
    assert "free some space" in kit.error(*command)
    assert (documents(kit), matched(kit)) == before
    assert kit.cgi(q=WORDS[0]).status == 200
    filler.unlink()
    kit.run("crawl")
    assert len(kit.indexed()) == 100
    kit.run("stortool", "--check")


def test_a_write_over_http_names_a_full_disk(kit, small_disk):
    fill(kit, random.Random(0))
    kit.configure("searchd.cnf", "AdminUser cms")
    kit.run("admin_password", "cms", stdin="pw\n")
    url, disk = kit.searchd("--console") + f"pages.cgi?url={BASE}new", os.statvfs(small_disk)
    (small_disk / "filler").write_bytes(bytes(disk.f_bavail * disk.f_frsize))
    refused = requests.put(url, json={"name": "Kettle"}, auth=("cms", "pw"), timeout=60)
    assert refused.status_code == 507 and "free some space" in refused.json()["error"]["message"]
    (small_disk / "filler").unlink()
    assert requests.put(url, json={"name": "Kettle"}, auth=("cms", "pw"), timeout=60).ok


@pytest.mark.parametrize("seed", range(amount(3, 24)))
def test_a_write_that_fails_half_way_loses_nothing(kit, seed):
    """Unlike a disk that is full from the start, this gets past the check for room."""
    rng = random.Random(seed)
    before, command = fill(kit, rng), WRITERS[seed % len(WRITERS)]
    grow(kit, rng)
    kit.ulimits = {"f": rng.randrange(16, (kit.index / "search.db").stat().st_size // 512)}
    assert "free some space" in kit.error(*command)
    kit.ulimits = {}
    assert (documents(kit), matched(kit)) == before
    kit.run("crawl")
    assert len(kit.indexed()) == 100
    kit.run("stortool", "--check")


def spoil(path, rng):
    """Cut the file short, or overwrite its head, some whole pages, or scattered bytes."""
    data = bytearray(path.read_bytes())
    match rng.randrange(4):
        case 0:
            del data[rng.randrange(1, len(data) - 4096) :]
        case 1:
            data[:100] = rng.randbytes(100)
        case 2:
            for at in rng.sample(range(4096, len(data), 4096), len(data) // 4096 // 4):
                data[at : at + 4096] = rng.choice([bytes, rng.randbytes])(4096)
        case 3:
            for at in rng.sample(range(4096, len(data)), len(data) // 200):
                data[at] ^= rng.randrange(1, 256)
    path.write_bytes(data)


@pytest.mark.parametrize("seed", range(amount(4, 60)))
def test_a_damaged_search_db_is_named_and_made_anew(kit, seed):
    rng = random.Random(seed)
    before = fill(kit, rng)
    kit.configure("searchd.cnf", "CacheFiles 0")
    commands = (["search", f"{WORDS[0]} zqb* zqkox"], ["view"], ["view", BASE + "1.html"])
    requests = ({"q": WORDS[3]}, {"ch": BASE + "2.html"}, {"q": "zqb", "view": "suggest"})
    printed = [kit.run(*command).stdout for command in commands]
    served = [kit.cgi(**options, format="json").text for options in requests]
    spoil(kit.index / "search.db", rng)
    # A search reads only some of the file, so it may not meet the damage.
    for command, right in zip(commands, printed, strict=True):
        ran = kit.run(*command, status=None)
        assert (ran.returncode, ran.stdout) == (0, right) or "damaged" in ran.stderr
    for options, right in zip(requests, served, strict=True):
        reply = kit.cgi(**options, format="json")
        assert reply.status == 503 or reply.text == right
    assert "damaged" in kit.run("stortool", "--check", status=1).stdout
    kit.run(rng.choice(["status", "index", "crawl"]))
    assert (documents(kit), matched(kit)) == before


def test_no_changed_byte_of_search_db_changes_an_answer(kit):
    def answers():
        with Index(kit.data) as index:
            return [index.search(each, facets=["site"]).to_json() for each in QUERIES[::9]]

    rng = random.Random(0)
    fill(kit, rng)
    path, right, refused = kit.index / "search.db", answers(), 0
    sound = path.read_bytes()
    used = [at for at, byte in enumerate(sound) if byte]
    for at in used[:120] + rng.sample(used, amount(200, 5_000)):
        path.write_bytes(sound[:at] + bytes([sound[at] ^ 1 << rng.randrange(8)]) + sound[at + 1 :])
        try:
            assert answers() == right
        except IndexUnavailable:
            refused += 1
    assert refused > 50


@pytest.mark.parametrize("seed", range(amount(4, 60)))
def test_a_damaged_crawl_db_is_named_and_the_search_goes_on(kit, seed):
    rng = random.Random(seed)
    before = fill(kit, rng)
    kit.run("stortool", "--backup", kit.home / "backup.zip")
    spoil(kit.index / "crawl.db", rng)
    for command in (["index"], ["index", "--rebuild"], ["crawl"]):
        ran = kit.run(*command, status=None)
        assert ran.returncode == 0 or ("damaged" in ran.stderr and "stortool" in ran.stderr)
        assert (documents(kit), matched(kit)) == before
    assert "--restore" in kit.run("stortool", "--check", status=1).stdout
    kit.run("stortool", "--restore", kit.home / "backup.zip", "-w")
    kit.run("crawl")
    assert (documents(kit), matched(kit)) == before


@pytest.mark.parametrize(
    ("name", "command"),
    [
        ("crawl.db", ["crawl"]),
        ("search.db", ["search", "x"]),
        ("search.db", ["index", "--rebuild"]),
        ("overlay.db", ["search", "x"]),
    ],
)
def test_a_newer_format_is_refused_by_name_and_left_alone(kit, name, command):
    kit.crawl_files({"a.html": "otter"})
    kit.run("change_bonus", BASE + "a.html", 1)
    with closing(sqlite3.connect(kit.index / name)) as connection:
        connection.execute("PRAGMA user_version = 99")
    before = (kit.index / name).read_bytes()
    assert "format 99" in kit.error(*command)
    assert (kit.index / name).read_bytes() == before
