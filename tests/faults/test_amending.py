"""Tests that incremental updates give the same index as a first crawl does."""

import random

import pytest

from searchkit.search.searcher import Searcher
from tests.faults import amount
from tests.faults.corpus import documents, matched, random_page, ranked
from tests.support.kit import BASE, Kit
from tests.support.site import word

pytestmark = pytest.mark.each_backend

PAGES = 90


def contents(kit):
    with Searcher(kit.folder) as searcher:
        words = searcher.index.words_starting("", 10_000)
    return documents(kit), matched(kit, f"link:{BASE}3.html"), words


def change_something(kit, rng):
    """Add, change, remove, copy or move a page."""
    old, new = rng.choice(sorted(kit.files.iterdir())), kit.files / f"{rng.randrange(100)}.html"
    match rng.randrange(5):
        case 0:
            new.write_text(random_page(rng, 100) + word(rng.randrange(100, 200)), "utf-8-sig")
        case 1:
            old.write_text(random_page(rng, 100), "utf-8-sig")
        case 2:
            old.unlink()
        case 3:
            new.write_bytes(old.read_bytes())
        case 4:
            old.replace(new)


@pytest.mark.parametrize("seed", range(amount(1, 15)))
def test_any_changes_end_where_a_first_crawl_does(kit, seed):
    rng, fresh = random.Random(seed), Kit(kit.home / "fresh")
    if (kit.index / "storage.cnf").exists():
        fresh.configure("storage.cnf", (kit.index / "storage.cnf").read_text().strip() + "-fresh")
    kit.crawl_files({f"{n}.html": random_page(rng, 100) for n in range(PAGES)})
    amended = 0
    for _ in range(amount(4, 10)):
        for _ in range(rng.randint(1, 2)):
            change_something(kit, rng)
        publication = kit.json("crawl", status=0)["index"]
        amended += publication["published"] and not publication["refreshed"]
        fresh.run("stortool", "-C", "-w", status=None)
        fresh.run("crawl", kit.files, "--base-url", BASE)
        assert contents(kit) == contents(fresh)
        if publication["refreshed"]:
            assert ranked(kit) == ranked(fresh)
    assert amended >= 2
    kit.run("index", "--rebuild", "-j", 1)
    assert (contents(kit), ranked(kit)) == (contents(fresh), ranked(fresh))
