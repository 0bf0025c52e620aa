"""Knows what a site generator puts into a folder beside the pages: a sitemap and error pages."""

import os
import re
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from searchkit import urls
from searchkit.config.spider import SpiderConfig
from searchkit.extract.document import Unreadable
from searchkit.extract.sitemap import read_sitemap

MOST_SITEMAPS = 200
_SITEMAPS = ("sitemap.xml", "sitemap.xml.gz", "sitemap_index.xml", "sitemap-index.xml")
_ERRORS = re.compile(r"(?:40[0134]|410|50[0234x])(?:\.html?)?")
_NUMBERED = re.compile(r"(?!200\.)(?:\d{1,3}|\d+\.html?)")


def error_pages(names: list[str]) -> set[str]:
    """Return those of a folder's names that are such as `404.html`, unless pages are numbered."""
    if {"404.html", "404.htm", "404"}.isdisjoint(names):
        return set()
    errors = set(filter(_ERRORS.fullmatch, names))
    return set() if any(map(_NUMBERED.fullmatch, set(names) - errors)) else errors


def listed_files(config: SpiderConfig, path: str, base: str) -> Iterator[tuple[str, int | None]]:
    """Yield the address under `base` of each file or folder that a sitemap lists, with its date."""
    waiting = [base + name for name in _SITEMAPS]
    for sitemap in waiting:
        file = Path(urls.file_of(path, base, sitemap))
        with suppress(OSError, Unreadable):
            if not file.is_file() or file.stat().st_size > config.max_sitemap_size:
                continue
            limits = (config.max_sitemap_size, config.max_sitemap_urls)
            for entry in read_sitemap(file.read_bytes(), sitemap, *limits):
                url = _in_folder(entry.url, path, base)
                if url and not entry.is_sitemap:
                    yield url, entry.modified
                elif url and url not in waiting and len(waiting) < MOST_SITEMAPS:
                    waiting.append(url)


def _in_folder(url: str, path: str, base: str) -> str:
    """The site may have been built for another address, so the longest end that fits counts."""
    steps = (
        url.removeprefix(base).split("/")
        if url.startswith(base)
        else urls.path_of(url)[1:].split("/")
    )
    for start in range(1 if url.startswith(base) else max(len(steps) - (not steps[-1]), 1)):
        found = base + "/".join(steps[start:])
        for name in (found, found + ".html"):
            if os.path.exists(urls.file_of(path, base, name)):
                return name
    return ""
