"""Removed text leaves every kept generation, and those can still be gone back to."""

import shutil

import pytest

from searchkit import Index
from tests.support.kit import BASE
from tests.support.rows import on_disk
from tests.support.site import page


def found(index, query):
    return sorted(result.url.removeprefix(BASE) for result in index.search(query).results)


@pytest.fixture
def index(kit):
    files = {f"{at}.html": page(f"Otter number {at}.") for at in range(30)}
    files["secret.html"] = page('A quagga, and an <a href="0.html">okapi</a> otter.')
    kit.crawl_files(files)
    with Index(kit.data) as opened:
        yield opened


@pytest.mark.parametrize("rebuild", [False, True])
def test_a_rollback_outlasts_a_removal(kit, index, rebuild):
    index.push(BASE + "new.html", page("A numbat."))
    if rebuild:
        index.publish(rebuild=True)
        index.push(BASE + "new.html", page("A bilby."))
    assert found(index, "okapi") == ["0.html", "secret.html"]
    index.remove(BASE + "secret.html")
    assert not index.status().problems
    stored = on_disk(kit.index / "generations")
    assert "otter" in stored and "quagga" not in stored and "okapi" not in stored
    index.roll_back()
    assert found(index, "numbat bilby") == (["new.html"] if rebuild else [])
    assert found(index, "quagga okapi") == [] and index.search("otter").total == 30


def test_text_is_erased_while_publishing_is_paused(kit, index):
    index.push(BASE + "new.html", page("A numbat."))
    index.roll_back()
    index.remove(BASE + "secret.html")
    health = index.status()
    assert health.paused and not health.held and "quagga" not in on_disk(kit.index)
    assert found(index, "numbat") == [] and index.search("otter").total == 30


def test_an_older_copy_of_the_store_is_compared_whole(kit, index):
    shutil.copy(kit.index / "crawl.db", kit.home / "older.db")
    for at in range(3):
        index.push(f"{BASE}new{at}.html", page(f"Numbat {at}."))
    shutil.copy(kit.home / "older.db", kit.index / "crawl.db")
    index.push(BASE + "later.html", page("A later numbat."))
    assert found(index, "numbat") == ["later.html"]
