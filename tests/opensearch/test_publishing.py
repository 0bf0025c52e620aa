"""Tests publishing to OpenSearch: updates, rebuilds, several publishers and restores."""

import random
import shutil

import pytest
import requests

from tests.faults.corpus import documents, random_page, scores
from tests.support import opensearch
from tests.support.kit import BASE, Kit
from tests.support.site import page, word

pytestmark = pytest.mark.opensearch


def otters(count, text="otter"):
    return {f"{n}.html": page(f"<p>{text} {word(n)}") for n in range(count)}


def indexes(cluster, alias):
    """Return the names of the alias's indexes, each with True if the alias points at it."""
    found = requests.get(f"{cluster}/{alias}.*/_alias", timeout=60).json()
    return {name: alias in each["aliases"] for name, each in sorted(found.items())}


def total(kit, query):
    answer = kit.json("search", query)
    return 0 if answer["corrected"] else answer["total"]


def machine(kit, name, cluster, alias):
    other = Kit(kit.home / name)
    opensearch.choose(other, cluster, alias)
    return other


def test_an_index_moves_over_and_back_with_no_crawl(kit, cluster):
    rng = random.Random(1)
    kit.crawl_files({f"{n}.html": random_page(rng, 60, 9) for n in range(60)})
    kit.run("change_bonus", BASE + "7.html", 300)
    before = documents(kit), scores(kit)
    shutil.rmtree(kit.files)
    with opensearch.chosen(kit, cluster):
        assert "index --rebuild" in kit.error("search", "otter")
        kit.run("index", "--rebuild")
        assert kit.json("status", status=0)["backend"] == "opensearch"
        assert (documents(kit), scores(kit)) == before
        kit.run("remove", BASE + "7.html")
        kit.run("index")
    kit.configure("storage.cnf", "Backend sqlite")
    assert not (kit.index / "generations").exists()  # they would keep the removed page's text
    kit.run("index", "--rebuild")
    assert len(kit.indexed()) == 59


def test_only_changes_are_sent(kit, relay):
    kit.crawl_files(otters(60))
    relay.mend()
    (kit.files / "1.html").unlink()
    kit.crawl_files({"2.html": page("<p>beaver"), "new.html": page("<p>beaver dam")})
    assert relay.pages_sent == 2
    assert sorted(kit.found("beaver")) == ["/2.html", "/new.html"]
    assert total(kit, "otter") == 58
    relay.mend()
    assert not kit.json("index")["published"]
    assert not any(call.is_bulk for call in relay.calls)


def test_a_rebuild_shows_only_when_whole_and_can_be_undone(kit, cluster, alias, relay):
    kit.crawl_files(otters(5))
    assert "only a rebuild can be undone" in kit.error("index", "--rollback")
    visitor, seen = machine(kit, "web", cluster, alias), []

    def search_meanwhile(call):
        reply = call.forward()
        if call.is_bulk or "_refresh" in call.path:
            seen.append((total(visitor, "otter"), total(visitor, "beaver")))
        return reply

    relay.handle = search_meanwhile
    kit.crawl_files(otters(7, "beaver"))
    relay.mend()
    assert set(seen) == {(5, 0)}
    assert (total(visitor, "otter"), total(visitor, "beaver")) == (0, 7)

    kit.run("index", "--rollback")
    assert (total(visitor, "otter"), total(visitor, "beaver")) == (5, 0)
    kit.run("crawl")
    assert kit.json("status")["paused"] and total(visitor, "beaver") == 0
    kit.run("index")
    kit.run("index", "--rebuild")
    assert total(visitor, "beaver") == 7
    assert list(indexes(cluster, alias).values()) == [False, True]


def test_no_publisher_can_harm_another(kit, cluster, alias):
    other = machine(kit, "other", cluster, alias)
    other.write(otters(3, "otter beaver"))
    other.run("crawl", other.files, "--base-url", "https://other.test/")
    kit.crawl_files(otters(4))
    assert total(kit, "otter") == total(other, "otter") == 7
    assert sorted(kit.json("status", status=0)["publishers"].values()) == [3, 4]
    assert kit.json("search", "beavr")["suggestion"] == "beaver"
    theirs = "https://other.test/1.html"
    for command in (
        ("remove", theirs),
        ("remove", "--block", theirs),
        ("remove", "--prefix", theirs),
        ("change_bonus", theirs, 5),
    ):
        assert "another machine" in kit.error(*command, status=1)

    for command in (
        ("remove", "--prefix", "--block", "https://other.test/"),
        ("index", "--rebuild"),
        ("index", "--rollback"),
        ("index",),
        ("stortool", "--compact"),
        ("stortool", "-C", "-w"),
        ("stortool", "--delete", "-w"),
    ):
        kit.run(*command, status=None if command[0] == "remove" else 0)
        assert total(other, "beaver") == 3, command
    assert total(other, "otter") == 3
    assert len(indexes(cluster, alias)) == 1


