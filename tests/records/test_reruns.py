"""A rerun loses nothing, opens nothing, and undoes no later write."""

import pytest

from tests.support.kit import BASE
from tests.support.rows import URL, found, load, put, result_at

pytestmark = pytest.mark.each_backend


def table(count=10, row="{at},Kettle {at},It boils,", header="id,name,description,readers"):
    return header + "\n" + "".join(row.format(at=at) + "\n" for at in range(count))


CLOSED = table(row="{at},Kettle {at},It boils,ann")


@pytest.mark.parametrize(
    "row", ["{at},,,", "{at},,It boils,", "{at},Kettle {at},NULL,", "{at},Kettle,<p></p>,"]
)
def test_blanked_rows_count_as_lost_and_status_says_so(kit, index, row):
    load(index, table())
    (problem,) = load(index, table(row=row)).problems
    assert problem.code == "mass_loss" and len(found(index, "+kettle +boils")) == 10
    assert "the title or all the text of 10 of its 10 rows" in kit.run("status").stdout
    assert load(index, table()).ok and index.status().held == []
    assert load(index, table(row=row), force=True).changed == 10


def test_a_blanked_row_still_closes(index):
    load(index, table())
    assert not load(index, table(row="{at},,,").replace("3,,,", "3,,,ann")).ok
    assert "3" not in found(index, user="") and len(found(index, "kettle", "")) == 9


@pytest.mark.parametrize("opening", ["", "{{}}", "*"])
def test_a_failed_join_opens_no_row(index, opening):
    load(index, CLOSED)
    joined = table(11, "{at},Kettle {at},It boils," + opening)
    (problem,) = load(index, joined).problems
    assert "would open 10 of its 10 closed rows" in problem.cause
    assert found(index, user="") == [] and len(index.status().held) == 1
    assert load(index, joined, force=True).ok and len(found(index, user="")) == 11


def test_a_few_rows_may_open_but_openings_add_up(index):
    load(index, CLOSED)
    report = load(index, CLOSED.replace(",ann", ",", 3))
    assert report.ok and "opens 3 closed rows to all" in report.warnings[0]
    assert not load(index, CLOSED.replace(",ann", ",", 6)).ok
    assert found(index, user="") == ["0", "1", "2"]


def test_a_write_that_does_not_mention_readers_keeps_them(index):
    load(index, CLOSED)
    put(index, 0, name="Quagga")
    put(index, 1, name="Quagga", readers=None)
    index.push(BASE + "p/2", "<title>Quagga</title>")
    index.remove(BASE + "p/3")
    put(index, 3, name="Quagga")
    assert load(index, CLOSED.replace("Kettle 4,It boils,ann", "Quagga,It boils,\\N")).ok
    assert (found(index, "quagga", ""), found(index, "quagga", "ann")) == ([], [*"01234"])
    without = table(11, "{at},Okapi,It boils", "id,name,description")
    report = load(index, without)
    assert "1 new row must wait" in report.problems[0].cause
    load(index, without, force=True)
    assert (found(index, user=""), len(found(index, "okapi", "ann"))) == (["10"], 11)
    put(index, 0, name="Quagga", readers=[])
    assert found(index, "quagga", "") == ["0"]


def test_an_unchanged_row_undoes_no_write(kit, index):
    load(index, table())
    put(index, 0, name="Quagga")
    index.push(BASE + "p/1", "<title>Quagga</title>")
    index.remove(BASE + "p/2")
    put(index, 3, name="Kettle 3", status="draft")
    with_cost = table(row="{at},Kettle {at},It boils,,4", header="id,name,description,readers,cost")
    for rows, options in ((table(), {}), (with_cost, {"skip": "description", "force": True})):
        report = load(index, rows, **options)
        assert (report.kept, report.warnings) == (4, [])
        assert (found(index, "quagga"), found(index, "kettle")) == (["0", "1"], [*"456789"])
    changed = with_cost.replace("Kettle 0", "Okapi").replace("Kettle 2", "Okapi")
    ran = kit.run("records", "-", "--name", "shop", stdin=changed)
    assert "undoes what a PUT, a push or a removal did to 2 rows" in ran.stderr
    assert "did to 2 unchanged rows. --overwrite" in ran.stdout
    assert found(index, "okapi") == ["0", "2"]
    assert load(index, changed, overwrite=True).kept == 0 and len(found(index)) == 10


def test_a_row_that_a_write_has_closed_stays_so_after_a_restore_and_a_rerun(kit, index):
    load(index, table())
    index.back_up(kit.home / "backup.zip")
    put(index, 0, name="Kettle", readers=["ann"])
    load(index, table(), skip="description")
    index.restore(kit.home / "backup.zip")
    assert load(index, table()).kept == 1 and "0" not in found(index, user="")


