"""Runs `static`: crawls a built site if one is given, and exports the index."""

import os
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from searchkit import urls
from searchkit.config.access import read_access
from searchkit.config.searchd import read_search_config
from searchkit.config.spider import SpiderConfig
from searchkit.config.storage import read_storage
from searchkit.crawl.policy import built_site
from searchkit.crawl.start_points import start_point
from searchkit.crawl.updating import Run, crawl
from searchkit.errors import UsageError
from searchkit.layout import IndexFolder
from searchkit.search.searcher import Searcher
from searchkit.static import output
from searchkit.static.exporting import Semantic, StaticSearch, export
from searchkit.store import maintenance, removals, sources
from searchkit.store.closing import idle_rules
from searchkit.store.database import CrawlDb
from searchkit.store.embedding.setting import check_extra
from searchkit.store.overlay import changing, curated_tables
from searchkit.store.publishing import publish
from searchkit.urls import NOWHERE

DEFAULT_FOLDER = "searchkit"


def build(
    index: IndexFolder,
    site: Path | None,
    folder: Path | None,
    keep: bool,
    run: Run,
    semantic: Semantic | None,
) -> StaticSearch:
    """Without `keep`, a site is indexed apart, and only access.cnf and the blocks count."""
    if site and not site.is_dir():
        raise UsageError(f"{site} is no folder", "give the one that your site was built into")
    folder = folder or (site or Path()) / DEFAULT_FOLDER
    if site and site.resolve().is_relative_to(folder.resolve()):
        raise UsageError("the search needs a folder of its own", f"try {site / DEFAULT_FOLDER}")
    output.check(folder)
    if semantic:
        check_extra()
        _make_cache(semantic.cache, [site or folder, folder])
    with tempfile.TemporaryDirectory(prefix="searchkit-") as scratch:
        report, record = None, None if site else _folder_around(index, folder)
        if site:
            record = _record_of(index, site, keep)
            if not keep:
                apart = _scratch_index(index, scratch)
                stand_in = NOWHERE if record.base == NOWHERE else None
                _copy_blocks(index, apart, _sources(index), stand_in)
                index = apart
            run.options.force = True  # a page that has left the site must leave its search
            report = crawl(index, [record], run)
            if keep:
                _refuse_idle_rules(index)
        with _searcher(index, scratch) as searcher:
            written = export(searcher, record, folder, semantic)
    written.crawl = report
    return written


def _make_cache(cache: Path, published: list[Path]) -> None:
    if any(cache.resolve().is_relative_to(top.resolve()) for top in published):
        raise UsageError("the cache would be published with the site", "name a folder outside it")
    with suppress(OSError):
        cache.mkdir(parents=True, exist_ok=True)
    if not (cache.is_dir() and os.access(cache, os.W_OK)):
        raise UsageError(f"cannot write to {cache}", "name another folder with --cache")


def _refuse_idle_rules(index: IndexFolder) -> None:
    """Such a rule may be meant for this site, and an export cannot be taken back."""
    with CrawlDb(index) as db:
        if idle := next(iter(idle_rules(db)), None):
            raise idle


def _record_of(index: IndexFolder, site: Path, keep: bool) -> sources.SourceRecord:
    """A folder that the index knows keeps its addresses, for the rules and pins that name them."""
    known = _folders(index)
    for source in known:
        if Path(source.address).resolve() == site.resolve():
            return start_point(source.address, **source.options)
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
    for source in known:
        if output.resolve().is_relative_to(Path(source.address).resolve()):
            return source
    without_address = [source for source in known if source.base.startswith("file:")]
    return without_address[0] if len(without_address) == 1 else None


def _folders(index: IndexFolder) -> list[sources.SourceRecord]:
    return [record for record in _sources(index) if record.kind == sources.FOLDER]


def _sources(index: IndexFolder) -> list[sources.SourceRecord]:
    if not os.access(index.crawl_db, os.W_OK):
        return []
    with CrawlDb(index) as db:
        return sources.stored(db)


def _searcher(index: IndexFolder, scratch: str) -> Searcher:
    """A cluster cannot hand out its lists, so this machine's pages are indexed once more."""
    config = read_search_config(index)
    if read_storage(index).nodes:
        copy = _scratch_index(index, scratch)
        with CrawlDb(index) as db:
            maintenance.copy_to(db, copy.crawl_db)
        with CrawlDb(copy) as db:
            publish(db)
        index = copy
    return Searcher(index, config)


def _scratch_index(index: IndexFolder, scratch: str) -> IndexFolder:
    """Return an empty index under the same access rules."""
    made, rules = IndexFolder(scratch), Path(index.file("access.cnf"))
    Path(made.path).mkdir()
    if rules.exists():
        shutil.copy(rules, made.path)
    return made


def _copy_blocks(
    index: IndexFolder, scratch: IndexFolder, known: list[sources.SourceRecord], base: str | None
) -> None:
    """`base` stands in for the address of a site that names none, and may be any of the `known`.

    A block or a `Restrict` then holds for its path, since an export cannot be taken back.
    """
    blocks: list[tuple[str, bool]] = []
    if index.exists():
        with curated_tables(index) as tables:
            blocks += [(url, prefix) for url, prefix, _ in removals.blocks(tables)]
    if base:
        closing = (rule for rule in read_access(index).rules if rule.closes)
        closed = [*blocks, *((prefix, True) for rule in closing for prefix in rule.prefixes)]
        blocks += [(base + path, prefix) for url, prefix in closed for path in _paths(url, known)]
    if blocks:
        with CrawlDb(scratch, create=True) as db, changing(db):
            for url, prefix in blocks:
                removals.note_removal(db, url, prefix, block=True)
                if url.endswith("/") and not prefix:  # as the site calls that file
                    removals.note_removal(db, url + "index.html", prefix, block=True)


def _paths(url: str, known: list[sources.SourceRecord]) -> Iterator[str]:
    """Yield where an address lies under its host, and under each start point above it."""
    roots = {source.base for source in known if source.kind == sources.FOLDER}
    roots |= {urls.folder_of(source.address) for source in known if source.kind == sources.START}
    if url.startswith(urls.WEB_SCHEMES):
        roots.add(urls.origin_of(url) + "/")
    yield from (url.removeprefix(root) for root in roots if url.startswith(root) and url != root)
