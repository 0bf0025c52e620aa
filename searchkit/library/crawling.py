"""Crawling, publishing, and asking what became of an address."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import TYPE_CHECKING

from searchkit.crawl import DEFAULT_THREADS, RENDER_MODES
from searchkit.errors import Error, UsageError
from searchkit.library.base import IndexBase, Path, check_choice, check_whole, operation

if TYPE_CHECKING:
    from searchkit.admin.pushing import Pushed
    from searchkit.admin.updating import CrawlReport, Progress, Run
    from searchkit.admin.why import Explanation, LeftOut
    from searchkit.crawl.crawler import FetchedPage
    from searchkit.crawl.db.sources import SourceRecord
    from searchkit.crawl.single_page import PageLink
    from searchkit.index.publish import Publication


class Crawling(IndexBase):
    @operation
    def crawl(
        self,
        *starts: Path,
        depth: int | None = None,
        max_pages: int | None = None,
        delay: float | None = None,
        subdomains: bool = False,
        base_url: str | None = None,
        render: str | None = None,
        ignore_noindex: bool = False,
        publish_every: int | None = None,
        semantic: str | bool | None = None,
        threads: int = DEFAULT_THREADS,
        force: bool = False,
        progress: Progress | None = None,
        should_stop: Callable[[], bool] | None = None,
    ) -> CrawlReport:
        """Fetch sites or folders, index them, and publish. With none, refresh all remembered ones.

        The options are those of the command `crawl`. Raises CrawlError if no start point can be
        read. Lesser troubles are in the report.
        """
        from searchkit.admin import updating

        check_whole("publish_every", publish_every, 1)
        named = _start_points(
            starts, depth, max_pages, delay, subdomains, base_url, render, ignore_noindex
        )
        run = _run("crawl", threads, force, progress, should_stop)
        run.options.delay, run.publish_every = delay, publish_every
        run.model = semantic
        run.pause_after = None if named else max_pages
        return updating.crawl(self._folder, named, run)

    @operation
    def dry_run(
        self,
        *starts: Path,
        depth: int | None = None,
        max_pages: int | None = None,
        delay: float | None = None,
        subdomains: bool = False,
        base_url: str | None = None,
        render: str | None = None,
        ignore_noindex: bool = False,
        forget: Path | Sequence[Path] = (),
    ) -> list[LeftOut]:
        """Check the configuration, and return the stored pages that such a crawl would drop."""
        from searchkit.admin import health, updating
        from searchkit.web.checking import front_end_mistakes

        named = _start_points(
            starts, depth, max_pages, delay, subdomains, base_url, render, ignore_noindex
        )
        health.check_configuration(self._folder)
        if mistakes := front_end_mistakes(self._folder):
            raise mistakes[0]
        return updating.would_drop(self._folder, named, _as_texts(forget))

    @operation
    def idle_rules(self) -> list[Error]:
        """Return an error for each `Restrict` of access.cnf that decides about no page."""
        from searchkit.admin import closing

        if not os.path.exists(self._folder.crawl_db):
            return []
        with self._crawl_db() as db:
            return list(closing.idle_rules(db))

    @operation
    def robot(
        self,
        url: str,
        recursion: int = 0,
        *,
        local: bool = False,
        below: bool = False,
        threads: int = DEFAULT_THREADS,
        force: bool = False,
        progress: Progress | None = None,
        should_stop: Callable[[], bool] | None = None,
        on_page: Callable[[FetchedPage], None] | None = None,
    ) -> CrawlReport:
        """Fetch a page and those up to `recursion` links from it, and publish them.

        `local` keeps it from other hosts, and `below` from parent folders.
        """
        from searchkit.admin import updating
        from searchkit.crawl.start_points import robot_run

        check_whole("recursion", recursion, 0)
        run = _run("robot", threads, force, progress, should_stop)
        run.options.on_page = on_page or run.options.on_page
        return updating.crawl(self._folder, [robot_run(url, recursion, local, below)], run)

    @operation
    def spider(
        self,
        *,
        threads: int = DEFAULT_THREADS,
        force: bool = False,
        progress: Progress | None = None,
        should_stop: Callable[[], bool] | None = None,
    ) -> CrawlReport:
        """Fetch what sets.cnf describes, and publish nothing."""
        from searchkit.admin import updating

        run = _run("spider", threads, force, progress, should_stop)
        run.publishes = False
        return updating.crawl_server_sets(self._folder, run)

    @operation
    def push(
        self, url: str, content: str | bytes | None = None, *, type: str | None = None
    ) -> Pushed:
        """Publish one page now, also during a crawl. With no `content`, it is fetched.

        Raises CrawlError if it is blocked or cannot be read. A page that is gone only leaves.
        """
        from searchkit.crawl.reasons import cannot_read

        (pushed,) = self.push_many([(url, content)], type=type)
        if pushed.is_failure:
            raise cannot_read(pushed.url, pushed.reason, pushed.detail)
        return pushed

    @operation
    def push_many(
        self, pages: Iterable[tuple[str, str | bytes | None]], *, type: str | None = None
    ) -> list[Pushed]:
        """Publish many pages as one change. One that fails raises nothing: see its result."""
        from searchkit.admin import pushing

        return pushing.push(self._folder, ((url, content, type) for url, content in pages))

    @operation
    def forget(self, *starts: Path, progress: Progress | None = None) -> Publication | None:
        """Drop start points with their pages, and publish. Returns None while that is paused."""
        from searchkit.admin import updating

        return updating.forget(self._folder, _as_texts(starts), progress or _unshown)

    @operation
    def publish(
        self,
        *,
        rebuild: bool = False,
        jobs: int | None = None,
        semantic: str | bool | None = None,
        progress: Progress | None = None,
    ) -> Publication:
        """Publish what has been crawled, as the command `index` does.

        `semantic` names a model. True is the default one, and False turns it off.
        """
        from searchkit.admin import publishing

        check_whole("jobs", jobs, 1, 64)
        return publishing.publish_now(self._folder, rebuild, jobs, semantic, progress or _unshown)

    @operation
    def roll_back(self) -> None:
        """Go back to what was published before, and publish nothing until `publish` is called."""
        from searchkit.admin import publishing

        publishing.roll_back(self._folder)

    @operation
    def why(self, url: Path) -> Explanation:
        """Tell why an address, or a crawled folder's file, is or is not in the index."""
        from searchkit.admin import why

        return why.explain(self._folder, os.fspath(url))

    def left_out(self) -> Iterator[LeftOut]:
        """Yield every address within the crawl's scope that is not in the index."""
        from searchkit.admin import why

        with self._explaining_errors():
            yield from why.left_out(self._folder)

    @operation
    def path_to(self, url: Path) -> list[str]:
        """Return the chain of links that led from a start point to an address."""
        from searchkit.admin import why

        return why.path_to(self._folder, os.fspath(url))

    @operation
    def list_links(self, url: Path) -> list[PageLink]:
        """Fetch one page or file, and return its links. Nothing is stored."""
        from searchkit.config.spider import read_spider_config
        from searchkit.crawl.single_page import links_on

        return links_on(read_spider_config(self._folder), os.fspath(url))


