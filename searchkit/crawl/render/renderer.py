"""The crawl's side of rendering: which pages the browser runs, and what it may fetch for them.

Their scripts' requests meet the same rules and pace as any page.
"""

import math
import time
from collections.abc import Callable
from concurrent.futures import Future
from dataclasses import dataclass, replace
from functools import partial
from typing import TYPE_CHECKING
from urllib.parse import urlsplit

from searchkit import urls
from searchkit.config.spider import SpiderConfig
from searchkit.crawl.fetch.fetcher import FetchRequest, Permit, Response, ScriptRequest
from searchkit.crawl.fetch.http import HttpFetcher
from searchkit.crawl.hosts import Host, Hosts, look_up
from searchkit.crawl.policy.robots import Robots
from searchkit.crawl.policy.scope import Source
from searchkit.crawl.recording import Reading, mark_if_unchanged
from searchkit.crawl.render import chromium
from searchkit.crawl.tasks import Tasks
from searchkit.errors import CrawlError
from searchkit.extract.format import Original
from searchkit.extract.media_types import HTML_TYPES
from searchkit.store.extraction import Extraction
from searchkit.store.pages import Page
from searchkit.store.reasons import PASSING

if TYPE_CHECKING:
    from searchkit.crawl.render.browser import Browser

Then = Callable[[Response], None]

CACHE_BYTES = 64 << 20
_NO_PAGE = 0  # so that a script's failures do not add up to a host that is down


def wants_rendering(source: Source, url: str, kind: str | None, is_shell: bool | None) -> bool:
    """No stranger's scripts are run."""
    if source.render == "never" or kind not in HTML_TYPES or not source.named_host(url):
        return False
    return bool(is_shell) or source.render == "always" or "#" in url


@dataclass
class _Waiting:
    source: Source
    url: str
    script: ScriptRequest
    answer: Future[Response]
    hops: int = 0


class ScriptRequests:
    """The browser's thread calls `ask`. All else runs in the crawl's thread."""

    def __init__(
        self, config: SpiderConfig, fetcher: HttpFetcher, hosts: Hosts, tasks: Tasks
    ) -> None:
        self.config = config
        self.fetcher = fetcher
        self.hosts = hosts
        self.tasks = tasks
        self._waiting: list[_Waiting] = []
        self._shared: dict[object, Future[Response]] = {}  # the last used comes last

    def ask(self, source: Source, url: str, script: ScriptRequest) -> Future[Response]:
        """Return the future answer. What several pages get is fetched once."""
        asked_with = tuple(header for header in script.headers if header[0] != "referer")
        key = (source.record.id, url, script.method, asked_with, script.cookies)
        answer = self._shared.pop(key, None)
        if answer is None or (answer.done() and answer.result().outcome in PASSING):
            answer = Future()
            parts = urlsplit(url)
            plain = parts._replace(netloc=parts.netloc.rpartition("@")[2], fragment="").geturl()
            waiting = _Waiting(source, plain, script, answer)
            self.tasks.call_soon(lambda: self._waiting.append(waiting))
            self._make_room()
        if script.method != "POST":
            self._shared[key] = answer
        return answer

    def _make_room(self) -> None:
        held = 0
        for key, answer in reversed(list(self._shared.items())):
            original = answer.result().original if answer.done() else None
            held += CACHE_BYTES // 2_000 + (len(original.body) if original else 0)
            if held > CACHE_BYTES:
                del self._shared[key]

    def dispatch(self) -> float:
        """Start the requests whose turn has come, and return when the next one's may."""
        waiting, self._waiting, soonest = self._waiting, [], math.inf
        for waiter in waiting:
            host = self.hosts[urls.origin_of(waiter.url)]
            if refusal := self._refusal(host, waiter):
                waiter.answer.set_result(refusal)
            elif (ready := self._ready_at(host, waiter)) <= time.monotonic():
                self._start(host, waiter)
            else:
                self._waiting.append(waiter)
                soonest = min(soonest, ready)
        return soonest

    def _permit(self, waiting: _Waiting) -> Permit:
        return self.fetcher.permit(waiting.source.named_host(waiting.url))

    def _refusal(self, host: Host, waiting: _Waiting) -> Response | None:
        if waiting.hops > self.config.max_redirects:
            return Response("bad_redirect")
        if host.robots and not host.robots.allows(waiting.url):
            return Response("robots")
        return (host.robots.failure or host.pace.down) if host.robots else None

    def _ready_at(self, host: Host, waiting: _Waiting) -> float:
        if host.robots is None and not host.preparing:
            host.preparing = True
            job = partial(look_up, self.fetcher, host.origin, self._permit(waiting))
            self.tasks.fetch(job, lambda found: self._introduce(host, waiting.source, *found))
        return math.inf if host.preparing else host.pace.ready_at(self.config.connections)

    def _introduce(self, host: Host, source: Source, robots: Robots, address: str) -> None:
        host.preparing = False
        self.hosts.introduce(host, robots, address, source.delay)

    def _start(self, host: Host, waiting: _Waiting) -> None:
        host.pace.start()
        if not waiting.answer.running():
            waiting.answer.set_running_or_notify_cancel()
        size_rule, permit = (self.config.max_doc_size, False), self._permit(waiting)
        request = FetchRequest(waiting.url, lambda _: size_rule, permit, script=waiting.script)
        self.tasks.fetch(partial(self.fetcher.fetch, request), partial(self._finish, host, waiting))

    def _finish(self, host: Host, waiting: _Waiting, response: Response) -> None:
        host.pace.finish(response, _NO_PAGE)
        if response.location is None:
            waiting.answer.set_result(response)
            return
        script = waiting.script
        # What a script meant for one origin, such as a token, is not sent on to another.
        if urls.origin_of(response.location) != host.origin or response.status not in (307, 308):
            script = ScriptRequest(headers=tuple(h for h in script.headers if h[0] == "accept"))
        self._waiting.append(
            replace(waiting, url=response.location, script=script, hops=waiting.hops + 1)
        )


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
            job = Reading(self.extraction, replace(shown, detail=""))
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
