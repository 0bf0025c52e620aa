"""A page that was fetched with credentials shows nobody the sentences of a page closed to them."""

import pytest

from searchkit import Index
from tests.support.kit import path_of
from tests.support.site import Reply, links, page, plain

pytestmark = pytest.mark.each_backend
SECRET = "The Leeds office closes in May, as the quagga report advises. Pay is okapi."
PLAN = page(f"<h1>Tapir plan</h1><p>{SECRET}", "Tapir plan")
OWN = "Our canteen opens at noon on every working day."
FILLER = {f"/p{at}": page(f"<p>Nothing but page number {at}.", f"P{at}") for at in range(30)}


@pytest.fixture
def wiki(kit, serve):
    site = serve({})
    kit.configure("secrets.cnf", f"Auth {site.host} crawler secret")
    with Index(kit.data) as site.index:
        yield site


def crawl(wiki, pages):
    wiki.pages |= pages
    wiki.pages["/"] = links(*(path for path in wiki.pages if path != "/"))
    wiki.index.crawl(wiki.url)


def found(wiki, query, user):
    answer = wiki.index.search(query, as_user=user, correct=False, limit=50)
    return sorted(path_of(result.url) for result in answer.results)


def test_shared_sentences_are_withheld_with_no_link(kit, wiki):
    long = "Minutes were taken by the clerk, and then read out. " * 40
    crawl(
        wiki,
        {
            "/hr/plan": PLAN,
            "/minutes": page(f"<p>{OWN} Somebody said: {SECRET}", "Minutes"),
            "/long": page(f"<p>{long}{SECRET} {long}{OWN}", "Long"),
        },
    )
    kit.configure("access.cnf", f"Restrict {wiki.url}hr/ ann")
    for _ in ("at once", "after index"):
        assert found(wiki, "quagga okapi leeds", "bob") == []
        assert found(wiki, "quagga", "ann") == ["/hr/plan", "/long", "/minutes"]
        assert found(wiki, "canteen", "bob") == ["/long", "/minutes"]
        for path in ("minutes", "long"):
            text = wiki.index.read(wiki.url + path, as_user="bob").text
            assert OWN in text and "quagga" not in text and "okapi" not in text
        wiki.index.publish()
    assert f"for what it repeats from {wiki.url}hr/plan" in kit.run("why", wiki.url + "long").stdout


def test_a_history_or_an_export_is_as_closed_as_its_page(kit, wiki):
    forms = {
        "/w?title=Tapir_plan&action=history": page("<p>Ann: added the numbat figures", "History"),
        "/w?title=Tapir_plan&oldid=3": page("<p>An earlier wording, about the numbat.", "Old"),
        "/export/Tapir_plan": plain(f"== Tapir plan ==\n{SECRET}"),
        "/old/7": page(f"<p>Revision of 3 May<p>{SECRET}", "Tapir plan: revision 7"),
        "/wiki/Tapir_plan/copy": PLAN,
    }
    lunch = {"/wiki/Lunch": page(f"<p>{OWN}", "Lunch"), "/w?title=Lunch&oldid=2": page(OWN, "Old")}
    crawl(wiki, {"/wiki/Tapir_plan": PLAN} | forms | lunch)
    kit.configure("access.cnf", f"Restrict {wiki.url}wiki/Tapir ann")
    for _ in ("at once", "after index"):
        assert found(wiki, "tapir quagga okapi numbat", "bob") == []
        assert len(found(wiki, "numbat", "ann")) == len(found(wiki, "canteen", "bob")) == 2
        wiki.index.publish()
    wiki.pages["/wiki/Tapir_plan"] = Reply("", 404)
    wiki.index.crawl()
    assert found(wiki, "numbat", "bob") == []


def test_a_copy_closes_with_its_page_whichever_stands_for_both(kit, wiki):
    minutes = page(f"<p>{OWN} {SECRET}", "Minutes")
    crawl(wiki, {"/a": PLAN, "/bb": PLAN, "/minutes": minutes})
    for closed in ("a", "bb"):
        kit.configure("access.cnf", f"Restrict {wiki.url}{closed} ann")
        assert (found(wiki, "quagga", "bob"), found(wiki, "canteen", "bob")) == ([], ["/minutes"])


