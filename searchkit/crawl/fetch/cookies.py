"""Keeps the cookies that each host sets, for as long as a crawl runs."""

import threading

import requests
from requests.cookies import RequestsCookieJar, extract_cookies_to_jar

from searchkit import urls

# In characters, for each host. Servers refuse a Cookie header of some 8 kB.
MOST_KEPT = 6_000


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
            if sum(len(each.name) + len(each.value or "") + 3 for each in jar) <= MOST_KEPT:
                self._jars[urls.host_of(url)] = jar
