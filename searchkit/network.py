"""Makes the TCP and TLS connections of every HTTP client in searchkit."""

import errno
import http.client
import os
import selectors
import socket
import ssl
import time
from collections.abc import Callable, Sequence
from typing import cast

from searchkit.errors import ConfigError

# RFC 8305's wait before the next address is tried beside those that have not answered.
NEXT_ADDRESS_DELAY = 0.25


def resolve(name: str) -> list[str]:
    """Return the addresses of a host name, the preferred one first."""
    try:
        found = socket.getaddrinfo(name, None, type=socket.SOCK_STREAM)
    except UnicodeError as error:
        raise socket.gaierror(str(error)) from None
    return list(dict.fromkeys(str(entry[4][0]) for entry in found))


def connect(
    addresses: Sequence[str],
    port: int,
    timeout: float,
    is_cancelled: Callable[[], bool] = lambda: False,
) -> socket.socket:
    """Return a connection to whichever address answers first.

    The attempts overlap, so an address that drops packets does not use up the time-out.
    """
    untried, deadline = list(addresses), time.monotonic() + timeout
    failure: OSError = TimeoutError("timed out")
    with selectors.DefaultSelector() as pending:
        try:
            while untried or pending.get_map():
                if is_cancelled() or time.monotonic() > deadline:
                    raise TimeoutError("timed out")
                try:
                    if untried:
                        link = _begin_connecting(untried.pop(0), port)
                        pending.register(link, selectors.EVENT_WRITE)
                    for key, _ in pending.select(NEXT_ADDRESS_DELAY):
                        link = cast(socket.socket, pending.unregister(key.fileobj).fileobj)
                        _check(link, link.getsockopt(socket.SOL_SOCKET, socket.SO_ERROR))
                        link.settimeout(timeout)
                        return link
                except OSError as error:
                    failure = error
        finally:
            for key in pending.get_map().values():
                cast(socket.socket, key.fileobj).close()
    raise failure


def _begin_connecting(address: str, port: int) -> socket.socket:
    link = socket.socket(socket.AF_INET6 if ":" in address else socket.AF_INET)
    link.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    link.setblocking(False)
    _check(link, link.connect_ex((address, port)))
    return link


def _check(link: socket.socket, code: int) -> None:
    """Close the socket and raise if `code` says that connecting failed."""
    if code not in (0, errno.EINPROGRESS):
        link.close()
        raise OSError(code, os.strerror(code))


def tls_context(ca_file: str | None, loads_system: bool = True) -> ssl.SSLContext:
    """Return a context that trusts `ca_file`, or else the system's authorities, as curl does."""
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
    try:
        if ca_file:
            context.load_verify_locations(ca_file)
        elif loads_system:
            context.load_default_certs()
    except OSError:
        raise ConfigError(f"CAFile {ca_file} holds no certificate", "name a PEM file") from None
    # Python 3.13 turns STRICT on, which refuses what a plain `openssl req -x509` makes.
    context.verify_flags &= ~ssl.VERIFY_X509_STRICT
    # The file may hold an intermediate authority, or the server's own certificate.
    context.verify_flags |= ssl.VERIFY_X509_PARTIAL_CHAIN
    return context


class FinalResponse(http.client.HTTPResponse):
    """A response that passes over every 1xx answer. http.client itself knows only 100."""

    def _read_status(self) -> tuple[str, int, str]:
        while True:
            line: tuple[str, int, str] = super()._read_status()  # type: ignore[misc]
            if line[1] >= 200:
                return line
            http.client.parse_headers(self.fp)
