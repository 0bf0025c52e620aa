"""A large table takes little memory for each row, and is written in batches."""

import io
import os
import tracemalloc

from searchkit.store import database, tables
from tests.support.rows import URL, found, load


def table(count, state="published"):
    rows = (f"{at},Kettle,{'' if at % 3 else 'ann'},{state}\n" for at in range(count))
    return "id,name,readers,status\n" + "".join(rows)


def test_a_rerun_takes_little_memory_for_each_row(index):
    def peak_of_rerun(count):
        load(index, table(count))
        file = io.BytesIO(table(count).encode())
        tracemalloc.start()
        try:
            assert index.records(file, url=URL, name="shop").changed == 0
            return tracemalloc.get_traced_memory()[1]
        finally:
            tracemalloc.stop()

    small, large = peak_of_rerun(5_000), peak_of_rerun(20_000)
    # Room that is reserved and never touched counts too. Python's own sets take over 800.
    assert (large - small) / 15_000 < 250


def test_more_rows_can_leave_than_a_batch_holds(index, monkeypatch):
    monkeypatch.setattr(tables, "ROWS_AT_ONCE", 3)
    load(index, table(20))
    assert load(index, table(10), force=True).removed == 10
    assert found(index) == list("0123456789")
    assert load(index, table(10, "draft")).removed == 10
    assert found(index) == []


def test_a_long_log_is_emptied_while_the_index_is_built(kit, index, monkeypatch):
    monkeypatch.setattr(database, "LONG_LOG", 100_000)
    load(index, table(1))
    with database.CrawlDb(kit.folder):  # so the load's own connection does not end the log
        load(index, table(1_500))
        assert os.path.getsize(f"{kit.folder.crawl_db}-wal") < database.LONG_LOG
    assert index.search("kettle").total == 1_500
