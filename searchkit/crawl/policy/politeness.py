"""Decides how fast requests may go to a host, and when to give up on it."""

import math
import time
from dataclasses import dataclass, field

from searchkit.config.spider import DEFAULT_DELAY, SpiderConfig
from searchkit.crawl.fetch.fetcher import Response

FIRST_BACKOFF = 0.25
# This many failures in a row mean that the host is down, not that some pages are broken.
MOST_FAILURES = 12
# Fewer suffice if the server asks for a longer wait than `max_retry_after`.
MOST_LONG_WAITS = 3
_SILENCE = ("timeout", "no_connection", "unknown_host", "tls")


@dataclass
class Gate:
    """The open connections to one host or IP address, and the time of its next request."""

    opens: float = 0
    connections: int = 0


@dataclass
class Pace:
    """The rate limit and the recent failures of one origin."""

    config: SpiderConfig
    host: Gate
    server: Gate = field(default_factory=Gate)
    delay: float = DEFAULT_DELAY
    crawl_delay: float = 0
    failing: set[int] = field(default_factory=set)  # the pages since the last good answer
    down: Response | None = None

    def ready_at(self, share: int) -> float:
        """Return when the next request may start. `share` is the host's part of the threads."""
        most = 1 if self.crawl_delay else self.config.connections
        if self.host.connections >= min(most, share):
            return math.inf
        if self.server.connections >= self.config.connections:
            return math.inf
        return max(self.host.opens, self.server.opens)

    def start(self) -> None:
        for gate in (self.host, self.server):
            gate.connections += 1
        self.mark_request()

    def mark_request(self) -> None:
        now = time.monotonic()
        self.host.opens = now + max(self.delay, self.crawl_delay)
        self.server.opens = now + self.delay

    def finish(self, response: Response, page: int) -> None:
        """Free a connection. After a failure, back off or declare the host down if need be."""
        for gate in (self.host, self.server):
            gate.connections -= 1
        overloaded = response.status in (429, 503)
        if not overloaded and response.outcome not in _SILENCE:
            self.failing.clear()
            return
        self.failing.add(page)
        # One page that is out of service says little of its host; 429 speaks for all of it.
        most = 1 if response.status == 429 else MOST_LONG_WAITS
        if not self._wait_is_too_long(response):
            most = MOST_FAILURES
        if len(self.failing) >= most:
            self.down = Response(
                "host_down", f"{len(self.failing)} pages in a row: {response.detail}"
            )
        elif overloaded and not self._wait_is_too_long(response):
            self.back_off(response)

    def _wait_is_too_long(self, response: Response) -> bool:
        return (response.retry_after or 0) > self.config.max_retry_after

    def back_off(self, response: Response) -> None:
        wait = response.retry_after
        if wait is None:
            wait = FIRST_BACKOFF * 1.3 ** len(self.failing)
        self.host.opens = max(self.host.opens, time.monotonic() + wait)

    def tries_for(self, response: Response) -> int:
        """Return how many requests one crawl may make for a page that gives this response."""
        if self.down or self._wait_is_too_long(response):
            return 1
        if response.status == 429 or response.retry_after is not None:
            return 4
        return 2 if response.outcome in ("no_connection", "broken_download", "server_error") else 1
