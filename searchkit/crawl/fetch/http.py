"""Makes one HTTP request within its limits. A failure comes back as a `Response` too."""

import http.client
import re
import socket
import ssl
import time
import urllib.request
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from email.message import Message
from email.utils import parsedate_to_datetime
from urllib.parse import quote

import requests
import urllib3
from ada_url import join_url

from searchkit import network, urls
from searchkit.config.spider import DEFAULT_DELAY, SpiderConfig
from searchkit.crawl.fetch import compression
from searchkit.crawl.fetch.compression import CHUNK
from searchkit.crawl.fetch.connections import Cookies, GuardedAdapter, Watchdog
from searchkit.crawl.fetch.fetcher import (
    FetchRequest,
    Permit,
    PrivateAddress,
    Response,
    ScriptRequest,
    is_loopback,
)
from searchkit.crawl.fetch.signing_in import Visit
from searchkit.extract import media_types
from searchkit.extract.dates import parse_date
from searchkit.extract.document import one_line
from searchkit.extract.format import Original
from searchkit.extract.html.metadata import alternates_in, robots_directives

REDIRECTS = (301, 302, 303, 307, 308)
_PRINTABLE = "".join(map(chr, range(32, 127)))
_LONE_PERCENT = re.compile("%(?![0-9a-fA-F]{2})")
_FAILURES = (
    OSError,
    ValueError,
    PrivateAddress,
    compression.UnknownCoding,
    http.client.HTTPException,
    urllib3.exceptions.HTTPError,
)


class HttpFetcher:
    def __init__(self, config: SpiderConfig) -> None:
        self.config = config
        self._adapter = GuardedAdapter(config.connections, config.ca_file)
        self._watchdog = Watchdog(config.timeout)
        # Plain `getproxies` asks macOS for its settings, which is unsafe after a fork.
        self._proxies = urllib.request.getproxies_environment()
        self.cookies = Cookies()
        delay = DEFAULT_DELAY if config.delay is None else config.delay
        self._visits = {
            host: Visit(login, self._fetch, delay) for host, login in config.logins.items()
        }

    def close(self) -> None:
        """Close the connections, and cut off the fetches in progress."""
        self._watchdog.close()
        self._adapter.close()

    def permit(self, named: str = "") -> Permit:
        """Return a permit for the host `named` and the configured private networks."""
        return Permit(named, self.config.private_networks)

    def fetch(self, request: FetchRequest) -> Response:
        visit = self._visits.get(urls.host_of(request.url))
        return visit.fetch(request) if visit and request.signs_in else self._fetch(request)

    def _fetch(self, request: FetchRequest) -> Response:
        with self._watchdog.attempting(request.permit) as attempt:
            try:
                response = self._exchange(request)
            except _FAILURES as error:
                response = failure(error)
        if attempt.cut_off or response.outcome == "timeout":
            return Response("timeout", f"no whole answer in {self.config.timeout:g} s")
        return response

    def follow(self, request: FetchRequest, hops: int) -> tuple[str, Response]:
        """Fetch through redirects, outside any crawl's scope. Return the last address too."""
        response = self.fetch(request)
        for _ in range(hops):
            if not response.location:
                break
            request = replace(request, url=response.location)
            response = self.fetch(request)
        return request.url, response

    def _exchange(self, request: FetchRequest) -> Response:
        url = request.url
        script = request.script or ScriptRequest("HEAD" if request.only_checks else "GET")
        headers = {
            "Accept": "text/html,application/xhtml+xml,*/*;q=0.8",
            **dict(script.headers),
            "User-Agent": self.config.user_agent,
            "Accept-Encoding": "gzip, deflate, br",
            **_conditions(request),
            **self.config.headers_for(url),
        }
        proxy = self._proxy_for(url, request.permit)
        address = plain = urls.without_route(url)
        # Some servers send a visitor back to the same page with a cookie or a visit id.
        for _ in range(3):
            # A session of requests would follow redirects, read .netrc and keep a second jar.
            with self._adapter.send(
                self._prepared(script, url, address, headers),
                stream=True,
                timeout=self.config.timeout,
                proxies={"all": proxy} if proxy else {},
            ) as answer:
                self.cookies.take(url, answer)
                response = _response(answer, request)
            # A form may lead back to its own address, and must not be sent twice.
            if response.location != plain or script.method == "POST":
                return response
            address = join_url(url, _location(answer))
        return Response("bad_redirect", "it redirects to itself", response.status)

    def _prepared(
        self, script: ScriptRequest, url: str, address: str, headers: dict[str, str]
    ) -> requests.PreparedRequest:
        prepared = requests.PreparedRequest()
        prepared.prepare_method(script.method)
        # requests would change the escapes, and after one lone % urllib3 would double them all.
        prepared.url = _LONE_PERCENT.sub("%25", address)
        prepared.prepare_headers(headers)
        if cookies := self.cookies.of(url):
            prepared.prepare_cookies(cookies)
        prepared.prepare_body(script.body, None)
        if script.cookies:
            sent = re.findall(r"([^=; ]+)=([^;]*)", prepared.headers.get("Cookie", ""))
            pairs = (dict(sent) | dict(script.cookies)).items()
            prepared.headers["Cookie"] = "; ".join(map("=".join, pairs))
        return prepared

    def _proxy_for(self, url: str, permit: Permit) -> str:
        name = urls.name_of(url)
        proxy = self.config.proxy or self._proxy_of_environment(url, name)
        if proxy and name != permit.named:
            # The proxy picks the address, so every one of them has to pass.
            for address in network.resolve(name):
                if not permit.allows(name, address):
                    raise PrivateAddress(address)
        return proxy

    def _proxy_of_environment(self, url: str, name: str) -> str:
        proxy = self._proxies.get(url.partition(":")[0], "")
        if not proxy or name == "localhost" or requests.utils.should_bypass_proxies(url, None):
            return ""
        with suppress(ValueError):
            return "" if is_loopback(name) else proxy
        return proxy


