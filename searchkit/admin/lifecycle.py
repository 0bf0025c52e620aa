"""Whole-index operations. Those that destroy take every lock, so that nothing runs beside them."""

import shutil
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from searchkit.admin.reports.storage import size_of
from searchkit.admin.visitors import response_cache
from searchkit.crawl.db import maintenance
from searchkit.crawl.db.database import CrawlDb
from searchkit.errors import Busy, NotOwn
from searchkit.index import backends, pause
from searchkit.index.publish import publish
from searchkit.layout import IndexFolder
from searchkit.storage import locks


@contextmanager
def exclusive_use(folder: IndexFolder) -> Iterator[None]:
    if holder := locks.holder_of(folder.file(locks.DAEMON_LOCK)):
        raise Busy(f"{holder} is running on index '{folder.name}'", "stop it with `stop_daemon`")
    with locks.crawl_lock(folder, "stortool"):
        yield


def compact(db: CrawlDb) -> int:
    """Gives the bytes that were freed."""
    before = size_of(db.folder.path)
    with locks.crawl_lock(db.folder, "stortool"):
        with locks.publish_lock(db.folder):
            maintenance.compact(db)
        if not pause.is_paused(db.folder):
            publish(db, rebuild=True)
    return max(before - size_of(db.folder.path), 0)


def clear(db: CrawlDb) -> None:
    with exclusive_use(db.folder):
        with locks.publish_lock(db.folder), backends.open_store(db.folder) as store:
            store.check_is_own()
            maintenance.clear(db)
            maintenance.compact(db)
        publish(db, rebuild=True)
        with locks.publish_lock(db.folder), backends.open_store(db.folder) as store:
            store.drop_earlier()
        pause.resume(db.folder)
        response_cache.trim(db.folder, 0)


def delete(folder: IndexFolder, warn: Callable[[str], None]) -> None:
    if holder := locks.holder_of(folder.file(locks.SEARCHD_LOCK)):
        raise Busy(f"{holder} serves index '{folder.name}'", "stop it with `searchd -E`")
    with exclusive_use(folder), locks.publish_lock(folder):
        with backends.open_store(folder) as store:
            try:
                store.delete()
            except NotOwn:
                warn(f"the pages of {store.publisher} stay: another folder has published them")
        shutil.rmtree(folder.path)
