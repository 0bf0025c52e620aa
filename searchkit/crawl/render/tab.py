"""Runs one page in the browser until its text settles, and returns what it then shows."""

import asyncio
import html
import time
from base64 import b64encode
from collections.abc import Callable
from concurrent.futures import Future
from contextlib import suppress
from pathlib import Path
from typing import Any

from msgspec.structs import replace
from playwright import async_api as playwright

from searchkit import urls
from searchkit.config.spider import SpiderConfig
from searchkit.crawl.fetch.connections import Cookies
from searchkit.crawl.fetch.fetcher import Response, ScriptRequest
from searchkit.extract.format import Original
from searchkit.store.reasons import explain

# Asks the crawler for an address. The future is running once the request is on its way.
Broker = Callable[[str, ScriptRequest], Future[Response]]

MOST_REQUESTS = 500
# In seconds:
POLL_PERIOD = 0.1
QUIET = 0.3  # with no request and no change of text
QUIET_WITH_TIMERS = 3.5
# Waiting for a host's Delay is not the page's fault, but even that ends at this many timeouts.
MOST_TIMEOUTS = 15
_UTF_8 = "text/html; charset=utf-8"
_FETCHED = ("script", "xhr", "fetch", "other", "stylesheet")
_OWN_HEADERS = frozenset(
    "accept-encoding accept-language connection content-length cookie host user-agent".split()
)
_HOP_HEADERS = frozenset(
    "connection content-encoding content-length set-cookie transfer-encoding".split()
)


def first_line(error: playwright.Error) -> str:
    return error.message.partition("\n")[0].split(": ", 1)[-1][:200]


