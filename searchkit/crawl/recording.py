"""Records what a fetch changes about a page, and tells whether a stored version is current."""

import time

from searchkit.config.spider import SpiderConfig
from searchkit.crawl.db.pages import Page, Pages
from searchkit.crawl.extraction import reader_of
from searchkit.crawl.fetch.fetcher import Response
from searchkit.crawl.reasons import PASSING
from searchkit.extract.dates import DAY
from searchkit.logs import CODES, Log


def is_current_reader(config: SpiderConfig, kind: str, reader: int | None) -> bool:
    """Return True if a version of this type was extracted as it would be today."""
    return any(reader == reader_of(config, kind, is_cut) for is_cut in (False, True))


def is_current(config: SpiderConfig, page: Page) -> bool:
    """Return True if the stored version can stand for the page, as long as that is unchanged."""
    return page.type is not None and is_current_reader(config, page.type, page.reader)


def record(pages: Pages, config: SpiderConfig, page: Page, response: Response) -> str:
    """Apply a response to `page`, and return "new", "changed", "unchanged" or a reason key.

    The caller must save the page.
    """
    now = time.time()
    if response.outcome == "unchanged" and page.digest is None:
        response = Response("server_error", "HTTP 304 to a request with no condition", 304)
    page.checked, page.status = now, response.status
    if response.outcome in PASSING:
        page.outcome, page.detail = response.outcome, response.detail
        page.exceeded = response.exceeded
        page.failing_since = min(page.failing_since or now, now)
        if now - page.failing_since >= config.keep_failing_days * DAY:
            page.content = page.target = page.etag = page.last_modified = None
        return response.outcome

    if response.outcome == "unchanged":
        if page.outcome != "ok":
            page.detail = page.exceeded = ""
        page.outcome, page.failing_since = "ok", None
        page.status = response.status and 200
        page.etag = response.etag or page.etag
        page.last_modified = response.last_modified or page.last_modified
        return "unchanged"

    was_stored = page.content is not None
    page.outcome, page.detail, page.failing_since = response.outcome, response.detail, None
    page.etag, page.last_modified = response.etag, response.last_modified
    page.target = pages.id_of(response.location) if response.location else None
    page.content, page.exceeded = None, response.exceeded
    if response.version is None:
        return response.outcome
    pages.add_version(page, response.version)
    return "changed" if was_stored else "new"


def log_response(log: Log, url: str, response: Response) -> None:
    if response.outcome in CODES:
        log.write(response.outcome, f"{url} {response.detail}".rstrip())
    elif response.status and response.status >= 400:
        log.write("http_status", url, response.status)
    for event, details in response.warnings:
        log.write(event, f"{url} {details}")
