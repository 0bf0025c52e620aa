"""The vectors that a release stored are kept. Only vectors.bin is written anew."""

import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

from tests.storage.test_formats import unpack
from tests.support.kit import needs

# The pages of `tests.support.meaning`, with format 1 of vectors.bin.
SAMPLE, SAMPLE_MODEL = Path(__file__).with_name("vectors-1.tar.xz"), "80f4ac48976a8863"


def stored(kit):
    with closing(sqlite3.connect(kit.index / "crawl.db")) as db:
        return db.execute("SELECT * FROM vectors ORDER BY digest").fetchall()


@pytest.mark.parametrize("command", ["index", "status"])
def test_an_upgrade_embeds_no_passage_again(kit, model, command):
    needs(Path(model).name == SAMPLE_MODEL, "the model that the sample was made with")
    unpack(SAMPLE, kit)
    before = stored(kit)
    assert kit.found("toner") == ["/toner.html"]
    assert kit.json(command).get("embedded", 0) == 0
    assert kit.found("holiday") == ["/leave.html"]
    assert kit.json("search", "can gout be cured")["results"][0]["section"]["title"] == "Treatments"
    assert stored(kit) == before != []
