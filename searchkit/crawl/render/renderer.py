"""Decides which pages the browser runs, and takes them through it and through extraction."""

from collections.abc import Callable
from concurrent.futures import Future
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING

from searchkit.crawl.fetch.fetcher import Response
from searchkit.crawl.policy.scope import Source
from searchkit.crawl.recording import extract, mark_if_unchanged
from searchkit.crawl.render import chromium
from searchkit.crawl.render.script_requests import ScriptRequests
from searchkit.crawl.tasks import Tasks
from searchkit.errors import CrawlError
from searchkit.extract.format import Original
from searchkit.extract.media_types import HTML_TYPES
from searchkit.store.extraction import Extraction
from searchkit.store.pages import Page

if TYPE_CHECKING:
    from searchkit.crawl.render.browser import Browser

Then = Callable[[Response], None]


def wants_rendering(source: Source, url: str, kind: str | None, is_shell: bool | None) -> bool:
    """No stranger's scripts are run."""
    if source.render == "never" or kind not in HTML_TYPES or not source.named_host(url):
        return False
    return bool(is_shell) or source.render == "always" or "#" in url


class Renderer:
    """The browser of one crawl. It is started for the first page that needs it."""

    def __init__(self, extraction: Extraction, tasks: Tasks, requests: ScriptRequests) -> None:
        self.extraction = extraction
        self.tasks = tasks
        self.requests = requests
        self.lack: CrawlError | None = None  # why a page that needed the browser went without
        self._browser: Browser | None = None

    def close(self) -> None:
        if self._browser:
            self._browser.close()

    def render(
        self, source: Source, page: Page, original: Original, plain: Response, then: Then
    ) -> None:
        """Call `then` with the page as the browser shows it. `plain` is the page as it came."""
        finish = partial(self._rendered, page, plain, then)
        self.lack = self.lack or (None if self._browser else chromium.lacking_extra())
        if self.lack:
            finish(Response("render_failed", self.lack.cause))
            return
        if self._browser is None:
            from searchkit.crawl.render.browser import Browser

            self._browser = Browser(self.extraction.config)
        broker = partial(self.requests.ask, source)
        future = self._browser.render(original, broker, self.requests.fetcher.cookies)
        self.tasks.render(future, lambda: finish(self._result_of(future)))

    def _result_of(self, future: Future[Response]) -> Response:
        try:
            return future.result()
        except CrawlError as error:
            self.lack = error
            return Response("render_failed", error.cause)
        except Exception as error:  # one bad page never stops a crawl
            return Response("render_failed", f"{type(error).__name__}: {error}"[:200])

    def _rendered(self, page: Page, plain: Response, then: Then, shown: Response) -> None:
        if shown.outcome == "render_failed":
            then(self._after_failure(page, plain, shown.detail))
            return
        mark_if_unchanged(shown, self._stored_digest(page))
        if shown.original is None:
            then(shown)
        else:
            job = partial(extract, self.extraction, replace(shown, detail=""))
            extracted = partial(self._extracted, page, plain, then, shown.detail)
            self.tasks.extract(job, extracted, len(shown.original.body))

    def _stored_digest(self, page: Page) -> str | None:
        return page.digest if self.extraction.is_current(page.type, page.reader) else None

    def _extracted(
        self, page: Page, plain: Response, then: Then, trouble: str, shown: Response
    ) -> None:
        """`trouble` names a request of the page that failed, which may be why it has no text."""
        has_failed = trouble and shown.version and shown.version.textless
        then(self._after_failure(page, plain, trouble) if has_failed else shown)

    def _after_failure(self, page: Page, plain: Response, detail: str) -> Response:
        """Keep what an earlier rendering gave. Without one, take the page as it came."""
        if page.is_rendered or "#" in page.url:
            return Response("render_failed", detail)
        if plain.version and plain.version.digest == self._stored_digest(page):
            plain = replace(plain, outcome="unchanged", version=None)
        page.detail = detail
        return replace(plain, detail=detail, warnings=[*plain.warnings, ("render_failed", detail)])
