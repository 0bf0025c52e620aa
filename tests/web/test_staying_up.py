"""Tests searchd under clients that are many, slow or gone, and over many searches."""

import gc
import io
import os
import signal
import socket
import sqlite3
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing
from pathlib import Path
from urllib.parse import urlencode, urlsplit

import pytest
import requests

from searchkit.console import read_only
from searchkit.web.application import Application
from tests.support.kit import BASE, wait_until
from tests.support.site import page, word

STALLS = {
    "idle": b"",
    "half a request": b"GET /?q=otter HTTP/1.1\r\nHost: x",
    "half a body": b"POST /addurl.cgi HTTP/1.1\r\nHost: x\r\nContent-Length: 99\r\n\r\nurl=",
}


@pytest.fixture
def kit(kit):
    pages = {
        f"{n}.html": page(f'<h2 id="s">{word(n)}</h2><p>An otter swims to the café. {n}', word(n))
        for n in range(30)
    }
    return kit.crawl_files(pages)


def connect(url):
    return socket.create_connection((urlsplit(url).hostname, urlsplit(url).port), 30)


def is_well(url):
    found = requests.get(url, {"q": "otter", "format": "json"}, timeout=15).json()
    return requests.get(url + "health", timeout=15).ok and found["total"] == 30


def children(pid):
    return list(map(int, Path(f"/proc/{pid}/task/{pid}/children").read_text().split()))


def test_no_acknowledged_proposal_is_lost_among_many_clients(kit):
    kit.configure("searchd.cnf", "ProposalsPerHour 100000")
    url = kit.searchd()

    def propose_and_check(number):
        fields = {"url": f"http://site{number}.test/", "format": "json"}
        replies = (
            requests.post(url + "addurl.cgi", fields, timeout=60),
            requests.get(url + "checkurl.cgi", fields, timeout=60),
        )
        return [reply.json().get("status") for reply in replies]

    with ThreadPoolExecutor(8) as clients:
        assert list(clients.map(propose_and_check, range(300))) == [["proposed"] * 2] * 300
    assert len(kit.rows("proposals")) == 300
    with closing(sqlite3.connect(kit.index / "web" / "visitors.db")) as db:
        assert db.execute("PRAGMA integrity_check").fetchall() == [("ok",)]


@pytest.mark.parametrize("stall", STALLS)
def test_it_answers_through_stalled_connections(kit, stall):
    url = kit.searchd()
    with ExitStack() as stack:
        for _ in range(300):
            stack.enter_context(connect(url)).sendall(STALLS[stall])
        assert is_well(url)


def test_raw_utf8_in_an_address_and_a_body_past_every_limit(kit):
    url = kit.searchd()
    for request, expected in (
        ("GET /?q=café&format=json HTTP/1.0\r\n\r\n", b'"query": "caf\xc3\xa9", "total": 30'),
        ("POST /addurl.cgi HTTP/1.0\r\nContent-Length: 999999999\r\n\r\n", b" 413 "),
    ):
        with connect(url) as link:
            link.sendall(request.encode())
            assert expected in link.makefile("rb").read()


def test_it_outlives_sighup_and_a_killed_worker(kit):
    url = kit.searchd()
    searchd = kit.started[-1]
    workers = children(searchd.pid)
    for pid in (searchd.pid, *workers):  # as `systemctl kill` does
        os.kill(pid, signal.SIGHUP)
    time.sleep(0.5)
    assert searchd.poll() is None and is_well(url)
    for pid in workers:
        os.kill(pid, signal.SIGKILL)
    wait_until(lambda: len(set(children(searchd.pid)) - set(workers)) == len(workers))
    assert is_well(url)


def test_the_daemon_outlives_sighup(kit):
    daemon = kit.start("vagabond_daemon", "-l", "-confirmed")
    assert "Started" in daemon.stdout.readline()
    daemon.send_signal(signal.SIGHUP)
    time.sleep(0.5)
    assert kit.json("status")["running"]["daemon"]["pid"] == daemon.pid


@pytest.mark.each_backend
def test_a_search_leaves_no_cyclic_garbage(kit):
    kit.configure("searchd.cnf", "CacheFiles 0")
    application = Application(read_only, kit.folder)
    asked = [
        {"q": "otter swims"},
        {"q": "ottr", "format": "json"},
        {"q": '"otter swims" -vole swi*', "s": "date", "gr": "on"},
        {"q": "otter", "page": "3", "format": "xml"},
        {"q": "otter", "ch": BASE + "1.html"},
        {"q": "ott", "view": "suggest"},
        {"q": "-otter"},
    ]

    def search():
        for options in asked:
            environ = {"QUERY_STRING": urlencode(options), "wsgi.errors": io.StringIO()}
            assert application(environ, lambda *_: None)

    search()  # importing makes cycles
    kit.run("change_bonus", BASE + "2.html", 5)  # after which the index is opened anew
    gc.collect()
    gc.disable()
    gc.set_debug(gc.DEBUG_SAVEALL)
    try:
        search()
        gc.collect()
        ours = [each for each in gc.garbage if type(each).__module__.startswith("searchkit")]
        assert sorted({type(each).__name__ for each in ours}) == []
    finally:
        gc.set_debug(0)
        gc.garbage.clear()
        gc.enable()
