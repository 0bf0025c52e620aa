"""Runs `static`: crawls a built site if one is given, and exports the index."""

import os
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from searchkit.config.searchd import read_search_config
from searchkit.config.spider import SpiderConfig
from searchkit.config.storage import read_storage
from searchkit.crawl.policy import built_site
from searchkit.crawl.start_points import start_point
from searchkit.crawl.updating import Run, crawl
from searchkit.errors import UsageError
from searchkit.layout import IndexFolder
from searchkit.search.searcher import Searcher
from searchkit.static import output, rules
from searchkit.static.exporting import StaticSearch, export
from searchkit.store import maintenance, sources
from searchkit.store.closing import idle_rules
from searchkit.store.database import CrawlDb
from searchkit.store.publishing import publish
from searchkit.urls import NOWHERE

DEFAULT_FOLDER = "searchkit"


def build(
    index: IndexFolder, site: Path | None, folder: Path | None, keep: bool, run: Run
) -> StaticSearch:
    """Without `keep`, a site is indexed apart, and only access.cnf and the blocks count."""
    if site and not site.is_dir():
        raise UsageError(f"{site} is no folder", "give the one that your site was built into")
    folder = folder or (site or Path()) / DEFAULT_FOLDER
    if site and site.resolve().is_relative_to(folder.resolve()):
        raise UsageError("the search needs a folder of its own", f"try {site / DEFAULT_FOLDER}")
    output.check(folder)
    with tempfile.TemporaryDirectory(prefix="searchkit-") as scratch:
        report, record = None, None if site else _folder_around(index, folder)
        if site:
            record = _record_of(index, site, keep)
            if not keep:
                apart = rules.scratch_index(index, scratch)
                stand_in = NOWHERE if record.base == NOWHERE else None
                rules.copy_blocks(index, apart, _sources(index), stand_in)
                index = apart
            run.options.force = True  # a page that has left the site must leave its search
            report = crawl(index, [record], run)
            if keep:
                _refuse_idle_rules(index)
        with _searcher(index, scratch) as searcher:
            written = export(searcher, record, folder)
    written.crawl = report
    return written


def _refuse_idle_rules(index: IndexFolder) -> None:
    """Such a rule may be meant for this site, and an export cannot be taken back."""
    with CrawlDb(index) as db:
        if idle := next(iter(idle_rules(db)), None):
            raise idle


def _record_of(index: IndexFolder, site: Path, keep: bool) -> sources.SourceRecord:
    """A folder that the index knows keeps its addresses, for the rules and pins that name them."""
    known = _folders(index)
    if same := next(
        (source for source in known if Path(source.address).resolve() == site.resolve()), None
    ):
        return start_point(same.address, **same.options)
    base = built_site.public_address(SpiderConfig(), str(site)) or (NOWHERE if not keep else "")
    record = start_point(str(site), base_url=base)
    for other in known if keep else ():
        if other.base == record.base or other.base.startswith("file:"):
            raise UsageError(
                f"the index '{index.name}' holds another folder, {other.address}",
                "choose another --index; or if the site has moved, drop that with "
                "`crawl --forget`, and correct any rules and blocks that name it",
            )
    return record


def _folder_around(index: IndexFolder, output: Path) -> sources.SourceRecord | None:
    """Return the crawled folder that the search is to be served with, if that is clear."""
    known = _folders(index)
    around = (
        source
        for source in known
        if output.resolve().is_relative_to(Path(source.address).resolve())
    )
    without_address = [source for source in known if source.base.startswith("file:")]
    return next(around, without_address[0] if len(without_address) == 1 else None)


def _folders(index: IndexFolder) -> list[sources.SourceRecord]:
    return [record for record in _sources(index) if record.kind == sources.FOLDER]


def _sources(index: IndexFolder) -> list[sources.SourceRecord]:
    if not os.access(index.crawl_db, os.W_OK):
        return []
    with CrawlDb(index) as db:
        return sources.stored(db)


@contextmanager
def _searcher(index: IndexFolder, scratch: str) -> Iterator[Searcher]:
    """A cluster cannot hand out its lists, so this machine's pages are indexed once more."""
    if read_storage(index).nodes:
        copy = rules.scratch_index(index, scratch)
        with CrawlDb(index) as db:
            maintenance.copy_to(db, copy.crawl_db)
        with CrawlDb(copy) as db:
            publish(db)
        with Searcher(copy, read_search_config(index)) as searcher:
            yield searcher
    else:
        with Searcher(index) as searcher:
            yield searcher
