"""Searching by meaning, with the real model. It is fetched once, unless MODEL names a folder."""

import random
import shutil
import signal
import sqlite3
import subprocess
import sys
from contextlib import ExitStack, closing
from pathlib import Path

import pytest

from searchkit.index.vectors import Vectors
from searchkit.index.word_table import words_in
from searchkit.storage import locks
from searchkit.store.embedding import setting
from tests.support.kit import BASE, ROOT, wait_until
from tests.support.meaning import ASIDE_QUERIES, ASIDES, GOUT, PAGES, SHORT_AND_LONG
from tests.support.site import Reply, page, word

pytestmark = pytest.mark.each_backend


@pytest.fixture
def site(kit, model):
    kit.write(PAGES)
    kit.run("crawl", kit.files, "--base-url", BASE, "--semantic", model)
    return kit


def test_other_words_find_the_page(site):
    (hit,) = site.json("search", "holiday", "--explain")["results"]
    assert (hit["url"], hit["by_meaning"]) == (BASE + "leave.html", True)
    assert hit["explain"]["meaning"] == pytest.approx(hit["score"], abs=1e-5)
    (hit,) = site.cgi(q="irregular pulse", format="json").json()["results"]
    assert (hit["section"]["title"], "beats too fast" in hit["snippet"]) == ("Arrhythmia", True)
    assert site.json("search", "cartridge")["results"][0]["by_meaning"] is False

    for nothing in (
        "asdfgh",
        "qxzv wkjf",
        "zzzzzz",
        "volcano",
        '"holiday"',
        "+holiday",
        "holiday -employee",
        "holiday lang:de",
        "title:holiday",
    ):
        assert site.found(nothing) == [], nothing
    assert site.found("holiday", "--mode", "all") == []
    site.configure("access.cnf", f"Restrict {BASE}leave @hr")
    assert site.found("holiday", "--as", "") == []
    site.run("remove", BASE + "leave.html")
    assert site.found("holiday") == []
    site.configure("searchd.cnf", "SemanticWeight 0")
    assert site.found("irregular pulse") == []


def test_choosing_a_value_finds_what_its_count_said(kit, model):
    def product(n):
        brand = f'<meta name="searchkit:brand" content="{"Acme" if n % 3 else "Bolt"}">'
        return page(f"<p>A refrigerator with a freezer, of {n}0 litres.", f"Cooler {n}", brand)

    kit.write({f"{n}.html": product(n) for n in range(60)})
    kit.run("crawl", kit.files, "--base-url", BASE, "--semantic", model)
    counts = kit.cgi(q="fridge", facet="brand", format="json").json()["facets"]["brand"]
    assert sum(each["count"] for each in counts) == 20
    for each in counts:
        chosen = f"brand:{each['value']}"
        assert kit.cgi(q="fridge", f=chosen, format="json").json()["total"] == each["count"]
        shown = kit.cgi(q="fridge", f=chosen).select('//*[@class="sk-facet"]//a/span/text()')
        assert shown == [str(other["count"]) for other in counts]


def test_a_search_that_no_word_answers_is_still_reported(site):
    site.cgi(q="holiday")
    assert [each["text"] for each in site.json("sestat")["not_found"]] == ["holiday"]


def test_no_passage_is_embedded_twice(site):
    site.write({"new.html": page("<p>Bicycles go in the cellar.", "Parking")})
    assert site.json("crawl")["index"]["embedded"] == 1
    assert site.json("index", "--rebuild")["embedded"] == 0
    site.run("stortool", "--backup", site.home / "b.zip")
    site.run("index", "--no-semantic")
    assert site.found("holiday") == []
    site.run("stortool", "--restore", site.home / "b.zip", "-w")
    assert (site.found("holiday")[0], site.json("index")["embedded"]) == ("/leave.html", 0)


def test_the_words_come_first_and_embedding_resumes_after_a_kill(kit, model):
    kit.crawl_files({f"{n}.html": page(f"<p>{word(n)} swims.", f"Otter {n}") for n in range(600)})
    run = kit.start("index", "--semantic", model)

    def stored():
        with closing(sqlite3.connect(kit.index / "crawl.db")) as db:
            return db.execute("SELECT count(*) FROM vectors").fetchone()[0]

    wait_until(stored)
    run.send_signal(signal.SIGKILL)
    run.wait()
    done = stored()
    assert kit.found(word(7)) == ["/7.html"]
    assert kit.json("index")["embedded"] == 600 - done
    assert "600 of 600" in kit.json("status")["meaning"]


