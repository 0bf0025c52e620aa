"""An export is made for its owner. What its site would not show is not published."""

import pytest

from searchkit import UsageError
from tests.support.kit import BASE
from tests.support.rows import URL, found, load, on_disk, put, result_at, roles

INTERNAL = (
    "cost, Unit Cost (€), costPrice, COGS, margin, purchase_price, Wholesale price, Supplier, "
    "supplier_sku, password, user_pass, PasswordHash, api_key, APIKey, access-token, secret, "
    "Internal notes, private_note, Purchase note, admin comments, Download URL, download_link, "
    "Salary, hourly wage, DOB, date_of_birth, Birthday, IBAN, bank account, SSN, passport_no, "
    "National ID, tax_id, Einkaufspreis, Пароль, landedcost, grossmargin, basesalary, "
    "notes_for_staff, sortcode, Home address, Personal mobile, Next of kin, Ethnicity, Sick days"
).split(", ")
HARMLESS = (
    "costume, shipping_cost, keywords, keyboard, key, internal_memory, private_bathroom, notes, "
    "birthplace, salt, vendor, pincode, tax_code, bypass, power bank, max_tokens, "
    "exposure_compensation, private_label, cost_per_night, accepts_credit_card, card_readers, "
    "homepage, home_delivery, disability_access"
).split(", ")
SHOP = "id,name,brand,trade,blurb\n" + "".join(
    f"{at},Kettle {at},Acme,quagga,{'It boils. ' * 25}okapi\n" for at in range(8)
)
WOO_HEADER = (
    "ID,Type,SKU,Name,Published,Visibility in catalog,Description,Stock,Sale price,Regular price,"
    "Date sale price starts,Categories,Parent,Attribute 1 name,Attribute 1 value(s),"
    "Attribute 1 visible,Meta: _factory,Download 1 URL\n"
)
WOO = WOO_HEADER + (
    '1,simple,a,Album,1,visible,Ten songs.\\nLive.,77,5,9,2999-01-01,"Rock\\, hard, Live",,'
    "Bin,quagga,0,okapi,https://site.test/files/tapir.mp3\n"
    "2,simple,b,Hidden,1,hidden,,,,9,,,,,,,,\n"
    "3,simple,c,Unsought,1,catalog,,,,9,,,,,,,,\n"
    "4,variation,d-red,Coat - Red,1,visible,,,,9,,,d,,,,,\n"
    "5,variable,d,Coat,-1,visible,,,,,,,,,,,,\n"
    "6,simple,e,Cap,1,search,,,4,9,2020-01-01,,,Colour,Teal,1,,\n"
)


def test_a_column_is_withheld_by_its_name(index):
    row = {"id": 1, "name": "Kettle"} | dict.fromkeys(INTERNAL, "quagga")
    became = roles(load(index, [row | dict.fromkeys(HARMLESS, "okapi")]))
    assert [name for name, role in became.items() if role == "withheld"] == INTERNAL
    assert (found(index, "quagga"), found(index, "okapi")) == ([], ["1"])


def test_a_column_is_withheld_by_its_values(index):
    secret = {
        "a": "$2y$10$" + "N9qo8uLOickgx2ZMRZoMye" * 2,
        "b": "sk_test_" + "quaggaquagga1234",
        "c": "DE89 3704 0044 0532 0130 00",
        "d": "078-05-1120",
        "e": "4111 1111 1111 1111",
        "f": "https://cdn.site.test/album.zip?X-Amz-Signature=abc",
        "g": "postgres://shop:quagga@db.site.test/shop",
    }
    harmless = {"h": "4006381333931", "i": "DE89 3704 0044 0532 0130 01", "j": BASE + "manual.pdf"}
    became = roles(load(index, [{"id": 1, "name": "Kettle"} | secret | harmless]))
    assert [name for name, role in became.items() if role == "withheld"] == list(secret)


def test_a_column_within_a_cell_is_withheld_too(index):
    load(index, 'id,name,facts\n1,Kettle,"{""colour"": ""teal"", ""cost"": ""quagga""}"\n')
    assert (found(index, "facts_colour:teal"), found(index, "quagga")) == (["1"], [])


