"""Finds a browser for rendering, or tells how to get one. It imports nothing heavy."""

import shlex
import shutil
import sys
from importlib.util import find_spec

from searchkit.errors import CrawlError

_PROGRAMS = (
    "chromium-headless-shell",  # which opens a page in a third of the time
    "chromium",
    "chromium-browser",
    "google-chrome",
    "google-chrome-stable",
)
_PYTHON = shlex.quote(sys.executable)
_INSTALL_BROWSER = f"{_PYTHON} -m playwright install --with-deps chromium"


def system_chromium() -> str | None:
    return next(filter(None, map(shutil.which, _PROGRAMS)), None)


def lacking_extra() -> CrawlError | None:
    if find_spec("playwright"):
        return None
    steps = [f"{_PYTHON} -m pip install playwright"]
    steps += [] if system_chromium() else [_INSTALL_BROWSER]
    return CrawlError(
        "rendering needs the extra `render`",
        f"run `{' && '.join(steps)}`, and crawl again",
        code="no_browser",
    )


def lacking_browser(detail: str) -> CrawlError:
    return CrawlError(
        f"Chromium does not start ({detail})",
        f"run `{_INSTALL_BROWSER}`, and crawl again",
        code="no_browser",
    )
