"""Tests a cluster that is down, busy, cut off, restored from a snapshot or behind a login."""

import json
import ssl
import threading
from base64 import b64encode
from contextlib import closing

import pytest
import requests
import trustme

from searchkit.index.build.site import BATCH_DOCUMENTS
from tests.opensearch.relay import Relay, refusal
from tests.opensearch.test_publishing import otters, total
from tests.support import opensearch
from tests.support.kit import BASE, Kit, free_port
from tests.support.site import page

pytestmark = pytest.mark.opensearch

BUSY = "rejected_execution_exception"


def test_a_cluster_that_is_down(kit, alias, relay):
    kit.crawl_files(otters(30))
    searchd = kit.searchd()
    assert requests.get(searchd + "?q=otter", timeout=60).status_code == 200
    opensearch.choose(kit, f"http://127.0.0.1:{free_port()}", alias)
    kit.write({"new.html": page("<p>beaver")})
    for command in (["crawl", "-q"], ["index"], ["search", "otter"], ["why", BASE + "1.html"]):
        assert "cannot reach OpenSearch" in kit.error(*command)
    assert "cannot reach" in kit.json("status", status=1)["problems"][0]
    reply = kit.cgi(q="otter")
    assert reply.status == 503 and reply.select("//form") and "127.0.0.1" not in reply.text
    assert kit.cgi(q="otter", format="json").json()["error"]["code"]
    assert requests.get(searchd + "?q=otter", timeout=60).status_code == 503

    opensearch.choose(kit, relay.url, alias)
    assert kit.json("index", status=0)["added"] == 1
    assert requests.get(searchd + "?q=beaver&format=json", timeout=60).json()["total"] == 1


def test_a_change_that_cannot_be_shown_is_kept(kit, relay):
    kit.crawl_files(otters(3))
    relay.cut()
    assert "the change is saved" in kit.error("add_commercials", stdin="otter#Fish#1#shop\n")
    assert "the change is saved" in kit.error("remove", "--block", BASE + "1.html")
    assert len(kit.run("dump", "--format", "jsonl").stdout.splitlines()) == 2
    relay.mend()
    kit.run("status")
    answer = kit.json("search", "otter")
    assert (answer["total"], answer["commercial"]) == (2, {"html": "Fish"})


def test_a_restore_during_an_outage_says_how_far_it_came(kit, relay):
    kit.crawl_files(otters(2))
    kit.run("stortool", "--backup", kit.home / "backup.zip")
    kit.crawl_files(otters(3))
    kit.run("remove", "--block", BASE + "2.html")
    spare = Kit(kit.home / "spare")
    relay.cut()
    assert "is restored" in spare.error("stortool", "--restore", kit.home / "backup.zip")
    relay.mend()
    spare.run("status", status=1)
    assert total(spare, "otter") == 2
    spare.run("index", "--rebuild")
    assert spare.json("status", status=0)["documents"] == 2


def test_a_rebuild_goes_on_where_it_was_cut(kit, relay):
    kit.crawl_files(otters(2))
    count = 2 * BATCH_DOCUMENTS + 50
    kit.write(otters(count, "beaver"))
    relay.mend()
    relay.cut(after=lambda _: relay.pages_sent > BATCH_DOCUMENTS)
    assert "cannot reach" in kit.error("crawl", "-q")
    relay.mend()
    assert (total(kit, "otter"), total(kit, "beaver")) == (2, 0)
    kit.run("index")
    assert relay.pages_sent == count - BATCH_DOCUMENTS
    assert (total(kit, "otter"), total(kit, "beaver")) == (0, count)


def test_a_rebuild_that_has_lost_a_shard_begins_anew(kit, relay):
    kit.crawl_files(otters(2))
    relay.cut(after=lambda call: b'"kind":"word"' in call.body)
    kit.error("index", "--rebuild")
    lost = relay.calls[-1].path.split("/")[1]
    relay.mend()
    red = (200, b'{"status": "red"}')
    relay.handle = lambda call: red if f"/health/{lost}" in call.path else call.forward()
    kit.run("index", "--rebuild")
    assert relay.pages_sent == total(kit, "otter") == 2
    assert not any(call.is_bulk and lost in call.path for call in relay.calls)


@pytest.mark.parametrize("moment", [b'"kind":"page"', b'"delete"', b'"word"', b'"summary":{'])
def test_changes_that_were_cut_off_can_be_overtaken(kit, relay, moment):
    """The cluster took a page, though no word of that came back. Then the page went again."""
    kit.crawl_files(otters(60))
    (kit.files / "1.html").unlink()
    kit.write({"new.html": page("<p>beaver")})
    relay.cut(after=lambda call: call.is_bulk and moment in call.body)
    kit.error("crawl", "-q")
    relay.mend()
    (kit.files / "new.html").unlink()
    kit.write(otters(2))
    assert not kit.json("crawl", status=0)["index"]["refreshed"]
    assert (total(kit, "otter"), total(kit, "beaver")) == (60, 0)
    assert kit.cgi("suggest.cgi", q="beav").json()[1] == []


