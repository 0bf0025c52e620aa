"""Makes HTTP connections that obey the address rule and a deadline, and keeps their cookies.

The `timeout` of requests holds for each read, so a server that drips never trips it.
"""

import math
import socket
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from typing import Any

import requests
from requests.adapters import HTTPAdapter
from requests.cookies import RequestsCookieJar, extract_cookies_to_jar
from urllib3 import HTTPConnectionPool, HTTPSConnectionPool
from urllib3.connection import HTTPConnection, HTTPSConnection

from searchkit import network, urls
from searchkit.crawl.fetch.fetcher import Permit, PrivateAddress

OPEN_HOSTS = 64
# In characters, for each host. Servers refuse a Cookie header of some 8 kB.
MOST_KEPT = 6_000


class Attempt:
    """One fetch in progress."""

    def __init__(self, permit: Permit, seconds: float) -> None:
        self.permit = permit
        self.seconds = seconds
        self.socket: socket.socket | None = None
        self.cut_off = False

    def cut(self) -> None:
        self.cut_off = True
        if self.socket:
            with suppress(OSError):
                # The plain method: TLS's own would pull its state from under the reading thread.
                socket.socket.shutdown(self.socket, socket.SHUT_RDWR)


_attempt: ContextVar[Attempt] = ContextVar("attempt")


class Watchdog:
    """Cuts each attempt at its deadline. A timer for each would cost as much as a small fetch."""

    def __init__(self, seconds: float) -> None:
        self.seconds = seconds
        self._deadlines: dict[Attempt, float] = {}
        self._closed = threading.Event()
        self._thread = threading.Thread(target=self._watch, daemon=True)
        self._starting = threading.Lock()

    @contextmanager
    def attempting(self, permit: Permit) -> Iterator[Attempt]:
        """Put this thread's connections under a permit and a deadline."""
        with self._starting:  # no sooner, since workers are slow to start beside a thread
            if self._thread.ident is None:
                self._thread.start()
        attempt = Attempt(permit, self.seconds)
        _attempt.set(attempt)
        self._deadlines[attempt] = time.monotonic() + self.seconds
        attempt.cut_off = self._closed.is_set()
        try:
            yield attempt
        finally:
            del self._deadlines[attempt]
            attempt.socket = None

    def _watch(self) -> None:
        while not self._closed.wait(min(self.seconds / 10, 1)):
            self._cut_due(time.monotonic())

    def _cut_due(self, now: float) -> None:
        for attempt, deadline in self._deadlines.copy().items():
            if deadline <= now:
                attempt.cut()

    def close(self) -> None:
        """Cut off the attempts in progress, and any later one."""
        self._closed.set()
        if self._thread.is_alive():
            self._thread.join()
        self._cut_due(math.inf)


class _Guarded(HTTPConnection):
    response_class = network.FinalResponse
    address = ""

    def _new_conn(self) -> socket.socket:
        """Connect to the very address that was checked, so DNS cannot change in between."""
        attempt = _attempt.get()
        addresses = network.resolve(self.host) if self.proxy else attempt.permit.usable(self.host)
        link = network.connect(addresses, self.port, attempt.seconds, lambda: attempt.cut_off)
        attempt.socket, self.address = link, link.getpeername()[0]
        return link

    def request(self, *arguments: Any, **options: Any) -> None:
        # A connection that is kept alive may have been opened under another permit.
        reused = self.sock is not None and not self.proxy
        if reused and not _attempt.get().permit.allows(self.host, self.address):
            raise PrivateAddress(self.address)
        super().request(*arguments, **options)

    def getresponse(self) -> Any:
        attempt = _attempt.get()
        attempt.socket = self.sock
        if attempt.cut_off:
            attempt.cut()
        return super().getresponse()


class _GuardedTls(_Guarded, HTTPSConnection):
    pass


class _Pool(HTTPConnectionPool):
    ConnectionCls = _Guarded


class _TlsPool(HTTPSConnectionPool):
    ConnectionCls = _GuardedTls


_POOLS = {"http": _Pool, "https": _TlsPool}


class GuardedAdapter(HTTPAdapter):
    """A pool of guarded connections.

    All threads share one, so that a host never sees more connections than are allowed.
    """

    def __init__(self, connections: int, ca_file: str) -> None:
        self._tls = network.tls_context(ca_file, loads_system=False)
        self._loading = threading.Lock()
        self._has_authorities = False
        super().__init__(pool_connections=OPEN_HOSTS, pool_maxsize=connections)

    def init_poolmanager(self, *arguments: Any, **options: Any) -> None:
        super().init_poolmanager(*arguments, ssl_context=self._tls, **options)
        self.poolmanager.pool_classes_by_scheme = _POOLS

    def proxy_manager_for(self, proxy: str, **options: Any) -> Any:
        manager = super().proxy_manager_for(proxy, ssl_context=self._tls, **options)
        manager.pool_classes_by_scheme = _POOLS
        return manager

    def cert_verify(self, conn: Any, url: str, *_: Any, **__: Any) -> None:
        """Load the public authorities once, when they are needed. That takes a fifth of a second.

        Our TLS context verifies. requests would load them again for each connection.
        """
        if url.startswith("https:") or conn.proxy:
            with self._loading:
                if not self._has_authorities:
                    self._tls.load_default_certs()
                    self._tls.load_verify_locations(requests.utils.DEFAULT_CA_BUNDLE_PATH)
                    self._has_authorities = True


class Cookies:
    """A jar for each host and port, so that no host can set or see another's. Threads share it."""

    def __init__(self) -> None:
        self._jars: dict[str, RequestsCookieJar] = {}
        self._lock = threading.Lock()

    def of(self, url: str) -> RequestsCookieJar | None:
        """Return the host's jar. A jar is replaced and never changed, so it needs no lock."""
        return self._jars.get(urls.host_of(url))

    def take(self, url: str, answer: requests.Response) -> None:
        if "Set-Cookie" not in answer.headers:
            return
        with self._lock:
            jar = (self.of(url) or RequestsCookieJar()).copy()
            extract_cookies_to_jar(jar, answer.request, answer.raw)  # type: ignore[no-untyped-call]
            if sum(len(cookie.name) + len(cookie.value or "") + 3 for cookie in jar) <= MOST_KEPT:
                self._jars[urls.host_of(url)] = jar
