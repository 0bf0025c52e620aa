"""Turns a response into a version, and stores what that changes about its page."""

import time
from collections.abc import Callable, Iterator
from itertools import groupby
from operator import itemgetter
from typing import NamedTuple

from searchkit.config.spider import SpiderConfig
from searchkit.crawl.fetch.fetcher import Fetcher, FetchRequest, Response
from searchkit.crawl.frontier import FrontierEntry
from searchkit.extract.dates import DAY
from searchkit.logs import CODES, Log
from searchkit.readers import Protection
from searchkit.store import changes
from searchkit.store.extraction import Extracted, Extraction
from searchkit.store.pages import Page, Pages, Write
from searchkit.store.protecting import Protector
from searchkit.store.reasons import PASSING
from searchkit.store.versions import digest_of


def mark_if_unchanged(response: Response, stored_digest: str | None) -> None:
    """Turn the response into "unchanged" if its bytes are stored already, to skip extraction."""
    if response.original and stored_digest and digest_of(response.original) == stored_digest:
        response.outcome, response.original = "unchanged", None


class Reading(NamedTuple):
    """A response whose file a worker is to extract."""

    extraction: Extraction
    response: Response | Callable[[], Response]  # the worker itself reads a local file
    is_sitemap: bool = False

    def at_hand(self) -> "Reading":
        return self._replace(response=self.response()) if callable(self.response) else self

    def is_harmless(self) -> bool:
        """Return True if it is at hand, and safe to read in any process."""
        if callable(self.response):
            return False
        return self.extraction.are_harmless(filter(None, [self.response.original]))


def read_file(fetcher: Fetcher, request: FetchRequest, stored_digest: str | None) -> Response:
    response = fetcher.fetch(request)
    mark_if_unchanged(response, stored_digest)
    return response


def extract(readings: list[Reading], is_watched: bool = True) -> list[Response]:
    """Return each response with a version in the place of its original."""
    responses = []
    for (extraction, is_sitemap), alike in groupby(readings, itemgetter(0, 2)):
        some = [made() if callable(made) else made for _, made, _ in alike]
        originals = [response.original for response in some if response.original]
        results = iter(extraction.extract(originals, is_sitemap, is_watched))
        responses += [
            _with_result(response, next(results)) if response.original else response
            for response in some
        ]
    return responses


def _with_result(response: Response, found: Extracted) -> Response:
    if found.outcome == "unreadable":
        response = Response(found.outcome)
    response.original, response.version = None, found.version
    response.outcome, response.location = found.outcome, found.location
    response.detail = found.detail or response.detail
    response.exceeded, response.warnings = found.exceeded or response.exceeded, [*found.warnings]
    return response


class Finished(NamedTuple):
    """A page whose response waits to be stored with others."""

    entry: FrontierEntry
    page: Page
    response: Response
    is_logged: bool
    was_asked: bool


class Recorder:
    """Stores a crawl's responses, a batch at a time."""

    def __init__(self, pages: Pages, config: SpiderConfig, log: Log) -> None:
        self.pages, self.config, self.log = pages, config, log
        self._protector = Protector(pages.db, config)

    def put(self, batch: list[Finished], round: int) -> list[tuple[Finished, str]]:
        """Return each page as it was stored, with its result."""
        batch = list(self._up_to_date(batch, round))
        results, writes = zip(*(self._record(finished, round) for finished in batch), strict=True)
        self.pages.put(writes)
        if set(results) != {"unchanged"}:
            changes.note_fetches(self.pages.db)
        return list(zip(batch, results, strict=True))

    def _up_to_date(self, batch: list[Finished], round: int) -> Iterator[Finished]:
        """A page may have been pushed or removed while it was in flight."""
        changed = self.pages.changed_in_flight([finished.page for finished in batch], round)
        for finished in batch:
            page = finished.page.id
            if page not in changed:
                yield finished
            elif changed[page]:
                unchanged = Response("unchanged")
                yield Finished(finished.entry, self.pages.get(page), unchanged, False, False)
            else:
                yield finished._replace(page=self.pages.get(page))

    def _record(self, finished: Finished, round: int) -> tuple[str, Write]:
        entry, page, response, is_logged, was_asked = finished
        if is_logged:
            log_response(self.log, page.url, response)
        page.round = max(page.round, round)
        result, protection = "unchanged", None
        if was_asked:
            result = _apply(self.pages, self.config, page, response)
            protection = self._protection_of(entry, page, response)
        if page.outcome == "ok":
            page.listed_date = entry.listed_date
        return result, Write(page, response.version, protection)

    def _protection_of(
        self, entry: FrontierEntry, page: Page, response: Response
    ) -> Protection | None:
        if page.outcome not in ("ok", "redirect"):
            self._protector.note_unread(page.id, page.url, entry.source)
            return None
        protection = self._protector.protection_of(page.url, entry.source)
        return protection.changed(credentials=True) if response.took_credentials else protection


def _apply(pages: Pages, config: SpiderConfig, page: Page, response: Response) -> str:
    """Apply a response to `page`, and return "new", "changed", "unchanged" or a reason key."""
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
    return "changed" if was_stored else "new"


def log_response(log: Log, url: str, response: Response) -> None:
    if response.outcome not in CODES and response.status and response.status >= 400:
        log.write("http_status", url, response.status)
    log.write_outcome(url, response.outcome, response.detail, response.warnings)
