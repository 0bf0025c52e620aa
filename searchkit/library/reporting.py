"""Reports on crawls, visitors and storage, and the crawled pages in bulk."""

from __future__ import annotations

import pathlib
from collections.abc import Iterator
from datetime import date, datetime
from typing import TYPE_CHECKING, BinaryIO

from searchkit.library.base import IndexBase, Path, check_whole, operation
from searchkit.logs import as_datetime

if TYPE_CHECKING:
    from searchkit.admin.export import DumpedPage
    from searchkit.admin.reports.crawls import SiteReport
    from searchkit.admin.reports.queries import QueryReport
    from searchkit.admin.reports.storage import Statistics
    from searchkit.crawl.reports_db import BrokenLink


class Reporting(IndexBase):
    @operation
    def broken_links(self, *, redirects: bool = False) -> list[BrokenLink]:
        """Return broken links and anchors, by the page that holds them, as `sitechk` does."""
        from searchkit.admin.reports import crawls

        return crawls.broken_links(self._folder, redirects)

    @operation
    def crawl_time(self) -> datetime | None:
        """Return when the crawl ran that `broken_links` and `sites` tell of."""
        from searchkit.admin.reports import crawls

        return as_datetime(crawls.crawl_time(self._folder) or None)

    @operation
    def sites(self) -> list[SiteReport]:
        """Return each site's documents and how its downloads went, as `servrep` does."""
        from searchkit.admin.reports import crawls

        return crawls.sites(self._folder)

    @operation
    def queries(
        self,
        *,
        days: int = 30,
        first: date | str | None = None,
        last: date | str | None = None,
        limit: int = 20,
    ) -> QueryReport:
        """Return what visitors searched for on the web, as `sestat` does."""
        from searchkit.admin.reports import queries

        check_whole("limit", limit, 1)
        start, end = queries.period(days, first, last)
        with self._searching() as searcher:
            return queries.query_report(searcher, start, end, limit)

    @operation
    def statistics(self) -> Statistics:
        """Return how much the index stores, as `stortool -S` does."""
        from searchkit.admin.reports import storage

        with self._crawl_db() as db:
            return storage.statistics(db)

    def dump(self) -> Iterator[DumpedPage]:
        """Yield each crawled page with its words and links, numbered from 1 by address."""
        from searchkit.admin import export

        with self._explaining_errors(), self._crawl_db() as db:
            yield from export.pages(db)

    def dump_words(self) -> Iterator[str]:
        """Yield a line for each word: the word, and the number and count of each page with it."""
        from searchkit.admin import export

        with self._explaining_errors(), self._crawl_db() as db:
            yield from export.word_lines(db)

    @operation
    def dump_xml(self, output: BinaryIO) -> None:
        """Write what `dump` yields as XML."""
        from searchkit.admin import export

        with self._crawl_db() as db:
            export.write_xml(db, output)

    @operation
    def dump_pages(self, folder: Path) -> int:
        """Write each page as it was fetched to a numbered file, and return how many there are."""
        from searchkit.admin import export

        with self._crawl_db() as db:
            return export.write_pages(db, pathlib.Path(folder))
