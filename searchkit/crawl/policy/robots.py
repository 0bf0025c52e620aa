"""Fetches and interprets robots.txt, as RFC 9309 describes."""

import re
import time
from collections.abc import Iterator
from dataclasses import replace
from fnmatch import fnmatchcase
from urllib.parse import unquote_to_bytes

from searchkit import urls
from searchkit.crawl.fetch.fetcher import FetchRequest, Permit, Response
from searchkit.crawl.fetch.http import HttpFetcher
from searchkit.extract.html.metadata import PRODUCT_TOKEN
from searchkit.store.reasons import PASSING
from searchkit.text.fields import plain_number

MOST_REDIRECTS = 5
LIFETIME = 86_400

_LINE = re.compile(r"\s*(user[- ]?agent|crawl[- ]?delay|site-?map|[a-z]+)\s*[:\s]\s*(.*)", re.I)
_DISALLOW = ("disallow", "dissallow", "dissalow", "disalow", "diasllow", "disallaw")


class Robots:
    """The rules of one origin. With a `failure`, nothing may be fetched."""

    def __init__(self, body: bytes = b"", token: str = PRODUCT_TOKEN) -> None:
        self.failure: Response | None = None
        self.expires = time.monotonic() + LIFETIME
        lines = list(_lines(body.decode("utf-8-sig", errors="replace")))
        self.sitemaps = [value for key, value in lines if key == "sitemap" and value]
        group = _group_of(token.lower(), lines)
        group = (_group_of("*", lines) or []) if group is None else group
        delays = (plain_number(value) for key, value in group if key == "crawldelay")
        self.delay = max([0, *filter(None, delays)])
        rules = [(_plain(value), key == "allow") for key, value in group if key != "crawldelay"]
        # The longest rule decides, and of two as long the one that allows.
        self._rules = sorted(rules, key=lambda rule: (len(rule[0]), rule[1]), reverse=True)

    def allows(self, url: str) -> bool:
        path = urls.path_of(urls.without_route(url))
        path = _plain(path.replace("*", "%2A").replace("$", "%24"))
        verdicts = (allows for pattern, allows in self._rules if pattern and _fits(pattern, path))
        return path == "/robots.txt" or next(verdicts, True)


def _lines(text: str) -> Iterator[tuple[str, str]]:
    for line in re.split("[\r\n]", text):
        if found := _LINE.match(line.partition("#")[0]):
            key = re.sub("[- ]", "", found[1].lower())
            yield "disallow" if key in _DISALLOW else key, found[2].strip()


def _group_of(token: str, lines: list[tuple[str, str]]) -> list[tuple[str, str]] | None:
    """Return the rules of all groups that name this very token; None if none does."""
    rules, is_named, is_ours, in_heading = [], False, False, False
    for key, value in lines:
        if key == "useragent":
            agent = re.match(r"[a-z_-]+|\*(?!\S)|", value.lower())
            is_ours = (in_heading and is_ours) or bool(agent and agent[0] == token)
            is_named, in_heading = is_named or is_ours, True
        elif key in ("allow", "disallow", "crawldelay"):
            if is_ours:
                rules.append((key, value))
            in_heading = False
    return rules if is_named else None


def _plain(path: str) -> str:
    """Return a path or a pattern with a letter for each octet. `/`, `*` and `$` stay escaped."""
    kept = re.sub("(?i)%(2[fa4])", lambda escape: "%25" + escape[1].upper(), path)
    return unquote_to_bytes(kept.encode(errors="replace")).decode("latin-1")


def _fits(pattern: str, path: str) -> bool:
    """`fnmatch` does not backtrack, however many stars a pattern has."""
    whole = pattern[:-1] if pattern.endswith("$") else pattern + "*"
    return fnmatchcase(path, whole.replace("$", "%24").replace("[", "[[]").replace("?", "[?]"))


def load_robots(fetcher: HttpFetcher, origin: str, permit: Permit) -> Robots:
    limit = fetcher.config.max_robots_size
    url = origin + "/robots.txt"
    request = FetchRequest(url, lambda _: (limit, True), permit, signs_in=False)
    last_url, response = fetcher.follow(request, MOST_REDIRECTS)
    body = response.original.body if response.original else b""
    if response.original and response.original.is_cut:
        body = body.rpartition(b"\n")[0]  # half a rule could allow or forbid more than the whole
    robots = Robots(body)
    if response.outcome == "server_error":
        robots.failure = replace(response, outcome="robots_unavailable")
    elif response.outcome in PASSING or (response.outcome == "private_address" and last_url == url):
        robots.failure = response
    return robots