def _as_texts(paths: Path | Sequence[Path]) -> list[str]:
    """Return the paths as strings. A lone one is one item, and not a sequence of characters."""
    if isinstance(paths, str | os.PathLike):
        return [os.fspath(paths)]
    return [os.fspath(each) for each in paths]


def _unshown(_stage: str, _done: int, _total: int) -> None:
    """Stands in where the caller wants no progress."""


def _run(
    command: str,
    threads: int,
    force: bool,
    progress: Progress | None,
    should_stop: Callable[[], bool] | None,
) -> Run:
    from searchkit.admin.updating import Run
    from searchkit.crawl.run import Options

    check_whole("threads", threads, 1, 256)
    options = Options(threads=threads, force=force, should_stop=should_stop or (lambda: False))
    return Run(command, options, progress or _unshown)


def _start_points(
    starts: Sequence[Path],
    depth: int | None,
    max_pages: int | None,
    delay: float | None,
    subdomains: bool,
    base_url: str | None,
    render: str | None,
    ignore_noindex: bool,
) -> list[SourceRecord]:
    from searchkit.crawl.start_points import start_point

    check_whole("depth", depth, 0)
    check_whole("max_pages", max_pages, 1)
    if delay is not None and not 0 <= delay < 1e9:
        raise UsageError(f"delay cannot be {delay!r}", "give a number of seconds, such as 0.5")
    if not starts and (depth is not None or subdomains or base_url is not None):
        raise UsageError("--depth, --subdomains and --base-url belong to a start point", "name one")
    check_choice("render", "auto" if render is None else render, RENDER_MODES)
    if not starts and (render or ignore_noindex):
        raise UsageError("--render and --ignore-noindex belong to a start point", "name one")
    return [
        start_point(
            os.fspath(each),
            depth=depth,
            subdomains=subdomains or None,
            base_url=base_url,
            render=None if render == "auto" else render,
            ignore_noindex=ignore_noindex or None,
            max_pages=max_pages,
            delay=None if delay is None else float(delay),
        )
        for each in starts
    ]
