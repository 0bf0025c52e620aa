import shutil

import pytest

from tests.support.kit import ROOT, needs, program

QUIET = ["--disable-background-networking", "--disable-component-update", "--disable-quic"]
AXE = ROOT / "node_modules" / "axe-core" / "axe.min.js"


@pytest.fixture(scope="module")
def browser():
    # Imported here, so that this folder's other tests run on a plain install.
    from playwright.sync_api import sync_playwright

    path = shutil.which("chromium-headless-shell") or program("chromium")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=path, args=QUIET)


@pytest.fixture
def tab(browser):
    """Yield a function that opens a tab. Any browser error, even a blocked style, fails a test."""
    contexts, complaints = [], []

    def note(message):
        if message.type == "error" and "status of 4" not in message.text:
            complaints.append(message.text)

    def open_tab(**options):
        contexts.append(browser.new_context(**options))
        opened = contexts[-1].new_page()
        opened.on("console", note)
        opened.on("pageerror", complaints.append)
        return opened

    yield open_tab
    for context in contexts:
        context.close()
    assert complaints == []


@pytest.fixture
def faults_of():
    """Return a function that lists what axe finds on a page, and whether the page is too wide."""
    axe = needs(AXE.exists(), "axe-core, from `npm install`") and AXE.read_text()

    def faults(view):
        view.evaluate(axe)
        violations = view.evaluate("axe.run({preload: false})")["violations"]
        found = [(each["id"], each["nodes"][0]["html"]) for each in violations]
        return found + ["too wide"] * view.evaluate(
            "document.documentElement.scrollWidth > innerWidth"
        )

    return faults
