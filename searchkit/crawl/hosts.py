"""Keeps what a crawl knows of each origin: its robots.txt and its pace."""

from contextlib import suppress
from dataclasses import dataclass, field

from searchkit import network, urls
from searchkit.config.spider import DEFAULT_DELAY, SpiderConfig
from searchkit.crawl.fetch.fetcher import Permit, is_loopback
from searchkit.crawl.fetch.http import HttpFetcher
from searchkit.crawl.policy.politeness import Gate, Pace
from searchkit.crawl.policy.robots import Robots, load_robots


@dataclass
class Host:
    origin: str
    pace: Pace
    robots: Robots | None = None
    robots_tries: int = 0
    # For each `Permit.named` that was tried: why the address rule closes this host, or "" if open.
    closed: dict[str, str] = field(default_factory=dict)
    # While robots.txt or a sitemap is on its way, the host's pages wait for what it says.
    preparing: bool = False


def look_up(fetcher: HttpFetcher, origin: str, permit: Permit) -> tuple[Robots, str]:
    """Return an origin's robots.txt and its server's IP address.

    The address is empty if the name cannot be resolved, as may happen behind a proxy.
    """
    robots = load_robots(fetcher, origin, permit)
    with suppress(OSError):
        return robots, network.resolve(urls.name_of(origin))[0]
    return robots, ""


class Hosts(dict[str, Host]):
    """The hosts of a crawl by origin, each created on first use."""

    def __init__(self, config: SpiderConfig) -> None:
        self.config = config
        self._gates: dict[str, Gate] = {}

    def __missing__(self, origin: str) -> Host:
        gate = self._gates.setdefault("host " + urls.host_of(origin), Gate())
        self[origin] = Host(origin, Pace(self.config, gate))
        return self[origin]

    def introduce(self, host: Host, robots: Robots, address: str, delay: float | None) -> None:
        """Give a host its robots.txt and its delay. Hosts at one IP address share a gate."""
        pace = host.pace
        local = bool(address) and is_loopback(address)
        if address and not local and not pace.server.connections:
            pace.server = self._gates.setdefault(address, Gate())
        if delay is None:
            delay = self.config.delay
        pace.delay = delay if delay is not None else 0 if local else DEFAULT_DELAY
        pace.crawl_delay = robots.delay if robots.delay > pace.delay else 0
        pace.mark_request()
        host.robots = robots
