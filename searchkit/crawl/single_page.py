"""Reads one page outside any crawl, and stores nothing."""

import os

from searchkit import urls
from searchkit.config.spider import SpiderConfig
from searchkit.crawl import reasons, start_points
from searchkit.crawl.extraction import formats_of
from searchkit.crawl.fetch import folder
from searchkit.crawl.fetch.http import Fetcher
from searchkit.errors import Error
from searchkit.extract.document import Document, Unreadable


def read_one(config: SpiderConfig, typed: str) -> Document:
    formats = formats_of(config)
    if os.path.isfile(typed):
        url = urls.of_file("file://", os.fsencode(os.path.abspath(typed)))
        response, _ = folder.read_file(typed, url, formats.size_rule)
    else:
        url, fetcher = start_points.web_address(typed), Fetcher(config)
        permit = fetcher.permit(urls.name_of(url))
        url, response = fetcher.follow(url, permit, formats.size_rule, config.max_redirects)
        fetcher.close()
    try:
        if response.outcome == "ok":
            return formats.read(response.body, response.content_type, url)
        reason, detail = response.outcome, response.detail
    except Unreadable as error:
        reason, detail = "unreadable", str(error)
    reason = "bad_redirect" if reason in ("redirect", "unchanged") else reason
    raise Error(reasons.cannot_read(url, reason, detail))
