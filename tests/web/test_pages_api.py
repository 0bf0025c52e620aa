"""Pages and records over HTTP, /metrics, and a catalogue in a browser."""

import gzip
import json
import os
import signal
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
import requests
from prometheus_client.parser import text_string_to_metric_families

from searchkit.storage import locks
from tests.support.kit import BASE, wait_until
from tests.support.site import page, word

LOGIN = ("cms", "pw")
SHOP = "id,name,brand,cost,price,details\n" + "".join(
    f"{at},Radio {word(at)},{'Acme' if at % 3 else 'Sony'},3,{10 + at},Plays.\n" for at in range(12)
)


def prepare(kit):
    options = ("--url", BASE + "p/{id}", "--skip", "cost", "--text", "details")
    kit.run("records", "-", *options, stdin=SHOP)
    kit.configure("searchd.cnf", "AdminUser cms")
    for name in ("cms", "visitor"):
        kit.run("admin_password", name, stdin="pw\n")


@pytest.fixture
def url(kit):
    prepare(kit)
    return kit.searchd("--console")


def send(url, method, address=None, auth=LOGIN, **given):
    return requests.request(
        method, url + "pages.cgi", params={"url": address}, auth=auth, timeout=120, **given
    )


def found(url, query):
    return requests.get(url, {"q": query, "format": "json", "correct": "off"}, timeout=60).json()[
        "results"
    ]


@pytest.mark.each_backend
def test_each_change_is_found_once_it_is_answered(url):
    assert send(url, "PUT", BASE + "a", data=page("<p>Quince jelly.", "Jam")).json()["indexed"]
    assert [own["title"] for own in found(url, "quince")] == ["Jam"]
    record = {"name": "Medlar radio", "price": "7.50", "cost": 2, "details": "Rots."}
    assert send(url, "PUT", BASE + "p/1", json=record).status_code == 200
    (result,) = found(url, "medlar")
    assert (result["fields"], result["snippet"]) == ({"price": [7.5]}, "Rots.")
    closed = json.dumps({"name": "Hush", "readers": "@hr"}).encode("utf-8-sig")
    send(url, "PUT", BASE + "p/2", data=closed, headers={"Content-Type": "text/plain"})
    assert found(url, "hush") == []
    lines = "".join(json.dumps({"url": BASE + own, "title": "Sloe"}) + "\n" for own in "bc")
    refused = send(url, "POST", data=lines + '{"title": "Sloe"}')
    assert (refused.status_code, found(url, "sloe")) == (400, [])
    assert "line 3" in refused.json()["error"]["message"]
    assert len(send(url, "POST", data=lines).json()["pages"]) == len(found(url, "sloe")) == 2
    assert send(url, "DELETE", BASE + "a").json()["removed"] == [BASE + "a"]
    assert (found(url, "quince"), send(url, "DELETE", BASE + "a").status_code) == ([], 404)
    assert send(url, "PUT", BASE + "a", data=page("<p>Quince again.")).status_code == 200
    assert len(found(url, "quince")) == 1


def test_what_is_refused(kit, url):
    def status(method="PUT", address=BASE + "a", at=url, **given):
        return send(at, method, address, **{"data": page("<p>Quince.")} | given).status_code

    assert [status(auth=own) for own in (None, ("cms", "no"), ("visitor", "pw"))] == [401, 401, 403]
    assert status("POST", headers={"Origin": "https://other.test"}) == 403
    assert status(headers={"Sec-Fetch-Site": "same-site"}) == 403
    assert status(headers={"X-Searchkit-Readers": "@hr"}) == 400
    assert (
        status("POST", None, data='{"name": "A", "related": [{"url": "https://a.test/"}]}') == 400
    )
    assert status(at=kit.searchd()) == 403
    assert (status("GET"), status("OPTIONS")) == (405, 405)
    assert status(address=None) == status(address="file:///etc/passwd") == status(data="") == 400
    assert status(data="[1]", headers={"Content-Type": "application/json"}) == 400
    assert status(headers={"Content-Type": "image/png"}) == 422
    assert status("POST", data="{}\n" * 10_001) == 413
    assert found(url, "quince") == []
    assert kit.cgi("pages.cgi", environment={"REMOTE_USER": "cms"}).status == 404


def test_a_packed_body_is_unpacked_or_refused(url):
    def put(data, coding=None):
        return send(url, "PUT", BASE + "a", data=data, headers={"Content-Encoding": coding})

    packed = gzip.compress(page("<p>Quince jelly.").encode())
    unknown = put(packed, "zstd")
    assert (unknown.status_code, unknown.headers["Accept-Encoding"]) == (415, "gzip, deflate, br")
    refused = [put(packed), put(packed[:-12], "gzip"), put(gzip.compress(bytes(20 << 20)), "gzip")]
    assert [reply.status_code for reply in refused] == [422, 400, 413]
    assert found(url, "quince") == []
    assert put(packed, "gzip").json()["indexed"] and len(found(url, "quince")) == 1


