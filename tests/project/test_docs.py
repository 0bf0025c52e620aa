"""Tests that the manual, the README and the generated files agree with the code."""

import re
import subprocess
from pathlib import Path

import pytest

from searchkit import logs, programs
from searchkit.config import access, frontend, locwatch, pages, searchd, sets, spider, storage
from searchkit.store import reasons
from searchkit.web.rendering import CHOSEN, VARIABLES, built_in_templates
from searchkit.web.template_language import Templates
from tests import generated
from tests.support.kit import ROOT

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def text_of(*names):
    return "".join((ROOT / "docs" / f"{name}.md").read_text() for name in names)


def test_the_links_follow_the_table():
    assert generated.existing_links() == generated.links(), "run `make links`"


def test_the_command_reference_is_fresh():
    def words(text):  # versions of argparse wrap usage lines differently
        return text.split()

    assert words(generated.REFERENCE.read_text()) == words(generated.reference()), (
        "run `make reference`"
    )


def test_bare_searchkit_lists_the_commands_and_a_typo_gets_the_nearest(kit):
    assert set(programs.MODULES) <= set(kit.run("searchkit").stdout.split())
    assert "nearest is crawl" in kit.error("searchkit", "crawll")
    assert "make it with `crawl URL --index x`" in kit.error(
        "searchkit", "--index", "x", "search", "y"
    )
    assert "cannot name an index" in kit.error("view", "--index", "../x")


@pytest.mark.parametrize(
    ("documents", "names"),
    [
        (
            ["configuration", "ranking"],
            [*access.KEYS, *sets.KEYS, *pages.KEYS, *spider.KEYS, *searchd.KEYS, *locwatch.KEYS],
        ),
        (["configuration", "web"], frontend.KEYS),
        (["configuration"], storage.KEYS),
        (["crawling"], reasons.REASONS),
        (["templates"], [*VARIABLES, *built_in_templates()]),
    ],
)
def test_every_name_is_documented(documents, names):
    documented = set(re.findall(r"`(\w+)", text_of(*documents)))
    assert set(names) - documented == set()


def test_every_log_code_is_documented():
    assert [
        code for code, _, _ in logs.CODES.values() if str(code) not in text_of("operations")
    ] == []


def test_the_shares_in_the_manual_are_the_defaults():
    rows = re.findall(r"\| `(\w+)` \| `(\w+Weight)` \| (\d+) \|", text_of("ranking"))
    assert {signal: (key, int(share)) for signal, key, share in rows} == searchd.SIGNALS


def test_the_built_in_templates_use_known_names():
    templates = Templates()
    templates.read(str(ROOT / "searchkit" / "web" / "templates" / "default.tmpl"))
    templates.check(VARIABLES)
    assert templates.texts.keys() >= CHOSEN


@pytest.mark.parametrize("path", PAGES, ids=lambda path: path.name)
def test_links_lead_somewhere(path):
    for target in re.findall(r"\]\(([^)]+)\)", re.sub(r"(?s)```.*?```", "", path.read_text())):
        name, _, anchor = target.partition("#")
        file = Path(path.parent, name) if name else path
        assert file.exists(), target
        if anchor:
            headings = re.findall(r"(?m)^#+ (.+)", file.read_text())
            assert anchor in [
                re.sub(r"[^\w -]", "", each.lower()).replace(" ", "-") for each in headings
            ], target


def test_the_readmes_commands_run(kit):
    commands = re.findall(r"(?m)^bin/.*", (ROOT / "README.md").read_text())
    assert len(commands) > 3
    for command in commands:
        subprocess.run(
            command, shell=True, cwd=ROOT, env=kit.environment, check=True, capture_output=True
        )
