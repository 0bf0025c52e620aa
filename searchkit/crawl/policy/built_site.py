"""Knows what a site generator puts into a folder beside the pages: a sitemap, errors, a search."""

import os
import re
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from searchkit import urls
from searchkit.config.spider import SpiderConfig
from searchkit.extract.document import Unreadable
from searchkit.extract.sitemap import SitemapEntry, read_sitemap

MOST_SITEMAPS, MOST_VOTES = 200, 50
# What `static` writes.
ENTRY, BUILD, PIECES = "searchkit.js", "build.txt", "pieces"
OWN_FILES = (ENTRY, BUILD, "instant.js", "index.html", "results.js", "style.css")
MARK = "Written by `searchkit static`, which replaces it."
_SITEMAPS = ("sitemap.xml", "sitemap.xml.gz", "sitemap_index.xml", "sitemap-index.xml")
_ERRORS = re.compile(r"(?:40[0134]|410|50[0234x])(?:\.html?)?")
_NUMBERED = re.compile(r"(?!200\.)(?:\d{1,3}|\d+\.html?)")


def error_pages(names: list[str]) -> set[str]:
    """Return those of a folder's names that are such as `404.html`, unless pages are numbered."""
    if {"404.html", "404.htm", "404"}.isdisjoint(names):
        return set()
    errors = set(filter(_ERRORS.fullmatch, names))
    return set() if any(map(_NUMBERED.fullmatch, set(names) - errors)) else errors


def is_written_by_us(path: Path) -> bool:
    with suppress(OSError), path.open("rb") as file:
        return MARK.encode() in file.read(200)
    return False


def own_search(path: str, names: list[str]) -> set[str]:
    """Return those of a folder's names that `static` wrote."""
    if PIECES not in names:
        return set()
    own = {name for name in OWN_FILES if is_written_by_us(Path(path, name))}
    return own | {PIECES} if own else own


def public_address(config: SpiderConfig, path: str) -> str | None:
    """Return the address that a site was built for, if its sitemap tells."""
    votes: Counter[str] = Counter()
    for name in _SITEMAPS:
        for entry in _entries(config, Path(path, name), "file:///")[:MOST_VOTES]:
            own = _in_folder(entry.url, path, "file:///").removeprefix("file:///")
            if entry.url.startswith(urls.WEB_SCHEMES) and entry.url.endswith("/" + own):
                # Any address ends as the top does, so that says little.
                votes[entry.url.removesuffix(own)] += 10 if own else 1
    return max(votes, key=lambda base: (votes[base], -len(base)), default=None)


def _entries(config: SpiderConfig, file: Path, url: str) -> list[SitemapEntry]:
    with suppress(OSError, Unreadable):
        if file.is_file() and file.stat().st_size <= config.max_sitemap_size:
            limits = (config.max_sitemap_size, config.max_sitemap_urls)
            return read_sitemap(file.read_bytes(), url, *limits)
    return []


def listed_files(config: SpiderConfig, path: str, base: str) -> Iterator[tuple[str, int | None]]:
    """Yield the address under `base` of each file or folder that a sitemap lists, with its date."""
    waiting = [base + name for name in _SITEMAPS]
    for sitemap in waiting:
        for entry in _entries(config, Path(urls.file_of(path, base, sitemap)), sitemap):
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
