"""Fetches and interprets robots.txt, as RFC 9309 describes."""

import re
import time
from dataclasses import replace

from protego import Protego

from searchkit.crawl.fetch.addresses import Permit
from searchkit.crawl.fetch.fetcher import FetchRequest, Response
from searchkit.crawl.fetch.http import HttpFetcher
from searchkit.crawl.reasons import PASSING
from searchkit.extract.html.metadata import PRODUCT_TOKEN

MOST_REDIRECTS = 5
LIFETIME = 86_400

_AGENT_LINE = re.compile(r"^([ \t]*user[- ]?agent[ \t]*:[ \t]*)([a-z_-]+)[^#\n]*", re.I | re.M)
_ESCAPED_SIGN = re.compile("%(?:2[14-9A-C]|3[ABDF]|40|5[BD])")


class Robots:
    """The rules of one origin. With a `failure`, nothing may be fetched."""

    def __init__(self, body: bytes = b"", token: str = PRODUCT_TOKEN) -> None:
        self.token = token.lower()
        self.failure: Response | None = None
        self.expires = time.monotonic() + LIFETIME
        text = body.decode("utf-8-sig", errors="replace").replace("\r", "\n")
        self._rules = Protego.parse(_AGENT_LINE.sub(self._whole_token, text))
        _rank_by_octets(self._rules)

    def _whole_token(self, line: re.Match[str]) -> str:
        """Rewrite a User-agent line so that it matches our whole token or nothing.

        Protego matches prefixes, so a group for `search` would otherwise capture `searchkit`.
        """
        return line[1] + (self.token if line[2].lower() == self.token else "\x7f")

    def allows(self, url: str) -> bool:
        return self._rules.can_fetch(url, self.token)

    @property
    def delay(self) -> float:
        return self._rules.crawl_delay(self.token) or 0

    @property
    def sitemaps(self) -> list[str]:
        return list(self._rules.sitemaps)


def _rank_by_octets(parsed: Protego) -> None:
    """Protego escapes signs such as `?`, which makes their rules seem longer than they are."""
    for group in parsed._user_agents.values():
        for rule in group._rules:
            rule.value.priority = len(_ESCAPED_SIGN.sub("_", rule.value._pattern))
        group.finalize_rules()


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