def test_a_bonus_stays_with_its_publishers_page(kit, cluster, alias):
    other = machine(kit, "other", cluster, alias).crawl_files(otters(2))
    kit.crawl_files(otters(2))
    kit.run("change_bonus", BASE + "0.html", -1000)

    def sunk():
        return sum(hit["score"] < 0 for hit in other.json("search", "otter")["results"])

    assert sunk() == 1
    kit.run("remove", "--block", BASE + "0.html")
    kit.run("index")
    assert (total(other, "otter"), sunk()) == (3, 0)


def test_a_copy_of_storage_cnf_gives_no_power_over_the_pages(kit, cluster, alias):
    host = Kit(kit.home / "web")
    for each in (kit, host):
        opensearch.choose(each, cluster, alias, "Publisher one")
    kit.crawl_files(otters(3))
    kit.run("pin", "vole", BASE + "1.html")
    kit.run("index", "--rebuild")
    assert "on the machine that crawls" in host.error("why", BASE)
    host.write(otters(1))
    assert "name another Publisher" in host.error("lcreatedb", "default")
    assert not (host.index / "crawl.db").exists()
    for command in (["crawl", "-q", host.files], ["index"], ["stortool", "-C", "-w"]):
        assert "name another Publisher" in host.error(*command)
    host.run("status", status=1)
    host.run("index", "--rollback", status=2)
    assert "stay" in host.run("stortool", "--delete", "-w").stderr
    assert (total(kit, "otter"), kit.found("vole")) == (3, ["/1.html"])


def test_a_takeover_needs_a_rebuild_and_ends_the_old_folders_rights(kit, cluster, alias):
    other = machine(kit, "other", cluster, alias + "-apart").crawl_files(otters(2))
    opensearch.choose(kit, cluster, alias, "Publisher one")
    kit.crawl_files(otters(4))
    kit.run("remove", "--block", BASE + "0.html")
    shutil.copy(kit.index / "storage.cnf", other.index)
    other.run("status", status=1)
    other.run("index", status=2)
    assert total(kit, "otter") == 3

    other.run("index", "--rebuild")
    assert total(kit, "otter") == 2
    other.run("remove", BASE + "1.html")
    kit.run("status", status=1)
    kit.run("index", status=2)
    assert other.indexed() == ["/0.html"]


def test_a_folder_that_lost_its_manifests_still_owns_its_pages(kit, cluster, alias):
    kit.crawl_files(otters(3))
    shutil.rmtree(kit.index / "ledgers")
    kit.run("remove", BASE + "0.html")
    kit.run("stortool", "--delete", "-w")
    assert not indexes(cluster, alias)


def test_a_restore_leaves_a_folder_its_cluster_and_its_name(kit, cluster):
    kit.crawl_files(otters(2))
    kit.run("stortool", "--backup", kit.home / "before.zip")
    with opensearch.chosen(kit, cluster):
        kit.crawl_files(otters(5))
        kit.run("stortool", "--backup", kit.home / "after.zip")
        kit.run("stortool", "--restore", kit.home / "before.zip", "-w")
        assert list(kit.json("status", status=0)["publishers"].values()) == [2]
        kit.run("lcreatedb", "staff")
        shutil.copy(kit.index / "storage.cnf", kit.data / "staff")
        kit.run("index", "staff")
        kit.run("stortool", "staff", "--restore", kit.home / "after.zip", "-w")
        assert sorted(kit.json("status", status=0)["publishers"].values()) == [2, 5]


def test_a_backup_that_is_tried_under_another_name_stays_off_the_cluster(kit, alias):
    kit.crawl_files(otters(2))
    kit.run("stortool", "--backup", kit.home / "backup.zip")
    kit.crawl_files(otters(3))
    assert (
        "from-backup" in kit.run("stortool", "trial", "--restore", kit.home / "backup.zip").stderr
    )
    assert kit.json("status", "trial", status=0)["documents"] == 2
    kit.run("stortool", "trial", "--delete", "-w")
    assert total(kit, "otter") == 3


