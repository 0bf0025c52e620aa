"""Tests searchd: new publications, forwarding from CGI, restarts and logins."""

import json
import os
import signal
import socket
import subprocess
import sys
from contextlib import closing
from http.client import HTTPConnection, parse_headers
from pathlib import Path

import pytest
import requests

from tests.support.kit import BASE, ROOT, free_port, is_gone, is_listening, needs, wait_until
from tests.support.site import page


@pytest.fixture
def kit(kit):
    return kit.crawl_files({"a.html": page("otter a"), "b.html": page("otter b")})


def total(url, **headers):
    return requests.get(url, {"q": "otter", "format": "json"}, headers=headers, timeout=30).json()[
        "total"
    ]


def test_it_picks_up_what_is_published_or_removed(kit):
    url = kit.searchd()
    assert total(url) == total(url + "search.cgi") == 2
    kit.crawl_files({"c.html": page("otter c")})
    assert {total(url) for _ in range(10)} == {3}
    kit.run("remove", BASE + "a.html")
    assert {total(url) for _ in range(10)} == {2}
    assert requests.get(url + "health", timeout=30).json() == {"status": "ok"}
    assert requests.get(url, {"q": "北" * 4096}, timeout=30).status_code == 200
    assert requests.get(url + "../searchd.cnf", timeout=30).status_code == 404
    (kit.index / "search.db").unlink()
    assert requests.get(url + "health", timeout=30).status_code == 503


def test_a_port_in_use_and_the_rule_on_root(kit):
    address = kit.searchd().split("/")[2]
    assert "cannot listen" in kit.error("searchd", "--allow-root", "--listen", address)
    needs(os.geteuid() == 0, "root")
    assert "--allow-root" in kit.error("asearchd", "default")


@pytest.mark.parametrize("unix", [False, True])
def test_a_cgi_front_end_forwards(kit, public_kit, unix):
    address = f"unix:{public_kit.home}/s.sock" if unix else f"127.0.0.1:{free_port()}"
    kit.configure("searchd.cnf", "AllowFrom 127.0.0.0/24\nTrustedProxy 127.0.0.1 unix")
    kit.run("searchd", "-D", "--allow-root", "--listen", address)
    web_host = public_kit
    web_host.configure("frontend/far.cnf", f"Searchd {address}\nps 1\nFormat json")
    web_host.configure("frontend/wrong.cnf", f"Searchd {address}\nIndex other")
    visitor = {"REMOTE_ADDR": "127.0.0.7"}
    answer = web_host.cgi("far.cgi", q="otter", environment=visitor).json()
    assert (answer["total"], len(answer["results"])) == (2, 1)
    assert (
        web_host.cgi(
            "far.cgi", "view=addurl", post={"url": "new.test"}, environment=visitor
        ).json()["status"]
        == "proposed"
    )
    assert (
        web_host.cgi("far.cgi", q="otter", environment={"REMOTE_ADDR": "127.0.1.7"}).status == 403
    )
    assert web_host.cgi("wrong.cgi", q="otter").status == 503
    kit.run("searchd", "-E")
    assert web_host.cgi("far.cgi", q="otter").status == 503


def test_it_starts_with_no_extra_installed(kit):
    port = free_port()
    extras = "numpy onnxruntime tokenizers huggingface_hub mcp playwright opensearchpy".split()
    script = (
        f"import sys; sys.modules.update(dict.fromkeys({extras}))\n"
        "from searchkit.main import main; sys.exit(main(sys.argv[1:]))"
    )
    arguments = ["-D", "--allow-root", "--data", kit.data, "--listen", f"127.0.0.1:{port}"]
    subprocess.run([sys.executable, "-c", script, "searchd", *arguments], cwd=ROOT, check=True)
    assert total(f"http://127.0.0.1:{port}/") == 2


