"""Keeps a crawl out of traps, and away from the other addresses that no source may fetch.

`screen` goes by the address alone. Calendars, and servers that answer any address, show only in
their pages.

A page is *barren* when an earlier page of its host has the same words, numbers apart, or when
pages at like addresses had each of its own paragraphs. Links are followed from barren page to
barren page only within a budget, and a page that says something new behind a barren one renews it.
So a long real pagination goes on, and a calendar does not.
"""

import re
from array import array
from collections import Counter
from dataclasses import dataclass

from searchkit import urls
from searchkit.config.spider import SpiderConfig
from searchkit.crawl.fetch.signing_in import signs_out
from searchkit.crawl.policy import traps
from searchkit.crawl.policy.scope import Decision
from searchkit.extract import media_types

MOST_SEGMENTS = 40
# What the budget is charged for a calendar's page with no new link, and per new link of an echo.
LEAF_COST = 0.2
ECHO_COST = 20
REMEMBERED_BLOCKS = 300_000

_DATED = re.compile(r"(?:19|20)\d\d[-/]?[01]\d|\b(?:date|day|month|year|week|calendar)")
_NUMBERS = re.compile(r"\d+")
_THREE_TIMES = re.compile(r"(?!(?:/\d*){3})((?:/[^/]*){1,6}?)\1\1(?=/)")

# Suffixes that are never pages. Others, such as .js, also end the names of wiki pages.
_MEDIA = ("image/", "audio/", "video/", "font/")
_BINARY = frozenset(
    ".7z .apk .bz2 .css .deb .dmg .exe .gz .ico .iso .jar .msi .rar .rpm .tar .tgz .ttf .webp "
    ".whl .woff .woff2 .xz .zip .zst".split()
)


def screen(config: SpiderConfig, url: str, linked: bool = True, text: str = "") -> Decision | None:
    """Return a refusal for an overlong, ignored, binary or repeating address, or None.

    Pass `linked=False` for a folder's files, which are finite and so need no trap rule. `text` is
    that of a link.
    """
    if len(url) > config.max_url_length:
        return Decision("url_too_long", f"MaxUrlLength {config.max_url_length}")
    path = urls.path_of(url).partition("?")[0].lower()
    for suffix, written in config.ignored_suffixes.items():
        if path.endswith(suffix):
            return Decision("ignored", written)
    for pattern, written in config.ignored_patterns.items():
        if pattern.search(url):
            return Decision("ignored", written)
    if kind := _unread_type(config, url):
        return Decision("type", kind)
    if urls.host_of(url) in config.logins and signs_out(url, text):
        return Decision("sign_out")
    if linked and traps.repeats_itself(url):
        return Decision("repeating_path")
    return None


def is_download(config: SpiderConfig, url: str) -> bool:
    """Return True if a link is only checked, for `sitechk`. A gallery has too many images."""
    kind = _unread_type(config, url)
    return bool(kind) and not kind.startswith(("image/", "font/", "text/css", ".webp", ".woff"))


def _unread_type(config: SpiderConfig, url: str) -> str:
    kind, suffix = media_types.type_by_name(url), media_types.suffix_of(url)
    if not (kind.startswith(_MEDIA) or suffix in _BINARY):
        return ""
    # As /wiki/File:Cat.jpg is.
    is_page = ":" in urls.path_of(url).partition("?")[0] or kind in config.converters
    return "" if is_page else kind or suffix


def repeats_itself(url: str) -> bool:
    """Return True if a URL's path or parameters repeat, or nest, as in an endless site."""
    path, _, query = urls.path_of(url).partition("?")
    if query.count("&") > 1 and max(Counter(query.split("&")).values()) > 2:
        return True
    segments = path.split("/")[1:]
    if len(segments) < 3:
        return False
    if len(segments) > MOST_SEGMENTS or max(Counter(segments).values()) > 4:
        return True
    return bool(_THREE_TIMES.search(path + "/"))


class Gists:
    """What the pages of one crawl have said, among those whose addresses differ in numbers only."""

    def __init__(self) -> None:
        self._first: dict[int, str] = {}  # the page that first had each block

    def news_in(self, url: str, gist: bytes | None) -> tuple[bool, bool]:
        """Note a page. Return whether it has new words, and whether it has new numbers."""
        if gist is None:
            return True, True
        if len(self._first) > REMEMBERED_BLOCKS:
            self._first.clear()
        family = _NUMBERS.sub("", url.partition("?")[0])
        digests = array("I", gist)
        numbers, *blocks = (
            self._first.setdefault(hash((family, digest)), url) == url for digest in digests
        )
        return any(blocks), numbers and bool(digests[0])


def is_echo(url: str, shape: str | None, parent_url: str, parent_shape: str | None) -> bool:
    """Return True if a page repeats its parent at a deeper path, as on a catch-all server."""
    return shape == parent_shape and url.count("/") > parent_url.count("/")


@dataclass
class Budget:
    """How much of a host's allowance of barren pages has been spent."""

    limit: int
    spent: float = 0

    @property
    def exhausted(self) -> bool:
        return self.spent >= self.limit

    def spend(self, url: str, new_links: int, echo: bool) -> None:
        if not new_links:
            if _DATED.search(urls.path_of(url)):
                self.spent += LEAF_COST
        else:
            self.spent += ECHO_COST * new_links if echo else 1