def test_rows_that_are_not_public_are_left_out(index):
    hiding = [
        {"Status": state} for state in "Draft private hidden unpublished trash deleted".split()
    ]
    hiding += [{"published": False}, {"visible": "no"}, {"is_active": 0}, {"isPublished": "f"}]
    hiding += [{"draft": True}, {"Hidden": "TRUE"}, {"deleted": 1}, {"deleted_at": "2024-05-06"}]
    hiding += [{"state": "inactive"}, {"status": "Disabled"}, {"deleted_at": "May 6, 2024"}]
    hiding += [{"post_status": "pending"}, {"post_password": "quagga"}]
    hiding += [{"Veröffentlicht": -1}, {"Visibilité dans le catalogue": "hidden"}]
    showing = [{}, {"Status": "sold"}, {"published": "2024-05-06"}, {"draft": False}]
    showing += [{"deleted_at": None}, {"author": {"active": False}}, {"visible": ""}]
    rows = [{"id": at, "name": "Kettle"} | row for at, row in enumerate(showing + hiding)]
    report = load(index, [*rows, {"name": "No address yet", "Status": "draft"}])
    assert (report.added, sum(report.left_out.values())) == (len(showing), len(hiding) + 1)
    assert "quagga" not in repr(report)
    why = index.why(f"{BASE}p/{len(showing)}")
    assert (why.reason, why.detail) == ("not_public", "Status is Draft")
    assert load(index, rows, all_rows=True).added == len(hiding)
    assert load(index, rows).removed == len(hiding)
    assert len(found(index)) == len(showing)


def test_the_command_says_what_it_kept_out_and_how_to_change_that(kit):
    rows = "id,name,unit cost,status\n1,Kettle,3,\n2,Mug,1,draft\n"
    said = kit.run("records", "-", "--url", URL, stdin=rows).stdout
    assert "Left out 1 row as not public: status is draft (1). --all-rows" in said
    assert "Withheld 1 column: unit cost." in said and "--field 'unit cost'" in said
    kit.run("records", "-", "--all-rows", "--field", "unit cost", stdin=rows)
    assert kit.found("unit_cost:1") == ["/p/2"]


def test_of_woocommerces_export_only_what_customers_see(index):
    load(index, WOO)
    assert found(index) == ["1", "6"]
    assert found(index, "quagga okapi tapir 77") == []
    album = result_at(index, 1)
    assert album.snippet == "Ten songs. Live."
    assert album.fields == {
        "category": ["Rock, hard", "Live"],
        "id": [1],
        "price": [9],
        "sku": ["a"],
    }
    assert found(index, "teal price:4") == ["6"]


def test_of_shopifys_export_only_what_customers_see(index):
    rows = (
        "Handle,Title,Vendor,Status,Variant SKU,Variant Inventory Qty,Variant Price,Label\n"
        "cap,Cap,Acme,active,c1,7,9,quagga\nold,Old cap,Acme,archived,o1,0,9,\nold,,,,o2,0,9,\n"
    )
    load(index, rows, url=BASE + "p/{handle}")
    assert found(index) == ["cap"]
    assert sorted(result_at(index, "cap").fields) == ["brand", "in_stock", "price", "sku"]


@pytest.mark.parametrize("name", ["reader", "Readers list", "allowed_readers", "Visible to"])
def test_a_column_that_is_almost_readers_is_an_error(index, name):
    rows = f"id,name,{name}\n1,Merger,ann\n"
    with pytest.raises(UsageError, match="rename it to `readers`"):
        load(index, rows)
    assert not index.exists()
    with pytest.raises(UsageError, match="rename it to `readers`"):
        put(index, 1, name="Merger", **{name: "ann"})
    load(index, rows, field=name)
    assert load(index, rows).ok and found(index, "ann", "") == ["1"]


def test_choices_are_remembered_and_a_new_column_is_withheld(index):
    rows = "id,label,name,about,trade,cost\n1,Kettle,k-1,It boils,quagga,3\n"
    load(index, rows, title="label", text="about", skip="trade", field="cost")
    rerun = rows.replace("cost\n", "cost,colour\n").replace("3\n", "4,teal\n")
    for _ in range(2):
        assert roles(load(index, rerun, url=None))["colour"] == "withheld"
        kettle = result_at(index, 1)
        assert (kettle.title, kettle.snippet) == ("Kettle", "It boils")
        assert kettle.fields == {"cost": [4], "id": [1], "name": ["k-1"]}
    row = {"id": 2, "label": "Mug", "about": "Holds tea", "Trade": "quagga", "colour": "teal"}
    (pushed,) = index.push_records([row | {"cost": 1, "password": "okapi"}])
    assert (pushed.url, pushed.withheld) == (BASE + "p/2", ["Trade", "colour", "password"])
    assert (result_at(index, 2).title, found(index, "cost:1")) == ("Mug", ["2"])
    assert found(index, "quagga teal okapi") == []
    with pytest.raises(UsageError, match="a table keeps the column"):
        index.push_records([row], field="trade")
    load(index, rerun, field=["colour", "trade"])
    assert found(index, "+quagga +teal") == ["1"]