def _conditions(request: FetchRequest) -> dict[str, str]:
    etags = request.etag and _with_plain_etag(request.etag)
    conditions = {"If-None-Match": etags, "If-Modified-Since": request.last_modified}
    return {name: value for name, value in conditions.items() if value and value.isprintable()}


def _with_plain_etag(etag: str) -> str:
    """Return If-None-Match for an ETag, with and without its compression suffix.

    Apache adds the suffix to an ETag that it sends, but matches only the plain one.
    """
    plain = re.sub(r'-(?:gzip|br)"$', '"', etag)
    return etag if plain == etag else f"{plain}, {etag}"


def _response(answer: requests.Response, request: FetchRequest) -> Response:
    status, headers, url = answer.status_code, answer.headers, request.url
    response = Response(_outcome(status), f"HTTP {status}", status)
    response.etag, response.last_modified = headers.get("ETag"), headers.get("Last-Modified")
    if status in (429, 503):
        response.retry_after = _seconds(headers.get("Retry-After", ""))
    if request.script and response.outcome != "redirect":
        return _for_script(answer, response, request)
    if request.only_checks and (response.outcome == "ok" or status in (400, 405, 501)):
        return Response("type", media_types.type_by_name(url) or "unknown", 200)
    if response.outcome == "ok":
        _read_body(answer, response, request)
        return response
    if response.outcome == "redirect":
        location = _location(answer)
        response.location = urls.resolve(url, location) if location else None
        if response.location is None:
            return Response("bad_redirect", f"Location: {location[:200]}", status)
    elif status == 304:
        restated = {"robots": _robots_of(answer), "readers": _readers_of(answer)}
        response.restated = {name: value for name, value in restated.items() if value}
    if status == 304 or _declared_size(answer) in range(CHUNK):
        with suppress(*_FAILURES):
            answer.raw.drain_conn()  # keeps the connection
    return response


def _for_script(answer: requests.Response, response: Response, request: FetchRequest) -> Response:
    limit = request.sizes("")[0]
    body, is_cut = _up_to(limit, b"", _body_of(answer))
    if is_cut:
        return Response("too_large", f"over {limit:,} bytes")
    response.original = Original(request.url, body, answer.headers.get("Content-Type", ""))
    response.headers = dict(answer.headers.lower_items())
    return response


def _robots_of(answer: requests.Response) -> list[str]:
    tags = answer.raw.headers.getlist("X-Robots-Tag")
    return [directive for tag in tags for directive in robots_directives(tag)]


def _readers_of(answer: requests.Response) -> str:
    return answer.headers.get("X-Searchkit-Readers", "").encode("latin-1").decode(errors="replace")


def _file_name(answer: requests.Response) -> str:
    if not (disposition := answer.headers.get("Content-Disposition")):
        return ""
    message = Message()
    message["Content-Disposition"] = disposition.encode("latin-1").decode(errors="ignore")
    return one_line(message.get_filename("").rpartition("/")[2])[:200]


def _outcome(status: int) -> str:
    if status in REDIRECTS:
        return "redirect"
    if status >= 500 or status in (202, 206, 407, 408, 425, 429):
        return "server_error"
    named = {304: "unchanged", 401: "denied", 403: "denied", 404: "not_found", 410: "not_found"}
    return "ok" if 200 <= status < 300 else named.get(status, "http_error")


