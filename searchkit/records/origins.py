"""Opens a table where it lies, on the disk or on the web."""

import io
import os
import posixpath
from contextlib import closing
from typing import IO
from urllib.parse import unquote

from searchkit import urls
from searchkit.config.spider import read_spider_config
from searchkit.crawl.start_points import web_address
from searchkit.layout import IndexFolder
from searchkit.store import reasons


def is_url(place: str) -> bool:
    return place.lower().startswith(urls.WEB_SCHEMES)


def name_of(place: str) -> str:
    """Return a file's name. An address's query may hold a key, and is no part of that."""
    if not is_url(place):
        return os.path.basename(place)
    url = web_address(place)
    path = urls.path_of(url).partition("?")[0].rstrip("/")
    return unquote(posixpath.basename(path)) or urls.host_of(url)


def origin_of(place: str) -> str:
    """Return where to read a table again; nothing for a pipe."""
    if is_url(place):
        return web_address(place)
    path = os.path.abspath(place)
    is_descriptor = path.startswith(("/dev/stdin", "/dev/fd/", "/proc/"))
    return path if os.path.isfile(path) and path.isprintable() and not is_descriptor else ""


def opened(folder: IndexFolder, place: str) -> IO[bytes]:
    if not is_url(place):
        return open(place, "rb")
    from searchkit.crawl.fetch.fetcher import FetchRequest
    from searchkit.crawl.fetch.http import HttpFetcher

    config, url = read_spider_config(folder), web_address(place)
    with closing(HttpFetcher(config)) as fetcher:
        permit = fetcher.permit(urls.name_of(url))
        request = FetchRequest(url, lambda _: (config.max_file_size, False), permit)
        _, response = fetcher.follow(request, config.max_redirects)
    if response.original is None:
        reason = "bad_redirect" if response.outcome == "redirect" else response.outcome
        shown = url.partition("?")[0]
        raise reasons.cannot_read(shown, reason, response.detail, response.status)
    return io.BytesIO(response.original.body)