def test_damage_falls_back_to_words_and_status_tells(site):
    vectors = site.index / "vectors.bin"
    vectors.write_bytes(vectors.read_bytes()[:900])
    assert (site.found("holiday"), site.found("toner")) == ([], ["/toner.html"])
    assert "vectors" in site.json("status", status=0)["repairs"][0]
    (network,) = site.data.glob("_models/*/model.onnx")
    network.write_bytes(b"torn")
    assert site.found("holiday") == ["/leave.html"]
    assert "nothing new is embedded" in site.run("status", status=1).stderr
    shutil.rmtree(network.parent)
    assert site.json("index")["embedded"] == 0
    assert site.found("holiday") == ["/leave.html"]


def test_a_model_that_is_not_there_changes_nothing(site):
    assert "cannot get tokenizer.json" in site.error("index", "--semantic", "no/model")
    assert site.found("holiday") == ["/leave.html"]


def test_the_models_runtime_starts_no_telemetry(tmp_path):
    """Its telemetry would keep a device id in the home folder."""
    pytest.importorskip("searchkit.store.embedding.model")
    command = [sys.executable, "-c", "import searchkit.store.embedding.model"]
    subprocess.run(command, cwd=ROOT, env={"HOME": str(tmp_path)}, check=True)
    assert list(tmp_path.iterdir()) == []


def test_a_models_settings_are_part_of_it(site, model):
    own = site.home / "model"
    shutil.copytree(model, own)
    (own / "1_Pooling").mkdir()
    (own / "1_Pooling" / "config.json").write_text('{"pooling_mode": "cls"}')
    before = (site.index / "vectors.bin").read_bytes().partition(b"\n")[2]
    site.run("index", "--semantic", own)
    assert (site.index / "vectors.bin").read_bytes().partition(b"\n")[2] != before
    (own / "1_Pooling" / "config.json").write_text('{"pooling_mode": "max"}')
    assert "pools by max" in site.error("index", "--semantic", own)
    with ExitStack() as stack:
        locks.take(stack, str(site.index / locks.EMBED_LOCK), "embedding")
        assert "embedding (process" in site.run("status").stdout


def test_a_hub_that_is_down_is_not_a_missing_file(kit, serve):
    kit.crawl_files(PAGES).environment["HF_ENDPOINT"] = serve({"*": Reply("", 503)}).origin
    assert "does not answer" in kit.error("index", "--semantic", "some/model")


def test_meaning_chooses_the_section(site):
    site.crawl_files(GOUT)
    for query, anchor in (("can gout be cured", "#b"), ("why do people get gout", "#c")):
        assert site.json("search", query)["results"][0]["section"]["url"].endswith(anchor)


@pytest.mark.parametrize("query", ASIDE_QUERIES)
def test_the_section_that_has_the_words_wins_over_a_closer_one(site, query):
    site.crawl_files(ASIDES)
    assert site.json("search", query)["results"][0]["section"]["title"] == "Soup"


def test_length_does_not_count_against_a_page_that_the_query_names(site):
    site.crawl_files(SHORT_AND_LONG)
    assert site.found("reasons for gout")[:2] == ["/long.html", "/short.html"]


def test_a_web_host_needs_no_model_and_no_extra(site):
    shutil.rmtree(site.data / "_models")
    site.forks_cgi = False
    reply = site.cgi(q="holiday", format="json", environment={"PYTHONPROFILEIMPORTTIME": "1"})
    assert [result["url"] for result in reply.json()["results"]] == [BASE + "leave.html"]
    assert "searchkit.index.vectors" in reply.errors
    assert not any(name in reply.errors for name in ("numpy", "onnx", "tokenizers"))


def test_a_word_is_understood_by_one_that_starts_alike(site):
    assert site.found("arrhythmically irregular") == ["/heart.html"]
    assert site.found("holidaymakers vacationing") == ["/leave.html"]