def test_a_condition_is_met_or_nothing_changes(url):
    def status(name, value, address=BASE + "p/1", method="PUT"):
        row = {"url": address, "name": "Medlar"}
        return send(url, method, address, json=row, headers={name: value}).status_code

    assert status("Content-Range", "bytes 0-9/100") == 400
    assert status("If-None-Match", "*") == status("If-None-Match", "*", method="POST") == 412
    assert status("If-Match", '"1"') == status("If-Match", "*", BASE + "new") == 412
    long_ago = "Sat, 01 Jan 2000 00:00:00 GMT"
    assert status("If-Unmodified-Since", long_ago) == 412
    assert status("If-Unmodified-Since", long_ago, method="DELETE") == 412
    assert (found(url, "medlar"), len(found(url, "id:1"))) == ([], 1)
    assert status("If-Match", "*") == status("If-None-Match", "*", BASE + "new") == 200
    assert len(found(url, "medlar")) == 2


def test_the_answer_says_what_was_kept_out(url):
    told = send(url, "PUT", BASE + "p/1", json={"name": "Medlar", "cost": 2, "price": "Ask"}).json()
    assert (told["withheld"], told["unread"]) == (["cost"], ["price"])
    draft = send(url, "POST", json={"id": 1, "name": "Medlar", "draft": True})
    assert (draft.status_code, draft.json()["pages"][0]["reason"]) == (200, "not_public")
    assert found(url, "medlar") == []


def has_waiter(lock):
    lines = Path("/proc/locks").read_text().splitlines()
    return any("->" in line and f":{lock.stat().st_ino} " in line for line in lines)


def test_writes_wait_their_turn_hold_up_no_search_and_outlive_a_kill(kit, url):
    with ThreadPoolExecutor() as pool:
        with locks.publish_lock(kit.folder):
            writes = [
                pool.submit(send, url, "PUT", f"{BASE}n/{at}", json={"name": "Damson"})
                for at in range(4)
            ]
            wait_until(lambda: has_waiter(kit.index / "publish.lock"))
            assert [len(found(url, "sony")) for _ in range(12)] == [4] * 12
            assert not any(write.done() for write in writes)
        assert [write.result().status_code for write in writes] == [200] * 4
    os.kill(kit.started[-1].pid, signal.SIGKILL)
    kit.run("index", "--rebuild")
    assert len(kit.found("damson")) == 4


def test_metrics_count_over_all_workers(url):
    def ask(query):
        return requests.get(url, {"q": query}, timeout=60).status_code

    with ThreadPoolExecutor(8) as pool:
        statuses = list(pool.map(ask, ["radio"] * 30 + ["zzzzqq"] * 5 + ["-radio"] * 2))
    assert statuses.count(400) == 2
    assert requests.get(url + "metrics", timeout=60).status_code == 401
    assert requests.get(url + "metrics", auth=("visitor", "pw"), timeout=60).status_code == 403
    text = requests.get(url + "metrics", auth=LOGIN, timeout=60).text
    values = {
        (sample.name.removeprefix("searchkit_"), *sample.labels.values()): sample.value
        for family in text_string_to_metric_families(text)
        for sample in family.samples
    }
    counts = [values["searches_total", own] for own in ("found", "nothing", "refused", "failed")]
    assert counts == [30, 5, 2, 0]
    assert values["search_duration_seconds_bucket", "+Inf"] == 37
    assert values["search_duration_seconds_count",] == 37 and values["search_duration_seconds_sum",]
    assert (values["pages",], values["healthy",]) == (12, 1)
    assert values["last_crawl_age_seconds",] >= 0


def test_a_catalogue_is_browsed_without_typing(url, tab, faults_of):
    view = tab()
    view.goto(url)
    view.get_by_role("link", name="All results").click()
    assert view.locator(".sk-facet h2").all_text_contents() == ["Brand", "Price"]
    view.get_by_role("link", name="Sony 4").click()
    view.get_by_label("Order").select_option("price:desc")
    view.wait_for_url("**s=price*")
    assert view.locator(".sk-price").all_text_contents() == ["19.00", "16.00", "13.00", "10.00"]
    assert faults_of(view) == []
    view.go_back()
    view.go_back()
    assert view.locator(".sk-result").count() == 10