def test_pushed_rows_with_no_table_are_as_safe(index):
    pushed = put(index, 1, name="Plumber", salary="quagga")
    assert (pushed.withheld, found(index, "quagga")) == (["salary"], [])
    index.push_records([{"name": "Plumber", "salary": "quagga"}], url=BASE + "p/1", field="salary")
    put(index, 2, name="Joiner", salary="quagga")
    assert found(index, "quagga") == ["1", "2"]
    pushed = put(index, 1, name="Plumber", status="draft")
    assert (pushed.indexed, pushed.reason, pushed.is_failure) == (False, "not_public", False)
    assert found(index) == ["2"]


@pytest.mark.each_backend
def test_withholding_reaches_every_stored_row_and_outlives_a_restore(kit, index):
    load(index, SHOP)
    put(index, 0, name="Written", trade="quagga", blurb="okapi")
    put(index, 50, name="Added", trade="quagga", blurb="okapi")
    index.back_up(kit.home / "backup.zip")
    assert len(found(index, "+quagga +okapi")) == 9 and "okapi" in on_disk(kit.index)
    cut = "".join(SHOP.splitlines(keepends=True)[:3])
    assert not load(index, cut, skip=["trade", "blurb"]).ok  # the guard keeps six rows
    assert (found(index, "quagga okapi"), len(found(index))) == ([], 9)
    assert "quagga" not in on_disk(kit.index) and "okapi" not in on_disk(kit.index)
    for lose_crawl_db in (False, True):
        if lose_crawl_db:
            (kit.index / "crawl.db").unlink()
        index.restore(kit.home / "backup.zip")
        assert (found(index, "quagga okapi"), len(found(index))) == ([], 9)
        load(index, SHOP)
        assert found(index, "quagga okapi") == []
    index.restore(kit.home / "backup.zip")
    index.roll_back()
    assert (found(index, "quagga okapi"), len(found(index))) == ([], 9)
    index.publish()
    assert index.status().healthy and "okapi" not in on_disk(kit.index)


def test_a_rollback_undoes_the_run_but_not_its_withholding(index):
    load(index, SHOP)
    load(index, SHOP.replace("Kettle 1", "Samovar"), skip="trade")
    index.roll_back()
    assert (found(index, "quagga samovar"), len(found(index, "kettle"))) == ([], 8)


def test_withholding_acts_while_publishing_is_paused(kit, index):
    load(index, SHOP)
    index.push(BASE + "p/about", "<p>A page")
    index.publish(rebuild=True)
    index.roll_back()
    assert not load(index, SHOP, skip="trade").ok
    assert found(index) == ["about"]
    index.publish()
    assert (found(index, "quagga"), len(found(index))) == ([], 9)
    assert "quagga" not in on_disk(kit.index)


def test_a_row_that_becomes_a_draft_stays_out(kit, index):
    public = "id,name,status\n1,Kettle,\n2,Quagga,\n"
    load(index, public)
    index.back_up(kit.home / "backup.zip")
    assert load(index, public.replace("Quagga,", "Quagga,draft")).removed == 1
    index.roll_back()
    assert found(index) == ["1"]
    index.restore(kit.home / "backup.zip")
    assert found(index) == ["1"]
    load(index, public)
    assert found(index) == ["1", "2"]


def test_one_secret_does_not_cost_a_published_column(index):
    rows = [{"id": at, "name": "Kettle", "code": f"okapi {at}"} for at in range(5)]
    load(index, rows)
    rows[0]["code"] = "postgres://shop:quagga@db.site.test/shop"
    assert roles(load(index, rows))["code"] == "field"
    assert (found(index, "quagga"), found(index, "okapi")) == ([], [*"1234"])


def test_an_object_in_a_list_that_is_not_public_is_left_out(index):
    reviews = [{"says": "okapi", "status": "approved"}, {"says": "quagga", "status": "hidden"}]
    load(index, [{"id": 1, "name": "Kettle", "reviews": reviews}])
    assert (found(index, "quagga"), found(index, "okapi")) == ([], ["1"])
