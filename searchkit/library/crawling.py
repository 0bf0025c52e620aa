"""Crawling, publishing, and asking what became of an address."""

from __future__ import annotations

import os
import pathlib
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import ExitStack
from datetime import datetime
from typing import TYPE_CHECKING

import searchkit
from searchkit import admin, crawl, records, reports, store
from searchkit.crawl import DEFAULT_THREADS
from searchkit.errors import Error, check_whole
from searchkit.library.base import IndexBase, Path, operation

if TYPE_CHECKING:
    from searchkit.records.reading import Rows
    from searchkit.store.indexing import Progress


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
        label: str | None = None,
        publish_every: int | None = None,
        semantic: str | bool | None = None,
        threads: int = DEFAULT_THREADS,
        force: bool = False,
        progress: Progress | None = None,
        should_stop: Callable[[], bool] | None = None,
    ) -> searchkit.CrawlReport:
        """Fetch sites or folders, index them, and publish. With none, refresh all remembered ones.

        Those include the tables that `records` read from a file or an address.
        The options are those of the command `crawl`. Raises CrawlError if no start point can be
        read. Lesser troubles are in the report.
        """
        check_whole("publish_every", publish_every, 1)
        named = crawl.updating.named_sources(
            starts, depth, max_pages, delay, subdomains, base_url, render, ignore_noindex, label
        )
        run = crawl.updating.run_of("crawl", threads, force, progress, should_stop)
        run.options.delay, run.publish_every = delay, publish_every
        run.model = semantic
        run.pause_after = None if named else max_pages
        run.more_sources = admin.proposals.confirmed_sources
        if named:
            return crawl.updating.crawl(self._folder, named, run)
        from searchkit.records.refreshing import crawl_everything

        report = crawl_everything(self._folder, run)
        with self._crawl_db() as db:
            admin.proposals.withdraw_finished(db)
        return report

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
        label: str | None = None,
        forget: Path | Sequence[Path] = (),
    ) -> list[searchkit.LeftOut]:
        """Check the configuration, and return the stored pages that such a crawl would drop."""
        from searchkit.web.checking import front_end_mistakes

        named = crawl.updating.named_sources(
            starts, depth, max_pages, delay, subdomains, base_url, render, ignore_noindex, label
        )
        admin.health.check_configuration(self._folder)
        if mistakes := front_end_mistakes(self._folder):
            raise mistakes[0]
        return crawl.updating.would_drop(self._folder, named, _as_texts(forget))

    @operation
    def idle_rules(self) -> list[Error]:
        """Return an error for each `Restrict` of access.cnf that decides about no page."""
        if not os.path.exists(self._folder.crawl_db):
            return []
        with self._crawl_db() as db:
            return list(store.closing.idle_rules(db))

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
        on_page: Callable[[searchkit.FetchedPage], None] | None = None,
    ) -> searchkit.CrawlReport:
        """Fetch a page and those up to `recursion` links from it, and publish them.

        `local` keeps it from other hosts, and `below` from parent folders.
        """
        from searchkit.crawl.start_points import robot_run

        check_whole("recursion", recursion, 0)
        run = crawl.updating.run_of("robot", threads, force, progress, should_stop)
        run.options.on_page = on_page or run.options.on_page
        return crawl.updating.crawl(self._folder, [robot_run(url, recursion, local, below)], run)

    @operation
    def spider(
        self,
        *,
        threads: int = DEFAULT_THREADS,
        force: bool = False,
        progress: Progress | None = None,
        should_stop: Callable[[], bool] | None = None,
    ) -> searchkit.CrawlReport:
        """Fetch what sets.cnf describes, and publish nothing."""
        run = crawl.updating.run_of("spider", threads, force, progress, should_stop)
        run.publishes = False
        return crawl.updating.crawl_server_sets(self._folder, run)

    @operation
    def push(
        self, url: str, content: str | bytes | None = None, *, type: str | None = None
    ) -> searchkit.Pushed:
        """Publish one page now, also during a crawl. With no `content`, it is fetched.

        Raises CrawlError if it is blocked or cannot be read. A page that is gone only leaves.
        """
        from searchkit.store.reasons import cannot_read

        (pushed,) = self.push_many([(url, content)], type=type)
        if pushed.is_failure:
            raise cannot_read(pushed.url, pushed.reason, pushed.detail)
        return pushed

    @operation
    def push_many(
        self, pages: Iterable[tuple[str, str | bytes | None]], *, type: str | None = None
    ) -> list[searchkit.Pushed]:
        """Publish many pages as one change. One that fails raises nothing: see its result."""
        return crawl.pushing.push(self._folder, ((url, content, type) for url, content in pages))

    @operation
    def fetch_again(self, url: str) -> None:
        """Publish a page anew from where it came: its server, or its folder, which is crawled.

        Raises UsageError for a row, or for a page that was pushed with its content.
        """
        with self._crawl_db() as db:
            crawl.updating.check_was_fetched(db, url)
            folders = crawl.updating.folders_with(db, url)
        if folders:
            run = crawl.updating.run_of("crawl", DEFAULT_THREADS, False, None, None)
            crawl.updating.crawl(self._folder, folders, run)
        else:
            self.push(url)

    @operation
    def records(
        self,
        rows: Path | Rows,
        *,
        url: str | None = None,
        name: str | None = None,
        title: str | None = None,
        text: str | Sequence[str] = (),
        field: str | Sequence[str] = (),
        skip: str | Sequence[str] = (),
        label: str | None = None,
        group: str | None = None,
        table: str | None = None,
        sql: str | None = None,
        encoding: str | None = None,
        decimal: str | None = None,
        dates: str | None = None,
        all_rows: bool = False,
        overwrite: bool = False,
        force: bool = False,
        progress: Progress | None = None,
    ) -> searchkit.RecordsReport:
        """Publish rows as pages, in the place of the earlier rows of this `name`.

        `rows` are mappings, or a path, a URL or a binary file. A bad row raises UsageError, and
        changes nothing. If the guard against mass loss keeps rows, the report is not `ok`.
        """
        from searchkit.records import origins

        columns = _as_texts(text), _as_texts(field), _as_texts(skip)
        reading = table, sql, encoding, decimal, dates
        settings = records.loading.Settings(
            url, title, *columns, label, group, *reading, all_rows, overwrite, force
        )
        with ExitStack() as stack:
            if isinstance(rows, str | os.PathLike):
                place = os.fspath(rows)
                name = name or origins.name_of(place)
                settings.origin = origins.origin_of(place)
                rows = stack.enter_context(origins.opened(self._folder, place))
            return records.loading.replace_table(
                self._folder,
                rows,
                name or "records",
                settings,
                progress or store.indexing.unshown,
            )

    @operation
    def push_records(
        self,
        rows: Rows,
        *,
        url: str | None = None,
        field: str | Sequence[str] = (),
        all_rows: bool = False,
    ) -> list[searchkit.Pushed]:
        """Publish some rows as one change. `url` may be one row's own address.

        The choices of `records` hold for them. One that is not public leaves the index.
        """
        from searchkit.records.pushing import push_rows

        return push_rows(self._folder, rows, url, _as_texts(field), all_rows)

    @operation
    def forget(
        self, *starts: Path, progress: Progress | None = None
    ) -> searchkit.Publication | None:
        """Drop start points with their pages, and publish. Returns None while that is paused."""
        return crawl.updating.forget(
            self._folder, _as_texts(starts), progress or store.indexing.unshown
        )

    @operation
    def publish(
        self,
        *,
        rebuild: bool = False,
        jobs: int | None = None,
        semantic: str | bool | None = None,
        progress: Progress | None = None,
    ) -> searchkit.Publication:
        """Publish what has been crawled, as the command `index` does.

        `semantic` names a model. True is the default one, and False turns it off.
        """
        check_whole("jobs", jobs, 1, 64)
        return store.indexing.publish_now(
            self._folder, rebuild, jobs, semantic, progress or store.indexing.unshown
        )

    @operation
    def static(
        self,
        site: Path | None = None,
        *,
        output: Path | None = None,
        keep: bool = False,
        semantic: str | bool = False,
        cache: Path | None = None,
        progress: Progress | None = None,
    ) -> searchkit.StaticSearch:
        """Write a search that needs only a file server, of a built site or else of this index.

        With `keep`, the site is crawled into this index, whose configuration and pins then count.
        `semantic` adds meaning, by that model or by one that suits. Its vectors stay in `cache`.
        """
        from searchkit.static.building import build
        from searchkit.static.exporting import Semantic

        run = crawl.updating.run_of("static", DEFAULT_THREADS, False, progress, None)
        paths = [pathlib.Path(os.path.abspath(path)) if path else None for path in (site, output)]
        usual = pathlib.Path(os.environ.get("XDG_CACHE_HOME") or "~/.cache", "searchkit")
        kept = pathlib.Path(os.path.abspath(os.path.expanduser(cache or usual)))
        meaning = Semantic(semantic, kept, run.progress) if semantic else None
        return build(self._folder, paths[0], paths[1], keep, run, meaning)

    @operation
    def roll_back(self) -> None:
        """Go back to what was published before, and publish nothing until `publish` is called."""
        store.indexing.roll_back(self._folder)

    @operation
    def why(self, url: Path) -> searchkit.Explanation:
        """Tell why an address, or a crawled folder's file, is or is not in the index."""
        return reports.why.explain(self._folder, os.fspath(url))

    @operation
    def stored_at(self, url: str) -> datetime | None:
        """Return when the page at an address last changed in this index; None if there is none."""
        return reports.why.stored_at(self._folder, url)

    def left_out(self) -> Iterator[searchkit.LeftOut]:
        """Yield every address within the crawl's scope that is not in the index."""
        with self._explaining_errors():
            yield from reports.why.left_out(self._folder)

    @operation
    def path_to(self, url: Path) -> list[str]:
        """Return the chain of links that led from a start point to an address."""
        return reports.why.path_to(self._folder, os.fspath(url))

    @operation
    def list_links(self, url: Path) -> list[searchkit.PageLink]:
        """Fetch one page or file, and return its links. Nothing is stored."""
        from searchkit.config.spider import read_spider_config
        from searchkit.crawl.single_pages import links_on

        return links_on(read_spider_config(self._folder), os.fspath(url))


def _as_texts(paths: Path | Sequence[Path]) -> list[str]:
    """Return the paths as strings. A lone one is one item, and not a sequence of characters."""
    if isinstance(paths, str | os.PathLike):
        return [os.fspath(paths)]
    return [os.fspath(path) for path in paths]
