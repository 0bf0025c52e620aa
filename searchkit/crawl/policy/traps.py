"""Detects crawler traps: paths that repeat, calendars, and servers that answer any address.

A page is *barren* when an earlier page of its host has the same words, numbers apart. Links are
followed from barren page to barren page only within a budget, and a page that says something new
behind a barren one renews it. So a long real pagination goes on, and a calendar does not.
"""

import hashlib
import re
from collections import Counter
from dataclasses import dataclass
from itertools import filterfalse
from urllib.parse import unquote

from searchkit import urls

MOST_SEGMENTS = 40
# What the budget is charged for a calendar's page with no new link, and per new link of an echo.
LEAF_COST = 0.2
ECHO_COST = 20

# Lowers ASCII letters, and makes spaces of ASCII signs.
_LETTERS_AND_DIGITS = bytes(
    code if code > 127 or chr(code).isalnum() else ord(" ") for code in range(256)
).lower()
_DATED = re.compile(r"(?:19|20)\d\d[-/]?[01]\d|\b(?:date|day|month|year|week|calendar)")
_LETTERS = re.compile(r"[^\W\d_]+")
_THREE_TIMES = re.compile(r"(?!(?:/\d*){3})((?:/[^/]*){1,6}?)\1\1(?=/)")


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


def shape_of(text: str, url: str) -> str:
    """Return a hash of a page's set of words.

    It is the same for pages that differ only in numbers, order, or words taken from their address.
    """
    pieces = set(text.encode(errors="replace").translate(_LETTERS_AND_DIGITS).split())
    words = set(filter(bytes.isalpha, pieces))  # so no id or number counts
    for piece in filterfalse(bytes.isascii, pieces):
        words.update(word.encode() for word in _LETTERS.findall(piece.decode().lower()))
    words.difference_update(word.encode() for word in _LETTERS.findall(unquote(url).lower()))
    return hashlib.sha1(b" ".join(sorted(words))).hexdigest()[:16]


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
            self.spent += LEAF_COST * bool(_DATED.search(urls.path_of(url)))
        else:
            self.spent += ECHO_COST * new_links if echo else 1
