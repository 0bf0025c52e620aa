"""Runs pages in one headless Chromium, which has no network of its own.

Playwright lives in a thread of its own. Each page gets a fresh context and process, so one that
hangs or crashes costs no other.
"""

import asyncio
import os
import signal
import threading
from concurrent.futures import Future
from contextlib import suppress
from pathlib import Path

from playwright import async_api as playwright

from searchkit.config.spider import SpiderConfig
from searchkit.crawl.fetch.connections import Cookies
from searchkit.crawl.fetch.fetcher import Response
from searchkit.crawl.render import chromium
from searchkit.crawl.render.tab import Broker, Tab, first_line
from searchkit.extract.format import Original
from searchkit.workers import core_count

WATCH_PERIOD = 0.2
# What no route intercepts, such as a WebSocket, goes to a proxy whose name cannot be resolved.
_SEALED = (
    "--proxy-server=http://sealed.invalid:1",
    "--proxy-bypass-list=<-loopback>",
    "--host-resolver-rules=MAP * ~NOTFOUND",
    "--force-webrtc-ip-handling-policy=disable_non_proxied_udp",
    "--disable-quic",
)


class Browser:
    def __init__(self, config: SpiderConfig) -> None:
        self.config = config
        self._loop = asyncio.new_event_loop()
        self._tabs = asyncio.Semaphore(min(core_count() + 1, 6))
        self._starting = asyncio.Lock()
        self._driver: playwright.Playwright | None = None
        self._browser: playwright.Browser | None = None
        self._watcher: asyncio.Task[None] | None = None
        threading.Thread(target=self._loop.run_forever, daemon=True).start()

    def render(self, original: Original, broker: Broker, jars: Cookies) -> Future[Response]:
        """The future raises CrawlError if there is no browser that starts."""
        return asyncio.run_coroutine_threadsafe(self._render(original, broker, jars), self._loop)

    def close(self) -> None:
        with suppress(TimeoutError, playwright.Error):
            asyncio.run_coroutine_threadsafe(self._close(), self._loop).result(10)
        self._loop.call_soon_threadsafe(self._loop.stop)

    async def _close(self) -> None:
        async with self._starting:
            others = asyncio.all_tasks() - {asyncio.current_task()}
            for task in others:
                if task.get_name().startswith("searchkit"):
                    task.cancel()
            if self._browser:
                await self._browser.close()
            if self._driver:
                await self._driver.stop()

    async def _render(self, original: Original, broker: Broker, jars: Cookies) -> Response:
        if task := asyncio.current_task():
            task.set_name("searchkit page")
        async with self._tabs:
            for _ in range(2):  # the browser may have died of another page
                browser = await self._running()
                response = await Tab(self.config, original, broker, jars).render(browser)
                if response.outcome != "render_failed" or browser.is_connected():
                    break
            return response

    async def _running(self) -> playwright.Browser:
        async with self._starting:
            if self._browser is None or not self._browser.is_connected():
                self._driver = self._driver or await playwright.async_playwright().start()
                self._browser = await self._launch(self._driver)
                self._watcher = asyncio.create_task(self._watch(self._browser), name="searchkit")
            return self._browser

    async def _launch(self, driver: playwright.Playwright) -> playwright.Browser:
        """Chromium's sandbox is not to be had as root, nor in most containers."""
        failures = []
        for program in dict.fromkeys([chromium.system_chromium(), None]):
            for has_sandbox in (True, False) if os.geteuid() else (False,):
                try:
                    return await driver.chromium.launch(
                        executable_path=program,
                        args=_SEALED,
                        chromium_sandbox=has_sandbox,
                        handle_sigint=False,
                        handle_sigterm=False,
                    )
                except playwright.Error as error:
                    failures.append(first_line(error))
        raise chromium.lacking_browser(failures[0])

    async def _watch(self, browser: playwright.Browser) -> None:
        """Kill the process of any page that takes too much memory."""
        with suppress(playwright.Error):
            session = await browser.new_browser_cdp_session()
            while True:
                found = await session.send("SystemInfo.getProcessInfo")
                for process in found["processInfo"]:
                    is_page = process["type"] == "renderer"
                    with suppress(OSError):
                        if is_page and _own_memory(process["id"]) > self.config.max_render_memory:
                            os.kill(process["id"], signal.SIGKILL)
                await asyncio.sleep(WATCH_PERIOD)


def _own_memory(process: int) -> int:
    _, resident, shared, *_ = Path(f"/proc/{process}/statm").read_text().split()
    return (int(resident) - int(shared)) * os.sysconf("SC_PAGE_SIZE")