def test_the_table_tells_nothing_of_a_hidden_page(site):
    def scores():
        found = site.json("search", "cardiologists open", "--as", "", "--explain")["results"]
        return [(result["url"], round(result["explain"]["meaning"], 1)) for result in found]

    before = scores()
    site.crawl_files({"hr/plan.html": page("<p>We dismiss both cardiologists.", "Quaggaplan")})
    assert "cardiologists" in Vectors(site.folder.vectors).table.every_key()
    site.configure("access.cnf", f"Restrict {BASE}hr/ @hr")
    assert scores() == before
    site.run("remove", BASE + "hr/plan.html")
    site.run("index")
    keys = Vectors(site.folder.vectors).table.every_key()
    assert not [key for key in keys if "quaggaplan" in key or "cardiologists" in key]


def test_a_small_change_adds_its_words_and_a_large_one_makes_the_table_anew(kit, model):
    def changes_left():
        return Vectors(kit.folder.vectors).header["changes_left"]

    kit.write({f"{n}.html": page(f"<p>{word(n)} swims.", f"Otter {n}") for n in range(40)})
    kit.run("crawl", kit.files, "--base-url", BASE, "--semantic", model)
    kit.crawl_files({"new.html": page("<p>It eats crustaceanlike things.", "Food")})
    assert changes_left() == 40 // 4 - 1
    assert "crustaceanlike" in Vectors(kit.folder.vectors).table.every_key()
    kit.crawl_files({f"{n}.html": page(f"<p>{word(n)} dives.", f"Otter {n}") for n in range(20)})
    assert changes_left() == 41 // 4


def test_meaning_leaves_a_version_to_its_words(site):
    names = ("3.35.4", "3.35.5", "3.36.0")
    site.crawl_files({f"{n}.html": page(f"<p>Version {n} mends faults.", "Release") for n in names})
    (first, *_) = site.json("search", "version 3.35.5", "--explain")["results"]
    assert first["url"].endswith("3.35.5.html") and first["explain"]["meaning"] < 0.001


def test_a_file_with_any_bytes_spoiled_fails_no_search(site):
    whole, rng = Path(site.folder.vectors).read_bytes(), random.Random(1)
    start = whole.index(b"\n") + 1
    for _ in range(20):
        spoiled = bytearray(whole)
        for _ in range(8):  # the numbers that lead to others come first
            spoiled[start + rng.randrange(400)] = rng.randrange(256)
        Path(site.folder.vectors).unlink()
        Path(site.folder.vectors).write_bytes(spoiled)
        with site.library() as index:
            assert index.search("toner cartridge clinic").total >= 2
            index.search(f"related:{BASE}leave.html")


@pytest.mark.parametrize(
    "languages, expected",
    [
        ({"en": 90, "de": 10}, setting.ENGLISH_MODEL),
        ({"": 100}, setting.ENGLISH_MODEL),
        ({"de": 100}, setting.MULTILINGUAL_MODEL),
        ({"en": 60, "fr": 20, "ja": 20}, setting.MULTILINGUAL_MODEL),
    ],
)
def test_the_model_suits_the_language(languages, expected):
    assert setting.model_for(languages, 100) == expected


def test_the_model_is_chosen_once_there_are_pages(kit, serve):
    kit.write({"haus.html": page("<p>Die Häuser stehen am Fluss.", "Häuser", lang="de")})
    hub = serve({"*": Reply("", 404)})
    kit.environment["HF_ENDPOINT"] = hub.origin
    ran = kit.run("crawl", kit.files, "--base-url", BASE, "--semantic", status=1)
    assert setting.MULTILINGUAL_MODEL in ran.stderr
    assert kit.found("Fluss") == ["/haus.html"]


def test_a_run_without_spaces_is_cut_into_the_longest_keys():
    keys = {"東京", "東京都", "天気", "の"}
    found = list(words_in("Wi-Fi 東京都の天気雨", keys.__contains__))
    assert [key for key, _, _ in found] == ["wi", "fi", "東京都", "の", "天気", "雨"]
    assert found[4][1:] == (10, 12)


def test_a_word_that_is_taken_for_a_slip_keeps_its_meaning(site):
    site.crawl_files({"m.html": page("<p>Dr Holliday wrote the minutes.", "Minutes")})
    answer = site.json("search", "holiday")
    assert answer["suggestion"] == "holliday"
    assert {BASE + "m.html", BASE + "leave.html"} <= {hit["url"] for hit in answer["results"]}
