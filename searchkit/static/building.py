"""Runs `static`: crawls a built site if one is given, and exports the index."""

import shutil
import sqlite3
import tempfile
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from searchkit.config.searchd import read_search_config
from searchkit.config.spider import read_spider_config
from searchkit.config.storage import read_storage
from searchkit.crawl.db import sources
from searchkit.crawl.db.database import CrawlDb
from searchkit.crawl.policy import built_site
from searchkit.crawl.start_points import start_point
from searchkit.errors import UsageError
from searchkit.layout import IndexFolder
from searchkit.search.searcher import Searcher
from searchkit.static import output
from searchkit.static.exporting import StaticSearch, export
from searchkit.update.crawling import Run, crawl
from searchkit.update.publishing import publish

DEFAULT_FOLDER = "searchkit"
# A site whose address is not known gets this one while it is indexed. No visitor sees it.
NOWHERE = "http://localhost/"


def build(
    index: IndexFolder | None, site: Path | None, folder: Path | None, run: Run
) -> StaticSearch:
    """With no `index`, the site is indexed into one that is not kept."""
    if site and not site.is_dir():
        raise UsageError(f"{site} is no folder", "give the one that your site was built into")
    folder = folder or (site or Path()) / DEFAULT_FOLDER
    if site and site.resolve().is_relative_to(folder.resolve()):
        raise UsageError("the search needs a folder of its own", f"try {site / DEFAULT_FOLDER}")
    output.check(folder)
    with tempfile.TemporaryDirectory(prefix="searchkit-") as scratch:
        is_kept, index = bool(index), index or IndexFolder(scratch)
        known, report = _folders(index), None
        if site:
            record = next((own for own in known if Path(own.address) == site.absolute()), None)
            base = built_site.public_address(read_spider_config(index), str(site))
            options = record.options if record else {"base_url": base or NOWHERE * (not is_kept)}
            record = start_point(str(site), **options)
            run.options.force = True  # a page that has left the site must leave its search
            report = crawl(index, [record], run)
        else:
            around = (
                own for own in known if folder.resolve().is_relative_to(Path(own.address).resolve())
            )
            without_address = [own for own in known if own.base.startswith("file:")]
            record = next(around, without_address[0] if len(without_address) == 1 else None)
        with _searcher(index, scratch) as searcher:
            written = export(searcher, record, folder)
    written.crawl = report
    return written


def _folders(index: IndexFolder) -> list[sources.SourceRecord]:
    if not Path(index.crawl_db).exists():
        return []
    with CrawlDb(index) as db:
        return sources.folders(db)


@contextmanager
def _searcher(index: IndexFolder, scratch: str) -> Iterator[Searcher]:
    """A cluster cannot hand out its lists, so this machine's pages are indexed once more."""
    if read_storage(index).nodes:
        copy = IndexFolder(scratch)
        Path(copy.path).mkdir()
        with CrawlDb(index) as db, closing(sqlite3.connect(copy.crawl_db)) as connection:
            db.connection.backup(connection)
        with CrawlDb(copy) as db:
            for rules in Path(index.path).glob("access.cnf"):
                shutil.copy(rules, copy.path)
            publish(db)
        with Searcher(copy, read_search_config(index)) as searcher:
            yield searcher
    else:
        with Searcher(index) as searcher:
            yield searcher
