"""Enforces the address rule: only a host that the operator named may have a private address."""

import ipaddress
from collections.abc import Sequence
from dataclasses import dataclass

from searchkit.config.spider import Network
from searchkit.network import resolve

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