def test_a_row_that_a_restore_has_dropped_keeps_its_readers(kit, index):
    load(index, table(1))
    index.back_up(kit.home / "backup.zip")
    put(index, 7, name="Merger", readers=["ann"])
    index.restore(kit.home / "backup.zip")
    put(index, 7, name="Merger")
    assert (found(index, user=""), found(index, user="ann")) == (["0"], ["0", "7"])


def test_rows_that_came_and_went_since_a_backup_stay_out(kit, index):
    load(index, table(1))
    index.back_up(kit.home / "backup.zip")
    load(index, table(4))
    index.remove(BASE + "p/1")
    put(index, 2, name="Kettle", status="draft")
    index.restore(kit.home / "backup.zip")
    assert (load(index, table(4)).kept, found(index)) == (2, ["0", "3"])


def test_a_search_works_when_every_row_has_been_removed(index):
    load(index, table())
    index.remove(BASE + "p/", prefix=True)
    assert found(index, "kettle boils") == []


def test_a_write_outlasts_a_run_that_the_guard_held(index):
    load(index, table())
    put(index, 9, name="Quagga")
    assert not load(index, table(2)).ok
    assert load(index, table()).kept == 1 and found(index, "quagga") == ["9"]


def test_a_file_that_catches_up_with_a_write_has_the_row_again(index):
    load(index, table())
    put(index, 0, id=0, name="Quagga", description="It boils")
    for name, changed in (("Quagga", 0), ("Okapi", 1)):
        report = load(index, table().replace("Kettle 0", name))
        assert (report.changed, report.kept, report.warnings) == (changed, 0, [])


def test_an_unchanged_draft_undoes_no_write(index):
    rows = [{"id": 1, "name": "Kettle"}, {"id": 2, "name": "Mug", "status": "draft"}]
    load(index, rows, url=URL)
    put(index, 2, name="Mug", status="published")
    load(index, rows)
    assert result_at(index, 2).title == "Mug"
    rows[1]["name"] = "Recalled mug"
    assert "undoes what a PUT" in load(index, rows).warnings[0] and found(index) == ["1"]


def test_a_row_returns_once_it_is_unblocked(index):
    load(index, table())
    index.remove(BASE + "p/1", block=True)
    assert load(index, table()).blocked == 1
    index.unblock(BASE + "p/1")
    assert load(index, table()).added == 1


@pytest.mark.parametrize("is_pushed", [False, True])
def test_the_readers_of_a_draft_hold_once_it_is_published(index, is_pushed):
    load(index, [{"id": 1, "name": "Kettle"}])
    draft = {"id": 2, "name": "Merger", "status": "draft", "readers": ["ann"]}
    if is_pushed:
        index.push_records([draft])
    else:
        load(index, [{"id": 1, "name": "Kettle"}, draft])
    put(index, 2, name="Merger", status="live")
    assert (found(index, user=""), found(index, user="ann")) == (["1"], ["1", "2"])


def test_a_join_that_gives_nulls_lets_no_new_row_in(index):
    load(index, CLOSED)
    for _ in range(2):
        report = load(index, table(11, "{at},Kettle {at},It boils,NULL"))
        assert "1 new row must wait" in report.problems[0].cause and found(index, user="") == []


def test_an_export_that_loses_its_status_publishes_no_draft(index):
    rows = table(3, "{at},Kettle {at},live", "id,name,status") + "3,Quagga,draft\n"
    load(index, rows)
    for _ in range(2):
        report = load(index, table(5, "{at},Kettle {at}", "id,name"))
        assert "whether they are public" in report.problems[0].cause
        assert found(index) == [*"012"]
    assert load(index, rows.replace("draft", "")).ok and found(index, "quagga") == ["3"]


def test_a_file_under_a_new_name_keeps_out_what_the_old_one_did(index):
    rows = table(3, "{at},Kettle,quagga", "id,name,trade")
    load(index, rows, skip="trade", name="shop-may.csv")
    load(index, rows, name="shop-june.csv")
    assert (found(index, "quagga"), len(found(index))) == ([], 3)


def test_a_draft_in_a_later_file_takes_the_row_out(index):
    load(index, "id,name\n1,Kettle\n2,Quagga\n", name="shop-may.csv")
    load(index, "id,name,status\n1,Kettle,\n2,Quagga,draft\n", name="shop-june.csv")
    assert found(index) == ["1"]
