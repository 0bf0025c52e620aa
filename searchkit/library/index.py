"""Defines `Index`, with the operations on an index as a whole: its upkeep, reports and dumps."""

from __future__ import annotations

import os
import pathlib
from collections.abc import Iterator
from datetime import date, datetime
from typing import BinaryIO

import searchkit
from searchkit import admin, reports
from searchkit.errors import check_whole
from searchkit.library.base import Path, operation
from searchkit.library.crawling import Crawling
from searchkit.library.curating import Curating
from searchkit.library.searching import Searching
from searchkit.logs import as_datetime


class Index(Searching, Crawling, Curating):
    """One index in a data folder.

    For example:

        with Index("data", "default") as index:
            index.crawl("https://example.org/")
            answer = index.search("opening hours", limit=5)
    """

    def exists(self) -> bool:
        """Return True if there is such an index."""
        return self._folder.exists()

    @operation
    def create(self) -> None:
        """Make an empty index with sample configuration. A crawl makes one by itself."""
        admin.lifecycle.create(self._folder)

    @operation
    def status(self, *, quick: bool = False) -> searchkit.Health:
        """Check the index, and mend what can be mended, as the command `status` does.

        With `quick`, it only reads the counts and the configuration, and changes nothing.
        """
        from searchkit.web.checking import front_end_mistakes

        return admin.health.examine(self._folder, front_end_mistakes(self._folder), is_quick=quick)

    @operation
    def check(self) -> list[searchkit.FileCheck]:
        """Read each database whole, and tell whether it is sound."""
        return admin.damage.check_files(self._folder)

    @operation
    def compact(self) -> int:
        """Give unused space back to the disk, and return how many bytes that was."""
        with self._crawl_db() as db:
            return admin.lifecycle.compact(db)

    @operation
    def back_up(self, file: Path) -> None:
        """Write a backup. That is safe during a crawl."""
        with self._crawl_db() as db:
            admin.archive.back_up(db, pathlib.Path(os.path.abspath(file)))

    @operation
    def restore(self, file: Path) -> searchkit.Restoration:
        """Replace the index with a backup, and publish it."""
        return admin.restoring.restore(self._folder, pathlib.Path(file))

    @operation
    def clear(self) -> None:
        """Drop all pages and start points. Configuration and curation stay."""
        with self._crawl_db() as db:
            admin.lifecycle.clear(db)

    @operation
    def delete(self) -> list[str]:
        """Delete the index with its configuration, and return any warnings."""
        self.close()
        return admin.lifecycle.delete(self._folder)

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
        pinned = [(pin.query, pin.url) for pin in self.pins()]
        with self._searching() as searcher:
            return reports.mending.judged(searcher, log, pinned)

    @operation
    def statistics(self) -> searchkit.Statistics:
        """Return how much the index stores, as `stortool -S` does."""
        with self._crawl_db() as db:
            return admin.lifecycle.statistics(db)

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