def _location(answer: requests.Response) -> str:
    """Return the Location header with its bytes escaped, because headers arrive as Latin-1."""
    return quote(answer.headers.get("Location", "").encode("latin-1"), safe=_PRINTABLE)


def _declared_size(answer: requests.Response) -> int:
    length = answer.headers.get("Content-Length", "")
    return int(length) if length.isascii() and length.isdigit() and len(length) < 19 else -1


def _seconds(retry_after: str) -> float | None:
    with suppress(ValueError, OverflowError):
        if retry_after.strip().isdigit():
            return float(retry_after)
        return max(parsedate_to_datetime(retry_after).timestamp() - time.time(), 0)
    return None


def _read_body(answer: requests.Response, response: Response, request: FetchRequest) -> None:
    url, sizes, chunks, start = request.url, request.sizes, _body_of(answer), b""
    content_type, file_name = answer.headers.get("Content-Type", ""), _file_name(answer)
    if (declared := media_types.media_type(content_type)) in media_types.VAGUE_TYPES:
        start = next(chunks, b"")
        named = urls.folder_of(url) + quote(file_name) if file_name else url
        guess = media_types.type_by_content(start) or media_types.type_by_name(named)
        # The vague type may have a converter of its own.
        if sizes(guess)[0] or not sizes(declared)[0]:
            content_type = guess
    elif media_types.type_by_name(url) == media_types.PDF_TYPE:
        start = next(chunks, b"")
        content_type = media_types.PDF_TYPE if start.startswith(b"%PDF-") else content_type
    kind = media_types.media_type(content_type)
    limit, can_cut = sizes(kind)
    if not limit:
        response.outcome, response.detail = "type", kind or "unknown"
        return
    is_refused_unread = not can_cut and _declared_size(answer) > limit
    body, is_cut = (b"", True) if is_refused_unread else _up_to(limit, start, chunks)
    if is_cut and not can_cut:
        response.outcome, response.detail = "too_large", f"over {limit:,} bytes"
        return
    canonical = answer.links.get("canonical")
    response.detail = ""
    response.original = Original(
        url,
        body,
        content_type,
        robots=_robots_of(answer),
        canonical=urls.resolve(url, canonical["url"]) if canonical else None,
        alternates=_alternates_of(answer, url),
        language=answer.headers.get("Content-Language", ""),
        modified=parse_date(response.last_modified),
        is_cut=is_cut,
        file_name=file_name,
        readers=_readers_of(answer),
        ignores_robots=request.ignores_robots,
    )


def _alternates_of(answer: requests.Response, url: str) -> dict[str, str]:
    links = requests.utils.parse_header_links(answer.headers.get("Link", ""))
    translations = (
        (link["hreflang"], link["url"])
        for link in links
        if "hreflang" in link and "alternate" in link.get("rel", "").lower().split()
    )
    return alternates_in(url, translations)


def _body_of(answer: requests.Response) -> Iterator[bytes]:
    if not (codings := answer.headers.get("Content-Encoding")):
        return answer.iter_content(CHUNK)
    return compression.decoded(answer.raw.stream(CHUNK, decode_content=False), codings)


def _up_to(limit: int, start: bytes, chunks: Iterator[bytes]) -> tuple[bytes, bool]:
    """Return at most `limit` bytes of the body, and whether there were more.

    Bytes are counted after decompression, so a gzip bomb costs no more than a long page.
    """
    body = bytearray(start)
    while len(body) <= limit and (chunk := next(chunks, None)) is not None:
        body += chunk
    return bytes(memoryview(body)[:limit]), len(body) > limit


def failure(error: BaseException) -> Response:
    """Return the response for an exception, by the cause that requests and urllib3 wrapped."""
    chain = [error]
    while (inner := chain[-1].__cause__ or chain[-1].__context__) and inner not in chain:
        chain.append(inner)
    root = chain[-1]
    detail = getattr(root, "verify_message", None) or getattr(root, "strerror", None) or str(root)
    if isinstance(error, requests.exceptions.ProxyError):
        return Response("no_connection", f"proxy: {detail[:200]}")
    for kind, outcome in (
        (PrivateAddress, "private_address"),
        (compression.UnknownCoding, "unknown_encoding"),
        (socket.gaierror, "unknown_host"),
        (TimeoutError, "timeout"),
        (ssl.SSLError, "tls"),
        (http.client.IncompleteRead, "broken_download"),
        (requests.exceptions.ChunkedEncodingError, "broken_download"),
        (requests.exceptions.ContentDecodingError, "broken_download"),
    ):
        if any(isinstance(link, kind) for link in chain):
            return Response(outcome, detail[:200])
    return Response("no_connection", detail[:200])
