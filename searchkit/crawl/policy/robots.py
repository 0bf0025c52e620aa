"""robots.txt, by RFC 9309."""

import re
import time

from protego import Protego

from searchkit.crawl.fetch.addresses import Permit
from searchkit.crawl.fetch.fetcher import Response
from searchkit.crawl.fetch.http import Fetcher
from searchkit.crawl.reasons import PASSING
from searchkit.extract.html.metadata import PRODUCT_TOKEN

MOST_REDIRECTS = 5
LIFETIME = 86_400

_AGENT_LINE = re.compile(r"^([ \t]*user[- ]?agent[ \t]*:[ \t]*)([a-z_-]+)[^#\n]*", re.I | re.M)


class Robots:
    """The rules of one origin. With a `failure`, nothing may be fetched."""

    def __init__(self, body: bytes = b"", token: str = PRODUCT_TOKEN) -> None:
        self.token = token.lower()
        self.failure: Response | None = None
        self.expires = time.monotonic() + LIFETIME
        text = body.decode("utf-8-sig", errors="replace").replace("\r", "\n")
        self._rules = Protego.parse(_AGENT_LINE.sub(self._whole_token, text))

    def _whole_token(self, line: re.Match[str]) -> str:
        """Protego matches prefixes, so that a group for `search` would capture `searchkit`."""
        return line[1] + (self.token if line[2].lower() == self.token else "\x7f")

    def allows(self, url: str) -> bool:
        return self._rules.can_fetch(url, self.token)

    @property
    def delay(self) -> float:
        return self._rules.crawl_delay(self.token) or 0

    @property
    def sitemaps(self) -> list[str]:
        return list(self._rules.sitemaps)


def load_robots(fetcher: Fetcher, origin: str, permit: Permit) -> Robots:
    limit = fetcher.config.max_robots_size
    url = origin + "/robots.txt"
    last_url, response = fetcher.follow(url, permit, lambda _: (limit, True), MOST_REDIRECTS)
    # Half a rule could allow or forbid more than the whole.
    robots = Robots(response.body.rpartition(b"\n")[0] if response.cut else response.body)
    if response.outcome == "server_error":
        robots.failure = Response(
            "robots_unavailable", response.detail, retry_after=response.retry_after
        )
    elif response.outcome in PASSING or (response.outcome == "private_address" and last_url == url):
        robots.failure = response
    return robots
