"""Defines a fetch: its request, the addresses that it may reach, and its response.

By the address rule, only a host that the operator named may have a private address.
"""

import ipaddress
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Protocol

from searchkit.config.spider import Network
from searchkit.extract.format import Original
from searchkit.network import resolve
from searchkit.store.versions import Version

# For a media type: how many bytes to take (0: none), and whether a longer body may be cut.
SizeRule = Callable[[str], tuple[int, bool]]

_TRANSLATED = ipaddress.ip_network("64:ff9b::/96")


class PrivateAddress(Exception):
    """The address rule forbids a connection. It is no OSError, so urllib3 does not wrap it."""


def _unwrapped(address: str) -> ipaddress.IPv4Address | ipaddress.IPv6Address:
    """Return the address that is really reached, as an IPv6 address can carry an IPv4 one."""
    ip = ipaddress.ip_address(address)
    if isinstance(ip, ipaddress.IPv6Address):
        if ip in _TRANSLATED:
            return ipaddress.IPv4Address(ip.packed[-4:])
        return ip.ipv4_mapped or ip.sixtofour or ip
    return ip


def is_loopback(address: str) -> bool:
    return _unwrapped(address).is_loopback


def is_public(address: str) -> bool:
    ip = _unwrapped(address)
    return ip.is_global and not ip.is_multicast and not getattr(ip, "is_site_local", False)


@dataclass(frozen=True)
class Permit:
    """The private addresses that a fetch may reach: those of `named`, and those in `networks`."""

    named: str = ""
    networks: Sequence[Network] = ()

    def allows(self, name: str, address: str) -> bool:
        if name == self.named or is_public(address):
            return True
        if any(_unwrapped(address) in network for network in self.networks):
            return True
        return bool(self.named) and address in resolve(self.named)

    def usable(self, name: str) -> list[str]:
        """Return the allowed addresses of a host name, or raise PrivateAddress."""
        addresses = resolve(name)
        allowed = [address for address in addresses if self.allows(name, address)]
        if not allowed:
            raise PrivateAddress(addresses[0])
        return allowed


@dataclass(frozen=True)
class ScriptRequest:
    method: str = "GET"
    headers: tuple[tuple[str, str], ...] = ()
    body: bytes | None = None
    cookies: tuple[tuple[str, str], ...] = ()  # those that the page itself has set


@dataclass
class FetchRequest:
    url: str
    sizes: SizeRule
    permit: Permit = field(default_factory=Permit)
    # Of the stored version. With either, the answer may be "unchanged".
    etag: str | None = None
    last_modified: str | None = None
    ignores_robots: bool = False
    only_checks: bool = False  # with HEAD
    signs_in: bool = True  # where the host has a Login
    # For a request that a script or a form makes. The body of any status but a redirect comes back.
    script: ScriptRequest | None = None


@dataclass
class Response:
    """The result of one request. A fetcher sets `original`; extraction turns it into `version`."""

    outcome: str  # "ok", "unchanged" or a key of `reasons.REASONS`
    detail: str = ""
    status: int | None = None
    original: Original | None = None
    version: Version | None = None
    etag: str | None = None
    last_modified: str | None = None
    location: str | None = None
    retry_after: float | None = None
    # Those headers of a 304 that change how a page is read, as fields of `Original`.
    restated: dict[str, object] = field(default_factory=dict)
    headers: dict[str, str] = field(default_factory=dict)  # only for a script's request
    took_credentials: bool = False  # a script of the rendered page fetched something with some
    exceeded: str = ""  # the key in spider.cnf of a limit that cut it
    warnings: list[tuple[str, str]] = field(default_factory=list)  # log events, with details


class Fetcher(Protocol):
    def fetch(self, request: FetchRequest) -> Response:
        """Return the bytes at an address, or the reason why not. It never raises."""
