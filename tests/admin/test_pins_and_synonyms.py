"""Pins match loosely and may lead outside the index, and synonyms are stored beside them."""

import pytest

from tests.support.kit import BASE
from tests.support.site import page

pytestmark = pytest.mark.each_backend
PAGES = {
    "visit.html": page("<p>We are there from nine.", "Visit"),
    "hr/pay.html": page("<p>Opening a salary account.", "Pay"),
    "clock.html": page("<p>The opening hour of the play.", "Clock"),
}


def test_a_pin_matches_any_case_order_and_ending(kit):
    kit.crawl_files(PAGES).run("pin", "opening hours", BASE + "visit.html")
    for query, fits in (
        ("Hour opening?", True),
        ("opening -hours", False),
        ("your opening hours", False),
    ):
        assert ("/visit.html" in kit.found(query)) == fits, query
    kit.run("pin", "--contains", "opening hours", BASE + "visit.html")
    assert kit.found("your opening hours today")[0] == "/visit.html" and len(kit.rows("pin")) == 1


def test_a_pin_outside_the_index_shows_nothing_closed(kit):
    def titles(*options):
        return [hit["title"] for hit in kit.json("search", "play", *options)["results"]]

    kit.crawl_files(PAGES)
    assert "needs a title" in kit.error("pin", "play", "https://tickets.test/", status=1)
    kit.run("pin", "play", "javascript:alert(1)", "--title", "x", status=None)
    kit.run("pin", "play", "https://tickets.test/", "--title", "Tickets", "--text", "Book here")
    kit.run("pin", "play", BASE + "hr/pay.html", "--title", "Wages")
    kit.run("pin", "play", BASE + "hr/new.html", "--title", "Cuts")
    assert [titles("--limit", 3, "--page", n) for n in (1, 2)] == [
        ["Tickets", "Cuts", "Wages"],
        ["Clock"],
    ]
    kit.configure("access.cnf", f"Restrict {BASE}hr/ clerk")
    assert titles("--as", "") == ["Tickets", "Clock"]
    kit.configure("searchd.cnf", "RequireUser yes")
    assert titles("--as", "") == []


def test_synonyms_act_at_once_and_are_in_backups(kit):
    kit.crawl_files(PAGES).cgi(q="wage slip")
    (effect,) = kit.rows("synonyms", "--dry-run", "wage slip", "salary")
    assert (effect["total_before"], effect["first"], kit.found("wage slip")) == (0, "Pay", [])
    kit.run("synonyms", "wage slip", "salary")
    assert kit.found("wage slips") == ["/hr/pay.html"] and kit.json("mend")["fault"] == "mended"
    kit.run("stortool", "--backup", kit.home / "a.zip")
    kit.run("synonyms", "--remove", "Salary", "wage slip")
    assert kit.found("wage slip") == [] and "different" in kit.error("synonyms", "a", "A")
    kit.run("stortool", "--restore", kit.home / "a.zip", stdin="yes\n")
    assert kit.found("wage slip") == ["/hr/pay.html"]