def test_closing_a_history_or_a_listing_does_not_close_the_page(kit, wiki):
    kit.configure("access.cnf", f"Restrict {wiki.url}w?title ann\nRestrict {wiki.url}hr ann")
    listing = page(f'<h2><a href="/wiki/Lunch">Lunch</a></h2><p>{OWN}', "Dashboard")
    lunch = page(f"<h1>Lunch</h1><p>{OWN}", "Lunch")
    crawl(wiki, {"/wiki/Lunch": lunch, "/w?title=Lunch&oldid=2": page(OWN, "Old"), "/hr": listing})
    assert found(wiki, "canteen", "bob") == ["/wiki/Lunch"]


def test_a_push_that_closes_the_source_withholds_what_was_published_before(wiki):
    crawl(wiki, {"/minutes": page(f"<p>{OWN} {SECRET}", "Minutes")} | FILLER)
    closed = page(f"<p>{SECRET}", "Plan", '<meta name="searchkit:readers" content="ann">')
    assert found(wiki, "quagga", "bob") == ["/minutes"]
    wiki.index.push(wiki.url + "plan", closed)
    assert (found(wiki, "quagga", "bob"), found(wiki, "canteen", "bob")) == ([], ["/minutes"])
    wiki.index.push(wiki.url + "plan", page(f"<p>{SECRET}", "Plan"))
    assert found(wiki, "quagga", "bob") == ["/minutes", "/plan"]


def test_a_short_sentence_is_withheld_too(kit, wiki):
    kit.configure("access.cnf", f"Restrict {wiki.url}hr/ ann")
    plan = page(f"<p>{SECRET} Quentin is fired. We tell him on Monday, after lunch.", "Plan")
    crawl(wiki, {"/hr/plan": plan, "/minutes": page(f"<p>{OWN} Quentin is fired. {OWN}", "Log")})
    assert (found(wiki, "quentin", "bob"), found(wiki, "canteen", "bob")) == ([], ["/minutes"])


def test_a_page_is_no_view_for_having_another_in_its_title(kit, wiki):
    kit.configure("access.cnf", f"Restrict {wiki.url}hr/ ann")
    referral = page(f"<p>{OWN} {SECRET}", "Referral pay")
    crawl(wiki, {"/hr/pay": page(f"<p>{SECRET}", "Pay"), "/referral": referral})
    assert (found(wiki, "quagga", "bob"), found(wiki, "canteen", "bob")) == ([], ["/referral"])


def test_a_revision_that_has_only_a_number_goes_by_its_title(kit, wiki):
    old = {"/index.php?oldid=3": page("<p>An earlier wording, about the numbat.", "Tapir plan")}
    crawl(wiki, {"/wiki/Tapir_plan": PLAN, "/index.php?oldid=4": page(OWN, "Lunch")} | old)
    kit.configure("access.cnf", f"Restrict {wiki.url}wiki/Tapir ann")
    assert (found(wiki, "numbat", "bob"), len(found(wiki, "canteen", "bob"))) == ([], 1)


@pytest.mark.parametrize("is_rule_later", [False, True])
def test_a_view_closes_with_a_page_that_no_crawl_has_read(kit, wiki, is_rule_later):
    rule = f"Restrict {wiki.url}wiki/Tapir ann"
    kit.configure("access.cnf", "# no rules" if is_rule_later else rule)
    views = {"Tapir_plan": PLAN, "Lunch": page(OWN, "Lunch")}
    crawl(wiki, FILLER | {f"/w?action=edit&title={name}": view for name, view in views.items()})
    kit.configure("access.cnf", rule)
    wiki.index.publish()
    assert (found(wiki, "quagga", "bob"), len(found(wiki, "canteen", "bob"))) == ([], 1)
    assert len(found(wiki, "quagga", "ann")) == 1
