"""Defines what a backend's writer is handed: the documents to publish, and the job to do."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple, Protocol

import msgspec

from searchkit.workers import Workers

# Site-wide signals are learned anew once this share of the documents has changed.
REFRESH_SHARE = 0.1

Progress = Callable[[int, int], None]
# A document that a page lists: the entry's name, its title, its headline, and a teaser's sketch.
Listed = tuple[str, str, str, bytes | None]


class LinkedPage(NamedTuple):
    """The target of a link in a page's text, which the page may quote."""

    url: str
    title: str
    headline: str
    texts: str  # of the links, a line each
    entry: str
    protections: list[str]
    packed: bytes | None  # its `Document`, if there is one to compare with


class SentenceSource(NamedTuple):
    """A page whose sentences another repeats."""

    url: str
    protections: list[str]
    hashes: set[int]  # of those sentences
    is_whole: bool  # the other is this page in another form, and as closed as it is


class Twin(NamedTuple):
    """The page at the same path in a more current edition."""

    old_edition: str  # of the page whose twin this is
    url: str
    packed: bytes


class InboundLinks(msgspec.Struct, array_like=True, frozen=True, gc=False):
    """The links to a document that may be followed. A tab parts the texts of two pages."""

    sources: bytes = b""
    texts: str = ""  # of links in the main content, a line each
    menu_texts: str = ""

    def pages(self) -> Sequence[int]:
        return memoryview(self.sources).cast("I")


class Accepted(msgspec.Struct, array_like=True, gc=False):
    """A stored page that is to be indexed, with what other pages say of it."""

    page: int
    url: str
    host: str
    version: str  # changes whenever the document has to be indexed anew
    docsets: str
    alternates: str  # the translations that a sitemap gives it, as JSON
    type: str
    size: int
    fetched: float
    language: str
    protection: str  # under which this version was read, without the readers that it names
    latest_protection: str
    packed: bytes  # a `Document`
    label: str  # of its source
    links: InboundLinks = InboundLinks()
    targets: Sequence[str] = ()  # the addresses that it links to
    listed: Sequence[Listed] = ()
    aliases: Sequence[str] = ()  # the addresses that stand for it
    goes_by_folder: bool = False
    copies: Sequence[tuple[str, str, bytes]] = ()  # each one's address, protection and `Document`
    quotable: Sequence[LinkedPage] = ()
    repeated_from: Sequence[SentenceSource] = ()


class Differences(NamedTuple):
    """What a publish must delete and add. A changed document is both gone and coming."""

    gone: Sequence[int]  # published ids
    coming: Sequence[int]  # pages
    changed: int  # how many addresses are in both


class Feed(Protocol):
    """The documents that the index is to hold, by page. See store/accepted.py."""

    count: int
    roots: list[str]

    def pages(self) -> Sequence[int]: ...
    def outlines(self) -> Iterable[Any]: ...
    def documents(self, pages: Sequence[int]) -> Iterator[Accepted]: ...
    def packed_document(self, page: int) -> bytes: ...
    def packed_at(self, url: str) -> bytes | None: ...
    def inbound(self, pages: Sequence[int]) -> Iterator[InboundLinks]: ...
    def url_of(self, page: int) -> str: ...
    def version_at(self, url: str) -> tuple[int, str] | None: ...
    def addresses(self) -> Iterator[str]: ...
    def addresses_with_copies(self) -> Iterator[str]: ...
    def changed_since(self, position: list[Any] | None) -> Iterator[str] | None: ...
    def differences(self, published: str) -> Differences: ...


class Unsound(Exception):
    """The published index proved damaged or incomplete, so it has to be rebuilt."""


def counts_in_summary(counts_by: Callable[[str], dict[str, int]]) -> dict[str, Any]:
    """`counts_by` counts the written documents by language, type or host."""
    hosts = len(counts_by("host"))
    return {"languages": counts_by("language"), "types": counts_by("type"), "hosts": hosts}


@dataclass
class Job:
    """`summarise` takes what `counts_in_summary` does."""

    feed: Feed
    workers: Workers
    progress: Progress
    summarise: Callable[[Callable[[str], dict[str, int]]], dict[str, Any]]


class IndexWriter(Protocol):
    """Publishes documents to a backend, by a full build or incrementally."""

    summary: dict[str, Any] | None  # of what is published, if that is sound
    is_amending: bool  # a run was cut off, and left its changes half made
    is_building: bool

    def differences(self, feed: Feed) -> Differences:
        """Compare what is published, if `summary` is set, with what is to be."""

    def build(self, job: Job) -> None:
        """Build a whole new index beside the published one, then switch to it."""

    def amend(self, job: Job, differences: Differences) -> None:
        """Apply only the differences. Raise Unsound if a full build is needed instead."""
