"""Fetches what the scripts of rendered pages ask for, under the same rules and pace as any page."""

import math
import time
from concurrent.futures import Future
from dataclasses import dataclass, replace
from functools import partial
from urllib.parse import urlsplit

from searchkit import urls
from searchkit.config.spider import SpiderConfig
from searchkit.crawl.fetch.addresses import Permit
from searchkit.crawl.fetch.fetcher import FetchRequest, Response, ScriptRequest
from searchkit.crawl.fetch.http import HttpFetcher
from searchkit.crawl.hosts import Host, Hosts, look_up
from searchkit.crawl.policy.robots import Robots
from searchkit.crawl.policy.scope import Source
from searchkit.crawl.tasks import Tasks
from searchkit.store.reasons import PASSING

CACHE_BYTES = 64 << 20
_NO_PAGE = 0  # so that a script's failures do not add up to a host that is down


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
        sizes = lambda _: (self.config.max_doc_size, False)  # noqa: E731
        request = FetchRequest(waiting.url, sizes, self._permit(waiting), script=waiting.script)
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
