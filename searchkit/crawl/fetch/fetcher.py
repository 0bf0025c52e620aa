"""Defines the request that every fetcher takes, and the response that it returns."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Protocol

from searchkit.crawl.fetch.addresses import Permit
from searchkit.extract.format import Original
from searchkit.store.extraction import Version

# For a media type: how many bytes to take (0: none), and whether a longer body may be cut.
SizeRule = Callable[[str], tuple[int, bool]]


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
    script: "ScriptRequest | None" = None


@dataclass(frozen=True)
class ScriptRequest:
    method: str = "GET"
    headers: tuple[tuple[str, str], ...] = ()
    body: bytes | None = None
    cookies: tuple[tuple[str, str], ...] = ()  # those that the page itself has set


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