def test_a_web_host_needs_only_storage_cnf(kit, cluster, alias):
    kit.crawl_files(otters(3) | {"dam.html": page('<h2 id="how">Dams</h2><p>beavers build', "Dam")})
    host = machine(kit, "web", cluster, alias)
    try:
        url = host.searchd()

        def ask(**options):
            return requests.get(url, params={"format": "json", **options}, timeout=60).json()

        assert ask(q="otter")["total"] == 3
        kit.run("change_bonus", BASE + "2.html", 900)
        kit.run("remove", BASE + "0.html")
        kit.run("add_commercials", stdin="otter#<b>Fish</b>#1#shop\n")
        answer = ask(q="otter")
        assert [hit["url"] for hit in answer["results"]] == [BASE + "2.html", BASE + "1.html"]
        assert answer["commercial"] == {"html": "<b>Fish</b>"}
        assert ask(q="beavrs")["corrected"]
        assert "beavers build" in host.cgi(ch=BASE + "dam.html").text
        assert "beavers" in host.cgi("suggest.cgi", q="beav").json()[1]
        assert (
            host.cgi("checkurl.cgi", url=BASE + "dam.html", format="json").json()["status"]
            == "indexed"
        )
        assert host.json("status", status=0)["documents"] == 3
    finally:
        host.close()
    assert not list(host.index.glob("*.db"))


def test_a_restored_backup_replaces_its_own_pages(kit, cluster, alias):
    kit.crawl_files(otters(4))
    kit.run("stortool", "--backup", kit.home / "backup.zip")
    kit.crawl_files(otters(6))
    kit.run("remove", "--block", BASE + "1.html")
    spare = Kit(kit.home / "spare")
    spare.run("stortool", "--restore", kit.home / "backup.zip", "-w")
    assert list(spare.json("status", status=0)["publishers"].values()) == [4]
    assert total(spare, "otter") == 4


@pytest.mark.parametrize("loss", ["index", "page", "manifest"])
def test_what_is_lost_is_published_anew(kit, cluster, alias, loss):
    kit.crawl_files(otters(30))
    if loss == "index":
        requests.delete(f"{cluster}/{alias}.*", timeout=60).raise_for_status()
    elif loss == "page":
        query = {"query": {"term": {"url": BASE + "3.html"}}}
        requests.post(f"{cluster}/{alias}/_delete_by_query?refresh", json=query, timeout=60)
    else:
        next((kit.index / "ledgers").iterdir()).write_bytes(b"rubbish" * 999)
    assert kit.json("index", status=0)["refreshed"]
    assert total(kit, "otter") == 30


def test_an_earlier_build_that_was_harmed_is_not_taken_up(kit, cluster, alias):
    kit.crawl_files(otters(30))
    query = {"query": {"term": {"url": BASE + "3.html"}}}
    requests.post(f"{cluster}/{alias}/_delete_by_query?refresh", json=query, timeout=60)
    kit.run("index")
    requests.delete(f"{cluster}/{max(indexes(cluster, alias))}", timeout=60).raise_for_status()
    kit.run("index")
    assert total(kit, "otter") == 30


def test_a_page_that_was_updated_in_the_cluster_is_named(kit, cluster, alias):
    kit.crawl_files(otters(1))
    query = {"query": {"term": {"url": BASE + "0.html"}}}
    requests.post(f"{cluster}/{alias}/_update_by_query?refresh", json=query, timeout=60)
    assert "index --rebuild" in kit.error("view", BASE + "0.html")


def test_shards_and_replicas_are_as_asked(kit, cluster, alias):
    opensearch.choose(kit, cluster, alias, "Shards 3", "Replicas 0", "Publisher Crawler-1")
    kit.crawl_files(otters(30))
    ((name, index),) = requests.get(f"{cluster}/{alias}/_settings", timeout=60).json().items()
    settings = index["settings"]["index"]
    assert (settings["number_of_shards"], settings["number_of_replicas"]) == ("3", "0")
    assert name.startswith(f"{alias}.crawler-1.")
    assert total(kit, "otter") == 30


def test_a_newer_format_is_refused_and_left_alone(kit, cluster, alias):
    kit.crawl_files(otters(3))
    (name,) = indexes(cluster, alias)
    newer = {"doc": {"format": 99}}
    requests.post(f"{cluster}/{name}/_update/summary?refresh", json=newer, timeout=60)
    for command in (["search", "otter"], ["index"], ["index", "--rebuild"]):
        assert "has format 99" in kit.error(*command)
    assert list(indexes(cluster, alias)) == [name]
