"""Whole-index operations. Those that destroy take every lock, so that nothing runs beside them."""

import os
import shutil
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

from searchkit.admin import backup
from searchkit.admin.carrying import Carried, carry_over
from searchkit.admin.scratch import scratch_folder
from searchkit.errors import Busy, ClusterUnavailable, NotOwn
from searchkit.index.publish import Publication, publish
from searchkit.layout import IndexFolder, make_folder
from searchkit.store import (
    generations,
    locks,
    maintenance,
    response_cache,
    shelves,
    sources,
    versions,
    visitors,
)
from searchkit.store.crawl_db import CrawlDb


def _size(path: str) -> int:
    files = Path(path).rglob("*") if os.path.isdir(path) else [Path(path)]
    return sum(each.stat().st_size for each in files if each.is_file())


def statistics(db: CrawlDb) -> dict[str, object]:
    folder = db.folder
    sizes = {
        "crawl_db": folder.crawl_db,
        "search_db": folder.search_db,
        "generations": folder.generations,
        "ledgers": folder.ledgers,
        "web": folder.web,
    }
    claimants = [
        f"{each.kind} {each.address}" for each in sources.stored(db) if each.kind != sources.DAEMON
    ]
    return {
        **maintenance.counts(db),
        **{f"{name}_bytes": _size(path) for name, path in sizes.items()},
        "sources": claimants,
    }


def faults(folder: IndexFolder) -> dict[str, str]:
    """For each database, what is wrong with it and the cure; empty if nothing is."""
    if not folder.exists():
        raise folder.missing()
    databases = (
        (folder.crawl_db, versions.CRAWL, "restore a backup with `stortool --restore`"),
        (folder.overlay_db, versions.OVERLAY, "`status` makes it anew"),
        (folder.reports_db, versions.REPORTS, "`index --rebuild` makes it anew"),
        (visitors.path_of(folder), versions.VISITORS, "remove it; it holds only proposals"),
    )
    found = {}
    for path, newest, cure in databases:
        if os.path.exists(path):
            is_crawl = path == folder.crawl_db
            fault = (
                maintenance.fault_of_crawl(path) if is_crawl else maintenance.fault_of(path, newest)
            )
            found[os.path.basename(path)] = fault and f"damaged ({fault}); {cure}"
    with shelves.shelf_of(folder) as shelf:
        fault = shelf.fault()
    return found | {shelf.name: fault and f"{fault}; `index --rebuild` makes it anew"}


@contextmanager
def _alone(folder: IndexFolder) -> Iterator[None]:
    if holder := locks.holder_of(folder.file(locks.DAEMON_LOCK)):
        raise Busy(f"{holder} is running on index '{folder.name}'; stop it with `stop_daemon`")
    with locks.crawl_lock(folder, "stortool"):
        yield


def compact(db: CrawlDb) -> int:
    """Gives the bytes that were freed."""
    before = _size(db.folder.path)
    with locks.crawl_lock(db.folder, "stortool"):
        with locks.publish_lock(db.folder):
            maintenance.compact(db)
        if not generations.is_paused(db.folder):
            publish(db, rebuild=True)
    return max(before - _size(db.folder.path), 0)


def clear(db: CrawlDb) -> None:
    with _alone(db.folder):
        with locks.publish_lock(db.folder), shelves.shelf_of(db.folder) as shelf:
            shelf.check_is_own()
            maintenance.clear(db)
            maintenance.compact(db)
        publish(db, rebuild=True)
        with locks.publish_lock(db.folder), shelves.shelf_of(db.folder) as shelf:
            shelf.drop_earlier()
        generations.resume(db.folder)
        response_cache.trim(db.folder, 0)


def delete(folder: IndexFolder, warn: Callable[[str], None]) -> None:
    if holder := locks.holder_of(folder.file(locks.SEARCHD_LOCK)):
        raise Busy(f"{holder} serves index '{folder.name}'; stop it with `searchd -E`")
    with _alone(folder), locks.publish_lock(folder):
        with shelves.shelf_of(folder) as shelf:
            try:
                shelf.delete()
            except NotOwn:
                warn(f"the pages of {shelf.publisher} stay: another folder has published them")
        shutil.rmtree(folder.path)


def restore(
    folder: IndexFolder, source: Path, warn: Callable[[str], None]
) -> tuple[Publication, Carried]:
    make_folder(folder.data, folder.data)
    with scratch_folder(folder.data, "restore", adopted=True) as work:
        name, proposals = backup.unpack(source, work)
        if backup.keep_storage(work, folder, is_another=name != folder.name):
            warn(
                f"warning: the backup's storage.cnf is now storage.cnf{backup.SET_ASIDE}, "
                f"so that this cannot replace what '{name}' has published"
            )
        make_folder(folder.path, folder.data)
        with _alone(folder):
            with locks.held(folder.file(locks.OPEN_LOCK)), locks.publish_lock(folder):
                with CrawlDb(backup.unpacked(work)) as restored:
                    carried = carry_over(folder, restored)
                backup.put_in_place(work, folder, proposals)
            generations.resume(folder)
            try:
                with CrawlDb(folder) as db:
                    return publish(db, rebuild=True, take_over=True), carried
            except ClusterUnavailable as error:
                raise ClusterUnavailable(
                    f"the backup is restored, but only `index --rebuild` will show it: {error}"
                ) from None
