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
OWN_FILES = (ENTRY, BUILD, "instant.js", "index.html", "results.js", "retry.js", "style.css")
MARK = "Written by `searchkit static`, which replaces it."
_SITEMAPS = ("sitemap.xml", "sitemap.xml.gz", "sitemap_index.xml", "sitemap-index.xml")
_ERRORS = re.compile(r"(?:40[0134]|410|50[0234x])(?:\.html?)?")
_NUMBERED = re.compile(r"(?!200\.)(?:\d{1,3}|\d+\.html?)")
# Files for robots, hosts and lawyers.
_SITE_FILES = re.compile(
    r"(?:robots|llms(?:-\w+)?|humans|(?:app-)?ads|security|3rdpartylicenses|.+\.licen[cs]e)\.txt"
    r"|(?:licen[cs]e|copying|notice|ofl)(?:-\w+)?(?:\.txt|\.md)?|cname|_headers|_redirects"
    r"|third[-_]?party[-_]?(?:notices|licen[cs]es)\.txt|(?:google|yandex_)[0-9a-f]{16}\.html",
    re.I,
)
_OTHER_INDEXES = ("searchindex.js", "search/search_index.json")  # of Sphinx and of MkDocs
_TEXTS = (".txt", ".md")
_PAYLOAD = re.compile(rb'[0-9a-f]*:(?:["\[{]|[A-Z]+["\[{])')  # of a framework's router


def is_top_of_site(names: list[str]) -> bool:
    return any(name.endswith(".html") or name in ("robots.txt", *_SITEMAPS) for name in names)


def site_files(path: str, names: list[str]) -> set[str]:
    """Return those of a built site's names that are for programs, or are a page over again."""
    found, all_names = set(filter(_SITE_FILES.fullmatch, names)), set(names)
    if "search.html" in all_names and any(Path(path, file).exists() for file in _OTHER_INDEXES):
        found.add("search.html")
    for name in (name for name in names if name.endswith(_TEXTS)):
        stem = name.rpartition(".")[0]
        is_twin = stem in all_names and stem.endswith(".html")
        is_twin |= stem == "index" and "index.html" in all_names
        if is_twin or _PAYLOAD.match(_start_of(Path(path, name))):
            found.add(name)
    return found


def _start_of(path: Path) -> bytes:
    with suppress(OSError):
        if path.is_file():
            with path.open("rb") as file:
                return file.read(200)
    return b""


def error_pages(names: list[str]) -> set[str]:
    """Return those of a folder's names that are such as `404.html`, unless pages are numbered."""
    if {"404.html", "404.htm", "404"}.isdisjoint(names):
        return set()
    errors = set(filter(_ERRORS.fullmatch, names))
    return set() if any(map(_NUMBERED.fullmatch, set(names) - errors)) else errors


def is_written_by_us(path: Path) -> bool:
    return MARK.encode() in _start_of(path)


def own_search(path: str, names: list[str]) -> set[str]:
    """Return those of a folder's names that `static` wrote."""
    if PIECES not in names:
        return set()
    written = {name for name in OWN_FILES if is_written_by_us(Path(path, name))}
    return written | {PIECES} if written else written


def public_address(config: SpiderConfig, path: str) -> str | None:
    """Return the address that a site was built for, if its sitemap tells."""
    votes: Counter[str] = Counter()
    for name in _SITEMAPS:
        for entry in _entries(config, Path(path, name), "file:///")[:MOST_VOTES]:
            listed_path = _in_folder(entry.url, path, "file:///").removeprefix("file:///")
            if entry.url.startswith(urls.WEB_SCHEMES) and entry.url.endswith("/" + listed_path):
                # Any address ends as the top does, so that says little.
                votes[entry.url.removesuffix(listed_path)] += 10 if listed_path else 1
    return max(votes, key=lambda base: (votes[base], -len(base)), default=None)


def _entries(config: SpiderConfig, file: Path, url: str) -> list[SitemapEntry]:
    with suppress(OSError, Unreadable):
        if file.is_file() and file.stat().st_size <= config.max_sitemap_size:
            limits = (config.max_sitemap_size, config.max_sitemap_urls)
            return read_sitemap(file.read_bytes(), url, *limits)
    return []


def listed_files(config: SpiderConfig, path: str, base: str) -> Iterator[tuple[str, SitemapEntry]]:
    """Yield the address under `base` of each file or folder in a sitemap, with its entry."""
    waiting = [base + name for name in _SITEMAPS]
    for sitemap in waiting:
        for entry in _entries(config, Path(urls.file_of(path, base, sitemap)), sitemap):
            url = _in_folder(entry.url, path, base)
            if url and not entry.is_sitemap:
                yield url, entry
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