class Tab:
    def __init__(
        self, config: SpiderConfig, original: Original, broker: Broker, jars: Cookies
    ) -> None:
        self.config = config
        self.original = original
        self.broker = broker
        self.jars = jars
        self._lent: dict[str, str] = {}  # the crawl's cookies that the page can read
        self._redirected: dict[str, Response] = {}  # scripts, by the address that they led to
        self._checks_integrity = b"integrity" in original.body
        self._requests: list[Future[Response]] = []
        self._trouble = ""  # the first request that failed
        self._is_served = self._took_credentials = False
        self._moved_to: str | None = None

    async def render(self, browser: playwright.Browser) -> Response:
        try:
            context = await browser.new_context(
                user_agent=self.config.user_agent, service_workers="block", accept_downloads=False
            )
            try:
                shown = await self._run(context)
                shown.took_credentials = self._took_credentials
                return shown
            finally:
                with suppress(playwright.Error, TimeoutError):
                    await asyncio.wait_for(context.close(), 10)
        except TimeoutError:
            return Response(
                "render_failed", f"over RenderTimeout, {self.config.render_timeout:g} s"
            )
        except playwright.Error as error:
            crashed = "it crashed, or took more than MaxRenderMemory"
            return Response(
                "render_failed", crashed if "crash" in error.message else first_line(error)
            )

    async def _run(self, context: playwright.BrowserContext) -> Response:
        await context.add_init_script(path=Path(__file__).with_name("settling.js"))
        await context.route("**/*", self._route)
        self._page = page = await context.new_page()
        await self._lend_cookies()
        # Playwright lets a request that it has redirected pass, so that is caught here.
        self._session = await context.new_cdp_session(page)
        self._session.on("Fetch.requestPaused", self._follow_script)
        await self._session.send("Fetch.enable", {"patterns": [{"resourceType": "Script"}]})
        await page.goto(self.original.url, wait_until="commit")
        await self._settle()
        if self._moved_to:
            return Response("redirect", status=200, location=self._moved_to)
        most = self.config.max_doc_size
        language, markup = await asyncio.wait_for(
            page.evaluate("most => searchkitCrawler.markup(most)", most), self.config.render_timeout
        )
        body = f'<html lang="{html.escape(language)}">{markup}'.encode(errors="replace")
        shown = replace(self.original, body=body[:most], content_type=_UTF_8, is_rendered=True)
        shown.is_cut = len(body) > most
        return Response("ok", self._trouble, 200, shown)

    async def _lend_cookies(self) -> None:
        """Let the page read what its own host has set, as an app reads its token against CSRF."""
        origin = urls.origin_of(self.original.url)
        for cookie in self.jars.of(origin) or ():
            is_hidden = any(map(cookie.has_nonstandard_attr, ("HttpOnly", "httponly", "Httponly")))
            value = cookie.value or ""
            if not is_hidden and self._lent.get(cookie.name) != value:
                self._lent[cookie.name] = value
                with suppress(playwright.Error):  # one that no browser would take
                    await self._page.context.add_cookies(
                        [{"name": cookie.name, "value": value, "url": origin + "/"}]
                    )

    async def _cookies_set_for(self, url: str) -> tuple[tuple[str, str], ...]:
        if urls.origin_of(url) != urls.origin_of(self.original.url):
            return ()
        pairs = ((held["name"], held["value"]) for held in await self._page.context.cookies(url))
        return tuple(pair for pair in pairs if self._lent.get(pair[0]) != pair[1])

    async def _follow_script(self, paused: dict[str, Any]) -> None:
        answer, named = (
            self._redirected.get(paused["request"]["url"]),
            {"requestId": paused["requestId"]},
        )
        with suppress(playwright.Error):  # the page has been closed
            if not (answer and answer.original):
                await self._session.send("Fetch.continueRequest", named)
                return
            headers = _headers_of(answer, answer.original.url).items()
            given = {
                "responseCode": answer.status,
                "responseHeaders": [{"name": name, "value": value} for name, value in headers],
                "body": b64encode(answer.original.body).decode(),
            }
            await self._session.send("Fetch.fulfillRequest", named | given)

    async def _settle(self) -> None:
        """Wait until the text stands still, or time is up. Raise TimeoutError if the page hangs."""
        limit, now = self.config.render_timeout, time.monotonic()
        deadline, last_deadline = now + limit, now + limit * MOST_TIMEOUTS
        text, changed, answered = None, now, now
        while now < min(deadline, last_deadline) and not self._moved_to:
            await asyncio.sleep(POLL_PERIOD)
            asked = self._page.evaluate("window.searchkitCrawler?.state()")
            state = await asyncio.wait_for(asked, max(deadline - now, 1)) or {}
            before, now = now, time.monotonic()
            pending = [request for request in self._requests if not request.done()]
            is_paced = bool(pending) and not any(request.running() for request in pending)
            if is_paced:
                deadline += now - before
            if state.get("text") != text or is_paced:
                text, changed = state.get("text"), now
            if pending:
                answered = now
            is_done = state.get("words") and not state.get("timers")
            if now - max(changed, answered) >= (QUIET if is_done else QUIET_WITH_TIMERS):
                return
            if state.get("words") and now - changed > limit / 2:  # it polls its server for ever
                return

    async def _route(self, route: playwright.Route) -> None:
        with suppress(playwright.Error):  # the page has been closed
            request = route.request
            if request.is_navigation_request():
                await self._navigate(route)
            elif request.resource_type == "stylesheet" and not self._checks_integrity:
                await route.fulfill(content_type="text/css", body="")  # text does not need it
            elif self._may_fetch(request):
                await self._fetch(route)
            else:
                await route.abort()

    async def _navigate(self, route: playwright.Route) -> None:
        """Serve the page itself. A script that sends its visitor elsewhere makes a redirect."""
        request, is_own = route.request, False
        with suppress(playwright.Error):  # a new window has no frame yet
            is_own = request.frame == self._page.main_frame
        if is_own and not self._is_served:
            self._is_served = True
            await route.fulfill(content_type=_UTF_8, body=self.original.text())
            return
        target = urls.resolve(self.original.url, request.url)
        if is_own and request.method == "GET" and target != urls.without_route(self.original.url):
            self._moved_to = target
        await route.fulfill(status=204)  # which leaves the page as it is

    def _may_fetch(self, request: playwright.Request) -> bool:
        """Many apps read their text with POST. No other method reads anything."""
        is_reading = request.method in ("GET", "HEAD") or (
            request.method == "POST" and request.resource_type in ("xhr", "fetch")
        )
        is_wanted = request.resource_type in _FETCHED and request.url.startswith(urls.WEB_SCHEMES)
        return is_reading and is_wanted and len(self._requests) < MOST_REQUESTS

    async def _fetch(self, route: playwright.Route) -> None:
        request = route.request
        headers = tuple(
            (name, value)
            for name, value in sorted(request.headers.items())
            if name not in _OWN_HEADERS and not name.startswith("sec-")
        )
        is_data = request.resource_type in ("xhr", "fetch")
        cookies = await self._cookies_set_for(request.url) if is_data else ()
        script = ScriptRequest(request.method, headers, request.post_data_buffer, cookies)
        asked = self.broker(request.url, script)
        self._requests.append(asked)
        response = await asyncio.shield(asyncio.wrap_future(asked))  # other pages may share it
        if response.outcome != "ok" and request.resource_type == "stylesheet":
            await route.fulfill(content_type="text/css", body="")
            return
        if response.outcome != "ok":
            self._trouble = (
                self._trouble
                or f"{request.url[:200]}: {explain(response.outcome, response.detail)}"
            )
        if response.original is None:
            await route.abort()
            return
        self._took_credentials |= any(
            map(self.config.signs_in_to, (request.url, response.original.url))
        )
        await self._lend_cookies()
        given, body = _headers_of(response, request.url), response.original.body
        if request.resource_type == "script":
            self._checks_integrity |= b"integrity" in body
            # A module's imports count from where it was found.
            if (moved := response.original.url) != request.url.partition("#")[0]:
                self._redirected[moved] = response
                headers_of_move = {"location": moved, "access-control-allow-origin": "*"}
                await route.fulfill(status=307, headers=headers_of_move)
                return
        await route.fulfill(status=response.status, headers=given, body=body)


def _headers_of(response: Response, url: str) -> dict[str, str]:
    given = {name: value for name, value in response.headers.items() if name not in _HOP_HEADERS}
    # Playwright would otherwise open every other host's answer to the page.
    return {"access-control-allow-origin": urls.origin_of(url)} | given
