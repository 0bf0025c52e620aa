"""Searching by meaning, with the real model. It is fetched once, unless MODEL names a folder."""

import os
import shutil
import signal
import sqlite3
import subprocess
import sys
from contextlib import ExitStack, closing

import pytest

from searchkit.layout import IndexFolder
from searchkit.storage import locks
from searchkit.store.embedding import models
from searchkit.store.embedding.setting import DEFAULT_MODEL
from tests.support.kit import BASE, ROOT, needs, wait_until
from tests.support.site import Reply, page, word

pytestmark = pytest.mark.each_backend
PAGES = {
    "leave.html": page(
        "<p>Each employee gets 25 paid days off a year, for vacations.", "Annual leave"
    ),
    "heart.html": page(
        "<p>Our clinic opens at nine.<h2 id=a>Arrhythmia</h2><p>The heart beats too fast.",
        "Clinic",
    ),
    "toner.html": page("<p>Order a new cartridge for the printer from the front desk.", "Toner"),
}


@pytest.fixture(scope="session")
def model():
    """The default model's folder, which is kept from one run of the tests to the next."""
    folder = IndexFolder(str(ROOT / ".model_cache"))
    os.makedirs(folder.data, exist_ok=True)
    with pytest.MonkeyPatch.context() as patch:
        patch.delenv("no_proxy")
        try:
            identity = models.install(folder, os.environ.get("MODEL", DEFAULT_MODEL))
        except Exception as error:
            needs(False, f"the model ({error})")
    return os.path.join(folder.models, identity)


@pytest.fixture
def site(kit, model):
    kit.environment["HF_HUB_OFFLINE"] = "1"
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
    assert (site.found("holiday"), site.found("toner")) == ([], ["/toner.html"])
    assert "words alone" in site.run("status", status=1).stderr
    shutil.rmtree(network.parent)
    assert site.json("index")["embedded"] == 0
    assert site.found("holiday") == ["/leave.html"]


def test_a_model_that_is_not_there_changes_nothing(site):
    assert "cannot get tokenizer.json" in site.error("index", "--semantic", "no/model")
    assert site.found("holiday") == ["/leave.html"]


def test_the_models_runtime_starts_no_telemetry(tmp_path):
    """Its telemetry would keep a device id in the home folder."""
    pytest.importorskip("searchkit.text.model")
    command = [sys.executable, "-c", "import searchkit.text.model"]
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
    sections = (
        "<h2 id=a>What is gout?</h2><p>Gout is a disease."
        "<h2 id=b>Treatments</h2><p>Rest and ice.<h2 id=c>Causes</h2><p>Uric acid."
    )
    site.crawl_files({"gout.html": page(sections, "Gout")})
    for query, anchor in (("can gout be cured", "#b"), ("why do people get gout", "#c")):
        assert site.json("search", query)["results"][0]["section"]["url"].endswith(anchor)