@pytest.mark.parametrize("case", ["plain", "without aliases", "after a cut", "within a cut run"])
def test_a_restored_snapshot_is_brought_up_to_date(kit, cluster, alias, relay, case):
    def ask(method, path, **body):
        requests.request(method, cluster + path, json=body or None, timeout=120).raise_for_status()

    kit.crawl_files(otters(60))
    snapshot = f"/_snapshot/{alias}/first"
    ask("PUT", f"/_snapshot/{alias}", type="fs", settings={"location": alias})
    ask("PUT", snapshot + "?wait_for_completion=true", indices=f"{alias}.*")
    kit.write({"1.html": page("<p>beaver")})
    if case == "within a cut run":
        relay.cut(after=lambda call: call.is_bulk and b'"kind":"word"' in call.body)
    kit.run("crawl", status=2 * (case == "within a cut run"))
    relay.mend()
    if case == "after a cut":
        kit.write({"2.html": page("<p>heron")})
        relay.cut(after=lambda call: call.pages)
        kit.error("crawl", "-q")
        relay.mend()
    ask("DELETE", f"/{alias}.*")
    aliases = case != "without aliases"
    ask("POST", snapshot + "/_restore?wait_for_completion=true", include_aliases=aliases)
    kit.run("index")
    assert kit.found("beaver") == ["/1.html"]


def test_a_busy_cluster_is_asked_again_for_what_it_refused(kit, relay):
    def refuse_whole_then_half(call):
        turn = sum(each.pages > 0 for each in relay.calls)
        if not call.pages or turn > 2:
            return call.forward()
        if turn == 1:
            return refusal(429, BUSY)
        taken = json.loads(call.forward(b"".join(call.body.splitlines(True)[:20]))[1])["items"]
        refused = [{"index": {"status": 429, "error": {"type": BUSY}}}] * 10
        return 200, json.dumps({"items": taken + refused}).encode()

    relay.handle = refuse_whole_then_half
    kit.crawl_files(otters(20))
    assert [call.pages for call in relay.calls if call.pages] == [20, 20, 10]
    assert total(kit, "otter") == 20


def test_a_request_that_is_too_large_is_split(kit, relay):
    relay.handle = lambda call: (413, b"") if call.pages > 6 else call.forward()
    kit.crawl_files(otters(20))
    assert total(kit, "otter") == 20


@pytest.mark.parametrize(("block", "status"), [("write", 403), ("read_only_allow_delete", 429)])
def test_items_that_fail_are_not_taken_as_published(kit, cluster, alias, relay, block, status):
    def set_block(value):
        setting = {f"index.blocks.{block}": value}
        requests.put(f"{cluster}/{alias}/_settings", json=setting, timeout=60).raise_for_status()

    def block_at_the_first_page(call):
        if call.pages:
            set_block(True)
        return call.forward()

    kit.crawl_files(otters(30))
    kit.write({"new.html": page("<p>beaver")})
    relay.handle = block_at_the_first_page
    assert f"HTTP {status}, cluster_block_exception" in kit.error("crawl", "-q")
    relay.mend()
    set_block(None)
    assert kit.json("index", status=0)["published"]
    assert kit.found("beaver") == ["/new.html"]


def test_half_an_answer_is_never_shown(kit, cluster, alias):
    kit.crawl_files(otters(3))
    nowhere = {"index.routing.allocation.require._name": "nowhere"}
    lost = {"settings": nowhere, "aliases": {alias: {}}}
    requests.put(f"{cluster}/{alias}.lost.1-a?wait_for_active_shards=0", json=lost, timeout=60)
    assert "HTTP 503" in kit.error("search", "otter")
    assert kit.cgi(q="otter").status == 503


def test_nodes_that_are_dead_or_silent_are_passed_over(kit, cluster, alias, relay):
    kit.crawl_files(otters(3))
    released = threading.Event()
    relay.handle = lambda _: released.wait(60) and None
    nodes = f"http://127.0.0.1:{free_port()} {relay.url} {cluster}"
    opensearch.choose(kit, nodes, alias, "Timeout 2")
    assert total(kit, "otter") == 3
    assert relay.calls
    released.set()


def test_tls_and_logins(kit, cluster, alias):
    authority, context = trustme.CA(), ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    authority.issue_cert("127.0.0.1").configure_cert(context)
    login = "crawler:pä:ss wörd"
    right = "Basic " + b64encode(login.encode()).decode()
    with closing(Relay(cluster, context)) as relay:
        relay.handle = lambda call: (
            call.forward() if call.headers.get("authorization") == right else (401, b"Unauthorized")
        )
        opensearch.choose(kit, relay.url, alias)
        kit.write(otters(3))
        assert "CAFile" in kit.error("crawl", "-q", kit.files, "--base-url", BASE)
        assert not relay.calls

        kit.configure("ca.pem", authority.cert_pem.bytes().decode())
        opensearch.choose(kit, relay.url, alias, "CAFile ca.pem")
        assert "LoginFile" in kit.error("index")
        kit.environment["SEARCHKIT_OPENSEARCH_LOGIN"] = login
        kit.run("crawl", kit.files, "--base-url", BASE)

        assert kit.cgi(q="otter").status == 503
        kit.configure("login", f"\ufeff{login}\r\n")
        opensearch.choose(kit, relay.url, alias, "CAFile ca.pem", "LoginFile login")
        assert kit.cgi(q="otter", format="json").json()["total"] == 3


def test_another_kind_of_server_is_named(kit, alias, relay):
    kit.write(otters(2))
    for reply in (b"<html>It works", b"{}", b"[]", b'{"status": "ok"}'):
        relay.handle = lambda _, reply=reply: (200, reply)
        assert "no OpenSearch" in kit.error("search", "otter")
        assert "no OpenSearch" in kit.error("crawl", "-q", kit.files)
        assert kit.cgi(q="otter").status == 503
