"""Reports on crawls, visitors and storage, and the crawled pages in bulk."""

from __future__ import annotations

import pathlib
from collections.abc import Iterator
from datetime import date, datetime
from typing import BinaryIO

import searchkit
from searchkit import reports
from searchkit.admin import curation
from searchkit.errors import check_whole
from searchkit.library.base import IndexBase, Path, operation
from searchkit.logs import as_datetime


class Reporting(IndexBase):
    @operation
    def broken_links(self, *, redirects: bool = False) -> list[searchkit.BrokenLink]:
        """Return broken links and anchors, by the page that holds them, as `sitechk` does."""
        return reports.crawls.broken_links(self._folder, redirects)

    @operation
    def crawl_time(self) -> datetime | None:
        """Return when the crawl ran that `broken_links` and `sites` tell of."""
        return as_datetime(reports.crawls.crawl_time(self._folder) or None)

    @operation
    def sites(self) -> list[searchkit.SiteReport]:
        """Return each site's documents and how its downloads went, as `servrep` does."""
        return reports.crawls.sites(self._folder)

    @operation
    def queries(
        self,
        *,
        days: int = 30,
        first: date | str | None = None,
        last: date | str | None = None,
        limit: int = 20,
    ) -> searchkit.QueryReport:
        """Return what visitors searched for on the web, as `sestat` does."""
        check_whole("limit", limit, 1)
        start, end = reports.queries.period(days, first, last)
        with self._searching() as searcher:
            return reports.queries.query_report(searcher, start, end, limit)

    @operation
    def judged(
        self, *, days: int = 30, first: date | str | None = None, last: date | str | None = None
    ) -> str:
        """Return the pins and the clicks as the text of a file for `evaluate`."""
        log = reports.queries.Log(self._folder, *reports.queries.period(days, first, last))
        with self._curated_tables() as tables:
            pinned = [(pin.query, pin.url) for pin in curation.pins.pins(tables, None)]
        with self._searching() as searcher:
            return reports.mending.judged(searcher, log, pinned)

    @operation
    def statistics(self) -> searchkit.Statistics:
        """Return how much the index stores, as `stortool -S` does."""
        with self._crawl_db() as db:
            return reports.storage.statistics(db)

    def dump(self) -> Iterator[searchkit.DumpedPage]:
        """Yield each crawled page with its words and links, numbered from 1 by address."""
        with self._explaining_errors(), self._crawl_db() as db:
            yield from reports.export.pages(db)

    def dump_words(self) -> Iterator[str]:
        """Yield a line for each word: the word, and the number and count of each page with it."""
        with self._explaining_errors(), self._crawl_db() as db:
            yield from reports.export.word_lines(db)

    @operation
    def dump_xml(self, output: BinaryIO) -> None:
        """Write what `dump` yields as XML."""
        with self._crawl_db() as db:
            reports.export.write_xml(db, output)

    @operation
    def dump_pages(self, folder: Path) -> int:
        """Write each page as it was fetched to a numbered file, and return how many there are."""
        with self._crawl_db() as db:
            return reports.export.write_pages(db, pathlib.Path(folder))
