"""Checks the ranking on a judged site, and that this check fails when any signal is lost."""

from pathlib import Path

import pytest

from searchkit.config.searchd import SIGNALS
from tests.support.kit import SAMPLE_SITE
from tests.support.site import page

JUDGED = Path(__file__).with_name("judged.tsv")
BETWEEN = "and then we put the kettle on, sat down on the long bench and talked about"


def meta(name, content):
    return f'<meta name="{name}" content="{content}">'


# For each signal, a page to which ties go, and one that should come before it.
NOTES = {
    "text-a": page("We lifted rhubarb, the onions and the garlic."),
    "text-z": page("We lifted rhubarb, red rhubarb, old rhubarb."),
    "coverage-a": page("Sawfly, sawfly, sawfly!"),
    "coverage-z": page(f"We dug {BETWEEN} gooseberry {BETWEEN * 3} netting."),
    "coverage-b": page(f"{f'We hoed {BETWEEN} it. ' * 9} A gooseberry."),
    "coverage-c": page(f"{f'We mowed {BETWEEN} it. ' * 9} Some netting."),
    "title-a": page("Bake it.", "Quince with sugar, cloves, lemon, honey and cream"),
    "title-z": page("Boil it.", "Quince jelly"),
    "headings-a": page("<p>Our fennel bolts<h2>Dry weeks again</h2>", "Monday"),
    "headings-z": page("<h2>Our fennel bolts</h2><p>Hot weeks again", "Friday"),
    "keywords-a": page("Pick chard now."),
    "keywords-z": page("Pick chard too.", head=meta("keywords", "chard")),
    "description-a": page("Pick sorrel now."),
    "description-z": page("Pick sorrel too.", head=meta("description", "On sorrel")),
    "url-a": page("Cut lovage now.", "Monday"),
    "url-z-lovage": page("Cut lovage too.", "Friday"),
    "link_text-a": page("A medlar rots."),
    "link_text-z": page("A medlar keeps."),
    "name-a": page("<h2>Frame, cold lids</h2><p>Open.", "Monday"),
    "name-z": page("<h2>Frame, cold</h2><p>Lids shut.", "Friday"),
    "nearness-a": page(f"Brew {BETWEEN} nettle."),
    "nearness-z": page(f"Hens {BETWEEN} brew, nettle."),
    "form-a": page("We graft in May."),
    "form-z": page("Some grafting in May."),
    "popularity-a": page("A damson fell."),
    "popularity-z": page("A damson grew."),
    "list": page(
        '<p>See <a href="link_text-a.html">one</a> or <a href="link_text-z.html">medlar jam</a>'
        ', and then <a href="popularity-z.html">this one</a>.'
    ),
}


@pytest.fixture(scope="module")
def site(shared_kit):
    files = (path for path in SAMPLE_SITE.rglob("*.html"))
    shared_kit.write({str(path.relative_to(SAMPLE_SITE)): path.read_bytes() for path in files})
    return shared_kit.crawl_files({f"notes/{name}.html": text for name, text in NOTES.items()})


def failing_kinds(kit, settings):
    kit.configure("searchd.cnf", settings)
    kinds = kit.json("evaluate", JUDGED)["kinds"]
    assert kinds.keys() > SIGNALS.keys()
    return {kind for kind, scores in kinds.items() if scores["mrr"] < 1}


@pytest.mark.each_backend
def test_every_judged_page_comes_first(site):
    assert failing_kinds(site, "") == set()


@pytest.mark.parametrize("signal", SIGNALS)
def test_the_check_fails_without_a_signal(site, signal):
    assert signal in failing_kinds(site, f"{SIGNALS[signal][0]} 0")
