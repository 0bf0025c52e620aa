"""Reads one page outside any crawl, and stores nothing."""

import os

from searchkit import reasons, urls
from searchkit.config.spider import SpiderConfig
from searchkit.crawl import folders, starts
from searchkit.crawl.fetch import Fetcher
from searchkit.crawl.reading import formats_of
from searchkit.documents.document import Document, Unreadable
from searchkit.errors import SearchkitError


def read_one(config: SpiderConfig, typed: str) -> Document:
    formats = formats_of(config)
    if os.path.isfile(typed):
        url = urls.of_file("file://", os.fsencode(os.path.abspath(typed)))
        reply, _ = folders.read_file(typed, url, formats.size_rule)
    else:
        url, fetcher = starts.web_address(typed), Fetcher(config)
        permit = fetcher.permit(urls.name_of(url))
        url, reply = fetcher.follow(url, permit, formats.size_rule, config.max_redirects)
        fetcher.close()
    try:
        if reply.outcome == "ok":
            return formats.read(reply.body, reply.content_type, url)
        reason, detail = reply.outcome, reply.detail
    except Unreadable as error:
        reason, detail = "unreadable", str(error)
    reason = "bad_redirect" if reason in ("redirect", "unchanged") else reason
    raise SearchkitError(reasons.cannot_read(url, reason, detail))