def test_no_process_stays_after_it_is_stopped(kit):
    kit.run("searchd", "-D", "--allow-root", "--listen", "127.0.0.1:0")
    pid = kit.json("status")["running"]["searchd"]["pid"]
    kit.run("searchd", "-E")
    try:
        wait_until(lambda: is_gone(Path(f"/proc/{pid}")), 15)
    except AssertionError:
        os.kill(pid, signal.SIGKILL)
        raise


def test_it_comes_back_after_a_crash_and_status_starts_it(kit):
    port = free_port()
    url = f"http://127.0.0.1:{port}/"
    kit.configure("searchd.cnf", f"Port {port}")
    kit.run("searchd", "-D", "-R", "--allow-root")
    pid = kit.json("status")["running"]["searchd"]["pid"]
    for worker in Path(f"/proc/{pid}/task/{pid}/children").read_text().split():
        os.kill(int(worker), signal.SIGKILL)
    wait_until(lambda: "Crashed" in (kit.data / "log" / "default_searchd.log").read_text())
    assert total(url) == 2
    os.kill(pid, signal.SIGKILL)
    wait_until(lambda: not is_listening(port))
    assert "was started" in kit.run("status").stdout
    assert total(url) == 2


def test_reports_and_required_users_take_http_basic(kit):
    for name in ("ops", "guest"):
        kit.run("admin_password", name, stdin="pä ss\n")
    kit.configure("searchd.cnf", "AdminUser ops\nRequireUser yes")
    url = kit.searchd()

    def status(path, name=None, password="pä ss"):
        login = name and (name.encode(), password.encode())
        return requests.get(
            url + path, auth=login, headers={"Remote-User": "ops"}, timeout=30
        ).status_code

    assert [
        status("sestat.cgi", *login) for login in ((), ("ops", "wrong"), ("guest",), ("ops",))
    ] == [401, 401, 403, 200]
    assert [status("?q=x"), status("?q=x", "guest")] == [401, 200]
    assert "pä ss" not in (kit.index / "logins").read_text()


def test_requests_that_come_together_are_answered_in_order(kit):
    port = int(kit.searchd().rstrip("/").rpartition(":")[2])
    queries = ["otter", "vole", "otter+a", "otter+b"] * 50
    lines = [f"GET /?format=json&q={query} HTTP/1.1\r\nHost: x\r\n\r\n" for query in queries]
    with socket.create_connection(("127.0.0.1", port), 30) as link, link.makefile("rb") as replies:
        for batch in (lines[:1], lines[1:-1], lines[-1:]):
            link.sendall("".join(batch).encode())
            for line in batch:
                assert replies.readline() == b"HTTP/1.1 200 OK\r\n"
                answer = json.loads(replies.read(int(parse_headers(replies)["Content-Length"])))
                assert f"q={answer['query'].replace(' ', '+')} " in line


def test_a_slow_search_closes_no_connection_whose_request_is_waiting(kit):
    port, begun = free_port(), kit.home / "begun"
    script = f"""
import sys, time
from searchkit.main import main
from searchkit.search.searcher import Searcher
from searchkit.web import worker

def search(searcher, options, spent, search=Searcher.search):
    if options.query == "slow":
        open("{begun}", "w").close()
        time.sleep(3)
    return search(searcher, options)

worker.IDLE_SECONDS, Searcher.search = 2, search
sys.exit(main(sys.argv[1:]))
"""
    arguments = ["-D", "--allow-root", "--data", kit.data, "--listen", f"127.0.0.1:{port}"]
    command = ["taskset", "-c", str(min(os.sched_getaffinity(0))), sys.executable, "-c", script]
    subprocess.run([*command, "searchd", *arguments], cwd=ROOT, check=True)
    with (
        closing(HTTPConnection("127.0.0.1", port, timeout=30)) as slow,
        closing(HTTPConnection("127.0.0.1", port, timeout=30)) as waiting,
    ):
        waiting.request("GET", "/health")
        waiting.getresponse().read()
        slow.request("GET", "/?q=slow")
        wait_until(begun.exists)
        waiting.request("GET", "/?q=otter")
        assert (slow.getresponse().status, waiting.getresponse().status) == (200, 200)
