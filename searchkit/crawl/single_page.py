"""Reads the links of one page outside any crawl, and stores nothing."""

import os
from contextlib import closing
from dataclasses import dataclass

from searchkit import urls
from searchkit.config.spider import SpiderConfig
from searchkit.crawl import reasons, start_points
from searchkit.crawl.extraction import extractor_of, read
from searchkit.crawl.fetch.fetcher import FetchRequest, Response, SizeRule
from searchkit.crawl.fetch.folder import FolderFetcher
from searchkit.crawl.fetch.http import HttpFetcher
from searchkit.extract.document import Unreadable


@dataclass(frozen=True)
class PageLink:
    """An address that a page links to, with the link's text and whether it may be followed."""

    url: str
    text: str
    follow: bool


def links_on(config: SpiderConfig, typed: str) -> list[PageLink]:
    """Return the links of the page at a web address, or of a file."""
    url, response = _fetch(config, typed, extractor_of(config).size_rule)
    if response.original is None:
        is_endless = response.outcome in ("redirect", "unchanged")
        reason = "bad_redirect" if is_endless else response.outcome
        raise reasons.cannot_read(url, reason, response.detail, response.status)
    try:
        links = read(config, response.original).links
    except Unreadable as error:
        raise reasons.cannot_read(url, "unreadable", str(error)) from None
    return [
        PageLink(target, link.texts[0] if link.texts else link.menu_text, link.follow)
        for target, link in links.items()
    ]


def _fetch(config: SpiderConfig, typed: str, sizes: SizeRule) -> tuple[str, Response]:
    if os.path.isfile(typed):
        url = urls.of_file("file://", os.fsencode(os.path.abspath(typed)))
        return url, FolderFetcher("/", "file:///").fetch(FetchRequest(url, sizes))
    url = start_points.web_address(typed)
    with closing(HttpFetcher(config)) as fetcher:
        request = FetchRequest(url, sizes, fetcher.permit(urls.name_of(url)))
        return fetcher.follow(request, config.max_redirects)
